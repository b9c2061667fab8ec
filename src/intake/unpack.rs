//! Writes one student's files to a folder of their own, within limits.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::archive::{self, Content};
use crate::model::{MOST_DEPTH, MOST_FILES};
use crate::util::files::{self, GENERATED_NAMES, archive_stem};
use crate::util::text;

const MOST_BYTES: u64 = 256 << 20;
const MOST_NESTING: usize = 3;

enum Trouble {
    /// The upload's own fault, which concerns that student alone.
    Upload(String),
    /// Such as a full disk, which must not be put down to the student.
    Machine(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists => {
                Self::Upload("has the name of another file or folder".to_owned())
            }
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
                Self::Upload("has a name that this system does not allow".to_owned())
            }
            kind => Self::Machine(io::Error::new(
                kind,
                format!("{error}; make room in TMPDIR, or set it to another folder"),
            )),
        }
    }
}

pub struct Unpacker {
    pub folder: PathBuf,
    pub notes: Vec<String>,
    /// Why the upload cannot be used. Once there is one, nothing more is written.
    pub fault: Option<String>,
    bytes: u64,
    files: usize,
    /// Archives that are still to be opened, each with how many others it was inside.
    nested: Vec<(PathBuf, usize)>,
    /// Links become copies at the end, so that nothing is ever written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Unpacker {
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self {
            folder,
            notes: Vec::new(),
            fault: None,
            bytes: 0,
            files: 0,
            nested: Vec::new(),
            links: Vec::new(),
        })
    }

    /// Fails only for a fault of the machine.
    pub fn add(&mut self, name: &str, content: Content<'_>) -> io::Result<()> {
        self.add_below(Path::new(""), 0, name, content)
    }

    fn add_below(
        &mut self,
        base: &Path,
        nesting: usize,
        name: &str,
        content: Content<'_>,
    ) -> io::Result<()> {
        if self.fault.is_none() {
            let outcome = self.write(base, nesting, name, content);
            self.settle(&base.join(name), outcome)?;
        }
        Ok(())
    }

    fn settle(&mut self, name: &Path, outcome: Result<(), Trouble>) -> io::Result<()> {
        match outcome {
            Err(Trouble::Machine(error)) => return Err(error),
            Err(Trouble::Upload(cause)) => {
                self.fault.get_or_insert(text::visible(format!("{} {cause}", name.display())));
            }
            Ok(()) => {}
        }
        Ok(())
    }

    fn write(
        &mut self,
        base: &Path,
        nesting: usize,
        name: &str,
        content: Content<'_>,
    ) -> Result<(), Trouble> {
        let refuse = |cause: &str| Err(Trouble::Upload(cause.to_owned()));
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.contains(&"..") || name.starts_with('/') {
            return refuse("has a name that leads out of the submission");
        }
        let is_clutter = |part: &&str| {
            files::is_ignored_name(part.as_ref())
                || GENERATED_NAMES.contains(&part.to_lowercase().as_str())
        };
        if parts.is_empty() || parts.iter().any(is_clutter) || matches!(content, Content::Folder) {
            return Ok(());
        }
        let inside = base.join(parts.join("/"));
        self.files += 1;
        if self.files > MOST_FILES || inside.iter().count() > MOST_DEPTH {
            return refuse(&format!(
                "is past the limit of {MOST_FILES} files or {MOST_DEPTH} levels of folders"
            ));
        }
        match content {
            Content::File(reader) => self.copy(reader, &inside)?,
            Content::Link(target) => match followed(&inside, target.as_ref()) {
                Some(target) => self.links.push((inside.clone(), target)),
                None => return refuse("is a link that leads out of the submission"),
            },
            Content::Unreadable(cause) => return refuse(&cause),
            Content::Folder => {}
        }
        if archive_stem(name).is_some() && self.folder.join(&inside).is_file() {
            self.nested.push((inside, nesting));
        }
        Ok(())
    }

    fn copy(&mut self, reader: &mut dyn Read, inside: &Path) -> Result<(), Trouble> {
        let path = self.folder.join(inside);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        let mut file = File::create_new(path)?;
        let mut buffer = vec![0; 16 << 10];
        loop {
            // The sizes that an archive states can lie, so the bytes are counted as they come.
            let count = reader
                .read(&mut buffer)
                .map_err(|error| Trouble::Upload(format!("is corrupt ({error})")))?;
            self.bytes += count as u64;
            if self.bytes > MOST_BYTES {
                return Err(Trouble::Upload(format!(
                    "unpacks to more than the limit of {}",
                    text::size(MOST_BYTES)
                )));
            }
            if count == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..count])?;
        }
    }

    /// Opens the archives among the files, and makes the links.
    pub fn finish(&mut self) -> io::Result<()> {
        while let Some((archive, nesting)) = self.nested.pop().filter(|_| self.fault.is_none()) {
            let outcome = self.open(&archive, nesting);
            self.settle(&archive, outcome)?;
        }
        for (link, target) in std::mem::take(&mut self.links) {
            if let Some(Ok(mut file)) =
                Some(self.folder.join(target)).filter(|target| target.is_file()).map(File::open)
            {
                let outcome = self.copy(&mut file, &link);
                self.settle(&link, outcome)?;
            }
        }
        if self.fault.is_some() {
            // A bomb must not use up the room of the students after it.
            fs::remove_dir_all(&self.folder)?;
            fs::create_dir(&self.folder)?;
        }
        Ok(())
    }

    fn open(&mut self, archive: &Path, nesting: usize) -> Result<(), Trouble> {
        if nesting >= MOST_NESTING {
            return Err(Trouble::Upload(format!(
                "is past the limit of {MOST_NESTING} archives inside each other"
            )));
        }
        let name = files::name(archive);
        let plain = archive.with_file_name(archive_stem(&name).unwrap_or(&name));
        let base = if self.folder.join(&plain).exists() {
            archive.with_file_name(format!("{name} unpacked"))
        } else {
            plain
        };
        let path = self.folder.join(archive);
        let mut of_the_machine = None;
        let outcome = archive::visit(&path, &mut |name, content| {
            of_the_machine = self.add_below(&base, nesting + 1, name, content).err();
            if of_the_machine.is_some() || self.fault.is_some() {
                Err(ErrorKind::Other.into())
            } else {
                Ok(())
            }
        });
        of_the_machine.map_or(Ok(()), |error| Err(Trouble::Machine(error)))?;
        outcome.map_err(|error| Trouble::Upload(format!("is corrupt ({error})")))?;
        self.notes.push(format!("unpacked {}", text::path(archive)));
        Ok(fs::remove_file(path)?)
    }
}

/// Where a link leads, or `None` if that is outside.
fn followed(link: &Path, target: &Path) -> Option<PathBuf> {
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
