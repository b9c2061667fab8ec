//! The order in which cases run, and where `--fail-fast` cuts it off.

use parking_lot::Mutex;

/// For each position in the run, the job or case that takes it.
pub struct RunOrder {
    pub jobs: Vec<usize>,
    /// By the job's position.
    pub cases: Vec<Vec<usize>>,
}

impl RunOrder {
    /// Urgent cases run first in their job, and jobs that have one before the others.
    pub fn new(case_counts: &[usize], is_urgent: impl Fn(usize, usize) -> bool) -> Self {
        let mut jobs: Vec<usize> = (0..case_counts.len()).collect();
        jobs.sort_by_cached_key(|&job| !(0..case_counts[job]).any(|case| is_urgent(job, case)));
        let cases_of = |&job: &usize| {
            let mut cases: Vec<usize> = (0..case_counts[job]).collect();
            cases.sort_by_key(|&case| !is_urgent(job, case));
            cases
        };
        Self { cases: jobs.iter().map(cases_of).collect(), jobs }
    }
}

/// Moves each item from the order in which it ran to its own place.
pub fn restore_order<T>(places: &[usize], items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut placed: Vec<_> = places.iter().zip(items).collect();
    placed.sort_by_key(|&(place, _)| place);
    placed.into_iter().map(|(_, item)| item).collect()
}

/// The earliest job and case that has failed. Going by position, not by time, makes `--fail-fast`
/// give the same result with any number of workers.
pub struct FirstFailure(Option<Mutex<(usize, usize)>>);

impl FirstFailure {
    pub fn new(is_wanted: bool) -> Self {
        Self(is_wanted.then(|| Mutex::new((usize::MAX, 0))))
    }

    pub fn note(&self, position: (usize, usize)) {
        if let Some(first) = &self.0 {
            let mut first = first.lock();
            *first = position.min(*first);
        }
    }

    pub fn is_before(&self, position: (usize, usize)) -> bool {
        self.0.as_ref().is_some_and(|first| *first.lock() < position)
    }
}
