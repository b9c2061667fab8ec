//! Some of a submission's files, and how they refer to each other.

use std::path::Path;

use super::code::Code;
use super::inventory::{Item, Role};
use crate::model::Language;
use crate::util::{files, text};

#[derive(Clone)]
pub struct FileSet<'a> {
    pub root: &'a Path,
    pub items: Vec<&'a Item>,
}

impl<'a> FileSet<'a> {
    pub fn new(root: &'a Path, items: impl IntoIterator<Item = &'a Item>) -> Self {
        Self { root, items: items.into_iter().collect() }
    }

    pub fn filtered(&self, is_kept: impl Fn(&'a Item) -> bool) -> Self {
        Self::new(self.root, self.iter().filter(|item| is_kept(item)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Item> {
        self.items.iter().copied()
    }

    pub fn holds(&self, item: &Item) -> bool {
        self.iter().any(|own| std::ptr::eq(own, item))
    }

    pub fn names(&self) -> String {
        text::list(self.iter().map(|item| text::path(&item.path)), 8)
    }

    pub fn code<'l>(&self, item: &Item, language: &'l Language) -> Code<'l> {
        Code::read(&self.root.join(&item.path), language)
    }

    /// The files among these that `main` imports, directly or not, and the text of those imports.
    pub fn imported_by(&self, main: &'a Item) -> (Self, Vec<String>) {
        let (mut found, mut all_imports) = (Self::new(self.root, []), Vec::new());
        let Role::Source(language) = &main.role else { return (found, all_imports) };
        let is_usable = |item: &Item| {
            matches!(item.role, Role::Source(_) | Role::Other) && item.path != main.path
        };
        let mut unseen = self.filtered(is_usable).items;
        let mut pending = vec![main];
        while let Some(importer) =
            pending.pop().filter(|_| !(unseen.is_empty() && found.items.is_empty()))
        {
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
        let unusable = self.iter().find_map(|item| match &item.role {
            Role::Unusable(what) => Some(format!("{} is {what}", text::path(&item.path))),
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
pub fn is_named_whole(item: &Item, imports: &[String]) -> bool {
    imports.iter().any(|import| files::name(import.as_ref()) == files::name(&item.path))
}

/// An import names a file by its stem, so `util.h` brings `util.c`, or a package by its folder.
fn is_imported(item: &Item, language: &Language, imports: &[String]) -> bool {
    let stem = files::stem(&item.path);
    let name = if matches!(stem.as_str(), "__init__" | "mod" | "index") {
        files::name(item.folder())
    } else {
        stem
    };
    let names_it = |import: &String| {
        let mut words = import.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        files::stem(import.as_ref()) == name || words.any(|word| word == name)
    };
    let is_of_the_language = !name.is_empty() && language.uses(&files::extension(&item.path));
    (is_of_the_language && imports.iter().any(names_it))
        || (item.path.extension().is_some() && is_named_whole(item, imports))
}
