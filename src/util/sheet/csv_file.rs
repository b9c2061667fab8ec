//! Parses CSV and records each cell's byte range, so that a copy changes only the filled cells. The
//! csv crate reports neither those ranges nor an unclosed quote.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::workbook;
use crate::util::files;
use crate::util::text::is_invisible;

/// In a tie the last one wins, since a comma is the most likely to be part of a cell's text.
const SEPARATORS: [u8; 3] = *b",;\t";
const MAX_CELLS: usize = 2_000_000;
const SAMPLED_ROWS: usize = 200;
const SAVE_AS_CSV: &str = "save it as CSV from the spreadsheet, and give that file";

/// Text to write into cells, by row and then by column.
pub type NewCells = BTreeMap<usize, BTreeMap<usize, String>>;

pub struct CsvFile {
    /// The file's own bytes, so that a wrong guess cannot corrupt them. Only UTF-16 is held as UTF-8.
    bytes: Vec<u8>,
    pub encoding: &'static Encoding,
    pub separator: u8,
    pub rows: Vec<CsvRow>,
    /// Whether it was read from a workbook, whose first sheet `bytes` then holds.
    pub is_from_workbook: bool,
}

pub struct CsvRow {
    pub line: usize,
    /// Never empty.
    cells: Vec<CsvCell>,
}

struct CsvCell {
    /// The cell's bytes in the file, including its quotes and padding.
    span: Range<usize>,
    text: String,
}

impl CsvRow {
    /// The cell's trimmed text, or "" past the end of the row.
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

impl CsvFile {
    /// `hint` is text that the file should contain, which helps to guess its encoding.
    pub fn parse(bytes: Vec<u8>, hint: &str) -> Result<Self> {
        if !workbook::is_workbook(&bytes) {
            let (encoding, bytes) = ascii_compatible(bytes, hint)?;
            return Self::scan(bytes, encoding, &SEPARATORS);
        }
        let csv = workbook::to_csv(&bytes).ok().with_context(|| {
            format!("it is a workbook (.xlsx, .xls or .ods) or an archive, and cannot be read; {SAVE_AS_CSV}")
        })?;
        let mut file = Self::scan(csv, UTF_8, b",")?;
        file.rows.iter_mut().zip(1..).for_each(|(row, number)| row.line = number);
        Ok(Self { is_from_workbook: true, ..file })
    }

    fn scan(bytes: Vec<u8>, encoding: &'static Encoding, separators: &[u8]) -> Result<Self> {
        let mut start = if files::has_utf8_bom(&bytes) { 3 } else { 0 };
        let mut line = 1;
        let declared = declared_separator(&bytes[start..]);
        if let Some((_, length)) = declared {
            (start, line) = (start + length, 2);
        }
        let scanner = |separator| Scanner {
            bytes: &bytes,
            encoding: encoding.output_encoding(),
            separator,
            at: start,
            line,
            cells: 0,
            open_quote: None,
        };
        let likeliest =
            || separators.iter().copied().max_by_key(|&one| separator_score(scanner(one)));
        let separator = declared.map(|(one, _)| one).or_else(likeliest).unwrap_or(b',');
        let mut scanner = scanner(separator);
        let rows: Vec<CsvRow> = scanner.by_ref().collect();
        ensure!(
            scanner.cells <= MAX_CELLS,
            "it has more than {MAX_CELLS} cells, which is the limit; remove rows or columns"
        );
        if let Some(line) = scanner.open_quote {
            bail!("line {line} opens a quote that is not closed; close it, or export it again");
        }
        Ok(Self { bytes, encoding, separator, rows, is_from_workbook: false })
    }

    /// Copies the file with `cells` written into it. From the row `header` on,
    /// columns for which `keeps` is false are left out.
    pub fn copy(&self, header: usize, keeps: impl Fn(usize) -> bool, cells: &NewCells) -> Vec<u8> {
        let mut copy = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (index, row) in self.rows.iter().enumerate().skip(header) {
            copy.extend(&self.bytes[copied..row.cells[0].span.start]);
            copied = row.cells[row.width() - 1].span.end;
            let new = cells.get(&index);
            let last = new.and_then(BTreeMap::last_key_value);
            let width = last.map_or(0, |(column, _)| column + 1).max(row.width());
            for (position, at) in (0..width).filter(|&at| keeps(at)).enumerate() {
                if position > 0 {
                    copy.push(self.separator);
                }
                let old = row.cells.get(at).map_or(&[][..], |cell| &self.bytes[cell.span.clone()]);
                let special = [self.separator as char, '"', '\n'];
                let encode =
                    |text: &str| self.encoding.output_encoding().encode(text).0.into_owned();
                match new.and_then(|new| new.get(&at)) {
                    Some(text) if old.starts_with(b"\"") || text.contains(special) => {
                        copy.extend(encode(&format!("\"{}\"", text.replace('"', "\"\""))));
                    }
                    Some(text) => copy.extend(encode(text)),
                    None => copy.extend(old),
                }
            }
        }
        copy.extend(&self.bytes[copied..]);
        let unit_bytes = match self.encoding {
            encoding if encoding == UTF_16LE => u16::to_le_bytes,
            encoding if encoding == UTF_16BE => u16::to_be_bytes,
            _ => return copy,
        };
        String::from_utf8_lossy(&copy).encode_utf16().flat_map(unit_bytes).collect()
    }

