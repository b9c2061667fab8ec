//! Finds the file that a program starts from.

use super::file_kind::{FileInfo, FileKind};
use super::file_set::FileSet;
use crate::util::files;
use crate::util::text::words;

const USUAL_NAMES: [&str; 5] = ["main", "__main__", "index", "solution", "run"];
const NEVER_PROGRAMS: [&str; 3] = ["__init__", "conftest", "setup"];

pub fn has_usual_name(item: &FileInfo) -> bool {
    USUAL_NAMES.contains(&files::stem(&item.path).to_lowercase().as_str())
}

fn is_shell_script(item: &FileInfo) -> bool {
    matches!(&item.kind, FileKind::Source(language) if language.run.mentions("{interpreter}"))
}

pub fn is_compiled_to_a_binary(item: &FileInfo) -> bool {
    matches!(&item.kind, FileKind::Source(language) if language.run.mentions("{exe}"))
}

impl<'a> FileSet<'a> {
    pub fn sources(&self) -> Self {
        self.filtered(FileInfo::is_source)
    }

    /// `None` for a language in which any file can be run.
    pub fn has_main(&self, item: &FileInfo) -> Option<bool> {
        let FileKind::Source(language) = &item.kind else { return None };
        self.code(item, language).has_main()
    }

    pub fn is_unit_test(&self, item: &FileInfo) -> bool {
        matches!(&item.kind, FileKind::Source(language) if self.code(item, language).is_unit_test())
    }

    /// Used only to rank several files, since a student's only program may be called `test.c`.
    fn looks_like_a_test(&self, item: &FileInfo) -> bool {
        let is_test = |word: &String| matches!(word.as_str(), "test" | "tests" | "spec");
        words(&item.path.to_string_lossy()).iter().any(is_test) || self.is_unit_test(item)
    }

    /// The sources that a program could start from.
    pub fn entry_points(&self) -> Self {
        let sources = self.sources().filtered(|item| {
            !NEVER_PROGRAMS.contains(&files::stem(&item.path).as_str())
                || self.has_main(item) == Some(true)
        });
        let non_tests = sources
            .preferring(|item| !self.looks_like_a_test(item) && self.has_main(item) != Some(false));
        let scripts = non_tests.filtered(|item| self.has_main(item).is_none());
        let imports: Vec<(&FileInfo, Self)> =
            scripts.iter().map(|script| (script, scripts.imported_by(script).0)).collect();
        let is_a_module =
            |item: &FileInfo| imports.iter().any(|(_, imported)| imported.contains(item));
        let entry_points = non_tests
            .preferring(|item| !is_a_module(item))
            .filtered(|item| self.has_main(item) != Some(false));
        // A shell script beside other sources is only there to build or test them.
        entry_points.preferring(|item| !is_shell_script(item))
    }

    /// The files for which `is_better` holds, or all of them if there is none.
    fn preferring(&self, is_better: impl Fn(&FileInfo) -> bool) -> Self {
        let better = self.filtered(is_better);
        if better.is_empty() { self.clone() } else { better }
    }

    /// The Makefile to build with: one that is no deeper than any source, and has code to compile.
    pub fn makefile(&self) -> Option<&'a FileInfo> {
        let sources = self.sources();
        let top = sources.iter().map(FileInfo::depth).min().unwrap_or(usize::MAX);
        let has_something_to_build =
            sources.is_empty() || sources.iter().any(is_compiled_to_a_binary);
        // A Makefile that names no source, compiler or pattern makes something else, such as a PDF.
        let is_about_code = |makefile: &FileInfo| {
            let text = files::head(&self.root.join(&makefile.path), 1 << 20).unwrap_or_default();
            let text = String::from_utf8_lossy(&text).to_lowercase();
            let keywords = ["cc", "++", "cxx", "clang", "make", "include", "*", "%"];
            let is_named = |item: &FileInfo| text.contains(&files::stem(&item.path).to_lowercase());
            sources.is_empty()
                || makefile.language().id != "make"
                || keywords.iter().any(|keyword| text.contains(keyword))
                || sources.iter().any(is_named)
        };
        self.iter().find(|item| {
            item.is_marker() && item.depth() <= top && has_something_to_build && is_about_code(item)
        })
    }

    /// The main file, if these files are one program, and whether that is a guess.
    pub fn main_file(&self) -> Result<(&'a FileInfo, bool), String> {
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
