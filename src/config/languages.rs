//! What a language is: the built-in table, and the changes that `[languages.NAME]` makes to it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use regex::bytes::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};

use super::units::{Amount, Label, Size};
use crate::text;

const COMPILE_PLACEHOLDERS: &[&str] =
    &["sources", "siblings", "header_dirs", "main", "exe", "dir", "config_dir"];
const RUN_PLACEHOLDERS: &[&str] = &[
    "main",
    "exe",
    "dir",
    "config_dir",
    "main_class",
    "interpreter",
    "memory_mib",
    "heap_mib",
    "stack_mib",
    "stack_kib",
];

/// A command: a list of words, or one string that is split as a shell would, and never run by one.
#[derive(Clone, Debug, Default)]
pub struct Words(pub Vec<String>);

impl Words {
    pub fn mentions(&self, placeholder: &str) -> bool {
        self.0.iter().any(|word| word.contains(placeholder))
    }

    /// The command to look for on `PATH`, unless a placeholder stands first.
    pub fn tool(&self) -> Option<&str> {
        self.0.first().map(String::as_str).filter(|word| !word.starts_with('{'))
    }

    fn check_placeholders(&self, key: &str, known: &[&str]) -> Result<()> {
        // `${name}` belongs to a shell.
        let openings = self
            .0
            .iter()
            .flat_map(|word| word.match_indices('{').map(move |(at, _)| word.split_at(at)));
        for (_, rest) in openings.filter(|(before, _)| !before.ends_with('$')) {
            let Some((name, _)) = rest[1..].split_once('}') else { continue };
            let is_a_name =
                !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            if is_a_name && !known.contains(&name) {
                bail!(
                    "`{key}` has no placeholder {{{name}}}; {}",
                    text::suggestion(name, known.iter().copied())
                );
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
                std::iter::from_fn(|| list.next_element::<Label>().transpose())
                    .map(|word| word.map(|word| word.0))
                    .collect::<Result<_, _>>()
                    .map(Words)
            }
        }

        deserializer.deserialize_any(StringOrList)
    }
}

