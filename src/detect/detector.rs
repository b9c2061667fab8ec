//! Lists a submission's files, and turns a path that is known to be one program into that program.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::file_kind::{FileInfo, FileKind, kind_of};
use super::file_set::FileSet;
use super::lookup::one_program;
use super::recipes::CandidateFiles;
use super::source_text::SourceText;
use crate::config::Languages;
use crate::model::{BuildRecipe, MAX_DEPTH, MAX_FILES, SourceProgram};
use crate::suite::{self, ProblemInfo};
use crate::util::{files, text};

/// Deep enough for a header in `include/lib/`.
const IMPORT_DEPTH: usize = 3;

/// A folder's files, shallowest first, or why it cannot be listed.
type Listing = Result<Vec<FileInfo>, String>;

pub struct Detector<'a> {
    pub languages: &'a Languages,
    /// Every problem, selected or not, since a file named after one problem cannot answer another.
    pub problems: &'a [Arc<ProblemInfo>],
    /// The suite's own real paths, which are skipped if they lie inside a submission.
    pub suite_paths: &'a [PathBuf],
}

impl Detector<'_> {
    pub(super) fn list_all(&self, folder: &Path) -> Listing {
        self.list(folder, MAX_DEPTH + 1, |_| true)
    }

    fn list(&self, folder: &Path, depth: usize, wants_extension: impl Fn(&str) -> bool) -> Listing {
        let real_folder = files::resolve(folder);
        let inside = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
        let walk = walk.filter_entry(|entry| {
            !(files::is_ignored_name(entry.file_name())
                || (entry.file_type().is_dir() && files::is_generated(entry.path()))
                || self.suite_paths.contains(&real_folder.join(inside(entry.path()))))
        });
        let mut items = Vec::new();
        for (index, entry) in walk.enumerate() {
            let entry =
                entry.map_err(|error| text::visible(format!("It cannot be read: {error}")))?;
            if index >= MAX_FILES || entry.depth() > MAX_DEPTH {
                let limit = format!("{MAX_FILES} files or {MAX_DEPTH} levels of folders");
                return Err(format!("It is over the limit of {limit}"));
            }
            if wants_extension(&files::extension(entry.path()))
                && let Some(kind) = self.kind_of_entry(entry.path(), &real_folder)
            {
                items.push(FileInfo { path: inside(entry.path()), kind });
            }
        }
        items.sort_by(|a, b| (a.depth(), &a.path).cmp(&(b.depth(), &b.path)));
        Ok(items)
    }

    /// `None` for a folder, or a file to leave out.
    fn kind_of_entry(&self, path: &Path, real_folder: &Path) -> Option<FileKind> {
        // A link could lead to the reference, the answers or another student's work.
        if path.is_symlink() && !path.canonicalize().is_ok_and(|to| to.starts_with(real_folder)) {
            return Some(FileKind::Unusable("a link that leads out of the submission".to_owned()));
        }
        let metadata = fs::metadata(path).ok().filter(|metadata| !metadata.is_dir())?;
        if !metadata.is_file() {
            return Some(FileKind::Unusable("not an ordinary file".to_owned()));
        }
        // The program must not be given expected outputs that lie among its sources.
        Some(kind_of(path, self.languages))
            .filter(|kind| !(matches!(kind, FileKind::Other) && suite::is_case_file(path)))
    }

    /// The files that make up a submission, each with its path inside it.
    pub fn files_of(&self, path: &Path) -> Vec<(PathBuf, PathBuf)> {
        if path.is_file() {
            return vec![(path.to_owned(), files::name(path).into())];
        }
        let copyable = |FileInfo { path: inside, kind }| {
            let full = path.join(&inside);
            let is_unusable_link = matches!(kind, FileKind::Unusable(_)) && full.is_symlink();
            (full.is_file() && !is_unusable_link).then_some((full, inside))
        };
        self.list_all(path).into_iter().flatten().filter_map(copyable).collect()
    }

    pub(super) fn single_file(&self, path: &Path) -> FileInfo {
        let name = path.file_name().unwrap_or_default();
        FileInfo { path: name.into(), kind: kind_of(path, self.languages) }
    }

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
        let candidates = CandidateFiles { own: all.clone(), available: all.clone(), all };
        Ok(one_program(&candidates, None)?.source)
    }

    fn program_from_file(&self, path: &Path) -> Result<SourceProgram, String> {
        let root = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let main = self.single_file(path);
        let takes_siblings = main.is_source() && main.language().compile.mentions("{siblings}");
        // The folder is listed only to find imports, so a huge or unreadable one is no error.
        let list = |depth| self.list(root, depth, |extension| main.language().uses(extension));
        let has_imports = |language| !SourceText::read(path, language).imports().is_empty();
        let neighbours = match &main.kind {
            FileKind::Marker(_) => return self.program(root),
            _ if takes_siblings => list(1).unwrap_or_default(),
            FileKind::Source(language) if has_imports(language) => {
                list(IMPORT_DEPTH).or_else(|_| list(1)).unwrap_or_default()
            }
            FileKind::Source(_) | FileKind::Executable(_) => Vec::new(),
            _ => return Err(FileSet::new(root, [&main]).why_nothing_runs()),
        };
        let all = FileSet::new(root, &neighbours);
        let (own, available) = (FileSet::new(root, []), all.filtered(|_| takes_siblings));
        Ok(self.with_cpp_fallback(CandidateFiles { own, available, all }.program(&main).0))
    }

    /// Like [`Self::program`], but a folder may also have `build` and `run` scripts, as Kattis's
    /// checkers do.
    pub fn setter_program(&self, path: &Path) -> Result<SourceProgram, String> {
        let script = ["build", "run"].into_iter().find(|name| path.join(name).is_file());
        let Some((script, language)) = script.zip(self.languages.by_id("build-script")) else {
            return self.program(path);
        };
        let files = self.files_of(path).into_iter().map(|(_, inside)| inside);
        let recipe = BuildRecipe {
            language: Arc::clone(language),
            folder: path.to_owned(),
            main: script.into(),
            compiled: Vec::new(),
            others: files.filter(|file| file != script).collect(),
            is_shared: false,
            compiles_c_as_c: false,
        };
        Ok(SourceProgram { shown: text::path(path), recipes: vec![recipe], doubt: None })
    }

    /// `main.C` is C to a Windows user and C++ to a Unix one, so C++ is tried if C fails.
    pub(super) fn with_cpp_fallback(&self, mut source: SourceProgram) -> SourceProgram {
        let first = &source.recipes[0];
        if first.main.extension() == Some("C".as_ref())
            && let Some(cpp) = self.languages.by_extension("cpp")
        {
            source.recipes.push(BuildRecipe { language: Arc::clone(cpp), ..first.clone() });
        }
        source
    }
}
