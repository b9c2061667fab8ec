//! How to recognise, build and run the programs of one language.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use regex::bytes::Regex;
use schemars::JsonSchema;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::units::{Amount, Size, StringOrNumber};
use crate::util::{CommentSyntax, files, text};

const COMPILE_PLACEHOLDERS: &str =
    "sources siblings header_dirs main exe dir config_dir make_args edition";
const RUN_PLACEHOLDERS: &str =
    "main exe dir config_dir main_class interpreter memory_mib heap_mib stack_mib stack_kib";

/// A command: a list of words, or one string that is split as a shell would, and never run by one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Words(pub Vec<String>);

impl Words {
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self(words.into_iter().map(str::to_owned).collect())
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.0.iter().any(|word| word.contains(placeholder))
    }

    pub fn asks_for_a_sanitizer(&self) -> bool {
        self.mentions("-fsanitize=")
    }

    /// The command to look for on `PATH`, unless the first word is a placeholder.
    pub fn tool(&self) -> Option<&str> {
        self.0.first().map(String::as_str).filter(|word| !word.starts_with('{'))
    }

    /// `known` lists the allowed names, with spaces between them.
    pub fn check_placeholders(&self, key: &str, known: &str) -> Result<()> {
        let splits =
            self.0.iter().flat_map(|word| word.match_indices('{').map(|(at, _)| word.split_at(at)));
        // `${name}` belongs to a shell.
        for (_, rest) in splits.filter(|(before, _)| !before.ends_with('$')) {
            let Some((name, _)) = rest[1..].split_once('}') else { continue };
            let is_a_name = name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            if is_a_name && !name.is_empty() && !known.split(' ').any(|known| known == name) {
                let fix = text::suggestion(name, known.split(' '));
                bail!("`{key}` has no placeholder {{{name}}}; {fix}");
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct StringOrList;

        impl<'de> Visitor<'de> for StringOrList {
            type Value = Words;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string or a list of strings")
            }

            fn visit_str<E: Error>(self, line: &str) -> Result<Words, E> {
                shell_words::split(line).map(Words).map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Words, A::Error> {
                let labels =
                    std::iter::from_fn(|| list.next_element::<StringOrNumber>().transpose());
                labels.map(|label| Ok(label?.0)).collect::<Result<_, _>>().map(Words)
            }
        }

        deserializer.deserialize_any(StringOrList)
    }
}

/// A regular expression, compiled when first used, since most runs use no more than one language.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Pattern {
    /// `None` if the language has no such pattern.
    pub fn regex(&self) -> Option<&Regex> {
        let compile = || Regex::new(&self.source).ok().filter(|_| !self.source.is_empty());
        self.compiled.get_or_init(compile).as_ref()
    }
}

