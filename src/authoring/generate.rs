//! `grader generate`: makes, replaces and removes the cases that `generate` entries describe.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::parallel::build_and_run;
use super::printer::{Conclusion, Printer};
use super::record::{GeneratedFiles, NewFile};
use super::stand_in;
use crate::config;
use crate::judge::{BuiltPrograms, DiffDetail, Judge};
use crate::model::Entry;
use crate::report::terminal::Verbosity;
use crate::sandbox::Worker;
use crate::search::{GeneratorCall, Tool, Toolkit, Validators};
use crate::search::{TempCase, main_output};
use crate::search::{TrialError, TrialResult};
use crate::suite::{Case, Expectation, Problem, ProblemInfo, select_case_names};
use crate::util::{files, text};
use crate::workspace::{Engine, Event, Stage, TempFolder, Trust, Workspace, case_count};

/// How many failures are shown in full without -v.
const SHOWN_IN_FULL: usize = 3;
const NEEDS_BLESSING: &str =
    "its .err or .expected/ is for the old input; `grader bless --overwrite` renews it";
const CASE_EXTENSIONS: [&str; 7] = ["in", "out", "ans", "toml", "err", "files", "expected"];

struct ProblemGenerator {
    /// Has only the cases to make, which need not exist yet.
    problem: Problem,
    /// One for each case.
    calls: Vec<GeneratorCall>,
    toolkit: Toolkit,
    reference: Entry,
    record: Mutex<GeneratedFiles>,
    /// `--case` left no case out, so any other generated case is obsolete.
    has_all_cases: bool,
    is_dry: bool,
}

/// What happened to a case, or in a dry run what would.
enum CaseChange {
    UpToDate,
    New,
    Replaced,
    /// It was replaced, but its `.err` or `.expected/` is still for the old input.
    NeedsBlessing,
    /// No entry makes it any more.
    Obsolete,
    /// This file is in the way, and was edited after it was generated.
    Edited(PathBuf),
    /// This file is in the way, and was never generated.
    HandWritten(PathBuf),
    Failed(TrialError),
}

/// The built programs that make, validate and answer an input.
struct CaseTools {
    generators: Vec<Tool>,
    validators: Validators,
    reference: BuiltPrograms,
}

/// A dry run writes nothing, and reports what would change.
pub fn generate(workspace: &Workspace<'_>, is_dry: bool, printer: Printer) -> Result<Conclusion> {
    let jobs = plan(workspace, is_dry)?;
    let problems: Vec<Problem> = jobs.iter().map(|job| job.problem.clone()).collect();
    let engine = Engine::start(workspace, &problems, &[], Trust::OneProgram)?;
    let scratch = TempFolder::new()?;
    let results = engine.run_stage(Stage::Generating, case_count(&problems), |judge| {
        build_and_run(
            judge,
            &Vec::from_iter(jobs.iter().map(|job| job.calls.len())),
            |worker, job| jobs[job].build(judge, worker),
            |worker, job, programs, index| {
                let change = jobs[job].make(judge, worker, programs, &scratch.path, index);
                change.unwrap_or_else(CaseChange::Failed)
            },
        )
    });
    let finish = |(job, result): (&ProblemGenerator, TrialResult<(_, _)>)| {
        result.map(|(_, changes)| job.finish(changes))
    };
    let changes = results.map(|results| jobs.iter().zip(results).map(finish).collect::<Vec<_>>());
    if !is_dry {
        jobs.iter().try_for_each(|job| job.record.lock().save())?;
    }
    print_summary(&problems, &changes?, is_dry, printer)
}

/// The problems that have cases to make, with only the cases that `--case` picks.
fn plan(workspace: &Workspace<'_>, is_dry: bool) -> Result<Vec<ProblemGenerator>> {
    let selected = workspace.selected()?;
    let all_cases = selected.iter().flat_map(|info| cases_of(info));
    let names: Vec<&str> = all_cases.map(|(name, _)| name).collect();
    let (id, config) = (text::visible(&selected[0].id), config::FILE_NAME);
    ensure!(
        !names.is_empty(),
        "there is nothing to generate; add a [[problems.{id}.generate]] entry to {config}, as `grader generate --help` shows"
    );
    let mut is_picked = select_case_names(&workspace.request.case_patterns, &names)?.into_iter();
    let mut jobs = Vec::new();
    for info in &selected {
        let picked = cases_of(info).filter(|_| is_picked.next() == Some(true));
        let (names, calls): (Vec<&str>, Vec<GeneratorCall>) = picked.unzip();
        if names.is_empty() {
            continue;
        }
        names.iter().try_for_each(|name| info.check_new_case_name(name))?;
        let toolkit = Toolkit::of(workspace, info)?;
        let note = toolkit.validation_note(&info.id);
        note.inspect(|note| workspace.listener.notify(Event::Note(note)));
        jobs.push(ProblemGenerator {
            problem: info.planned(&names, &workspace.request.overrides)?,
            calls,
            toolkit,
            reference: Entry::Program(stand_in::reference(workspace, info)?),
            record: Mutex::new(GeneratedFiles::read(info.cases_folder())?),
            has_all_cases: names.len() == cases_of(info).count(),
            is_dry,
        });
    }
    Ok(jobs)
}

