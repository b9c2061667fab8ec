//! One self-contained web page: the results as compact data, and a script that draws them.

mod data;
mod pool;

use anyhow::Result;

use crate::model::Results;

/// How every page starts.
pub const OPENING: &str = "<!doctype html>\n<!-- A report by grader -->";

const PAGE: &str = include_str!("page.html");
const STYLE: &str = concat!(include_str!("page.css"), include_str!("heatmap.css"));
/// The files share one scope, and only the last one draws anything when it is read.
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/elements.js"),
    include_str!("script/details.js"),
    include_str!("script/overview.js"),
    include_str!("script/insights.js"),
    include_str!("script/roster.js"),
    include_str!("script/heatmap.js"),
    include_str!("script/navigation.js"),
    include_str!("script/main.js"),
);

pub fn render(results: &Results) -> Result<Vec<u8>> {
    // Without a `<`, no text can close the element that holds it.
    let data = data::json(results)?.replace('<', "\\u003c");
    // No text can hold its own digest, so this is as good as a random nonce, and repeatable.
    let nonce = blake3::hash(data.as_bytes()).to_hex();
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let page = PAGE
        .replace("{{nonce}}", &nonce[..32])
        .replace("{{hidden}}", about_hidden_cases(results))
        .replace("{{style}}", STYLE)
        .replace("{{script}}", SCRIPT)
        .replace("{{data}}", &data);
    Ok(format!("{OPENING}\n{page}").into_bytes())
}

/// Whoever passes the page on must know, without running its script.
fn about_hidden_cases(results: &Results) -> &'static str {
    match results.entries().flat_map(|(_, problem)| &problem.cases).any(|case| case.hidden) {
        false => "This page holds no hidden cases.",
        true if results.redacted => {
            "Hidden cases are redacted: this page has only their numbers and verdicts."
        }
        true => "For staff only: this page holds hidden cases. Use --redact for a page to share.",
    }
}
