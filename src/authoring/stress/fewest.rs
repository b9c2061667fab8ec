//! Picks the fewest inputs that catch all the students between them.

use std::collections::BTreeSet;

pub type Caught = BTreeSet<usize>;

/// The indices of the fewest sets whose union is that of all. Of two equal sets it takes the first.
pub fn fewest(sets: &[Caught]) -> Vec<usize> {
    let is_needless = |one: usize| {
        let is_better = |(other, set): (usize, &Caught)| {
            sets[one].is_subset(set) && (other < one || set.len() > sets[one].len())
        };
        sets.iter().enumerate().any(is_better)
    };
    let useful = Vec::from_iter((0..sets.len()).filter(|&one| !is_needless(one)));
    let all = Caught::from_iter(sets.iter().flatten().copied());
    let mut best = (0..).find_map(|most| cover(sets, &useful, &all, most)).unwrap_or_default();
    best.sort();
    best
}

/// Starts with the student whom the fewest sets catch, which keeps the search narrow.
fn cover(sets: &[Caught], useful: &[usize], left: &Caught, most: usize) -> Option<Vec<usize>> {
    let catching = |student: &usize| {
        Vec::from_iter(useful.iter().copied().filter(|&one| sets[one].contains(student)))
    };
    let Some(choices) = left.iter().map(catching).min_by_key(Vec::len) else {
        return Some(Vec::new());
    };
    choices.into_iter().find_map(|one| {
        let rest = cover(sets, useful, &(left - &sets[one]), most.checked_sub(1)?)?;
        Some([rest, vec![one]].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_set_is_left_out_if_two_others_do() {
        let sets = [&[1, 2, 4, 5][..], &[0, 1, 2], &[3, 4, 5], &[0, 1, 2], &[3], &[]];
        assert_eq!(fewest(&sets.map(|set| set.iter().copied().collect())), [1, 2]);
        assert!(fewest(&[Caught::new()]).is_empty());
    }
}
