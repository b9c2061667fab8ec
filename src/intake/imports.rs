//! Tells from a file's text, in any language, whether it imports another of the student's files.

use std::io::Read;

use crate::util::files;

/// Only this much of a file is read. Imports come early, and receipts are short.
const MAX_READ_BYTES: u64 = 1 << 20;
/// What comes before an imported name, as in `#include "util.h"` and `from util import add`.
const BEFORE_AN_IMPORT: [&str; 7] = ["\"", "'", "<", "/", "import ", "from ", "mod "];

/// The text at the start of a file. A fault in reading it is reported when the file is unpacked.
pub fn read_start(content: impl Read) -> String {
    let mut bytes = Vec::new();
    let _ = content.take(MAX_READ_BYTES).read_to_end(&mut bytes);
    files::decode(&bytes).text.into()
}

pub fn imports(source: &str, file: &str) -> bool {
    let stem = files::stem(file.as_ref());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    // Java uses a class without importing it.
    let is_class = files::extension(file.as_ref()) == "java";
    source.match_indices(&stem).any(|(at, _)| {
        let (before, after) = (&source[..at], &source[at + stem.len()..]);
        let line = || before.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_listed = before.ends_with(", ") && line().starts_with("import ");
        let is_imported = is_listed || BEFORE_AN_IMPORT.iter().any(|word| before.ends_with(word));
        !after.starts_with(is_word) && (is_imported || (is_class && !before.ends_with(is_word)))
    })
}
