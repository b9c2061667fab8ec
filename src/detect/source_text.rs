//! What can be told from a source file's text without a compiler.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::Language;
use crate::util::files;

/// More than any hand-written source file.
const MAX_BYTES_READ: usize = 4 << 20;

/// The `definition` of a language that gives none.
static COMMON_DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "def|function|local function|sub|class|module|package|end|require|require_relative|import|use|return";
    Regex::new(&format!(r"^(?:(?:{keywords})(?-u:\b)|#|--|//|[)\]}}]|1;)"))
        .expect("the pattern is valid")
});

pub struct SourceText<'a> {
    language: &'a Language,
    text: Vec<u8>,
}

impl<'a> SourceText<'a> {
    /// An unreadable file reads as empty here. Building it reports the cause.
    pub fn read(path: &Path, language: &'a Language) -> Self {
        let mut text = files::without_bom(files::head(path, MAX_BYTES_READ).unwrap_or_default());
        if language.main.regex().is_some() || !language.comments.is_empty() {
            text = language.comment_syntax().remove_from(&text, true);
        }
        Self { language, text }
    }

    /// `None` for a language in which any file can be run.
    pub fn has_main(&self) -> Option<bool> {
        let pattern = self.language.main.regex()?;
        Some(pattern.is_match(&self.code(pattern.as_str().contains(['"', '\'']))))
    }

    fn code(&self, keeps_strings: bool) -> Vec<u8> {
        self.language.comment_syntax().remove_from(&self.text, keeps_strings)
    }

    /// Whether it does nothing by itself: it has no main function, or only defines things.
    pub fn is_library(&self) -> bool {
        if let Some(has_main) = self.has_main() {
            return !has_main;
        }
        let definition = self.language.definition.regex().unwrap_or_else(|| &COMMON_DEFINITION);
        let is_unindented =
            |line: &&[u8]| line.first().is_some_and(|byte| !byte.is_ascii_whitespace());
        let mut lines = self.text.split(|&byte| byte == b'\n').filter(is_unindented);
        lines.all(|line| definition.is_match(line.trim_ascii_end()))
    }

    /// Whether the word stands in it, and not as a part of a longer one.
    pub fn has_word(&self, word: &str) -> bool {
        let is_in_a_word =
            |byte: Option<&u8>| byte.is_some_and(|&b| b.is_ascii_alphanumeric() || b == b'_');
        memchr::memmem::find_iter(&self.text, word).any(|at| {
            !is_in_a_word(self.text[..at].last()) && !is_in_a_word(self.text.get(at + word.len()))
        })
    }

    /// False if it has none of the words with which scripts read their input.
    pub fn may_read_input(&self) -> bool {
        let text = self.text.to_ascii_lowercase();
        let words = ["input", "stdin", "read", "open", "arg", "gets"];
        words.iter().any(|word| memchr::memmem::find(&text, word.as_bytes()).is_some())
    }

    pub fn is_unit_test(&self) -> bool {
        self.language.tests.regex().is_some_and(|pattern| pattern.is_match(&self.text))
    }

    /// The text of each import, such as `lib/util.h` or `os, helper`.
    pub fn imports(&self) -> Vec<String> {
        // Skip string literals, unless the import pattern matches quotes itself, as C's does.
        let Some(pattern) = self.language.imports.regex() else { return Vec::new() };
        let skips_strings =
            !self.language.comments.is_empty() && !pattern.as_str().contains(['"', '\'']);
        let bare = skips_strings.then(|| self.code(false));
        let imports = pattern.captures_iter(bare.as_ref().unwrap_or(&self.text));
        let names = imports.filter_map(|import| import.iter().skip(1).flatten().next());
        names.map(|name| String::from_utf8_lossy(name.as_bytes()).into_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use regex::bytes::Captures;

    use super::*;
    use crate::config::Config;
    use crate::reference::testing::{joined, seeded};
    use crate::util::{Shebang, without_comments};

    const PIECES: &[&str] = &["/", "*", "/*", "*/", "//", "\"", "'", "\\", "\n", "a", " ", "é"];

    fn with_code<T>(id: &str, text: &str, look: impl FnOnce(SourceText<'_>) -> T) -> T {
        static CONFIG: std::sync::LazyLock<Config> =
            std::sync::LazyLock::new(|| Config::without_file().unwrap());
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        look(SourceText::read(file.path(), CONFIG.languages.by_id(id).unwrap()))
    }

    /// A scan that starts afresh at each opening would take hours over these.
    #[test]
    fn openings_that_never_close_do_not_hold_the_scan_up() {
        for (start, piece) in [("", "/* \"\" "), ("\"", "'a' \\\"")] {
            let text = format!("{start}{}\nint main() {{}}", piece.repeat(100_000));
            assert_eq!(with_code("c", &text, |code| code.has_main()), Some(true));
        }
        let text = "import a(\n".repeat(20_000);
        assert_eq!(with_code("python", &text, |code| code.imports().len()), 20_000);
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn comments_and_literals_are_those_of_the_plain_definition(text in joined(PIECES, 16), keeps_strings: bool) {
            static PLAIN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
                Regex::new(r#"(?s-u)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#).unwrap()
            });
            let plain = PLAIN.replace_all(text.as_bytes(), |found: &Captures<'_>| {
                if keeps_strings && found[0][0] != b'/' { found[0].to_vec() } else { b" ".to_vec() }
            });
            prop_assert_eq!(without_comments(text.as_bytes(), keeps_strings), &*plain);
        }

        #[test]
        fn only_live_code_imports_or_declares(
            (id, import, main) in select(&[
                ("c", "#include \"Util\"", "int main(void)"),
                ("rust", "mod Util;", "fn main()"),
                ("java", "Util u;", "void main()"),
            ][..]),
            noise in "[a-z \"'\\\\é]{0,8}", imports: bool, has_main: bool, is_block: bool,
        ) {
            let line = |code, is_live| match (is_live, is_block) {
                (true, _) => format!("{code} // {noise}\n"),
                (false, true) => format!("/* {noise}\n{code} */\n"),
                (false, false) => format!("// {noise} {code}\n"),
            };
            let text = line(import, imports) + &line(main, has_main) + &format!("s = \"{main}\";");
            let found = with_code(id, &text, |code| (code.imports(), code.has_main()));
            prop_assert_eq!(found, (Vec::from_iter(imports.then(|| "Util".to_owned())), Some(has_main)));
        }

        #[test]
        fn a_first_line_gives_its_interpreter_and_arguments(
            start in select(&["/bin/", " /usr/local/bin/", "/usr/bin/env ", "/bin/env -S A=1 "][..]),
            name in "[a-d][a-z0-9.]{0,6}", arguments in prop::collection::vec("-[a-z]", 0..3),
            end in select(&["", "\n", "\r\n", " \nmore"][..]),
        ) {
            let found = Shebang::of(format!("#!{start}{name} {}{end}", arguments.join("\t")).as_bytes()).unwrap();
            prop_assert_eq!((found.interpreter, found.arguments), (name, arguments));
        }

        #[test]
        fn no_first_line_names_a_path(line in joined(&["/", "..", "env", " ", "-", "=", "é", "[", "\0"], 8)) {
            let found = Shebang::of(format!("#!{line}").as_bytes());
            prop_assert!(found.is_none_or(|found| !found.interpreter.contains('/')));
        }
    }
}
