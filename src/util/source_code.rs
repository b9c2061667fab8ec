//! What can be told from a program's bytes without a compiler.

use super::files;

/// A script's first line: the interpreter's bare name and its arguments.
pub struct Shebang {
    pub interpreter: String,
    pub arguments: Vec<String>,
}

impl Shebang {
    pub fn of(text: &[u8]) -> Option<Self> {
        let line = text.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
        let mut words = str::from_utf8(line).ok()?.split_whitespace();
        let mut interpreter = words.next().filter(|word| !word.starts_with('['))?;
        if interpreter.ends_with("/env") {
            interpreter = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
        }
        let interpreter = files::name(interpreter.as_ref());
        Some(Self { interpreter, arguments: words.map(str::to_owned).collect() })
    }
}

/// Blanks out comments in the style of C, and string literals too unless they are to be kept.
pub fn without_comments(text: &[u8], keeps_strings: bool) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    // Remember a comment or string that never closes. Searching again would take quadratic time.
    let (mut has_comment_end, mut unclosed_until) = (true, 0);
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let length = match rest {
            [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] if has_comment_end => {
                let end = memchr::memmem::find(inside, b"*/");
                has_comment_end = end.is_some();
                end.map(|end| end + 4)
            }
            [b'"', ..] if at >= unclosed_until => {
                string_length(rest).map_err(|searched| unclosed_until = at + searched).ok()
            }
            [b'\'', b'\\', _, b'\'', ..] => Some(4),
            [b'\'', inside, b'\'', ..] if !b"'\\\n".contains(inside) => Some(3),
            _ => None,
        };
        match length {
            Some(length) if keeps_strings && rest[0] != b'/' => kept.extend(&rest[..length]),
            Some(_) => kept.push(b' '),
            None => kept.push(rest[0]),
        }
        at += length.unwrap_or(1);
    }
    kept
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

/// Whether the bytes start a file that this system can execute as it is.
pub fn is_native_executable(head: &[u8]) -> bool {
    if cfg!(target_vendor = "apple") {
        is_mach_o(head)
    } else {
        // Type 1 is an object file, which must be linked first.
        head.starts_with(b"\x7fELF") && head.get(16) != Some(&1)
    }
}

pub fn is_mach_o(head: &[u8]) -> bool {
    let magic_numbers = [b"\xCF\xFA\xED\xFE", b"\xCE\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];
    magic_numbers.iter().any(|magic| head.starts_with(*magic))
}
