//! Reads an archive or a folder as one list of named entries.

mod entry;
mod folder;
mod seven_zip;
mod tar;
mod zip;

use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

pub use self::entry::{EntryContent, Visitor};
use self::entry::{MAX_DECODER_KIB, check_count};
pub use self::folder::{is_submitted, visit_file};
use crate::util::{files, text};

/// A tar of a few megabytes can hold gigabytes of names.
const MAX_NAME_BYTES: usize = 128 << 20;

#[derive(PartialEq)]
enum ArchiveKind {
    Folder,
    Zip,
    SevenZip,
    Tar,
    TarGz,
    TarXz,
    TarBz2,
}

impl ArchiveKind {
    /// Goes by the first bytes, since archives often have the wrong extension. The error's kind is
    /// `Unsupported` for an archive that is sound, but that the grader cannot unpack.
    fn of(path: &Path) -> io::Result<Self> {
        // An archive is read more than once, which a pipe does not allow.
        if files::is_special(path) {
            return Err(io::Error::other("it is a device or a pipe; give a file or a folder"));
        }
        if path.is_dir() {
            return Ok(Self::Folder);
        }
        let unsupported = |kind| {
            let cause =
                format!("it is a {kind} archive, which grader cannot read; unpack it by hand");
            Err(io::Error::new(ErrorKind::Unsupported, cause))
        };
        match files::head(path, 512)?.as_slice() {
            [b'P', b'K', 3..=7, ..] => Ok(Self::Zip),
            head if head.get(257..262) == Some(b"ustar") => Ok(Self::Tar),
            [b'7', b'z', 0xbc, 0xaf, ..] => Ok(Self::SevenZip),
            [0x1f, 0x8b, ..] => Ok(Self::TarGz),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Ok(Self::TarXz),
            [b'B', b'Z', b'h', ..] => Ok(Self::TarBz2),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => unsupported("zstd"),
            head if head.starts_with(b"Rar!") || files::extension(path) == "rar" => {
                unsupported("rar")
            }
            _ => Err(io::Error::other("it is not a zip, tar or 7z archive")),
        }
    }
}

/// Every entry's name, with `/` between its parts and after a folder's.
pub fn names(path: &Path) -> io::Result<Vec<String>> {
    if ArchiveKind::of(path)? == ArchiveKind::Zip {
        return zip::names(path);
    }
    let (mut names, mut name_bytes) = (Vec::new(), 0);
    visit(path, &mut |name, _| {
        name_bytes += name.len();
        if name_bytes > MAX_NAME_BYTES {
            let limit = text::size(MAX_NAME_BYTES as u64);
            return Err(io::Error::other(format!("its names are over the limit of {limit}")));
        }
        names.push(name.to_owned());
        Ok(())
    })?;
    Ok(names)
}

pub fn visit(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let mut count = 0;
    let visitor: &mut Visitor = &mut |name, content| {
        count += 1;
        check_count(count)?;
        visitor(name, content)
    };
    let file = || File::open(path).map(BufReader::new);
    match ArchiveKind::of(path)? {
        ArchiveKind::Folder => folder::visit(path, visitor),
        ArchiveKind::Zip => zip::visit(path, visitor),
        ArchiveKind::SevenZip => seven_zip::visit(path, visitor),
        ArchiveKind::Tar => tar::visit(&mut file()?, visitor),
        ArchiveKind::TarGz => tar::visit(&mut MultiGzDecoder::new(file()?), visitor),
        ArchiveKind::TarXz => {
            tar::visit(&mut XzReader::new_mem_limit(file()?, true, MAX_DECODER_KIB), visitor)
        }
        ArchiveKind::TarBz2 => tar::visit(&mut MultiBzDecoder::new(file()?), visitor),
    }
}
