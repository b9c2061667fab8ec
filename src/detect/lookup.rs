//! Finds one problem's program among a submission's files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::file_kind::{FileInfo, FileKind};
use super::file_set::FileSet;
use super::main_file::{has_usual_name, is_compiled_to_a_binary};
use super::naming::{MatchQuality, NameMatch, matches_of_file};
use super::recipes::CandidateFiles;
use crate::model::{BuildRecipe, SourceProgram};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

pub struct FoundProgram<'a> {
    pub source: SourceProgram,
    /// The files that it is known to use.
    pub used: FileSet<'a>,
    pub is_a_guess: bool,
    pub notes: Vec<String>,
}

/// Picks the main file among the candidates. `named` is the file with the problem's name, if any.
pub fn one_program<'a>(
    candidates: &CandidateFiles<'a>,
    named: Option<&'a FileInfo>,
) -> Result<FoundProgram<'a>, String> {
    let makefile = candidates.own.makefile().filter(|_| named.is_none_or(is_compiled_to_a_binary));
    let (main, is_a_guess) = match (makefile, named) {
        (Some(makefile), _) => (makefile, false),
        (None, Some(named)) => (caller_of(named, &candidates.available).unwrap_or(named), false),
        (None, None) => {
            let (main, is_a_guess) = candidates.own.main_file()?;
            (caller_of(main, &candidates.available).unwrap_or(main), is_a_guess)
        }
    };
    let (source, used) = candidates.program(main);
    let is_unexpected =
        is_a_guess || (makefile.is_none() && named.is_some_and(|named| named.path != main.path));
    let note = is_unexpected.then(|| format!("took {} as the program", text::path(&main.path)));
    Ok(FoundProgram { source, used, is_a_guess, notes: Vec::from_iter(note) })
}

/// If `file` is only a library, the one program that uses it, such as `main.c` for `sum.c`.
fn caller_of<'a>(file: &'a FileInfo, available: &FileSet<'a>) -> Option<&'a FileInfo> {
    let peers = available.sources().filtered(|other| {
        other.path != file.path && file.is_runnable() && other.language().id == file.language().id
    });
    if peers.is_empty() {
        return None;
    }
    let has_main = available.has_main(file);
    let callers = match has_main {
        _ if has_main == Some(false) || files::stem(&file.path) == "__init__" => {
            peers.entry_points()
        }
        Some(_) => return None,
        None => peers
            .filtered(|peer| has_usual_name(peer) && available.imported_by(peer).0.contains(file)),
    };
    callers.iter().next().filter(|_| callers.items.len() == 1)
}

/// A submission's files, and the problems that their names match.
pub struct MatchedFiles<'a> {
    pub all: FileSet<'a>,
    pub matches: Vec<NameMatch<'a>>,
    pub unmatched: FileSet<'a>,
}

impl<'a> MatchedFiles<'a> {
    pub fn new(all: FileSet<'a>, problems: &'a [Arc<ProblemInfo>]) -> Self {
        let matches: Vec<_> = all.iter().flat_map(|item| matches_of_file(item, problems)).collect();
        let unmatched = all.filtered(|item| !matches.iter().any(|m| std::ptr::eq(m.item, item)));
        Self { all, matches, unmatched }
    }

    pub fn matches_of(&self, problem: &str) -> impl Iterator<Item = &NameMatch<'a>> {
        self.matches.iter().filter(move |matched| matched.problem == problem)
    }

    /// `None` if nothing that can run has the problem's name.
    pub fn program_named(&self, problem: &str) -> Option<Result<FoundProgram<'a>, String>> {
        let runnable = || self.matches_of(problem).filter(|matched| matched.item.is_runnable());
        // A source beats an executable, which is most likely an old build of it.
        let rank = |m: &&NameMatch<'_>| {
            (matches!(m.item.kind, FileKind::Executable(_)), m.quality, m.by.components().count())
        };
        let best = runnable().min_by_key(rank)?;
        let tied: BTreeSet<_> =
            runnable().filter(|m| rank(m) == rank(&best)).map(|m| m.by).collect();
        Some(if tied.len() > 1 && best.quality != MatchQuality::Listed {
            Err(format!("It is unclear which is the program: {}. Keep one", list_paths(tied)))
        } else {
            self.program_at(best)
        })
    }

    /// The program in the file or folder that matched best.
    fn program_at(&self, best: &NameMatch<'a>) -> Result<FoundProgram<'a>, String> {
        let (root, matches) = (self.all.root, || self.matches_of(best.problem));
        let is_chosen = |matched: &&NameMatch<'_>| {
            matched.by == best.by || matched.quality == MatchQuality::Listed
        };
        let chosen = FileSet::new(root, matches().filter(is_chosen).map(|matched| matched.item));
        let runnable = chosen.filtered(FileInfo::is_runnable);
        let matched_a_file = best.by == best.item.path;
        // `sum.c` gets the unmatched `util.c` too, unless another problem's program may own that.
        let takes_unmatched = matched_a_file
            && self.matches.iter().all(|m| m.problem == best.problem || !m.item.is_runnable());
        let is_unmatched = |item| self.unmatched.contains(item);
        let candidates = CandidateFiles {
            own: self
                .all
                .filtered(|item| chosen.contains(item) || (takes_unmatched && is_unmatched(item))),
            available: self.all.filtered(|item| {
                is_unmatched(item) || matches().any(|m| std::ptr::eq(m.item, item))
            }),
            all: self.all.clone(),
        };
        let named = if matched_a_file && runnable.items.len() == 1 {
            Some(best.item)
        } else {
            let folder = files::name(best.by);
            runnable.iter().find(|item| files::stem(&item.path).eq_ignore_ascii_case(&folder))
        };
        let mut found = one_program(&candidates, named)?;

        // One Makefile may build several problems. It is tried first, for the flags that it may give.
        let is_above =
            |item: &&FileInfo| item.is_marker() && best.item.path.starts_with(item.folder());
        if let Some(makefile) = self.unmatched.iter().find(is_above)
            && !found.used.contains(makefile)
            && is_compiled_to_a_binary(best.item)
        {
            let shared = BuildRecipe { is_shared: true, ..candidates.makefile_recipe(makefile) };
            found.source.recipes.insert(0, shared);
        }
        let taken = text::path(best.by);
        if best.quality == MatchQuality::Loose {
            found.notes.push(format!("took {taken} for {}", text::visible(best.problem)));
        }
        let rivals = matches().filter(|m| !is_chosen(m) && m.item.is_source());
        let skipped: BTreeSet<_> =
            rivals.filter(|m| !found.used.contains(m.item)).map(|m| m.by).collect();
        if !skipped.is_empty() {
            found.notes.push(format!("took {taken} rather than {}", list_paths(skipped)));
        }
        Ok(found)
    }
}

fn list_paths(paths: BTreeSet<&Path>) -> String {
    text::list(paths.into_iter().map(text::path), 8)
}
