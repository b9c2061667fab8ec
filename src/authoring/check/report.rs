//! Puts what `check` found into words and tables.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use colored::Color;

use super::finding::{Finding, Severity};
use super::solutions::{SolutionReport, SolutionRun};
use crate::authoring::printer::Printer;
use crate::model::Verdict;
use crate::report::failure::{details, labelled};
use crate::report::terminal::Verbosity;
use crate::report::{Cell, Style, Table};
use crate::util::text::{self, count};

/// Of the findings of one kind, only so many are shown in full.
const SHOWN_IN_FULL: usize = 2;
const NAMES_LISTED: usize = 12;
const FAILED_CASES_LISTED: usize = 2;

/// What was found in one problem.
#[derive(Default)]
pub struct Review {
    pub id: String,
    pub cases: usize,
    pub findings: Vec<Finding>,
    pub strength: Option<SolutionReport>,
    /// How many of the findings have been printed.
    pub printed: usize,
    pub has_heading: bool,
}

impl Review {
    /// Prints what has been found since the last call.
    pub fn print_news(&mut self, Printer { verbosity, style, print }: Printer) -> Result<()> {
        let mut findings = Vec::from_iter(&self.findings[self.printed..]);
        self.printed = self.findings.len();
        if verbosity == Verbosity::Quiet {
            findings.retain(|one| !matches!(one.severity, Severity::Passed | Severity::NotChecked));
        }
        findings.sort_by_key(|finding| finding.severity);
        let mut body = String::new();
        for group in group_by_kind(findings) {
            let in_full = if verbosity == Verbosity::Verbose { group.len() } else { SHOWN_IN_FULL };
            let (shown, others) = group.split_at(in_full.min(group.len()));
            body.extend(shown.iter().map(|finding| render_finding(finding, style)));
            if !others.is_empty() {
                let names = others.iter().flat_map(|finding| &finding.fold).map(|(_, name)| name);
                let names = format!("{} more: {}", others.len(), text::list(names, NAMES_LISTED));
                body += &labelled("likewise", &names, style);
            }
        }
        if let Some(strength) = self.strength.as_ref().filter(|_| verbosity > Verbosity::Quiet) {
            body += &format!("\n{}", render_strength(strength, verbosity, style));
        }
        let (id, cases) = (style.bold(&text::visible(&self.id)), count(self.cases, "case"));
        if !body.is_empty() && !std::mem::replace(&mut self.has_heading, true) {
            body.insert_str(0, &format!("{id} ({cases})\n"));
        }
        print(body)
    }
}

fn group_by_kind(findings: Vec<&Finding>) -> Vec<Vec<&Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| finding.is_same_kind(group[0])) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

fn render_finding(finding: &Finding, style: Style) -> String {
    let (label, color) = match finding.severity {
        Severity::Fixed => ("mended:", Color::Green),
        Severity::Passed => ("ok:", Color::Green),
        Severity::NotChecked => ("not checked:", Color::Cyan),
        Severity::Warning => ("warning:", Color::Yellow),
        Severity::Fault => ("fault:", Color::Red),
        Severity::Error => ("error:", Color::Magenta),
    };
    let message = text::visible_lines(&finding.message).replace('\n', "\n    ");
    let details =
        finding.failure.as_ref().map(|(mismatch, found)| details(found, *mismatch, style));
    format!("{} {message}\n{}", style.strong(label, color), details.unwrap_or_default())
}

fn render_strength(strength: &SolutionReport, verbosity: Verbosity, style: Style) -> String {
    let mut tables = String::new();
    if !strength.solutions.is_empty() {
        let mut table = Table::new(["Solution", "Verdicts", "Slowest", "Caught by"]);
        strength.solutions.iter().for_each(|solution| table.push(row(solution)));
        tables = table.render(style) + "\n";
        if !strength.groups.is_empty() {
            tables += &by_group(strength, style);
        }
        if verbosity == Verbosity::Verbose {
            tables += &by_case(&strength.solutions, style);
        }
    }
    tables + &strength.advice.join("\n") + "\n"
}

