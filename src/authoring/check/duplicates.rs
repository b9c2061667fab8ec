//! Finds cases that add nothing: those that repeat or contradict another, and empty expectations.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::finding::{Finding, Severity, unreadable};
use crate::compare::{ComparedOutput, DiffDetail};
use crate::judge::{RunSpec, files_below};
use crate::model::ExitRule;
use crate::suite::{Case, Content, Expectation, Problem, folder_of};
use crate::util::{digest, text};

/// Digests of the parts of a case's [`RunSpec`].
struct Fingerprint<'a> {
    problem: &'a Problem,
    case: &'a Case,
    /// All that the program is given.
    given: String,
    /// The expected output and exit status, unless the output is missing.
    answer: Option<(String, &'a ExitRule)>,
    /// All but the answer.
    rest: String,
}

impl<'a> Fingerprint<'a> {
    fn of(problem: &'a Problem, case: &'a Case) -> Result<Self, Finding> {
        for (_, path) in case.parts() {
            let read = if path.is_dir() { digest::of_folder(path) } else { digest::of_file(path) };
            read.map_err(|error| unreadable(path, &error))?;
        }
        // A case is no less a repeat for being worth other points.
        let mut unscored = case.clone();
        (unscored.scoring.points, unscored.options.full_marks) = (0.0, None);
        unscored.options.score_rules = None;
        let mut spec = RunSpec::without_programs(problem, &unscored);
        // An empty input or folder gives the program as much as none.
        spec.given.input.take_if(|input| input.head(1).is_ok_and(|start| start.is_empty()));
        spec.given
            .files
            .take_if(|folder| matches!(folder, Content::File(path) if has_no_files(path)));
        let given =
            digest::of(&(&spec.given, &case.settings.input_file, &case.settings.output_file));
        // Cases with rules may each check another part of one output.
        let output = spec.expected.output.take_if(|output| !matches!(output, Expectation::Rule(_)));
        spec.expected.exit = if output.is_some() { &ExitRule::Any } else { spec.expected.exit };
        let answer = output.map(|output| (digest::of(&output), &case.options.exit));
        Ok(Self { problem, case, given, answer, rest: digest::of(&spec) })
    }

    /// Whether its output is compared with an expected file, and not judged by a program.
    fn is_compared(&self) -> bool {
        let is_checked = self.problem.checker.is_some() && !self.case.options.skips_checker;
        let is_plain = !self.case.allows_variation()
            && self.case.keys.scrub.is_none()
            && matches!(self.case.options.exit, ExitRule::Status(_));
        self.answer.is_some() && self.problem.info.interactor.is_none() && !is_checked && is_plain
    }

    fn contradiction(&self, earlier: &[Self]) -> Option<Finding> {
        let other = earlier.iter().find(|other| {
            let differs = self.is_compared() && other.is_compared() && self.answer != other.answer;
            differs && !accepts(self.case, other.case) && !accepts(other.case, self.case)
        })?;
        let (file, other) = (self.case.shown(), other.case.shown());
        let message = format!(
            "{file} has the same input as {other}, but expects something else: correct the one that is wrong, and remove the other"
        );
        Some(Severity::Fault.of(message).folded_case("contradiction", self.case))
    }

    fn repeat(&self, earlier: &[Self]) -> Option<Finding> {
        // An interactor may keep its own data in the answer file.
        let ignores_answer = self.problem.info.interactor.is_none();
        let alike = earlier.iter().filter(|other| ignores_answer || other.answer == self.answer);
        let mut twins = alike.filter(|other| other.rest == self.rest).map(|other| other.case);
        let in_group = twins.clone().find(|other| group(other) == group(self.case));
        let file_id =
            |case: &Case| case.input.as_ref()?.metadata().ok().map(|it| (it.dev(), it.ino()));
        let is_linked =
            |other: &Case| file_id(other).is_some() && file_id(other) == file_id(self.case);
        // A link is how one case is put in several groups on purpose.
        if in_group.is_none() && twins.clone().any(is_linked) {
            return None;
        }
        let (file, twin) = (self.case.shown(), in_group.or(twins.next())?.shown());
        let is_all_or_nothing = self.case.scoring.all_or_nothing.is_some();
        let (severity, advice) = match (in_group, is_all_or_nothing) {
            (Some(_), false) => (Severity::Fault, ", so it counts twice: remove or change one"),
            (Some(_), true) => (Severity::Fault, ", so it tests nothing new: remove or change one"),
            (None, _) => (
                Severity::Warning,
                " of another group, so it tests nothing new: remove it unless that is meant",
            ),
        };
        let finding = severity.of(format!("{file} repeats {twin}{advice}"));
        Some(finding.folded_case("repeat", self.case))
    }
}

fn has_no_files(folder: &Path) -> bool {
    files_below(folder, true).is_ok_and(|files| files.is_empty())
}

pub fn find(problem: &Problem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut by_given: HashMap<String, Vec<Fingerprint<'_>>> = HashMap::new();
    for case in &problem.cases {
        findings.extend(empty_expectation(case));
        match Fingerprint::of(problem, case) {
            Ok(own) => {
                let earlier = by_given.entry(own.given.clone()).or_default();
                findings.extend(own.contradiction(earlier).or_else(|| own.repeat(earlier)));
                earlier.push(own);
            }
            Err(finding) => findings.push(finding),
        }
    }
    findings
}

/// Whether a program passes the case's comparison by printing what the other expects.
fn accepts(case: &Case, other: &Case) -> bool {
    let compare = || {
        let [expected, actual] = [case, other].map(|one| one.expected.choices()[0].open());
        ComparedOutput::of(Some(expected?), actual?)?
            .difference(&case.settings.comparison, DiffDetail::First)
    };
    case.options.exit == other.options.exit && matches!(compare(), Ok(None))
}

/// Samples and subtasks often share cases on purpose, so only a repeat within a group is a fault.
fn group(case: &Case) -> impl PartialEq {
    (folder_of(&case.name), case.scoring.is_hidden, &case.scoring.all_or_nothing)
}

fn empty_expectation(case: &Case) -> Option<Finding> {
    let shown = text::path(case.options.expected_files.as_ref().filter(|path| has_no_files(path))?);
    let fix = "fill it with `grader bless`, or remove it";
    let message = format!("{shown} is empty, so it checks nothing: {fix}");
    Some(Severity::Fault.of(message).folded("empty", shown))
}
