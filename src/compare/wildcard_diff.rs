//! Shows where an output differs from one with wildcards, and updates that for `bless`.

use std::ops::Range;

use memchr::memmem;

use super::alignment::{AlignedItem, Aligner, Likeness, pair_count};
use super::bytes::{common_prefix, common_suffix};
use super::changes::unequal_runs;
use super::hunks::{
    HeldLines, Highlights, LineChange, lines_of, plain_highlights, without_newline,
};
use super::wildcards::{ANY_TEXT, LinePattern, folded, is_any_lines, matches};

/// The most pairs that are weighed against each other: in a whole output, in each part that
/// differs of a longer one, and in the words of one line.
const PAIRS_IN_OUTPUT: usize = 4_000_000;
const PAIRS_IN_PART: usize = 250_000;
const PAIRS_IN_LINE: usize = 10_000;

/// An expected output and an actual one that does not match it, lined up.
pub struct WildcardDiff<'a> {
    pub lines: HeldLines<'a>,
    items: Vec<AlignedItem>,
    ignore_case: bool,
}

impl<'a> WildcardDiff<'a> {
    pub fn new(expected: &'a [u8], actual: &'a [u8], ignore_case: bool) -> Self {
        let [wanted, got] = [expected, actual].map(|bytes| folded(bytes, ignore_case));
        let items = align_lines(&lines_of(&wanted), &lines_of(&got));
        Self { lines: HeldLines::new(expected, actual), items, ignore_case }
    }

    pub fn changes(&self) -> Vec<LineChange> {
        let (mut changes, mut position) = (Vec::new(), 0);
        for item in &self.items {
            let (expected, actual, end) = match *item {
                AlignedItem::Same(_, j) => (None, None, j + 1),
                AlignedItem::Wildcard(_, Range { end, .. }) => (None, None, end),
                AlignedItem::Changed(i, j) => (Some(i), Some(j), j + 1),
                AlignedItem::Missing(i) => (Some(i), None, position),
                AlignedItem::Extra(j) => (None, Some(j), j + 1),
            };
            changes.extend(expected.or(actual).map(|_| LineChange { expected, actual, position }));
            position = end;
        }
        changes
    }

    /// The expected output with each wildcard replaced by what it stands for here. It differs from
    /// the actual output only where that is wrong.
    pub fn filled_in(&self) -> Vec<u8> {
        let HeldLines { expected, actual } = &self.lines;
        let text = |item: &AlignedItem| match item.clone() {
            AlignedItem::Same(_, j) => actual[j].to_vec(),
            AlignedItem::Wildcard(_, absorbed) => actual[absorbed].concat(),
            AlignedItem::Missing(i) => expected[i].to_vec(),
            AlignedItem::Extra(_) => Vec::new(),
            AlignedItem::Changed(i, _) if !has_wildcard(expected[i]) && !self.ignore_case => {
                expected[i].to_vec()
            }
            AlignedItem::Changed(i, j) => {
                [&self.words(expected[i], actual[j]).filled_in(), without_newline(expected[i]).1]
                    .concat()
            }
        };
        self.items.iter().flat_map(text).collect()
    }

    /// The actual output with the wildcards that still match.
    pub fn updated(&self) -> Vec<u8> {
        let HeldLines { expected, actual } = &self.lines;
        let text = |item: &AlignedItem| match *item {
            AlignedItem::Same(i, _) => expected[i].to_vec(),
            // More lines may follow it now.
            AlignedItem::Wildcard(..) => b"...\n".to_vec(),
            AlignedItem::Missing(_) => Vec::new(),
            AlignedItem::Extra(j) => actual[j].to_vec(),
            AlignedItem::Changed(i, j) if !has_wildcard(expected[i]) => actual[j].to_vec(),
            AlignedItem::Changed(i, j) => {
                [&self.words(expected[i], actual[j]).updated(), without_newline(actual[j]).1]
                    .concat()
            }
        };
        let (updated, actual) = (Vec::from_iter(self.items.iter().flat_map(text)), actual.concat());
        // With nothing but `...` left, the case could never fail again.
        let checks_something = !lines_of(&updated).into_iter().all(is_any_lines);
        if checks_something && matches(&updated, &actual, self.ignore_case) {
            updated
        } else {
            actual
        }
    }

    pub fn highlights(&self, expected: &[u8], actual: &[u8]) -> Highlights {
        let of_words = has_wildcard(expected).then(|| self.words(expected, actual).highlights());
        of_words.flatten().unwrap_or_else(|| plain_highlights(expected, actual))
    }

    fn words<'b>(&self, expected: &'b [u8], actual: &'b [u8]) -> WordDiff<'b> {
        let [expected, actual] = [expected, actual].map(|line| words_of(without_newline(line).0));
        let likeness = |i: usize, j: usize| {
            let is_same = expected[i] == actual[j]
                || (self.ignore_case && expected[i].eq_ignore_ascii_case(actual[j]));
            if is_same { Likeness::Same } else { Likeness::Different }
        };
        let is_wildcard = |i: usize| expected[i] == ANY_TEXT;
        let aligner = Aligner { is_wildcard, likeness, most_pairs: PAIRS_IN_LINE };
        let items = aligner.align(0..expected.len(), 0..actual.len());
        WordDiff { expected, actual, items }
    }
}

