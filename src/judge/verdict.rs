//! Reads a verdict from how a run ended, and says why in a beginner's words.

use crate::model::{ExitRule, Failure, Language, Verdict};
use crate::sandbox::{Execution, Limits, RunPolicy, Stop, Termination};
use crate::util::text::{duration, size};

const MEMORY_HINT: &str =
    "Look for a very large array, a list that keeps growing, or recursion that never ends.";
const WAITING_HINT: &str =
    "It was waiting, not computing: look for a sleep, a pause or a deadlock.";
const FLUSH_HINT: &str = "Each side was probably waiting for the other. Flush the output after \
    every line: fflush(stdout), std::endl, or print(..., flush=True).";
const TOO_BUSY: &str =
    "The machine was too busy to run the program, even with no other case beside it";

const NO_COMMAND_HINT: &str = "A shell ends so when it cannot start a command. In a case that \
    starts in a fresh folder, write a file of the project as {config_dir}/NAME.";
/// The exit status of an uncaught exception, a panic or a script that could not start, and the
/// texts that the runtime prints with it.
const UNCAUGHT: [(i32, &[&str]); 10] = [
    (1, &["Traceback (most recent call last)"]),
    (1, &["  File \"", "\nSyntaxError: "]),
    (1, &["  File \"", "\nIndentationError: "]),
    (1, &["  File \"", "\nTabError: "]),
    (2, &["python", ": can't open file '"]),
    (1, &["Exception in thread \"main\""]),
    (1, &["Could not find or load main class"]),
    (1, &["\nNode.js v"]),
    (2, &["\ngoroutine "]),
    (101, &[" panicked at "]),
];
const CRASH_SIGNALS: [i32; 8] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGABRT,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGTRAP,
    libc::SIGKILL,
    libc::SIGSYS,
];

pub struct RunFacts<'a> {
    pub execution: &'a Execution,
    pub limits: &'a Limits,
    pub policy: Option<&'a RunPolicy>,
    pub language: Option<&'a Language>,
    pub stderr: &'a [u8],
    pub expected_exit: &'a ExitRule,
    /// A shell turns a crash, or a command that it cannot start, into an exit status.
    pub is_a_shell_line: bool,
    pub is_interactive: bool,
    pub is_output_right: bool,
}

/// `None` if the program ended well, so that its output decides. An exceeded limit outranks a crash.
pub fn abnormal_end(facts: &RunFacts<'_>) -> Option<(Verdict, Failure)> {
    let (verdict, cause, hint) = exceeded_limit(facts).or_else(|| bad_termination(facts))?;
    let mut failure = Failure::because(cause);
    failure.hints.extend(Some(hint.to_owned()).filter(|hint| !hint.is_empty()));
    match facts.execution.termination {
        _ if facts.execution.stop.is_some() => {}
        Termination::Exit(status) => failure.exit_status = Some(status),
        Termination::Signal(signal) => failure.signal = Some(signal),
    }
    Some((verdict, failure))
}

