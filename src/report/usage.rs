//! The time and memory that cases used, as text.

use crate::model::CaseResult;
use crate::util::text;

/// The highest CPU time and memory of any case. `None` if none ran, or the figures are redacted.
pub fn peak_usage(cases: &[CaseResult]) -> Option<(String, String)> {
    let cpu = cases.iter().map(|case| case.outcome.cpu()).max()?;
    let memory_kib = cases.iter().map(|case| case.outcome.memory_kib).max()?;
    (memory_kib > 0).then(|| (text::duration(cpu), text::size(memory_kib.saturating_mul(1024))))
}
