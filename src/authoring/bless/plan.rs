//! Works out what has to change in the suite for a run to pass.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::change::{ChangeKind, NewContent, SuiteChange, SuiteEdit};
use crate::build::Runnable;
use crate::compare::with_kept_wildcards;
use crate::config::InlineTable;
use crate::judge::{CapturedOutput, DiffDetail, Ending, JudgedBy, OutputKind, RunResult};
use crate::model::{CompareMode, Comparison, ExitRule, Failure, LineRegex, Mismatch};
use crate::suite::{Case, Expectation, Problem, with_inline_output};
use crate::util::text;

#[derive(Clone, Copy, PartialEq)]
pub enum BlessMode {
    WriteMissing,
    Overwrite,
    Check,
    Review,
}

pub struct Planner<'a> {
    mode: BlessMode,
    detail: DiffDetail,
    config: Option<&'a Path>,
    /// How many cases name each file in `expected` or `expected_stderr`.
    users: HashMap<&'a Path, usize>,
}

impl<'a> Planner<'a> {
    pub fn new(
        mode: BlessMode,
        detail: DiffDetail,
        config: Option<&'a Path>,
        problems: &'a [Problem],
    ) -> Self {
        let cases = problems.iter().flat_map(|problem| &problem.cases);
        let mut users = HashMap::new();
        for expected in cases.flat_map(|case| [&case.expected, &case.options.stderr]) {
            if let Expectation::AnyOf { first, .. } = expected {
                *users.entry(&**first).or_default() += 1;
            }
        }
        Self { mode, detail, config, users }
    }

    pub fn changes(
        &self,
        problem: &Problem,
        case: &Case,
        program: &Runnable,
        result: RunResult,
    ) -> Vec<SuiteChange> {
        // Otherwise the suite has a program that defines what is right, and this one may be wrong.
        let is_own_command = program.is_command() && problem.info.solver().is_none();
        let plan = CasePlan { planner: self, problem, case, is_own_command };
        let failure = result.outcome().failure.map(|failure| *failure).unwrap_or_default();
        let failed =
            SuiteChange::new(plan.main_subject(), ChangeKind::Failed).explained(None, failure);
        if let Err(advice) = plan.check_run(&result) {
            return vec![
                advice
                    .into_iter()
                    .fold(failed, |it, advice| it.refused(ChangeKind::Failed, advice)),
            ];
        }
        plan.changes(result).unwrap_or_else(|error| {
            vec![failed.explained(
                None,
                Failure::because(format!("The output could not be read: {error}")),
            )]
        })
    }
}

struct CasePlan<'a> {
    planner: &'a Planner<'a>,
    problem: &'a Problem,
    case: &'a Case,
    is_own_command: bool,
}

/// Picks one of the patterns.
type InlinePattern = fn(&InlineTable) -> &Option<LineRegex>;

fn is_new_file(output: &CapturedOutput) -> bool {
    matches!(output.kind, OutputKind::File(_)) && !output.is_judged()
}

