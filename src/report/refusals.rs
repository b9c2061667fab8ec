//! Tells staff whose programs failed after the sandbox had refused them something.

use std::collections::BTreeMap;

use crate::model::{Refusal, Results, Subject};
use crate::util::text;

/// One sentence for each kind of refusal, which names every student. The names are not escaped.
pub fn notes(results: &Results) -> Vec<String> {
    let mut by_refusal: BTreeMap<Refusal, Vec<String>> = BTreeMap::new();
    for (submission, problem) in results.entries() {
        let of_cases = problem.cases.iter().filter_map(|case| case.outcome.failure.as_deref());
        let who = match results.subject {
            Subject::Class => format!("{} ({})", submission.student, problem.id),
            _ => problem.id.clone(),
        };
        for &refusal in of_cases.chain(&problem.failure).flat_map(|failure| &failure.refused) {
            let all = by_refusal.entry(refusal).or_default();
            if all.last() != Some(&who) {
                all.push(who.clone());
            }
        }
    }
    let note = |(refusal, who): (Refusal, Vec<String>)| {
        let (what, remedy) = (refusal.what(), refusal.remedy());
        let (programs, who) = (text::count(who.len(), "program"), text::list(&who, who.len()));
        format!("The sandbox refused {what} to {programs} that then failed: {who}. {remedy}.")
    };
    by_refusal.into_iter().map(note).collect()
}
