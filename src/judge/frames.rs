//! Finds the lines of code in a stack trace: a sanitizer's, Valgrind's, Python's, Java's or Node's.
//!
//! Only a number is taken from the text, since a program can print any text there, such as a hidden
//! input.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::CodeFile;

/// Each has a file's path and a line's number.
const FORMS: [&str; 5] = [
    r"^(?:\s*#\d+ 0x\w+ in|==\d+==\s+(?:at|by) 0x\w+:) .*?([^/(]+):(\d+)(?::\d+)?\)?$",
    r"([^\n]+?):(\d+):\d+: runtime error: ",
    r#"^\s*File "(.+)", line (\d+)"#,
    r"^\s*at [^/(]+\(([^():]+):(\d+)\)$",
    r"^\s*at (?:[^/]*)(/.+):(\d+):\d+\)?$",
];
/// Matches AddressSanitizer's report of an overflow whose innermost frame is `scanf`.
pub const SCANF_OVERFLOW: &str = r"Sanitizer: [\w-]+-buffer-overflow.*\n.*\n +#0 \S+ in \S*scanf";
/// A library may have a file of the same name as the student's.
const LIBRARY_FOLDERS: [&str; 3] = ["/lib/python", "/node_modules/", "node:"];

/// The path, which may have words before it, and the line.
pub fn frame(line: &str) -> Option<(&str, usize)> {
    static PATTERNS: LazyLock<[Regex; 5]> =
        LazyLock::new(|| FORMS.map(|form| Regex::new(form).expect("the pattern is valid")));
    let is_library = LIBRARY_FOLDERS.iter().any(|folder| line.contains(folder));
    let found =
        PATTERNS.iter().filter(|_| !is_library).find_map(|form| form.captures(line.trim_end()))?;
    Some((found.get(1)?.as_str(), found[2].parse().ok()?))
}

pub fn is_path_of(path: &str, name: &str) -> bool {
    let (path, name) = (path.to_lowercase(), name.to_lowercase());
    path.strip_suffix(&name).is_some_and(|before| before.is_empty() || before.ends_with([' ', '/']))
}

/// The frames that are in these files, in the order of the trace.
pub fn own_frames<'a>(
    trace: &str,
    code: &'a [CodeFile],
) -> impl Iterator<Item = (&'a CodeFile, usize)> {
    let own = |(path, line)| Some((code.iter().find(|file| is_path_of(path, &file.name))?, line));
    trace.lines().filter_map(frame).filter_map(own)
}
