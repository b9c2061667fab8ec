//! The report that a person reads at the end of a run.

use std::collections::BTreeMap;

use colored::Color;

use super::style::{Style, color_of};
use super::table::{Cell, Table};
use super::{failure, insights};
use crate::model::{
    CaseResult, ProblemResult, ProblemSummary, Results, Subject, SubmissionResult, Verdict,
};
use crate::util::text;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Verbosity {
    /// The pass rates, and whatever needs a person.
    Quiet,
    Normal,
    /// Every case, with no folding.
    Verbose,
}

pub fn render(results: &Results, verbosity: Verbosity, style: Style) -> String {
    let report = TerminalReport { results, verbosity, style };
    let mut sections = if results.subject == Subject::Class {
        report.of_a_class()
    } else {
        report.of_one_program()
    };
    sections.extend(match &results.shard {
        Some(shard) => Some(format!(
            "This is shard {}. `grader report` merges the --json files of all.\n",
            shard.share
        )),
        None if results.partial && results.subject == Subject::Class => Some(
            "Only some of the students or cases were graded, so these scores are not final.\n"
                .to_owned(),
        ),
        None => None,
    });
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

struct TerminalReport<'a> {
    results: &'a Results,
    verbosity: Verbosity,
    style: Style,
}

impl TerminalReport<'_> {
    fn of_one_program(&self) -> Vec<String> {
        let mut sections = Vec::new();
        if self.verbosity > Verbosity::Quiet {
            sections.push(self.what_ran() + &self.notes());
        }
        for (_, problem) in self.results.entries() {
            if self.verbosity == Verbosity::Verbose {
                sections.push(self.every_case(problem));
            }
            if self.verbosity > Verbosity::Quiet || problem.verdict.needs_a_person() {
                sections.extend(self.failures(&problem.id, problem));
            }
        }
        sections.extend([self.case_rates(), self.totals()]);
        sections
    }

    fn of_a_class(&self) -> Vec<String> {
        let mut sections = Vec::new();
        if self.verbosity == Verbosity::Verbose {
            for (student, problem) in self.results.entries() {
                sections
                    .extend(self.failures(&format!("{} {}", student.student, problem.id), problem));
            }
        }
        if self.verbosity == Verbosity::Normal {
            sections.push(self.causes());
        }
        if self.verbosity > Verbosity::Quiet {
            sections.extend([
                self.notes(),
                self.students(),
                insights::render(self.results, self.verbosity, self.style),
            ]);
        }
        sections.extend([
            self.user_rates(),
            insights::unattempted(self.results),
            self.open_questions(),
        ]);
        sections
    }

    fn what_ran(&self) -> String {
        let mut programs: Vec<&str> =
            self.results.entries().filter_map(|(_, problem)| problem.program.as_deref()).collect();
        programs.dedup();
        let programs = text::list(programs.into_iter().map(text::visible), 6);
        match self.results.subject {
            _ if programs.is_empty() => String::new(),
            Subject::Reference => format!("Ran each problem's reference: {programs}\n"),
            _ => format!("Ran {programs}\n"),
        }
    }

    fn notes(&self) -> String {
        let line = |submission: &SubmissionResult, note: &String| {
            let owner = if self.results.subject == Subject::Class {
                format!("{}: ", submission.student)
            } else {
                String::new()
            };
            format!("{} {}\n", self.style.bold("note:"), text::visible(owner + note))
        };
        let submissions = self.results.submissions.iter();
        let general = self
            .results
            .notes
            .iter()
            .map(|note| format!("{} {}\n", self.style.bold("note:"), text::visible(note)));
        general
            .chain(submissions.flat_map(|submission| {
                submission.notes.iter().map(move |note| line(submission, note))
            }))
            .collect()
    }

    fn every_case(&self, problem: &ProblemResult) -> String {
        let mut table = Table::new([problem.id.as_str(), "Verdict", "CPU", "Wall", "Memory"]);
        for CaseResult { name, outcome, .. } in &problem.cases {
            let measured = [
                text::duration(outcome.cpu()),
                text::duration(outcome.wall()),
                text::size(outcome.memory_kib * 1024),
            ];
            table.push(
                [name.into(), verdict_cell(outcome.verdict, "")]
                    .into_iter()
                    .chain(measured.map(Cell::from)),
            );
        }
        table.render(self.style)
    }

    fn failures(&self, subject: &str, problem: &ProblemResult) -> Vec<String> {
        if let Some(whole) = &problem.failure {
            return vec![
                failure::heading(problem.verdict, subject, self.style)
                    + &failure::details(whole, None, self.style),
            ];
        }
        let mut folds = failure::fold(&problem.cases);
        if self.verbosity == Verbosity::Verbose && self.results.subject != Subject::Class {
            folds = problem
                .cases
                .iter()
                .filter(|case| case.outcome.failure.is_some())
                .map(|case| vec![case])
                .collect();
        }
        folds.iter().map(|fold| failure::folded(subject, fold, self.style)).collect()
    }

    /// One line for each program that failed.
    fn causes(&self) -> String {
        let is_listed = |verdict: Verdict| {
            verdict.is_failure() && !verdict.needs_a_person() && verdict != Verdict::Missing
        };
        let mut table =
            Table::new(["Student", "Problem", "Verdict", "First failure (-v explains them all)"]);
        for (student, problem) in
            self.results.entries().filter(|(_, problem)| is_listed(problem.verdict))
        {
            let cause = first_cause(problem).lines().next().unwrap_or_default().to_owned();
            table.push([
                student.student.to_string().into(),
                (&problem.id).into(),
                verdict_cell(problem.verdict, ""),
                cause.into(),
            ]);
        }
        if self.results.has(is_listed) { table.render(self.style) } else { String::new() }
    }

    fn students(&self) -> String {
        let problems = self.results.problems.iter().map(|problem| problem.id.as_str());
        let mut table = Table::new(["Student"].into_iter().chain(problems).chain(["Score"]));
        for student in &self.results.submissions {
            let cell = |problem: &ProblemResult| {
                let passed = format!("{}/{}", problem.passed_cases(), problem.cases.len());
                verdict_cell(problem.verdict, if problem.failure.is_some() { "" } else { &passed })
            };
            let score = student.score_text();
            table.push(
                [student.student.to_string().into()]
                    .into_iter()
                    .chain(student.problems.iter().map(cell))
                    .chain([
                        score.into(),
                        Cell::colored(
                            if student.student.late { "late" } else { "" },
                            Color::Yellow,
                        ),
                    ]),
            );
        }
        table.render(self.style)
    }

    /// Everything that has no score until a person has looked. One cause for many is said once.
    fn open_questions(&self) -> String {
        let mut by_cause: Vec<(Verdict, String, Vec<String>)> = Vec::new();
        for (student, problem) in
            self.results.entries().filter(|(_, problem)| problem.verdict.needs_a_person())
        {
            let (cause, who) = (
                first_cause(problem),
                text::visible(format!("{} ({})", student.student, problem.id)),
            );
            match by_cause.iter_mut().find(|(_, known, _)| *known == cause) {
                Some((.., all)) => all.push(who),
                None => by_cause.push((problem.verdict, cause, vec![who])),
            }
        }
        if by_cause.is_empty() {
            return String::new();
        }
        let mut section = self.style.bold("These have no score until a person has looked:") + "\n";
        for (verdict, cause, who) in by_cause {
            section += &format!(
                "{} {}\n",
                self.style.strong(&verdict.to_string(), color_of(verdict)),
                text::list(who, 12)
            );
            section.extend(cause.lines().map(|line| format!("  {}\n", text::visible(line))));
        }
        section
    }

    fn user_rates(&self) -> String {
        let mut table =
            Table::new(["#", "Problem", "Pass rate (passed users / total users)", "Cases passed"]);
        for problem in &self.results.problems {
            let cases = format!("{} / {}", problem.passed_cases, problem.total_cases);
            table.push(
                name_cells(problem)
                    .into_iter()
                    .chain([rate(problem.passed_users, problem.total_users).into(), cases.into()]),
            );
        }
        table.render(self.style)
    }

    fn case_rates(&self) -> String {
        let mut table = Table::new([
            "#",
            "Problem",
            "Pass rate (passed cases / total cases)",
            "Verdict",
            "Slowest",
            "Memory",
        ]);
        for (summary, (_, problem)) in self.results.problems.iter().zip(self.results.entries()) {
            let outcomes = || problem.cases.iter().map(|case| &case.outcome);
            let slowest = outcomes().map(|outcome| outcome.cpu()).max().unwrap_or_default();
            let memory = outcomes().map(|outcome| outcome.memory_kib).max().unwrap_or(0);
            let measured = [text::duration(slowest), text::size(memory * 1024)]
                .map(Cell::from)
                .into_iter()
                .filter(|_| memory > 0);
            let judged = [
                rate(problem.passed_cases(), problem.cases.len()).into(),
                verdict_cell(problem.verdict, ""),
            ];
            table.push(name_cells(summary).into_iter().chain(judged).chain(measured));
        }
        table.render(self.style)
    }

    fn totals(&self) -> String {
        let mut counts = BTreeMap::new();
        for case in self.results.entries().flat_map(|(_, problem)| &problem.cases) {
            *counts.entry(case.outcome.verdict).or_insert(0_usize) += 1;
        }
        let total: usize = counts.values().sum();
        let passed = counts.remove(&Verdict::Ac).unwrap_or(0);
        let rest: Vec<String> =
            counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        let (rest, verdict) = if rest.is_empty() {
            (String::new(), Verdict::Ac)
        } else {
            (format!(" ({})", rest.join(", ")), Verdict::Wa)
        };
        self.style.strong(
            &format!("{passed} of {} passed{rest}.", text::count(total, "case")),
            color_of(verdict),
        ) + "\n"
    }
}

/// The cause behind a problem's verdict.
fn first_cause(problem: &ProblemResult) -> String {
    if let Some(whole) = &problem.failure {
        return whole.cause.clone();
    }
    let decisive = problem.cases.iter().find(|case| case.outcome.verdict == problem.verdict);
    let cause = decisive
        .and_then(|case| Some(format!("{}: {}", case.name, case.outcome.failure.as_ref()?.cause)));
    cause.unwrap_or_default()
}

fn verdict_cell(verdict: Verdict, suffix: &str) -> Cell {
    Cell::colored(format!("{verdict:3} {suffix}").trim_end(), color_of(verdict))
}

fn name_cells(problem: &ProblemSummary) -> [Cell; 2] {
    [
        problem.number.as_deref().unwrap_or("-").into(),
        problem.title.as_ref().unwrap_or(&problem.id).into(),
    ]
}

pub(super) fn rate(passed: usize, total: usize) -> String {
    if total == 0 {
        return "0 / 0".to_owned();
    }
    let percent = 100.0 * passed as f64 / total as f64;
    // Rounding must not turn one failure in thousands into 100%.
    format!("{passed} / {total}   {:.1}%", if passed < total { percent.min(99.9) } else { percent })
}
