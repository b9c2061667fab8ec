//! Rewrites an output before it is compared: paths that differ between runs, `scrub` and `extract`.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem;
use regex::bytes::Regex;

use crate::model::Scrub;

/// A folder whose path is replaced in outputs, such as a case's temporary one.
pub struct PathMask {
    path: Vec<u8>,
    placeholder: &'static str,
}

impl PathMask {
    pub fn new(folder: &Path, placeholder: &'static str) -> Self {
        Self { path: folder.as_os_str().as_encoded_bytes().to_vec(), placeholder }
    }

    /// Where the text has the whole path, and not just a part of a longer name.
    fn places<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let is_in_a_name =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte) || *byte > 0x7F;
        // A short path such as `/app` is the end of many others. A longer one may follow `-I`.
        let is_short = !self.path[1..].contains(&b'/');
        memmem::find_iter(text, &self.path).filter(move |&start| {
            let after = &text[start + self.path.len()..];
            let goes_on =
                after.strip_prefix(b".").unwrap_or(after).first().is_some_and(is_in_a_name);
            let has_begun =
                is_short && text[..start].last().is_some_and(|it| is_in_a_name(it) || *it == b'.');
            self.path.len() > 1 && !goes_on && !has_begun
        })
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.places(text).next().is_some()
    }

    fn applied(&self, text: &[u8]) -> Vec<u8> {
        let (mut masked, mut end) = (Vec::with_capacity(text.len()), 0);
        for start in self.places(text) {
            masked.extend([&text[end..start], self.placeholder.as_bytes()].concat());
            end = start + self.path.len();
        }
        [&masked, &text[end..]].concat()
    }
}

pub fn filtered<'a>(output: &'a [u8], masks: &[&PathMask], scrub: &[Scrub]) -> Cow<'a, [u8]> {
    let mut output = Cow::Borrowed(output);
    for mask in masks {
        if mask.is_in(&output) {
            output = mask.applied(&output).into();
        }
    }
    for Scrub(regex, replacement) in scrub {
        if let Cow::Owned(scrubbed) = regex.0.replace_all(&output, replacement.as_bytes()) {
            output = scrubbed.into();
        }
    }
    output
}

/// Each match on a line of its own, or its first group if it has one.
pub fn extracted(output: &[u8], pattern: &Regex) -> Vec<u8> {
    let mut lines = Vec::new();
    for groups in pattern.captures_iter(output).filter(|groups| !groups.get_match().is_empty()) {
        let value = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).as_bytes();
        lines.extend(value.strip_suffix(b"\n").unwrap_or(value));
        lines.push(b'\n');
    }
    lines
}
