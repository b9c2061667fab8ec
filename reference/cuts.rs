//! Which parts of a list, or how much of a number, a shrinker tries to do without.

use std::iter::successors;
use std::ops::Range;

/// Enough halvings to bring the longest list of any problem down to single items.
pub const LEVELS: Range<u32> = 0..21;

/// In a list as short as this, a run may start anywhere.
const SHORT: usize = 12;

/// Runs that cover `0..length`: the whole at level 0, halves at level 1, and so on to single items.
pub fn runs(length: usize, level: u32) -> impl Iterator<Item = Range<usize>> {
    let size = length.div_ceil(1 << level).max(1);
    let is_spent = level > 0 && length <= 1 << (level - 1);
    let (step, last) = if length <= SHORT { (1, size - 1) } else { (size, 0) };
    let starts = 0..if is_spent { 0 } else { length - last };
    starts.step_by(step).map(move |start| start..length.min(start + size))
}

/// The [`runs`] that leave something behind.
pub fn partial_runs(length: usize, level: u32) -> impl Iterator<Item = Range<usize>> {
    runs(length, level).filter(move |run| run.len() < length)
}

/// `most`, half of it, and so on down to 1.
pub fn halvings(most: usize) -> impl Iterator<Item = usize> {
    successors(Some(most), |amount| Some(amount / 2)).take_while(|&amount| amount > 0)
}

/// Where `index` ends up once `dropped` is gone, unless it goes too.
pub fn renumber(index: usize, dropped: &Range<usize>) -> Option<usize> {
    if index < dropped.start {
        Some(index)
    } else {
        (index >= dropped.end).then(|| index - dropped.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_runs(length: usize) -> Vec<Range<usize>> {
        LEVELS.flat_map(|level| runs(length, level)).collect()
    }

    #[test]
    fn runs_halve_down_to_single_items() {
        assert!(all_runs(0).is_empty());
        assert_eq!(all_runs(3), [0..3, 0..2, 1..3, 0..1, 1..2, 2..3]);
        let long = all_runs(1001);
        assert_eq!(long[..3], [0..1001, 0..501, 501..1001]);
        assert!(long.ends_with(&(0..1001).map(|item| item..item + 1).collect::<Vec<_>>()));
    }
}
