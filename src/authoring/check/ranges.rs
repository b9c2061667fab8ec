//! Holds the scores of a legacy package's groups to their `range`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::finding::{Finding, Severity};
use super::reference::ReferenceRuns;
use crate::model::{Outcome, Verdict};
use crate::suite::{GroupResult, Problem};
use crate::util::text;

/// Each group is reported once, since every program is likely to break its range alike.
#[derive(Default)]
pub struct RangeCheck(HashSet<PathBuf>);

impl RangeCheck {
    /// Checks the full score. If a validator gives it, only a run of the reference shows it.
    pub fn check_full_score(
        &mut self,
        problem: &Problem,
        reference: &ReferenceRuns,
    ) -> Vec<Finding> {
        let accepted = Outcome::with_verdict(Verdict::Ac);
        let outcomes = match reference {
            _ if problem.cases.iter().all(|case| case.options.score_rules.is_none()) => {
                vec![&accepted; problem.cases.len()]
            }
            ReferenceRuns::Ran(_, runs) if runs.iter().all(|run| run.outcome.earned() > 0.0) => {
                runs.iter().map(|run| &run.outcome).collect()
            }
            _ => return Vec::new(),
        };
        self.check("a program that passes every case", problem.kattis_result(&outcomes).as_ref())
    }

    pub fn check(&mut self, program: &str, result: Option<&GroupResult>) -> Vec<Finding> {
        let groups = result.into_iter().flat_map(|result| &result.out_of_range);
        let fault = |(folder, score): &(PathBuf, String)| {
            let shown = text::path(folder);
            let message =
                format!("in {shown}, {program} scores {score}: correct the range or the scores");
            Severity::Fault.of(message).folded("range", shown)
        };
        groups.filter(|(folder, _)| self.0.insert(folder.clone())).map(fault).collect()
    }
}