    /// Whether a cell's text can be trusted as an id, although a code page may be guessed wrongly.
    /// It can if Windows-1252 has the same bytes for it, as for `ann` and `müller`.
    pub fn is_reliable(&self, text: &str) -> bool {
        self.encoding.output_encoding() == UTF_8
            || self.encoding.encode(text).0 == WINDOWS_1252.encode(text).0
    }
}

/// The file's encoding, and its bytes in a form in which separators, quotes and newlines are ASCII.
fn ascii_compatible(mut bytes: Vec<u8>, hint: &str) -> Result<(&'static Encoding, Vec<u8>)> {
    let files::Decoded { text, encoding, is_malformed, .. } = files::decode_with_hint(&bytes, hint);
    if !encoding.is_ascii_compatible() {
        ensure!(!is_malformed, "its UTF-16 is damaged; {SAVE_AS_CSV}");
        let bom = if files::has_utf16_bom(&bytes) { "\u{feff}" } else { "" };
        bytes = [bom, &text].concat().into_bytes();
    }
    if let Some(zero) = memchr::memchr(0, &bytes) {
        let line = memchr::memchr_iter(b'\n', &bytes[..zero]).count() + 1;
        bail!("line {line} has a zero byte, so it is not UTF-8 or UTF-16 text; {SAVE_AS_CSV}");
    }
    Ok((encoding, bytes))
}

/// If the file starts with Excel's `sep=;` line, returns the separator and that line's length.
fn declared_separator(bytes: &[u8]) -> Option<(u8, usize)> {
    let end = memchr::memchr2(b'\r', b'\n', bytes)?;
    let line = bytes[..end].strip_prefix(b"\"").unwrap_or(&bytes[..end]);
    let separator = *line.get(4).filter(|_| line[..4].eq_ignore_ascii_case(b"sep="))?;
    let length = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
    b",;\t|".contains(&separator).then_some((separator, length))
}

/// Higher is better. The real separator splits the most rows, and into equal numbers of cells.
fn separator_score(scanner: Scanner) -> (usize, usize) {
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
    encoding: &'static Encoding,
    separator: u8,
    at: usize,
    line: usize,
    cells: usize,
    /// The line of an unclosed quote. Later quotes are read as text, so rows can still be scored.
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
        // In `"Ann,\n"Bo"` the second quote opens another cell, so the first one is unclosed.
        let has_tail = !self.bytes[close + 1..self.end_of_cell(close)].trim_ascii().is_empty();
        (!has_tail || self.end_of_cell(open) > close).then_some(close)
    }

    fn cell(&mut self) -> CsvCell {
        let start = self.at;
        let first = start + self.bytes[start..].iter().take_while(|&&byte| byte == b' ').count();
        let mut close = None;
        if self.open_quote.is_none() && self.bytes.get(first) == Some(&b'"') {
            close = self.closing_quote(first);
            self.open_quote = close.is_none().then_some(self.line);
        }
        self.at = self.end_of_cell(close.unwrap_or(start));
        self.cells += 1;
        let read =
            |span: Range<usize>| self.encoding.decode_without_bom_handling(&self.bytes[span]).0;
        let text = match close {
            Some(close) => read(first + 1..close).replace("\"\"", "\"") + &read(close + 1..self.at),
            None => read(start..self.at).into_owned(),
        };
        self.line += text.matches('\n').count();
        let is_padding = |c: char| c.is_whitespace() || is_invisible(c);
        // In a wrongly guessed code page, what looks like padding may be half of a character.
        let text =
            if self.encoding == UTF_8 { text.trim_matches(is_padding) } else { text.trim_ascii() };
        CsvCell { span: start..self.at, text: text.to_owned() }
    }
}

impl Iterator for Scanner<'_> {
    type Item = CsvRow;

    fn next(&mut self) -> Option<CsvRow> {
        if self.at >= self.bytes.len() || self.cells > MAX_CELLS {
            return None;
        }
        let mut row = CsvRow { line: self.line, cells: vec![self.cell()] };
        while self.bytes.get(self.at) == Some(&self.separator) && self.cells <= MAX_CELLS {
            self.at += 1;
            row.cells.push(self.cell());
        }
        self.at += if self.bytes[self.at..].starts_with(b"\r\n") { 2 } else { 1 };
        self.line += 1;
        Some(row)
    }
}
