//! Tells a fault of the machine, such as a full disk, from a fault of the program.

use std::io::{self, Write};

use regex::bytes::Regex;

use super::sources::Sources;
use crate::model::Language;
use crate::sandbox::Termination;
use crate::util::text;

/// A program that met a full disk may have removed its files since, so this little counts as none.
const LEAST_BYTES: u64 = 64 << 20;
const LEAST_FILES: u64 = 256;

const DISK_FULL: &str = "(?i)no space left on device|disk quota exceeded";
/// How gcc, make, go and rustc report that a program of theirs was killed.
const KILLED: &str = r"(?m)(Killed|Terminated) signal terminated|^\S*make\S*: \*\*\* \[.*\] (Killed|Terminated)|: signal: (killed|terminated)|signal: \d+,? \(?SIG(KILL|TERM)";

/// Fails if programs may have lacked room in `TMPDIR`.
pub fn check_disk_space() -> Result<(), String> {
    // A file system that has no size gives zero for both its total and what is left.
    let is_short = rustix::fs::statvfs(std::env::temp_dir()).is_ok_and(|disk| {
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_BYTES)
            || (disk.f_files > 0 && disk.f_favail < LEAST_FILES)
    });
    if is_short { Err(disk_problem("is full, or nearly")) } else { check_disk_is_writable() }
}

/// Only a write shows a quota that is used up, or a disk that has turned read-only.
pub fn check_disk_is_writable() -> Result<(), String> {
    let write = || -> io::Result<()> { tempfile::tempfile()?.write_all(b"?") };
    write().map_err(|error| disk_problem(&format!("cannot be written to ({error})")))
}

fn disk_problem(state: &str) -> String {
    format!(
        "The disk that holds TMPDIR ({}) {state}, so the program cannot be judged. \
         Keep {} free there, or set TMPDIR to another folder",
        text::path(std::env::temp_dir()),
        text::size(LEAST_BYTES)
    )
}

/// Fails if the machine is to blame for a compiler that exited with an error.
///
/// A compiler quotes the source, so a sentence counts only if the program's files do not hold it.
pub fn check_compiler(
    termination: Termination,
    output: &[u8],
    language: &Language,
    sources: &Sources,
) -> Result<(), String> {
    let reports = |pattern: &str| {
        let is_quoted = |found: &[u8]| sources.mention(found);
        Regex::new(pattern)
            .is_ok_and(|sign| sign.find_iter(output).any(|found| !is_quoted(found.as_bytes())))
    };
    // A shell and Java pass a signal on as 128 more than its number.
    let passed_on = matches!(termination, Termination::Exit(status) if Termination::Signal(status - 128).is_external_kill());
    let messages = || compiler_excerpt(output);
    // By now another build may have freed the space that this one lacked.
    if reports(DISK_FULL) {
        Err(disk_problem("was full, as the compiler says"))
    } else if termination.is_external_kill() || passed_on || reports(KILLED) {
        Err(format!(
            "The compiler was killed, perhaps because the machine or the job ran out of memory. Try again.\n{}",
            messages()
        ))
    } else if language.missing_tool.iter().any(|sign| reports(&regex::escape(sign))) {
        Err(format!(
            "The build calls a tool that is not installed, or not in the system's folders. Install the one named here:\n{}",
            messages()
        ))
    } else {
        Ok(())
    }
}

/// As much of a compiler's output as a report shows.
pub fn compiler_excerpt(output: &[u8]) -> String {
    text::excerpt(output, 40, 3, 200)
}
