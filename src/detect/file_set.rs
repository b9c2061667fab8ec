//! A set of a submission's files: which import which, and which have a main function.

use std::path::Path;

use super::file_kind::{FileInfo, FileKind};
use super::source_text::SourceText;
use crate::model::{CodeFile, Language};
use crate::util::{files, text};

#[derive(Clone)]
pub struct FileSet<'a> {
    pub root: &'a Path,
    pub items: Vec<&'a FileInfo>,
}

impl<'a> FileSet<'a> {
    pub fn new(root: &'a Path, items: impl IntoIterator<Item = &'a FileInfo>) -> Self {
        Self { root, items: items.into_iter().collect() }
    }

    pub fn filtered(&self, is_kept: impl Fn(&'a FileInfo) -> bool) -> Self {
        Self::new(self.root, self.iter().filter(|item| is_kept(item)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a FileInfo> {
        self.items.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn contains(&self, item: &FileInfo) -> bool {
        self.iter().any(|own| std::ptr::eq(own, item))
    }

    pub fn names(&self) -> String {
        text::list(self.iter().map(|item| text::path(&item.path)), 8)
    }

    fn code<'l>(&self, item: &FileInfo, language: &'l Language) -> SourceText<'l> {
        SourceText::read(&self.root.join(&item.path), language)
    }

    /// Panics unless the file is runnable.
    pub fn text_of<'f>(&self, item: &'f FileInfo) -> SourceText<'f> {
        self.code(item, item.language())
    }

    pub fn find(&self, path: &Path) -> Option<&'a FileInfo> {
        self.iter().find(|item| item.path == path)
    }

    /// The files among these that `main` imports, directly or not, and the text of those imports.
    pub fn imported_by(&self, main: &'a FileInfo) -> (Self, Vec<String>) {
        let (mut found, mut all_imports) = (Self::new(self.root, []), Vec::new());
        let FileKind::Source(language) = &main.kind else { return (found, all_imports) };
        let is_usable = |item: &FileInfo| {
            matches!(item.kind, FileKind::Source(_) | FileKind::Other) && item.path != main.path
        };
        let mut unseen = self.filtered(is_usable).items;
        let mut pending = if unseen.is_empty() { Vec::new() } else { vec![main] };
        while let Some(importer) = pending.pop() {
            let imports = self.code(importer, language).imports();
            for item in unseen.extract_if(.., |item| is_imported(item, language, &imports)) {
                found.items.push(item);
                pending.push(item);
            }
            all_imports.extend(imports);
        }
        (found, all_imports)
    }

    pub fn sources(&self) -> Self {
        self.filtered(FileInfo::is_source)
    }

    /// The sources among these, and the headers that go with them.
    pub fn code_files(&self) -> Vec<CodeFile> {
        let sources = self.sources();
        let code_file = |item: &FileInfo| {
            let extension = files::extension(&item.path);
            let user = || sources.iter().find(|source| source.language().uses(&extension));
            let language = if item.is_source() { item } else { user()? }.language().clone();
            Some(CodeFile {
                name: files::name(&item.path),
                path: self.root.join(&item.path),
                language,
            })
        };
        let mut code = Vec::from_iter(self.iter().filter_map(code_file));
        code.sort_by(|a, b| a.path.cmp(&b.path));
        code.dedup_by(|a, b| a.path == b.path);
        code
    }

    /// `None` for a language in which any file can be run.
    pub fn has_main(&self, item: &FileInfo) -> Option<bool> {
        let FileKind::Source(language) = &item.kind else { return None };
        self.code(item, language).has_main()
    }

    pub fn is_unit_test(&self, item: &FileInfo) -> bool {
        matches!(&item.kind, FileKind::Source(language) if self.code(item, language).is_unit_test())
    }

    pub fn is_library(&self, item: &FileInfo) -> bool {
        item.is_source() && self.text_of(item).is_library()
    }

    /// The files for which `is_better` holds, or all of them if there is none.
    pub fn preferring(&self, is_better: impl Fn(&FileInfo) -> bool) -> Self {
        let better = self.filtered(is_better);
        if better.is_empty() { self.clone() } else { better }
    }

    /// The Makefile to build with: one that is no deeper than any source, and has code to compile.
    pub fn makefile(&self) -> Option<&'a FileInfo> {
        let sources = self.sources();
        let top = sources.iter().map(FileInfo::depth).min().unwrap_or(usize::MAX);
        let can_build = sources.is_empty() || sources.iter().any(is_compiled_to_a_binary);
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
        let mut markers = self.iter().filter(|item| item.is_marker() && item.depth() <= top);
        markers.find(|marker| can_build && is_about_code(marker))
    }

    pub fn why_nothing_runs(&self) -> String {
        for item in self.iter() {
            if let FileKind::Unusable(what) = &item.kind {
                return format!("{} is {what}", text::path(&item.path));
            }
        }
        format!(
            "No known language fits {}. Hand in the source file, with its language's extension. \
             Staff can add a language under [languages] in grader.toml",
            self.names()
        )
    }
}

pub fn is_shell_script(item: &FileInfo) -> bool {
    matches!(&item.kind, FileKind::Source(language) if language.run.mentions("{interpreter}"))
}

pub fn is_compiled_to_a_binary(item: &FileInfo) -> bool {
    matches!(&item.kind, FileKind::Source(language) if language.run.mentions("{exe}"))
}

/// Whether an import has the file's whole name, as `#include "util.c"` does.
pub fn is_imported_by_full_name(item: &FileInfo, imports: &[String]) -> bool {
    imports.iter().any(|import| files::name(import.as_ref()) == files::name(&item.path))
}

/// An import names a file by its stem, so `util.h` brings `util.c`, or a package by its folder.
fn is_imported(item: &FileInfo, language: &Language, imports: &[String]) -> bool {
    let stem = files::stem(&item.path);
    let is_package_file = matches!(stem.as_str(), "__init__" | "mod" | "index");
    let name = if is_package_file { files::name(item.folder()) } else { stem };
    let names_it = |import: &String| {
        let mut words = import.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        // `from shapes import *` may bring any module of the package.
        let package = import.trim_end().ends_with('*').then(|| files::name(item.folder()));
        let is_its_package = |word| package.as_ref().is_some_and(|it| !it.is_empty() && it == word);
        files::stem(import.as_ref()) == name
            || words.any(|word| word == name || is_its_package(word))
    };
    let is_of_the_language = !name.is_empty() && language.uses(&files::extension(&item.path));
    (is_of_the_language && imports.iter().any(names_it))
        || (item.path.extension().is_some() && is_imported_by_full_name(item, imports))
}
