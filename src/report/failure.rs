//! Explains failures in text. Similar failures are grouped, and explained once.

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::style::Style;
use crate::model::{
    CaseResult, DiffLine, Failure, Mismatch, MismatchKind, ProblemResult, Side, Verdict,
};
use crate::util::text;

const LABEL_WIDTH: usize = 8;
const NAMES_LISTED: usize = 6;

/// Groups the cases that failed in the same way, and keeps their order.
fn group_similar<'a>(cases: &'a [CaseResult]) -> Vec<Vec<&'a CaseResult>> {
    let kind = |CaseResult { outcome, .. }: &'a CaseResult| {
        // Without a mismatch, these tell a crash from an exit status, and slow from hung.
        let cause =
            outcome.failure.as_deref().filter(|_| outcome.mismatch.is_none()).map(|found| {
                let error = (outcome.verdict == Verdict::Error).then(|| found.cause.lines().next());
                (found.exit_status, found.signal, found.hints.first(), error)
            });
        (outcome.verdict, outcome.mismatch.map(|mismatch| mismatch.kind), cause)
    };
    let mut groups: Vec<Vec<&CaseResult>> = Vec::new();
    for case in cases.iter().filter(|case| case.outcome.failure.is_some()) {
        match groups.iter_mut().find(|group| kind(group[0]) == kind(case)) {
            Some(group) => group.push(case),
            None => groups.push(vec![case]),
        }
    }
    groups
}

pub fn heading(verdict: Verdict, subject: &str, style: Style) -> String {
    let meaning = style.dim(&format!("({})", verdict.meaning()));
    format!("{} {} {meaning}\n", style.verdict(verdict), style.bold(&text::visible(subject)))
}

/// Explains a failure that kept every case from running, such as a compile error.
pub fn of_problem(subject: &str, problem: &ProblemResult, style: Style) -> Option<String> {
    let failure = problem.failure.as_ref()?;
    Some(heading(problem.verdict, subject, style) + &details(failure, None, style))
}

/// Explains one case, if it failed.
pub fn of_case(subject: &str, case: &CaseResult, style: Style) -> Option<String> {
    let explanation = details(case.outcome.failure.as_ref()?, case.outcome.mismatch, style);
    Some(heading(case.outcome.verdict, &format!("{subject} {}", case.name), style) + &explanation)
}

/// One block for each group of similar failures: the first case in full, and the others' names.
pub fn grouped(subject: &str, cases: &[CaseResult], style: Style) -> Vec<String> {
    let explain = |group: Vec<&CaseResult>| {
        let (first, others) = group.split_first()?;
        let mut block = of_case(subject, first, style)?;
        if !others.is_empty() {
            let count = text::count(others.len(), "more case");
            let names = text::list(others.iter().map(|it| text::visible(&it.name)), NAMES_LISTED);
            block += &labelled("likewise", &format!("{count}: {names}"), style);
        }
        Some(block)
    };
    group_similar(cases).into_iter().filter_map(explain).collect()
}

/// The [`details`] of a case's failure, without colour.
pub fn plain_details(case: &CaseResult) -> Option<String> {
    Some(details(case.outcome.failure.as_ref()?, case.outcome.mismatch, Style::PLAIN))
}

/// The cause's first line, as a sentence.
pub fn sentence(failure: &Failure) -> String {
    let first_line = failure.cause.lines().next().unwrap_or_default();
    text::visible(first_line.trim_end_matches('.')) + "."
}

pub fn details(failure: &Failure, mismatch: Option<Mismatch>, style: Style) -> String {
    let mut block = format!("  {}\n", sentence(failure));
    for line in failure.cause.lines().skip(1) {
        block += &format!("    {}\n", text::visible(line));
    }
    let located = mismatch.filter(|mismatch| mismatch.kind != MismatchKind::NoOutput);
    if let Some(Mismatch { line, column, .. }) = located {
        block += &format!("  The first difference is at line {line}, column {column}.\n");
    }
    block += &diff(&failure.diff, style);
    let texts = [
        ("compiler", &failure.messages),
        ("checker", &failure.checker),
        ("staff", &failure.judge_message),
        ("dialogue", &failure.dialogue),
        ("input", &failure.input),
        ("printed", &failure.stdout),
        ("stderr", &failure.stderr),
    ];
    let hints = failure.hints.iter().map(|hint| ("hint", hint));
    for (label, text) in texts.into_iter().chain(hints).chain([("rerun", &failure.rerun)]) {
        block += &labelled(label, text, style);
    }
    block
}

/// Lines of text, the first with a label in the margin.
pub fn labelled(label: &str, lines: &str, style: Style) -> String {
    let margins = std::iter::once(format!("{label}:")).chain(std::iter::repeat(String::new()));
    let row = |(margin, line): (String, &str)| {
        let margin = style.dim(&format!("{margin:>0$}", LABEL_WIDTH + 1));
        format!("  {margin} {}\n", text::visible(line))
    };
    margins.zip(lines.lines()).map(row).collect()
}

fn diff(rows: &[DiffLine], style: Style) -> String {
    let number_width = rows.iter().map(|row| row.line.to_string().len()).max().unwrap_or(0);
    let first_pair = rows.iter().position(|row| row.side != Side::Both).filter(|&first| {
        matches!(&rows[first..], [one, other, ..] if one.side == Side::Expected && other.side == Side::Actual)
    });
    let mut block = String::new();
    for (index, row) in rows.iter().enumerate() {
        let [before, changed, after] = [&row.before, &row.changed, &row.after].map(text::visible);
        let margin = |label: &str| format!("{label:>LABEL_WIDTH$} {:>number_width$} |", row.line);
        let painted = |label, color| {
            let start = style.color(&format!("{} {before}", margin(label)), color);
            format!("{start}{}{}", style.highlight(&changed, color), style.color(&after, color))
        };
        let line = match row.side {
            Side::Both => style.dim(&format!("{} {before}", margin(""))),
            Side::Expected => painted("expected", Color::Green),
            Side::Actual => painted("got", Color::Red),
        };
        block += &format!("  {line}\n");
        if first_pair.is_some_and(|first| index == first + 1) {
            let indent = " ".repeat(margin("").len() + 1 + before.width());
            block += &format!("  {indent}{}\n", style.bold("^"));
        }
    }
    block
}
