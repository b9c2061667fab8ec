//! Reads saved results back.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::model::{FORMAT, Results, SubmissionResult};
use crate::util::files::{self, ensure_known_format};
use crate::util::text;

const MAX_BYTES: u64 = 2 << 30;
const UNKNOWN_VALUE: &str =
    "a verdict, kind of mismatch or other value that this grader does not know";

pub fn read_results(path: &Path) -> Result<Results> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }

    let shown = text::path(path);
    let read = files::read_within(path, MAX_BYTES).with_context(|| format!("cannot read {shown}"));
    let bytes = files::without_bom(read?);
    let not_results =
        || format!("{shown} does not hold results; give a file that --json or --out wrote");
    let Versioned { format } = serde_json::from_slice(&bytes).with_context(not_results)?;
    ensure_known_format(path, format, FORMAT)?;
    let explain = |error| match unknown_word(&error) {
        Some(word) => anyhow!("{shown} holds `{word}`, {UNKNOWN_VALUE}; upgrade grader"),
        None => anyhow!(error).context(not_results()),
    };
    let mut results: Results = serde_json::from_slice(&bytes).map_err(explain)?;
    for submission in &mut results.submissions {
        // A score that someone has edited by hand is kept as it is.
        if submission.unrounded_score.map(text::rounded) == submission.score {
            submission.score = submission.unrounded_score;
        }
    }
    let ids = || results.problems.iter().map(|problem| &problem.id);
    let is_whole = |one: &SubmissionResult| one.problems.iter().map(|own| &own.id).eq(ids());
    ensure!(
        results.submissions.iter().all(is_whole),
        "{shown} is damaged: a submission's problems are not the suite's; grade again"
    );
    Ok(results)
}

/// The unknown enum variant that the error names, if any. A later release may add verdicts and
/// kinds.
fn unknown_word(error: &serde_json::Error) -> Option<String> {
    let message = error.to_string();
    let (word, _) = message.strip_prefix("unknown variant `")?.rsplit_once("`, expected")?;
    Some(text::clip(text::visible(word), 40))
}
