//! Writes GitHub Actions annotations, and escapes users' text that GitHub would run as a command.

use std::path::Path;

use super::redact::redacted;
use super::style::Style;
use super::wording::Wording;
use super::{deductions, failure};
use crate::model::Results;
use crate::suite::Problem;
use crate::util::{files, text};

/// GitHub shows no more errors than this for a step.
const MAX_ERRORS: usize = 10;
const MAX_MESSAGE_CHARACTERS: usize = 4000;

pub fn is_github_actions() -> bool {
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
        lines.extend(result.deductions.iter().map(|one| {
            let title = format!("{} breaks {}", result.id, deductions::title(one));
            error(None, &title, deductions::reason(one))
        }));
        let cases = result.cases.iter().zip(&problem.cases);
        let failed = cases.filter(|(case, _)| case.standing().fails_the_run());
        for (case, source) in failed.take(MAX_ERRORS) {
            let label = Wording::of(results.subject).case(case);
            let differing = case.outcome.failure.as_ref().and_then(|it| it.expected_file.as_ref());
            let file = differing.or(source.expected.files().first()).or(source.input.as_ref());
            let file = file.filter(|_| !(redact && case.hidden));
            let file = file.map(|file| files::resolve(file));
            let file = file.as_deref().and_then(|file| file.strip_prefix(workspace).ok());
            let message =
                failure::case_details(case, Style::PLAIN).unwrap_or_else(|| label.meaning.into());
            lines.push(error(
                file,
                &format!("{} {} {}", label.code, result.id, case.name),
                message,
            ));
        }
    }
    lines.into_iter().take(MAX_ERRORS).collect()
}

fn error(file: Option<&Path>, title: &str, message: String) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = file.map(|file| format!("file={},", property(&file.to_string_lossy())));
    let (file, title) = (file.unwrap_or_default(), property(&text::visible(title)));
    let message = escape_commands(&text::clip(message, MAX_MESSAGE_CHARACTERS), Escapes::TEXT);
    format!("::error {file}title={title}::{}\n", data(message.trim_end()))
}

/// How a format escapes the `:` of `::` and the `[` of `##[`, which start workflow commands.
#[derive(Clone, Copy)]
pub struct Escapes {
    colon: &'static str,
    bracket: &'static str,
}

impl Escapes {
    pub const TEXT: Self = Self { colon: "\\x3A", bracket: "\\x5B" };
    pub const XML: Self = Self { colon: "&#58;", bracket: "&#91;" };
    /// No line of JSON starts with a colon, so colons need no escape.
    pub const JSON: Self = Self { colon: ":", bracket: "\\u005B" };
}

/// Escapes what GitHub would run as a command: `::` at the start of a line, and `##[` anywhere.
pub fn escape_commands(text: &str, escapes: Escapes) -> String {
    let escape_line = |line: &str| {
        let line = line.replace("##[", &format!("##{}", escapes.bracket));
        let is_command = line.trim_start().starts_with("::");
        if is_command { line.replacen(':', escapes.colon, 1) } else { line }
    };
    text.split_inclusive('\n').map(escape_line).collect()
}