fn row(run: &SolutionRun) -> [Cell; 4] {
    let mut verdicts: BTreeMap<Verdict, usize> = BTreeMap::new();
    for case in &run.cases {
        *verdicts.entry(case.outcome.verdict).or_default() += 1;
    }
    let verdicts = Vec::from_iter(verdicts.iter().map(|(verdict, n)| format!("{n} {verdict}")));
    let rest = (run.not_run > 0).then(|| format!("{} not run", run.not_run));
    let verdicts = Vec::from_iter(verdicts.into_iter().chain(rest));
    let slowest_ms = run.cases.iter().map(|case| case.outcome.cpu_ms).fold(0.0, f64::max);
    let slowest = text::duration(Duration::from_secs_f64(slowest_ms / 1000.0));
    let failed = run.cases.iter().filter(|case| case.outcome.verdict != Verdict::Ac);
    let caught_by = match Vec::from_iter(failed.map(|case| &case.name)).as_slice() {
        [] if run.is_meant_to_pass => "".into(),
        [] => Cell::colored("no case", Color::Red),
        [only] => Cell::colored(format!("only {only}"), Color::Yellow),
        several => text::list(several, FAILED_CASES_LISTED).into(),
    };
    let name = &run.name;
    let name = if run.breaks_its_label { Cell::colored(name, Color::Red) } else { name.into() };
    [name, verdicts.join(", ").into(), slowest.into(), caught_by]
}

/// A table of each solution's points in each group.
fn by_group(SolutionReport { solutions, groups, .. }: &SolutionReport, style: Style) -> String {
    let mut seen = BTreeSet::new();
    let names = Vec::from_iter(groups.iter().filter(|name| seen.insert(*name)));
    let headings = names.iter().map(|name| if name.is_empty() { "other cases" } else { name });
    let mut table = Table::new(["Points"].into_iter().chain(headings).chain(["Total"]));
    for run in solutions {
        let points = |group: Option<&String>| {
            let cases =
                run.cases.iter().zip(groups).filter(|(_, own)| group.is_none_or(|it| it == *own));
            let (score, most) = cases
                .fold((0.0, 0.0), |sum, (case, _)| (sum.0 + case.score, sum.1 + case.max_score));
            Cell::from(text::score(Some(score), most))
        };
        table.push(
            [Cell::from(&run.name)]
                .into_iter()
                .chain(names.iter().copied().map(Some).chain([None]).map(points)),
        );
    }
    table.render(style) + "\n"
}

/// A table of every case, with the solutions that it catches.
fn by_case(runs: &[SolutionRun], style: Style) -> String {
    let mut table = Table::new(["Case", "Catches"]);
    for (index, case) in runs[0].cases.iter().enumerate() {
        let verdicts = runs.iter().map(|run| (&run.name, run.cases[index].outcome.verdict));
        let failed = verdicts.filter(|(_, verdict)| *verdict != Verdict::Ac);
        let caught = Vec::from_iter(failed.map(|(name, verdict)| format!("{name} ({verdict})")));
        let caught = if caught.is_empty() { "nothing".to_owned() } else { caught.join(", ") };
        table.push([(&case.name).into(), caught.into()]);
    }
    table.render(style) + "\n"
}

/// The report's last line, with the totals of all problems.
pub fn summary(reviews: &[Review]) -> String {
    let findings = || reviews.iter().flat_map(|review| &review.findings);
    let number = |severity| findings().filter(|finding| finding.severity == severity).count();
    let mut totals = match number(Severity::Fault) {
        0 => "no faults found".to_owned(),
        faults => count(faults, "fault"),
    };
    let others = [
        (number(Severity::Error), "error", ""),
        (number(Severity::Warning), "warning", ""),
        (number(Severity::Fixed), "file", " mended"),
        (number(Severity::NotChecked), "thing", " not checked"),
    ];
    for (number, noun, rest) in others.into_iter().filter(|(number, ..)| *number > 0) {
        totals += &format!(", {}{rest}", count(number, noun));
    }
    let cases: usize = reviews.iter().map(|review| review.cases).sum();
    format!("{}, {}: {totals}.\n", count(reviews.len(), "problem"), count(cases, "case"))
}
