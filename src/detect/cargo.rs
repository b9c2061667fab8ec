//! What a Rust program's `Cargo.toml` adds to it: an edition and a library.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::file_kind::FileInfo;
use super::file_set::FileSet;
use crate::model::{BuildRecipe, CargoPackage, Doubt, Symptom};
use crate::util::files;

pub const MANIFEST: &str = "Cargo.toml";
const MAX_MANIFEST_BYTES: usize = 1 << 20;
/// 2021 is the default, so it needs no recipe of its own.
const OTHER_EDITIONS: [&str; 3] = ["2015", "2018", "2024"];

pub struct CargoProject<'a> {
    manifest: &'a FileInfo,
    edition: Option<String>,
    /// The crate name and the root file of the library, if the program names it.
    library: Option<(String, &'a FileInfo)>,
    /// Set if the project needs more than `rustc`.
    pub doubt: Option<Doubt>,
}

impl<'a> CargoProject<'a> {
    pub fn around(main: &'a FileInfo, all: &FileSet<'a>) -> Option<Self> {
        if !main.is_source() || files::extension(&main.path) != "rs" {
            return None;
        }
        let manifest =
            main.folder().ancestors().find_map(|folder| all.find(&folder.join(MANIFEST)))?;
        let bytes = files::head(&all.root.join(&manifest.path), MAX_MANIFEST_BYTES).ok()?;
        let parsed = toml::from_slice::<Table>(&files::without_bom(bytes));
        let table = parsed.clone().unwrap_or_default();
        let key = |section: &str, key: &str| table.get(section)?.get(key)?.as_str();

        let root = manifest
            .folder()
            .join(key("lib", "path").unwrap_or("src/lib.rs").trim_start_matches("./"));
        let name =
            key("lib", "name").or(key("package", "name")).unwrap_or_default().replace('-', "_");
        let is_a_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let code = FileSet::new(all.root, all.imported_by(main).0.sources().iter().chain([main]));
        let has_word = |word: &str| code.iter().any(|file| all.text_of(file).has_word(word));
        let is_used = |file: &&FileInfo| {
            file.is_source() && file.path != main.path && is_a_name && has_word(&name)
        };
        let library = all.find(&root).filter(is_used).map(|file| (name.clone(), file));

        let dependencies = table.get("dependencies").and_then(Value::as_table);
        let has_script = all.find(&manifest.folder().join("build.rs")).is_some();
        let needs = [
            (parsed.is_err(), "a Cargo.toml that cannot be read"),
            (dependencies.is_some_and(|all| !all.is_empty()), "dependencies"),
            (has_script, "a build script"),
            (table.contains_key("features"), "features"),
            (
                has_word("CARGO_PKG_NAME")
                    || has_word("CARGO_PKG_VERSION")
                    || has_word("CARGO_MANIFEST_DIR"),
                "Cargo's variables",
            ),
        ];
        let doubt = needs.iter().find(|(is_needed, _)| *is_needed).map(|(_, what)| Doubt {
            cause: format!("It is a Cargo project with {what}, which rustc alone cannot build"),
            symptom: Symptom::CompileError,
        });
        let edition = key("package", "edition").filter(|edition| OTHER_EDITIONS.contains(edition));
        Some(Self { manifest, edition: edition.map(str::to_owned), library, doubt })
    }

    /// The library's root file, and the manifest that a copy of the program needs to find it.
    pub fn library_files(&self) -> impl Iterator<Item = &'a FileInfo> {
        self.library.iter().flat_map(|(_, root)| [*root, self.manifest])
    }

    /// `None` if the `plain` recipe builds it just as well. `root` is the submission's folder.
    pub fn recipe(&self, plain: &BuildRecipe, root: &Path) -> Option<BuildRecipe> {
        let compile = &plain.language.compile;
        let inside = |file: &FileInfo| {
            root.join(&file.path).strip_prefix(&plain.folder).ok().map(PathBuf::from)
        };
        let is_rustc = compile.tool().is_some_and(|tool| Path::new(tool).ends_with("rustc"));
        let library = self.library.as_ref().filter(|_| is_rustc);
        let cargo = CargoPackage {
            edition: self.edition.clone().filter(|_| compile.mentions("{edition}")),
            library: library.and_then(|(name, file)| Some((name.clone(), inside(file)?))),
        };
        (cargo.edition.is_some() || cargo.library.is_some())
            .then(|| BuildRecipe { cargo, ..plain.clone() })
    }
}
