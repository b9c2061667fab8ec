//! Decides which program in a submission answers which problem.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::detector::Detector;
use super::file_kind::{FileInfo, FileKind};
use super::file_set::FileSet;
use super::kit::{is_copy_of_a_staff_file, remove_handouts, remove_untouched};
use super::lookup::MatchedFiles;
use super::program::Lookup;
use super::recipes::{CandidateFiles, FoundProgram};
use crate::model::{Doubt, Entry, Program, Symptom};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// A file with one of these extensions is never taken for a program in an unknown language.
const DOCUMENT_EXTENSIONS: [&str; 14] = [
    "md", "txt", "pdf", "doc", "docx", "png", "jpg", "jpeg", "csv", "toml", "in", "out", "ans",
    "lock",
];

/// By problem id.
type FoundPrograms<'a> = HashMap<&'a str, Lookup<'a>>;

pub struct DetectedEntries {
    /// One for each selected problem.
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
}

impl DetectedEntries {
    pub fn unclear(cause: &str, selected: &[Arc<ProblemInfo>]) -> Self {
        let entries = selected.iter().map(|_| Entry::Unclear(cause.to_owned())).collect();
        Self { entries, notes: Vec::new() }
    }
}

impl Detector<'_> {
    /// `path` is a folder, or one file that lies among other students' files.
    pub fn submission(&self, path: &Path, selected: &[Arc<ProblemInfo>]) -> DetectedEntries {
        if !path.is_dir() {
            let folder = path.parent().unwrap_or(path);
            return self.choose(FileSet::new(folder, [&self.single_file(path)]), selected);
        }
        let mut items = match self.list_all(path) {
            Ok(items) => items,
            Err(cause) => return DetectedEntries::unclear(&cause, selected),
        };
        remove_handouts(&mut items);
        let untouched = self
            .problems
            .iter()
            .filter_map(|it| Some((&it.id, remove_untouched(path, &mut items, it)?)));
        let notes = BTreeMap::from_iter(untouched);
        let mut chosen = self.choose(FileSet::new(path, &items), selected);
        for (problem, entry) in selected.iter().zip(&mut chosen.entries) {
            if let Entry::Missing { has_only_the_starter } = entry {
                *has_only_the_starter = notes.contains_key(&problem.id);
            }
        }
        chosen.notes.extend(notes.into_values());
        chosen
    }

    fn choose(&self, all: FileSet<'_>, selected: &[Arc<ProblemInfo>]) -> DetectedEntries {
        let files = MatchedFiles::new(all, self.problems);
        let only = if let [only] = selected { Some(only.id.as_str()) } else { None };
        let mut found = FoundPrograms::new();
        for problem in self.problems {
            let program = match problem.assignment.submit.is_empty() {
                true => files
                    .for_assignment(problem, self.problems, |view| view.program_named(&problem.id)),
                false => self.submitted(problem, &files.all, only == Some(&problem.id)),
            };
            found.extend(program.map(|program| (problem.id.as_str(), program)));
        }
        let mut unused = self.unused_files(&files, &found);
        // With one problem to grade, a program of any name is taken for it.
        if let [only] = selected
            && !found.contains_key(only.id.as_str())
            && only.assignment.submit.is_empty()
            && let Some(program) = files.for_assignment(only, self.problems, |view| {
                program_of_any_name(only, view, &unused)
            })
        {
            found.insert(&only.id, program);
            unused = self.unused_files(&files, &found);
        }

        let used = found.values().flatten().flat_map(|program| program.used.iter());
        let used = FileSet::new(files.all.root, used);
        let mut notes = Vec::new();
        let entry = |problem: &Arc<ProblemInfo>| match found.remove(problem.id.as_str()) {
            Some(Ok(mut found)) => {
                found.source.doubts.extend(doubt_about(&found, &unused));
                notes.extend(found.notes);
                Entry::Program(Program::Source(self.with_cpp_fallback(found.source)))
            }
            Some(Err(cause)) => Entry::Unclear(cause),
            None if !problem.assignment.submit.is_empty() => {
                none_submitted(problem, &files, &unused)
            }
            None => missing_or_unclear(&problem.id, &files, &unused),
        };
        let entries: Vec<Entry> = selected.iter().map(entry).collect();
        notes.extend(ignored_file_notes(&files, &unused, &used, &entries));
        DetectedEntries { entries, notes }
    }

    /// The files that may be an answer, but have no problem's name and are part of no program.
    fn unused_files<'f>(&self, files: &MatchedFiles<'f>, found: &FoundPrograms) -> FileSet<'f> {
        let MatchedFiles { all, unmatched, matches } = files;
        let nothing_matched = matches.is_empty() && found.is_empty();
        let is_found = |problem: &&Arc<ProblemInfo>| found.contains_key(problem.id.as_str());
        let is_replaced = |item: &FileInfo| {
            self.problems.iter().filter(is_found).any(|it| it.assignment.replaces(&item.path))
        };
        all.filtered(|item| {
            !is_replaced(item)
                && !found.values().flatten().any(|program| program.used.contains(item))
                && !matches.iter().any(|matched| matched.by == item.path)
                && (unmatched.contains(item)
                    || (item.is_source() && all.has_main(item) != Some(false)))
                && (nothing_matched || self.may_be_a_program(item))
        })
    }

    fn may_be_a_program(&self, item: &FileInfo) -> bool {
        let extension = files::extension(&item.path);
        let is_known = || is_document(item) || self.languages.iter().any(|l| l.uses(&extension));
        match item.kind {
            FileKind::Source(_) | FileKind::Unusable(_) => true,
            FileKind::Other => !extension.is_empty() && !is_known(),
            FileKind::Marker(_) | FileKind::Executable(_) | FileKind::Artifact => false,
        }
    }
}

