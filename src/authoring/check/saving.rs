//! Finds and mends case files with CRLF, a BOM, UTF-16 or an odd missing final newline.
//!
//! A mend never makes the reference fail a case that it passed, unless the input was invalid.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::finding::{Finding, Severity, unreadable};
use super::generated::Generated;
use super::inputs::{Ruling, Validation};
use super::reference::{CaseRun, Runs};
use super::{Evidence, Subject};
use crate::judge::{Judge, files_below};
use crate::model::Verdict;
use crate::sandbox::Worker;
use crate::suite::{Case, CasePart, EncodingFlaw, Problem, as_plain_text};
use crate::util::{files, text};

/// Why a file may be meant as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Excuse {
    ReferenceNeedsIt,
    /// Only a missing final newline has these two.
    ValidatorAcceptsIt,
    ValidatorIsBroken,
}

/// One case's use of a file that has flaws.
struct Flawed<'a> {
    case: &'a Case,
    run: Option<&'a CaseRun>,
    path: PathBuf,
    flaws: Vec<EncodingFlaw>,
    is_input: bool,
    ruling: Option<Ruling>,
    excuse: Option<Excuse>,
    is_generated: bool,
}

impl Flawed<'_> {
    fn causes(&self) -> String {
        text::list(self.flaws.iter().map(|flaw| flaw.cause()), usize::MAX - 1)
    }

    fn lacks_newline(&self) -> bool {
        self.flaws.contains(&EncodingFlaw::NoFinalNewline)
    }

    /// Lets the validator say whether an input may lack its final newline.
    fn heed_validator(&mut self) {
        let excuse = match self.ruling {
            Some(Ruling::Valid) => Excuse::ValidatorAcceptsIt,
            Some(Ruling::Disputed | Ruling::Withheld) => Excuse::ValidatorIsBroken,
            Some(Ruling::Invalid) | None => return,
        };
        if self.flaws == [EncodingFlaw::NoFinalNewline] {
            self.excuse = Some(excuse);
        } else {
            self.flaws.retain(|flaw| *flaw != EncodingFlaw::NoFinalNewline);
        }
    }
}

fn mended(path: &Path, adds_newline: bool) -> std::io::Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    let Some((mut plain, _)) = as_plain_text(&bytes) else { return Ok(bytes) };
    if adds_newline && plain.last().is_some_and(|last| *last != b'\n') {
        plain.push(b'\n');
    }
    Ok(plain)
}

/// Tries the case with a mended copy of its input. `None` if there is no such copy that differs.
pub fn with_mended_input<T>(
    case: &Case,
    adds_newline: bool,
    trial: impl FnOnce(&Case) -> T,
) -> Option<T> {
    let input = case.input.as_ref()?;
    let bytes = mended(input, adds_newline).ok().filter(|bytes| !files::holds(input, bytes))?;
    let mut copy = tempfile::NamedTempFile::new().ok()?;
    copy.write_all(&bytes).ok()?;
    let mut case = case.clone();
    case.input = Some(copy.path().to_owned());
    Some(trial(&case))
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

fn flaws_of(path: &Path, wants_newline: bool) -> Result<Vec<EncodingFlaw>, Finding> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let Some((plain, mut flaws)) = as_plain_text(&bytes) else { return Ok(Vec::new()) };
    if wants_newline && plain.last().is_some_and(|last| *last != b'\n') {
        flaws.push(EncodingFlaw::NoFinalNewline);
    }
    Ok(flaws)
}

