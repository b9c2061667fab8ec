//! Reads and quotes a student's code.

use regex::bytes::Regex;

use crate::model::CodeFile;
use crate::util::{files, text};

const MAX_SOURCE_BYTES: u64 = 64 << 20;

pub fn read_code(file: &CodeFile) -> Result<String, String> {
    let bytes = files::read_within(&file.path, MAX_SOURCE_BYTES);
    let bytes =
        bytes.map_err(|error| format!("cannot read {}: {error}", text::path(&file.path)))?;
    Ok(files::decode(&bytes).text.into_owned())
}

/// `None` if the code has no such line.
pub fn line_of(code: &str, number: usize) -> Option<String> {
    let line = code.lines().nth(number.checked_sub(1)?)?.trim();
    Some(text::clip(text::visible(line.replace('\t', " ")), 100))
}

/// As in `list.c:12: free(node);`.
pub fn quoted_line(file: &CodeFile, code: &str, number: usize) -> Option<String> {
    Some(format!("{}:{number}: {}", text::visible(&file.name), line_of(code, number)?))
}

/// The text with spaces in place of its comments and strings. Lines keep their numbers.
pub fn only_code(text: &[u8], not_code: &Regex) -> Vec<u8> {
    let mut bare = text.to_vec();
    for found in not_code.captures_iter(text) {
        let (start, whole) = (found.get_match().start(), found.get_match().as_bytes());
        // The name of a file that C includes is no string.
        if text[..start].trim_ascii_end().ends_with(b"#include") {
            continue;
        }
        let blanked = &mut bare[start..][..whole.len()];
        blanked.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        for part in found.name("template").into_iter().flat_map(|_| interpolations(whole)) {
            blanked[part.clone()].copy_from_slice(&only_code(&whole[part], not_code));
        }
    }
    bare
}

/// Where a template has code: in `{}` if a letter starts it, as Python's `f` does, or else in `${}`
/// and `$()`.
fn interpolations(template: &[u8]) -> Vec<std::ops::Range<usize>> {
    let needs_dollar = !template[0].is_ascii_alphabetic();
    let (mut parts, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&byte) = template.get(at) {
        at += 1;
        let follows_dollar = template[..at - 1].ends_with(b"$");
        match byte {
            b'{' if open.is_empty() && !needs_dollar && template.get(at) == Some(&b'{') => at += 1,
            b'{' if !open.is_empty() || !needs_dollar || follows_dollar => open.push(at),
            b'(' if !open.is_empty() || (follows_dollar && template[0] == b'"') => open.push(at),
            b'}' | b')' => {
                parts.extend(open.pop().filter(|_| open.is_empty()).map(|start| start..at - 1))
            }
            _ => {}
        }
    }
    parts
}
