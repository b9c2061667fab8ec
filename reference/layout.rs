//! The white space and encoding rules that a validator adds to a problem's grammar.

/// Checks that a line is ASCII tokens with one space between them and an LF at the end. If not,
/// returns what was expected and what was found.
pub fn fault(line: &[u8]) -> Option<(&'static str, String)> {
    if let Some(column) = line.iter().position(|byte| !matches!(byte, b' '..=b'~' | b'\n')) {
        return Some(match line[column..] {
            [0xef, 0xbb, 0xbf, ..] => ("ASCII text", "a byte order mark".into()),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("ASCII text", "UTF-16".into()),
            [b'\r', ..] => ("LF alone as the line ending", "a carriage return".into()),
            [b'\t', ..] => ("one space between tokens", "a tab".into()),
            _ => (
                "printable ASCII",
                format!("the byte {:#04x} in column {}", line[column], column + 1),
            ),
        });
    }
    let (expected, found) = match line {
        [b'\n'] => ("no blank lines", "one"),
        [b' ', ..] => ("no space at the start of a line", "one"),
        [.., b' ', b'\n'] => ("no space at the end of a line", "one"),
        _ if line.windows(2).any(|pair| pair == b"  ") => ("one space between tokens", "more"),
        [.., b'\n'] => return None,
        _ => ("a newline after the last line", "the end of the input"),
    };
    Some((expected, found.into()))
}

#[cfg(test)]
mod tests {
    use super::super::input::check_layout as check;

    #[test]
    fn each_fault_is_named_with_its_line() {
        assert_eq!(check(b"1 2\n3\n"), Ok(()));
        for (input, line, message) in [
            (&b"\xef\xbb\xbf1\n"[..], 1, "ASCII text, found a byte order mark"),
            (b"\xff\xfe1\0\n\0", 1, "ASCII text, found UTF-16"),
            (b"1\n2\r\n", 2, "LF alone as the line ending, found a carriage return"),
            (b"1\t2\n", 1, "one space between tokens, found a tab"),
            (b"1\n2\xc2\xa03\n", 2, "printable ASCII, found the byte 0xc2 in column 2"),
            (b"1\n\n", 2, "no blank lines, found one"),
            (b" 1\n", 1, "no space at the start of a line, found one"),
            (b"1\n2 \n", 2, "no space at the end of a line, found one"),
            (b"1  2\n", 1, "one space between tokens, found more"),
            (b"1\n2", 2, "a newline after the last line, found the end of the input"),
        ] {
            let error = check(input).unwrap_err();
            assert_eq!(error.to_string(), format!("line {line}: expected {message}"));
        }
    }
}