/// A verdict, its cause and a hint, which may be empty.
type AbnormalEnd = (Verdict, String, &'static str);

fn exceeded_limit(facts: &RunFacts<'_>) -> Option<AbnormalEnd> {
    let RunFacts { execution, limits, .. } = facts;
    let mut signs = facts.language.into_iter().flat_map(|language| &language.out_of_memory);
    let is_meant = |status| {
        facts.expected_exit.accepts(status)
            && (status == 0 || !facts.expected_exit.names_no_status())
    };
    let has_run_out = !matches!(execution.termination, Termination::Exit(status) if is_meant(status))
        && signs.any(|sign| memchr::memmem::find(facts.stderr, sign.as_bytes()).is_some());
    let is_file_too_large = execution.termination == Termination::Signal(libc::SIGXFSZ);
    let stop = match execution.stop {
        None if execution.memory_bytes > limits.memory_bytes => Stop::Memory,
        None if has_run_out => {
            let cause = "The program asked for more memory than the limit leaves it";
            return Some((Verdict::Mle, cause.to_owned(), MEMORY_HINT));
        }
        None if execution.cpu > limits.cpu_at_kill() => Stop::Cpu,
        None if execution.cpu > limits.cpu => {
            let (used, limit) = (duration(execution.cpu), duration(limits.cpu));
            let cause = format!("The program took {used} of CPU time, over the limit of {limit}");
            return Some((Verdict::Tle, cause, "It is only a little too slow."));
        }
        None if is_file_too_large && facts.policy.is_some() => Stop::Scratch,
        Some(Stop::Wall) if execution.cpu > limits.cpu => Stop::Cpu,
        stop => stop?,
    };
    let (verdict, hint) = match stop {
        Stop::Cpu => (Verdict::Tle, "Look for a loop that never ends, or for a faster method."),
        Stop::Wall => (Verdict::Tle, if facts.is_interactive { FLUSH_HINT } else { WAITING_HINT }),
        Stop::Memory => (Verdict::Mle, MEMORY_HINT),
        Stop::Output => (Verdict::Ole, "Look for a print inside a loop that never ends."),
        Stop::Stderr => (Verdict::Ole, "Remove debug output from loops."),
        Stop::Tasks => (Verdict::Re, "[sandbox] processes in grader.toml sets this limit."),
        Stop::Scratch => (Verdict::Re, "[sandbox] scratch in grader.toml sets this limit."),
        Stop::Starved => (Verdict::Error, "Run it again when the load is lower."),
        Stop::Cancelled => (Verdict::Skipped, ""),
    };
    Some((verdict, why_stopped(stop, facts), hint))
}

fn why_stopped(stop: Stop, RunFacts { limits, policy, .. }: &RunFacts<'_>) -> String {
    let (cpu, wall) = (duration(limits.cpu), duration(limits.wall));
    let (tasks, scratch) = policy.map_or((0, 0), |policy| (policy.tasks, policy.scratch_bytes));
    let over = |verb, limit: String| format!("The program {verb} more than the limit of {limit}");
    match stop {
        Stop::Cpu => {
            format!("The program was stopped after passing the limit of {cpu} of CPU time")
        }
        Stop::Wall => format!("The program was still running after {wall} by the wall clock"),
        Stop::Memory => over("needed", size(limits.memory_bytes) + " of memory"),
        Stop::Output if limits.counts_stderr => {
            over("printed", size(limits.output_bytes) + ", which includes standard error")
        }
        Stop::Output => over("printed", size(limits.output_bytes)),
        Stop::Stderr => over("wrote", size(limits.stderr_bytes()) + " to standard error"),
        Stop::Tasks => over("started", format!("{tasks} processes and threads")),
        Stop::Scratch => over("wrote", size(scratch) + " to files"),
        Stop::Starved => TOO_BUSY.to_owned(),
        Stop::Cancelled => String::new(),
    }
}

fn bad_termination(facts: &RunFacts<'_>) -> Option<AbnormalEnd> {
    let expected = facts.expected_exit;
    let (cause, hint) = match facts.execution.termination {
        Termination::Signal(signal) => crash("The program", signal),
        Termination::Exit(status) if expected.accepts(status) && !expected.names_no_status() => {
            return None;
        }
        Termination::Exit(status) if expected.accepts(status) => {
            // "any" asks nothing of a program, but does not cover for what a shell reports.
            let is_any = *expected == ExitRule::Any;
            disguised_crash(facts, status).filter(|_| facts.is_a_shell_line || !is_any)?
        }
        Termination::Exit(0) if *expected == ExitRule::Nonzero => {
            ("The program ended with exit status 0, but should have failed".to_owned(), "")
        }
        Termination::Exit(status) => {
            let cause = format!("The program ended with exit status {status}, not {expected}");
            let is_not_found = facts.is_a_shell_line && matches!(status, 126 | 127);
            let hint = if is_not_found { NO_COMMAND_HINT } else { "" };
            (cause, hint)
        }
    };
    Some((Verdict::Re, cause, hint))
}

/// The cause and a hint, if this exit status is not one that the program chose.
pub fn disguised_crash(facts: &RunFacts<'_>, status: i32) -> Option<(String, &'static str)> {
    let is_printed = |sign: &str| memchr::memmem::find(facts.stderr, sign.as_bytes()).is_some();
    let mut own_signs = facts.language.into_iter().flat_map(|language| &language.uncaught);
    let is_uncaught = (status == 1 && own_signs.any(|sign| is_printed(sign)))
        || UNCAUGHT
            .iter()
            .any(|(of, texts)| *of == status && texts.iter().all(|it| is_printed(it)));
    if CRASH_SIGNALS.contains(&(status - 128)) {
        Some(crash(&format!("Exit status {status} means that a program"), status - 128))
    } else if facts.is_a_shell_line && matches!(status, 126 | 127) {
        let cause = format!("Exit status {status} means that the shell could not start a command");
        Some((cause, NO_COMMAND_HINT))
    } else if *facts.expected_exit != ExitRule::Any && is_uncaught {
        let cause = format!(
            "The program ended in an uncaught exception or a panic, with exit status {status}"
        );
        Some((cause, "If that is meant, give `exit` that very status."))
    } else {
        None
    }
}

fn crash(subject: &str, signal: i32) -> (String, &'static str) {
    let name = signal_hook::low_level::signal_name(signal)
        .map_or(format!("signal {signal}"), str::to_owned);
    let (what, hint) = signal_in_words(signal);
    (format!("{subject} {what} ({name})"), hint)
}

fn signal_in_words(signal: i32) -> (&'static str, &'static str) {
    match signal {
        libc::SIGSEGV | libc::SIGBUS => (
            "crashed with a segmentation fault",
            "It used memory that is not its own. The usual causes are an array index out of range, \
             a null or freed pointer, and a missing & in scanf.",
        ),
        libc::SIGABRT => (
            "aborted",
            "The usual causes are a failed assert, an exception that nothing caught, and memory that was \
             freed twice or written past its end.",
        ),
        libc::SIGFPE => (
            "crashed with an arithmetic error",
            "The usual cause is a division by zero, with / or %.",
        ),
        libc::SIGILL | libc::SIGTRAP => (
            "reached an illegal instruction",
            "The usual causes are a function that ends without returning its value, a division by zero \
             and a null pointer.",
        ),
        libc::SIGKILL => {
            ("was killed", "The system does that when the whole machine runs out of memory.")
        }
        libc::SIGSYS => (
            "made a system call that is not allowed",
            "A 32-bit executable cannot run in the sandbox.",
        ),
        _ => ("was ended by a signal", ""),
    }
}
