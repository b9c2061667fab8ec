//! A TOML file, kept as text so that a mistake can be shown at its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use schemars::{Schema, schema_for};
use serde::de::DeserializeOwned;

use super::tables::{DefaultsTable, ProblemTable, Protocol};
use crate::util::files;
use crate::util::text;

const MAX_BYTES: u64 = 4 << 20;

pub struct TomlFile {
    path: PathBuf,
    text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = text::path(path);
        let bytes =
            files::read_within(path, MAX_BYTES).with_context(|| format!("cannot read {shown}"))?;
        let text = String::from_utf8(files::without_bom(bytes)).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            anyhow!(
                "{shown}:{}: this line is not UTF-8; save the file as UTF-8",
                line_number(valid)
            )
        })?;
        Ok(Self { path: path.to_owned(), text })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().map_or("", |span| self.line_at(span.start));
            self.mistake(error.span(), &reword(error.message(), line))
        })
    }

    pub fn mistake(&self, span: Option<Range<usize>>, cause: &str) -> anyhow::Error {
        let (path, cause) = (text::path(&self.path), text::visible(cause.trim_end()));
        let Some(start) = span.map(|span| span.start.min(self.text.len())) else {
            return anyhow!("{path}: {cause}");
        };
        let number = line_number(&self.text.as_bytes()[..start]);
        let line = text::clip(text::visible(self.line_at(start).trim()), 100);
        anyhow!("{path}:{number}: {cause}\n  {number} | {line}")
    }

    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", text::path(&self.path), line_number(&self.text.as_bytes()[..offset]))
    }

    fn line_at(&self, offset: usize) -> &str {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        self.text.split('\n').nth(line_number(before) - 1).unwrap_or_default()
    }
}

fn line_number(before: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', before).count() + 1
}

/// Puts the parser's message in a teacher's words, with the mend.
fn reword(message: &str, line: &str) -> String {
    for (theirs, ours) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((typed, rest)) = message.strip_prefix(theirs).and_then(|m| m.split_once("`, "))
        {
            let known: Vec<&str> = rest.split('`').skip(1).step_by(2).collect();
            let fix = home_of(typed, &known).unwrap_or_else(|| text::suggestion(typed, known));
            return format!("unknown {ours} `{typed}`; {fix}");
        }
    }
    if message.starts_with("missing field `protocol`") {
        let all = Protocol::value_variants().iter().filter_map(ValueEnum::to_possible_value);
        let choices = text::list(all.map(|value| format!("`{}`", value.get_name())), 4);
        return format!(
            "add a `protocol`, which says how the program is called; the choices are {choices}"
        );
    }
    let message = message
        .replace("expected i64", "expected a whole number")
        .replace("expected u8", "expected a whole number from 0 to 255")
        .replace("expected a nonzero u32", "expected a whole number, 1 or more");
    let is_about_a_value =
        message.starts_with("invalid type") || message.starts_with("invalid value");
    let fix = if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\") in place of curly ones"
    } else if line.chars().any(text::is_invisible) {
        "; remove the invisible character"
    } else if !is_about_a_value && message.contains("escape") {
        "; write paths with / or put the text in single quotes"
    } else if !is_about_a_value && is_unquoted_text(line) {
        "; put text in quotes, as in time = \"2s\""
    } else {
        ""
    };
    format!("{}{fix}", message.replace("invalid type:", "found").replace("struct ", "a table: "))
}

/// Where a problem's key belongs, if it is at the top of the file or in a `generate` entry.
fn home_of(key: &str, known: &[&str]) -> Option<String> {
    let advice = match known {
        _ if known.contains(&"defaults") => "",
        _ if known.contains(&"seed") => ", above the generate entries",
        _ => return None,
    };
    let is_in = |table: Schema| table.as_value()["properties"].get(key).is_some();
    let shared = if is_in(schema_for!(DefaultsTable)) { "[defaults] or " } else { "" };
    is_in(schema_for!(ProblemTable))
        .then(|| format!("it belongs under {shared}[problems.ID]{advice}"))
}

fn is_unquoted_text(line: &str) -> bool {
    let Some((_, value)) = line.split('#').next().and_then(|code| code.split_once('=')) else {
        return false;
    };
    !value.contains(['"', '\'']) && value.contains(char::is_alphabetic)
}