fn cases_of(info: &ProblemInfo) -> impl Iterator<Item = (&str, GeneratorCall)> {
    info.authoring.batches.iter().flat_map(|batch| {
        batch
            .cases
            .iter()
            .map(|(name, seed)| (&**name, GeneratorCall::new(batch.generator, &batch.args, *seed)))
    })
}

impl ProblemGenerator {
    fn build(&self, judge: &Judge<'_>, worker: &mut Worker<'_>) -> TrialResult<CaseTools> {
        let generators = self.toolkit.build_generators(judge, worker)?;
        let validators = Validators::build(judge, worker, &self.toolkit)?;
        let reference = judge.build_for_output(worker, &self.reference, &self.problem);
        let reference = reference.map_err(TrialError::not_built("reference"))?;
        Ok(CaseTools { generators, validators, reference })
    }

    fn make(
        &self,
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
        programs: &CaseTools,
        scratch: &Path,
        index: usize,
    ) -> TrialResult<CaseChange> {
        let (case, call) = (&self.problem.cases[index], &self.calls[index]);
        let input = call.run(worker, &programs.generators)?;
        let temp = TempCase::new(scratch)?;
        let mut draft = temp.with_input(case, &input)?;
        if let Some(reason) = programs.validators.rejection(worker, &draft)? {
            return Err(TrialError::invalid_input(&call.origin(), &reason, &input));
        }

        let input_path = case.input.clone().unwrap_or_default();
        let has_same_input = files::has_content(&input_path, &input);
        if has_same_input {
            draft.expected.clone_from(&case.expected);
        }
        let output = main_output(judge.run(worker, &programs.reference.spec(&draft), &|| false))
            .map_err(|outcome| TrialError::reference_failed(&call.origin(), *outcome))?;

        let mut contents: Vec<NewFile<'_>> = Vec::new();
        if !has_same_input {
            contents.push((input_path, Box::new(&input[..])));
        }
        // An output that the comparison accepts stays, or machines that round differently would
        // keep replacing each other's.
        if let Some(output) = &output
            && matches!(case.expected, Expectation::Files(_) | Expectation::AnyOf { .. })
            && (!output.is_judged() || output.failure(DiffDetail::First)?.is_some())
        {
            for path in self.problem.expected_paths(case) {
                contents.push((path, Box::new(output.outputs.actual())));
            }
        }
        let stored = self.store(case, contents);
        Ok(stored.with_context(|| format!("cannot write {}", text::path(&case.stem)))?)
    }

    /// `contents` has the files of the case that are missing or out of date.
    fn store(&self, case: &Case, contents: Vec<NewFile<'_>>) -> io::Result<CaseChange> {
        let mut record = self.record.lock();
        let paths = || contents.iter().map(|(path, _)| path);
        let has_new_input = paths().any(|path| Some(path) == case.input.as_ref());
        let expects_more =
            !case.options.stderr.files().is_empty() || case.options.expected_files.is_some();
        let change = match paths().find(|path| files::is_taken(path) && !record.owns(path)) {
            Some(path) if record.lists(path) => return Ok(CaseChange::Edited(path.clone())),
            Some(path) => return Ok(CaseChange::HandWritten(path.clone())),
            None if contents.is_empty() => CaseChange::UpToDate,
            None if !paths().any(|path| files::is_taken(path)) => CaseChange::New,
            None if has_new_input && expects_more => CaseChange::NeedsBlessing,
            None => CaseChange::Replaced,
        };
        if !self.is_dry {
            record.write(contents)?;
        }
        Ok(change)
    }

