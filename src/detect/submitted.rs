//! Takes the files that a problem's `submit` lists, and no others.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::detector::Detector;
use super::file_kind::{FileInfo, FileKind};
use super::file_set::{FileSet, is_imported_by_full_name};
use super::kit::{matches_starter, path_in_starter};
use super::naming::{matches_of_file, problem_of_folder};
use super::program::Lookup;
use super::recipes::FoundProgram;
use crate::model::{
    BuildRecipe, CodeFile, DataFile, Doubt, FileOrigin, Language, SourceProgram, Symptom,
};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// A listed name, and the student's file that goes by it.
type NamedFile<'a> = (&'a PathBuf, &'a FileInfo);

impl Detector<'_> {
    /// `None` if no file is the problem's. With `is_only_problem`, a file of any name may be.
    pub(super) fn submitted<'a>(
        &self,
        problem: &'a ProblemInfo,
        all: &FileSet<'a>,
        is_only_problem: bool,
    ) -> Option<Lookup<'a>> {
        let is_elsewhere = |item: &FileInfo| {
            problem_of_folder(item, self.problems).is_some_and(|it| it.id != problem.id)
        };
        let usable =
            all.filtered(|item| !matches!(item.kind, FileKind::Unusable(_)) && !is_elsewhere(item));
        let (mut taken, mut absent, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let mut rivals = FileSet::new(all.root, []);
        for name in &problem.assignment.submit {
            let alike = usable.filtered(|item| {
                files::name(&item.path).eq_ignore_ascii_case(&files::name(name))
                    && !is_listed_as_another(item, name, problem)
            });
            let changed = alike.preferring(|item| {
                matches_starter(&all.root.join(&item.path), name, problem) != Some(true)
            });
            let own = changed.preferring(|item| path_in_starter(item, problem).is_none());
            match self.likeliest(name, &own) {
                Ok(Some(item)) => {
                    let others = alike.filtered(|other| !have_same_bytes(all.root, item, other));
                    notes.extend((!others.is_empty()).then(|| {
                        format!("took {} rather than {}", text::path(&item.path), others.names())
                    }));
                    rivals.items.extend(others.items);
                    taken.push((name, item));
                }
                Ok(None) => absent.push(name),
                Err(cause) => return Some(Err(cause)),
            }
        }
        let spare = usable
            .filtered(|item| self.is_spare(item, problem) && !problem.assignment.lists(&item.path));
        if let Some((name, item)) = self.only_source(problem, &absent, &spare, is_only_problem) {
            notes.push(format!("took {} as {}", text::path(&item.path), text::path(name)));
            absent.retain(|other| *other != name);
            taken.push((name, item));
        }
        if taken.iter().any(|(_, item)| path_in_starter(item, problem).is_some()) {
            let own = spare.sources().filtered(|item| {
                path_in_starter(item, problem).is_none()
                    && !matches_of_file(item, self.problems).is_empty()
            });
            notes.extend(
                (!own.is_empty())
                    .then(|| format!("took the starter's files rather than {}", own.names())),
            );
            rivals.items.extend(own.items);
        }
        let used = FileSet::new(all.root, taken.iter().map(|(_, item)| *item));
        let mut source = match self.program_of(problem, &taken, &used)? {
            Ok(source) => source,
            Err(cause) => return Some(Err(cause)),
        };
        if !absent.is_empty() {
            let names = text::list(absent.iter().map(text::path), 8);
            notes.push(format!("not handed in: {names}"));
            let is_alike = |item: &FileInfo| {
                absent.iter().any(|name| files::extension(name) == files::extension(&item.path))
            };
            let others = spare.filtered(|item| is_alike(item) && !used.contains(item));
            let cause = format!("It lacks {names}, which {} may be meant as", others.names());
            source.doubts.extend(
                (!others.is_empty()).then_some(Doubt { cause, symptom: Symptom::NoPoints }),
            );
        }
        Some(Ok(FoundProgram { source, used, is_a_guess: !rivals.is_empty(), rivals, notes }))
    }

    fn likeliest<'a>(
        &self,
        name: &Path,
        alike: &FileSet<'a>,
    ) -> Result<Option<&'a FileInfo>, String> {
        let best = alike.preferring(|item| problem_of_folder(item, self.problems).is_some());
        let best = best.preferring(|item| item.path.ends_with(name));
        let top = best.iter().map(FileInfo::depth).min();
        let best = best.filtered(|item| Some(item.depth()) == top);
        match best.items[..] {
            [first, ..] if !best.iter().all(|other| have_same_bytes(best.root, first, other)) => {
                Err(format!(
                    "It is unclear which is {}: {}. Keep one",
                    text::path(name),
                    best.names()
                ))
            }
            _ => Ok(best.iter().next()),
        }
    }

    /// Whether it is neither a copy of a staff file, nor named after another problem.
    fn is_spare(&self, item: &FileInfo, problem: &ProblemInfo) -> bool {
        !problem.assignment.replaces(&item.path)
            && matches_of_file(item, self.problems).iter().all(|it| it.problem.id == problem.id)
    }

    /// The student's only source, if the only source that is listed has not been found.
    fn only_source<'a>(
        &self,
        problem: &'a ProblemInfo,
        absent: &[&PathBuf],
        spare: &FileSet<'a>,
        is_only_problem: bool,
    ) -> Option<NamedFile<'a>> {
        let language_of = |name: &Path| self.languages.by_extension(&files::extension(name));
        let mut listed =
            problem.assignment.submit.iter().filter(|name| language_of(name).is_some());
        let (name, None) = (listed.next()?, listed.next()) else { return None };
        let is_named = |item: &FileInfo| {
            let squeezed = |path: &Path| text::words(&files::stem(path)).concat();
            !matches_of_file(item, self.problems).is_empty()
                || squeezed(&item.path).contains(&squeezed(name))
        };
        let sources = spare.sources().filtered(|item| is_only_problem || is_named(item));
        let [only] = sources.preferring(|item| !spare.is_unit_test(item)).items[..] else {
            return None;
        };
        (absent.contains(&name) && only.language().id == language_of(name)?.id)
            .then_some((name, only))
    }

    fn program_of(
        &self,
        problem: &ProblemInfo,
        taken: &[NamedFile<'_>],
        used: &FileSet<'_>,
    ) -> Option<Result<SourceProgram, String>> {
        let assignment = &problem.assignment;
        let (first, sources) = (taken.first()?, used.sources());
        let entry = used
            .iter()
            .find(|item| item.is_marker())
            .or(used.main_file().ok())
            .or(sources.iter().next());
        let declared = taken.iter().find(|(name, _)| Some(*name) == assignment.main.as_ref());
        let (main, item) = declared
            .or(taken.iter().find(|it| entry.is_some_and(|entry| std::ptr::eq(it.1, entry))))
            .unwrap_or(first);
        let takes_all = |it: &&Arc<Language>| {
            sources.iter().all(|item| it.compiles(&files::extension(&item.path)))
        };
        let own = item.is_runnable().then(|| item.language());
        // Of C and C++ together, C++ compiles both.
        let language = own
            .filter(|it| item.is_marker() || takes_all(it))
            .or(assignment.languages.iter().find(takes_all))
            .or(own);
        let Some(language) = language.or(assignment.main_language.as_ref()) else {
            return Some(Err(format!(
                "{}. Or they can set the problem's `language`",
                used.why_nothing_runs()
            )));
        };
        let imports =
            Vec::from_iter(sources.iter().flat_map(|source| used.text_of(source).imports()));
        let mut recipe = BuildRecipe::new(language, used.root.to_owned(), (*main).clone());
        let mut program = SourceProgram::new(text::path(used.root.join(&item.path)), Vec::new());
        for &(name, item) in taken {
            let (path, extension) = (used.root.join(&item.path), files::extension(name));
            let is_compiled = language.takes_several_files()
                && language.compiles(&extension)
                && !is_imported_by_full_name(item, &imports);
            if name != *main {
                if is_compiled { &mut recipe.compiled } else { &mut recipe.others }
                    .push(name.clone());
            }
            recipe.origins.insert(name.clone(), FileOrigin::Moved(path.clone()));
            let user = assignment.languages.iter().chain([language]).find(|it| it.uses(&extension));
            match item.is_source().then(|| item.language()).or(user) {
                Some(language) => program.code.push(CodeFile {
                    name: files::name(name),
                    path,
                    language: Arc::clone(language),
                }),
                None => program.data.push(DataFile {
                    name: name.clone(),
                    path,
                    is_script: false,
                    is_provided: false,
                }),
            }
        }
        program.recipes.push(recipe);
        Some(Ok(program))
    }
}

/// As `b/util.py` is where `submit` has both `a/util.py` and `b/util.py`.
fn is_listed_as_another(item: &FileInfo, name: &Path, problem: &ProblemInfo) -> bool {
    let fitting = problem.assignment.submit.iter().filter(|other| item.path.ends_with(other));
    fitting.max_by_key(|other| other.iter().count()).is_some_and(|other| other != name)
}

fn have_same_bytes(root: &Path, one: &FileInfo, other: &FileInfo) -> bool {
    files::have_same_bytes(&root.join(&one.path), &root.join(&other.path)).unwrap_or(false)
}