/// A regular expression, compiled when first used, since most runs use no more than one language.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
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
        /// docs/languages.md explains the keys.
        #[derive(Clone, Debug, Default)]
        pub struct Language {
            pub id: String,
            $(pub $key: $type,)*
        }

        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, default, expecting = "a table")]
        pub struct LanguageTable {
            $($(#[$about])* $key: Option<$type>,)*
        }

        impl Language {
            fn apply(&mut self, table: LanguageTable) {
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
    /// The file endings that mean this language.
    extensions: Vec<String>,
    /// The endings of files that its programs import.
    companions: Vec<String>,
    /// Other endings that its compiler takes.
    also_compiles: Vec<String>,
    /// If all else fails, the words that give it those files, as {sources}, in their own language.
    also_apart: Words,
    /// The names on a `#!` line that mean this language.
    interpreters: Vec<String>,
    /// The file names, such as `Makefile`, that mean this language.
    markers: Vec<String>,
    /// The command that builds, with placeholders such as {sources} and {exe}; "" skips the step.
    compile: Words,
    /// The command that runs, with placeholders such as {exe} or {main}.
    run: Words,
    /// A command whose output is part of the cache key.
    version: Words,
    /// A command that prints the toolchain's folders, one a line.
    home: Words,
    /// Paths that its tools need; the last part may hold `*`.
    read: Vec<String>,
    /// Environment variables, added to the built-in ones.
    env: BTreeMap<String, String>,
    /// Finds a main function.
    main: Pattern,
    /// Finds an import, as group 1.
    imports: Pattern,
    /// Finds a unit test.
    tests: Pattern,
    /// Finds the name that a file must have, as group 1.
    file_name: Pattern,
    /// A fixed name for the main file.
    main_file: String,
    /// Finds that a main file cannot be started directly.
    needs_launcher: Pattern,
    /// The source that then runs in its place, from a file with its name plus `.start`.
    launcher: String,
    /// Whether an imported file with a main function is still compiled.
    several_mains: bool,
    /// Multiplies each time limit; from 0.01 to 1000.
    time_factor: Option<Amount>,
    /// Added to each memory limit.
    extra_memory: Option<Size>,
    /// Texts on standard error that make a failed run MLE.
    out_of_memory: Vec<String>,
    /// Texts that make a failed build an ERROR.
    missing_tool: Vec<String>,
    /// Texts that make a checker's exit status 1 an ERROR.
    uncaught: Vec<String>,
    /// Whether sources in a legacy encoding are converted.
    needs_utf8: bool,
    /// The header to precompile, for GCC.
    precompile: String,
    /// What messages tell the user to install.
    install: String,
    /// The source of a program that prints `hello`; "" turns that test off.
    hello: String,
}

impl Language {
    pub fn time_factor(&self) -> f64 {
        self.time_factor.map_or(1.0, |factor| factor.0)
    }

    pub fn extra_memory_bytes(&self) -> u64 {
        self.extra_memory.map_or(0, |size| size.0)
    }

    /// Differs between two languages that would build or run the same files differently.
    pub fn identity(&self) -> String {
        format!(
            "{:?}",
            (
                &self.id,
                &self.compile,
                &self.run,
                &self.env,
                &self.read,
                &self.out_of_memory,
                &self.also_apart
            )
        )
    }

    pub fn compiles(&self, ending: &str) -> bool {
        self.extensions.iter().chain(&self.also_compiles).any(|known| known == ending)
    }

    /// Whether a file with this ending can be part of a program in this language.
    pub fn uses(&self, ending: &str) -> bool {
        self.compiles(ending) || self.companions.iter().any(|known| known == ending)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.run.0.is_empty(), "a language needs `run`, such as run = \"ruby {{main}}\"");
        ensure!(
            (0.01..=1000.0).contains(&self.time_factor()),
            "`time_factor` must be from 0.01 to 1000"
        );
        self.compile.check_placeholders("compile", COMPILE_PLACEHOLDERS)?;
        self.also_apart.check_placeholders("also_apart", &["sources"])?;
        self.run.check_placeholders("run", RUN_PLACEHOLDERS)?;
        for (key, pattern) in [
            ("main", &self.main),
            ("imports", &self.imports),
            ("tests", &self.tests),
            ("file_name", &self.file_name),
            ("needs_launcher", &self.needs_launcher),
        ] {
            ensure!(
                pattern.source.is_empty() || pattern.regex().is_some(),
                "`{key}` is not a regular expression"
            );
        }
        Ok(())
    }
}

/// Those that the config names come first, so they win an ending that two claim.
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    pub(super) fn built_in() -> Result<Self> {
        let tables: BTreeMap<String, LanguageTable> =
            toml::from_str(include_str!("languages.toml"))?;
        let build = |(id, table)| {
            let mut language = Language { id, ..Language::default() };
            language.apply(table);
            Arc::new(language)
        };
        Ok(Self(tables.into_iter().map(build).collect()))
    }

    pub(super) fn change(
        &mut self,
        id: &str,
        mut table: LanguageTable,
        config_folder: &Path,
    ) -> Result<()> {
        let mut language = match self.0.iter().position(|known| known.id == id) {
            Some(index) => Arc::unwrap_or_clone(self.0.remove(index)),
            None if table.run.is_some()
                && (table.extensions.is_some() || table.markers.is_some()) =>
            {
                Language { id: id.to_owned(), name: id.to_owned(), ..Language::default() }
            }
            None => bail!(
                "a new language needs `extensions` and `run`; to change a built-in one, {}",
                text::suggestion(id, self.0.iter().map(|known| known.id.as_str()))
            ),
        };
        if let Some(added) = &mut table.env {
            *added = language.env.clone().into_iter().chain(std::mem::take(added)).collect();
        }
        let is_another_tool = |new: &Option<Words>, old: &Words| {
            new.as_ref().is_some_and(|new| new.tool() != old.tool())
        };
        if is_another_tool(&table.compile, &language.compile)
            || is_another_tool(&table.run, &language.run)
        {
            language.install.clear();
        }
        language.apply(table);
        language.check()?;
        let endings =
            [&mut language.extensions, &mut language.companions, &mut language.also_compiles];
        for ending in endings.into_iter().flatten() {
            *ending = ending.trim_start_matches(['*', '.']).to_lowercase();
        }
        let words = [&mut language.compile.0, &mut language.run.0, &mut language.read];
        for word in words.into_iter().flatten() {
            *word = word.replace("{config_dir}", &config_folder.to_string_lossy());
        }
        self.0.insert(0, Arc::new(language));
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    fn find(&self, is_it: impl Fn(&Language) -> bool) -> Option<&Arc<Language>> {
        self.iter().find(|language| is_it(language))
    }

    pub fn by_id(&self, id: &str) -> Option<&Arc<Language>> {
        self.find(|language| language.id == id)
    }

    pub fn by_ending(&self, ending: &str) -> Option<&Arc<Language>> {
        self.find(|language| language.extensions.iter().any(|known| known == ending))
    }

    pub fn by_marker(&self, file_name: &str) -> Option<&Arc<Language>> {
        self.find(|language| language.markers.iter().any(|known| known == file_name))
    }

    /// A version at the end of the name, as in `python3.11`, is ignored.
    pub fn by_interpreter(&self, interpreter: &str) -> Option<&Arc<Language>> {
        let bare = interpreter.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        self.find(|language| {
            language.interpreters.iter().any(|known| known == interpreter || known == bare)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_languages_pass_the_checks_that_users_tables_must() {
        for language in Languages::built_in().unwrap().iter() {
            assert_eq!(
                language.check().map_err(|error| error.to_string()),
                Ok(()),
                "{}",
                language.id
            );
        }
    }
}
