//! An input as lines and tokens, which can be changed in places and stay the same elsewhere.

use std::ops::Range;

pub struct Page {
    bytes: Vec<u8>,
    pub lines: Vec<Line>,
    pub tokens: Vec<Token>,
}

pub struct Line {
    /// With its line break.
    pub span: Range<usize>,
    pub tokens: Range<usize>,
}

pub struct Token {
    pub span: Range<usize>,
    /// If it is an integer as a program would print it.
    pub value: Option<i128>,
}

#[derive(Clone)]
pub struct Splice {
    pub span: Range<usize>,
    text: String,
}

impl Splice {
    pub fn cut(span: Range<usize>) -> Self {
        Self { span, text: String::new() }
    }
}

fn integer(word: &[u8]) -> Option<i128> {
    let text = str::from_utf8(word).ok().filter(|text| text.len() <= 30)?;
    let digits = text.strip_prefix('-').unwrap_or(text);
    text.parse().ok().filter(|_| text == "0" || !digits.starts_with(['0', '+']))
}

impl Page {
    pub fn new(input: &[u8]) -> Self {
        let mut page = Self { bytes: input.to_vec(), lines: Vec::new(), tokens: Vec::new() };
        let mut start = 0;
        for line in input.split_inclusive(|&byte| byte == b'\n') {
            let (first, mut offset) = (page.tokens.len(), start);
            for word in line.split(u8::is_ascii_whitespace) {
                if !word.is_empty() {
                    page.tokens
                        .push(Token { span: offset..offset + word.len(), value: integer(word) });
                }
                offset += word.len() + 1;
            }
            page.lines
                .push(Line { span: start..start + line.len(), tokens: first..page.tokens.len() });
            start += line.len();
        }
        page
    }

    /// The integers among these tokens, each with its index.
    pub fn numbers(&self, tokens: Range<usize>) -> impl Iterator<Item = (usize, i128)> {
        tokens.filter_map(|token| Some((token, self.tokens[token].value?)))
    }

    pub fn set(&self, token: usize, value: i128) -> Splice {
        Splice { span: self.tokens[token].span.clone(), text: value.to_string() }
    }

    /// Where this line starts, or the input ends.
    pub fn start_of(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.bytes.len(), |line| line.span.start)
    }

    /// Of two splices that overlap, the one that starts first counts.
    pub fn with(&self, mut splices: Vec<Splice>) -> Vec<u8> {
        splices.sort_by_key(|splice| (splice.span.start, std::cmp::Reverse(splice.span.end)));
        let (mut changed, mut copied) = (Vec::new(), 0);
        for Splice { span, text } in splices {
            if span.start >= copied {
                changed.extend_from_slice(&self.bytes[copied..span.start]);
                changed.extend_from_slice(text.as_bytes());
                copied = span.end;
            }
        }
        changed.extend_from_slice(&self.bytes[copied..]);
        changed
    }
}
