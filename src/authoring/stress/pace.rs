//! How long one step of a trial takes on average.

use parking_lot::Mutex;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Pace(Mutex<(Duration, u32)>);

impl Pace {
    pub fn time<T>(&self, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = step();
        let mut sum = self.0.lock();
        *sum = (sum.0 + start.elapsed(), sum.1.saturating_add(1));
        outcome
    }

    pub fn mean(&self) -> Duration {
        let (total, count) = *self.0.lock();
        total / count.max(1)
    }
}
