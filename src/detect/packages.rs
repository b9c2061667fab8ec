//! Finds out whether a script imports through the folders above it, as `app/main.py` does with
//! `from app import util`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::BuildRecipe;
use crate::util::files;

/// How many of the folders around a program's files an import may name, as in `src.app.util`.
const MAX_PACKAGE_DEPTH: usize = 3;

/// The value for [`BuildRecipe::package_folder`].
pub fn package_folder(recipe: &BuildRecipe, imports: &[String]) -> Option<PathBuf> {
    if !recipe.language.launcher.contains("{depth}") {
        return None;
    }
    // The files and folders that `import NAME` would find in this folder.
    let modules_in = |folder: &Path| -> BTreeSet<String> {
        let code = recipe.files().filter(|file| recipe.language.uses(&files::extension(file)));
        let first_parts = code.filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        first_parts.map(|part| files::stem(part.as_ref())).collect()
    };
    let above: BTreeSet<String> = recipe.main.ancestors().skip(2).flat_map(modules_in).collect();
    let packages: BTreeSet<&str> =
        imports.iter().flat_map(|import| top_level_names(import)).collect();

    let real = files::resolve(&recipe.folder);
    let around = Vec::from_iter(real.ancestors().take(MAX_PACKAGE_DEPTH));
    let unresolved =
        packages.iter().filter(|name| !above.contains(**name) && !real.join(name).is_dir());
    let levels =
        unresolved.filter_map(|name| around.iter().position(|folder| folder.ends_with(name)));
    match levels.max() {
        Some(level) => Some(real.strip_prefix(around[level].parent()?).ok()?.to_owned()),
        None => packages.iter().any(|name| above.contains(*name)).then(PathBuf::new),
    }
}

/// Whether a script in this folder imports from the package that the folder is.
pub fn imports_its_own_package(folder: &Path, imports: &[String]) -> bool {
    let name = files::name(&files::resolve(folder));
    imports
        .iter()
        .any(|import| import.starts_with('.') || import.split(['.', ' ']).any(|part| part == name))
}

/// `a` of `a.b import c`, and `a` and `d` of `a.b as c, d`. A relative import has none.
fn top_level_names(import: &str) -> impl Iterator<Item = &str> {
    let modules = import.split(" import").next().unwrap_or_default().split(',');
    let names = modules.filter_map(|module| module.trim().split(['.', ' ']).next());
    names.filter(|name| !name.is_empty())
}
