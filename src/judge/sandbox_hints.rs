//! Notices when a failure looks like the sandbox's doing, and names the setting that governs it.

use std::path::Path;

use crate::model::SandboxLevel;
use crate::sandbox::{RunPolicy, is_system_path};
use crate::util::text;

const NOT_FOUND: &[&str] =
    &["no such file", "not found", "enoent", "nosuchfile", "cannot open", "can't open"];
const DENIED: &[&str] =
    &["permission denied", "read-only file system", "eacces", "erofs", "accessdenied"];
const FORBIDDEN: &[&str] = &[
    "operation not permitted",
    "eperm",
    "network is unreachable",
    "name resolution",
    "unknownhost",
];
const NO_SPACE: &[&str] = &["no space left", "file too large", "enospc"];
const NO_TASKS: &[&str] = &[
    "resource temporarily unavailable",
    "can't start new thread",
    "unable to create native thread",
    "cannot fork",
    "eagain",
];
const NO_LIBRARY: &[&str] = &["no module named", "cannot find module", "loading shared libraries"];

const EXPOSE: &str = "[sandbox] read = [\"FOLDER\"] in grader.toml lets programs read a folder";
const BASIC_LACKS: &str = "The basic sandbox has no /dev/shm, which multiprocessing needs, and no \
    chmod. --sandbox full has both.";
const ALWAYS_FORBIDDEN: &str = "The sandbox keeps programs from the network, file locks and other \
    processes. Only --sandbox off lifts that.";

/// For a build that failed with these messages.
pub fn build_hint(messages: &str, level: SandboxLevel) -> Option<String> {
    // A line such as `  3 | puts("not found")` quotes the source.
    let is_a_refusal = |line: &&str| {
        let mut signs = NOT_FOUND.iter().chain(DENIED);
        !line.contains(" | ") && signs.any(|sign| line.to_lowercase().contains(sign))
    };
    let mut refusals = messages.lines().filter(is_a_refusal).filter(|_| level != SandboxLevel::Off);
    let is_outside = |path: &str| is_out_of_reach(path, &RunPolicy::default());
    let cause = "The sandbox shows a compiler only the program's own files and the system's";
    let is_blocked = refusals.any(|line| line.contains("../") || paths_in(line).any(is_outside));
    is_blocked.then(|| format!("{cause}. {EXPOSE}."))
}

/// For a run that failed. `output` is what the program wrote.
pub fn hint(output: &str, level: SandboxLevel, policy: &RunPolicy) -> Option<String> {
    let lower_case = output.to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| lower_case.contains(sign));
    let expose = |cause: &str| format!("{cause}. {EXPOSE}.");
    let (tasks, scratch) = (policy.tasks, text::size(policy.scratch_bytes));
    let blocked = paths_in(output).find(|path| is_out_of_reach(path, policy));
    Some(if says(NO_TASKS) {
        format!(
            "It may have met the sandbox's limit of {tasks} processes and threads, \
             which [sandbox] processes in grader.toml sets."
        )
    } else if says(NO_SPACE) {
        format!(
            "It may have filled its scratch folder of {scratch}, \
             which [sandbox] scratch in grader.toml sets."
        )
    } else if level == SandboxLevel::Off {
        return None;
    } else if let Some(path) = blocked.filter(|_| says(NOT_FOUND) || says(DENIED)) {
        format!("The sandbox keeps programs away from {path}. {EXPOSE}, but never change one.")
    } else if level == SandboxLevel::Basic && says(&["semlock", "/dev/shm", "chmod", "copymode"]) {
        BASIC_LACKS.to_owned()
    } else if says(NO_LIBRARY) {
        expose("A library outside the system's folders is out of the sandbox's reach")
    } else if says(DENIED) && !says(&["sqlite"]) {
        expose("The sandbox lets a program write only in the folder that it starts in")
    } else if says(FORBIDDEN) || says(&["sqlite"]) {
        ALWAYS_FORBIDDEN.to_owned()
    } else if says(NOT_FOUND) {
        expose(
            "A program starts in a folder with only its own data files, and gets the case on standard input",
        )
    } else {
        return None;
    })
}

fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`‘’():,<>".contains(c));
    words.filter(|word| word.len() > 1 && word.starts_with('/'))
}

/// Whether the sandbox blocks this path. The disk is not read, so the hint cannot reveal what
/// exists.
fn is_out_of_reach(path: &str, policy: &RunPolicy) -> bool {
    let path = Path::new(path);
    let mut own = ["/program", "/playground", "/dev", "/proc"].iter();
    let mut readable = policy.readable.iter().chain(&policy.program);
    let is_open = own.any(|own| path.starts_with(own)) || readable.any(|own| path.starts_with(own));
    !is_open && !is_system_path(path) && !path.to_string_lossy().contains("/grader-sandbox-")
}
