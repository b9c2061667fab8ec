//! Tells what kind of file each file of a submission is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Languages;
use crate::model::Language;
use crate::util::files::{self, archive_stem};
use crate::util::{Shebang, is_mach_o, is_native_executable};

pub struct FileInfo {
    /// Relative to the submission's folder.
    pub path: PathBuf,
    pub kind: FileKind,
}

pub enum FileKind {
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

impl FileInfo {
    pub fn is_source(&self) -> bool {
        matches!(self.kind, FileKind::Source(_))
    }

    pub fn is_marker(&self) -> bool {
        matches!(self.kind, FileKind::Marker(_))
    }

    pub fn is_runnable(&self) -> bool {
        matches!(self.kind, FileKind::Source(_) | FileKind::Marker(_) | FileKind::Executable(_))
    }

    /// Panics unless the file is runnable.
    pub fn language(&self) -> &Arc<Language> {
        use FileKind::{Executable, Marker, Source};
        match &self.kind {
            Source(language) | Marker(language) | Executable(language) => language,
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

pub fn kind_of(path: &Path, languages: &Languages) -> FileKind {
    let extension = files::extension(path);
    if matches!(extension.as_str(), "o" | "obj" | "class" | "pyc" | "gch" | "pch") {
        return FileKind::Artifact;
    }
    if archive_stem(&files::name(path)).is_some() {
        let fix = "`grader grade` opens zip, tar and 7z, and any other must be unpacked first";
        return FileKind::Unusable(format!("an archive; {fix}"));
    }
    if let Some(language) = languages.by_marker(&files::name(path)) {
        return FileKind::Marker(Arc::clone(language));
    }
    let head = match files::head(path, 256) {
        Ok(head) => files::without_bom(head),
        Err(error) => return FileKind::Unusable(format!("unreadable ({error})")),
    };
    let known = |id| languages.by_id(id).cloned();
    if is_native_executable(&head) {
        let language = known("executable").filter(|_| extension != "so");
        return language.map_or(FileKind::Artifact, FileKind::Executable);
    }
    let executables = [
        (head.starts_with(b"MZ") && (extension == "exe" || head.contains(&0)), "a Windows program"),
        (is_mach_o(&head), "a macOS program"),
        (head.starts_with(b"\x7fELF"), "a Linux program"),
    ];
    if let Some((_, what)) = executables.iter().find(|(is_it, _)| *is_it) {
        let cause = format!("{what}, which cannot run here; hand in its source code");
        return FileKind::Unusable(cause);
    }
    let by_extension = languages.by_extension(&extension).cloned();
    let by_shebang = || {
        let shebang = Shebang::of(&head)?;
        languages.by_interpreter(&shebang.interpreter).cloned().or_else(|| known("script"))
    };
    by_extension.or_else(by_shebang).map_or(FileKind::Other, FileKind::Source)
}