fn has_wildcard(line: &[u8]) -> bool {
    memmem::find(line, ANY_TEXT).is_some()
}

fn likeness(pattern: &LinePattern<'_>, line: &[u8]) -> Likeness {
    let (text, first, last) =
        (without_newline(line).0, pattern.parts[0], pattern.parts[pattern.parts.len() - 1]);
    let shared = common_prefix(first, text) + common_suffix(last, text);
    match pattern.matches(line) {
        true => Likeness::Same,
        false if shared * 3 >= (first.len() + last.len()).max(1) => Likeness::Similar,
        false => Likeness::Different,
    }
}

fn align_lines(expected: &[&[u8]], actual: &[&[u8]]) -> Vec<AlignedItem> {
    let patterns = Vec::from_iter(expected.iter().map(|line| LinePattern::new(line)));
    let whole = (0..expected.len(), 0..actual.len());
    let is_short = pair_count(&whole.0, &whole.1) <= PAIRS_IN_OUTPUT;
    let aligner = Aligner {
        is_wildcard: |i: usize| patterns[i].is_any_lines,
        likeness: |i: usize, j: usize| likeness(&patterns[i], actual[j]),
        most_pairs: if is_short { PAIRS_IN_OUTPUT } else { PAIRS_IN_PART },
    };
    // In long outputs, the lines that are equal anchor the alignment.
    let runs = if is_short { vec![whole] } else { unequal_runs(expected, actual) };
    let end = (expected.len()..expected.len(), actual.len()..actual.len());
    let (mut items, mut next) = (Vec::new(), (0, 0));
    for (old, new) in runs.into_iter().chain([end]) {
        items.extend((next.0..old.start).zip(next.1..).map(|(i, j)| AlignedItem::Same(i, j)));
        next = (old.end, new.end);
        items.extend(aligner.align(old, new));
    }
    items
}

/// Cuts a line into runs of letters, runs of digits, `[..]` and single other bytes.
fn words_of(mut rest: &[u8]) -> Vec<&[u8]> {
    let class = |byte: &u8| match byte {
        b'0'..=b'9' => Some(0),
        b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => Some(1),
        _ => None,
    };
    let mut words = Vec::new();
    while let Some(first) = rest.first() {
        let run =
            rest.iter().take_while(|byte| class(byte).is_some() && class(byte) == class(first));
        let length = if rest.starts_with(ANY_TEXT) { ANY_TEXT.len() } else { run.count().max(1) };
        words.extend(rest.split_off(..length));
    }
    words
}

/// An expected line and an actual one, lined up by their words.
struct WordDiff<'a> {
    expected: Vec<&'a [u8]>,
    actual: Vec<&'a [u8]>,
    items: Vec<AlignedItem>,
}

impl WordDiff<'_> {
    /// What the item is in the expected line, and in the actual one.
    fn texts(&self, item: &AlignedItem) -> [Vec<u8>; 2] {
        let (i, js) = match item.clone() {
            AlignedItem::Same(i, j) | AlignedItem::Changed(i, j) => (Some(i), j..j + 1),
            AlignedItem::Wildcard(i, absorbed) => (Some(i), absorbed),
            AlignedItem::Missing(i) => (Some(i), 0..0),
            AlignedItem::Extra(j) => (None, j..j + 1),
        };
        [i.map_or(Vec::new(), |i| self.expected[i].to_vec()), self.actual[js].concat()]
    }

    fn filled_in(&self) -> Vec<u8> {
        let text = |item| {
            let [wanted, got] = self.texts(item);
            if is_match(item) { got } else { wanted }
        };
        self.items.iter().flat_map(text).collect()
    }

    /// A wildcard stays if the words on both sides of it are still there.
    fn updated(&self) -> Vec<u8> {
        let is_space = |item: &&AlignedItem| is_match(item) && self.texts(item)[0] == b" ";
        let text = |(index, item): (usize, &AlignedItem)| {
            let [wanted, got] = self.texts(item);
            let stays = matches!(item, AlignedItem::Wildcard(..)) && {
                let before = self.items[..index].iter().rev().find(|item| !is_space(item));
                let after = self.items[index + 1..].iter().find(|item| !is_space(item));
                before.is_none_or(is_match) && after.is_none_or(is_match)
            };
            if stays { wanted } else { got }
        };
        self.items.iter().enumerate().flat_map(text).collect()
    }

    /// From the first word that differs to the last.
    fn highlights(&self) -> Option<Highlights> {
        let first = self.items.iter().position(|item| !is_match(item))?;
        let end = self.items.iter().rposition(|item| !is_match(item))? + 1;
        let offset = |side: usize, count| {
            self.items[..count].iter().map(|it| self.texts(it)[side].len()).sum()
        };
        Some([0, 1].map(|side| offset(side, first)..offset(side, end)))
    }
}

fn is_match(item: &AlignedItem) -> bool {
    matches!(item, AlignedItem::Same(..) | AlignedItem::Wildcard(..))
}
