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

enum Edit {
    Drop {
        list: usize,
        items: Range<usize>,
        repair: Repair,
    },
    /// Gives every number in the list this value.
    Level {
        list: usize,
        value: i128,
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
    /// A neighbour takes on their sum, so that an overflow or a total survives.
    HandOver,
}

/// Boldest first and in a fixed order, after the first `skipped`.
pub fn of(input: &[u8], skipped: usize) -> Box<dyn Iterator<Item = Vec<u8>>> {
    let page = Rc::new(Page::new(input));
    let lists = Rc::new(lists::guess(&page));
    let levels = (0..lists.len()).flat_map(|list| [0, 1].map(|value| Edit::Level { list, value }));
    let edits = levels.chain(drops(&page, &lists)).chain(replacements(Rc::clone(&page)));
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
            Self::Level { list, value } => {
                let numbers = page.numbers(lists[list].tokens(page));
                numbers
                    .filter(|(_, old)| old.abs() > value)
                    .map(|(token, _)| page.set(token, value))
                    .collect()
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
                    Repair::MovePlaces => splices.extend(moved_places(page, list, items)),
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
    let staying: Vec<(usize, i128)> = numbers().filter(|(token, _)| !is_gone(*token)).collect();
    let values: Vec<i128> =
        staying.iter().map(|(_, value)| *value).collect::<BTreeSet<_>>().into_iter().collect();
    let rank = |value: i128| values.partition_point(|other| *other < value) as i128;
    staying.into_iter().map(|(token, value)| page.set(token, first + rank(value))).collect()
}

fn moved_places(page: &Page, list: &List, gone: &Range<usize>) -> Vec<Splice> {
    let (start, count) = (gone.start as i128, gone.len() as i128);
    let places = list.possible_places(page).filter(|(_, place)| *place > start);
    places.map(|(token, place)| page.set(token, (place - count).max(start).max(1))).collect()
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
