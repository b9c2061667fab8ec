//! Finds out whether a case that failed would pass under `numbers` or a form of `typing`.

use std::collections::HashSet;

use super::outcome::RunResult;
use super::spec::{Check, RunSpec};
use super::typing::typed_lines;
use crate::compare::{DiffDetail, find_numbers};
use crate::model::{CompareMode, Comparison, MismatchKind, Typing, Verdict};

/// What a person types and reads is short.
const MAX_BYTES: u64 = 16 << 10;
const MAX_LINES: usize = 200;
const SCANNER_SIGN: &str = "java.util.Scanner";
const SCANNER_HINT: &str = "A second Scanner on System.in finds nothing, since the first has \
    read ahead. Make one Scanner, and use it everywhere.";
const PROMPT_HINT: &str = "A line that is unfinished when the program waits for input counts as a \
    prompt, and is left out. End your answer with a newline.";
const NEWLINE_HINT: &str =
    "A prompt is left out only if it does not end in a newline, so print yours without one.";

/// Adds what it finds to the failure. `passes` runs the case again, where that looks promising.
pub fn note_other_settings(
    spec: &RunSpec<'_>,
    result: &mut RunResult,
    passes: impl FnOnce(Typing) -> bool,
) -> Option<()> {
    let is_plain = matches!(spec.check, Check::Output) && spec.extract.is_none();
    let main = result.outputs.first().filter(|main| is_plain && main.exists)?;
    let mut failed = result.outcomes.0.iter_mut().filter(|(_, it)| it.verdict.is_failure());
    let ((_, outcome), None) = (failed.next()?, failed.next()) else { return None };
    let (expected, actual) = (main.outputs.expected(), main.outputs.actual());
    if !(1..=MAX_BYTES).contains(&expected.len()) || actual.len() > MAX_BYTES {
        return None;
    }
    let (expected, actual) = (expected.to_vec().ok()?, actual.to_vec().ok()?);
    let failure = outcome.failure.as_mut()?;
    let is_wrong = outcome.verdict == Verdict::Wa
        && matches!(main.failure(DiffDetail::First), Ok(Some((Some(at), _))) if !at.kind.is_white_space());
    let numbers = Comparison { mode: CompareMode::Numbers, ..main.comparison };
    if is_wrong
        && find_numbers(&expected).next().is_some()
        && matches!(main.outputs.difference(&numbers, DiffDetail::First), Ok(None))
    {
        failure.passes_with.push("compare = \"numbers\"".to_owned());
    }
    let input =
        spec.given.standard_input(spec.given.copies_input()).head(MAX_BYTES as usize).ok()?;
    let lines = typed_lines(&input).ok().filter(|lines| (1..=MAX_LINES).contains(&lines.len()))?;
    let (typing, name) = match outcome.verdict {
        _ if spec.given.typing.is_some() => {
            let may_be_dropped =
                spec.given.typing == Some(Typing::IgnorePrompts) && actual.len() < expected.len();
            let is_cut = outcome.mismatch.is_some_and(|it| {
                matches!(it.kind, MismatchKind::NoOutput | MismatchKind::TooShort)
            });
            failure.hints.extend((may_be_dropped && is_cut).then(|| PROMPT_HINT.to_owned()));
            let may_have_prompts = spec.given.typing == Some(Typing::IgnorePrompts)
                && is_wrong
                && has_lines_before(&expected, &actual);
            failure.hints.extend(may_have_prompts.then(|| NEWLINE_HINT.to_owned()));
            return None;
        }
        Verdict::Re if failure.stderr.contains(SCANNER_SIGN) && lines.len() > 1 => {
            (Typing::Plain, "plain")
        }
        _ if is_wrong && lacks_only(&lines, &expected, &actual) => (Typing::Echo, "echo"),
        _ if is_wrong && has_more_before_lines(&expected, &actual) => {
            (Typing::IgnorePrompts, "ignore-prompts")
        }
        _ => return None,
    };
    if passes(typing) {
        failure.passes_with.push(format!("typing = \"{name}\""));
        failure.hints.extend((typing == Typing::Plain).then(|| SCANNER_HINT.to_owned()));
    }
    Some(())
}

/// Whether `expected` is `actual` with some first typed lines put in, apart from spacing.
fn lacks_only(typed: &[&[u8]], expected: &[u8], actual: &[u8]) -> bool {
    let squeezed = |text: &[u8]| {
        Vec::from_iter(text.to_ascii_lowercase().into_iter().filter(|it| !it.is_ascii_whitespace()))
    };
    let (expected, actual) = (squeezed(expected), squeezed(actual));
    let typed = Vec::from_iter(typed.iter().map(|line| squeezed(line)));
    // How far `expected` and `actual` are used up, and how many lines have been typed.
    let (mut pending, mut seen) = (vec![(0, 0, 0)], HashSet::new());
    while let Some(state @ (i, j, count)) = pending.pop() {
        if (i, j) == (expected.len(), actual.len()) && count > 0 {
            return true;
        } else if seen.insert(state) {
            let line = typed.get(count).filter(|line| expected[i..].starts_with(line));
            pending.extend(line.map(|line| (i + line.len(), j, count + 1)));
            let is_shared = actual.get(j).is_some_and(|byte| expected.get(i) == Some(byte));
            pending.extend(is_shared.then_some((i + 1, j + 1, count)));
        }
    }
    false
}

/// Whether each line ends in the expected one.
fn has_more_before_lines(expected: &[u8], actual: &[u8]) -> bool {
    let [expected, actual] =
        [expected, actual].map(|text| text.trim_ascii_end().split(|&byte| byte == b'\n'));
    expected.clone().count() <= actual.clone().count()
        && expected
            .zip(actual)
            .all(|(wanted, got)| got.trim_ascii_end().ends_with(wanted.trim_ascii_end()))
}

/// Whether the output is the expected lines, with others before some of them.
fn has_lines_before(expected: &[u8], actual: &[u8]) -> bool {
    let [mut expected, mut actual] =
        [expected, actual].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    expected.all(|wanted| actual.any(|line| line == wanted)) && actual.next().is_none()
}
