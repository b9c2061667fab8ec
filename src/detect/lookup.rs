//! Finds one problem's program among a submission's files.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Arc;

use super::file_kind::{FileInfo, FileKind};
use super::file_set::{FileSet, is_compiled_to_a_binary};
use super::naming::MatchQuality::{Exact, Listed, Loose};
use super::naming::{NameMatch, matches_of_file};
use super::program::{Lookup, NamedFiles};
use super::recipes::CandidateFiles;
use crate::model::BuildRecipe;
use crate::suite::ProblemInfo;
use crate::util::{files, text};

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

    /// Looks among the files that the problem allows, and that no staff file replaces. If it finds
    /// nothing it looks among all, so that the work is not taken for missing.
    pub fn for_assignment(
        &self,
        problem: &ProblemInfo,
        problems: &'a [Arc<ProblemInfo>],
        find: impl Fn(&Self) -> Option<Lookup<'a>>,
    ) -> Option<Lookup<'a>> {
        let assignment = &problem.assignment;
        if assignment.is_empty() {
            return find(self);
        }
        let counts = |item: &FileInfo| {
            !assignment.replaces(&item.path)
                && (!item.is_runnable() || assignment.may_hold(item.language(), &item.path))
        };
        find(&Self::new(self.all.filtered(counts), problems)).or_else(|| find(self))
    }

    /// `None` if nothing that can run has the problem's name.
    pub fn program_named(&self, problem: &str) -> Option<Lookup<'a>> {
        // `test_sum.py` is not the answer to `sum` if another file could be.
        let can_start = |item: &FileInfo| {
            item.is_source() && !self.all.is_library(item) && !self.all.looks_like_a_test(item)
        };
        let is_a_test = |m: &NameMatch| {
            let is_called_test = files::name(m.by).to_lowercase().starts_with("test");
            m.quality == Loose
                && (is_called_test || self.all.is_unit_test(m.item))
                && self.unmatched.iter().any(can_start)
        };
        let runnable =
            || self.matches_of(problem).filter(|m| m.item.is_runnable() && !is_a_test(m));
        // A source beats an executable, which is most likely an old build of it.
        let is_executable = |m: &NameMatch| matches!(m.item.kind, FileKind::Executable(_));
        let rank = |m: &&NameMatch| {
            (m.quality != Listed, is_executable(m), m.quality, m.by.components().count())
        };
        let best = runnable().min_by_key(rank)?;
        let tied = paths(runnable().filter(|m| rank(m) == rank(&best)));
        Some(if tied.len() > 1 && best.quality != Listed {
            Err(format!("It is unclear which is the program: {}. Keep one", text::list(tied, 8)))
        } else {
            self.program_at(best)
        })
    }

    /// The program in the file or folder that matched best.
    fn program_at(&self, best: &NameMatch<'a>) -> Lookup<'a> {
        let (root, id) = (self.all.root, &best.problem.id);
        let matches = || self.matches_of(id);
        let is_chosen = |m: &&NameMatch| m.by == best.by || m.quality == Listed;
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
        let names = best.problem.names().collect();
        let candidates = CandidateFiles { own, available, all: self.all.clone(), names };
        let is_named = |item: &FileInfo| {
            let stem = files::stem(&item.path);
            best.problem.is_called(&stem) || stem.eq_ignore_ascii_case(&files::name(best.by))
        };
        let named = if best.quality == Listed {
            // A library with the problem's name gives way to a listed file that can start.
            let is_main =
                |item: &FileInfo| item.is_source() && is_named(item) && !chosen.is_library(item);
            let mains = runnable.filtered(is_main);
            let files = runnable
                .filtered(|item| mains.is_empty() || item.is_marker() || mains.contains(item));
            Some(NamedFiles { files, quality: Listed })
        } else if matched_a_file {
            Some(NamedFiles { files: runnable, quality: best.quality })
        } else {
            let files = runnable.preferring(FileInfo::is_source).filtered(is_named);
            let first = files.iter().next();
            first.map(|file| NamedFiles { files: FileSet::new(root, [file]), quality: Exact })
        };
        let mut found = candidates.one_program(named)?;

        // One Makefile may build several problems. It is tried first, for the flags that it may give.
        let mut makefiles = self.unmatched.iter().filter(|item| item.is_marker());
        if let Some(makefile) = makefiles.find(|item| best.item.path.starts_with(item.folder()))
            && !found.used.contains(makefile)
            && is_compiled_to_a_binary(best.item)
            && found.source.fallback.is_none()
        {
            let shared = BuildRecipe { is_shared: true, ..candidates.makefile_recipe(makefile) };
            found.source.recipes.insert(0, shared);
        }
        let taken = text::path(best.by);
        if best.quality == Loose {
            found.notes.push(format!("took {taken} for {}", text::visible(id)));
        }
        let others = matches().filter(|m| !is_chosen(m) && m.item.is_source());
        let skipped = Vec::from_iter(others.filter(|m| !found.used.contains(m.item)));
        if !skipped.is_empty() {
            let skipped = text::list(paths(skipped.iter().copied()), 8);
            found.notes.push(format!("took {taken} rather than {skipped}"));
        }
        // Only depth, or nothing at all, speaks against a copy with as good a name.
        let can_start =
            |m: &&NameMatch| !self.all.is_library(m.item) && !self.all.is_unit_test(m.item);
        for rival in skipped.into_iter().filter(can_start) {
            found.is_a_guess |= rival.quality == best.quality;
            found.rivals.items.push(rival.item);
        }
        found.is_a_guess |= best.quality == Loose;
        Ok(found)
    }
}

/// The files and folders that matched, sorted, without repeats and ready to show.
fn paths<'m, 'a: 'm>(matches: impl Iterator<Item = &'m NameMatch<'a>>) -> Vec<String> {
    BTreeSet::from_iter(matches.map(|m| m.by)).into_iter().map(text::path).collect()
}