/// Also gives the files that cannot be read.
fn scan<'a>(subject: &Subject<'a>, evidence: &'a Evidence) -> (Vec<Flawed<'a>>, Vec<Finding>) {
    let Evidence { runs, validation, generated } = evidence;
    let all = || subject.whole.cases.iter();
    let inputs_have_newline = mostly_end_in_newline(all().flat_map(|case| &case.input));
    let outputs_have_newline = mostly_end_in_newline(all().flat_map(|case| case.expected.first()));
    let judged = subject.judged.iter().flat_map(|problem| &problem.cases);
    let runs: BTreeMap<&str, &CaseRun> = judged.map(|case| &*case.name).zip(&runs.cases).collect();
    let (mut flawed, mut unread) = (Vec::new(), Vec::new());
    for case in &subject.listed.cases {
        let run = runs.get(&*case.name).copied();
        let texts = case.parts().flat_map(|(part, path)| match part {
            CasePart::Files => Vec::new(),
            CasePart::ExpectedFiles => {
                let names = files_below(path, true).into_iter().flatten();
                names.map(|name| (part, path.join(name))).collect()
            }
            CasePart::Input | CasePart::Expected | CasePart::Stderr => vec![(part, path.clone())],
        });
        for (part, path) in texts {
            let is_input = part == CasePart::Input;
            let mut written = run.iter().flat_map(|run| &run.written);
            let written = written.find(|written| written.expected.contains(&path));
            let wants_newline = match written {
                _ if is_input => inputs_have_newline,
                Some(written) => written.shape.last_byte == Some(b'\n'),
                // Arguments may well ask a tool to print no newline.
                None => {
                    outputs_have_newline
                        && part == CasePart::Expected
                        && case.options.args.is_empty()
                }
            };
            let excuse =
                written.filter(|written| written.is_identical).map(|_| Excuse::ReferenceNeedsIt);
            match flaws_of(&path, wants_newline) {
                Ok(flaws) if flaws.is_empty() => {}
                Ok(flaws) => {
                    let ruling = validation.of_case(case).filter(|_| is_input);
                    let is_generated = generated.holds(&path);
                    let mut file =
                        Flawed { case, run, path, flaws, is_input, ruling, excuse, is_generated };
                    file.heed_validator();
                    flawed.push(file);
                }
                Err(finding) => unread.push(finding),
            }
        }
    }
    (flawed, unread)
}

/// Marks the inputs, unless invalid, that the reference passes only as they are, and keeps each file once.
fn settle<'a>(
    judge: &Judge<'_>,
    runs: &Runs,
    mut flawed: Vec<Flawed<'a>>,
) -> Option<Vec<Flawed<'a>>> {
    if let Some(Ok(ready)) = &runs.prepared {
        let needs_it = |worker: &mut Worker<'_>, _, (): &(), index: usize| {
            let file = &flawed[index];
            let passes = |case: &Case| {
                let attempt = judge.run(worker, &ready.spec(case), &|| false);
                attempt.outcome().verdict == Verdict::Ac
            };
            file.is_input
                && file.ruling != Some(Ruling::Invalid)
                && file.run.is_some_and(|run| run.outcome.verdict == Verdict::Ac)
                && with_mended_input(file.case, file.lacks_newline(), passes) != Some(true)
        };
        let uncounted = Judge { on_case_done: &|| (), ..*judge };
        let ((), needed) =
            uncounted.distribute(&[flawed.len()], |_, _| (), needs_it).ok()?.pop()?;
        for (file, _) in flawed.iter_mut().zip(needed).filter(|(_, is_needed)| *is_needed) {
            file.excuse = Some(Excuse::ReferenceNeedsIt);
        }
    }
    // Cases may share a file through links, and one that needs it as it is decides for all.
    flawed.sort_by_key(|file| file.excuse.is_none());
    let mut seen = HashSet::new();
    flawed.retain(|file| seen.insert(files::resolve(&file.path)));
    Some(flawed)
}

pub struct Saving {
    pub findings: Vec<Finding>,
    /// The real paths of the inputs that must be mended.
    bad_inputs: HashSet<PathBuf>,
}

impl Saving {
    pub fn has_bad_input(&self, case: &Case) -> bool {
        case.input.as_ref().is_some_and(|path| self.bad_inputs.contains(&files::resolve(path)))
    }
}

