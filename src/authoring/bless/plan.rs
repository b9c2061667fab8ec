//! Works out what has to change in the suite for a run to pass.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::change::{ChangeKind, NewContent, SuiteChange, SuiteEdit};
use super::content::change_for;
use super::file_uses::FileUses;
use super::renames::{is_new_file, is_successor};
use crate::build::Runnable;
use crate::config::InlineTable;
use crate::judge::{CapturedOutput, DiffDetail, Ending, OutputKind, RunResult};
use crate::model::{ExitRule, Failure, LineRegex};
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
    problems: &'a [Problem],
    /// Worked out when the first file is to be written.
    uses: OnceLock<FileUses>,
}

impl<'a> Planner<'a> {
    pub fn new(
        mode: BlessMode,
        detail: DiffDetail,
        config: Option<&'a Path>,
        problems: &'a [Problem],
    ) -> Self {
        Self { mode, detail, config, problems, uses: OnceLock::new() }
    }

    fn is_review(&self) -> bool {
        self.mode == BlessMode::Review
    }

    /// `run` runs the case, and may be called twice.
    pub fn changes(
        &self,
        problem: &Problem,
        case: &Case,
        program: &Runnable,
        mut run: impl FnMut() -> RunResult,
    ) -> Vec<SuiteChange> {
        let mut result = run();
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
        result.outputs.retain(|output| {
            let is_new_stderr = output.kind == OutputKind::Stderr && !output.is_judged();
            !is_new_stderr || plan.wants_new_stderr(output, &mut run)
        });
        plan.changes(result).unwrap_or_else(|error| {
            let failure = Failure::because(format!("The output could not be read: {error}"));
            vec![SuiteChange::new(failed.subject, ChangeKind::Failed).explained(None, failure)]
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

impl CasePlan<'_> {
    fn main_subject(&self) -> String {
        match self.case.expected {
            Expectation::Files(_) if self.case.is_only_in_config() => self.case.shown(),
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
    ) -> Result<(), Option<String>> {
        let mode = self.planner.mode;
        if *ending == Ending::Abnormal || outputs.first().is_none_or(|main| !main.exists) {
            return Err(None);
        }
        let is_new_status = *ending != Ending::AsExpected;
        let lacks_a_file = outputs.iter().any(|output| !output.exists);
        let may_change_status =
            self.is_own_command || self.case.options.exit != ExitRule::default();
        let is_there =
            |old: &CapturedOutput| old.exists || outputs.iter().any(|new| is_successor(new, old));
        let is_plausible = (may_change_status || !is_new_status) && outputs.iter().all(is_there);
        match mode {
            _ if !is_new_status && !lacks_a_file => Ok(()),
            BlessMode::Review => Ok(()),
            _ if !is_plausible => {
                Err(Some("If that is meant, `grader bless --review` accepts it.".into()))
            }
            BlessMode::WriteMissing => {
                // Without the case's name, the flag would accept every other change too.
                let flags = text::command_line([
                    "--overwrite",
                    "-p",
                    &self.problem.info.id,
                    "--case",
                    &self.case.name,
                ]);
                Err(Some(format!("If that is meant, bless again with `{}`.", text::visible(flags))))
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
        let is_listed =
            |it: &CapturedOutput| matches!(it.kind, OutputKind::File(_)) && it.is_judged();
        let takes_all = !outputs.iter().any(is_listed)
            || (self.planner.is_review() && outputs.iter().any(|it| !it.exists));
        let is_taken = |output| {
            takes_all
                || !is_new_file(output)
                || outputs.iter().any(|gone| is_successor(output, gone))
        };
        let mut is_taken = Vec::from_iter(outputs.iter().map(is_taken)).into_iter();
        outputs.retain(|_| is_taken.next() == Some(true));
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
        change.explained(None, Failure::because(cause))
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
            Some(_) if !self.planner.is_review() => change.refused(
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
        let paths = match is_main {
            true => self.problem.expected_paths(self.case),
            false => self.problem.expected_stderr_paths(self.case),
        };
        if !(output.is_judged() || expected.is_missing()) {
            return Ok(None);
        }
        let is_a_key =
            is_main && self.case.is_only_in_config() && matches!(expected, Expectation::Files(_));
        let what = if is_main { "output" } else { "standard error" };
        change_for(output, self.planner.is_review(), self.planner.detail, |kind, content| {
            match expected {
                Expectation::Rule(_) => {
                    let subject = format!("the rule for the {what} of {}", self.case.shown());
                    Ok(SuiteChange::new(subject, kind).refused(
                        ChangeKind::ByHand,
                        "Only you can tell what the rule should be now.",
                    ))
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
                    Ok(self.file_change(kind, paths, content, input))
                }
            }
        })
    }

    fn file_change(
        &self,
        kind: ChangeKind,
        paths: Vec<PathBuf>,
        content: NewContent,
        input: Option<PathBuf>,
    ) -> SuiteChange {
        let uses = self.planner.uses.get_or_init(|| FileUses::new(self.planner.problems));
        let change = SuiteChange::new(text::path(&paths[0]), kind);
        match uses.sharers(&paths[0]) {
            count @ 2.. => change.refused(
                ChangeKind::ByHand,
                format!("{count} outputs share this file; give each its own, or pick one with --case or -p."),
            ),
            _ if uses.is_an_input(&paths[0]) && !self.planner.is_review() => change.refused(
                ChangeKind::ByHand,
                "It is also an input. Edit it, or let `grader bless --review` do it.",
            ),
            _ => change.with_edit(SuiteEdit::Write { paths, content, input }),
        }
    }

    /// Standard error is not judged until it has a file, and gets one only where it is likely meant.
    fn wants_new_stderr(&self, output: &CapturedOutput, run: impl FnOnce() -> RunResult) -> bool {
        let Self { planner, problem, case, is_own_command } = self;
        let has_a_place = !case.is_only_in_config() && !problem.info.is_package();
        let is_asked = matches!(planner.mode, BlessMode::Overwrite | BlessMode::Review)
            || (case.expected.is_missing() && case.stored_command().is_some());
        // A log with times in it would make a file that the very next run fails on.
        let is_steady = || {
            let again = run().outputs.into_iter().find(|it| it.kind == OutputKind::Stderr);
            again.is_some_and(|again| again.outputs.digest().ok() == output.outputs.digest().ok())
        };
        case.options.stderr.is_missing()
            && output.outputs.actual().len() > 0
            && (case.keys.expected_stderr.is_some()
                || (*is_own_command && has_a_place && is_asked && is_steady()))
    }

    fn of_file(&self, output: CapturedOutput, name: &Path) -> io::Result<Option<SuiteChange>> {
        let Some(folder) = &self.case.options.expected_files else { return Ok(None) };
        let path = folder.join(name);
        let subject = text::path(&path);
        if !output.exists {
            let change = SuiteChange::new(subject, ChangeKind::Remove);
            return Ok(Some(change.with_edit(SuiteEdit::Remove { path, below: folder.clone() })));
        }
        change_for(output, self.planner.is_review(), self.planner.detail, |kind, content| {
            Ok(SuiteChange::new(subject, kind).with_edit(SuiteEdit::Write {
                paths: vec![path],
                content,
                input: None,
            }))
        })
    }
}
