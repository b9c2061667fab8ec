//! What `run`, `bless` and `stress` can be pointed at: a program, a command, or the references.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::open::{Workspace, infos};
use crate::detect::problem_named_by;
use crate::model::{Entry, Placeholder, Program, Subject, Submission};
use crate::suite::{Case, Invocation, Problem, ProblemInfo};
use crate::util::{files, text};

/// What to run: a program, a command, or with neither, each problem's reference or stored command.
pub struct Target {
    pub program: Option<PathBuf>,
    pub command: Vec<OsString>,
}

impl Target {
    /// `submission` is what [`Self::submission`] has found.
    pub fn subject(&self, submission: &Submission) -> Subject {
        match &self.program {
            Some(_) => Subject::Program,
            None if submission.is_command() => Subject::Command,
            None => Subject::Reference,
        }
    }

    /// Whether the user named neither a program nor a command.
    pub fn is_default(&self) -> bool {
        self.program.is_none() && self.command.is_empty()
    }

    /// Reads the cases that the target is for, and finds its program for each of their problems.
    pub fn resolve(
        &self,
        workspace: &Workspace<'_>,
        needs_expected: bool,
    ) -> Result<(Vec<Problem>, Submission)> {
        let problems = workspace.load(&self.problems(workspace)?, needs_expected)?;
        let submission = self.submission(workspace, &infos(&problems))?;
        Ok((problems, submission))
    }

    /// The selected problems that the target can be for.
    pub fn problems(&self, workspace: &Workspace<'_>) -> Result<Vec<Arc<ProblemInfo>>> {
        let Some(path) = &self.program else { return workspace.selected() };
        let selected = workspace.selected()?;
        path.metadata().with_context(|| cannot_open(path, &workspace.config.root, &selected))?;
        narrow(path, selected)
    }

    pub fn submission(
        &self,
        workspace: &Workspace<'_>,
        selected: &[Arc<ProblemInfo>],
    ) -> Result<Submission> {
        let each = |id: &str, program: &dyn Fn(&ProblemInfo) -> Result<Program>| {
            let entries = selected.iter().map(|problem| program(problem).map(Entry::Program));
            Ok(Submission::new(id, self.program.as_deref(), entries.collect::<Result<_>>()?))
        };
        match &self.program {
            Some(path) if path.is_dir() => {
                let choice = workspace.folder_detector(path).submission(path, selected);
                let id = files::name(&files::resolve(path));
                let submission = Submission::new(&id, Some(path), choice.entries);
                Ok(Submission { notes: choice.notes, ..submission })
            }
            Some(path) => {
                let found = each(&files::stem(path), &|problem| {
                    workspace.answer(path, problem).map(Program::Source)
                })?;
                let notes = selected.iter().filter_map(|problem| renaming_note(path, problem));
                Ok(Submission { notes: notes.collect(), ..found })
            }
            None if self.command.is_empty() => {
                let are_commands = selected.iter().all(|problem| problem.solver().is_none());
                each(if are_commands { "command" } else { "reference" }, &|one| {
                    workspace.reference(one)
                })
            }
            None => each("command", &|problem| self.command_for(problem)),
        }
    }

    /// A likely cause of failures: the command names a file that a case's fresh folder lacks.
    pub fn path_hint(&self, problems: &[Problem]) -> Option<String> {
        if self.program.is_some() {
            return None;
        }
        let cases = problems.iter().flat_map(|one| &one.cases);
        let mut in_a_fresh_folder =
            cases.filter(|it| it.options.files.is_some() || it.options.expected_files.is_some());
        let (word, prefix) = in_a_fresh_folder.find_map(|case| self.unreachable_file(case))?;
        Some(format!(
            "a case with .files/ or .expected/ starts in a fresh folder, which has no {word}; write \"{prefix}/{word}\""
        ))
    }

