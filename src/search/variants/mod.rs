//! Simpler variants of an input whose format is not known. Many are wrong guesses, which
//! the validator rejects.

mod lists;

#[cfg(test)]
mod tests;
mod tokens;

use std::collections::{BTreeSet, HashSet};
use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use self::lists::{ItemList, Repair};
use self::tokens::{Splice, Tokenized};

const MAX_LENGTH_FOR_PAIRS: usize = 512;

/// One way to simplify an input. `list` is an index into the lists that were guessed.
enum Edit {
    /// Removes these items.
    Drop { list: usize, items: Range<usize>, repair: Repair },
    /// Gives every number in the list this value.
    Flatten { list: usize, value: i128 },
    /// Closes the gaps in the first two numbers of each line, as in a weighted graph's edges.
    Compact { list: usize },
    /// Changes one number, or also every later number that equals it.
    Replace { token: usize, value: i128, is_everywhere: bool },
}

/// The variants after the first `skipped`, in a fixed order with the largest changes first.
pub fn of(bytes: &[u8], skipped: usize) -> Box<dyn Iterator<Item = Vec<u8>>> {
    let input = Rc::new(Tokenized::new(bytes));
    let lists = lists::guess(&input);
    let flatten = |list| [0, 1].map(|value| Edit::Flatten { list, value });
    let edits = (0..lists.len())
        .flat_map(flatten)
        .chain(drops(&input, &lists))
        .chain(odd_pairs(&lists))
        .chain((0..lists.len()).map(|list| Edit::Compact { list }))
        .chain(replacements(Rc::clone(&input)));
    Box::new(edits.skip(skipped).map(move |edit| input.with(edit.splices(&input, &lists))))
}

/// Every list loses a half before any loses a quarter, so that a wrong guess costs little.
fn drops(input: &Tokenized, lists: &[ItemList]) -> impl Iterator<Item = Edit> + use<> {
    let shapes = Vec::from_iter(lists.iter().map(|list| (list.length, list.repairs(input))));
    let longest = lists.iter().map(|list| list.length).max().unwrap_or(0);
    let part_counts = successors(Some(1), move |&parts| (parts < longest).then_some(parts * 2));
    part_counts.flat_map(move |parts| {
        let all = shapes.clone().into_iter().enumerate();
        let long_enough = all.filter(move |(_, (length, _))| parts / 2 < *length);
        long_enough.flat_map(move |(list, (length, repairs))| {
            let size = length.div_ceil(parts);
            (0..length).step_by(size).flat_map(move |start| {
                let end = length.min(start + size);
                let drop = move |repair| Edit::Drop { list, items: start..end, repair };
                repairs.clone().into_iter().map(drop)
            })
        })
    })
}

/// Drops the adjacent pairs that halving misses, for items that only go in twos, such as brackets.
fn odd_pairs(lists: &[ItemList]) -> Vec<Edit> {
    let short = lists.iter().enumerate().filter(|(_, list)| list.length <= MAX_LENGTH_FOR_PAIRS);
    let pairs = short.flat_map(|(list, ItemList { length, .. })| {
        (1..length - 1).step_by(2).map(move |start| (list, start..start + 2))
    });
    pairs.map(|(list, items)| Edit::Drop { list, items, repair: Repair::Nothing }).collect()
}

fn replacements(input: Rc<Tokenized>) -> impl Iterator<Item = Edit> {
    let (mut seen, all) = (HashSet::new(), 0..input.tokens.len());
    let values = input.numbers(all.clone()).map(|(_, value)| value);
    let repeated: HashSet<i128> = values.filter(|value| !seen.insert(*value)).collect();
    let numbers = all.filter_map(move |token| Some((token, input.tokens[token].value?)));
    numbers.flat_map(move |(token, old)| {
        let scopes = if repeated.contains(&old) { &[true, false][..] } else { &[false] };
        scopes.iter().flat_map(move |&is_everywhere| {
            nearer_zero(old).map(move |value| Edit::Replace { token, value, is_everywhere })
        })
    })
}

