//! GitHub Actions' workflow commands: writing our own, and keeping users' text from being one.

use std::path::Path;

use super::failure;
use super::redact::redacted;
use super::style::Style;
use crate::model::Results;
use crate::suite::Problem;
use crate::util::{files, text};

/// GitHub shows no more errors than this for a step.
const MOST: usize = 10;
const MESSAGE_CHARACTERS: usize = 4000;

pub fn are_read() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// `problems` are those that were judged. With `redact`, a hidden case's file is not named.
pub fn render(results: &Results, problems: &[Problem], workspace: &Path, redact: bool) -> String {
    let for_students = redact.then(|| redacted(results));
    let mut lines = Vec::new();
    for ((_, result), problem) in for_students.as_ref().unwrap_or(results).entries().zip(problems) {
        if let Some(found) = &result.failure {
            let title = format!("{} {}", result.verdict, result.id);
            lines.push(error(None, &title, failure::details(found, None, Style::PLAIN)));
            continue;
        }
        let cases = result.cases.iter().zip(&problem.cases);
        for (case, source) in cases.filter(|(case, _)| case.outcome.verdict.is_failure()).take(MOST)
        {
            let outcome = &case.outcome;
            let file = source.expected.first().filter(|_| !(redact && case.hidden));
            let file = file.map(|file| files::resolve(file));
            let message = outcome.failure.as_ref().map_or_else(
                || outcome.verdict.meaning().to_owned(),
                |found| failure::details(found, outcome.mismatch, Style::PLAIN),
            );
            lines.push(error(
                file.as_deref().and_then(|file| file.strip_prefix(workspace).ok()),
                &format!("{} {} {}", outcome.verdict, result.id, case.name),
                message,
            ));
        }
    }
    lines.into_iter().take(MOST).collect()
}

fn error(file: Option<&Path>, title: &str, message: String) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = file.map(|file| format!("file={},", property(&file.to_string_lossy())));
    format!(
        "::error {}title={}::{}\n",
        file.unwrap_or_default(),
        property(&text::visible(title)),
        data(defuse(&text::clip(message, MESSAGE_CHARACTERS), Escapes::TEXT).trim_end())
    )
}

/// How a format spells the two characters that make a command.
#[derive(Clone, Copy)]
pub struct Escapes {
    colon: &'static str,
    bracket: &'static str,
}

impl Escapes {
    pub const TEXT: Self = Self { colon: "\\x3A", bracket: "\\x5B" };
    pub const XML: Self = Self { colon: "&#58;", bracket: "&#91;" };
    /// A JSON string never starts a line with its own text.
    pub const JSON: Self = Self { colon: ":", bracket: "\\u005B" };
}

/// The runner obeys a line that starts with `::` after any indent, or has `##[` anywhere.
pub fn defuse(text: &str, escapes: Escapes) -> String {
    let defuse_line = |line: &str| {
        let line = line.replace("##[", &format!("##{}", escapes.bracket));
        if line.trim_start().starts_with("::") {
            line.replacen(':', escapes.colon, 1)
        } else {
            line
        }
    };
    text.split_inclusive('\n').map(defuse_line).collect()
}
