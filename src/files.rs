//! Small facts about files, and the one way that the grader writes a user's file.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use tempfile::NamedTempFile;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// What systems and editors leave beside real files.
pub fn is_junk(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.')
        || (name.starts_with('#') && name.ends_with('#'))
        || name.starts_with("~$")
        || name.ends_with('~')
        || matches!(name.as_str(), "__macosx" | "thumbs.db" | "desktop.ini" | "__pycache__")
}

/// The file's ending in lower case, without the dot.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Opening a named pipe in the usual way waits for a writer, who may never come.
fn open_at_once(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    rustix::fs::fcntl_setfl(&file, OFlags::empty())?;
    Ok(file.into())
}

/// The first `most` bytes of a file.
pub fn head(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most.min(8 << 10));
    open_at_once(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of a user's file or pipe. More than `most` bytes is `FileTooLarge`.
pub fn read_within(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = open_at_once(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > most {
        return Err(too_large(most));
    }
    // `/dev/null` is a fair way to name an empty file. Any other device may never end.
    if metadata.file_type().is_char_device() && resolve(path) != Path::new("/dev/null") {
        return Err(io::Error::other("it is a device; give a file"));
    }
    let bytes = drain_within(file, most)?;
    if bytes.is_empty() && metadata.file_type().is_fifo() {
        return Err(io::Error::other("it is a pipe that nothing writes to; give a file"));
    }
    Ok(bytes)
}

/// Like [`read_within`], for a stream.
pub fn drain_within(reader: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large(most)) } else { Ok(bytes) }
}

fn too_large(most: u64) -> io::Error {
    let cause = format!("it is over the limit of {}; give a smaller file", crate::text::size(most));
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

/// Whether it is a pipe, a device or a socket, or a link to one.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub fn has_utf8_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(UTF8_BOM)
}

pub fn has_utf16_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8. Other bytes stay as they are.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].to_vec(),
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    }
}

pub fn without_crlf(bytes: &[u8]) -> Vec<u8> {
    let is_cr_of_crlf = |index: usize| bytes[index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(|&index| !is_cr_of_crlf(index)).map(|index| bytes[index]).collect()
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Finds a command as a shell would, in a list of folders such as `PATH` holds.
pub fn find_command(command: &OsStr, folders: &OsStr) -> Option<PathBuf> {
    let found = if command.as_encoded_bytes().contains(&b'/') {
        Some(PathBuf::from(command)).filter(|path| is_executable(path))
    } else {
        std::env::split_paths(folders)
            .map(|folder| folder.join(command))
            .find(|path| is_executable(path))
    };
    std::path::absolute(found?).ok()
}

pub fn user_path() -> std::ffi::OsString {
    std::env::var_os("PATH").unwrap_or_default()
}

/// The real path of a file that may not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.clone(),
    })
}

/// A new file beside `path`, under a name that case discovery passes over.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand to get an ordinary mode, not a temporary file's private one.
    tempfile::Builder::new().prefix(".grader-").make_in(folder, |draft| File::create_new(draft))
}

/// Copies all of `content`, and makes sure that it arrived. A network file system may tell of a
/// full quota only when the file is synced, which on a local one would just cost time.
pub fn fill(mut file: &File, mut content: impl Read) -> io::Result<()> {
    /// ext4, XFS, Btrfs, ZFS, tmpfs and overlayfs.
    const LOCAL: [u32; 6] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0x2FC1_2FC1, 0x0102_1994, 0x794C_7630];
    io::copy(&mut content, &mut file)?;
    let is_local = rustix::fs::fstatfs(file)
        .is_ok_and(|system| LOCAL.iter().any(|&kind| i128::from(system.f_type) as u32 == kind));
    if is_local { Ok(()) } else { file.sync_data() }
}

/// A file's new content, complete on disk but not yet in its place.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// A link is followed, and a file that exists keeps its mode.
    pub fn new(path: &Path, content: impl Read) -> io::Result<Self> {
        let path = resolve(path);
        if is_special(&path) {
            return Err(io::Error::other("it is a device or a pipe, or a link to one; remove it"));
        }
        let file = draft_beside(&path)?;
        fill(file.as_file(), content)?;
        if let Ok(existing) = fs::metadata(&path) {
            file.as_file().set_permissions(existing.permissions())?;
            // Without this, a power cut could leave neither the old content nor the new.
            file.as_file().sync_data()?;
        }
        Ok(Self { file, path })
    }

    /// With the original's mode.
    pub fn copy(original: &Path, path: &Path) -> io::Result<Self> {
        let draft = Self::new(path, File::open(original)?)?;
        draft.file.as_file().set_permissions(fs::metadata(original)?.permissions())?;
        Ok(draft)
    }

    pub fn publish(self) -> io::Result<()> {
        self.file.persist(self.path)?;
        Ok(())
    }
}

/// Afterwards the file holds all of `content`, or is as it was.
pub fn write_atomically(path: &Path, content: impl Read) -> io::Result<()> {
    Draft::new(path, content)?.publish()
}

/// Like [`write_atomically`], but spares a file that is right already.
pub fn update(path: &Path, content: &[u8]) -> io::Result<()> {
    if holds(path, content) { Ok(()) } else { write_atomically(path, content) }
}

pub fn holds(path: &Path, content: &[u8]) -> bool {
    head(path, content.len() + 1).is_ok_and(|held| held == content)
}

/// Any text as a file name of its own, which leads nowhere else.
pub fn safe_name(text: &str) -> String {
    const MOST_BYTES: usize = 200;
    let is_unsafe =
        |index, c: char| c.is_control() || "%/\\:*?\"<>|".contains(c) || (index == 0 && c == '.');
    let escape = |(index, c): (usize, char)| {
        if is_unsafe(index, c) { format!("%{:02X}", c as u32) } else { c.to_string() }
    };
    let name: String = text.char_indices().map(escape).collect();
    if name.is_empty() || name.len() > MOST_BYTES {
        blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
    } else {
        name
    }
}

/// The legacy encoding that text which is not UTF-8 is most likely in.
pub fn guess_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Deny)
}

pub fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) =
        (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (left, right) = (one.fill_buf()?, other.fill_buf()?);
        let shared = left.len().min(right.len());
        if shared == 0 || left[..shared] != right[..shared] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(shared);
        other.consume(shared);
    }
}