/// The smallest numbers, then ever closer to this one, so that a threshold is found by halving.
fn nearer_zero(number: i128) -> impl Iterator<Item = i128> {
    let steps = successors(Some(number / 2), |step| Some(step / 2)).take_while(|step| *step != 0);
    let smallest = [0, 1, -1, 2, 3, -number, number / 10];
    let is_simpler = move |value: &i128| {
        (value.abs(), *value < 0) < (number.abs(), number < 0) && (number < 0 || *value >= 0)
    };
    smallest.into_iter().chain(steps.map(move |step| number - step)).filter(is_simpler)
}

impl Edit {
    fn splices(&self, input: &Tokenized, lists: &[ItemList]) -> Vec<Splice> {
        match *self {
            Self::Flatten { list, value } => {
                let numbers = input.numbers(lists[list].tokens(input));
                let larger = numbers.filter(|(_, old)| old.abs() > value);
                larger.map(|(token, _)| input.set(token, value)).collect()
            }
            Self::Compact { list } => {
                let tokens = lists[list].tokens(input);
                let lines = input.lines.iter().map(|line| &line.tokens);
                let edges = lines.filter(|line| line.len() > 2 && tokens.contains(&line.start));
                let vertices = edges.flat_map(|line| input.numbers(line.start..line.start + 2));
                ranked(input, vertices.collect(), 1)
            }
            Self::Replace { token, value, is_everywhere } => {
                let end = if is_everywhere { input.tokens.len() } else { token + 1 };
                let old = input.tokens[token].value;
                let equal = input.numbers(token..end).filter(|(_, other)| Some(*other) == old);
                equal.map(|(token, _)| input.set(token, value)).collect()
            }
            Self::Drop { list, ref items, repair } => {
                let list = &lists[list];
                let mut splices = list.without(input, items.clone());
                splices.extend(match repair {
                    Repair::Nothing => Vec::new(),
                    Repair::Renumber => renumbered(input, list, &splices),
                    Repair::KeepSum => Vec::from_iter(sum_kept(input, list, items)),
                    Repair::ShiftIndices => shifted(input, list.possible_indices(input), items),
                    Repair::ShiftParents => {
                        let parents = input.numbers(list.tokens(input)).collect();
                        shifted(input, parents, &(items.start + 1..items.end + 1))
                    }
                });
                splices
            }
        }
    }
}

/// Closes the gaps in the numbers that stay.
fn renumbered(input: &Tokenized, list: &ItemList, gone: &[Splice]) -> Vec<Splice> {
    let numbers = || input.numbers(list.tokens(input));
    let is_gone = |token: usize| {
        gone.iter().any(|splice| splice.span.contains(&input.tokens[token].span.start))
    };
    let first = numbers().map(|(_, value)| value).min().unwrap_or(0).min(1);
    ranked(input, numbers().filter(|(token, _)| !is_gone(*token)).collect(), first)
}

/// Replaces each number by its rank, counted from `first` or from the smallest number if less.
fn ranked(input: &Tokenized, numbers: Vec<(usize, i128)>, first: i128) -> Vec<Splice> {
    let values = Vec::from_iter(numbers.iter().map(|(_, value)| *value).collect::<BTreeSet<_>>());
    let first = values.first().map_or(first, |least| first.min(*least));
    let rank = |value: i128| values.partition_point(|other| *other < value) as i128;
    numbers.into_iter().map(|(token, value)| input.set(token, first + rank(value))).collect()
}

/// Lowers the indices after the removed items. That of a removed item becomes the last before it.
fn shifted(input: &Tokenized, indices: Vec<(usize, i128)>, gone: &Range<usize>) -> Vec<Splice> {
    let (kept, count) = (gone.start as i128, gone.len() as i128);
    let later = indices.into_iter().filter(|(_, index)| *index > kept);
    later.map(|(token, index)| input.set(token, (index - count).max(kept).max(1))).collect()
}

/// Adds the removed items to a neighbour, in a list with one number in each item.
fn sum_kept(input: &Tokenized, list: &ItemList, gone: &Range<usize>) -> Option<Splice> {
    let first = list.tokens(input).start;
    let next = (gone.end < list.length).then_some(gone.end);
    let neighbour = first + gone.start.checked_sub(1).or(next)?;
    let removed = input.numbers(first + gone.start..first + gone.end);
    let sum: i128 = removed.map(|(_, value)| value).sum();
    Some(input.set(neighbour, input.tokens[neighbour].value? + sum))
}
