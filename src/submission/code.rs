//! What can be told from a source file's text without a compiler.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::config::Language;
use crate::files;

/// More than any hand-written source file.
const MOST_BYTES_READ: usize = 4 << 20;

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
        Some(Self {
            interpreter: files::name(interpreter.as_ref()),
            arguments: words.map(str::to_owned).collect(),
        })
    }
}

/// Blanks out comments in the style of C, and string literals too unless they are to be kept.
pub fn without_comments(text: &[u8], keeps_strings: bool) -> Vec<u8> {
    static COMMENT_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s-u)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#)
            .expect("a valid pattern")
    });
    let replace = |found: &Captures<'_>| {
        if keeps_strings && !found[0].starts_with(b"/") { found[0].to_vec() } else { b" ".to_vec() }
    };
    COMMENT_OR_LITERAL.replace_all(text, replace).into_owned()
}

pub struct Code<'a> {
    language: &'a Language,
    text: Vec<u8>,
}

impl<'a> Code<'a> {
    /// An unreadable file reads as empty here. Building it reports the cause.
    pub fn read(path: &Path, language: &'a Language) -> Self {
        let mut text = files::without_bom(files::head(path, MOST_BYTES_READ).unwrap_or_default());
        // The languages that declare a main function are the ones with C's comments.
        if language.main.regex().is_some() {
            text = without_comments(&text, true);
        }
        Self { language, text }
    }

    /// `None` for a language in which any file can be run.
    pub fn has_main(&self) -> Option<bool> {
        Some(self.language.main.regex()?.is_match(&without_comments(&self.text, false)))
    }

    pub fn is_unit_test(&self) -> bool {
        self.language.tests.regex().is_some_and(|pattern| pattern.is_match(&self.text))
    }

    /// The text of each import, such as `lib/util.h` or `os, helper`.
    pub fn imports(&self) -> Vec<String> {
        // Where any word can be an import, as in Java, one inside a string is not.
        let is_quoted = |pattern: &&Regex| pattern.as_str().contains('"');
        let pattern = self.language.imports.regex();
        let bare = (self.language.main.regex().is_some()
            && !pattern.as_ref().is_some_and(is_quoted))
        .then(|| without_comments(&self.text, false));
        let found = pattern
            .into_iter()
            .flat_map(|pattern| pattern.captures_iter(bare.as_ref().unwrap_or(&self.text)));
        found
            .filter_map(|import| {
                Some(
                    String::from_utf8_lossy(import.iter().skip(1).flatten().next()?.as_bytes())
                        .into_owned(),
                )
            })
            .collect()
    }
}
