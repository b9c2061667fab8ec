//! Simpler variants of an input whose format is not known. Many are guesses, which the validator
//! sorts out.

mod lists;
mod page;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use self::lists::List;
use self::page::{Page, Splice};

const LONGEST_FOR_PAIRS: usize = 512;

enum Edit {
    Drop {
        list: usize,
        items: Range<usize>,
        repair: Repair,
    },
    /// Gives every number in the list this value.
    SandboxLevel {
        list: usize,
        value: i128,
    },
    /// Closes the gaps in the first two numbers of its lines, as a weighted graph's vertices.
    Compact {
        list: usize,
    },
    /// Of one token, or of all with its value from there on.
    Replace {
        token: usize,
        value: i128,
        is_everywhere: bool,
    },
}

/// What else to change when items go, besides their count.
#[derive(Clone, Copy)]
enum Repair {
    Nothing,
    /// The items name each other by number, as a permutation or a tree does.
    Renumber,
    /// Numbers after the list are places in it, as in queries.
    MovePlaces,
    /// Each item is the number of another, and the first has none, as in a list of parents.
    MoveParents,
    /// A neighbour takes on their sum, so that an overflow or a total survives.
    HandOver,
}

/// Boldest first and in a fixed order, after the first `skipped`.
pub fn of(input: &[u8], skipped: usize) -> Box<dyn Iterator<Item = Vec<u8>>> {
    let page = Rc::new(Page::new(input));
    let lists = Rc::new(lists::guess(&page));
    let levels =
        (0..lists.len()).flat_map(|list| [0, 1].map(|value| Edit::SandboxLevel { list, value }));
    let compactions = (0..lists.len()).map(|list| Edit::Compact { list });
    let edits = levels
        .chain(drops(&page, &lists))
        .chain(odd_pairs(&lists))
        .chain(compactions)
        .chain(replacements(Rc::clone(&page)));
    Box::new(edits.skip(skipped).map(move |edit| page.with(edit.splices(&page, &lists))))
}

/// Every list loses a half before any loses a quarter, so that a wrong guess costs little.
fn drops(page: &Page, lists: &[List]) -> impl Iterator<Item = Edit> + use<> {
    let shapes: Rc<[(usize, Vec<Repair>)]> =
        lists.iter().map(|list| (list.length, list.repairs(page))).collect();
    let longest = lists.iter().map(|list| list.length).max().unwrap_or(0);
    let parts = successors(Some(1), move |&parts| (parts < longest).then_some(parts * 2));
    let rounds = parts.flat_map({
        let count = shapes.len();
        move |parts| (0..count).map(move |list| (parts, list))
    });
    rounds.flat_map(move |(parts, list)| {
        let (length, repairs) = shapes[list].clone();
        let starts =
            (0..length).step_by(length.div_ceil(parts).max(1)).filter(move |_| parts / 2 < length);
        starts.flat_map(move |start| {
            let items = start..length.min(start + length.div_ceil(parts));
            repairs.clone().into_iter().map(move |repair| Edit::Drop {
                list,
                items: items.clone(),
                repair,
            })
        })
    })
}

/// Neighbours that halving keeps apart, for items that can only go in twos, such as brackets.
fn odd_pairs(lists: &[List]) -> Vec<Edit> {
    let short = lists.iter().enumerate().filter(|(_, list)| list.length <= LONGEST_FOR_PAIRS);
    let pairs = short.flat_map(|(list, List { length, .. })| {
        (1..length - 1).step_by(2).map(move |start| (list, start..start + 2))
    });
    pairs.map(|(list, items)| Edit::Drop { list, items, repair: Repair::Nothing }).collect()
}

fn replacements(page: Rc<Page>) -> impl Iterator<Item = Edit> {
    let mut met = HashSet::new();
    let repeated: HashSet<i128> = page
        .numbers(0..page.tokens.len())
        .map(|(_, value)| value)
        .filter(|value| !met.insert(*value))
        .collect();
    let numbers =
        (0..page.tokens.len()).filter_map(move |token| Some((token, page.tokens[token].value?)));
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
    let bold = [0, 1, -1, 2, 3, -number, number / 10];
    let is_simpler = move |value: &i128| {
        (value.abs(), *value < 0) < (number.abs(), number < 0) && (number < 0 || *value >= 0)
    };
    bold.into_iter().chain(steps.map(move |step| number - step)).filter(is_simpler)
}

