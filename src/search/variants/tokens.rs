//! An input as lines and tokens, so that some can be edited while all other bytes stay the same.

use std::ops::Range;

pub struct Tokenized {
    bytes: Vec<u8>,
    pub lines: Vec<TokenLine>,
    pub tokens: Vec<Token>,
}

pub struct TokenLine {
    start: usize,
    pub tokens: Range<usize>,
}

pub struct Token {
    pub span: Range<usize>,
    /// Set if the token is an integer, written as a program would print it.
    pub value: Option<i128>,
}

/// Replaces a range of bytes.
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

impl Tokenized {
    pub fn new(bytes: &[u8]) -> Self {
        let (mut lines, mut tokens, mut start) = (Vec::new(), Vec::new(), 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (first, mut offset) = (tokens.len(), start);
            for word in line.split(u8::is_ascii_whitespace) {
                if !word.is_empty() {
                    tokens.push(Token { span: offset..offset + word.len(), value: integer(word) });
                }
                offset += word.len() + 1;
            }
            lines.push(TokenLine { start, tokens: first..tokens.len() });
            start += line.len();
        }
        Self { bytes: bytes.to_vec(), lines, tokens }
    }

    /// How many tokens this line has, if it exists.
    pub fn width(&self, line: usize) -> Option<usize> {
        self.lines.get(line).map(|line| line.tokens.len())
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
        self.lines.get(line).map_or(self.bytes.len(), |line| line.start)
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
