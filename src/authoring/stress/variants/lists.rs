//! Guesses which numbers of an input count which of its lines, tokens or characters.

use std::ops::Range;

use super::Repair;
use super::page::{Page, Splice};

/// Of each kind. What a long input has beyond them comes into reach as it shrinks.
const MOST_GUESSES: usize = 12;
const MOST_TOKENS_IN_A_HEADER: usize = 6;

/// Items that can go, each a record of lines, a column, or both at once as in a square matrix.
#[derive(Clone, PartialEq)]
pub struct List {
    pub length: usize,
    /// The token to keep in step.
    counter: Option<usize>,
    records: Option<Records>,
    columns: Option<Columns>,
}

#[derive(Clone, PartialEq)]
enum Records {
    OneLineEach {
        first: usize,
    },
    /// Each one's first line, and then the line after the last.
    Starts(Vec<usize>),
}

#[derive(Clone, PartialEq)]
enum Columns {
    /// The last tokens of these lines.
    Tokens(Vec<usize>),
    /// The bytes of these tokens.
    Characters(Vec<usize>),
}

impl Records {
    fn line_of(&self, item: usize) -> usize {
        match self {
            Self::OneLineEach { first } => first + item,
            Self::Starts(starts) => starts[item],
        }
    }
}

impl List {
    fn new(length: usize, counter: Option<usize>) -> Self {
        Self { length, counter, records: None, columns: None }
    }

    fn of_records(&self, records: Records) -> Self {
        Self { records: Some(records), ..self.clone() }
    }

    fn of_columns(&self, columns: Columns) -> Self {
        Self { columns: Some(columns), ..self.clone() }
    }

    fn count(&self, page: &Page) -> Option<i128> {
        page.tokens[self.counter?].value
    }

    pub fn without(&self, page: &Page, items: Range<usize>) -> Vec<Splice> {
        let count = self.counter.zip(self.count(page));
        let mut splices: Vec<Splice> = count
            .map(|(token, count)| page.set(token, count - items.len() as i128))
            .into_iter()
            .collect();
        if let Some(records) = &self.records {
            splices.push(Splice::cut(
                page.start_of(records.line_of(items.start))
                    ..page.start_of(records.line_of(items.end)),
            ));
        }
        let of_line = |line: &usize| {
            let tokens = &page.tokens[page.lines[*line].tokens.clone()];
            let (first, end) =
                (tokens.len() - self.length + items.start, tokens.len() - self.length + items.end);
            // The space on one side goes too.
            Splice::cut(match (first.checked_sub(1), tokens.get(end)) {
                (Some(before), _) => tokens[before].span.end..tokens[end - 1].span.end,
                (None, Some(after)) => tokens[0].span.start..after.span.start,
                (None, None) => tokens[0].span.start..tokens[end - 1].span.end,
            })
        };
        let of_token = |token: &usize| {
            let start = page.tokens[*token].span.start;
            Splice::cut(start + items.start..start + items.end)
        };
        match &self.columns {
            Some(Columns::Tokens(lines)) => splices.extend(lines.iter().map(of_line)),
            Some(Columns::Characters(tokens)) => splices.extend(tokens.iter().map(of_token)),
            None => {}
        }
        splices
    }

    /// From its first token to its last.
    pub fn tokens(&self, page: &Page) -> Range<usize> {
        match (&self.records, &self.columns) {
            (Some(records), _) => {
                page.lines[records.line_of(0)].tokens.start
                    ..page.lines[records.line_of(self.length) - 1].tokens.end
            }
            (_, Some(Columns::Tokens(lines))) => {
                page.lines[lines[0]].tokens.end - self.length
                    ..page.lines[lines[lines.len() - 1]].tokens.end
            }
            (_, Some(Columns::Characters(tokens))) => tokens[0]..tokens[tokens.len() - 1] + 1,
            (None, None) => 0..0,
        }
    }

    /// The numbers after it that could be places in it. One that stands alone is more likely a count.
    pub fn possible_places(&self, page: &Page) -> impl Iterator<Item = (usize, i128)> {
        let end = self.tokens(page).end;
        let later =
            page.lines.iter().filter(move |line| line.tokens.start >= end && line.tokens.len() > 1);
        later
            .flat_map(|line| page.numbers(line.tokens.clone()))
            .filter(|(_, place)| (1..=self.length as i128).contains(place))
    }

