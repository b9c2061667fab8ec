//! Works out which files go with a program's main file, and the ways in which they might build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_set::{FileSet, is_named_whole};
use super::inventory::{Item, Role};
use crate::model::{BuildRecipe, SourceProgram};
use crate::util::{files, text};

/// A larger file that is no source, such as a video, is left behind.
const LARGEST_DATA_FILE: u64 = 8 << 20;

/// Three circles of files around one program, each inside the next.
pub struct CandidateFiles<'a> {
    /// Those that are surely this program's.
    pub own: FileSet<'a>,
    /// Those that are no other problem's.
    pub free: FileSet<'a>,
    /// Those that it may import.
    pub all: FileSet<'a>,
}

impl<'a> CandidateFiles<'a> {
    /// Returns the program, and the files that it is known to use.
    pub fn program(&self, main: &'a Item) -> (SourceProgram, FileSet<'a>) {
        let (imported, imports) = self.all.imported_by(main);
        let mut used = imported.clone();
        used.items.push(main);
        let shown = self.all.root.join(&main.path);
        let shown = text::path(shown.strip_prefix(".").unwrap_or(&shown));
        let recipes = match &main.role {
            Role::Source(_) => self.recipes(main, &imported, &imports, &mut used),
            Role::Marker(_) => {
                used = self
                    .all
                    .filtered(|item| item.path.starts_with(main.folder()) && self.free.holds(item));
                vec![self.made_by(main)]
            }
            _ => vec![self.recipe(main, &[], &FileSet::new(self.all.root, []))],
        };
        (SourceProgram { shown, recipes, doubt: None }, used)
    }

    /// A Makefile may name any file below it, whichever problem that is for.
    pub fn made_by(&self, makefile: &'a Item) -> BuildRecipe {
        let below = self
            .all
            .filtered(|item| item.path.starts_with(makefile.folder()) && self.can_travel(item));
        self.recipe(makefile, &[], &below)
    }

    /// Nothing says which files to link, so the likeliest lists are tried in turn.
    fn recipes(
        &self,
        main: &'a Item,
        imported: &FileSet<'a>,
        imports: &[String],
        used: &mut FileSet<'a>,
    ) -> Vec<BuildRecipe> {
        let language = main.language();
        let is_native = language.run.mentions("{exe}");
        // A compiled program cannot find data files, and leaving them out lets more builds be shared.
        let is_of_use = |item: &Item| {
            !is_native
                || language.uses(&files::extension(&item.path))
                || item.path.ends_with("go.mod")
        };
        let present = self.all.filtered(|item| {
            self.can_travel(item)
                && (imported.holds(item) || (self.free.holds(item) && is_of_use(item)))
        });
        let takes_several =
            ["{sources}", "{siblings}"].iter().any(|list| language.compile.mentions(list));
        let linkable = present.filtered(|item| {
            takes_several
                && item.path != main.path
                && language.compiles(&files::extension(&item.path))
                && !is_named_whole(item, imports)
                && !present.is_unit_test(item)
        });
        let helpers = linkable.filtered(|item| linkable.has_main(item) != Some(true));
        let is_linked_import = |item: &Item| {
            imported.holds(item)
                && (helpers.holds(item) || (language.several_mains && self.free.holds(item)))
        };
        let likeliest = linkable.filtered(|item| {
            is_linked_import(item) || (helpers.holds(item) && self.own.holds(item))
        });
        used.items.extend(likeliest.iter());
        // A second file of one name, deeper down, is often an old copy.
        let is_first_of_its_name = |item: &Item| {
            let first = std::iter::once(main)
                .chain(likeliest.iter())
                .find(|other| other.path.file_name() == item.path.file_name());
            first.is_some_and(|first| first.path == item.path)
        };
        let lists = [
            likeliest.clone(),
            likeliest.filtered(is_first_of_its_name),
            linkable.filtered(is_linked_import),
            helpers.filtered(|item| self.free.holds(item) || imported.holds(item)),
            // A helper's own main may be compiled only for its tests.
            linkable.filtered(|item| imported.holds(item)),
            linkable.filtered(|_| false),
        ];
        let mut recipes: Vec<BuildRecipe> = Vec::new();
        for recipe in lists.iter().map(|list| self.recipe(main, &list.items, &present)) {
            if recipes.iter().all(|earlier| earlier.compiled != recipe.compiled) {
                recipes.push(recipe);
            }
        }
        let is_mixed = |recipe: &&BuildRecipe| {
            let is_foreign =
                |file: &PathBuf| language.also_compiles.contains(&files::extension(file));
            !language.also_apart.0.is_empty() && recipe.compiled.iter().any(is_foreign)
        };
        let apart =
            |recipe: &BuildRecipe| BuildRecipe { compiles_separately: true, ..recipe.clone() };
        let apart: Vec<BuildRecipe> = recipes.iter().filter(is_mixed).map(apart).collect();
        [recipes, apart].concat()
    }

    fn can_travel(&self, item: &Item) -> bool {
        match item.role {
            Role::Source(_) | Role::Marker(_) => true,
            Role::Other => self
                .all
                .root
                .join(&item.path)
                .metadata()
                .is_ok_and(|file| file.len() <= LARGEST_DATA_FILE),
            Role::Executable(_) | Role::Unusable(_) | Role::Artifact => false,
        }
    }

    /// Drops the folders that wrap the files, so that the same files always build the same way.
    fn recipe(&self, main: &Item, compiled: &[&Item], present: &FileSet<'_>) -> BuildRecipe {
        let wraps_all = |folder: &&Path| present.iter().all(|item| item.path.starts_with(folder));
        let wrapper = main.folder().ancestors().find(wraps_all).unwrap_or(Path::new(""));
        let inside = |item: &Item| -> PathBuf {
            item.path.strip_prefix(wrapper).unwrap_or(&item.path).to_owned()
        };
        let is_listed = |item: &Item| {
            item.path == main.path || compiled.iter().any(|listed| listed.path == item.path)
        };
        BuildRecipe {
            language: Arc::clone(main.language()),
            folder: self.all.root.join(wrapper),
            main: inside(main),
            compiled: compiled.iter().copied().map(inside).collect(),
            others: present.iter().filter(|item| !is_listed(item)).map(inside).collect(),
            is_shared: false,
            compiles_separately: false,
        }
    }
}
