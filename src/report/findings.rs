//! Puts a diagnosis, an example and the growth of a program's time into text.

use super::failure::{details, labelled};
use super::style::Style;
use crate::model::{Diagnosis, Example, Failure, Findings, Verdict};
use crate::util::text;

const OUTPUT_LINES: usize = 12;
const WIDTH: usize = 200;

/// What was found, each with a title, in the order in which to mend it.
pub fn sections(findings: &Findings, style: Style) -> Vec<(String, String)> {
    let Findings { diagnosis, unset_memory, example, no_example, growth } = findings;
    let sentence = |cause: &String| details(&Failure::because(cause), None, style);
    let by_luck = unset_memory.as_ref().filter(|_| diagnosis.is_none());
    let sections = [
        diagnosis
            .as_ref()
            .map(|found| ("Where the program goes wrong".to_owned(), of_diagnosis(found, style))),
        by_luck.map(|found| ("The program passes by luck".to_owned(), of_diagnosis(found, style))),
        example.as_ref().map(|example| of_example(example, style)),
        growth.as_ref().map(|growth| ("Time".to_owned(), sentence(growth))),
        no_example.as_ref().map(|why| ("No example".to_owned(), sentence(why))),
    ];
    sections.into_iter().flatten().collect()
}

/// Each section under its title. `subject` is put before the title.
pub fn blocks(subject: &str, findings: &Findings, style: Style) -> Vec<String> {
    let subject = if subject.is_empty() { String::new() } else { format!("{subject}: ") };
    let block = |(title, body)| {
        format!("{}\n{body}", style.bold(&text::visible(format!("{subject}{title}"))))
    };
    sections(findings, style).into_iter().map(block).collect()
}

fn of_diagnosis(found: &Diagnosis, style: Style) -> String {
    details(&Failure::because(&found.cause), None, style)
        + &format!("    {}\n", text::visible(found.place()))
        + &labelled("case", found.case.as_deref().unwrap_or_default(), style)
}

/// A tab must not pass for spaces here.
fn excerpt(text: &str, lines: usize, width: usize) -> String {
    text::excerpt(text.replace('\t', r"\t").as_bytes(), lines, 0, width)
}

fn of_example(example: &Example, style: Style) -> (String, String) {
    let Example { input, expected, got, verdict, case, failure, .. } = example;
    let name = case.as_ref().map(|name| format!(", the case {name}")).unwrap_or_default();
    let title = format!("A small input that it fails{name}: {verdict} ({})", verdict.meaning());
    let shown = |label, text: &str, lines| match excerpt(text, lines, WIDTH) {
        none if none.is_empty() => {
            labelled(label, if text.is_empty() { "(nothing)" } else { "(only white space)" }, style)
        }
        excerpt => labelled(label, &excerpt, style),
    };
    let input = labelled("input", &excerpt(input, input.len(), 2 * input.len()), style);
    let mut body = if input.is_empty() { shown("input", &example.input, 1) } else { input };
    body += &shown("expected", expected, OUTPUT_LINES);
    // What a program had printed by the time it was stopped is chance.
    if *verdict != Verdict::Tle {
        body += &shown("got", got, OUTPUT_LINES);
    }
    // The outputs above say it all, unless they are cut or differ in what cannot be seen.
    let is_whole = |text: &String| {
        text.lines().count() <= OUTPUT_LINES
            && text.lines().all(|line| line.len() < WIDTH && text::visible(line) == line)
    };
    let is_clear = is_whole(expected)
        && is_whole(got)
        && !expected.split_whitespace().eq(got.split_whitespace());
    let diff = if is_clear { Vec::new() } else { failure.diff.clone() };
    let rerun = if failure.rerun.is_empty() { &failure.by_hand } else { &failure.rerun };
    (
        title,
        body + &details(&Failure { diff, rerun: rerun.clone(), ..failure.clone() }, None, style),
    )
}
