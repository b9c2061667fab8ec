//! Finds and mends case files with CRLF, a BOM, UTF-16 or an odd missing final newline.
//!
//! A mend never makes the reference fail a case that it passed.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::Subject;
use super::finding::{Finding, Severity, unreadable};
use super::reference::{CaseRun, Runs};
use crate::judge::{Judge, Ready, files_below};
use crate::results::Verdict;
use crate::sandbox::Worker;
use crate::submission::Entry;
use crate::suite::{Case, Flaw, Problem, as_plain_text};
use crate::{files, text};

/// One case's use of a file that has flaws.
struct Flawed<'a> {
    case: &'a Case,
    run: Option<&'a CaseRun>,
    path: PathBuf,
    flaws: Vec<Flaw>,
    is_input: bool,
    /// The reference needs the file as it is.
    is_meant: bool,
}

impl Flawed<'_> {
    fn causes(&self) -> String {
        text::list(self.flaws.iter().map(|flaw| flaw.cause()), usize::MAX - 1)
    }

    fn mended(&self) -> std::io::Result<Vec<u8>> {
        let bytes = fs::read(&self.path)?;
        let mut mended = as_plain_text(&bytes).map_or(bytes, |(plain, _)| plain);
        if self.flaws.contains(&Flaw::NoFinalNewline) && !mended.ends_with(b"\n") {
            mended.push(b'\n');
        }
        Ok(mended)
    }
}

/// Whether at least half of the files that hold anything end with a newline.
fn mostly_end_in_newline<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> bool {
    let last_byte = |path| {
        let (file, mut byte) = (File::open(path).ok()?, [0]);
        file.read_exact_at(&mut byte, file.metadata().ok()?.len().checked_sub(1)?).ok()?;
        Some(byte[0])
    };
    let (with, without): (Vec<u8>, Vec<u8>) =
        paths.filter_map(last_byte).partition(|byte| *byte == b'\n');
    !with.is_empty() && with.len() >= without.len()
}

fn flaws_of(path: &Path, wants_newline: bool) -> Result<Vec<Flaw>, Finding> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let Some((plain, mut flaws)) = as_plain_text(&bytes) else { return Ok(Vec::new()) };
    if wants_newline && plain.last().is_some_and(|last| *last != b'\n') {
        flaws.push(Flaw::NoFinalNewline);
    }
    Ok(flaws)
}

/// Also gives the files that cannot be read.
fn scan<'a>(subject: &Subject<'a>, runs: &'a Runs) -> (Vec<Flawed<'a>>, Vec<Finding>) {
    let all = || subject.whole.cases.iter();
    let inputs_have_newline = mostly_end_in_newline(all().flat_map(|case| &case.input));
    let outputs_have_newline = mostly_end_in_newline(all().flat_map(|case| case.expected.first()));
    let judged = subject.judged.iter().flat_map(|problem| &problem.cases);
    let runs: BTreeMap<&str, &CaseRun> = judged.map(|case| &*case.name).zip(&runs.cases).collect();
    let (mut flawed, mut unread) = (Vec::new(), Vec::new());
    for case in &subject.listed.cases {
        let run = runs.get(&*case.name).copied();
        let below = |folder: &PathBuf| -> Vec<PathBuf> {
            files_below(folder, true).into_iter().flatten().map(|name| folder.join(name)).collect()
        };
        let named = case.input.iter().chain(&case.expected).chain(&case.script.stderr).cloned();
        for path in named.chain(case.script.expected_files.iter().flat_map(below)) {
            let is_input = case.input.as_ref() == Some(&path);
            let mut written = run.iter().flat_map(|run| &run.written);
            let written = written.find(|written| written.expected.contains(&path));
            let wants_newline = match written {
                _ if is_input => inputs_have_newline,
                Some(written) => written.shape.last_byte == Some(b'\n'),
                // Arguments may well ask a tool to print no newline.
                None => {
                    outputs_have_newline
                        && case.expected.contains(&path)
                        && case.script.args.is_empty()
                }
            };
            let is_meant = written.is_some_and(|written| written.is_identical);
            match flaws_of(&path, wants_newline) {
                Ok(flaws) if flaws.is_empty() => {}
                Ok(flaws) => flawed.push(Flawed { case, run, path, flaws, is_input, is_meant }),
                Err(finding) => unread.push(finding),
            }
        }
    }
    (flawed, unread)
}

fn passes_when_mended(
    judge: &Judge<'_>,
    worker: &mut Worker<'_>,
    ready: &Ready,
    input: &Flawed<'_>,
) -> std::io::Result<bool> {
    let mut copy = tempfile::NamedTempFile::new()?;
    copy.write_all(&input.mended()?)?;
    let mut case = input.case.clone();
    case.input = Some(copy.path().to_owned());
    let attempt = judge.attempt(worker, ready, &case, &|| judge.session.is_interrupted());
    Ok(attempt.outcome.verdict == Verdict::Ac)
}

