//! The JSON Schemas of the values that have hand-written readers.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::exit_rule::ExitRule;
use super::language::{Pattern, Words};
use super::output_rules::{LineRegex, OneOrMore, Scrub, StdoutRule, StreamRule, TextRule};
use super::policy::{DailyPenalty, Period};
use super::units::{Amount, FileName, MAX_AMOUNT, MAX_TIME, MIN_TIME, Size, StringOrNumber, Time};

const NUMBER: &str = r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?";
const TIME_UNIT: &str =
    "(nanos|millis|(n|u|µ|m)?s|(n|u|m)sec|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)";

/// Matches a whole text in either letter case. A schema's patterns have no flag for that.
fn full_match(pattern: &str) -> String {
    let either = |c: char| match c {
        'a'..='z' => format!("[{c}{}]", c.to_ascii_uppercase()),
        _ => c.to_string(),
    };
    format!("^ *({}) *$", pattern.chars().map(either).collect::<String>())
}

macro_rules! schemas {
    ($($type:ident => $schema:tt)*) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    Time => {
        "description": "A time from 1ms to 24h, such as \"2s\" or \"500ms\". A bare number counts seconds.",
        "type": ["string", "number"],
        "pattern": full_match(&format!("{NUMBER}|({NUMBER} *{TIME_UNIT} *)+")),
        "minimum": MIN_TIME.as_secs_f64(),
        "maximum": MAX_TIME.as_secs(),
        "examples": ["2s", "500ms"],
    }
    Period => {
        "description": "A time of up to 366d, such as \"15m\" or \"3d\". A day is a calendar day.",
        "type": "string",
        "examples": ["15m", "3d"],
    }
    DailyPenalty => {
        "description": "A share of the maximum, such as \"10%\", or a number of points.",
        "type": ["string", "number"],
        "pattern": full_match(&format!("{NUMBER} *%?")),
        "minimum": 0,
        "examples": ["10%", 5],
    }
    Size => {
        "description": "A size with a unit, up to 1TiB. MiB is 2^20 bytes and MB is 10^6.",
        "anyOf": [
            { "type": "string", "pattern": full_match("0|[0-9.]+ *(b|(k|m|g|t)i?b?)") },
            { "const": 0 },
        ],
        "examples": ["256MiB", "1.5GiB"],
    }
    Amount => {
        "description": "A number that is not negative.",
        "type": ["number", "string"],
        "pattern": full_match(NUMBER),
        "minimum": 0,
        "maximum": MAX_AMOUNT,
    }
    FileName => {
        "description": "A path inside the program's working folder.",
        "type": ["string", "number"],
        "not": { "type": "string", "pattern": r"(^|/)(\.\.)?(/|$)" },
        "examples": ["input.txt"],
    }
    StringOrNumber => {
        "description": "Text or a number.",
        "type": ["string", "number"],
    }
    Words => {
        "description": "A list of words, or one string that is split as a shell would. No shell runs it.",
        "type": ["string", "array"],
        "items": { "type": ["string", "number"] },
    }
    LineRegex => {
        "description": "A regular expression, in the syntax of Rust's regex crate. ^ and $ match at each line.",
        "type": "string",
    }
    Scrub => {
        "description": "A regular expression and its replacement, in which ${1} is the first group.",
        "type": "array",
        "items": { "type": "string" },
        "minItems": 2,
        "maxItems": 2,
    }
    ExitRule => {
        "description": "An exit status, a list of them, \"any\" or \"nonzero\".",
        "type": ["integer", "array", "string"],
        "minimum": 0,
        "maximum": 255,
        "items": { "type": "integer", "minimum": 0, "maximum": 255 },
        "minItems": 1,
        "pattern": full_match("any|nonzero|[0-9]+"),
        "examples": [1, [0, 1], "any", "nonzero"],
    }
    Pattern => {
        "description": "A regular expression, in the syntax of Rust's regex crate.",
        "type": "string",
    }
}

impl<T> JsonSchema for OneOrMore<T> {
    fn schema_name() -> Cow<'static, str> {
        "OneOrMore".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "One string, or a list of them.",
            "type": ["string", "array"],
            "items": { "type": "string" },
            "minItems": 1,
        })
    }
}

impl JsonSchema for StreamRule {
    fn schema_name() -> Cow<'static, str> {
        "StderrRule".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let rule = generator.subschema_for::<TextRule>();
        json_schema!({ "anyOf": [{ "enum": ["ignore", "merge"] }, rule] })
    }
}

impl JsonSchema for StdoutRule {
    fn schema_name() -> Cow<'static, str> {
        "StdoutRule".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "const": "ignore" }, generator.subschema_for::<TextRule>()] })
    }
}
