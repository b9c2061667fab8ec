//! Lists a submission's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::file_kind::{FileInfo, FileKind, kind_of};
use crate::config::Languages;
use crate::model::{BuildRecipe, MAX_DEPTH, MAX_FILES, SourceProgram};
use crate::suite::{self, ProblemInfo};
use crate::util::{files, text};

const CASE_EXTENSIONS: [&str; 3] = ["in", "out", "ans"];

/// A folder's files, shallowest first, or why it cannot be listed.
type Listing = Result<Vec<FileInfo>, String>;

pub struct Detector<'a> {
    pub languages: &'a Languages,
    /// Every problem, selected or not, since a file named after one problem cannot answer another.
    pub problems: &'a [Arc<ProblemInfo>],
    /// The suite's own real paths, which are skipped if they lie inside a submission.
    pub suite_paths: Vec<PathBuf>,
}

impl Detector<'_> {
    pub(super) fn list_all(&self, folder: &Path) -> Listing {
        self.list(folder, MAX_DEPTH + 1, |_| true)
    }

    pub(super) fn list(
        &self,
        folder: &Path,
        depth: usize,
        wants_extension: impl Fn(&str) -> bool,
    ) -> Listing {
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
        let is_own = |to: PathBuf| {
            to.starts_with(real_folder)
                && (!self.is_among_cases(&to) || self.is_among_cases(real_folder))
        };
        if path.is_symlink() && !path.canonicalize().is_ok_and(is_own) {
            return Some(FileKind::Unusable("a link that leads out of the submission".to_owned()));
        }
        let metadata = fs::metadata(path).ok().filter(|metadata| !metadata.is_dir())?;
        if !metadata.is_file() {
            return Some(FileKind::Unusable("not an ordinary file".to_owned()));
        }
        Some(kind_of(path, self.languages))
            .filter(|kind| !(matches!(kind, FileKind::Other) && self.is_part_of_a_case(path)))
    }

    /// The program must not be given expected outputs that lie among its sources. A lone `words.in`
    /// outside the suite is data.
    fn is_part_of_a_case(&self, path: &Path) -> bool {
        if !suite::is_case_file(path) {
            return false;
        }
        let (name, extension) = (files::name(path), files::extension(path));
        let has = |other: &str| other != extension && path.with_extension(other).exists();
        let is_lone = match name.strip_prefix("input") {
            _ if CASE_EXTENSIONS.contains(&extension.as_str()) => {
                !CASE_EXTENSIONS.into_iter().any(has)
            }
            Some(rest) => !path.with_file_name(format!("output{rest}")).exists(),
            None => false,
        };
        !is_lone || self.is_among_cases(&files::resolve(path))
    }

    fn is_among_cases(&self, real: &Path) -> bool {
        self.problems.iter().any(|problem| real.starts_with(files::resolve(&problem.folder)))
    }

    /// Whether it is one of the suite's paths, or a folder that holds nothing else.
    pub fn belongs_to_the_suite(&self, path: &Path) -> bool {
        let real = files::resolve(path);
        let holds_some = self.suite_paths.iter().any(|own| own.starts_with(&real) && own.exists());
        self.suite_paths.contains(&real)
            || (holds_some && self.list_all(path).is_ok_and(|others| others.is_empty()))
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