fn is_document(item: &FileInfo) -> bool {
    matches!(item.kind, FileKind::Other)
        && DOCUMENT_EXTENSIONS.contains(&files::extension(&item.path).as_str())
}

fn program_of_any_name<'a>(
    problem: &'a ProblemInfo,
    files: &MatchedFiles<'a>,
    unused: &FileSet<'a>,
) -> Option<Lookup<'a>> {
    let (available, all) = (files.unmatched.clone(), files.all.clone());
    let own = available.filtered(|item| unused.contains(item) || !item.is_source());
    let has_a_program = unused.iter().any(|item| item.is_runnable() && available.contains(item));
    let names = problem.names().collect();
    has_a_program.then(|| CandidateFiles { own, available, all, names }.one_program(None))
}

/// The entry for a problem with no program. It is missing only if no file could be meant for it.
fn missing_or_unclear(problem: &str, files: &MatchedFiles<'_>, unused: &FileSet<'_>) -> Entry {
    if unused.iter().any(FileInfo::is_runnable) {
        let (id, names) = (text::visible(problem), unused.names());
        let cause = format!("No program is named after {id}, but {names} may be meant for it");
        let fix =
            "Rename the file, list it in the problem's `files`, or pick the one problem with -p";
        return Entry::Unclear(format!("{cause}. {fix}"));
    }
    let named = FileSet::new(unused.root, files.matches_of(problem).map(|matched| matched.item));
    let meant = if named.is_empty() { unused } else { &named };
    if meant.is_empty() { Entry::MISSING } else { Entry::Unclear(meant.why_nothing_runs()) }
}

/// The entry for a problem of whose `submit` no file was found.
fn none_submitted(problem: &ProblemInfo, files: &MatchedFiles<'_>, unused: &FileSet<'_>) -> Entry {
    let named = files.matches_of(&problem.id).map(|matched| matched.item);
    let named = named.filter(|item| !unused.contains(item));
    let meant = FileSet::new(unused.root, named.chain(unused.iter()));
    let meant = meant.filtered(|item| !is_copy_of_a_staff_file(unused.root, item, problem));
    if meant.is_empty() {
        return Entry::MISSING;
    }
    let wanted = text::list(problem.assignment.submit.iter().map(text::path), 8);
    Entry::Unclear(format!(
        "The problem asks for {wanted}, but the submission has {}",
        meant.names()
    ))
}

fn ignored_file_notes(
    files: &MatchedFiles,
    unused: &FileSet,
    used: &FileSet,
    entries: &[Entry],
) -> Vec<String> {
    let mut notes = Vec::new();
    if !unused.is_empty() && !entries.iter().any(|entry| matches!(entry, Entry::Unclear(_))) {
        notes.push(format!("matched no problem, and did not run: {}", unused.names()));
    }
    let documents = files
        .unmatched
        .filtered(|item| is_document(item) && !unused.contains(item) && !used.contains(item));
    if !documents.is_empty() {
        notes.push(format!("not a program: {}", documents.names()));
    }
    notes
}

/// A guess is in doubt if it earns nothing, and a sure choice only if it prints nothing.
fn doubt_about<'a>(found: &FoundProgram<'a>, unused: &FileSet<'a>) -> Option<Doubt> {
    let mut others = unused.sources().filtered(|item| !found.rivals.contains(item));
    others.items.extend(found.rivals.iter());
    let cause = format!("The real program may be {}", others.names());
    let symptom = if found.is_a_guess { Symptom::NoPoints } else { Symptom::NoOutput };
    (!others.is_empty()).then_some(Doubt { cause, symptom })
}
