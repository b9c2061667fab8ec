//! Puts what `stress` found into words.

use std::time::Duration;

use crate::report::{Style, failure};
use crate::search::{FailingInput, INPUT_WIDTH, SearchResult, Shrinking};
use crate::util::text::{self, count};

pub const INPUT_LINES: usize = 40;
pub const SEED_IGNORED: &str = "the generator printed the same input every time; it must use the seed, which is its last argument";
pub const NO_REFERENCE: &str = "with no reference to compare with, only a crash, a broken limit, a wrong exit status or a broken rule is a failure";
const NOTHING_TO_SHRINK: &str = "\
The program agrees with the reference on that input, so there is nothing to shrink.
If it fails the stored case, that expects something else (`grader check` tells), or has an .err or .expected/, which are not compared here.
";

pub fn no_failure(is_given: bool, search: &SearchResult, time: Duration) -> String {
    if is_given {
        return NOTHING_TO_SHRINK.to_owned();
    }
    let (inputs, time) = (count(search.tried, "input"), text::duration(time));
    let repeats = match search.repeats {
        0 => String::new(),
        repeats => format!(" The generator made {repeats} more that were repeats."),
    };
    let advice = "More --runs or another --seed tries others. Many faults show sooner on small inputs, which --args can ask for.";
    format!("No failure on {inputs}, in {time}.{repeats} {advice}\n")
}

/// The failure, where its input came from, how far it was shrunk, and how to keep it.
pub fn failure(
    search: &SearchResult,
    id: &str,
    (is_given, is_saved): (bool, bool),
    style: Style,
) -> String {
    let Some((origin, failing)) = &search.failure else { return String::new() };
    let FailingInput { input, outcome, .. } = failing;
    let excerpt = |more: usize| text::excerpt(input, INPUT_LINES + more, 0, INPUT_WIDTH + more);
    let mut details = outcome.failure.as_deref().cloned().unwrap_or_default();
    details.input = excerpt(0);
    let heading = failure::heading(outcome.verdict, id, style);
    let details = failure::details(&details, outcome.mismatch, style);
    let tried = format!("Tried {}. ", count(search.tried, "input"));
    let (tried, smallest) = match is_given {
        false => (tried.as_str(), "only the smallest generated input that fails, "),
        true => ("", ""),
    };
    let size = match &search.shrinking {
        Some(shrinking) => shrunk(shrinking, input, style),
        None => format!(
            "Not shrunk, since the problem has no `validator` to say which inputs are allowed. This is {smallest}{}.\n",
            describe_size(input)
        ),
    };
    // The input is shown whole if more room would show no more of it.
    let advice = match is_saved {
        true => "",
        false if excerpt(0) == excerpt(1) => "--save secret/NAME keeps it as a case.\n",
        false => "--save secret/NAME keeps all of it as a case.\n",
    };
    format!("{heading}{details}\n{tried}The program fails on {origin}.\n{size}{advice}")
}

pub fn describe_size(input: &[u8]) -> String {
    let lines = input.split_inclusive(|&byte| byte == b'\n').count();
    format!("{} ({})", count(lines, "line"), text::size(input.len() as u64))
}

fn shrunk(shrinking: &Shrinking, input: &[u8], style: Style) -> String {
    let (runs, size) = (count(shrinking.runs, "run"), describe_size(input));
    let outcome = if shrinking.original == input {
        format!("No simpler input than its {size} was found in {runs}.")
    } else {
        format!("Shrank it from {} to {size} in {runs}.", describe_size(&shrinking.original))
    };
    match &shrinking.error {
        Some(error) => format!("{outcome} Then {}", error.render(style)),
        None if shrinking.is_finished => outcome + "\n",
        None => outcome + " That was cut short; --from can shrink a saved case further.\n",
    }
}
