//! Blanks out the comments and string literals of source code.

use memchr::{memchr, memmem};

/// Where a comment may open.
#[derive(Clone, Copy)]
enum CommentStart {
    Anywhere,
    AfterSpace,
    LineStart,
}

#[derive(Clone, Copy)]
struct Delimiters<'a> {
    open: &'a str,
    /// `None` for a comment that ends with its line.
    close: Option<&'a str>,
    start: CommentStart,
}

/// The comments of common languages, each only where it is unlikely to be an operator.
const COMMON: [(&str, Option<&str>, CommentStart); 11] = [
    ("/*", Some("*/"), CommentStart::LineStart),
    ("/* ", Some("*/"), CommentStart::AfterSpace),
    ("(* ", Some("*)"), CommentStart::LineStart),
    ("{-", Some("-}"), CommentStart::LineStart),
    ("--[[", Some("]]"), CommentStart::LineStart),
    ("//", None, CommentStart::AfterSpace),
    ("#", None, CommentStart::AfterSpace),
    ("--", None, CommentStart::AfterSpace),
    (";", None, CommentStart::LineStart),
    ("%", None, CommentStart::LineStart),
    ("! ", None, CommentStart::LineStart),
];

/// How a language writes its comments.
pub struct CommentSyntax<'a>(Vec<Delimiters<'a>>);

impl<'a> CommentSyntax<'a> {
    /// Each form is an opening such as `#`, or an opening and its end, such as `/* */`.
    pub fn declared(forms: impl IntoIterator<Item = &'a str>) -> Self {
        let parse = |form: &'a str| {
            let mut words = form.split_whitespace();
            let (open, close) = (words.next()?, words.next());
            Some(Delimiters { open, close, start: CommentStart::Anywhere })
        };
        let mut all: Vec<_> = forms.into_iter().filter_map(parse).collect();
        // Lua's `--[[` must be tried before its `--`.
        all.sort_by_key(|one| std::cmp::Reverse(one.open.len()));
        Self(all)
    }

    /// For a language that declares none. `is_code` names the openings that mean something else in it.
    pub fn common(is_code: impl Fn(&str) -> bool) -> Self {
        let all = COMMON.map(|(open, close, start)| Delimiters { open, close, start });
        Self(all.into_iter().filter(|one| !is_code(one.open)).collect())
    }

    /// Blanks out comments, and string literals too unless they are to be kept.
    pub fn remove_from(&self, text: &[u8], keeps_strings: bool) -> Vec<u8> {
        let mut kept = Vec::with_capacity(text.len());
        // Forget a comment or string that never closes. Searching again would take quadratic time.
        let (mut forms, mut unclosed_until) = (self.0.clone(), 0);
        let (mut at, mut is_line_start) = (0, true);
        while at < text.len() {
            let rest = &text[at..];
            let opens = |form: &Delimiters| {
                rest.starts_with(form.open.as_bytes())
                    && match form.start {
                        CommentStart::Anywhere => true,
                        CommentStart::AfterSpace => at == 0 || text[at - 1].is_ascii_whitespace(),
                        CommentStart::LineStart => is_line_start,
                    }
            };
            if let Some(index) = forms.iter().position(opens) {
                match forms[index].comment_length(rest) {
                    Some(length) => {
                        kept.push(b' ');
                        at += length;
                    }
                    None => drop(forms.remove(index)),
                }
                continue;
            }
            let literal = match rest {
                [b'"', ..] if at >= unclosed_until => {
                    string_length(rest).map_err(|searched| unclosed_until = at + searched).ok()
                }
                [b'\'', b'\\', _, b'\'', ..] => Some(4),
                [b'\'', inside, b'\'', ..] if !b"'\\\n".contains(inside) => Some(3),
                _ => None,
            };
            match literal {
                Some(length) if keeps_strings => kept.extend(&rest[..length]),
                Some(_) => kept.push(b' '),
                None => kept.push(rest[0]),
            }
            is_line_start = rest[0] == b'\n' || (is_line_start && rest[0].is_ascii_whitespace());
            at += literal.unwrap_or(1);
        }
        kept
    }
}

impl Delimiters<'_> {
    /// The length of the comment that opens `text`, if it ends.
    fn comment_length(&self, text: &[u8]) -> Option<usize> {
        let Some(close) = self.close else {
            return Some(memchr(b'\n', text).unwrap_or(text.len()));
        };
        let end = memmem::find(&text[self.open.len()..], close.as_bytes())?;
        Some(self.open.len() + end + close.len())
    }
}

/// Blanks out comments in the style of C, and string literals too unless they are to be kept.
pub fn without_comments(text: &[u8], keeps_strings: bool) -> Vec<u8> {
    CommentSyntax::declared(["//", "/* */"]).remove_from(text, keeps_strings)
}

/// The length of the string literal at the start of `text`. If it is not closed on its line, the
/// error is where the search stopped.
fn string_length(text: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        match text.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\n') | None => return Err(at),
            Some(b'\\') => at += 2,
            Some(_) => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(syntax: &CommentSyntax, text: &str) -> String {
        String::from_utf8(syntax.remove_from(text.as_bytes(), true)).unwrap()
    }

    #[test]
    fn declared_comments_are_the_only_ones() {
        let lua = CommentSyntax::declared(["--", "--[[ ]]", " "]);
        assert_eq!(code(&lua, "a // b --c\n--[[d\ne]]f \"--\""), "a // b  \n f \"--\"");
    }

    #[test]
    fn common_comments_leave_operators_and_paths_alone() {
        let common = CommentSyntax::common(|open| open == "--");
        let kept = "ls a/*\nmain a//b $# 5 % 2; x */\n-- y";
        assert_eq!(code(&common, kept), kept);
        assert_eq!(code(&common, "#a\n ; b\nc // d\n/*e\nf*/g"), " \n  \nc  \n g");
    }
}
