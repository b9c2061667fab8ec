//! Self-contained web pages: the results as compact data, and a script that renders them.

mod data;
mod marks;

use anyhow::Result;

pub use self::marks::PackedMark;
use crate::model::Results;

/// The first bytes of this report. The grader uses them to recognise a file that it wrote.
pub const FILE_PREFIX: &str = "<!doctype html>\n<!-- A report by grader -->";

const SHARED_STYLE: &str = concat!(include_str!("page.css"), include_str!("sources.css"));
/// A page's files share one scope, and only the last one renders anything as it loads.
const SHARED_SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/elements.js"),
    include_str!("script/sources.js"),
    include_str!("script/marks.js"),
    include_str!("script/details.js"),
    include_str!("script/roster.js"),
);
const REPORT_SCRIPT: &str = concat!(
    include_str!("script/overview.js"),
    include_str!("script/insights.js"),
    include_str!("script/heatmap.js"),
    include_str!("script/navigation.js"),
    include_str!("script/history.js"),
    include_str!("script/main.js"),
);
const REVIEW_SCRIPT: &str = concat!(
    include_str!("script/review/saving.js"),
    include_str!("script/review/form.js"),
    include_str!("script/review/student.js"),
    include_str!("script/review/main.js"),
);

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let page = include_str!("page.html").replace("{{hidden}}", hidden_cases_notice(results));
    let page = assemble(&page, include_str!("heatmap.css"), REPORT_SCRIPT, &data::json(results)?);
    Ok(format!("{FILE_PREFIX}\n{page}").into_bytes())
}

/// The page of `grader review`. `marks` is the JSON that its script starts from.
pub fn render_for_review(results: &Results, marks: &str) -> Result<String> {
    let data = data::json(results)?;
    let data = format!(r#"{{"marks":{marks},{}"#, &data[1..]);
    Ok(assemble(include_str!("review.html"), include_str!("review.css"), REVIEW_SCRIPT, &data))
}

fn assemble(page: &str, style: &str, script: &str, data: &str) -> String {
    // Escape `<`, so that no text in the data can close the `<script>` element that holds it.
    let data = data.replace('<', "\\u003c");
    // The data cannot contain its own hash, so this nonce is as safe as a random one.
    let nonce = blake3::hash(data.as_bytes()).to_hex();
    // The data goes in last, so that nothing in it is taken for a placeholder.
    page.replace("{{nonce}}", &nonce[..32])
        .replace("{{style}}", &[SHARED_STYLE, style].concat())
        .replace("{{script}}", &[SHARED_SCRIPT, script].concat())
        .replace("{{data}}", &data)
}

/// Says whether the page is safe to share. It is plain HTML, so it shows without the script.
fn hidden_cases_notice(results: &Results) -> &'static str {
    match results.entries().flat_map(|(_, problem)| &problem.cases).any(|case| case.hidden) {
        false => "This page holds no hidden cases.",
        true if results.redacted => {
            "Hidden cases are redacted: this page has only their numbers and verdicts."
        }
        true => "For staff only: this page holds hidden cases. Use --redact for a page to share.",
    }
}