/// Declares each key once, for the finished language and for the table that changes it.
macro_rules! language_keys {
    ($($(#[$about:meta])* $key:ident: $type:ty,)*) => {
        /// `LanguageTable` explains the keys.
        #[derive(Clone, Debug, Default, Serialize)]
        pub struct Language {
            pub id: String,
            /// The config has replaced `compile` or `run`, which may then bring a main function.
            #[serde(skip)]
            pub has_own_commands: bool,
            /// It is one of `more_languages.toml`.
            #[serde(skip)]
            pub is_optional: bool,
            /// More tools to look for, such as a linter.
            pub other_tools: Vec<String>,
            $(pub $key: $type,)*
        }

        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, default, expecting = "a table")]
        pub struct LanguageTable {
            $($(#[$about])* pub $key: Option<$type>,)*
        }

        impl Language {
            pub fn apply(&mut self, table: LanguageTable) {
                $(if let Some(value) = table.$key {
                    self.$key = value;
                })*
            }
        }
    };
}

language_keys! {
    /// What messages call it.
    name: String,
    /// The file extensions that mean this language.
    extensions: Vec<String>,
    /// The extensions of other files that its programs import.
    companions: Vec<String>,
    /// The extensions of other files that its compiler takes.
    also_compiles: Vec<String>,
    /// Flags for a last attempt, which compiles the `.c` files of a C++ program as C.
    also_apart: Words,
    /// The names on a `#!` line that mean this language.
    interpreters: Vec<String>,
    /// The file names, such as `Makefile`, that mean this language.
    markers: Vec<String>,
    /// The command that builds a program. "" skips the step.
    compile: Words,
    /// The command that runs a program.
    run: Words,
    /// The command that replaces `run` under `typing`. It must start with the same tool.
    terminal_run: Words,
    /// A command that prints the version, so that programs are built again when it changes. {tool} is the first word of `compile`, or else of `run`.
    version: Words,
    /// A command that prints the toolchain's folders, one on each line. A tool in the first folder's bin/ is used in place of a shim.
    home: Words,
    /// More paths that its tools need to read. The last part of a path may hold `*`.
    read: Vec<String>,
    /// Environment variables, added to the built-in ones.
    env: BTreeMap<String, String>,
    /// How comments start, or start and end. `main`, `imports` and `tests` do not look inside them.
    comments: Vec<String>,
    /// A regular expression for the comments and strings that `forbid` and `require` ignore. Where a group named `template` matches, as for an f-string, text inside braces still counts as code.
    not_code: Pattern,
    /// Flags that turn warnings on, for the `warnings` rule. They are left out if `compile` chooses warnings already.
    warning_flags: Words,
    /// A regular expression that finds a compiler's warning, with the groups `file`, `line` and `text`.
    warning: Pattern,
    /// Flags for the `memory` rule's build.
    memory_flags: Words,
    /// A regular expression for an unindented line that only defines something. A script of such lines is a library.
    definition: Pattern,
    /// A regular expression that finds a main function.
    main: Pattern,
    /// A regular expression whose first group is what a file imports.
    imports: Pattern,
    /// A regular expression that finds a unit test.
    tests: Pattern,
    /// A regular expression whose first group is the name that a file must have, such as Java's public class.
    file_name: Pattern,
    /// A fixed name for the main file.
    main_file: String,
    /// A regular expression. If the main file matches it, `launcher` runs instead.
    needs_launcher: Pattern,
    /// The source of a program that starts the main file. It is saved under that file's name plus `.start`.
    launcher: String,
    /// Whether several compiled files may each have a main function, as in Java.
    several_mains: bool,
    /// Each time limit is multiplied by this, from 0.01 to 1000.
    time_factor: Option<Amount>,
    /// This is added to each memory limit.
    extra_memory: Option<Size>,
    /// Texts on standard error that turn a failed run into `MLE`.
    out_of_memory: Vec<String>,
    /// Texts that turn a failed build into `ERROR`, unless the student's files hold them too.
    missing_tool: Vec<String>,
    /// Texts that show an uncaught exception. They turn a checker's exit status 1 into `ERROR`, unless the student's output holds them too.
    uncaught: Vec<String>,
    /// Whether a source in a legacy encoding is converted to UTF-8.
    needs_utf8: bool,
    /// A regular expression that finds a source's own statement of its encoding. Such a source is not converted.
    declares_encoding: Pattern,
    /// The standard headers that may be precompiled, for GCC.
    precompile: Words,
    /// What messages tell the user to install.
    install: String,
    /// The source of a program that prints `hello`, to test the toolchain with. "" turns that test off.
    hello: String,
}

impl Language {
    pub fn time_factor(&self) -> f64 {
        self.time_factor.map_or(1.0, |factor| factor.0)
    }

    pub fn extra_memory_bytes(&self) -> u64 {
        self.extra_memory.map_or(0, |size| size.0)
    }

    pub fn compiles(&self, extension: &str) -> bool {
        self.extensions.iter().chain(&self.also_compiles).any(|known| known == extension)
    }

    /// Whether a file with this extension can be part of a program in this language.
    pub fn uses(&self, extension: &str) -> bool {
        self.compiles(extension) || self.companions.iter().any(|known| known == extension)
    }

    /// Whether its programs are C or C++, as those that a Makefile builds are taken to be.
    pub fn is_native(&self) -> bool {
        !self.memory_flags.0.is_empty() || !self.markers.is_empty()
    }

    pub fn is_installed(&self) -> bool {
        [&self.compile, &self.run]
            .into_iter()
            .filter_map(Words::tool)
            .all(|tool| files::find_on_path(tool).is_some())
    }

    /// Whether its programs run from their source.
    pub fn is_script(&self) -> bool {
        self.run.mentions("{main}") || self.compile.0.is_empty()
    }

    /// Whether its compiler is given a list of files, and not only the main one.
    pub fn takes_several_files(&self) -> bool {
        self.compile.mentions("{sources}") || self.compile.mentions("{siblings}")
    }

    /// They go last, where a linker needs its libraries. Go takes none after its files.
    pub fn with_flags(&self, flags: &[String]) -> Self {
        let mut changed = self.clone();
        let words = &mut changed.compile.0;
        let end = words.len() - usize::from(words.last().is_some_and(|it| it == "{siblings}"));
        words.splice(end..end, flags.iter().cloned());
        if Words(flags.to_vec()).asks_for_a_sanitizer() {
            changed.allow_leak_checks();
        }
        changed
    }

    /// The sources that its commands name by their full paths, such as a driver.
    pub fn staff_sources(&self) -> impl Iterator<Item = &String> {
        let is_source = |word: &&String| {
            word.starts_with('/') && self.compiles(&files::extension(word.as_ref()))
        };
        self.compile.0.iter().chain(&self.run.0).filter(is_source)
    }

    pub fn without_staff_sources(&self) -> Self {
        let mut plain = self.clone();
        for Words(words) in [&mut plain.compile, &mut plain.run] {
            words.retain(|word| self.staff_sources().all(|source| source != word));
        }
        plain
    }

    /// The built-in languages turn leak checks off, lest a student's own Makefile fail a program.
    /// They spell it `no`, so that a config's `detect_leaks=0` stays.
    pub fn allow_leak_checks(&mut self) {
        self.env.retain(|name, value| name != "ASAN_OPTIONS" || value != "detect_leaks=no");
    }

    /// Without `comments`, the common forms count, but for those that its patterns look for.
    pub fn comment_syntax(&self) -> CommentSyntax<'_> {
        if !self.comments.is_empty() {
            return CommentSyntax::declared(self.comments.iter().map(String::as_str));
        }
        let patterns = [&self.main, &self.imports, &self.tests, &self.file_name];
        CommentSyntax::common(|open| patterns.iter().any(|one| one.source.contains(open)))
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.run.0.is_empty(), "a language needs `run`, such as run = \"ruby {{main}}\"");
        let factor = self.time_factor();
        ensure!((0.01..=1000.0).contains(&factor), "`time_factor` must be from 0.01 to 1000");
        self.compile.check_placeholders("compile", COMPILE_PLACEHOLDERS)?;
        self.also_apart.check_placeholders("also_apart", "sources")?;
        self.run.check_placeholders("run", RUN_PLACEHOLDERS)?;
        self.terminal_run.check_placeholders("terminal_run", RUN_PLACEHOLDERS)?;
        let is_a_form = |form: &String| matches!(form.split_whitespace().count(), 1 | 2);
        ensure!(
            self.comments.iter().all(is_a_form),
            "each of `comments` is an opening such as \"#\", or an opening and its end such as \"/* */\""
        );
        for (key, pattern) in [
            ("definition", &self.definition),
            ("not_code", &self.not_code),
            ("warning", &self.warning),
            ("main", &self.main),
            ("imports", &self.imports),
            ("tests", &self.tests),
            ("file_name", &self.file_name),
            ("needs_launcher", &self.needs_launcher),
            ("declares_encoding", &self.declares_encoding),
        ] {
            let is_valid = pattern.source.is_empty() || pattern.regex().is_some();
            ensure!(is_valid, "`{key}` is not a regular expression");
        }
        Ok(())
    }
}
