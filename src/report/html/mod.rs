//! One self-contained web page: the results as compact data, and a script that renders them.

mod data;

use anyhow::Result;

use crate::model::Results;

/// The first bytes of this report. The grader uses them to recognise a file that it wrote.
pub const FILE_PREFIX: &str = "<!doctype html>\n<!-- A report by grader -->";

const PAGE: &str = include_str!("page.html");
const STYLE: &str = concat!(include_str!("page.css"), include_str!("heatmap.css"));
/// The files share one scope, and only the last one renders anything as it loads.
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/elements.js"),
    include_str!("script/details.js"),
    include_str!("script/overview.js"),
    include_str!("script/insights.js"),
    include_str!("script/roster.js"),
    include_str!("script/heatmap.js"),
    include_str!("script/navigation.js"),
    include_str!("script/history.js"),
    include_str!("script/main.js"),
);

pub fn render(results: &Results) -> Result<Vec<u8>> {
    // Escape `<`, so that no text in the data can close the `<script>` element that holds it.
    let data = data::json(results)?.replace('<', "\\u003c");
    // The data cannot contain its own hash, so this nonce is as safe as a random one.
    let nonce = blake3::hash(data.as_bytes()).to_hex();
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let page = PAGE
        .replace("{{nonce}}", &nonce[..32])
        .replace("{{hidden}}", hidden_cases_notice(results))
        .replace("{{style}}", STYLE)
        .replace("{{script}}", SCRIPT)
        .replace("{{data}}", &data);
    Ok(format!("{FILE_PREFIX}\n{page}").into_bytes())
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
