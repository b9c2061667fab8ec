//! A program's working folder: filling it beforehand, and reading it afterwards.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::model::DataFile;
use crate::suite::Content;
use crate::util::files;

pub struct WorkFolder {
    pub path: PathBuf,
    /// What was put there, which does not count against the program's cap.
    pub given_bytes: u64,
    given: HashSet<PathBuf>,
    /// Those of them that stand for files elsewhere in the suite.
    copies: Vec<PathBuf>,
}

pub fn open_or_empty(content: Option<Content<'_>>) -> io::Result<File> {
    content.unwrap_or(Content::EMPTY).open()
}

/// The files below a folder, in a fixed order and relative to it.
pub fn files_below(folder: &Path, follows_links: bool) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).follow_links(follows_links).sort_by_file_name() {
        let entry = entry?;
        // Git needs a file to keep a folder that is meant to be empty.
        let is_ignored = entry.file_name() == ".gitkeep" || entry.file_name() == ".DS_Store";
        if entry.file_type().is_file() && !is_ignored {
            names.push(entry.path().strip_prefix(folder).map_err(io::Error::other)?.to_owned());
        }
    }
    Ok(names)
}

impl WorkFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, given_bytes: 0, given: HashSet::new(), copies: Vec::new() }
    }

    /// Everything is open to all, since the program may run as another user.
    pub fn make_folder(&self, name: &Path) -> io::Result<()> {
        fs::create_dir_all(self.path.join(name))?;
        let mut made = name.ancestors().map(|part| self.path.join(part));
        made.try_for_each(|folder| fs::set_permissions(folder, Permissions::from_mode(0o777)))
    }

    pub fn put(&mut self, name: impl AsRef<Path>, mut content: impl Read) -> io::Result<File> {
        self.make_folder(name.as_ref().parent().unwrap_or(Path::new("")))?;
        let mut file = File::create(self.path.join(&name))?;
        self.given.insert(name.as_ref().to_owned());
        self.given_bytes += io::copy(&mut content, &mut file)?;
        file.set_permissions(Permissions::from_mode(0o666))?;
        Ok(file)
    }

    pub fn put_executable(&mut self, name: &Path, from: &Path) -> io::Result<()> {
        self.put(name, Content::File(from).open()?)?.set_permissions(Permissions::from_mode(0o777))
    }

    /// Adds a file that a placeholder names.
    pub fn put_copy(&mut self, name: &Path, content: Content<'_>) -> io::Result<()> {
        self.copies.push(name.to_owned());
        self.put(name, content.open()?).map(drop)
    }

    pub fn copy_tree(&mut self, from: &Path) -> io::Result<()> {
        for entry in WalkDir::new(from).follow_links(true).min_depth(1) {
            let entry = entry?;
            let name = entry.path().strip_prefix(from).map_err(io::Error::other)?;
            if entry.file_type().is_dir() {
                self.make_folder(name)?;
            } else if entry.file_type().is_file() {
                let copy = self.put(name, Content::File(entry.path()).open()?)?;
                if files::is_executable(entry.path()) {
                    copy.set_permissions(Permissions::from_mode(0o777))?;
                }
            }
        }
        Ok(())
    }

    /// Adds one of the program's own files, unless the case has put something in its place, or it
    /// could pass for one of the `judged` files, which the program has to write.
    pub fn put_data(&mut self, data: &DataFile, judged: &[PathBuf]) -> io::Result<()> {
        let (name, parent) = (&data.name, data.name.parent().unwrap_or(Path::new("")));
        let is_blocked = parent.ancestors().any(|part| self.path.join(part).is_file());
        if is_blocked || files::is_taken(&self.path.join(name)) {
            return Ok(());
        }
        let (own, judged) = (comparable(name), judged.iter().map(|name| comparable(name)));
        if let Some(other) = judged
            .into_iter()
            .find(|it| !data.is_provided && (it.starts_with(&own) || own.starts_with(it)))
        {
            // The program may count on the folder that it writes in.
            return if other == own { self.make_folder(parent) } else { Ok(()) };
        }
        let mut content = Content::File(&data.path).open()?;
        if !data.is_script {
            let mode =
                if data.is_provided && files::is_executable(&data.path) { 0o777 } else { 0o666 };
            return self.put(name, content)?.set_permissions(Permissions::from_mode(mode));
        }
        let mut script = Vec::new();
        content.read_to_end(&mut script)?;
        let copy = self.put(name, &*files::without_crlf(&files::without_bom(script)))?;
        copy.set_permissions(Permissions::from_mode(0o777))
    }

    /// The files in the folder, but for the copies, and the program's own `data` where it is unchanged.
    pub fn files_left(&self, data: &[DataFile]) -> Vec<PathBuf> {
        let is_unchanged = |own: &DataFile| {
            own.is_script
                || files::have_same_bytes(&own.path, &self.path.join(&own.name)).unwrap_or(false)
        };
        let mut left = files_below(&self.path, false).unwrap_or_default();
        left.retain(|name| !data.iter().any(|own| own.name == *name && is_unchanged(own)));
        left.retain(|name| !self.copies.contains(name));
        left
    }

    /// The files that the program made.
    pub fn new_files(&self) -> Vec<PathBuf> {
        let mut left = files_below(&self.path, false).unwrap_or_default();
        left.retain(|name| !self.given.contains(name));
        left
    }

    /// An ordinary file that the program left. A link could lead to the answers, so it is not one.
    pub fn open(&self, name: impl AsRef<Path>) -> Option<File> {
        let path = self.path.join(&name);
        let has_a_link = name.as_ref().ancestors().any(|part| self.path.join(part).is_symlink());
        (!has_a_link && path.is_file()).then(|| File::open(path).ok()).flatten()
    }

    pub fn read_text(&self, name: &str) -> Option<String> {
        let mut bytes = Vec::new();
        self.open(name)?.take(16 << 10).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A name without `./` and capitals, since some file systems ignore letter case.
fn comparable(name: &Path) -> PathBuf {
    let parts = name.components().filter(|part| *part != Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy().to_lowercase()).collect()
}
