//! Tells the machine's faults, such as a full disk or a broken toolchain, from the program's own.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use super::misspelt_tools::lacks_only_misspelt_tools;
use super::runnable::Runnable;
use super::sources::Sources;
use crate::config::Settings;
use crate::model::Language;
use crate::sandbox::{Io, Termination, Worker};
use crate::util::text;

/// With less free space than this, the disk counts as full. A program may have removed its files
/// since it met a full disk.
const MIN_FREE_BYTES: u64 = 64 << 20;
const MIN_FREE_FILES: u64 = 256;

const DISK_FULL: &str = "(?i)no space left on device|disk quota exceeded";
/// How gcc, make, go and rustc report that a program of theirs was killed.
const KILLED: &str = r"(?m)(Killed|Terminated) signal terminated|^\S*make\S*: \*\*\* \[.*\] (Killed|Terminated)|: signal: (killed|terminated)|signal: \d+,? \(?SIG(KILL|TERM)";

/// Fails if programs may have lacked room in `TMPDIR`.
pub fn check_disk_space() -> Result<(), String> {
    // A file system that has no size gives zero for both its total and what is left.
    let is_short = rustix::fs::statvfs(std::env::temp_dir()).is_ok_and(|disk| {
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES)
            || (disk.f_files > 0 && disk.f_favail < MIN_FREE_FILES)
    });
    if is_short { Err(disk_problem("is full, or nearly")) } else { check_disk_is_writable() }
}

/// Only a write shows a quota that is used up, or a disk that has turned read-only.
pub fn check_disk_is_writable() -> Result<(), String> {
    let written = tempfile::tempfile().and_then(|mut file| file.write_all(b"?"));
    written.map_err(|error| disk_problem(&format!("cannot be written to ({error})")))
}

fn disk_problem(state: &str) -> String {
    let (folder, least) = (text::path(std::env::temp_dir()), text::size(MIN_FREE_BYTES));
    format!(
        "The disk that holds TMPDIR ({folder}) {state}, so the program cannot be judged. \
         Keep {least} free there, or set TMPDIR to another folder"
    )
}

/// Fails if the machine is to blame for a compiler that exited with an error.
///
/// An error phrase that is also in the program's sources is ignored, since compilers quote them.
pub fn check_compiler(
    termination: Termination,
    output: &[u8],
    language: &Language,
    sources: &Sources,
) -> Result<(), String> {
    let reports = |pattern: &str| {
        let Ok(regex) = Regex::new(pattern) else { return false };
        regex.find_iter(output).any(|found| !sources.contains_text(found.as_bytes()))
    };
    let as_signal = match termination {
        // A shell and Java pass a signal on as 128 more than its number.
        Termination::Exit(status) => Termination::Signal(status - 128),
        signal => signal,
    };
    // By now another build may have freed the space that this one lacked.
    let cause = if reports(DISK_FULL) {
        return Err(disk_problem("was full, as the compiler says"));
    } else if as_signal.is_external_kill() || reports(KILLED) {
        "The compiler was killed, perhaps because the machine or the job ran out of memory. Try again."
    } else if language.missing_tool.iter().any(|sign| reports(&regex::escape(sign)))
        && !lacks_only_misspelt_tools(output, sources)
    {
        "The build calls a tool that is not installed, or not in the system's folders. Install the one named here:"
    } else {
        return Ok(());
    };
    Err(format!("{cause}\n{}", compiler_excerpt(output)))
}

/// As much of a compiler's output as a report shows.
pub fn compiler_excerpt(output: &[u8]) -> String {
    text::excerpt(output, 40, 3, 200)
}

/// Runs a language's smallest program. The error says what it did in place of printing `hello`.
pub fn check_hello(worker: &mut Worker<'_>, hello: &Runnable) -> Result<(), String> {
    let (settings, session) = (Settings::default().resolve(), worker.session());
    let outcome = worker.run_with_load_retry(hello.limits(&settings), |runner, limits| {
        let (launch, mut printed) = (hello.launch(&settings), Vec::new());
        let io = Io::new(File::open("/dev/null")?, &mut printed);
        Ok((runner.run(&launch, limits, io, &|| session.is_interrupted())?, printed))
    });
    let (execution, mut printed) = outcome.map_err(|error| error.to_string())?;
    if execution.termination == Termination::Exit(0) && printed.trim_ascii() == b"hello" {
        return Ok(());
    }
    printed.extend(execution.stderr.into_bytes());
    let excerpt = text::excerpt(&printed, 8, 2, 200);
    Err(format!("It did not print hello and exit, but said:\n{excerpt}"))
}

/// The language without the staff's sources that its commands name, since a driver needs more of a
/// program than `hello` has. `None` if the sandbox hides one, or if `failure` is an error inside one.
pub fn without_driver(
    language: &Language,
    readable: &[PathBuf],
    failure: &str,
) -> Option<Language> {
    let is_sound = |driver: &String| {
        let mut folders =
            readable.iter().map(PathBuf::as_path).chain(language.read.iter().map(Path::new));
        let error = format!(r"{}:\d+:\d+: error|SyntaxError", regex::escape(driver));
        Path::new(driver).is_file()
            && folders.any(|folder| Path::new(driver).starts_with(folder))
            && Regex::new(&error).is_ok_and(|error| !error.is_match(failure.as_bytes()))
    };
    let mut drivers = language.staff_sources().peekable();
    (drivers.peek().is_some() && drivers.all(is_sound)).then(|| language.without_staff_sources())
}

pub fn broken_toolchain(language: &Language, details: &str) -> String {
    let (name, id) = (&language.name, &language.id);
    let install = if language.install.is_empty() { "its tools" } else { &language.install };
    text::visible_lines(&format!(
        "Even a minimal {name} program fails here, so the fault is not the submission's. Install {install}, \
         or check [languages.{id}] in grader.toml (hello = \"\" there turns this test off). \
         A toolchain's extra folders go in [sandbox] read.\n{details}"
    ))
}
