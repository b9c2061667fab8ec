//! Rewords the TOML parser's errors for a teacher, and adds how to fix them.

use schemars::{Schema, schema_for};

use super::tables::{DefaultsTable, ProblemTable, Protocol};
use crate::util::text;

/// `line` is the line of the file that `message` is about.
pub fn reword(message: &str, line: &str) -> String {
    for (prefix, noun) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        let Some(rest) = message.strip_prefix(prefix) else { continue };
        let Some((typed, expected)) = rest.split_once("`, ") else { continue };
        let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
        let fix = right_table_for(typed, &known).unwrap_or_else(|| text::suggestion(typed, known));
        return format!("unknown {noun} `{typed}`; {fix}");
    }
    if message.starts_with("missing field `protocol`") {
        let schema = schema_for!(Protocol);
        let variants = schema.as_value()["oneOf"].as_array().into_iter().flatten();
        let names = variants.filter_map(|variant| variant["const"].as_str());
        let choices = text::list(names.map(|name| format!("`{name}`")), 4);
        let fix = "add a `protocol`, which says how the program is called";
        return format!("{fix}; the choices are {choices}");
    }
    let message = message
        .replace("expected i64", "expected a whole number")
        .replace("expected u8", "expected a whole number from 0 to 255")
        .replace("expected a nonzero u32", "expected a whole number, 1 or more");
    let is_bad_value = message.starts_with("invalid type") || message.starts_with("invalid value");
    let fix = if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\") in place of curly ones"
    } else if line.chars().any(text::is_invisible) {
        "; remove the invisible character"
    } else if !is_bad_value && message.contains("escape") {
        "; write paths with / or put the text in single quotes"
    } else if !is_bad_value && is_unquoted_text(line) {
        "; put text in quotes, as in time = \"2s\""
    } else {
        ""
    };
    format!("{}{fix}", message.replace("invalid type:", "found").replace("struct ", "a table: "))
}

/// Advice for a problem's key, such as `time`, that was put at the top of the file, in a
/// `generate` entry or in a table that lacks it. `known` are the keys of the table that it was found in.
fn right_table_for(key: &str, known: &[&str]) -> Option<String> {
    let advice = match known {
        _ if known.contains(&"defaults") => "",
        _ if known.contains(&"retries") => "",
        _ if known.contains(&"seed") => ", above the generate entries",
        _ => return None,
    };
    let is_in = |table: Schema| table.as_value()["properties"].get(key).is_some();
    if known.contains(&"retries") && matches!(key, "input" | "output") {
        return Some("it belongs under [problems.ID.cases.NAME]".to_owned());
    }
    let shared = if is_in(schema_for!(DefaultsTable)) { "[defaults] or " } else { "" };
    let fix = format!("it belongs under {shared}[problems.ID]{advice}");
    is_in(schema_for!(ProblemTable)).then_some(fix)
}

fn is_unquoted_text(line: &str) -> bool {
    let code = line.split('#').next().unwrap_or_default();
    let (_, value) = code.split_once('=').unwrap_or_default();
    !value.contains(['"', '\''])
        && !value.trim().starts_with('{')
        && value.contains(char::is_alphabetic)
}
