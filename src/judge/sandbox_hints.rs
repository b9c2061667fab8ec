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

/// For a build that failed with these messages.
pub fn build_hint(messages: &str, level: SandboxLevel) -> Option<String> {
    // A line such as `  3 | puts("not found")` quotes the source.
    let is_a_refusal = |line: &&str| {
        !line.contains(" | ")
            && NOT_FOUND.iter().chain(DENIED).any(|sign| line.to_lowercase().contains(sign))
    };
    let mut refusals = messages.lines().filter(is_a_refusal).filter(|_| level != SandboxLevel::Off);
    let is_about_outside = |line: &str| {
        line.contains("../")
            || paths_in(line).any(|path| is_out_of_reach(path, &RunPolicy::default()))
    };
    refusals.any(is_about_outside).then(|| {
        format!(
            "The sandbox shows a compiler only the program's own files and the system's. {EXPOSE}."
        )
    })
}

/// For a run that failed. `said` is what the program wrote.
pub fn hint(output: &str, level: SandboxLevel, policy: &RunPolicy) -> Option<String> {
    let lower_case = output.to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| lower_case.contains(sign));
    if says(NO_TASKS) {
        return Some(format!(
            "It may have met the sandbox's limit of {} processes and threads, which [sandbox] processes in grader.toml sets.",
            policy.tasks
        ));
    }
    if says(NO_SPACE) {
        return Some(format!(
            "It may have filled its scratch folder of {}, which [sandbox] scratch in grader.toml sets.",
            text::size(policy.scratch_bytes)
        ));
    }
    if level == SandboxLevel::Off {
        return None;
    }
    if let Some(path) = paths_in(output)
        .find(|path| is_out_of_reach(path, policy))
        .filter(|_| says(NOT_FOUND) || says(DENIED))
    {
        Some(format!(
            "The sandbox keeps programs away from {path}. {EXPOSE}, but never change one."
        ))
    } else if level == SandboxLevel::Basic && says(&["semlock", "/dev/shm", "chmod", "copymode"]) {
        Some("The basic sandbox has no /dev/shm, which multiprocessing needs, and no chmod. --sandbox full has both.".to_owned())
    } else if says(NO_LIBRARY) {
        Some(format!(
            "A library outside the system's folders is out of the sandbox's reach. {EXPOSE}."
        ))
    } else if says(DENIED) && !says(&["sqlite"]) {
        Some(format!(
            "The sandbox lets a program write only in the folder that it starts in. {EXPOSE}."
        ))
    } else if says(FORBIDDEN) || says(&["sqlite"]) {
        Some("The sandbox keeps programs from the network, file locks and other processes. Only --sandbox off lifts that.".to_owned())
    } else if says(NOT_FOUND) {
        Some(format!(
            "A program starts in an empty folder, and gets the case on standard input. {EXPOSE}."
        ))
    } else {
        None
    }
}

fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`‘’():,<>".contains(c));
    words.filter(|word| word.len() > 1 && word.starts_with('/'))
}

/// Judged by the name alone, so that a student cannot use the hint to learn what exists.
fn is_out_of_reach(path: &str, policy: &RunPolicy) -> bool {
    let path = Path::new(path);
    let is_own =
        ["/program", "/playground", "/dev", "/proc"].iter().any(|own| path.starts_with(own))
            || path.to_string_lossy().contains("/grader-sandbox-");
    !is_own
        && !is_system_path(path)
        && !policy.readable.iter().chain(&policy.program).any(|open| path.starts_with(open))
}
