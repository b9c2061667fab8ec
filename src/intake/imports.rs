//! Tells from a file's text, in any language, whether it imports another of the student's files.

use std::io::Read;

use crate::util::files;

/// Imports come early, so only this much of a file is searched.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
/// What comes before an imported name, as in `#include "util.h"` and `from util import add`.
const BEFORE_AN_IMPORT: [&str; 7] = ["\"", "'", "<", "/", "import ", "from ", "mod "];

pub struct FileStart(pub String);

impl FileStart {
    /// A file that cannot be read imports nothing. Its fault is reported when it is unpacked.
    pub fn read(content: impl Read) -> Self {
        let mut bytes = Vec::new();
        let _ = content.take(MAX_SEARCHED_BYTES).read_to_end(&mut bytes);
        Self(files::decode(&bytes).text.into())
    }

    pub fn imports(&self, file: &str) -> bool {
        let stem = files::stem(file.as_ref());
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        // Java uses a class without importing it.
        let is_class = files::extension(file.as_ref()) == "java";
        self.0.match_indices(&stem).any(|(at, _)| {
            let (before, after) = (&self.0[..at], &self.0[at + stem.len()..]);
            let line = || before.rsplit('\n').next().unwrap_or_default().trim_start();
            let is_listed = before.ends_with(", ") && line().starts_with("import ");
            let is_imported =
                is_listed || BEFORE_AN_IMPORT.iter().any(|word| before.ends_with(word));
            !after.starts_with(is_word) && (is_imported || (is_class && !before.ends_with(is_word)))
        })
    }
}