    /// Removes the obsolete cases, and returns every change with the name of its case.
    fn finish(&self, changes: Vec<CaseChange>) -> Vec<(String, CaseChange)> {
        use CaseChange::{Edited, Failed, HandWritten};
        let has_failed =
            changes.iter().any(|one| matches!(one, Failed(_) | Edited(_) | HandWritten(_)));
        let names = || self.problem.cases.iter().map(|case| case.name.clone());
        let mut named: Vec<_> = names().zip(changes).collect();
        // Until the new cases are written, the old ones may be all that the problem has.
        if self.has_all_cases && !has_failed {
            let (wanted, listed) = (names().collect::<HashSet<_>>(), self.record.lock().cases());
            let obsolete = listed.into_iter().filter(|(name, _)| !wanted.contains(name));
            named.extend(obsolete.filter_map(|(name, paths)| Some((name, self.remove(&paths)?))));
        }
        named
    }

    /// A case that someone has edited or added a file to is theirs now, so it is only unlisted.
    fn remove(&self, paths: &[PathBuf]) -> Option<CaseChange> {
        let mut record = self.record.lock();
        let present: Vec<&PathBuf> = paths.iter().filter(|path| files::is_taken(path)).collect();
        let exists = |ending: &&str| paths.iter().any(|path| path.with_extension(ending).exists());
        let is_ours = !present.is_empty()
            && CASE_EXTENSIONS.into_iter().filter(exists).count() <= present.len()
            && present.iter().all(|path| record.owns(path));
        for path in present.into_iter().filter(|_| is_ours && !self.is_dry) {
            if let Err(error) = fs::remove_file(path) {
                let cause = format!("cannot remove {}: {error}", text::path(path));
                return Some(CaseChange::Failed(TrialError::new(cause, None)));
            }
        }
        paths.iter().for_each(|path| record.forget(path));
        is_ours.then_some(CaseChange::Obsolete)
    }
}

fn print_summary(
    problems: &[Problem],
    changes: &[TrialResult<Vec<(String, CaseChange)>>],
    is_dry: bool,
    printer: Printer,
) -> Result<Conclusion> {
    let Printer { verbosity, style, print } = printer;
    let [wrote, written, replaced, removed] = match is_dry {
        true => ["missing", "missing", "stale", "obsolete"],
        false => ["wrote", "written", "replaced", "removed"],
    };
    let [mut up_to_date, mut new, mut changed, mut obsolete, mut blocked, mut failed] = [0; 6];
    let mut report = String::new();
    for (problem, changes) in problems.iter().zip(changes) {
        let id = text::visible(&problem.info.id);
        if let Err(error) = changes {
            failed += problem.cases.len();
            report += &format!("{} {id}: {}", style.bold("failed"), error.render(style));
        }
        for (name, change) in changes.iter().flatten() {
            let (count, label) = match change {
                CaseChange::UpToDate => (&mut up_to_date, ""),
                CaseChange::New => (&mut new, wrote),
                CaseChange::Replaced | CaseChange::NeedsBlessing => (&mut changed, replaced),
                CaseChange::Obsolete => (&mut obsolete, removed),
                CaseChange::Edited(_) | CaseChange::HandWritten(_) => (&mut blocked, "left alone"),
                CaseChange::Failed(_) => (&mut failed, "failed"),
            };
            *count += 1;
            let is_in_full = failed <= SHOWN_IN_FULL || verbosity == Verbosity::Verbose;
            let details = match change {
                CaseChange::UpToDate => continue,
                CaseChange::NeedsBlessing => format!(": {NEEDS_BLESSING}\n"),
                CaseChange::Edited(path) => in_the_way(path, "was edited after it was generated"),
                CaseChange::HandWritten(path) => in_the_way(path, "differs, and was not generated"),
                CaseChange::Failed(error) if is_in_full => format!(": {}", error.render(style)),
                CaseChange::Failed(error) => format!(": {}\n", text::visible(&error.cause)),
                _ if verbosity == Verbosity::Quiet => continue,
                _ => "\n".to_owned(),
            };
            report += &format!("{} {id} {}{details}", style.bold(label), text::visible(name));
        }
    }
    let parts = [
        (up_to_date, "up to date"),
        (new, written),
        (changed, replaced),
        (obsolete, removed),
        (blocked, "left alone"),
        (failed, "failed"),
    ];
    let is_stale = is_dry && new + changed + obsolete > 0;
    let advice = if is_stale { " `grader generate` brings them up to date." } else { "" };
    print(format!("{report}{}.{advice}\n", text::breakdown("generated case", &parts)))?;
    Ok(match (failed, blocked) {
        (0, 0) if !is_stale => Conclusion::Success,
        (0, _) if is_dry => Conclusion::Failure,
        _ => Conclusion::Error,
    })
}

fn in_the_way(path: &Path, cause: &str) -> String {
    let shown = text::path(path);
    format!(": {shown} {cause}; delete the case to have it made, or rename the entry\n")
}
