//! Writes one student's files to a folder of their own, within limits.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::archive::{self, EntryContent};
use crate::model::{MAX_DEPTH, MAX_FILES};
use crate::util::files::{self, GENERATED_NAMES, archive_stem};
use crate::util::text;

const MAX_BYTES: u64 = 256 << 20;
const MAX_NESTING: usize = 3;

enum UnpackError {
    /// The upload is at fault, which affects only that student. Completes "NAME ...".
    Upload(String),
    /// The machine is at fault, as with a full disk. This stops the run, and blames no student.
    Machine(io::Error),
}

impl From<io::Error> for UnpackError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists => {
                Self::Upload("has the name of another file or folder".to_owned())
            }
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
                Self::Upload("has a name that this system does not allow".to_owned())
            }
            kind => {
                let fix = "make room in TMPDIR, or set it to another folder";
                Self::Machine(io::Error::new(kind, format!("{error}; {fix}")))
            }
        }
    }
}

fn refuse(cause: impl Into<String>) -> Result<(), UnpackError> {
    Err(UnpackError::Upload(cause.into()))
}

fn corrupt(error: io::Error) -> UnpackError {
    UnpackError::Upload(format!("is corrupt ({error})"))
}

#[derive(Default)]
pub struct Unpacker {
    pub folder: PathBuf,
    pub notes: Vec<String>,
    /// Why the upload cannot be used. Once there is one, nothing more is written.
    pub fault: Option<String>,
    /// Why some of the work could not be looked at, although the rest can be graded.
    pub unread: Option<String>,
    bytes: u64,
    files: usize,
    /// Where `add` writes: the folder of the nested archive that is being unpacked, if any.
    base: PathBuf,
    /// How many archives are around `base`.
    nesting: usize,
    /// Archives that are still to be opened, each with how many others it was inside.
    nested: Vec<(PathBuf, usize)>,
    /// Links become copies at the end, so that nothing is ever written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Unpacker {
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { folder, ..Self::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.files == 0
    }

    /// Fails only if the machine is at fault. A bad entry sets `fault` instead.
    pub fn add(&mut self, name: &str, content: EntryContent<'_>) -> io::Result<()> {
        if self.fault.is_none() {
            let outcome = self.write(name, content);
            self.record_outcome(&self.base.join(name), outcome)?;
        }
        Ok(())
    }

    fn record_outcome(&mut self, name: &Path, outcome: Result<(), UnpackError>) -> io::Result<()> {
        match outcome {
            Err(UnpackError::Machine(error)) => return Err(error),
            Err(UnpackError::Upload(cause)) => {
                self.fault.get_or_insert(text::visible(format!("{} {cause}", name.display())));
            }
            Ok(()) => {}
        }
        Ok(())
    }

    fn write(&mut self, name: &str, content: EntryContent<'_>) -> Result<(), UnpackError> {
        let parts: Vec<&str> = path_parts(name).collect();
        if parts.contains(&"..") || name.starts_with('/') {
            return refuse("has a name that leads out of the submission");
        }
        let is_generated = |part: &str| GENERATED_NAMES.contains(&part.to_lowercase().as_str());
        let is_ignored = |part: &&str| files::is_ignored_name(part.as_ref()) || is_generated(part);
        let is_folder = parts.is_empty() || matches!(content, EntryContent::Folder);
        if is_folder || parts.iter().any(is_ignored) {
            return Ok(());
        }
        let inside = self.base.join(parts.join("/"));
        self.files += 1;
        if self.files > MAX_FILES || inside.iter().count() > MAX_DEPTH {
            let limit = format!("{MAX_FILES} files or {MAX_DEPTH} levels of folders");
            return refuse(format!("is past the limit of {limit}"));
        }
        match content {
            EntryContent::File(reader) => self.copy(reader, &inside)?,
            EntryContent::Link(target) => match link_target(&inside, target.as_ref()) {
                Some(target) => self.links.push((inside.clone(), target)),
                None => return refuse("is a link that leads out of the submission"),
            },
            EntryContent::Unreadable(cause) => return refuse(cause),
            EntryContent::Folder => {}
        }
        if archive_stem(name).is_some() && self.folder.join(&inside).is_file() {
            self.nested.push((inside, self.nesting));
        }
        Ok(())
    }

    fn copy(&mut self, reader: &mut dyn Read, inside: &Path) -> Result<(), UnpackError> {
        let path = self.folder.join(inside);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        let mut file = File::create_new(path)?;
        let mut buffer = vec![0; 16 << 10];
        loop {
            // The sizes that an archive states can lie, so the bytes are counted as they come.
            let count = reader.read(&mut buffer).map_err(corrupt)?;
            self.bytes += count as u64;
            if self.bytes > MAX_BYTES {
                let limit = text::size(MAX_BYTES);
                return refuse(format!("unpacks to more than the limit of {limit}"));
            }
            if count == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..count])?;
        }
    }

    /// Unpacks the archives among the files, and copies the links' targets.
    pub fn finish(&mut self) -> io::Result<()> {
        while let Some((archive, nesting)) = self.nested.pop().filter(|_| self.fault.is_none()) {
            let outcome = self.unpack_nested(&archive, nesting);
            self.record_outcome(&archive, outcome)?;
        }
        for (link, target) in std::mem::take(&mut self.links) {
            let target = self.folder.join(target);
            if let Some(Ok(mut file)) = target.is_file().then(|| File::open(&target)) {
                let outcome = self.copy(&mut file, &link);
                self.record_outcome(&link, outcome)?;
            }
        }
        if self.fault.is_some() {
            // A zip bomb must not use up the disk space of later students.
            fs::remove_dir_all(&self.folder)?;
            fs::create_dir(&self.folder)?;
        }
        Ok(())
    }

    fn unpack_nested(&mut self, archive: &Path, nesting: usize) -> Result<(), UnpackError> {
        if nesting >= MAX_NESTING {
            let cause = format!("is past the limit of {MAX_NESTING} archives inside each other");
            return refuse(cause);
        }
        let name = files::name(archive);
        self.nesting = nesting + 1;
        self.base = archive.with_file_name(archive_stem(&name).unwrap_or(&name));
        if self.folder.join(&self.base).exists() {
            self.base = archive.with_file_name(format!("{name} unpacked"));
        }
        let path = self.folder.join(archive);
        let mut machine_error = None;
        let outcome = archive::visit(&path, &mut |name, content| {
            machine_error = self.add(name, content).err();
            // Any error stops the visit. The cause is in `machine_error` or `self.fault`.
            let has_failed = machine_error.is_some() || self.fault.is_some();
            if has_failed { Err(ErrorKind::Other.into()) } else { Ok(()) }
        });
        machine_error.map_or(Ok(()), |error| Err(UnpackError::Machine(error)))?;
        if let Some(error) = outcome.as_ref().err().filter(|it| it.kind() == ErrorKind::Unsupported)
        {
            let cause = format!("{} was not unpacked: {error}", text::path(archive));
            self.notes.push(self.unread.insert(cause).clone());
            return Ok(());
        }
        outcome.map_err(corrupt)?;
        self.notes.push(format!("unpacked {}", text::path(archive)));
        Ok(fs::remove_file(path)?)
    }
}

/// Where a link leads, or `None` if that is outside the student's folder.
fn link_target(link: &Path, target: &Path) -> Option<PathBuf> {
    let mut path = link.parent()?.to_owned();
    for part in target.components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

/// The folder and file names in an archive entry's path.
pub fn path_parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !matches!(*part, "" | "."))
}
