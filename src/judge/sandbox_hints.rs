//! Notices when a failure looks like the sandbox's doing, and names the setting that governs it.

use std::path::Path;

use crate::model::{Refusal, SandboxLevel};
use crate::sandbox::{Execution, RunPolicy, Stop, Termination, is_system_path, program_folder};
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
const BASIC_LACKS: &str = "The basic sandbox has no /tmp, and no /dev/shm, which multiprocessing \
    needs. Temporary files go in the folder that TMPDIR names. --sandbox full has both.";
const ALWAYS_FORBIDDEN: &str = "The sandbox keeps programs from the network and from other \
    processes. Only --sandbox off lifts that.";

/// What the sandbox refused a run that failed. The helper sees most system calls being refused. The
/// kernel tells nobody of a refused path, so that is read from `output`, which the program wrote.
pub fn refusals(
    output: &str,
    execution: &Execution,
    level: SandboxLevel,
    policy: &RunPolicy,
) -> Vec<Refusal> {
    let mut refused = execution.refused.clone();
    refused.extend(match (execution.stop, execution.termination) {
        (Some(Stop::Tasks), _) => Some(Refusal::MoreProcesses),
        (Some(Stop::Scratch), _) | (None, Termination::Signal(libc::SIGXFSZ)) => {
            Some(Refusal::MoreScratch)
        }
        (None, Termination::Signal(libc::SIGSYS)) => Some(Refusal::SystemCall),
        _ => None,
    });
    // A program can reach the cap on processes and crash between two samples.
    let has_started_enough = execution.most_tasks_started.is_some_and(|most| most >= policy.tasks);
    if has_started_enough && mentions(output, NO_TASKS) {
        refused.insert(Refusal::MoreProcesses);
    }
    for line in output.lines() {
        refused.extend(paths_in(line).filter_map(|path| refused_path(line, path, level, policy)));
    }
    refused.into_iter().collect()
}

/// Checks an error message about a path against the disk. A path that the grader cannot find
/// either, such as one from the student's own computer, was not the sandbox's to refuse.
fn refused_path(
    line: &str,
    path: &str,
    level: SandboxLevel,
    policy: &RunPolicy,
) -> Option<Refusal> {
    let says = |signs| mentions(line, signs);
    // A shell starts each message with the path of its script.
    let is_speaker = line.starts_with(path) && line.matches(": ").count() > 1;
    let (is_outside, path) = (is_out_of_reach(path, policy), Path::new(path));
    let program = policy.program.as_ref().map(|folder| program_folder(level, folder.as_ref()));
    let is_in = |folder: &Path| path.starts_with(folder) && !is_speaker;
    let is_temporary = ["/tmp", "/dev/shm"].iter().any(|name| path.parent() == Some(name.as_ref()));
    if is_temporary && level == SandboxLevel::Basic && says(DENIED) {
        return Some(Refusal::TemporaryFolder);
    }
    // At the `full` level, /tmp is the scratch folder.
    let is_hidden = is_outside && !is_temporary && path.exists();
    let is_read_only = program.as_deref().is_some_and(is_in)
        || (is_outside && !is_temporary && path.parent().is_some_and(Path::exists));
    ((is_hidden && says(NOT_FOUND)) || (is_read_only && says(DENIED))).then_some(Refusal::Files)
}

/// For a build that failed with these messages.
pub fn build_hint(messages: &str, level: SandboxLevel) -> Option<String> {
    // A line such as `  3 | puts("not found")` quotes the source.
    let is_a_refusal = |line: &&str| {
        !line.contains(" | ") && (mentions(line, NOT_FOUND) || mentions(line, DENIED))
    };
    let mut refusals = messages.lines().filter(is_a_refusal).filter(|_| level != SandboxLevel::Off);
    let is_outside = |path: &str| is_out_of_reach(path, &RunPolicy::default());
    let cause = "The sandbox shows a compiler only the program's own files and the system's";
    let is_blocked = refusals.any(|line| line.contains("../") || paths_in(line).any(is_outside));
    is_blocked.then(|| format!("{cause}. {EXPOSE}."))
}

/// For a run that failed. `output` is what the program wrote.
pub fn hint(
    output: &str,
    execution: &Execution,
    level: SandboxLevel,
    policy: &RunPolicy,
) -> Option<String> {
    let says = |signs| mentions(output, signs);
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
    } else if execution.refused.contains(&Refusal::TemporaryFolder)
        || (level == SandboxLevel::Basic && says(&["semlock", "/dev/shm"]))
    {
        BASIC_LACKS.to_owned()
    } else if let Some(path) = blocked.filter(|_| says(NOT_FOUND) || says(DENIED)) {
        format!("The sandbox keeps programs away from {path}. {EXPOSE}, but never change one.")
    } else if says(NO_LIBRARY) {
        expose("A library outside the system's folders is out of the sandbox's reach")
    } else if says(DENIED) {
        expose("The sandbox lets a program write only in the folder that it starts in")
    } else if let Some(refusal) = execution.refused.first().filter(|_| says(FORBIDDEN)) {
        format!("The sandbox refused it {}. {}.", refusal.what(), refusal.remedy())
    } else if says(FORBIDDEN) {
        ALWAYS_FORBIDDEN.to_owned()
    } else if says(NOT_FOUND) {
        expose(
            "A program starts in a folder with only its own data files, and gets the case on standard input",
        )
    } else {
        return None;
    })
}

fn mentions(text: &str, signs: &[&str]) -> bool {
    let lower_case = text.to_lowercase();
    signs.iter().any(|sign| lower_case.contains(sign))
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