/// Marks the inputs that the reference passes only as they are, and keeps each file once.
fn settle<'a>(
    judge: &Judge<'_>,
    runs: &Runs,
    mut flawed: Vec<Flawed<'a>>,
) -> Option<Vec<Flawed<'a>>> {
    if let Some(Ok(ready)) = &runs.prepared {
        let needs_it = |worker: &mut Worker<'_>, _, (): &(), index: usize| {
            let file = &flawed[index];
            file.is_input
                && file.run.is_some_and(|run| run.outcome.verdict == Verdict::Ac)
                && !passes_when_mended(judge, worker, ready, file).unwrap_or(false)
        };
        let uncounted = Judge { on_case_done: &|| (), ..*judge };
        let ((), needed) = uncounted.distribute(&[flawed.len()], |_, _| (), needs_it)?.pop()?;
        flawed.iter_mut().zip(needed).for_each(|(file, is_needed)| file.is_meant |= is_needed);
    }
    // Cases may share a file through links, and one that needs it as it is decides for all.
    flawed.sort_by_key(|file| !file.is_meant);
    let mut seen = HashSet::new();
    flawed.retain(|file| seen.insert(files::resolve(&file.path)));
    Some(flawed)
}

/// With no reference, an accepted solution shows which flaws are meant, if there are any.
fn stand_in<'a>(subject: &'a Subject<'_>) -> Option<&'a Entry> {
    let solution = subject.first_accepted().filter(|_| subject.reference.is_none())?;
    (!scan(subject, &Runs::default()).0.is_empty()).then_some(&solution.entry)
}

/// `runs` are the reference's. `None` if the session was interrupted.
pub fn find(judge: &Judge<'_>, subject: &Subject<'_>, runs: &Runs) -> Option<Vec<Finding>> {
    let runs = match stand_in(subject) {
        Some(entry) => &Runs::of_program(judge, subject, entry)?,
        None => runs,
    };
    let (flawed, mut findings) = scan(subject, runs);
    let flawed = settle(judge, runs, flawed)?;
    findings.extend(flawed.iter().filter_map(|file| describe(subject.listed, file)));
    Some(findings)
}

fn describe(problem: &Problem, file: &Flawed<'_>) -> Option<Finding> {
    let (shown, causes) = (text::path(&file.path), file.causes());
    let is_forgiven = |flaw: &Flaw| {
        file.case.expected.contains(&file.path) && flaw.is_forgiven_in_output(problem, file.case)
    };
    let finding = if file.is_meant {
        if file.flaws == [Flaw::NoFinalNewline] {
            return None;
        }
        Severity::Warning.of(format!(
            "{shown} has {causes}, but a correct program passes only with it so, and --fix leaves it: if that is meant, give `grader grade` --no-check; if not, convert it and run `grader bless --overwrite`"
        ))
    } else if file.flaws.iter().all(is_forgiven) {
        Severity::Warning.of(format!(
            "{shown} has {causes}, which the comparison forgives: `grader check --fix` mends it"
        ))
    } else {
        Severity::Fault.of(format!(
            "{shown} has {causes}, which a correct program can fail on: `grader check --fix` mends it"
        ))
    };
    Some(finding.folded(format!("{causes} {}", file.is_meant), shown))
}

/// Inputs go first, since only the reference's output for a sound input shows how an expected
/// output should be. `None` if the session was interrupted.
pub fn mend(judge: &Judge<'_>, subject: &Subject<'_>) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    // A mend can tip the balance of final newlines, so each kind gets a second turn.
    for mends_inputs in [true, true, false, false] {
        let runs = match stand_in(subject) {
            Some(entry) => Runs::of_program(judge, subject, entry)?,
            None => Runs::of(judge, subject)?,
        };
        if matches!(subject.reference, Some(Err(_))) || matches!(runs.prepared, Some(Err(_))) {
            return Some(vec![Severity::Warning.of(
                "--fix changed nothing, since only a reference or accepted solution that runs can show which files are meant as they are",
            )]);
        }
        let mut flawed = settle(judge, &runs, scan(subject, &runs).0)?;
        flawed.retain(|file| !file.is_meant);
        if flawed.is_empty() {
            break;
        }
        for file in flawed.iter().filter(|file| file.is_input == mends_inputs) {
            let (shown, causes) = (text::path(&file.path), file.causes());
            match file.mended().and_then(|bytes| files::write_atomically(&file.path, &*bytes)) {
                Ok(()) => findings.push(Severity::Mended.of(format!("{shown} had {causes}"))),
                Err(error) => {
                    let finding = Severity::Error.of(format!("cannot mend {shown}: {error}"));
                    if findings.iter().all(|earlier| earlier.message != finding.message) {
                        findings.push(finding);
                    }
                }
            }
        }
    }
    Some(findings)
}
