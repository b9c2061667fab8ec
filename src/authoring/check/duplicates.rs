//! Finds cases that add nothing: those that repeat or contradict another, and empty expectations.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use blake3::{Hash, Hasher};

use super::finding::{Finding, Severity, file_of, unreadable};
use crate::compare::OutputComparer;
use crate::judge::files_below;
use crate::suite::{Case, CasePart, Problem};
use crate::util::files;
use crate::util::text;

struct Fingerprint {
    /// All that the program is given.
    question: Hash,
    /// The expected output and exit status, unless the output is missing.
    answer: Option<(Hash, i32)>,
    /// All else that can change a verdict.
    judging: Hash,
}

/// Of a file, or of the names and content of a folder's files.
fn digest(path: &Path) -> Result<Hash, Finding> {
    let read = |path: &Path| {
        if !path.is_dir() {
            return files::digest(path);
        }
        let mut hasher = Hasher::new();
        for name in files_below(path, true)? {
            let content = files::digest(&path.join(&name))?;
            hasher.update(format!("{:?}", (name, content)).as_bytes());
        }
        Ok(hasher.finalize())
    };
    read(path).map_err(|error| unreadable(path, &error))
}

fn fingerprint(case: &Case) -> Result<Fingerprint, Finding> {
    let (options, rules) = (&case.options, &case.settings);
    let (mut given, mut others, mut answer) = (Vec::new(), Vec::new(), None);
    for (part, path) in case.parts() {
        let content = digest(path)?;
        match part {
            CasePart::Expected => answer = Some((content, options.exit)),
            // An empty one gives the program as much as none.
            _ if part.is_given() && content == blake3::hash(b"") => {}
            _ if part.is_given() => given.push((part, content)),
            _ => others.push((part, content)),
        }
    }
    let question = (given, &options.args, &options.env, &rules.input_file, &rules.output_file);
    let judging = (others, rules, options.skips_checker, &options.checker_args);
    Ok(Fingerprint {
        question: blake3::hash(format!("{question:?}").as_bytes()),
        answer,
        judging: blake3::hash(format!("{judging:?}").as_bytes()),
    })
}

/// Samples and subtasks often share cases on purpose, so only a repeat within one is a fault.
fn group(case: &Case) -> impl PartialEq {
    let folder = case.name.rsplit_once('/').map(|(folder, _)| folder);
    (folder, case.scoring.is_hidden, &case.scoring.all_or_nothing)
}

pub fn find(problem: &Problem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut asked: HashMap<Hash, Vec<(&Case, Fingerprint)>> = HashMap::new();
    for case in &problem.cases {
        findings.extend(empty_expectation(case));
        match fingerprint(case) {
            Ok(own) => {
                let earlier = asked.entry(own.question).or_default();
                findings.extend(against_earlier(problem, (case, &own), earlier));
                earlier.push((case, own));
            }
            Err(finding) => findings.push(finding),
        }
    }
    findings
}

/// Whether a program passes the case's comparison by printing what the other expects.
fn accepts(case: &Case, other: &Case) -> bool {
    let compare = || {
        let mut capture = OutputComparer::new(Some(File::open(&case.expected[0])?))?;
        io::copy(&mut File::open(&other.expected[0])?, &mut capture)?;
        capture.finish().difference(&case.settings.comparison)
    };
    matches!(compare(), Ok(None))
}

fn against_earlier(
    problem: &Problem,
    (case, own): (&Case, &Fingerprint),
    earlier: &[(&Case, Fingerprint)],
) -> Option<Finding> {
    let is_interactive = problem.info.interactor.is_some();
    let is_compared =
        |case: &Case| !is_interactive && (problem.checker.is_none() || case.options.skips_checker);
    let contradicted = earlier.iter().find(|(other, its)| {
        let differ = own.answer.zip(its.answer).is_some_and(|(one, other)| one != other);
        let agree = || {
            case.options.exit == other.options.exit
                && (accepts(case, other) || accepts(other, case))
        };
        differ && is_compared(case) && is_compared(other) && !agree()
    });
    let (file, name) = (file_of(case), text::visible(&case.name));
    if let Some((other, _)) = contradicted {
        let message = format!(
            "{file} has the same input as {}, but expects something else: correct the one that is wrong, and remove the other",
            file_of(other)
        );
        return Some(Severity::Fault.of(message).folded("contradiction", name));
    }
    // An interactor may keep its own data in the answer file.
    let mut twins = earlier
        .iter()
        .filter(|(_, its)| {
            its.judging == own.judging && (!is_interactive || its.answer == own.answer)
        })
        .map(|(other, _)| *other);
    let finding = match twins.clone().find(|other| group(other) == group(case)) {
        Some(twin) => Severity::Fault
            .of(format!("{file} repeats {}, so it counts twice: remove or change one", file_of(twin))),
        None => Severity::Warning.of(format!(
            "{file} repeats {} of another group, so it tests nothing new: remove it unless that is meant",
            file_of(twins.next()?)
        )),
    };
    Some(finding.folded("repeat", name))
}

fn empty_expectation(case: &Case) -> Option<Finding> {
    let folder = case.options.expected_files.as_ref()?;
    let shown = text::path(folder);
    files_below(folder, true).is_ok_and(|files| files.is_empty()).then(|| {
        Severity::Fault
            .of(format!(
                "{shown} is empty, so it checks nothing: fill it with `grader bless`, or remove it"
            ))
            .folded("empty", shown)
    })
}
