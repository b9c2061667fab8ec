//! Which of one program's cases need no run, given how the earlier ones went.
//!
//! It goes by position and not by time, so the result is the same with any number of workers.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;

use crate::model::{Failure, Outcome, Rubric, RubricCase, Verdict};
use crate::util::text;

#[derive(Default)]
pub struct Cutoff {
    give_up_after: Option<usize>,
    /// By position, the all-or-nothing group that a failure there loses. Empty unless those stop early.
    groups: Vec<Option<String>>,
    timeouts: Mutex<BTreeSet<usize>>,
    first_losses: Mutex<HashMap<String, usize>>,
}

impl Cutoff {
    pub fn after_timeouts(count: Option<usize>) -> Self {
        Self { give_up_after: count, ..Self::default() }
    }

    /// `order` has the index of the case at each position.
    pub fn after_a_loss(rubric: &Rubric, order: &[usize]) -> Self {
        // Where a failure earns points or costs another group's, the cases that follow still count.
        let stands_alone = |case: &RubricCase| {
            case.reject_credit.is_none() && case.dependencies.member_of.is_empty()
        };
        let is_plain = rubric.cases.iter().all(stands_alone) && !rubric.has_nominal_shares;
        let groups =
            order.iter().map(|&index| rubric.cases[index].group.clone().filter(|_| is_plain));
        Self { groups: groups.collect(), ..Self::default() }
    }

    pub fn note(&self, position: usize, outcome: &Outcome) {
        use Verdict::{Mle, Ole, Re, Tle, Wa};
        if outcome.verdict == Tle && self.give_up_after.is_some() {
            self.timeouts.lock().insert(position);
        }
        let is_lost =
            matches!(outcome.verdict, Wa | Tle | Mle | Ole | Re) && outcome.earned() == 0.0;
        if let Some(Some(group)) = self.groups.get(position).filter(|_| is_lost) {
            let mut losses = self.first_losses.lock();
            let first = losses.entry(group.clone()).or_insert(position);
            *first = position.min(*first);
        }
    }

    /// What the case at this position gets in place of a run, if that is settled.
    pub fn outcome_at(&self, position: usize) -> Option<Outcome> {
        if let Some(most) = self
            .give_up_after
            .filter(|most| self.timeouts.lock().range(..position).count() >= *most)
        {
            let cause = format!(
                "This case was not run, and counts as too slow, since {} had timed out before it",
                text::count(most, "case")
            );
            return Some(Outcome::failed(Verdict::Tle, Failure::because(cause)));
        }
        let first_loss = *self.first_losses.lock().get(self.groups.get(position)?.as_ref()?)?;
        (first_loss < position).then(|| Outcome::with_verdict(Verdict::Skipped))
    }
}
