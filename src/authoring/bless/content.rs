//! Works out what an expected output becomes, under its comparison.

use std::io;

use super::change::{ChangeKind, NewContent, SuiteChange};
use crate::compare::{count_wildcards, is_json, with_kept_wildcards};
use crate::judge::{CapturedOutput, DiffDetail, JudgedBy, OutputKind};
use crate::model::{CompareMode, Failure, Mismatch};
use crate::util::text;

const OWN_WILDCARDS: &str = "The output itself has `...` or `[..]`, which count as wildcards now.";

/// `make` says where the new content goes. It is called only if the output is new or differs.
pub fn change_for(
    mut output: CapturedOutput,
    is_review: bool,
    detail: DiffDetail,
    make: impl FnOnce(ChangeKind, NewContent) -> io::Result<SuiteChange>,
) -> io::Result<Option<SuiteChange>> {
    let (comparison, is_main) = (output.comparison, output.kind == OutputKind::Main);
    let is_a_rule = matches!(output.judged_by, JudgedBy::Rule(_));
    let (kind, explanation) = match output.failure(detail) {
        // Nobody has asked for a new `.err`, so its text is shown.
        _ if !output.is_judged() => {
            let is_shown = is_review || output.kind == OutputKind::Stderr;
            (
                ChangeKind::Create,
                is_shown.then(|| as_new(&mut output, detail)).transpose()?.flatten(),
            )
        }
        Ok(None) => return Ok(Some(SuiteChange::new(String::new(), ChangeKind::UpToDate))),
        // The old file cannot be compared with, as when it is not JSON.
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            (ChangeKind::Replace, Some((None, Failure::because(error.to_string()))))
        }
        difference => (ChangeKind::Replace, difference?),
    };
    let change = match comparison.mode {
        CompareMode::Wildcards if !is_a_rule => {
            let (old, new) =
                (output.outputs.expected().to_vec()?, output.outputs.actual().to_vec()?);
            let (kept, dropped) = with_kept_wildcards(&old, &new, comparison.ignore_case);
            let warning = match dropped {
                0 => (count_wildcards(&new) > 0).then(|| OWN_WILDCARDS.to_owned()),
                _ => Some(format!(
                    "This drops {} that no longer matched.",
                    text::count(dropped, "wildcard")
                )),
            };
            SuiteChange { warning, ..make(kind, NewContent::Bytes(kept))? }
        }
        CompareMode::Json
            if is_main && !is_a_rule && !is_json(&output.outputs.actual().to_vec()?) =>
        {
            let advice = "Fix the program, or give the case another `compare`.";
            let change =
                make(kind, NewContent::Bytes(Vec::new()))?.refused(ChangeKind::Failed, advice);
            return Ok(Some(change.explained(None, Failure::because("The output is not JSON"))));
        }
        _ => make(kind, NewContent::Output(output.outputs))?,
    };
    Ok(Some(match explanation {
        Some((mismatch, failure)) => change.explained(mismatch, failure),
        None => change,
    }))
}

/// A diff from nothing.
fn as_new(
    output: &mut CapturedOutput,
    detail: DiffDetail,
) -> io::Result<Option<(Option<Mismatch>, Failure)>> {
    output.compare_exactly();
    let reworded = |diff| Failure { cause: "It is new".to_owned(), hints: Vec::new(), ..diff };
    Ok(output.failure(detail)?.map(|(_, diff)| (None, reworded(diff))))
}
