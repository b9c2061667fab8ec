//! Lines up a pattern that has wildcards with a text, by the fewest edits. Items are lines or words.

use std::ops::Range;

const SIMILAR_COST: u32 = 2;
const REPLACE_COST: u32 = 3;
/// Above a replacement, or an item beside a wildcard would be called missing when it has changed.
const GAP_COST: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum AlignedItem {
    /// These two have the index in the pattern, and then the index in the text.
    Same(usize, usize),
    Changed(usize, usize),
    Wildcard(usize, Range<usize>),
    Missing(usize),
    Extra(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Same,
    Similar,
    Different,
}

pub fn pair_count(pattern: &Range<usize>, text: &Range<usize>) -> usize {
    (pattern.len() + 1).saturating_mul(text.len() + 1)
}

pub struct Aligner<W, L> {
    /// Whether this item of the pattern stands for any number of items.
    pub is_wildcard: W,
    pub likeness: L,
    /// How many pairs of items may be weighed against each other. It bounds the time and the memory.
    pub most_pairs: usize,
}

impl<W: Fn(usize) -> bool, L: Fn(usize, usize) -> Likeness> Aligner<W, L> {
    /// Where the best alignment costs too much to find, items are paired in order.
    pub fn align(&self, pattern: Range<usize>, text: Range<usize>) -> Vec<AlignedItem> {
        if pair_count(&pattern, &text) > self.most_pairs {
            return self.in_order(pattern, text);
        }
        let columns = text.len() + 1;
        let cell = |i: usize, j: usize| (i - pattern.start) * columns + j - text.start;
        // The cost of aligning all from these two indices on.
        let mut costs = vec![0; (pattern.len() + 1) * columns];
        let best_step = |costs: &[u32], i: usize, j: usize| {
            let steps = self.steps((i < pattern.end).then_some(i), (j < text.end).then_some(j));
            let totals = steps
                .into_iter()
                .flatten()
                .map(|(cost, down, right)| (cost + costs[cell(i + down, j + right)], down, right));
            totals.min_by_key(|(total, ..)| *total)
        };
        for i in (pattern.start..=pattern.end).rev() {
            for j in (text.start..=text.end).rev() {
                costs[cell(i, j)] = best_step(&costs, i, j).map_or(0, |(total, ..)| total);
            }
        }
        let (mut items, mut i, mut j, mut absorbed_from) =
            (Vec::new(), pattern.start, text.start, None);
        while let Some((_, down, right)) = best_step(&costs, i, j) {
            let is_wildcard = i < pattern.end && (self.is_wildcard)(i);
            match (down, right) {
                (0, _) if is_wildcard => absorbed_from = absorbed_from.or(Some(j)),
                (_, _) if is_wildcard => {
                    items.push(AlignedItem::Wildcard(i, absorbed_from.take().unwrap_or(j)..j))
                }
                (0, _) => items.push(AlignedItem::Extra(j)),
                (_, 0) => items.push(AlignedItem::Missing(i)),
                _ => items.push(self.pair(i, j)),
            }
            (i, j) = (i + down, j + right);
        }
        items
    }

    /// The possible steps, the preferred first: a cost, and how many items each side gives up.
    fn steps(&self, i: Option<usize>, j: Option<usize>) -> [Option<(u32, usize, usize)>; 3] {
        if i.is_some_and(&self.is_wildcard) {
            return [Some((0, 1, 0)), j.map(|_| (0, 0, 1)), None];
        }
        let cost = |(i, j)| match (self.likeness)(i, j) {
            Likeness::Same => 0,
            Likeness::Similar => SIMILAR_COST,
            Likeness::Different => REPLACE_COST,
        };
        [
            i.zip(j).map(|pair| (cost(pair), 1, 1)),
            i.map(|_| (GAP_COST, 1, 0)),
            j.map(|_| (GAP_COST, 0, 1)),
        ]
    }

    fn pair(&self, i: usize, j: usize) -> AlignedItem {
        match (self.likeness)(i, j) {
            Likeness::Same => AlignedItem::Same(i, j),
            Likeness::Similar | Likeness::Different => AlignedItem::Changed(i, j),
        }
    }

    /// The first wildcard takes all that the text has more than the pattern.
    fn in_order(&self, pattern: Range<usize>, mut text: Range<usize>) -> Vec<AlignedItem> {
        let mut spare =
            text.len().saturating_sub(pattern.clone().filter(|&i| !(self.is_wildcard)(i)).count());
        let item = |i| {
            if !(self.is_wildcard)(i) {
                return text.next().map_or(AlignedItem::Missing(i), |j| self.pair(i, j));
            }
            let start = text.start;
            text.start += std::mem::take(&mut spare);
            AlignedItem::Wildcard(i, start..text.start)
        };
        let mut items: Vec<AlignedItem> = pattern.map(item).collect();
        items.extend(text.map(AlignedItem::Extra));
        items
    }
}