impl Edit {
    fn splices(&self, page: &Page, lists: &[List]) -> Vec<Splice> {
        match *self {
            Self::SandboxLevel { list, value } => {
                let numbers = page.numbers(lists[list].tokens(page));
                numbers
                    .filter(|(_, old)| old.abs() > value)
                    .map(|(token, _)| page.set(token, value))
                    .collect()
            }
            Self::Compact { list } => {
                let tokens = lists[list].tokens(page);
                let lines = page
                    .lines
                    .iter()
                    .filter(|line| line.tokens.len() > 2 && tokens.contains(&line.tokens.start));
                ranked(
                    page,
                    lines
                        .flat_map(|line| page.numbers(line.tokens.start..line.tokens.start + 2))
                        .collect(),
                    1,
                )
            }
            Self::Replace { token, value, is_everywhere: false } => vec![page.set(token, value)],
            Self::Replace { token, value, .. } => {
                let alike = page
                    .numbers(token..page.tokens.len())
                    .filter(|(_, old)| Some(*old) == page.tokens[token].value);
                alike.map(|(token, _)| page.set(token, value)).collect()
            }
            Self::Drop { list, ref items, repair } => {
                let list = &lists[list];
                let mut splices = list.without(page, items.clone());
                match repair {
                    Repair::Nothing => {}
                    Repair::Renumber => splices.extend(renumbered(page, list, &splices.clone())),
                    Repair::HandOver => splices.extend(handed_over(page, list, items)),
                    Repair::MovePlaces => splices.extend(moved(
                        page,
                        list.possible_places(page),
                        items.start,
                        items.len(),
                    )),
                    Repair::MoveParents => splices.extend(moved(
                        page,
                        page.numbers(list.tokens(page)),
                        items.start + 1,
                        items.len(),
                    )),
                }
                splices
            }
        }
    }
}

/// Closes the gaps in the numbers that stay.
fn renumbered(page: &Page, list: &List, gone: &[Splice]) -> Vec<Splice> {
    let numbers = || page.numbers(list.tokens(page));
    let is_gone = |token: usize| {
        gone.iter().any(|splice| splice.span.contains(&page.tokens[token].span.start))
    };
    let first = numbers().map(|(_, value)| value).min().unwrap_or(0).min(1);
    ranked(page, numbers().filter(|(token, _)| !is_gone(*token)).collect(), first)
}

/// Counts from `first`, or from the smallest number if that is less.
fn ranked(page: &Page, numbers: Vec<(usize, i128)>, first: i128) -> Vec<Splice> {
    let values = Vec::from_iter(numbers.iter().map(|(_, value)| *value).collect::<BTreeSet<_>>());
    let first = values.first().map_or(first, |least| first.min(*least));
    let rank = |value: i128| values.partition_point(|other| *other < value) as i128;
    numbers.into_iter().map(|(token, value)| page.set(token, first + rank(value))).collect()
}

/// `count` items have gone from after the first `kept`. A place among them becomes the last before.
fn moved(
    page: &Page,
    places: impl Iterator<Item = (usize, i128)>,
    kept: usize,
    count: usize,
) -> Vec<Splice> {
    let (kept, count) = (kept as i128, count as i128);
    let later = places.filter(|(_, place)| *place > kept);
    later.map(|(token, place)| page.set(token, (place - count).max(kept).max(1))).collect()
}

/// For a list with one number in each item.
fn handed_over(page: &Page, list: &List, gone: &Range<usize>) -> Option<Splice> {
    let first = list.tokens(page).start;
    let heir =
        first + gone.start.checked_sub(1).or(Some(gone.end).filter(|end| *end < list.length))?;
    let sum: i128 =
        page.numbers(first + gone.start..first + gone.end).map(|(_, value)| value).sum();
    Some(page.set(heir, page.tokens[heir].value? + sum))
}
