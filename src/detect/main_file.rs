//! Finds the file that a program starts from.

use super::file_set::FileSet;
use super::inventory::{Item, Role};
use crate::util::files;
use crate::util::text::words;

const USUAL_NAMES: [&str; 5] = ["main", "__main__", "index", "solution", "run"];
const NEVER_PROGRAMS: [&str; 3] = ["__init__", "conftest", "setup"];

pub fn has_usual_name(item: &Item) -> bool {
    USUAL_NAMES.contains(&files::stem(&item.path).to_lowercase().as_str())
}

fn is_shell_script(item: &Item) -> bool {
    matches!(&item.role, Role::Source(language) if language.run.mentions("{interpreter}"))
}

pub fn is_compiled_to_a_binary(item: &Item) -> bool {
    matches!(&item.role, Role::Source(language) if language.run.mentions("{exe}"))
}

impl<'a> FileSet<'a> {
    pub fn sources(&self) -> Self {
        self.filtered(|item| matches!(item.role, Role::Source(_)))
    }

    /// `None` for a language in which any file can be run.
    pub fn has_main(&self, item: &Item) -> Option<bool> {
        let Role::Source(language) = &item.role else { return None };
        self.code(item, language).has_main()
    }

    pub fn is_unit_test(&self, item: &Item) -> bool {
        matches!(&item.role, Role::Source(language) if self.code(item, language).is_unit_test())
    }

    /// A student's only program may be called `test.c`, so this only ranks several.
    pub fn looks_like_a_test(&self, item: &Item) -> bool {
        let is_test = |word: &String| matches!(word.as_str(), "test" | "tests" | "spec");
        words(&item.path.to_string_lossy()).iter().any(is_test) || self.is_unit_test(item)
    }

    /// The sources that a program could start from.
    pub fn starts(&self) -> Self {
        let sources = self.sources().filtered(|item| {
            !NEVER_PROGRAMS.contains(&files::stem(&item.path).as_str())
                || self.has_main(item) == Some(true)
        });
        let serious = sources
            .preferring(|item| !self.looks_like_a_test(item) && self.has_main(item) != Some(false));
        let scripts = serious.filtered(|item| self.has_main(item).is_none());
        let imports: Vec<(&Item, Self)> =
            scripts.iter().map(|script| (script, scripts.imported_by(script).0)).collect();
        let is_a_module = |item: &Item| imports.iter().any(|(_, imported)| imported.holds(item));
        let starts = serious
            .preferring(|item| !is_a_module(item))
            .filtered(|item| self.has_main(item) != Some(false));
        // Beside a real source, a shell script is there to build or try it.
        starts.preferring(|item| !is_shell_script(item))
    }

    /// Those that pass the test, or all if none does.
    fn preferring(&self, is_better: impl Fn(&Item) -> bool) -> Self {
        Some(self.filtered(is_better))
            .filter(|better| !better.items.is_empty())
            .unwrap_or_else(|| self.clone())
    }

    /// A Makefile that is no deeper than any source, unless it could only be there to run scripts.
    pub fn makefile(&self) -> Option<&'a Item> {
        let sources = self.sources();
        let top = sources.iter().map(Item::depth).min().unwrap_or(usize::MAX);
        let has_something_to_build =
            sources.items.is_empty() || sources.iter().any(is_compiled_to_a_binary);
        // One that names no source, compiler or pattern makes something else, such as a report.
        let is_about_code = |makefile: &Item| {
            let text = files::head(&self.root.join(&makefile.path), 1 << 20).unwrap_or_default();
            let text = String::from_utf8_lossy(&text).to_lowercase();
            let stems = sources.iter().map(|item| files::stem(&item.path).to_lowercase());
            let mut signs = ["cc", "++", "cxx", "clang", "make", "include", "*", "%"]
                .map(str::to_owned)
                .into_iter()
                .chain(stems);
            sources.items.is_empty()
                || makefile.language().id != "make"
                || signs.any(|sign| text.contains(&sign))
        };
        self.iter().find(|item| {
            matches!(item.role, Role::Marker(_))
                && item.depth() <= top
                && has_something_to_build
                && is_about_code(item)
        })
    }

    /// The main file of the one program that these files are, and whether that is a guess.
    pub fn main_file(&self) -> Result<(&'a Item, bool), String> {
        let sources = self.sources();
        let mut candidates = if sources.items.len() > 1 { self.starts() } else { sources.clone() };
        if candidates.items.is_empty() {
            // The compiler's complaint about a missing main says more than ours could.
            candidates.items.extend(sources.iter().next());
        }
        if candidates.items.is_empty() {
            candidates = self.filtered(Item::is_runnable);
        }
        match (candidates.items.as_slice(), candidates.filtered(has_usual_name).items.as_slice()) {
            ([], _) => Err(self.why_nothing_runs()),
            ([only], _) => Ok((only, false)),
            (_, [usual]) => Ok((usual, true)),
            _ => Err(format!(
                "It is unclear which is the program: {}. Keep one, or name it after the problem",
                candidates.names()
            )),
        }
    }
}
