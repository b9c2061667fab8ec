//! Finds one problem's program among a submission's files.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Arc;

use super::file_kind::{FileInfo, FileKind};
use super::file_set::{FileSet, has_usual_name, is_compiled_to_a_binary};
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

/// A program, or why it is unclear which files are the program.
pub type Lookup<'a> = Result<FoundProgram<'a>, String>;

/// Picks the main file among the candidates. `named` is the file with the problem's name, if any.
pub fn one_program<'a>(candidates: &CandidateFiles<'a>, named: Option<&'a FileInfo>) -> Lookup<'a> {
    let makefile = candidates.own.makefile().filter(|_| named.is_none_or(is_compiled_to_a_binary));
    let (mut main, is_a_guess) = match makefile.or(named) {
        Some(known) => (known, false),
        None => candidates.own.main_file()?,
    };
    if makefile.is_none() {
        main = caller_of(main, &candidates.available).unwrap_or(main);
    }
    let (source, used) = candidates.program(main);
    let is_another_file = makefile.is_none() && named.is_some_and(|named| named.path != main.path);
    let note = || format!("took {} as the program", text::path(&main.path));
    let notes = Vec::from_iter((is_a_guess || is_another_file).then(note));
    Ok(FoundProgram { source, used, is_a_guess, notes })
}

/// If `file` is only a library, the one program that uses it, such as `main.c` for `sum.c`.
fn caller_of<'a>(file: &'a FileInfo, available: &FileSet<'a>) -> Option<&'a FileInfo> {
    let peers = available.sources().filtered(|other| {
        other.path != file.path && file.is_runnable() && other.language().id == file.language().id
    });
    if peers.is_empty() {
        return None;
    }
    let imports_it = |peer| available.imported_by(peer).0.contains(file);
    let callers = match available.has_main(file) {
        Some(false) => peers.entry_points(),
        _ if files::stem(&file.path) == "__init__" => peers.entry_points(),
        Some(true) => return None,
        None => peers.filtered(|peer| has_usual_name(peer) && imports_it(peer)),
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
        let unmatched = all.filtered(|item| !matches.iter().any(|m| ptr::eq(m.item, item)));
        Self { all, matches, unmatched }
    }

    pub fn matches_of(&self, problem: &str) -> impl Iterator<Item = &NameMatch<'a>> {
        self.matches.iter().filter(move |matched| matched.problem.id == problem)
    }

    /// `None` if nothing that can run has the problem's name.
    pub fn program_named(&self, problem: &str) -> Option<Lookup<'a>> {
        let runnable = || self.matches_of(problem).filter(|matched| matched.item.is_runnable());
        // A source beats an executable, which is most likely an old build of it.
        let is_executable = |m: &NameMatch| matches!(m.item.kind, FileKind::Executable(_));
        let rank = |m: &&NameMatch| (is_executable(m), m.quality, m.by.components().count());
        let best = runnable().min_by_key(rank)?;
        let tied = paths(runnable().filter(|m| rank(m) == rank(&best)));
        Some(if tied.len() > 1 && best.quality != MatchQuality::Listed {
            Err(format!("It is unclear which is the program: {}. Keep one", text::list(tied, 8)))
        } else {
            self.program_at(best)
        })
    }

    /// The program in the file or folder that matched best.
    fn program_at(&self, best: &NameMatch<'a>) -> Lookup<'a> {
        let (root, id) = (self.all.root, &best.problem.id);
        let matches = || self.matches_of(id);
        let is_chosen = |m: &&NameMatch| m.by == best.by || m.quality == MatchQuality::Listed;
        let chosen = FileSet::new(root, matches().filter(is_chosen).map(|matched| matched.item));
        let runnable = chosen.filtered(FileInfo::is_runnable);
        let matched_a_file = best.by == best.item.path;
        // `sum.c` gets the unmatched `util.c` too, unless another problem's program may own that.
        let is_other_program = |m: &NameMatch| m.problem.id != *id && m.item.is_runnable();
        let takes_unmatched = matched_a_file && !self.matches.iter().any(is_other_program);
        let is_unmatched = |item| self.unmatched.contains(item);
        let is_own = |item| chosen.contains(item) || (takes_unmatched && is_unmatched(item));
        let is_available = |item| is_unmatched(item) || matches().any(|m| ptr::eq(m.item, item));
        let (own, available) = (self.all.filtered(is_own), self.all.filtered(is_available));
        let candidates = CandidateFiles { own, available, all: self.all.clone() };
        let named = if matched_a_file && runnable.items.len() == 1 {
            Some(best.item)
        } else {
            let folder = files::name(best.by);
            runnable.iter().find(|item| files::stem(&item.path).eq_ignore_ascii_case(&folder))
        };
        let mut found = one_program(&candidates, named)?;

        // One Makefile may build several problems. It is tried first, for the flags that it may give.
        let mut makefiles = self.unmatched.iter().filter(|item| item.is_marker());
        if let Some(makefile) = makefiles.find(|item| best.item.path.starts_with(item.folder()))
            && !found.used.contains(makefile)
            && is_compiled_to_a_binary(best.item)
        {
            let shared = BuildRecipe { is_shared: true, ..candidates.makefile_recipe(makefile) };
            found.source.recipes.insert(0, shared);
        }
        let taken = text::path(best.by);
        if best.quality == MatchQuality::Loose {
            found.notes.push(format!("took {taken} for {}", text::visible(id)));
        }
        let rivals = matches().filter(|m| !is_chosen(m) && m.item.is_source());
        let skipped = paths(rivals.filter(|m| !found.used.contains(m.item)));
        if !skipped.is_empty() {
            found.notes.push(format!("took {taken} rather than {}", text::list(skipped, 8)));
        }
        Ok(found)
    }
}

/// The files and folders that matched, sorted, without repeats and ready to show.
fn paths<'m, 'a: 'm>(matches: impl Iterator<Item = &'m NameMatch<'a>>) -> Vec<String> {
    BTreeSet::from_iter(matches.map(|m| m.by)).into_iter().map(text::path).collect()
}
