//! A digest that two programs share if they are the same apart from comments, spacing and names.

use std::collections::HashMap;

use regex::bytes::regex;

use crate::model::{CodeFile, Language};
use crate::util::{digest, files};

/// Shorter programs are often the same by chance.
const MIN_TOKENS: usize = 100;
const MAX_BYTES: u64 = 1 << 20;

/// `None` for a tiny program, and for one that cannot be read.
pub fn code_digest(code: &[CodeFile]) -> Option<String> {
    let of_file = |file: &CodeFile| {
        let bytes = files::read_within(&file.path, MAX_BYTES).ok()?;
        let tokens = tokens(files::decode(&bytes).text.as_bytes(), &file.language)?;
        Some((digest::of(&tokens), tokens.len()))
    };
    let mut digests: Vec<(String, usize)> = code.iter().map(of_file).collect::<Option<_>>()?;
    digests.sort();
    let length: usize = digests.iter().map(|(_, length)| length).sum();
    (length >= MIN_TOKENS).then(|| digest::of(&digests))
}

/// Each word becomes the number of its first appearance, so that renaming changes nothing.
fn tokens(text: &[u8], language: &Language) -> Option<Vec<String>> {
    let (mut tokens, mut words) = (Vec::new(), HashMap::new());
    let (pattern, mut start) = (language.comments_and_strings().ok()?, 0);
    let spans = pattern.find_iter(text).map(|found| found.range());
    for span in spans.chain(std::iter::once(text.len()..text.len())) {
        for found in regex!(r"([\p{L}_$][\w$]*)|\w+|\S").captures_iter(&text[start..span.start]) {
            let (token, next) = (found.get_match().as_bytes(), words.len());
            tokens.push(match found.get(1) {
                Some(_) => format!("word {}", words.entry(token).or_insert(next)),
                None => String::from_utf8_lossy(token).into_owned(),
            });
        }
        start = span.end;
        let not_code = String::from_utf8_lossy(text[span].trim_ascii());
        let starts_it =
            |form: &String| form.split(' ').next().is_some_and(|it| not_code.starts_with(it));
        // Three quotes are mostly Python's documentation.
        let is_comment = language.comments.iter().any(starts_it)
            || ["\"\"\"", "'''"].iter().any(|quotes| not_code.starts_with(quotes));
        tokens.extend((!is_comment && !not_code.is_empty()).then(|| not_code.into_owned()));
    }
    Some(tokens)
}
