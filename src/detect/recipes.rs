//! Works out which files go with a program's main file, and the ways to try building them.

use std::path::{Path, PathBuf};

use super::cargo::CargoProject;
use super::data_files::{DataFiles, MAX_DATA_FILE_BYTES};
use super::file_kind::{FileInfo, FileKind};
use super::file_set::{FileSet, is_imported_by_full_name};
use super::packages::{imports_its_own_package, package_folder};
use crate::model::{BuildRecipe, Language, SourceProgram};
use crate::util::{files, text};

pub struct FoundProgram<'a> {
    pub source: SourceProgram,
    /// The files that it is known to use.
    pub used: FileSet<'a>,
    /// Other files that could have been taken as the program.
    pub rivals: FileSet<'a>,
    pub is_a_guess: bool,
    pub notes: Vec<String>,
}

/// Candidate files for one program, from the narrowest set to the widest.
pub struct CandidateFiles<'a> {
    /// The files that are surely this program's.
    pub own: FileSet<'a>,
    /// The files that are not named after another problem.
    pub available: FileSet<'a>,
    /// Every file, since the program may import any.
    pub all: FileSet<'a>,
    /// The names of the problem, if that is known.
    pub names: Vec<&'a str>,
}

impl<'a> CandidateFiles<'a> {
    /// The program that starts from this file.
    pub fn program(&self, main: &'a FileInfo) -> FoundProgram<'a> {
        let (root, only_main) = (self.all.root, FileSet::new(self.all.root, [main]));
        let cargo = CargoProject::around(main, &self.all);
        let (recipes, mut used) = match &main.kind {
            FileKind::Source(_) => self.recipes(main, cargo.as_ref()),
            FileKind::Marker(_) => {
                let below = self.available.filtered(|item| item.path.starts_with(main.folder()));
                (vec![self.makefile_recipe(main)], below)
            }
            _ => (vec![self.recipe(main, &[], &only_main)], only_main),
        };
        let shown = root.join(&main.path);
        let shown = text::path(shown.strip_prefix(".").unwrap_or(&shown));
        let data = DataFiles::of(main, &used, &self.available, &self.all);
        used.items.extend(data.named.iter());
        let doubts =
            cargo.and_then(|project| project.doubt).into_iter().chain(data.doubts).collect();
        let code = used.code_files();
        let source =
            SourceProgram { data: data.files, doubts, code, ..SourceProgram::new(shown, recipes) };
        let rivals = FileSet::new(root, []);
        FoundProgram { source, used, rivals, is_a_guess: false, notes: data.notes }
    }

    /// A Makefile gets every file below it, since it may name those of any problem.
    pub fn makefile_recipe(&self, makefile: &'a FileInfo) -> BuildRecipe {
        let below = self.all.filtered(|item| item.path.starts_with(makefile.folder()));
        self.recipe(makefile, &[], &below.filtered(|item| self.can_be_copied(item)))
    }

    /// Returns a recipe for each likely list of files to link, likeliest first, and the files that
    /// the program is known to use.
    fn recipes(
        &self,
        main: &'a FileInfo,
        cargo: Option<&CargoProject<'a>>,
    ) -> (Vec<BuildRecipe>, FileSet<'a>) {
        let (mut imported, mut imports) = self.all.imported_by(main);
        // These are built or loaded with the program, although no import names them.
        let package_start = self.all.find(&main.folder().join("__init__.py"));
        let is_in_package =
            |_: &&FileInfo| imports_its_own_package(&self.all.root.join(main.folder()), &imports);
        let package_start = package_start.filter(is_in_package);
        let unnamed = cargo.into_iter().flat_map(CargoProject::library_files);
        for file in unnamed.chain(package_start) {
            let (more, more_imports) = self.all.imported_by(file);
            imported.items.extend(more.iter().chain([file]).filter(|item| item.path != main.path));
            imports.extend(more_imports);
        }
        let language = main.language();
        let is_native = language.run.mentions("{exe}");
        // A compiled program cannot find data files, and leaving them out lets more builds be shared.
        let is_code = |at: &Path| language.uses(&files::extension(at)) || at.ends_with("go.mod");
        let is_needed = |item| self.available.contains(item) && (!is_native || is_code(&item.path));
        let present = self.all.filtered(|item| imported.contains(item) || is_needed(item));
        let present = present.filtered(|item| self.can_be_copied(item));
        let takes_several = language.takes_several_files();
        let linkable = present.filtered(|item| {
            takes_several
                && item.path != main.path
                && language.compiles(&files::extension(&item.path))
                && !is_imported_by_full_name(item, &imports)
                && !present.is_unit_test(item)
        });
        let helpers = linkable.filtered(|item| linkable.has_main(item) != Some(true));
        let may_have_main = |item| language.several_mains && self.available.contains(item);
        let is_linked_import =
            |item| imported.contains(item) && (helpers.contains(item) || may_have_main(item));
        let is_own_helper = |item| helpers.contains(item) && self.own.contains(item);
        let likeliest = linkable.filtered(|item| is_linked_import(item) || is_own_helper(item));
        let used = imported.iter().chain([main]).chain(likeliest.iter());
        // A second file of one name, deeper down, is often an old copy.
        let is_first_of_its_name = |item: &FileInfo| {
            let mut linked = std::iter::once(main).chain(likeliest.iter());
            let first = linked.find(|other| other.path.file_name() == item.path.file_name());
            first.is_some_and(|first| first.path == item.path)
        };
        let lists = [
            likeliest.clone(),
            likeliest.filtered(is_first_of_its_name),
            linkable.filtered(is_linked_import),
            helpers.filtered(|item| self.available.contains(item) || imported.contains(item)),
            // Also try imported files that define `main`, which may be inside `#ifdef TEST`.
            linkable.filtered(|item| imported.contains(item)),
            linkable.filtered(|_| false),
        ];
        let mut recipes: Vec<BuildRecipe> = Vec::new();
        for recipe in lists.iter().map(|list| self.recipe(main, &list.items, &present)) {
            if recipes.iter().all(|earlier| earlier.compiled != recipe.compiled) {
                recipes.push(recipe);
            }
        }
        for recipe in &mut recipes {
            recipe.package_folder = package_folder(recipe, &imports);
        }
        if let Some(recipe) = cargo.and_then(|project| project.recipe(&recipes[0], self.all.root)) {
            recipes.insert(0, recipe);
        }
        (with_mixed_language_fallback(recipes), FileSet::new(self.all.root, used))
    }

    fn can_be_copied(&self, item: &FileInfo) -> bool {
        let metadata = || self.all.root.join(&item.path).metadata();
        match item.kind {
            FileKind::Source(_) | FileKind::Marker(_) => true,
            FileKind::Other => metadata().is_ok_and(|file| file.len() <= MAX_DATA_FILE_BYTES),
            FileKind::Executable(_) | FileKind::Unusable(_) | FileKind::Artifact => false,
        }
    }

    /// Drops the folders around the files, so that `hw/a.c` builds just as `a.c` does.
    fn recipe(&self, main: &FileInfo, compiled: &[&FileInfo], present: &FileSet) -> BuildRecipe {
        let wraps_all = |folder: &&Path| present.iter().all(|item| item.path.starts_with(folder));
        let wrapper = main.folder().ancestors().find(wraps_all).unwrap_or(Path::new(""));
        let inside =
            |item: &FileInfo| item.path.strip_prefix(wrapper).unwrap_or(&item.path).to_owned();
        let listed = Vec::from_iter(compiled.iter().chain([&main]).map(|item| &item.path));
        BuildRecipe {
            compiled: compiled.iter().copied().map(inside).collect(),
            others: present
                .iter()
                .filter(|item| !listed.contains(&&item.path))
                .map(inside)
                .collect(),
            ..BuildRecipe::new(main.language(), self.all.root.join(wrapper), inside(main))
        }
    }
}

/// Adds last attempts that compile the `.c` files of a C++ program as C.
fn with_mixed_language_fallback(mut recipes: Vec<BuildRecipe>) -> Vec<BuildRecipe> {
    for recipe in recipes.clone() {
        let Language { also_compiles, also_apart, .. } = &*recipe.language;
        let is_other_language = |file: &PathBuf| also_compiles.contains(&files::extension(file));
        if !also_apart.0.is_empty() && recipe.compiled.iter().any(is_other_language) {
            recipes.push(BuildRecipe { compiles_c_as_c: true, ..recipe });
        }
    }
    recipes
}