    pub(super) fn repairs(&self, page: &Page) -> Vec<Repair> {
        let mut repairs = vec![Repair::Nothing];
        if let Some(count) = self.count(page) {
            let is_an_index = |token: usize| {
                page.tokens[token].value.is_some_and(|value| (0..=count).contains(&value))
            };
            let is_flat = !matches!(self.records, Some(Records::Starts(_)));
            repairs.extend(
                (is_flat && self.tokens(page).all(is_an_index)).then_some(Repair::Renumber),
            );
            let are_parents = count == self.length as i128 + 1
                && self.tokens(page).len() == self.length
                && self.tokens(page).all(is_an_index);
            repairs.extend(are_parents.then_some(Repair::MoveParents));
            repairs.extend(self.possible_places(page).next().map(|_| Repair::MovePlaces));
        }
        let tokens = self.tokens(page);
        let is_of_numbers =
            tokens.len() == self.length && page.numbers(tokens).count() == self.length;
        repairs.extend(is_of_numbers.then_some(Repair::HandOver));
        repairs
    }
}

/// Likeliest first. None is empty.
pub fn guess(page: &Page) -> Vec<List> {
    let mut guesses = Vec::new();
    for header in headers(page) {
        for (counter, count) in counts_in(page, header) {
            let list = List::new(count, Some(counter));
            guesses.extend(
                records_to_the_end(page, header + 1, count)
                    .map(|starts| list.of_records(Records::Starts(starts))),
            );
            guesses.extend(runs_of_lines(page, header, &list));
            for length in [count, count - 1] {
                let found = columns(page, header + 1..page.lines.len(), length).into_iter();
                guesses.extend(found.map(|columns| List { length, ..list.of_columns(columns) }));
            }
        }
    }
    guesses.push(List::new(page.lines.len(), None).of_records(Records::OneLineEach { first: 0 }));
    guesses.extend(within_lines(page));
    let mut lists: Vec<List> = Vec::new();
    for list in guesses {
        if list.length > 0 && !lists.contains(&list) {
            lists.push(list);
        }
    }
    lists
}

fn counts_in(page: &Page, line: usize) -> Vec<(usize, usize)> {
    let numbers = page.numbers(page.lines[line].tokens.clone()).take(MOST_TOKENS_IN_A_HEADER);
    let is_possible = |count: &usize| (1..=page.start_of(page.lines.len())).contains(count);
    numbers
        .filter_map(|(token, value)| {
            Some((token, usize::try_from(value).ok().filter(is_possible)?))
        })
        .collect()
}

/// Short lines with numbers. In a long input, only those that are unlike the line before or after.
fn headers(page: &Page) -> Vec<usize> {
    let width = |line: usize| page.lines.get(line).map(|line| line.tokens.len());
    let stands_out = |line: usize| {
        line < 2
            || page.lines.len() <= MOST_GUESSES
            || (width(line) != width(line - 1) && width(line) != width(line + 1))
    };
    let is_header = |line: &usize| {
        width(*line) <= Some(MOST_TOKENS_IN_A_HEADER)
            && stands_out(*line)
            && !counts_in(page, *line).is_empty()
    };
    (0..page.lines.len()).filter(is_header).take(MOST_GUESSES).collect()
}

/// Tests in one input: records that fill the rest exactly, each as long as the others or as its
/// first line says.
fn records_to_the_end(page: &Page, first: usize, count: usize) -> Option<Vec<usize>> {
    let tile = |length_of: &dyn Fn(&[usize]) -> Option<usize>| {
        let mut starts = vec![first];
        for item in 0..count {
            let line = page.lines.get(starts[item])?;
            let tokens = page.tokens[line.tokens.clone()].iter().take(MOST_TOKENS_IN_A_HEADER);
            let numbers: Vec<usize> = tokens
                .map_while(|token| u32::try_from(token.value?).ok())
                .map(|number| number as usize)
                .collect();
            starts.push(starts[item] + length_of(&numbers).filter(|length| *length > 0)?);
        }
        (starts[count] == page.lines.len()).then_some(starts)
    };
    let even = (page.lines.len() - first) / count;
    // Each bit of the mask says whether that number of the first line counts lines.
    let by_numbers = |mask: usize, more: usize| {
        tile(&|numbers| {
            (0..4)
                .filter(|bit| mask >> bit & 1 == 1)
                .map(|bit| numbers.get(bit))
                .sum::<Option<usize>>()
                .map(|sum| sum + more)
        })
    };
    if even == 1 && page.lines.len() - first == count {
        return None;
    }
    (1..16)
        .find_map(|mask| (0..=3).find_map(|more| by_numbers(mask, more)))
        .or_else(|| tile(&|_| Some(even)))
}