/// `None` if the session was interrupted.
pub fn find(judge: &Judge<'_>, subject: &Subject<'_>, evidence: &Evidence) -> Option<Saving> {
    let (flawed, mut findings) = scan(subject, evidence);
    let flawed = settle(judge, &evidence.runs, flawed)?;
    findings.extend(flawed.iter().filter_map(|file| describe(subject.listed, file)));
    let bad = flawed.iter().filter(|file| file.is_input && file.excuse.is_none());
    Some(Saving { findings, bad_inputs: bad.map(|file| files::resolve(&file.path)).collect() })
}

fn describe(problem: &Problem, file: &Flawed<'_>) -> Option<Finding> {
    let (shown, causes) = (text::path(&file.path), file.causes());
    let is_forgiven = |flaw: &EncodingFlaw| {
        file.case.expected.contains(&file.path) && flaw.is_forgiven_in_output(problem, file.case)
    };
    let at_the_source = file.is_generated.then_some(match (file.is_input, file.excuse) {
        (true, _) => "mend the generator and run `grader generate`",
        (false, Some(_)) => "mend the reference and run `grader generate`",
        (false, None) => "remove it and run `grader generate`",
    });
    let lacks_only_newline = file.flaws == [EncodingFlaw::NoFinalNewline];
    let mut fix = at_the_source.map_or("`grader check --fix` mends it".to_owned(), |fix| {
        format!("it is generated, so --fix leaves it; {fix}")
    });
    if file.is_input && lacks_only_newline {
        fix += ". If it is meant, give the problem a `validator` that accepts it";
    }
    let (severity, rest) = match file.excuse {
        Some(Excuse::ReferenceNeedsIt) if lacks_only_newline => return None,
        Some(Excuse::ReferenceNeedsIt) => (
            Severity::Warning,
            format!(
                "but a correct program passes only with it so, and --fix leaves it: if that is meant, give `grader grade` --no-check; if not, {}",
                at_the_source.unwrap_or("convert it and run `grader bless --overwrite`")
            ),
        ),
        Some(Excuse::ValidatorAcceptsIt) => (
            Severity::Warning,
            format!(
                "but the validator accepts it so, and --fix leaves it: if that is not meant, {}",
                at_the_source.unwrap_or("add one")
            ),
        ),
        Some(Excuse::ValidatorIsBroken) => (
            Severity::Warning,
            "and --fix leaves it until the validator can say whether that is allowed".to_owned(),
        ),
        None if file.flaws.iter().all(is_forgiven) => {
            (Severity::Warning, format!("which the comparison forgives: {fix}"))
        }
        None => (Severity::Fault, format!("which a correct program can fail on: {fix}")),
    };
    let kind = format!("{causes} {:?}", (file.excuse, at_the_source));
    Some(severity.of(format!("{shown} has {causes}, {rest}")).folded(kind, shown))
}

/// Inputs go first, since only the reference's output for a sound input shows how an expected
/// output should be. `None` if the session was interrupted.
pub fn fix(judge: &Judge<'_>, subject: &Subject<'_>) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    // A mend can tip the balance of final newlines, so each kind gets a second turn.
    for mends_inputs in [true, true, false, false] {
        let Ok(generated) = Generated::of(&subject.listed.info) else {
            return Some(vec![
                Severity::Warning
                    .of("--fix changed nothing, since it cannot tell which files are generated"),
            ]);
        };
        let runs = Runs::of(judge, subject)?;
        if matches!(subject.reference, Some(Err(_))) || matches!(runs.prepared, Some(Err(_))) {
            return Some(vec![Severity::Warning.of(
                "--fix changed nothing, since only a reference or accepted solution that runs can show which files are meant as they are",
            )]);
        }
        let evidence = Evidence { runs, validation: Validation::of(judge, subject)?, generated };
        let mut flawed = settle(judge, &evidence.runs, scan(subject, &evidence).0)?;
        flawed.retain(|file| file.excuse.is_none() && !file.is_generated);
        if flawed.is_empty() {
            break;
        }
        for file in flawed.iter().filter(|file| file.is_input == mends_inputs) {
            let (shown, causes) = (text::path(&file.path), file.causes());
            match mended(&file.path, file.lacks_newline())
                .and_then(|bytes| files::write_atomically(&file.path, &*bytes))
            {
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
