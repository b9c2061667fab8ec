//! What `check` found, for a person to read.

use std::collections::BTreeMap;
use std::time::Duration;

use colored::Color;

use super::check::{Finding, Severity, Strength, Trial};
use crate::authoring::check::Review;
use crate::model::{CaseResult, Verdict};
use crate::report::failure::{details, labelled};
use crate::report::terminal::Verbosity;
use crate::report::{Cell, Style, Table};
use crate::util::text::{self, count};

/// Of the findings of one kind, only so many are shown in full.
const SHOWN_IN_FULL: usize = 2;
const NAMES_LISTED: usize = 12;
const CATCHERS_LISTED: usize = 2;

pub fn render(review: &Review, verbosity: Verbosity, style: Style) -> String {
    let is_shown = |finding: &&Finding| {
        verbosity > Verbosity::Quiet
            || !matches!(finding.severity, Severity::Sound | Severity::NotChecked)
    };
    let mut findings: Vec<&Finding> = review.findings.iter().filter(is_shown).collect();
    findings.sort_by_key(|finding| finding.severity);
    let mut body = String::new();
    for fold in folds(findings) {
        let in_full = if verbosity == Verbosity::Verbose { fold.len() } else { SHOWN_IN_FULL };
        let (shown, others) = fold.split_at(in_full.min(fold.len()));
        body.extend(shown.iter().map(|finding| in_words(finding, style)));
        if !others.is_empty() {
            let names = others.iter().flat_map(|finding| &finding.fold).map(|(_, name)| name);
            let names = format!("{} more: {}", others.len(), text::list(names, NAMES_LISTED));
            body += &labelled("likewise", &names, style);
        }
    }
    if let Some(strength) = review.strength.as_ref().filter(|_| verbosity > Verbosity::Quiet) {
        body += &format!("\n{}", draw_strength(strength, verbosity, style));
    }
    if body.is_empty() {
        return body;
    }
    format!(
        "{} ({})\n{body}\n",
        style.bold(&text::visible(&review.id)),
        count(review.cases, "case")
    )
}

fn folds(findings: Vec<&Finding>) -> Vec<Vec<&Finding>> {
    fn kind(finding: &Finding) -> Option<(Severity, &String)> {
        finding.fold.as_ref().map(|(kind, _)| (finding.severity, kind))
    }
    let mut folds: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match folds
            .iter_mut()
            .find(|fold| kind(finding).is_some() && kind(fold[0]) == kind(finding))
        {
            Some(fold) => fold.push(finding),
            None => folds.push(vec![finding]),
        }
    }
    folds
}

fn in_words(finding: &Finding, style: Style) -> String {
    let (label, color) = match finding.severity {
        Severity::Mended => ("mended:", Color::Green),
        Severity::Sound => ("ok:", Color::Green),
        Severity::NotChecked => ("not checked:", Color::Cyan),
        Severity::Warning => ("warning:", Color::Yellow),
        Severity::Fault => ("fault:", Color::Red),
        Severity::Error => ("error:", Color::Magenta),
    };
    let message = text::visible_lines(&finding.message).replace('\n', "\n    ");
    let failure =
        finding.failure.iter().map(|(mismatch, failure)| details(failure, *mismatch, style));
    format!("{} {message}\n{}", style.strong(label, color), failure.collect::<String>())
}

fn catchers(trial: &Trial) -> Vec<&CaseResult> {
    trial.cases.iter().filter(|case| case.outcome.verdict != Verdict::Ac).collect()
}

fn draw_strength(strength: &Strength, verbosity: Verbosity, style: Style) -> String {
    let mut table = Table::new(["Solution", "Verdicts", "Slowest", "Caught by"]);
    for trial in &strength.trials {
        table.push(row(trial));
    }
    let mut drawn =
        if strength.trials.is_empty() { String::new() } else { table.render(style) + "\n" };
    if verbosity == Verbosity::Verbose {
        drawn += &by_case(&strength.trials, style);
    }
    drawn + &strength.advice.join("\n") + "\n"
}

fn row(trial: &Trial) -> [Cell; 4] {
    let mut verdicts: BTreeMap<Verdict, usize> = BTreeMap::new();
    for case in &trial.cases {
        *verdicts.entry(case.outcome.verdict).or_default() += 1;
    }
    let verdicts: Vec<String> =
        verdicts.iter().map(|(verdict, number)| format!("{number} {verdict}")).collect();
    let slowest = trial.cases.iter().map(|case| case.outcome.cpu_ms).fold(0.0, f64::max);
    let caught_by = match catchers(trial).as_slice() {
        [] if trial.is_meant_to_pass => "".into(),
        [] => Cell::colored("no case", Color::Red),
        [only] => Cell::colored(format!("only {}", only.name), Color::Yellow),
        several => text::list(several.iter().map(|case| &case.name), CATCHERS_LISTED).into(),
    };
    [
        if trial.breaks_its_label {
            Cell::colored(&trial.name, Color::Red)
        } else {
            (&trial.name).into()
        },
        verdicts.join(", ").into(),
        text::duration(Duration::from_secs_f64(slowest / 1000.0)).into(),
        caught_by,
    ]
}

/// Every case, with the solutions that it catches.
fn by_case(trials: &[Trial], style: Style) -> String {
    let Some(first) = trials.first() else { return String::new() };
    let mut table = Table::new(["Case", "Catches"]);
    for (index, case) in first.cases.iter().enumerate() {
        let verdicts = trials.iter().map(|trial| (&trial.name, trial.cases[index].outcome.verdict));
        let caught: Vec<String> = verdicts
            .filter(|(_, verdict)| *verdict != Verdict::Ac)
            .map(|(name, verdict)| format!("{name} ({verdict})"))
            .collect();
        let caught = if caught.is_empty() { "nothing".to_owned() } else { caught.join(", ") };
        table.push([(&case.name).into(), caught.into()]);
    }
    table.render(style) + "\n"
}

/// The last line.
pub fn summary(reviews: &[Review]) -> String {
    let number = |severity| {
        let findings = reviews.iter().flat_map(|review| &review.findings);
        findings.filter(|finding| finding.severity == severity).count()
    };
    let faults = match number(Severity::Fault) {
        0 => "no faults found".to_owned(),
        faults => count(faults, "fault"),
    };
    let others = [
        (Severity::Error, "error", ""),
        (Severity::Warning, "warning", ""),
        (Severity::Mended, "file", " mended"),
        (Severity::NotChecked, "thing", " not checked"),
    ];
    let others = others.into_iter().filter(|(severity, ..)| number(*severity) > 0);
    let others: String = others
        .map(|(severity, noun, rest)| format!(", {}{rest}", count(number(severity), noun)))
        .collect();
    let cases: usize = reviews.iter().map(|review| review.cases).sum();
    format!("{}, {}: {faults}{others}.\n", count(reviews.len(), "problem"), count(cases, "case"))
}
