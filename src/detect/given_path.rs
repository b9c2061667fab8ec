//! Turns a path that the command line or the config gives into the program that it is.

use std::path::{Path, PathBuf};

use super::cargo::{CargoProject, MANIFEST};
use super::data_files::{DataFiles, quoted_paths};
use super::detector::Detector;
use super::file_kind::{FileInfo, FileKind};
use super::file_set::FileSet;
use super::recipes::CandidateFiles;
use super::source_text::SourceText;
use crate::config;
use crate::model::{BuildRecipe, SourceProgram};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// Deep enough for a header in `include/lib/`.
const IMPORT_DEPTH: usize = 3;
const PACKAGE_DEPTH: usize = 6;
/// Deep enough for `src/bin/sum/main.rs`.
const MANIFEST_DEPTH: usize = 4;

impl Detector<'_> {
    /// A file or folder that is known to be one program.
    pub fn program(&self, path: &Path) -> Result<SourceProgram, String> {
        if !path.is_dir() {
            return self.program_from_file(path);
        }
        let items = self.list_all(path)?;
        if items.is_empty() {
            return Err(format!("{} holds no program", text::path(path)));
        }
        let all = FileSet::new(path, &items);
        let (own, available) = (all.clone(), all.clone());
        Ok(CandidateFiles { own, available, all, names: Vec::new() }.one_program(None)?.source)
    }

    /// A file or folder that is known to answer this problem, whose `submit` may say more.
    pub fn answer(&self, path: &Path, problem: &ProblemInfo) -> Result<SourceProgram, String> {
        let assignment = &problem.assignment;
        if assignment.submit.is_empty() {
            return self.program(path);
        }
        let folder = if path.is_dir() {
            path
        } else {
            path.parent().filter(|it| *it != "").unwrap_or(Path::new("."))
        };
        let mut items = match path.is_dir() {
            true => self.list_all(folder)?,
            false if assignment.submit.len() > 1 => {
                self.list(folder, IMPORT_DEPTH, |_| true).unwrap_or_default()
            }
            false => Vec::new(),
        };
        if !path.is_dir() {
            let given = self.single_file(path);
            let is_a_part = |item: &FileInfo| {
                assignment.lists(&item.path)
                    && files::extension(&item.path) != files::extension(path)
            };
            items.retain(|item| {
                if assignment.lists(path) {
                    assignment.lists(&item.path) && item.path != given.path
                } else {
                    is_a_part(item)
                }
            });
            items.insert(0, given);
        }
        match self.submitted(problem, &FileSet::new(folder, &items), true) {
            Some(found) if path.is_dir() || found.iter().all(|it| it.used.contains(&items[0])) => {
                Ok(found?.source)
            }
            _ => self.program(path),
        }
    }

    /// Like [`Self::program`], but a folder may also have `build` and `run` scripts, as Kattis's
    /// checkers do.
    pub fn setter_program(&self, path: &Path) -> Result<SourceProgram, String> {
        let script = ["build", "run"].into_iter().find(|name| path.join(name).is_file());
        let Some((script, language)) = script.zip(self.languages.by_id("build-script")) else {
            return self.program(path);
        };
        let files = self.files_of(path).into_iter().map(|(_, inside)| inside);
        let others = files.filter(|file| file != script).collect();
        let recipe =
            BuildRecipe { others, ..BuildRecipe::new(language, path.to_owned(), script.into()) };
        Ok(SourceProgram::new(text::path(path), vec![recipe]))
    }

    fn program_from_file(&self, path: &Path) -> Result<SourceProgram, String> {
        let root = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let main = self.single_file(path);
        let takes_siblings = main.is_source() && main.language().compile.mentions("{siblings}");
        // The folder is listed only to find imports, so a huge or unreadable one is no error.
        let list = |depth| self.list(root, depth, |extension| main.language().uses(extension)).ok();
        let has_imports = |language| !SourceText::read(path, language).imports().is_empty();
        let neighbours = match &main.kind {
            FileKind::Marker(_) => return self.program(root),
            _ if takes_siblings => list(1),
            FileKind::Source(language) if has_imports(language) => {
                let has_packages = !language.launcher.is_empty();
                let depths =
                    has_packages.then_some(PACKAGE_DEPTH).into_iter().chain([IMPORT_DEPTH, 1]);
                depths.filter_map(list).next()
            }
            FileKind::Source(_) | FileKind::Executable(_) => None,
            _ => return Err(FileSet::new(root, [&main]).why_nothing_runs()),
        };
        let neighbours = neighbours.unwrap_or_default();
        let all = FileSet::new(root, &neighbours);
        let (own, available) = (FileSet::new(root, []), all.filtered(|_| takes_siblings));
        let found = CandidateFiles { own, available, all, names: Vec::new() }.program(&main);

        let named = self.files_named_in(&found.used.sources());
        let named = FileSet::new(root, &named);
        let data = DataFiles::of(&main, &found.used, &named, &named).files;
        let source = self.cargo_program(path).unwrap_or(SourceProgram { data, ..found.source });
        Ok(self.with_cpp_fallback(source))
    }

    /// The files and folders beside these sources that they name in quotes. In the suite's own folder
    /// there are none, since a student's file that is run there could name the results.
    fn files_named_in(&self, sources: &FileSet<'_>) -> Vec<FileInfo> {
        let (root, real) = (sources.root, files::resolve(sources.root));
        let has_cases =
            self.problems.iter().any(|one| files::resolve(&one.folder).starts_with(&real));
        if has_cases || root.join(config::FILE_NAME).exists() {
            return Vec::new();
        }
        let paths = sources.iter().flat_map(|source| quoted_paths(&root.join(&source.path)));
        let paths: Vec<PathBuf> = paths.filter(|path| root.join(path).exists()).collect();
        if paths.is_empty() {
            return Vec::new();
        }
        let is_named = |item: &FileInfo| paths.iter().any(|path| item.path.starts_with(path));
        let listed =
            self.list_all(root).or_else(|_| self.list(root, 1, |_| true)).unwrap_or_default();
        listed
            .into_iter()
            .filter(|item| matches!(item.kind, FileKind::Other) && is_named(item))
            .collect()
    }

    /// A Rust file whose Cargo project gives it a library.
    fn cargo_program(&self, path: &Path) -> Option<SourceProgram> {
        let real = Some(files::resolve(path)).filter(|_| files::extension(path) == "rs")?;
        let mut above = real.ancestors().skip(1).take(MANIFEST_DEPTH);
        let root = above.find(|folder| folder.join(MANIFEST).is_file())?;
        let mut items =
            self.list(root, PACKAGE_DEPTH, |extension| ["rs", "toml"].contains(&extension)).ok()?;
        let inside = real.strip_prefix(root).ok()?;
        // As the reference, the file itself is passed over in the list.
        items.retain(|item| item.path != inside);
        items.push(FileInfo { path: inside.to_owned(), ..self.single_file(path) });
        let (main, all) = (items.last()?, FileSet::new(root, &items));
        CargoProject::around(main, &all)?.library_files().next()?;
        let none = FileSet::new(root, []);
        let candidates =
            CandidateFiles { own: none.clone(), available: none, all, names: Vec::new() };
        Some(SourceProgram { shown: text::path(path), ..candidates.program(main).source })
    }
}