impl CasePlan<'_> {
    fn main_subject(&self) -> String {
        match self.case.expected {
            Expectation::Files(_) if self.case.is_written() => self.case.shown(),
            Expectation::Files(_) | Expectation::AnyOf { .. } => {
                text::path(&self.problem.expected_paths(self.case)[0])
            }
            _ => self.case.shown(),
        }
    }

    /// Fails, with any advice, if the run more likely broke than changed on purpose.
    fn check_run(
        &self,
        RunResult { ending, outputs, .. }: &RunResult,
    ) -> Result<(), Option<&'static str>> {
        let mode = self.planner.mode;
        if *ending == Ending::Abnormal || outputs.first().is_none_or(|main| !main.exists) {
            return Err(None);
        }
        let is_new_status = *ending != Ending::AsExpected;
        let lacks_a_file = outputs.iter().any(|output| !output.exists);
        let may_change_status =
            self.is_own_command || self.case.options.exit != ExitRule::default();
        let is_plausible = (may_change_status || !is_new_status)
            && (!lacks_a_file || outputs.iter().any(is_new_file));
        match mode {
            _ if !is_new_status && !lacks_a_file => Ok(()),
            BlessMode::Review => Ok(()),
            _ if !is_plausible => {
                Err(Some("If that is meant, `grader bless --review` accepts it."))
            }
            BlessMode::WriteMissing => {
                Err(Some("If that is meant, `grader bless --overwrite` accepts it."))
            }
            BlessMode::Overwrite | BlessMode::Check => Ok(()),
        }
    }

    fn changes(&self, result: RunResult) -> io::Result<Vec<SuiteChange>> {
        let RunResult { ending, mut outputs, .. } = result;
        let mut changes = Vec::new();
        if let Ending::OtherStatus(status) = ending {
            changes.push(self.new_status(status));
        }
        // An `.expected/` may list only some of the files, so others count only in place of one.
        let mut listed = outputs
            .iter()
            .filter(|it| matches!(it.kind, OutputKind::File(_)) && it.is_judged())
            .peekable();
        let takes_new_files = listed.peek().is_none() || listed.any(|output| !output.exists);
        outputs.retain(|output| takes_new_files || !is_new_file(output));
        // A file goes before a folder can take its name.
        outputs.sort_by_key(|output| output.exists);
        for output in outputs {
            changes.extend(match output.kind.clone() {
                OutputKind::Main => self.of_stream(output, &self.case.expected)?,
                OutputKind::Stderr => self.of_stream(output, &self.case.options.stderr)?,
                OutputKind::File(name) => self.of_file(output, &name)?,
            });
        }
        Ok(changes)
    }

    fn new_status(&self, status: u8) -> SuiteChange {
        let cause =
            format!("The exit status is {status}, where {} was expected", self.case.options.exit);
        let change = match self.case.options.has_inline_exit {
            true => {
                self.inline_change("exit status", |table| &table.exit, format!("{status}\n").into())
            }
            false => self.key_change("exit", i64::from(status).into(), ChangeKind::Replace),
        };
        with_explanation(change, Some((None, Failure::because(cause))))
    }

    /// Sets a key for this case alone, and so never edits a table that other cases share.
    fn key_change(
        &self,
        key: &'static str,
        value: toml_edit::Value,
        kind: ChangeKind,
    ) -> SuiteChange {
        let Self { problem, case, .. } = self;
        let prefers_config = problem.has_table_for(case) || problem.info.has_listed_inputs();
        let (file, table) =
            match (&case.settings_file, self.planner.config.filter(|_| prefers_config)) {
                (Some(own), _) => (own.clone(), Vec::new()),
                (None, Some(config)) => {
                    let table = ["problems", &problem.info.id, "cases", &case.name];
                    (config.to_owned(), table.map(str::to_owned).to_vec())
                }
                (None, None) => (problem.path_beside(case, "toml"), Vec::new()),
            };
        let owner = if table.is_empty() {
            String::new()
        } else {
            format!(" of {}", text::visible(&case.name))
        };
        let change = SuiteChange::new(format!("`{key}`{owner} in {}", text::path(&file)), kind);
        change.with_edit(SuiteEdit::SetKey { file, table, key, value })
    }

    /// A source file is rewritten only after a person has seen the change.
    fn inline_change(&self, what: &str, pattern: InlinePattern, lines: Vec<u8>) -> SuiteChange {
        let change = SuiteChange::new(
            format!("the {what} stated in {}", self.case.shown()),
            ChangeKind::Replace,
        );
        let pattern =
            self.case.keys.inline.as_ref().and_then(|table| pattern(table.get_ref()).clone());
        let fits = |(path, pattern): &(PathBuf, LineRegex)| {
            std::fs::read(path)
                .is_ok_and(|source| with_inline_output(&source, pattern, &lines).is_some())
        };
        match self.case.input.clone().zip(pattern).filter(fits) {
            None => change.refused(
                ChangeKind::ByHand,
                "Edit those lines by hand, since the new ones do not fit in their places.",
            ),
            Some(_) if self.planner.mode != BlessMode::Review => change.refused(
                ChangeKind::ByHand,
                "Edit the file, or let `grader bless --review` do it.",
            ),
            Some((path, pattern)) => {
                change.with_edit(SuiteEdit::RewriteInline { path, pattern, lines })
            }
        }
    }

    fn of_stream(
        &self,
        output: CapturedOutput,
        expected: &Expectation,
    ) -> io::Result<Option<SuiteChange>> {
        let is_main = output.kind == OutputKind::Main;
        let paths = match expected {
            _ if is_main => self.problem.expected_paths(self.case),
            Expectation::AnyOf { first, .. } => vec![first.to_path_buf()],
            Expectation::Files(paths) if !paths.is_empty() => paths.clone(),
            _ => vec![self.problem.path_beside(self.case, "err")],
        };
        if !(output.is_judged()
            || (expected.is_missing() && (is_main || self.wants_new_stderr(&output))))
        {
            return Ok(None);
        }
        let is_a_key =
            is_main && self.case.is_written() && matches!(expected, Expectation::Files(_));
        let what = if is_main { "output" } else { "standard error" };
        self.change_for(output, |kind, content| match expected {
            Expectation::Rule(_) => {
                let subject = format!("the rule for the {what} of {}", self.case.shown());
                Ok(SuiteChange::new(subject, kind)
                    .refused(ChangeKind::ByHand, "Only you can tell what the rule should be now."))
            }
            Expectation::Inline(_) => {
                let pattern: InlinePattern =
                    if is_main { |it| &it.stdout } else { |it| &it.stderr };
                Ok(self.inline_change(what, pattern, content.into_bytes()?))
            }
            _ if is_a_key || matches!(expected, Expectation::Key(_)) => {
                Ok(match String::from_utf8(content.into_bytes()?) {
                    Ok(text) => self.key_change("output", text.into(), kind),
                    Err(_) => SuiteChange::new(self.case.shown(), kind).refused(
                        ChangeKind::ByHand,
                        "TOML holds only UTF-8, so give the case a file in `expected`.",
                    ),
                })
            }
            _ => {
                // `generate` makes only the main output, so a `.err` or `.expected/` stays the user's.
                let input = self.case.input.clone().filter(|_| is_main);
                let change = SuiteChange::new(text::path(&paths[0]), kind);
                Ok(match self.planner.users.get(&*paths[0]).filter(|users| **users > 1) {
                    Some(users) => change.refused(
                        ChangeKind::ByHand,
                        format!(
                            "{users} cases share this file; pick the one to write it with --case."
                        ),
                    ),
                    None => change.with_edit(SuiteEdit::Write { paths, content, input }),
                })
            }
        })
    }

    /// Standard error is not judged until it has a file, and gets one only where it is likely meant.
    fn wants_new_stderr(&self, output: &CapturedOutput) -> bool {
        let Self { planner, problem, case, is_own_command } = self;
        let is_declared = case.keys.expected_stderr.is_some();
        let has_a_place = !case.is_written() && !problem.info.is_package();
        let is_asked = matches!(planner.mode, BlessMode::Overwrite | BlessMode::Review)
            || (case.expected.is_missing() && case.stored_command().is_some());
        output.outputs.actual().len() > 0
            && (is_declared || (*is_own_command && has_a_place && is_asked))
    }

    fn of_file(&self, output: CapturedOutput, name: &Path) -> io::Result<Option<SuiteChange>> {
        let Some(folder) = &self.case.options.expected_files else { return Ok(None) };
        let path = folder.join(name);
        let subject = text::path(&path);
        if !output.exists {
            let change = SuiteChange::new(subject, ChangeKind::Remove);
            return Ok(Some(change.with_edit(SuiteEdit::Remove { path, below: folder.clone() })));
        }
        self.change_for(output, |kind, content| {
            Ok(SuiteChange::new(subject, kind).with_edit(SuiteEdit::Write {
                paths: vec![path],
                content,
                input: None,
            }))
        })
    }

    /// `make` says where the new content goes. It is called only if the output is new or differs.
    fn change_for(
        &self,
        mut output: CapturedOutput,
        make: impl FnOnce(ChangeKind, NewContent) -> io::Result<SuiteChange>,
    ) -> io::Result<Option<SuiteChange>> {
        if !output.is_judged() {
            // A review shows a new file as a diff from nothing.
            (output.judged_by, output.comparison) =
                (JudgedBy::Comparison(None), Comparison::default());
            let is_shown = self.planner.mode == BlessMode::Review;
            let diff = is_shown.then(|| output.failure(self.planner.detail)).transpose()?.flatten();
            let new = diff.map(|(_, it)| {
                (None, Failure { cause: "It is new".to_owned(), hints: Vec::new(), ..it })
            });
            return Ok(Some(with_explanation(
                make(ChangeKind::Create, NewContent::Output(output.outputs))?,
                new,
            )));
        }
        let difference = match output.failure(self.planner.detail) {
            Ok(None) => return Ok(Some(SuiteChange::new(String::new(), ChangeKind::UpToDate))),
            // The old file cannot be compared with, as when it is not JSON.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                Some((None, Failure::because(error.to_string())))
            }
            other => other?,
        };
        let (mut content, mut dropped) = (None, 0);
        if output.comparison.mode == CompareMode::Wildcards {
            let (old, new) =
                (output.outputs.expected().to_vec()?, output.outputs.actual().to_vec()?);
            let (kept, count) = with_kept_wildcards(&old, &new, output.comparison.ignore_case);
            (content, dropped) = (Some(NewContent::Bytes(kept)), count);
        }
        let mut change =
            make(ChangeKind::Replace, content.unwrap_or(NewContent::Output(output.outputs)))?;
        change.warning = (dropped > 0).then(|| {
            format!("This drops {} that no longer matched.", text::count(dropped, "wildcard"))
        });
        Ok(Some(with_explanation(change, difference)))
    }
}

/// Keeps any advice that the change has already.
fn with_explanation(
    mut change: SuiteChange,
    explanation: Option<(Option<Mismatch>, Failure)>,
) -> SuiteChange {
    let Some((mismatch, mut failure)) = explanation else { return change };
    failure.hints.extend(change.explanation.take().into_iter().flat_map(|old| old.1.hints));
    change.explained(mismatch, failure)
}
