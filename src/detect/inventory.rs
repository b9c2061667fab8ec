//! Lists the files of a submission, and what each one is.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::config::Languages;
use crate::model::{Language, MOST_DEPTH, MOST_FILES};
use crate::suite;
use crate::util::files::{self, archive_stem, is_generated};
use crate::util::{Shebang, is_mach_o, is_native_executable, text};

pub struct Item {
    /// Relative to the submission's folder.
    pub path: PathBuf,
    pub role: Role,
}

pub enum Role {
    Source(Arc<Language>),
    /// A file such as a Makefile, which makes its whole folder one program.
    Marker(Arc<Language>),
    Executable(Arc<Language>),
    /// It might be meant as a program, but cannot be one. Completes "NAME is ...".
    Unusable(String),
    /// The output of an earlier build.
    Artifact,
    Other,
}

impl Item {
    pub fn is_runnable(&self) -> bool {
        matches!(self.role, Role::Source(_) | Role::Marker(_) | Role::Executable(_))
    }

    /// Only for a runnable file.
    pub fn language(&self) -> &Arc<Language> {
        match &self.role {
            Role::Source(language) | Role::Marker(language) | Role::Executable(language) => {
                language
            }
            _ => unreachable!("{} cannot run", self.path.display()),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn depth(&self) -> usize {
        self.path.components().count()
    }
}

pub fn role_of(path: &Path, languages: &Languages) -> Role {
    let extension = files::extension(path);
    if matches!(extension.as_str(), "o" | "obj" | "class" | "pyc" | "gch" | "pch") {
        return Role::Artifact;
    }
    if matches!(extension.as_str(), "rar" | "7z") || archive_stem(&files::name(path)).is_some() {
        return Role::Unusable(
            "an archive; `grader grade` opens zip and tar.gz, and any other must be unpacked first"
                .to_owned(),
        );
    }
    if let Some(language) = languages.by_marker(&files::name(path)) {
        return Role::Marker(Arc::clone(language));
    }
    let head = match files::head(path, 256) {
        Ok(head) => files::without_bom(head),
        Err(error) => return Role::Unusable(format!("unreadable ({error})")),
    };
    let known = |id| languages.by_id(id).cloned();
    if is_native_executable(&head) {
        return known("executable")
            .filter(|_| extension != "so")
            .map_or(Role::Artifact, Role::Executable);
    }
    let foreign = [
        (head.starts_with(b"MZ") && (extension == "exe" || head.contains(&0)), "a Windows program"),
        (is_mach_o(&head), "a macOS program"),
        (head.starts_with(b"\x7fELF"), "a Linux program"),
    ];
    if let Some((_, what)) = foreign.iter().find(|(is_it, _)| *is_it) {
        return Role::Unusable(format!("{what}, which cannot run here; hand in its source code"));
    }
    let by_extension = languages.by_extension(&extension).cloned();
    let by_shebang = || {
        let shebang = Shebang::of(&head)?;
        languages.by_interpreter(&shebang.interpreter).cloned().or_else(|| known("script"))
    };
    by_extension.or_else(by_shebang).map_or(Role::Other, Role::Source)
}

pub struct Listing<'a> {
    pub languages: &'a Languages,
    /// Real paths that belong to the suite, not to a submission that surrounds them.
    pub foreign: &'a [PathBuf],
}

impl Listing<'_> {
    /// Sorted, with the shallowest first. The error says why the folder cannot be listed.
    pub fn list(
        &self,
        folder: &Path,
        depth: usize,
        wants_ending: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Item>, String> {
        let real_folder = files::resolve(folder);
        let is_passed_over = |path: &Path, is_folder: bool| {
            let name = files::name(path).to_lowercase();
            let is_foreign = |inside| self.foreign.contains(&real_folder.join(inside));
            files::is_ignored_name(name.as_ref())
                || (is_folder && is_generated(path))
                || path.strip_prefix(folder).is_ok_and(is_foreign)
        };
        let walk =
            WalkDir::new(folder).min_depth(1).max_depth(depth.min(MOST_DEPTH + 1)).into_iter();
        let mut items = Vec::new();
        for (index, entry) in
            walk.filter_entry(|e| !is_passed_over(e.path(), e.file_type().is_dir())).enumerate()
        {
            let entry = entry.map_err(|error| {
                format!("It cannot be read: {}", text::visible(error.to_string()))
            })?;
            if index >= MOST_FILES || entry.depth() > MOST_DEPTH {
                return Err(format!(
                    "It is over the limit of {MOST_FILES} files or {MOST_DEPTH} levels of folders"
                ));
            }
            if wants_ending(&files::extension(entry.path()))
                && let Some(role) = self.role_of_entry(entry.path(), &real_folder)
            {
                items.push(Item {
                    path: entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned(),
                    role,
                });
            }
        }
        items.sort_by(|a, b| (a.depth(), &a.path).cmp(&(b.depth(), &b.path)));
        Ok(items)
    }

    fn role_of_entry(&self, path: &Path, real_folder: &Path) -> Option<Role> {
        // A link could lead to the reference, the answers or another student's work.
        if path.is_symlink()
            && !path.canonicalize().is_ok_and(|target| target.starts_with(real_folder))
        {
            return Some(Role::Unusable("a link that leads out of the submission".to_owned()));
        }
        let kind = fs::metadata(path).ok()?.file_type();
        if kind.is_dir() {
            return None;
        }
        if !kind.is_file() {
            return Some(Role::Unusable("not an ordinary file".to_owned()));
        }
        // Expected outputs that lie among the sources must not travel with the program.
        Some(role_of(path, self.languages))
            .filter(|role| !(matches!(role, Role::Other) && suite::is_case_file(path)))
    }
}