    /// A relative path in the command that the case's folder lacks, and what to write before it.
    fn unreachable_file(&self, case: &Case) -> Option<(String, &'static str)> {
        let stored = case.options.invocation.as_deref().filter(|_| self.command.is_empty());
        let (home, prefix) =
            stored.map_or((Path::new(""), "$PWD"), |it| (&it.paths.root, "{config_dir}"));
        let mut words = Vec::from_iter(self.command.iter().skip(1).map(Path::new));
        if let Some(Invocation { command: Some(command), args, .. }) = stored {
            words.extend(command.templates().iter().skip(1).chain(args).map(Path::new));
        }
        let is_copied = |word: &Path| case.options.files.iter().any(|it| it.join(word).exists());
        let is_unreachable =
            |word: &&Path| word.is_relative() && home.join(word).is_file() && !is_copied(word);
        Some((text::path(words.into_iter().find(is_unreachable)?), prefix))
    }

    fn command_for(&self, problem: &ProblemInfo) -> Result<Program> {
        let fill = |word: &OsString| match word.to_str() {
            Some(word) => word.replace("{problem}", &problem.id).into(),
            None => word.clone(),
        };
        let words: Vec<OsString> = self.command.iter().map(fill).collect();
        let first = Path::new(&words[0]);
        let has_placeholder = |word: &str| Placeholder::ALL.iter().any(|known| known.is_in(word));
        let may_appear = problem.setup.is_some() || first.to_str().is_some_and(has_placeholder);
        ensure!(may_appear || files::find_on_path(first).is_some(), no_such_command(first));
        Ok(Program::Command(words))
    }
}

/// `run FILE` accepts any file name, but handed-in work needs the name in `submit`.
fn renaming_note(path: &Path, problem: &ProblemInfo) -> Option<String> {
    let wanted = &problem.assignment.submit;
    let is_listed = wanted.iter().any(|name| name.file_name() == path.file_name());
    let names = text::list(wanted.iter().map(text::path), 8);
    let is_of_their_kind =
        wanted.iter().any(|name| files::extension(name) == files::extension(path));
    (is_of_their_kind && !is_listed).then(|| {
        format!(
            "the problem asks for {names}, so rename {} before you hand it in",
            text::path(path)
        )
    })
}

fn no_such_command(word: &Path) -> String {
    let shown = text::visible(word.as_os_str().as_encoded_bytes());
    if word.is_file() && !files::is_executable(word) {
        format!("{shown} is not executable; drop the -- to have it built and run")
    } else if word.is_file() {
        format!("the command `{shown}` is not on PATH; write ./{shown}")
    } else if shown.contains(' ') {
        format!("there is no command `{shown}`; give its words without quotes, or through `sh -c`")
    } else {
        format!("there is no command `{shown}`")
    }
}

fn cannot_open(path: &Path, root: &Path, problems: &[Arc<ProblemInfo>]) -> String {
    let mut starters =
        problems.iter().map(|it| root.join(it.starter_folder()).join(files::name(path)));
    let tip = match starters.find(|starter| starter.is_file()) {
        Some(starter) => format!(" (did you mean {}?)", text::path(starter)),
        None if files::find_on_path(path).is_some() => {
            " (to run a command, put -- before it)".into()
        }
        None => String::new(),
    };
    format!("cannot open {}{tip}", text::path(path))
}

/// Narrows `selected` to one problem if `path` is a file, or a folder that is named after a
/// problem.
fn narrow(path: &Path, selected: Vec<Arc<ProblemInfo>>) -> Result<Vec<Arc<ProblemInfo>>> {
    if let Some(problem) = problem_named_by(path, &selected) {
        return Ok(vec![Arc::clone(problem)]);
    }
    let ids = text::list(selected.iter().map(|problem| text::visible(&problem.id)), 12);
    ensure!(
        path.is_dir() || selected.len() == 1,
        "it is unclear which problem {} solves; name the file after it, or pick one of {ids} with -p",
        text::path(path)
    );
    Ok(selected)
}
