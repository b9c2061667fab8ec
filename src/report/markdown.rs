//! Markdown for a CI job's summary. Users' text goes only in code blocks, where nothing is markup.

use anyhow::Result;

use super::style::Style;
use super::terminal::{self, Verbosity};
use super::wording::Wording;
use super::{deductions, failure, folding};
use crate::model::{ProblemResult, Results, Subject};
use crate::util::text;

/// The first bytes of this report. The grader uses them to recognise a file that it wrote.
pub const FILE_PREFIX: &str = "<!-- grader -->\n";
/// GitHub drops a summary above 1 MiB. This leaves room for the closing note.
const MAX_BYTES: usize = 1_000_000;

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let rates = fenced(&terminal::render(results, Verbosity::Quiet, Style::PLAIN));
    let wording = Wording::of(results.subject);
    let failures = results.entries().flat_map(|(submission, problem)| match results.subject {
        Subject::Class => {
            explain(&format!("{} {}", submission.student.id, problem.id), problem, wording)
        }
        _ => explain(&problem.id, problem, wording),
    });
    let mut page = format!("{FILE_PREFIX}## Results\n\n");
    let mut left_out = 0;
    for block in std::iter::once(rates).chain(failures) {
        if page.len() + block.len() <= MAX_BYTES {
            page += &block;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        let parts = text::count(left_out, "more part");
        page += &format!("{parts} did not fit. `--html` shows everything.\n");
    }
    Ok(page.into_bytes())
}

fn explain(subject: &str, problem: &ProblemResult, wording: Wording) -> Vec<String> {
    let cases = folding::failures(subject, &problem.cases, wording, Style::PLAIN);
    let blocks = failure::of_problem(subject, problem, Style::PLAIN).into_iter().chain(cases);
    let blocks = blocks.chain(deductions::blocks(subject, problem, Style::PLAIN));
    let notes = Some(folding::notes(subject, &problem.cases, true, Style::PLAIN))
        .filter(|it| !it.is_empty());
    blocks.map(|block| collapsed(&block)).chain(notes.as_deref().map(fenced)).collect()
}

/// A `<details>` element, which shows only the block's first line until it is opened.
fn collapsed(block: &str) -> String {
    let (heading, body) = block.split_once('\n').unwrap_or((block, ""));
    let heading = heading.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<details><summary><code>{heading}</code></summary>\n\n{}</details>\n\n", fenced(body))
}

/// The fence is longer than any run of backticks inside, so the text cannot close it.
fn fenced(body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n\n", body.trim_matches('\n'))
}
