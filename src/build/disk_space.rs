//! Tells a full disk from a faulty program, to which a failed write looks the same.

use std::io::{self, Write};

use crate::util::text;

/// A program that met a full disk may have removed its files since, so this little counts as none.
const LEAST_BYTES: u64 = 64 << 20;
const LEAST_FILES: u64 = 256;
const SIGNS: [&str; 2] = ["no space left on device", "disk quota exceeded"];

/// Fails, with a whole cause, if programs may have lacked room in `TMPDIR`.
pub fn check_room() -> Result<(), String> {
    // A file system that has no size gives zero for both its total and what is left.
    let is_short = rustix::fs::statvfs(std::env::temp_dir()).is_ok_and(|disk| {
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_BYTES)
            || (disk.f_files > 0 && disk.f_favail < LEAST_FILES)
    });
    if is_short { Err(cause("is full, or nearly")) } else { check_writable() }
}

/// Only a write shows a quota that is used up, or a disk that has turned read-only.
pub fn check_writable() -> Result<(), String> {
    let write = || -> io::Result<()> { tempfile::tempfile()?.write_all(b"?") };
    write().map_err(|error| cause(&format!("cannot be written to ({error})")))
}

/// By the time that a compiler has ended, another may have freed the room that it lacked.
pub fn check_messages(messages: &[u8]) -> Result<(), String> {
    let messages = String::from_utf8_lossy(messages).to_lowercase();
    let is_told = SIGNS.iter().any(|sign| messages.contains(sign));
    if is_told { Err(cause("was full, as the compiler says")) } else { Ok(()) }
}

fn cause(state: &str) -> String {
    format!(
        "The disk that holds TMPDIR ({}) {state}, so the program cannot be judged. \
         Keep {} free there, or set TMPDIR to another folder",
        text::path(std::env::temp_dir()),
        text::size(LEAST_BYTES)
    )
}
