//! One failure, explained in text, and the folding of many into a few.

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::style::{Style, color_of};
use crate::model::{CaseResult, DiffLine, Failure, Mismatch, MismatchKind, Side, Verdict};
use crate::util::text;

const LABEL_WIDTH: usize = 8;
const NAMES_LISTED: usize = 6;

/// Failures of one kind, in the order of their cases.
pub fn fold<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Vec<Vec<&'a CaseResult>> {
    let kind = |case: &'a CaseResult| {
        let failure = case.outcome.failure.as_deref();
        // Without a mismatch, these tell a crash from an exit status, and a slow program from a hung one.
        let cause = failure.filter(|_| case.outcome.mismatch.is_none()).map(|failure| {
            let error =
                (case.outcome.verdict == Verdict::Error).then(|| failure.cause.lines().next());
            (failure.exit_status, failure.signal, failure.hints.first(), error)
        });
        (case.outcome.verdict, case.outcome.mismatch.map(|mismatch| mismatch.kind), cause)
    };
    let mut folds: Vec<Vec<&CaseResult>> = Vec::new();
    for case in cases.into_iter().filter(|case| case.outcome.failure.is_some()) {
        match folds.iter_mut().find(|fold| kind(fold[0]) == kind(case)) {
            Some(fold) => fold.push(case),
            None => folds.push(vec![case]),
        }
    }
    folds
}

pub fn heading(verdict: Verdict, subject: &str, style: Style) -> String {
    let verdict_text = style.strong(&verdict.to_string(), color_of(verdict));
    format!(
        "{verdict_text} {} {}\n",
        style.bold(&text::visible(subject)),
        style.dim(&format!("({})", verdict.meaning()))
    )
}

/// The first case of a fold in full, and the names of the others.
pub fn folded(subject: &str, fold: &[&CaseResult], style: Style) -> String {
    let Some((first, others)) = fold.split_first() else { return String::new() };
    let mut block = heading(first.outcome.verdict, &format!("{subject} {}", first.name), style);
    if let Some(failure) = &first.outcome.failure {
        block += &details(failure, first.outcome.mismatch, style);
    }
    if !others.is_empty() {
        let names = text::list(others.iter().map(|case| text::visible(&case.name)), NAMES_LISTED);
        block += &labelled(
            "likewise",
            &format!("{}: {names}", text::count(others.len(), "more case")),
            style,
        );
    }
    block
}

/// The cause's first line, as a sentence.
pub fn sentence(failure: &Failure) -> String {
    format!(
        "{}.",
        text::visible(failure.cause.lines().next().unwrap_or_default().trim_end_matches('.'))
    )
}

pub fn details(failure: &Failure, mismatch: Option<Mismatch>, style: Style) -> String {
    let mut block = format!("  {}\n", sentence(failure));
    for line in failure.cause.lines().skip(1) {
        block += &format!("    {}\n", text::visible(line));
    }
    if let Some(Mismatch { line, column, .. }) =
        mismatch.filter(|mismatch| mismatch.kind != MismatchKind::NoOutput)
    {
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
            format!("{start}{}{}", style.marked(&changed, color), style.color(&after, color))
        };
        let line = match row.side {
            Side::Both => style.dim(&format!("{} {before}", margin(""))),
            Side::Expected => painted("expected", Color::Green),
            Side::Actual => painted("got", Color::Red),
        };
        block += &format!("  {line}\n");
        if first_pair.is_some_and(|first| index == first + 1) {
            block += &format!(
                "  {}{}\n",
                " ".repeat(margin("").len() + 1 + before.width()),
                style.bold("^")
            );
        }
    }
    block
}
