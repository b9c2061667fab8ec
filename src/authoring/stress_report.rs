//! What `stress` found, in words.

use std::time::Duration;

use super::setback::shown_input;
use super::stress::{Findings, Shrinking};
use crate::report::{Style, failure};
use crate::util::text::{self, count};

pub struct Account<'a> {
    pub findings: &'a Findings,
    pub problem: &'a str,
    /// How long the work took, if the inputs were generated.
    pub search_time: Option<Duration>,
    pub will_save: bool,
}

fn extent(input: &[u8]) -> String {
    let lines = input.split_inclusive(|&byte| byte == b'\n').count();
    format!("{} ({})", count(lines, "line"), text::size(input.len() as u64))
}

impl Account<'_> {
    pub fn render(&self, style: Style) -> String {
        let Findings { tried, repeats, witness, shrinking } = self.findings;
        let inputs = count(*tried, "input");
        let Some((origin, witness)) = witness else {
            let Some(time) = self.search_time else {
                return "The program agrees with the reference on that input, so there is nothing to shrink.\n\
If it fails the stored case, that expects something else (`grader check` tells), or has an .err or .expected/, which are not compared here.\n".to_owned();
            };
            let repeats = if *repeats > 0 {
                format!(" The generator made {repeats} more that were repeats.")
            } else {
                String::new()
            };
            return format!(
                "No failure on {inputs}, in {}.{repeats} More --runs or another --seed tries others.\n",
                text::duration(time)
            );
        };
        let mut details = witness.outcome.failure.as_deref().cloned().unwrap_or_default();
        let is_whole;
        (details.input, is_whole) = shown_input(&witness.input);
        let mut account = failure::heading(witness.outcome.verdict, self.problem, style)
            + &failure::details(&details, witness.outcome.mismatch, style)
            + "\n";
        if self.search_time.is_some() {
            account += &format!("Tried {inputs}. ");
        }
        account += &format!("The program fails on {origin}.\n");
        account += &match shrinking {
            Some(shrinking) => shrunk(shrinking, &witness.input, style),
            None => format!(
                "Not shrunk, since the problem has no `validator` to say which inputs are allowed. This is {}{}.\n",
                if self.search_time.is_some() {
                    "only the smallest generated input that fails, "
                } else {
                    ""
                },
                extent(&witness.input)
            ),
        };
        if !self.will_save {
            account += if is_whole {
                "--save secret/NAME keeps it as a case.\n"
            } else {
                "--save secret/NAME keeps all of it as a case.\n"
            };
        }
        account
    }
}

fn shrunk(
    Shrinking { original, runs, is_finished, setback }: &Shrinking,
    input: &[u8],
    style: Style,
) -> String {
    let runs = count(*runs, "run");
    let outcome = if original == input {
        format!("No simpler input than its {} was found in {runs}.", extent(input))
    } else {
        format!("Shrank it from {} to {} in {runs}.", extent(original), extent(input))
    };
    match setback {
        Some(setback) => format!("{outcome} Then {}", setback.render(style)),
        None if *is_finished => outcome + "\n",
        None => outcome + " That was cut short; --from can shrink a saved case further.\n",
    }
}
