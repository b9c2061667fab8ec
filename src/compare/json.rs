//! The `json` comparison: the same values, whatever the spacing and the order of keys.
//!
//! Values stay as text until they are compared, so that no digit of a number is lost, no repeated
//! key goes unseen, and each difference has its place in the output.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::numbers::is_same_number;
use crate::model::Comparison;
use crate::util::text;

/// Values that are nested deeper are compared as text.
const MAX_DEPTH: usize = 128;

/// A value that is missing, extra or changed. Both texts are parts of their outputs.
pub struct JsonChange<'a> {
    /// Such as `.items[2].name`.
    pub path: String,
    pub expected: Option<&'a str>,
    pub actual: Option<&'a str>,
    /// The part of the actual output that it is, or that lacks it.
    pub place: &'a str,
}

/// The values of an output, which has one, or one on each line.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Vec<&str>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let values = serde_json::Deserializer::from_slice(bytes).into_iter::<&RawValue>();
    values.map(|value| value.map(RawValue::get)).collect()
}

pub struct JsonDiff<'a> {
    comparison: Comparison,
    /// How many changes to keep. The others are only counted.
    most: usize,
    pub changes: Vec<JsonChange<'a>>,
    pub count: usize,
}

impl<'a> JsonDiff<'a> {
    pub fn new(
        expected: &[&'a str],
        actual: &[&'a str],
        comparison: Comparison,
        most: usize,
    ) -> Self {
        let mut diff = Self { comparison, most, changes: Vec::new(), count: 0 };
        match (expected, actual) {
            ([one], [other]) => diff.values("", one, other, 0),
            _ => diff.lists(
                &|index| format!("value {}", index + 1),
                expected,
                actual,
                actual.last().unwrap_or(&""),
                0,
            ),
        }
        diff
    }

    fn note(
        &mut self,
        path: &str,
        expected: Option<&'a str>,
        actual: Option<&'a str>,
        parent: &'a str,
    ) {
        self.count += 1;
        if self.changes.len() < self.most {
            let path = if path.is_empty() { "." } else { path }.to_owned();
            self.changes.push(JsonChange {
                path,
                expected,
                actual,
                place: actual.unwrap_or(parent),
            });
        }
    }

    fn values(&mut self, path: &str, expected: &'a str, actual: &'a str, depth: usize) {
        if expected == actual {
            return;
        }
        let can_descend = depth < MAX_DEPTH;
        if let Some((wanted, got)) = both::<Members>(expected, actual).filter(|_| can_descend) {
            self.objects(path, wanted, got, actual, depth + 1);
        } else if let Some((wanted, got)) =
            both::<Vec<&RawValue>>(expected, actual).filter(|_| can_descend)
        {
            let [wanted, got] =
                [wanted, got].map(|all| Vec::from_iter(all.into_iter().map(RawValue::get)));
            self.lists(&|index| format!("{path}[{index}]"), &wanted, &got, actual, depth + 1);
        } else if !self.are_same_scalars(expected, actual) {
            self.note(path, Some(expected), Some(actual), actual);
        }
    }

    fn are_same_scalars(&self, expected: &str, actual: &str) -> bool {
        if let Some((wanted, got)) = both::<String>(expected, actual) {
            return wanted == got
                || (self.comparison.ignore_case && wanted.eq_ignore_ascii_case(&got));
        }
        is_same_number(expected, actual, &self.comparison)
    }

    fn objects(
        &mut self,
        path: &str,
        expected: Members<'a>,
        actual: Members<'a>,
        parent: &'a str,
        depth: usize,
    ) {
        let mut unpaired = std::collections::HashMap::<&str, Vec<usize>>::new();
        for (index, (key, _)) in actual.0.iter().enumerate().rev() {
            unpaired.entry(key).or_default().push(index);
        }
        for (key, wanted) in &expected.0 {
            let path = member_path(path, key);
            match unpaired.get_mut(key.as_str()).and_then(Vec::pop) {
                Some(index) => self.values(&path, wanted, actual.0[index].1, depth),
                None => self.note(&path, Some(wanted), None, parent),
            }
        }
        let mut extra = Vec::from_iter(unpaired.into_values().flatten());
        extra.sort_unstable();
        for (key, got) in extra.into_iter().map(|index| &actual.0[index]) {
            self.note(&member_path(path, key), None, Some(got), parent);
        }
    }

    fn lists(
        &mut self,
        path_of: &dyn Fn(usize) -> String,
        mut expected: &[&'a str],
        mut actual: &[&'a str],
        parent: &'a str,
        depth: usize,
    ) {
        // With the same end left out, an item that was put in or dropped is one change. Only text
        // is compared here, since comparing values twice at each depth would take exponential time.
        let is_spaced_alike = |one: &str, other: &str| compact(one) == compact(other);
        while let ([wanted @ .., one], [got @ .., other]) = (expected, actual)
            && wanted.len() != got.len()
            && is_spaced_alike(one, other)
        {
            (expected, actual) = (wanted, got);
        }
        for index in 0..expected.len().max(actual.len()) {
            match (expected.get(index), actual.get(index)) {
                (Some(wanted), Some(got)) => self.values(&path_of(index), wanted, got, depth),
                (wanted, got) => self.note(&path_of(index), wanted.copied(), got.copied(), parent),
            }
        }
    }
}

fn both<'a, T: Deserialize<'a>>(expected: &'a str, actual: &'a str) -> Option<(T, T)> {
    Some((serde_json::from_str(expected).ok()?, serde_json::from_str(actual).ok()?))
}

fn member_path(parent: &str, key: &str) -> String {
    let is_plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    let key = text::clip(key.to_owned(), 40);
    if is_plain { format!("{parent}.{key}") } else { format!("{parent}[{key:?}]") }
}

/// A value on one line, with no space outside its strings.
pub fn compact(value: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let is_kept = |&c: &char| {
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_in_string || !c.is_ascii_whitespace()
    };
    value.chars().filter(is_kept).collect()
}

/// An object's keys and values, in order, and with any key that is repeated.
struct Members<'a>(Vec<(String, &'a str)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = object.next_entry::<String, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

pub fn is_json(bytes: &[u8]) -> bool {
    parse(bytes).is_ok()
}
