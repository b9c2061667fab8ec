//! The built-in languages, and the changes that `[languages.NAME]` makes to them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::model::{Language, LanguageTable, Words};
use crate::util::text;

/// Languages from the config come first, so they win if two have the same extension.
#[derive(Default)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    pub(super) fn built_in() -> Result<Self> {
        let mut languages = Self::parse(include_str!("languages.toml"))?;
        let more: BTreeMap<String, LanguageTable> =
            toml::from_str(include_str!("more_languages.toml"))?;
        for (id, table) in more {
            let like =
                languages.by_id("python").filter(|_| id == "pypy").map(|it| Language::clone(it));
            let mut language = Language { id, is_optional: true, ..like.unwrap_or_default() };
            language.apply(table);
            language
                .terminal_run
                .0
                .iter_mut()
                .take(1)
                .for_each(|tool| tool.clone_from(&language.run.0[0]));
            languages.0.push(Arc::new(language));
        }
        Ok(languages)
    }

    /// The built-in languages of the first release.
    pub(super) fn legacy() -> Result<Self> {
        Self::parse(include_str!("legacy_languages.toml"))
    }

    fn parse(file: &str) -> Result<Self> {
        let tables: BTreeMap<_, LanguageTable> = toml::from_str(file)?;
        let build = |(id, table)| {
            let mut language = Language { id, ..Language::default() };
            language.apply(table);
            Arc::new(language)
        };
        Ok(Self(tables.into_iter().map(build).collect()))
    }

    /// `root` is the config's folder.
    pub(super) fn apply(&mut self, id: &str, mut table: LanguageTable, root: &Path) -> Result<()> {
        let is_recognisable = table.extensions.is_some() || table.markers.is_some();
        if is_recognisable && table.run.is_some() {
            self.0.retain(|known| known.id != id || !known.is_optional);
        }
        let mut language = match self.0.iter().position(|known| known.id == id) {
            Some(index) => Arc::unwrap_or_clone(self.0.remove(index)),
            None if is_recognisable && table.run.is_some() => {
                Language { id: id.to_owned(), name: id.to_owned(), ..Language::default() }
            }
            None => bail!(
                "a new language needs `extensions` and `run`; to change a built-in one, {}",
                text::suggestion(id, self.0.iter().map(|known| known.id.as_str()))
            ),
        };
        if table.compile.as_ref().is_some_and(Words::asks_for_a_sanitizer) {
            language.allow_leak_checks();
        }
        if let Some(added) = &mut table.env {
            *added = language.env.clone().into_iter().chain(std::mem::take(added)).collect();
        }
        let commands = [(&table.compile, &language.compile), (&table.run, &language.run)];
        // If the table picks another tool, the built-in advice on what to install is wrong.
        if commands.iter().any(|(new, old)| new.iter().any(|new| new.tool() != old.tool())) {
            language.install.clear();
        }
        if table.run.is_some() {
            language.terminal_run.0.clear();
        }
        language.has_own_commands |= table.compile.is_some() || table.run.is_some();
        language.apply(table);
        language.check()?;
        let extensions =
            [&mut language.extensions, &mut language.companions, &mut language.also_compiles];
        for extension in extensions.into_iter().flatten() {
            *extension = extension.trim_start_matches(['*', '.']).to_lowercase();
        }
        let words = [&mut language.compile.0, &mut language.run.0, &mut language.read];
        for word in words.into_iter().flatten() {
            *word = word.replace("{config_dir}", &root.to_string_lossy());
        }
        self.0.insert(0, Arc::new(language));
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    pub fn by_id(&self, id: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.id == id)
    }

    /// PyPy under Python's id and time factor, to run Python programs in its place.
    pub fn pypy_as_python(&self) -> Option<Language> {
        let (python, pypy) =
            (self.by_id("python")?, self.by_id("pypy").filter(|it| it.is_optional)?);
        Some(Language {
            id: python.id.clone(),
            time_factor: python.time_factor,
            ..Language::clone(pypy)
        })
    }

    pub fn by_extension(&self, extension: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.extensions.iter().any(|known| known == extension))
    }

    pub fn by_marker(&self, file_name: &str) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.markers.iter().any(|known| known == file_name))
    }

    /// A version at the end of the name, as in `python3.11`, is ignored.
    pub fn by_interpreter(&self, interpreter: &str) -> Option<&Arc<Language>> {
        let bare = interpreter.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_its_name = |known: &String| known == interpreter || known == bare;
        self.iter().find(|language| language.interpreters.iter().any(is_its_name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_languages_pass_the_checks_that_users_tables_must() {
        for language in Languages::built_in().unwrap().iter() {
            let outcome = language.check().map_err(|error| error.to_string());
            assert_eq!(outcome, Ok(()), "{}", language.id);
        }
    }
}
