//! Explains a failure in text.

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::style::Style;
use super::wording::{OutcomeLabel, Wording, standing_note};
use crate::model::{
    CaseResult, DiffLine, Failure, Mismatch, MismatchKind, ProblemResult, Side, Standing, Verdict,
};
use crate::util::text;

const LABEL_WIDTH: usize = 8;
/// A diff with more rows than this is a whole one, which was cut off at its limit.
const MAX_FIRST_ROWS: usize = 100;

pub fn heading(verdict: Verdict, subject: &str, style: Style) -> String {
    labelled_heading(&Wording::Verdicts.verdict(verdict), subject, style)
}

fn labelled_heading(label: &OutcomeLabel, subject: &str, style: Style) -> String {
    let (code, meaning) =
        (style.strong(&label.code, label.color), style.dim(&format!("({})", label.meaning)));
    format!("{code} {} {meaning}\n", style.bold(&text::visible(subject)))
}

pub fn case_heading(subject: &str, case: &CaseResult, wording: Wording, style: Style) -> String {
    let title = case.labels.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    let subject = format!("{subject} {}{title}{}", case.name, points(case));
    labelled_heading(&wording.case(case), &subject, style)
}

/// As in ", 0 of 5 points", for a case that was given points of its own.
pub fn points(case: &CaseResult) -> String {
    let [score, most] = [case.score, case.max_score].map(text::number);
    case.labels.points.map(|_| format!(", {score} of {most} points")).unwrap_or_default()
}

/// Explains a failure that kept every case from running, such as a compile error.
pub fn of_problem(subject: &str, problem: &ProblemResult, style: Style) -> Option<String> {
    let failure = problem.failure.as_ref()?;
    Some(heading(problem.verdict, subject, style) + &details(failure, None, style))
}

/// Explains one case, if it failed or should have.
pub fn of_case(subject: &str, case: &CaseResult, wording: Wording, style: Style) -> Option<String> {
    Some(case_heading(subject, case, wording, style) + &case_details(case, style)?)
}

pub fn case_details(case: &CaseResult, style: Style) -> Option<String> {
    if case.standing() == Standing::UnexpectedPass {
        return Some(details(&Failure::because(standing_note(case)?), None, style));
    }
    let mut block = details(case.outcome.failure.as_ref()?, case.outcome.mismatch, style);
    if !case.outcome.earlier_failures.is_empty() {
        block +=
            &format!("  It failed on all {} tries.\n", case.outcome.earlier_failures.len() + 1);
    }
    Some(block)
}

/// The cause's first line, as a sentence.
pub fn sentence(failure: &Failure) -> String {
    let first_line = failure.cause.lines().next().unwrap_or_default();
    let end = if first_line.ends_with(':') { "" } else { "." };
    text::visible(first_line.trim_end_matches('.')) + end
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
    block += &differences(failure, style);
    for other in &failure.also {
        block += &format!("  {}\n{}", sentence(other), differences(other, style));
    }
    let input = first_lines(&failure.input);
    let texts = [
        ("at", &failure.trace),
        ("compiler", &failure.messages),
        ("checker", &failure.checker),
        ("staff", &failure.judge_message),
        ("dialogue", &failure.dialogue),
        ("input", &input),
        ("printed", &failure.stdout),
        ("stderr", &failure.stderr),
    ];
    let hints = failure.hints.iter().map(|hint| ("hint", hint));
    let settings =
        failure.passes_with.iter().map(|setting| format!("It would pass with {setting}."));
    let settings = Vec::from_iter(settings).join("\n");
    let hints = hints.chain([("hint", &settings)]);
    for (label, text) in texts.into_iter().chain(hints).chain([("rerun", &failure.rerun)]) {
        block += &labelled(label, text, style);
    }
    block
}

/// The results hold the whole of a short input, which is too much for a list of failures.
fn first_lines(input: &str) -> String {
    const LINES: usize = 5;
    let mut lines = Vec::from_iter(input.lines().map(|line| text::clip(line.to_owned(), 100)));
    if lines.len() > LINES + 1 {
        lines.splice(LINES.., ["…".to_owned()]);
    }
    lines.join("\n")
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

fn differences(failure: &Failure, style: Style) -> String {
    let is_whole = failure.diff.len() > MAX_FIRST_ROWS;
    let advice = if is_whole { "--keep DIR saves the output" } else { "-v shows them" };
    let more = |count| format!("  And {}; {advice}.\n", text::count(count, "more difference"));
    diff(&failure.diff, style) + &failure.more_differences.map(more).unwrap_or_default()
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
        if row.starts_hunk {
            block += &format!("  {}\n", style.dim(&format!("{:>1$}", "⋮", margin("").len())));
        }
        block += &format!("  {line}\n");
        if first_pair.is_some_and(|first| index == first + 1) {
            let indent = " ".repeat(margin("").len() + 1 + before.width());
            block += &format!("  {indent}{}\n", style.bold("^"));
        }
    }
    block
}
