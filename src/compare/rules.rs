//! Judges an output by what it `contains`, `lacks` and `matches`.

use memchr::memmem;

use crate::model::{LineRegex, TextRule};
use crate::util::text;

const SHOWN_CHARACTERS: usize = 80;

/// A sentence about `subject` for each part of the rule that the output breaks.
pub fn broken_rules(
    subject: &str,
    output: &[u8],
    rule: &TextRule,
    ignore_case: bool,
) -> Vec<String> {
    let lowered = ignore_case.then(|| output.to_ascii_lowercase());
    let find = |wanted: &String| match &lowered {
        Some(output) => memmem::find(output, wanted.to_ascii_lowercase().as_bytes()),
        None => memmem::find(output, wanted.as_bytes()),
    };
    let shown = |bytes: &[u8]| text::clip(text::visible(bytes), SHOWN_CHARACTERS);
    let absent = rule.contains.0.iter().filter(|wanted| find(wanted).is_none());
    let absent =
        absent.map(|wanted| format!("{subject} does not contain \"{}\"", shown(wanted.as_bytes())));
    let present = rule.lacks.0.iter().filter_map(|unwanted| {
        let (before, after) = output.split_at(find(unwanted)?);
        let number = memchr::memchr_iter(b'\n', before).count() + 1;
        let line = shown(after.split(|&byte| byte == b'\n').next()?);
        let unwanted = shown(unwanted.as_bytes());
        Some(format!("{subject} must not contain \"{unwanted}\", but line {number} has \"{line}\""))
    });
    let unmatched = rule.matches.0.iter().filter(|LineRegex(regex)| !regex.is_match(output));
    let unmatched = unmatched.map(|LineRegex(regex)| {
        format!("{subject} has no match for `{}`", shown(regex.as_str().as_bytes()))
    });
    absent.chain(present).chain(unmatched).collect()
}
