//! Helpers for shrinkers: which parts of a list to remove, and how far to lower a number.

use std::iter::successors;
use std::ops::Range;

/// Smaller versions of an input. Each is built only when the iterator reaches it.
pub type Variants = Box<dyn Iterator<Item = Vec<u8>>>;

/// Enough halvings to bring the longest list of any problem down to single items.
pub const LEVELS: Range<u32> = 0..21;

/// In a list up to this long, chunks overlap, so that one starts at every index.
const SHORT: usize = 12;

/// Chunks that cover `0..length`: the whole at level 0, halves at level 1, down to single items.
pub fn chunks(length: usize, level: u32) -> impl Iterator<Item = Range<usize>> {
    let size = length.div_ceil(1 << level).max(1);
    let is_past_single_items = level > 0 && length <= 1 << (level - 1);
    let (step, last) = if length <= SHORT { (1, size - 1) } else { (size, 0) };
    let starts = 0..if is_past_single_items { 0 } else { length - last };
    starts.step_by(step).map(move |start| start..length.min(start + size))
}

/// The [`chunks`] that are not the whole list.
pub fn partial_chunks(length: usize, level: u32) -> impl Iterator<Item = Range<usize>> {
    chunks(length, level).filter(move |run| run.len() < length)
}

/// `most`, half of it, and so on down to 1.
pub fn halvings(most: usize) -> impl Iterator<Item = usize> {
    successors(Some(most), |amount| Some(amount / 2)).take_while(|&amount| amount > 0)
}

/// The new index of an item after the range `dropped` is removed. `None` if it was in that range.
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

    fn all_chunks(length: usize) -> Vec<Range<usize>> {
        LEVELS.flat_map(|level| chunks(length, level)).collect()
    }

    #[test]
    fn chunks_halve_down_to_single_items() {
        assert!(all_chunks(0).is_empty());
        assert_eq!(all_chunks(3), [0..3, 0..2, 1..3, 0..1, 1..2, 2..3]);
        let long = all_chunks(1001);
        assert_eq!(long[..3], [0..1001, 0..501, 501..1001]);
        assert!(long.ends_with(&(0..1001).map(|item| item..item + 1).collect::<Vec<_>>()));
    }
}
