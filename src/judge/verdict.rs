//! Reads a verdict from how a run ended, and says why in a beginner's words.

use crate::model::{Failure, Language, Verdict};
use crate::sandbox::{Execution, Limits, RunPolicy, Stop, Termination};
use crate::util::text::{duration, size};

const MEMORY_HINT: &str =
    "Look for a very large array, a list that keeps growing, or recursion that never ends.";

pub struct RunFacts<'a> {
    pub execution: &'a Execution,
    pub limits: &'a Limits,
    pub policy: Option<&'a RunPolicy>,
    pub language: Option<&'a Language>,
    pub stderr: &'a [u8],
    pub expected_exit: i32,
    pub is_interactive: bool,
    pub is_output_right: bool,
}

/// `None` if the program ended well, so that its output decides. A broken limit outranks a crash.
pub fn of_the_run(facts: &RunFacts<'_>) -> Option<(Verdict, Failure)> {
    let (verdict, cause, hint) = broken_limit(facts).or_else(|| bad_termination(facts))?;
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
type Diagnosis = (Verdict, String, &'static str);

fn broken_limit(facts: &RunFacts<'_>) -> Option<Diagnosis> {
    let RunFacts { execution, limits, .. } = facts;
    let (cpu_limit, memory_limit) = (duration(limits.cpu), size(limits.memory_bytes));
    let has_run_out = execution.termination != Termination::Exit(facts.expected_exit)
        && facts
            .language
            .into_iter()
            .flat_map(|language| &language.out_of_memory)
            .any(|sign| memchr::memmem::find(facts.stderr, sign.as_bytes()).is_some());
    let stop = match execution.stop {
        None if execution.memory_bytes > limits.memory_bytes => Stop::Memory,
        None if has_run_out => {
            return Some((
                Verdict::Mle,
                "The program asked for more memory than the limit leaves it".to_owned(),
                MEMORY_HINT,
            ));
        }
        None if execution.cpu > limits.cpu_at_kill() => Stop::Cpu,
        None if execution.cpu > limits.cpu => {
            let cause = format!(
                "The program took {} of CPU time, over the limit of {cpu_limit}",
                duration(execution.cpu)
            );
            return Some((Verdict::Tle, cause, "It is only a little too slow."));
        }
        None if execution.termination == Termination::Signal(libc::SIGXFSZ)
            && facts.policy.is_some() =>
        {
            Stop::Scratch
        }
        Some(Stop::Wall) if execution.cpu > limits.cpu => Stop::Cpu,
        stop => stop?,
    };
    let (tasks, scratch) =
        facts.policy.map_or((0, 0), |policy| (policy.tasks, policy.scratch_bytes));
    Some(match stop {
        Stop::Cpu => (
            Verdict::Tle,
            format!("The program was stopped after passing the limit of {cpu_limit} of CPU time"),
            "Look for a loop that never ends, or for a faster method.",
        ),
        Stop::Wall => (
            Verdict::Tle,
            format!(
                "The program was still running after {} by the wall clock",
                duration(limits.wall)
            ),
            if facts.is_interactive {
                "Each side was probably waiting for the other. Flush the output after every line: fflush(stdout), std::endl, or print(..., flush=True)."
            } else {
                "It was waiting, not computing: look for a sleep, a pause or a deadlock."
            },
        ),
        Stop::Memory => (
            Verdict::Mle,
            format!("The program needed more than the limit of {memory_limit} of memory"),
            MEMORY_HINT,
        ),
        Stop::Stdout => (
            Verdict::Ole,
            format!("The program printed more than the limit of {}", size(limits.output_bytes)),
            "Look for a print inside a loop that never ends.",
        ),
        Stop::Stderr => (
            Verdict::Ole,
            format!(
                "The program wrote more than the limit of {} to standard error",
                size(limits.stderr_bytes())
            ),
            "Remove debug output from loops.",
        ),
        Stop::Tasks => (
            Verdict::Re,
            format!("The program started more than the limit of {tasks} processes and threads"),
            "[sandbox] processes in grader.toml sets this limit.",
        ),
        Stop::Scratch => (
            Verdict::Re,
            format!("The program wrote more than the limit of {} to files", size(scratch)),
            "[sandbox] scratch in grader.toml sets this limit.",
        ),
        Stop::Starved => (
            Verdict::Error,
            "The machine was too busy to run the program, even with no other case beside it"
                .to_owned(),
            "Run it again when the load is lower.",
        ),
        Stop::Cancelled => (Verdict::Skipped, String::new(), ""),
    })
}

fn bad_termination(facts: &RunFacts<'_>) -> Option<Diagnosis> {
    match facts.execution.termination {
        Termination::Exit(status) if status == facts.expected_exit => None,
        Termination::Exit(status) => {
            let hint =
                if facts.is_output_right && facts.expected_exit == 0 && facts.language.is_some() {
                    "Its output was right. End `main` with `return 0`."
                } else {
                    ""
                };
            Some((
                Verdict::Re,
                format!("The program ended with exit status {status}, not {}", facts.expected_exit),
                hint,
            ))
        }
        Termination::Signal(signal) => {
            let name = signal_hook::low_level::signal_name(signal)
                .map_or(format!("signal {signal}"), str::to_owned);
            let (what, hint) = signal_in_words(signal);
            Some((Verdict::Re, format!("The program {what} ({name})"), hint))
        }
    }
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
