//! A set of a submission's files, and which of them import which.

use std::path::Path;

use super::file_kind::{FileInfo, FileKind};
use super::source_text::SourceText;
use crate::model::Language;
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

    pub fn code<'l>(&self, item: &FileInfo, language: &'l Language) -> SourceText<'l> {
        SourceText::read(&self.root.join(&item.path), language)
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

    pub fn why_nothing_runs(&self) -> String {
        let unusable = self.iter().find_map(|item| match &item.kind {
            FileKind::Unusable(what) => Some(format!("{} is {what}", text::path(&item.path))),
            _ => None,
        });
        unusable.unwrap_or_else(|| {
            format!(
                "No known language fits {}. Hand in the source file, with its language's ending. \
                 Staff can add a language under [languages] in grader.toml",
                self.names()
            )
        })
    }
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
        files::stem(import.as_ref()) == name || words.any(|word| word == name)
    };
    let is_of_the_language = !name.is_empty() && language.uses(&files::extension(&item.path));
    (is_of_the_language && imports.iter().any(names_it))
        || (item.path.extension().is_some() && is_imported_by_full_name(item, imports))
}
