//! The report that a person reads at the end of a run.

use std::collections::BTreeMap;

use colored::Color;

use super::style::Style;
use super::table::{Cell, Table};
use super::usage::peak_usage;
use super::wording::{OutcomeLabel, Wording};
use super::{
    deductions, failure, findings, folding, hidden_cases, insights, marking, refusals, scores,
};
use crate::model::{
    CaseResult, HiddenDetail, ProblemResult, ProblemSummary, Results, Standing, Subject, Verdict,
};
use crate::util::text;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Verbosity {
    /// The pass rates, and whatever needs a person.
    Quiet,
    Normal,
    /// Every case, with no folding of equal failures.
    Verbose,
}

pub fn render(results: &Results, verbosity: Verbosity, style: Style) -> String {
    let is_class = results.subject == Subject::Class;
    let report = TerminalReport {
        results,
        is_class,
        wording: Wording::of(results.subject),
        verbosity,
        style,
    };
    let mut sections = if is_class { report.class_sections() } else { report.program_sections() };
    if let Some(shard) = &results.shard {
        let advice = "`grader report` merges the --json files of all.";
        sections.push(format!("This is shard {}. {advice}\n", shard.position));
    } else if results.partial && is_class {
        let note = "Only some of the students or cases were graded, so these scores are not final.";
        sections.push(format!("{note}\n"));
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

struct TerminalReport<'a> {
    results: &'a Results,
    is_class: bool,
    wording: Wording,
    verbosity: Verbosity,
    style: Style,
}

impl TerminalReport<'_> {
    fn program_sections(&self) -> Vec<String> {
        let mut sections = Vec::new();
        if self.verbosity > Verbosity::Quiet {
            sections.push(self.what_ran() + &self.notes());
        }
        for (_, problem) in self.results.entries() {
            if self.verbosity == Verbosity::Verbose {
                sections.push(self.every_case(problem));
            }
            if self.verbosity > Verbosity::Quiet || problem.verdict.needs_review() {
                sections.extend(self.failures(&problem.id, problem));
                let lists_all = self.verbosity == Verbosity::Verbose;
                sections.push(folding::notes(&problem.id, &problem.cases, lists_all, self.style));
            }
        }
        sections.extend([self.case_rates(), self.scores(), self.totals()]);
        sections
    }

    fn class_sections(&self) -> Vec<String> {
        let mut sections = Vec::new();
        let is_verbose = self.verbosity == Verbosity::Verbose;
        if is_verbose {
            for (submission, problem) in self.results.entries() {
                let subject = format!("{} {}", submission.student, problem.id);
                sections.extend(self.failures(&subject, problem));
            }
        } else if self.verbosity == Verbosity::Normal {
            sections.push(self.causes());
        }
        if self.verbosity > Verbosity::Quiet {
            sections.extend([
                self.notes(),
                self.students(),
                marking::adjusted(self.results, self.style),
            ]);
            sections.extend(insights::render(self.results, is_verbose, self.style));
        }
        sections.push(insights::unset_memory(self.results, self.style));
        sections.extend([self.user_rates(), insights::unattempted(self.results), self.unscored()]);
        sections.push(marking::open_questions(self.results, self.style));
        sections.push(self.labelled(&refusals::notes(self.results)));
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
        let mut notes = self.results.notes.clone();
        for submission in &self.results.submissions {
            let student = &submission.student;
            let owner = if self.is_class { format!("{student}: ") } else { String::new() };
            notes.extend(submission.notes.iter().map(|note| format!("{owner}{note}")));
        }
        self.labelled(&notes)
    }

    fn labelled(&self, notes: &[String]) -> String {
        let label = self.style.bold("note:");
        notes.iter().map(|note| format!("{label} {}\n", text::visible(note))).collect()
    }

    fn every_case(&self, problem: &ProblemResult) -> String {
        let mut table =
            Table::new([problem.id.as_str(), self.outcome_heading(), "CPU", "Wall", "Memory"]);
        for case @ CaseResult { name, outcome, .. } in &problem.cases {
            let [cpu, wall] = [outcome.cpu(), outcome.wall()].map(text::duration).map(Cell::from);
            let memory = text::size(outcome.memory_kib.saturating_mul(1024)).into();
            table.push([name.into(), outcome_cell(self.wording.case(case), ""), cpu, wall, memory]);
        }
        table.render(self.style)
    }

    fn failures(&self, subject: &str, problem: &ProblemResult) -> Vec<String> {
        let failures = if let Some(block) = failure::of_problem(subject, problem, self.style) {
            vec![block]
        } else if self.verbosity == Verbosity::Verbose && !self.is_class {
            let cases = problem.cases.iter();
            cases
                .filter_map(|case| failure::of_case(subject, case, self.wording, self.style))
                .collect()
        } else {
            folding::failures(subject, &problem.cases, self.wording, self.style)
        };
        let has_titles = self.results.redacted && self.results.hidden_detail == HiddenDetail::Title;
        let hidden =
            Vec::from_iter(has_titles.then(|| hidden_cases::render(&problem.cases, self.style)));
        // In a terminal, what comes last is seen first.
        let found = findings::blocks(subject, &problem.findings, self.style);
        [failures, hidden, deductions::blocks(subject, problem, self.style), found].concat()
    }

    /// One line for each program that failed, and for each rule that it breaks.
    fn causes(&self) -> String {
        let is_listed = |verdict: Verdict| {
            verdict.is_failure() && !verdict.needs_review() && verdict != Verdict::Missing
        };
        let mut table =
            Table::new(["Student", "Problem", "Verdict", "First failure (-v explains them all)"]);
        let mut rows = Vec::new();
        for (submission, problem) in self.results.entries() {
            let failed = is_listed(problem.verdict)
                .then(|| (outcome_cell(self.wording.problem(problem), ""), first_cause(problem)));
            let broken = problem
                .deductions
                .iter()
                .map(|one| (Cell::colored("RULE", Color::Red), one.reason.clone()));
            for (verdict, cause) in failed.into_iter().chain(broken) {
                let student = submission.student.to_string().into();
                let cause = cause.lines().next().unwrap_or_default().into();
                rows.push([student, (&problem.id).into(), verdict, cause]);
            }
        }
        if rows.is_empty() {
            return String::new();
        }
        rows.into_iter().for_each(|row| table.push(row));
        table.render(self.style)
    }

    fn students(&self) -> String {
        let problems = self.results.problems.iter().map(|problem| problem.id.as_str());
        let mut table = Table::new(["Student"].into_iter().chain(problems).chain(["Score"]));
        for submission in &self.results.submissions {
            let mut row = vec![Cell::from(submission.student.to_string())];
            for problem in &submission.problems {
                let passed = format!("{}/{}", problem.passed_cases(), problem.total_cases())
                    + &deductions::total(problem);
                let suffix = if problem.failure.is_some() { "" } else { &passed };
                row.push(outcome_cell(self.wording.problem(problem), suffix));
            }
            let late = if submission.student.late { "late" } else { "" };
            row.extend([submission.score_text().into(), Cell::colored(late, Color::Yellow)]);
            table.push(row);
        }
        table.render(self.style)
    }

    /// Lists the work that has no score until a person has looked, grouped by cause.
    fn unscored(&self) -> String {
        let mut by_cause: Vec<(Verdict, String, Vec<String>)> = Vec::new();
        for (submission, problem) in self.results.unsettled() {
            let cause = first_cause(problem);
            let who = text::visible(format!("{} ({})", submission.student, problem.id));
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
            section += &format!("{} {}\n", self.style.verdict(verdict), text::list(who, 12));
            section.extend(cause.lines().map(|line| format!("  {}\n", text::visible(line))));
        }
        section
    }

    fn user_rates(&self) -> String {
        let mut table =
            Table::new(["#", "Problem", "Pass rate (passed users / total users)", "Cases passed"]);
        for problem in &self.results.problems {
            let cases = format!("{} / {}", problem.passed_cases, problem.total_cases);
            let users = Cell::rate(problem.passed_users, problem.total_users);
            table.push(name_cells(problem).into_iter().chain([users, cases.into()]));
        }
        table.render(self.style)
    }

    fn case_rates(&self) -> String {
        let rate = format!("Pass rate (passed {0}s / total {0}s)", self.wording.noun());
        let mut table =
            Table::new(["#", "Problem", &rate, self.outcome_heading(), "Slowest", "Memory"]);
        for (summary, (_, problem)) in self.results.problems.iter().zip(self.results.entries()) {
            let mut row = Vec::from(name_cells(summary));
            row.push(Cell::rate(problem.passed_cases(), problem.total_cases()));
            row.push(if problem.verdict == Verdict::Ac && !problem.deductions.is_empty() {
                Cell::colored("RULE", Color::Red)
            } else {
                outcome_cell(self.wording.problem(problem), "")
            });
            if let Some((cpu, memory)) = peak_usage(&problem.cases) {
                row.extend([cpu.into(), memory.into()]);
            }
            table.push(row);
        }
        table.render(self.style)
    }

    fn scores(&self) -> String {
        if self.wording != Wording::Verdicts || self.results.partial {
            return String::new();
        }
        self.results.entries().filter_map(|(_, problem)| scores::explain(problem)).collect()
    }

    fn outcome_heading(&self) -> &'static str {
        if self.wording == Wording::Tests { "Result" } else { "Verdict" }
    }

    fn totals(&self) -> String {
        let mut counts = BTreeMap::new();
        for case in self.results.cases() {
            let verdict = match (self.wording, case.standing(), case.outcome.verdict) {
                (Wording::Verdicts, Standing::Failed, any) | (_, _, any @ Verdict::Error) => {
                    Some(any)
                }
                (Wording::Verdicts, Standing::Skipped, any) if case.labels.skip.is_none() => {
                    Some(any)
                }
                _ => None,
            };
            *counts.entry((case.standing(), verdict)).or_insert(0_usize) += 1;
        }
        let part = |(&(standing, verdict), &count): (&(Standing, Option<Verdict>), &usize)| {
            Some(match (standing, verdict) {
                (Standing::Passed, _) => return None,
                (_, Some(verdict)) => format!("{count} {verdict}"),
                (Standing::Failed, _) => format!("{count} failed"),
                (Standing::Flaky, _) => format!("{count} flaky"),
                (Standing::UnexpectedPass, _) => {
                    format!("{count} although marked as a known failure")
                }
                (Standing::KnownFailure, _) => text::count(count, "known failure"),
                (Standing::Skipped, _) => format!("{count} skipped"),
            })
        };
        let problems = || self.results.entries().map(|(_, problem)| problem);
        let passed: usize = problems().map(ProblemResult::passed_cases).sum();
        let total = text::count(
            problems().map(ProblemResult::total_cases).sum::<usize>(),
            self.wording.noun(),
        );
        let mut line = format!("{passed} of {total} passed");
        let rest = Vec::from_iter(counts.iter().filter_map(part));
        if !rest.is_empty() {
            line += &format!(" ({})", rest.join(", "));
        }
        let broken: usize = problems().map(|problem| problem.deductions.len()).sum();
        if broken > 0 {
            line += &format!(", with {} broken", text::count(broken, "rule"));
        }
        let has_failed = broken > 0 || counts.keys().any(|(standing, _)| standing.fails_the_run());
        self.style.strong(&format!("{line}."), if has_failed { Color::Red } else { Color::Green })
            + "\n"
    }
}

/// The cause behind a problem's verdict.
fn first_cause(problem: &ProblemResult) -> String {
    if let Some(whole) = &problem.failure {
        return whole.cause.clone();
    }
    let decisive = problem.cases.iter().find(|case| case.outcome.verdict == problem.verdict);
    let failed = decisive.and_then(|case| Some((&case.name, case.outcome.failure.as_ref()?)));
    failed.map(|(name, failure)| format!("{name}: {}", failure.cause)).unwrap_or_default()
}

fn outcome_cell(label: OutcomeLabel, suffix: &str) -> Cell {
    Cell::colored(format!("{:3} {suffix}", label.code).trim_end(), label.color)
}

fn name_cells(problem: &ProblemSummary) -> [Cell; 2] {
    let title = problem.title.as_ref().unwrap_or(&problem.id);
    [problem.number.as_deref().unwrap_or("-").into(), title.into()]
}