/// As many lines as the count, or one fewer as a tree has edges: right after the header, after
/// one more line, after the lines that another number counts, or at the very end.
fn runs_of_lines(page: &Page, header: usize, list: &List) -> Vec<List> {
    let earlier =
        counts_in(page, header).into_iter().filter(|(token, _)| Some(*token) != list.counter);
    let after: Vec<usize> = [0, 1]
        .into_iter()
        .chain(earlier.map(|(_, count)| count))
        .map(|gap| header + 1 + gap)
        .collect();
    let width = |line: usize| page.lines.get(line).map(|line| line.tokens.len());
    let mut lists = Vec::new();
    for length in [list.length, list.length - 1] {
        let last = page.lines.len().checked_sub(length).filter(|first| *first > header);
        for first in after
            .iter()
            .copied()
            .chain(last)
            .filter(|first| length > 0 && first + length <= page.lines.len())
        {
            let is_usual = first == header + 1 && length == list.length;
            // Anywhere else, a run must end where something does.
            if is_usual || width(first + length) != width(first + length - 1) {
                let run = List { length, ..list.of_records(Records::OneLineEach { first }) };
                lists.extend(
                    columns(page, first..first + length, length)
                        .into_iter()
                        .take(1)
                        .map(|columns| run.of_columns(columns)),
                );
                lists.push(run);
            }
        }
    }
    lists
}

/// The first adjoining lines that are `count` tokens or characters wide: together, then the first two alone.
fn columns(page: &Page, lines: Range<usize>, count: usize) -> Vec<Columns> {
    let groups = |found: Vec<usize>| {
        let alone = found.iter().take(2).map(|one| vec![*one]);
        std::iter::once(found.clone())
            .chain(alone)
            .filter(|group| !group.is_empty())
            .collect::<Vec<_>>()
    };
    let adjoining = |fits: &dyn Fn(&Range<usize>) -> bool| -> Vec<usize> {
        let fits = |line: &usize| fits(&page.lines[*line].tokens);
        lines.clone().skip_while(|line| !fits(line)).take_while(fits).collect()
    };
    let of_tokens = adjoining(&|tokens| tokens.len() == count);
    let of_characters =
        adjoining(&|tokens| tokens.len() == 1 && page.tokens[tokens.start].span.len() == count);
    let of_characters =
        of_characters.into_iter().map(|line| page.lines[line].tokens.start).collect();
    groups(of_tokens)
        .into_iter()
        .map(Columns::Tokens)
        .chain(groups(of_characters).into_iter().map(Columns::Characters))
        .filter(|_| count > 1)
        .collect()
}

/// The tokens of the longest lines, with a count in the line or none, and the characters of the longest words.
fn within_lines(page: &Page) -> Vec<List> {
    let longest = |mut found: Vec<(usize, usize)>| {
        found.sort_by_key(|(_, length)| std::cmp::Reverse(*length));
        found.into_iter().filter(|(_, length)| *length > 1).take(MOST_GUESSES)
    };
    let mut lists = Vec::new();
    for (line, width) in
        longest(page.lines.iter().map(|line| line.tokens.len()).enumerate().collect())
    {
        let end = page.lines[line].tokens.end;
        let counter =
            counts_in(page, line).into_iter().find(|(token, count)| token + 1 + count == end);
        let counted = counter.map(|(token, count)| List::new(count, Some(token)));
        lists.extend(
            counted
                .into_iter()
                .chain([List::new(width, None)])
                .map(|list| list.of_columns(Columns::Tokens(vec![line]))),
        );
    }
    // A long number may well be a string of digits.
    let words = page
        .tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.value.is_none() || token.span.len() > 3);
    for (token, length) in longest(words.map(|(index, token)| (index, token.span.len())).collect())
    {
        lists.push(List::new(length, None).of_columns(Columns::Characters(vec![token])));
    }
    lists
}
