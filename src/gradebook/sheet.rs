//! Finds where each cell lies in the file, so that a copy differs only where it is meant to.
//! The csv crate tells neither a cell's place nor that a quote was left open.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::encoding::Encoding;
use crate::util::files;

/// The later wins a tie: a comma is the likeliest to be mere text.
const SEPARATORS: [u8; 3] = *b",;\t";
const MOST_CELLS: usize = 2_000_000;
const SAMPLED_ROWS: usize = 200;

pub struct Sheet {
    bytes: Vec<u8>,
    pub encoding: Encoding,
    pub separator: u8,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub line: usize,
    /// Never empty.
    cells: Vec<Cell>,
}

struct Cell {
    /// With its quotes and padding.
    place: Range<usize>,
    text: String,
}

impl Row {
    /// Trimmed, and empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.text.as_str())
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn filled_cells(&self) -> usize {
        self.texts().filter(|text| !text.is_empty()).count()
    }
}

impl Sheet {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let (encoding, bytes) = Encoding::open(bytes)?;
        let mut start = if files::has_utf8_bom(&bytes) { 3 } else { 0 };
        let mut line = 1;
        let declared = declared_separator(&bytes[start..]);
        if let Some((_, length)) = declared {
            (start, line) = (start + length, 2);
        }
        let scanner = |separator| Scanner {
            bytes: &bytes,
            encoding,
            separator,
            at: start,
            line,
            cells: 0,
            open_quote: None,
        };
        let likeliest = || SEPARATORS.into_iter().max_by_key(|&one| regularity(scanner(one)));
        let separator = declared.map(|(one, _)| one).or_else(likeliest).unwrap_or(b',');
        let mut scanner = scanner(separator);
        let rows: Vec<Row> = scanner.by_ref().collect();
        ensure!(
            scanner.cells <= MOST_CELLS,
            "it has more than {MOST_CELLS} cells, which is the limit; remove rows or columns"
        );
        if let Some(line) = scanner.open_quote {
            bail!("line {line} opens a quote that is not closed; close it, or export it again");
        }
        Ok(Self { bytes, encoding, separator, rows })
    }

    /// The file with `marks`, by row, in `column`. From the row `header` on, only the columns
    /// that `keeps` accepts remain.
    pub fn copy(
        &self,
        header: usize,
        keeps: impl Fn(usize) -> bool,
        column: usize,
        marks: &BTreeMap<usize, String>,
    ) -> Vec<u8> {
        let mut copy = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (index, row) in self.rows.iter().enumerate().skip(header) {
            copy.extend(&self.bytes[copied..row.cells[0].place.start]);
            copied = row.cells[row.width() - 1].place.end;
            let mark = marks.get(&index);
            let width = if mark.is_some() { row.width().max(column + 1) } else { row.width() };
            for (position, at) in (0..width).filter(|&at| keeps(at)).enumerate() {
                if position > 0 {
                    copy.push(self.separator);
                }
                let old = row.cells.get(at).map_or(&[][..], |cell| &self.bytes[cell.place.clone()]);
                match mark.filter(|_| at == column) {
                    Some(mark)
                        if old.starts_with(b"\"") || mark.contains(self.separator as char) =>
                    {
                        copy.extend(format!("\"{mark}\"").bytes());
                    }
                    Some(mark) => copy.extend(mark.bytes()),
                    None => copy.extend(old),
                }
            }
        }
        copy.extend(&self.bytes[copied..]);
        self.encoding.save(copy)
    }
}

/// What Excel's `sep=;` line names, and that line's length.
fn declared_separator(bytes: &[u8]) -> Option<(u8, usize)> {
    let end = memchr::memchr2(b'\r', b'\n', bytes)?;
    let line = bytes[..end].strip_prefix(b"\"").unwrap_or(&bytes[..end]);
    let separator = *line.get(4).filter(|_| line[..4].eq_ignore_ascii_case(b"sep="))?;
    let length = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
    b",;\t|".contains(&separator).then_some((separator, length))
}

/// The true separator splits the most rows, and splits them alike.
fn regularity(scanner: Scanner) -> (usize, usize) {
    let mut rows_by_width = HashMap::new();
    let sample = scanner.filter(|row| row.filled_cells() > 0).take(SAMPLED_ROWS);
    for row in sample.filter(|row| row.width() > 1) {
        *rows_by_width.entry(row.width()).or_insert(0) += 1;
    }
    let split: usize = rows_by_width.values().sum();
    let commonest = rows_by_width.into_iter().map(|(width, rows)| (rows, width)).max();
    commonest.map_or((0, 0), |(alike, width)| (split + alike, width))
}

struct Scanner<'a> {
    bytes: &'a [u8],
    encoding: Encoding,
    separator: u8,
    at: usize,
    line: usize,
    cells: usize,
    /// Its line. Later quotes count as text, so that the separator can still be told.
    open_quote: Option<usize>,
}

impl Scanner<'_> {
    fn end_of_cell(&self, from: usize) -> usize {
        memchr::memchr3(self.separator, b'\r', b'\n', &self.bytes[from..])
            .map_or(self.bytes.len(), |length| from + length)
    }

    /// The quote that closes the one at `open`.
    fn closing_quote(&self, open: usize) -> Option<usize> {
        let mut close = open;
        loop {
            close += 1 + memchr::memchr(b'"', &self.bytes[close + 1..])?;
            if self.bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 1;
        }
        // A quote with text after it opens a later cell, if other cells lie between.
        let has_tail = !self.bytes[close + 1..self.end_of_cell(close)].trim_ascii().is_empty();
        (!has_tail || self.end_of_cell(open) > close).then_some(close)
    }

    fn cell(&mut self) -> Cell {
        let start = self.at;
        let first = start + self.bytes[start..].iter().take_while(|&&byte| byte == b' ').count();
        let mut close = None;
        if self.open_quote.is_none() && self.bytes.get(first) == Some(&b'"') {
            close = self.closing_quote(first);
            self.open_quote = close.is_none().then_some(self.line);
        }
        self.at = self.end_of_cell(close.unwrap_or(start));
        self.cells += 1;
        let read = |place: Range<usize>| self.encoding.text(&self.bytes[place]);
        let text = match close {
            Some(close) => read(first + 1..close).replace("\"\"", "\"") + &read(close + 1..self.at),
            None => read(start..self.at).into_owned(),
        };
        self.line += text.matches('\n').count();
        let is_padding = |c: char| c.is_whitespace() || crate::util::text::is_invisible(c);
        let text = match self.encoding {
            // What looks like padding may be half of a character.
            Encoding::Legacy => text.trim_ascii(),
            _ => text.trim_matches(is_padding),
        };
        Cell { place: start..self.at, text: text.to_owned() }
    }
}

impl Iterator for Scanner<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        if self.at >= self.bytes.len() || self.cells > MOST_CELLS {
            return None;
        }
        let mut row = Row { line: self.line, cells: vec![self.cell()] };
        while self.bytes.get(self.at) == Some(&self.separator) && self.cells <= MOST_CELLS {
            self.at += 1;
            row.cells.push(self.cell());
        }
        self.at += if self.bytes[self.at..].starts_with(b"\r\n") { 2 } else { 1 };
        self.line += 1;
        Some(row)
    }
}
