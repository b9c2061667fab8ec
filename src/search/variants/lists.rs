//! Guesses which numbers of an input count which of its lines, tokens or characters.

use std::collections::HashSet;
use std::ops::Range;

use super::tokens::{Splice, Tokenized};

/// The most guesses of each kind. A long input's other lists come into reach as it shrinks.
const MAX_GUESSES: usize = 12;
const MAX_TOKENS_IN_A_HEADER: usize = 6;

/// Items that can be removed. Each is a record of lines, a column, or both, as in a square matrix.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ItemList {
    pub length: usize,
    /// The token that holds the number of items.
    counter: Option<usize>,
    records: Option<Records>,
    columns: Option<Columns>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Records {
    /// Has the first record's line.
    OneLineEach(usize),
    /// Each record's first line, and then the line after the last.
    Starts(Vec<usize>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Columns {
    /// The last tokens of these lines.
    Tokens(Vec<usize>),
    /// The bytes of these tokens.
    Characters(Vec<usize>),
}

/// What else to change when items go, besides their count.
#[derive(Clone, Copy)]
pub enum Repair {
    Nothing,
    /// The items name each other by number, as a permutation or a tree does.
    Renumber,
    /// Numbers after the list are indices into it, as in queries.
    ShiftIndices,
    /// Each item is the number of another, and the first has none, as in a list of parents.
    ShiftParents,
    /// A neighbour gains the sum of the removed items, so that an overflow or a total survives.
    KeepSum,
}

impl Records {
    fn line_of(&self, item: usize) -> usize {
        match self {
            Self::OneLineEach(first) => first + item,
            Self::Starts(starts) => starts[item],
        }
    }
}

impl ItemList {
    fn new(length: usize, counter: Option<usize>) -> Self {
        Self { length, counter, records: None, columns: None }
    }

    fn of_records(&self, records: Records) -> Self {
        Self { records: Some(records), ..self.clone() }
    }

    fn of_columns(&self, columns: Columns) -> Self {
        Self { columns: Some(columns), ..self.clone() }
    }

    fn count(&self, input: &Tokenized) -> Option<i128> {
        input.tokens[self.counter?].value
    }

    /// The edits that remove these items and lower the count.
    pub fn without(&self, input: &Tokenized, items: Range<usize>) -> Vec<Splice> {
        let mut splices = Vec::new();
        if let Some((token, count)) = self.counter.zip(self.count(input)) {
            splices.push(input.set(token, count - items.len() as i128));
        }
        if let Some(records) = &self.records {
            let start_of = |item| input.start_of(records.line_of(item));
            splices.push(Splice::cut(start_of(items.start)..start_of(items.end)));
        }
        let of_line = |line: &usize| {
            let tokens = &input.tokens[input.lines[*line].tokens.clone()];
            let offset = tokens.len() - self.length;
            let (first, end) = (offset + items.start, offset + items.end);
            // The space on one side goes too.
            Splice::cut(match (first.checked_sub(1), tokens.get(end)) {
                (Some(before), _) => tokens[before].span.end..tokens[end - 1].span.end,
                (None, Some(after)) => tokens[0].span.start..after.span.start,
                (None, None) => tokens[0].span.start..tokens[end - 1].span.end,
            })
        };
        let of_token = |token: &usize| {
            let start = input.tokens[*token].span.start;
            Splice::cut(start + items.start..start + items.end)
        };
        match &self.columns {
            Some(Columns::Tokens(lines)) => splices.extend(lines.iter().map(of_line)),
            Some(Columns::Characters(tokens)) => splices.extend(tokens.iter().map(of_token)),
            None => {}
        }
        splices
    }

    /// The range from the list's first token to its last.
    pub fn tokens(&self, input: &Tokenized) -> Range<usize> {
        let line = |line: usize| &input.lines[line].tokens;
        match (&self.records, &self.columns) {
            (Some(records), _) => {
                line(records.line_of(0)).start..line(records.line_of(self.length) - 1).end
            }
            (_, Some(Columns::Tokens(lines))) => {
                line(lines[0]).end - self.length..line(lines[lines.len() - 1]).end
            }
            (_, Some(Columns::Characters(tokens))) => tokens[0]..tokens[tokens.len() - 1] + 1,
            (None, None) => 0..0,
        }
    }

    /// The later numbers that could index the list. One alone on a line is more likely a count.
    pub fn possible_indices(&self, input: &Tokenized) -> Vec<(usize, i128)> {
        let end = self.tokens(input).end;
        let lines = input.lines.iter().map(|line| line.tokens.clone());
        let later = lines.filter(|line| line.start >= end && line.len() > 1);
        let numbers = later.flat_map(|line| input.numbers(line));
        numbers.filter(|(_, index)| (1..=self.length as i128).contains(index)).collect()
    }

    /// The repairs that may suit this list.
    pub fn repairs(&self, input: &Tokenized) -> Vec<Repair> {
        let tokens = self.tokens(input);
        let has_one_token_each = tokens.len() == self.length;
        let mut repairs = vec![Repair::Nothing];
        if let Some(count) = self.count(input) {
            let mut values = tokens.clone().map(|token| input.tokens[token].value);
            let are_indices = values.all(|value| value.is_some_and(|n| (0..=count).contains(&n)));
            let is_flat = !matches!(self.records, Some(Records::Starts(_)));
            repairs.extend((are_indices && is_flat).then_some(Repair::Renumber));
            let are_parents = are_indices && has_one_token_each && count == self.length as i128 + 1;
            repairs.extend(are_parents.then_some(Repair::ShiftParents));
            repairs.extend(self.possible_indices(input).first().map(|_| Repair::ShiftIndices));
        }
        let are_numbers = has_one_token_each && input.numbers(tokens).count() == self.length;
        repairs.extend(are_numbers.then_some(Repair::KeepSum));
        repairs
    }
}

/// The lists that the input may hold, likeliest first. None is empty.
pub fn guess(input: &Tokenized) -> Vec<ItemList> {
    let (mut guesses, lines) = (Vec::new(), input.lines.len());
    for header in headers(input) {
        for (counter, count) in counts_in(input, header) {
            let list = ItemList::new(count, Some(counter));
            let starts = records_to_the_end(input, header + 1, count);
            guesses.extend(starts.map(|starts| list.of_records(Records::Starts(starts))));
            guesses.extend(runs_of_lines(input, header, &list));
            for length in [count, count - 1] {
                let found = columns(input, header + 1..lines, length).into_iter();
                guesses.extend(found.map(|one| ItemList { length, ..list.of_columns(one) }));
            }
        }
    }
    guesses.push(ItemList::new(lines, None).of_records(Records::OneLineEach(0)));
    guesses.extend(within_lines(input));
    let mut seen = HashSet::new();
    guesses.retain(|list| list.length > 0 && seen.insert(list.clone()));
    guesses
}

/// The numbers on a line that could count something in the input, each after its token's index.
fn counts_in(input: &Tokenized, line: usize) -> Vec<(usize, usize)> {
    let numbers = input.numbers(input.lines[line].tokens.clone()).take(MAX_TOKENS_IN_A_HEADER);
    let bytes = input.start_of(input.lines.len()) as i128;
    let possible = numbers.filter(|(_, value)| (1..=bytes).contains(value));
    possible.map(|(token, value)| (token, value as usize)).collect()
}

/// Short lines with numbers. In a long input, only those that are unlike the line before or after.
fn headers(input: &Tokenized) -> Vec<usize> {
    let is_header = |&line: &usize| {
        let width = input.width(line);
        let stands_out = line < 2
            || input.lines.len() <= MAX_GUESSES
            || (width != input.width(line - 1) && width != input.width(line + 1));
        width <= Some(MAX_TOKENS_IN_A_HEADER) && stands_out && !counts_in(input, line).is_empty()
    };
    (0..input.lines.len()).filter(is_header).take(MAX_GUESSES).collect()
}

/// Finds several tests in one input: `count` records that fill the rest exactly, each as long as
/// the others or as its first line says. Returns the lines where they start.
fn records_to_the_end(input: &Tokenized, first: usize, count: usize) -> Option<Vec<usize>> {
    let split = |length_of: &dyn Fn(&[usize]) -> Option<usize>| {
        let mut starts = vec![first];
        for item in 0..count {
            let line = input.lines.get(starts[item])?;
            let tokens = input.tokens[line.tokens.clone()].iter().take(MAX_TOKENS_IN_A_HEADER);
            let numbers = tokens.map_while(|token| u32::try_from(token.value?).ok());
            let numbers: Vec<usize> = numbers.map(|number| number as usize).collect();
            starts.push(starts[item] + length_of(&numbers).filter(|length| *length > 0)?);
        }
        (starts[count] == input.lines.len()).then_some(starts)
    };
    // Each bit of the mask says whether that number of the first line counts lines.
    let by_numbers = |mask: usize, more: usize| {
        let counting = || (0..4).filter(|bit| mask >> bit & 1 == 1);
        split(&|numbers| counting().try_fold(more, |sum, bit| Some(sum + numbers.get(bit)?)))
    };
    let rest = input.lines.len() - first;
    if rest == count {
        return None;
    }
    let counted = (1..16).find_map(|mask| (0..=3).find_map(|more| by_numbers(mask, more)));
    counted.or_else(|| split(&|_| Some(rest / count)))
}

/// As many lines as the count, or one fewer as a tree has edges: right after the header, after
/// one more line, after the lines that another number counts, or at the very end.
fn runs_of_lines(input: &Tokenized, header: usize, list: &ItemList) -> Vec<ItemList> {
    let others = counts_in(input, header).into_iter().filter(|(at, _)| Some(*at) != list.counter);
    let gaps = [0, 1].into_iter().chain(others.map(|(_, count)| count));
    let starts: Vec<usize> = gaps.map(|gap| header + 1 + gap).collect();
    let (mut lists, lines) = (Vec::new(), input.lines.len());
    for length in [list.length, list.length - 1].into_iter().filter(|length| *length > 0) {
        let last = lines.checked_sub(length).filter(|first| *first > header);
        for first in starts.iter().copied().chain(last).filter(|first| first + length <= lines) {
            let (end, is_usual) = (first + length, first == header + 1 && length == list.length);
            // Anywhere else, the run must end where the width of the lines changes.
            if is_usual || input.width(end) != input.width(end - 1) {
                let run = ItemList { length, ..list.of_records(Records::OneLineEach(first)) };
                let square = columns(input, first..end, length).into_iter().next();
                lists.extend(square.map(|columns| run.of_columns(columns)));
                lists.push(run);
            }
        }
    }
    lists
}

/// The first adjacent lines that are `count` tokens or characters wide: together, and then each of
/// the first two alone.
fn columns(input: &Tokenized, lines: Range<usize>, count: usize) -> Vec<Columns> {
    let groups = |fits: &dyn Fn(&Range<usize>) -> bool| {
        let fits = |line: &usize| count > 1 && fits(&input.lines[*line].tokens);
        let found = Vec::from_iter(lines.clone().skip_while(|line| !fits(line)).take_while(fits));
        let alone = Vec::from_iter(found.iter().take(2).map(|line| vec![*line]));
        [found].into_iter().chain(alone).filter(|group| !group.is_empty())
    };
    let of_tokens = groups(&|tokens| tokens.len() == count).map(Columns::Tokens);
    let words =
        groups(&|tokens| tokens.len() == 1 && input.tokens[tokens.start].span.len() == count);
    let word_of = |line: usize| input.lines[line].tokens.start;
    let of_words = words.map(|lines| Columns::Characters(lines.into_iter().map(word_of).collect()));
    of_tokens.chain(of_words).collect()
}

/// The tokens of the longest lines, counted or not, and the characters of the longest words.
fn within_lines(input: &Tokenized) -> Vec<ItemList> {
    let longest = |mut found: Vec<(usize, usize)>| {
        found.sort_by_key(|(_, length)| std::cmp::Reverse(*length));
        found.into_iter().filter(|(_, length)| *length > 1).take(MAX_GUESSES)
    };
    let mut lists = Vec::new();
    let widths = input.lines.iter().map(|line| line.tokens.len());
    for (line, width) in longest(widths.enumerate().collect()) {
        let (end, columns) = (input.lines[line].tokens.end, Columns::Tokens(vec![line]));
        let counter = counts_in(input, line).into_iter().find(|(at, count)| at + 1 + count == end);
        let counted = counter.map(|(token, count)| ItemList::new(count, Some(token)));
        lists.extend(counted.map(|list| list.of_columns(columns.clone())));
        lists.push(ItemList::new(width, None).of_columns(columns));
    }
    // A long number may well be a string of digits.
    let tokens = input.tokens.iter().enumerate();
    let words = tokens.filter(|(_, token)| token.value.is_none() || token.span.len() > 3);
    for (token, length) in longest(words.map(|(at, token)| (at, token.span.len())).collect()) {
        lists.push(ItemList::new(length, None).of_columns(Columns::Characters(vec![token])));
    }
    lists
}
