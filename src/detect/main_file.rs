//! Which of several sources a program starts from.

use super::file_kind::FileInfo;
use super::file_set::{FileSet, is_shell_script};
use crate::util::{files, text};

const USUAL_NAMES: [&str; 5] = ["main", "__main__", "index", "solution", "run"];
const NEVER_PROGRAMS: [&str; 3] = ["__init__", "conftest", "setup"];
/// What lies beside a `Cargo.toml`, may have a main function, and is not the program.
const CARGO_EXTRAS: [&str; 3] = ["build.rs", "examples", "benches"];

impl<'a> FileSet<'a> {
    /// The main file, if these files are one program.
    pub fn main_file(&self) -> Result<&'a FileInfo, String> {
        let sources = self.sources();
        let mut candidates =
            if sources.items.len() > 1 { self.entry_points() } else { sources.clone() };
        if candidates.is_empty() {
            // Build any source, since the compiler explains a missing `main` better than we could.
            candidates.items.extend(sources.iter().next());
        }
        if candidates.is_empty() {
            candidates = self.filtered(FileInfo::is_runnable);
        }
        if candidates.is_empty() {
            return Err(self.why_nothing_runs());
        }
        let fix = "Keep one, or name it after the problem";
        let unclear =
            || format!("It is unclear which is the program: {}. {fix}", candidates.names());
        candidates.only_or_usual().ok_or_else(unclear)
    }

    /// The only file, or else the only one with a name such as `main`.
    pub fn only_or_usual(&self) -> Option<&'a FileInfo> {
        if let [only] = self.preferring(has_usual_name).items[..] { Some(only) } else { None }
    }

    /// The sources that a program could start from.
    pub fn entry_points(&self) -> Self {
        let sources = self.sources().filtered(|item| !self.is_never_a_program(item));
        let may_start = |item: &FileInfo| self.has_main(item) != Some(false);
        let non_tests = sources.preferring(|item| !self.looks_like_a_test(item) && may_start(item));
        let active = non_tests.preferring(|item| !self.is_library(item));
        let scripts = active.filtered(|item| self.has_main(item).is_none());
        // A package's `__init__.py` is no candidate, but what it imports is a module.
        let importable =
            self.filtered(|item| scripts.contains(item) || item.path.ends_with("__init__.py"));
        let modules = scripts.iter().flat_map(|script| importable.imported_by(script).0.items);
        let modules = Self::new(self.root, modules);
        let entry_points = active.preferring(|item| !modules.contains(item));
        // A shell script beside other sources is only there to build or test them.
        entry_points.filtered(may_start).preferring(|item| !is_shell_script(item))
    }

    /// The other sources that could be the program. If there are any, `main` is a guess.
    pub fn rivals_of(&self, main: &FileInfo) -> Self {
        let serves_main = |item: &FileInfo| {
            let text = self.text_of(item);
            let is_a_wrapper = is_shell_script(item) && !is_shell_script(main);
            let names_it = || text.has_word(&files::stem(&main.path));
            let builds = || ["make", "gcc", "g++", "javac"].iter().any(|tool| text.has_word(tool));
            text.is_unit_test()
                || (self.looks_like_a_test(item) && names_it())
                || (is_a_wrapper && (names_it() || builds()))
        };
        self.sources().filtered(|item| {
            item.path != main.path
                && !self.is_never_a_program(item)
                && !self.is_library(item)
                && !serves_main(item)
        })
    }

    fn is_never_a_program(&self, item: &FileInfo) -> bool {
        let is_a_cargo_extra = item.path.ancestors().any(|part| {
            CARGO_EXTRAS.contains(&files::name(part).as_str())
                && self.root.join(part).with_file_name("Cargo.toml").is_file()
        });
        let has_such_a_name = NEVER_PROGRAMS.contains(&files::stem(&item.path).as_str());
        is_a_cargo_extra || (has_such_a_name && self.has_main(item) != Some(true))
    }

    /// Used only to rank several files, since a student's only program may be called `test.c`.
    pub fn looks_like_a_test(&self, item: &FileInfo) -> bool {
        let is_test = |word: &String| matches!(word.as_str(), "test" | "tests" | "spec");
        text::words(&item.path.to_string_lossy()).iter().any(is_test) || self.is_unit_test(item)
    }
}

pub fn has_usual_name(item: &FileInfo) -> bool {
    USUAL_NAMES.contains(&files::stem(&item.path).to_lowercase().as_str())
}
