//! SplitMix64. Generated cases are checked against their seeds, so this must never change.

use std::ops::RangeInclusive;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        // The seed is mixed first, so that related seeds do not give overlapping streams.
        Self(Self(seed).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.next()) * limit as u128) >> 64) as usize
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// One of the choices, each as often as its weight says. Some weight must be above zero.
    pub fn weighted<'a, T>(&mut self, choices: &'a [(usize, T)]) -> &'a T {
        let mut ticket = self.below(choices.iter().map(|(weight, _)| weight).sum());
        for (weight, choice) in choices {
            match ticket.checked_sub(*weight) {
                Some(rest) => ticket = rest,
                None => return choice,
            }
        }
        unreachable!("the ticket is below the sum of the weights")
    }

    /// `count` different numbers below `limit`, or all of them if there are fewer, in any order.
    pub fn distinct(&mut self, count: usize, limit: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..limit).collect();
        for index in 0..count.min(limit) {
            numbers.swap(index, self.within(index..=limit - 1));
        }
        numbers.truncate(count);
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_that_of_splitmix64() {
        let mut random = Random(0);
        assert_eq!(
            [random.next(), random.next(), random.next()],
            [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]
        );
    }

    #[test]
    fn adjacent_seeds_are_independent() {
        let mut pairs = [[0; 4]; 4];
        for seed in 0..16_000 {
            pairs[Random::new(seed).below(4)][Random::new(seed + 1).below(4)] += 1;
        }
        assert!(pairs.as_flattened().iter().all(|count| (880..1120).contains(count)), "{pairs:?}");
    }
}
