//! Finds and fixes case files with CRLF or CR, a BOM, UTF-16 or an odd missing final newline.
//!
//! A fix never makes the reference fail a case that it passed, unless the input was invalid.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::finding::{Finding, Severity, unreadable};
use super::problem::CheckedProblem;
use super::reference::{self, CaseRun, ReferenceRuns};
use super::validation::{self, Validation, Validity, fixed_text, try_fixed};
use crate::authoring::record::CaseWriter;
use crate::judge::{Judge, files_below};
use crate::model::Verdict;
use crate::sandbox::Worker;
use crate::suite::{Case, CasePart, EncodingFlaw, Problem, as_plain_text};
use crate::util::{Interrupted, files, text};

/// Why a file with flaws may be meant as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum KeepReason {
    ReferenceNeedsIt,
    /// The case's input and its expected output both have the flaw, and there is nothing to run.
    MayBeTheTest,
    /// It is an input of the suite's own command, which may have to cope with just this.
    InputOfACommand,
    /// This and the next apply only to an input's missing final newline.
    ValidatorAcceptsIt,
    ValidatorIsBroken,
}

/// A file with flaws, as one case uses it.
struct FlawedFile<'a> {
    case: &'a Case,
    path: PathBuf,
    flaws: Vec<EncodingFlaw>,
    is_input: bool,
    /// The reference passes this input as it is, and no validator found it invalid.
    is_working_input: bool,
    keep: Option<KeepReason>,
    is_generated: bool,
}

/// One problem, with all that shows whether its files are meant as they are.
pub struct EncodingCheck<'a> {
    pub judge: &'a Judge<'a>,
    pub problem: &'a CheckedProblem<'a>,
    pub runs: &'a ReferenceRuns,
    pub validation: &'a Validation,
}

impl EncodingCheck<'_> {
    /// Adds the findings, and names the cases whose input is rejected or needs a fix.
    pub fn report(&self, findings: &mut Vec<Finding>) -> Result<HashSet<String>, Interrupted> {
        let flawed = self.flawed_files(findings)?;
        findings.extend(flawed.iter().filter_map(|file| file.finding(self.problem.listed)));
        let to_fix = flawed.iter().filter(|file| file.is_input && file.keep.is_none());
        let to_fix: HashSet<PathBuf> = to_fix.map(|file| files::resolve(&file.path)).collect();
        let is_bad = |case: &&Case| {
            let validity = self.validation.cases.get(&case.name);
            matches!(validity, Some(Validity::Invalid | Validity::Doubtful))
                || case.input.iter().any(|path| to_fix.contains(&files::resolve(path)))
        };
        Ok(self.problem.listed.cases.iter().filter(is_bad).map(|case| case.name.clone()).collect())
    }

    /// Each file comes once. Those that cannot be read are added to `errors`.
    fn flawed_files(&self, errors: &mut Vec<Finding>) -> Result<Vec<FlawedFile<'_>>, Interrupted> {
        let mut flawed = self.scan(errors);
        self.mark_needed_inputs(&mut flawed)?;
        // Cases may share a file through links, and one that needs it as it is decides for all.
        flawed.sort_by_key(|file| file.keep.is_none());
        let mut seen = HashSet::new();
        flawed.retain(|file| seen.insert(files::resolve(&file.path)));
        Ok(flawed)
    }

    fn scan(&self, errors: &mut Vec<Finding>) -> Vec<FlawedFile<'_>> {
        let all = &self.problem.whole.cases;
        let inputs_have_newline = mostly_end_in_newline(all, |case| case.input.as_ref());
        let outputs_have_newline = mostly_end_in_newline(all, |case| case.expected.files().first());
        let judged = self.problem.judged.iter().flat_map(|problem| &problem.cases);
        let runs = if let ReferenceRuns::Ran(_, runs) = self.runs { &runs[..] } else { &[] };
        let runs: HashMap<&String, &CaseRun> = judged.map(|case| &case.name).zip(runs).collect();
        // A flaw in every case is an editor's or git's doing.
        let is_everywhere = |flaw| all.len() > 1 && all.iter().all(|case| is_echoed(case, &[flaw]));
        let may_be_a_tool = self.problem.has_no_programs()
            && ![EncodingFlaw::Crlf, EncodingFlaw::Bom, EncodingFlaw::Utf16]
                .into_iter()
                .any(is_everywhere);
        let (mut flawed, mut untouchable) = (Vec::new(), HashSet::new());
        for (case, part, path) in self.problem.listed.cases.iter().flat_map(text_files) {
            let (run, is_input) = (runs.get(&case.name), part == CasePart::Input);
            let output =
                run.iter().flat_map(|run| &run.outputs).find(|one| one.expected.contains(&path));
            let wants_newline = match (part, output) {
                (CasePart::Input, _) => inputs_have_newline,
                (_, Some(output)) => output.ends_in_newline,
                // Arguments may well ask a tool to print no newline.
                (CasePart::Expected, None) => outputs_have_newline && case.options.args.is_empty(),
                (_, None) => false,
            };
            let flaws = flaws_of(&path, wants_newline).map_err(|error| errors.push(error));
            let Some(flaws) = flaws.ok().filter(|flaws| !flaws.is_empty()) else { continue };
            let validity = self.validation.cases.get(&case.name).copied().filter(|_| is_input);
            let has_passed = run.is_some_and(|run| run.outcome.verdict == Verdict::Ac);
            // A command's own tests may be about just this.
            if self.problem.has_command() && (has_passed || case.keys.known_failure.is_some()) {
                untouchable.insert(files::resolve(&path));
            }
            let may_be_the_test = may_be_a_tool && is_echoed(case, &flaws);
            let needed =
                output.filter(|one| one.is_identical).map(|_| KeepReason::ReferenceNeedsIt);
            let of_command = is_input && self.problem.has_command();
            let needed = needed.or(of_command.then_some(KeepReason::InputOfACommand));
            let file = FlawedFile {
                is_working_input: is_input && has_passed && validity != Some(Validity::Invalid),
                keep: needed.or(may_be_the_test.then_some(KeepReason::MayBeTheTest)),
                is_generated: self.problem.is_generated(&path),
                case,
                path,
                flaws,
                is_input,
            };
            flawed.push(file.with_validity(validity));
        }
        flawed.retain(|file| !untouchable.contains(&files::resolve(&file.path)));
        flawed
    }

    /// Marks the inputs that the reference passes as they are, but not once they are fixed.
    fn mark_needed_inputs(&self, flawed: &mut [FlawedFile<'_>]) -> Result<(), Interrupted> {
        let ReferenceRuns::Ran(reference, _) = self.runs else { return Ok(()) };
        // The progress bar does not count these runs.
        let judge = Judge { on_case_done: &|| (), ..*self.judge };
        let is_needed = |worker: &mut Worker<'_>, _, (): &(), index: usize| {
            let file = &flawed[index];
            let run =
                |case: &Case| judge.run(worker, &reference.spec(case), &|| false).outcome().verdict;
            file.is_working_input
                && try_fixed(file.case, file.lacks_newline(), run) != Some(Verdict::Ac)
        };
        let ((), needed) = judge.distribute(&[flawed.len()], |_, _| (), is_needed)?.remove(0);
        for (file, _) in flawed.iter_mut().zip(needed).filter(|(_, is_needed)| *is_needed) {
            file.keep = Some(KeepReason::ReferenceNeedsIt);
        }
        Ok(())
    }
}

/// The case's input and all that it expects. The files that the program is given may be binary.
fn text_files(case: &Case) -> impl Iterator<Item = (&Case, CasePart, PathBuf)> {
    case.parts().flat_map(move |(part, path)| match part {
        CasePart::Files => Vec::new(),
        CasePart::ExpectedFiles => {
            let names = files_below(path, true).into_iter().flatten();
            names.map(|name| (case, part, path.join(name))).collect()
        }
        CasePart::Input | CasePart::Expected | CasePart::Stderr => vec![(case, part, path.clone())],
    })
}

/// Whether the case's input and its expected output both have one of these flaws.
fn is_echoed(case: &Case, flaws: &[EncodingFlaw]) -> bool {
    let both = case.input.as_ref().zip(case.expected.files().first());
    let [of_input, of_output] = match both {
        Some((input, expected)) => {
            [input, expected].map(|path| flaws_of(path, false).unwrap_or_default())
        }
        None => return false,
    };
    flaws.iter().any(|flaw| of_input.contains(flaw) && of_output.contains(flaw))
}

/// Whether at least half of these cases' files that hold anything end with a newline.
fn mostly_end_in_newline(cases: &[Case], file_of: fn(&Case) -> Option<&PathBuf>) -> bool {
    let last_byte = |path| {
        let (file, mut byte) = (File::open(path).ok()?, [0]);
        file.read_exact_at(&mut byte, file.metadata().ok()?.len().checked_sub(1)?).ok()?;
        Some(byte[0])
    };
    let last_bytes: Vec<u8> = cases.iter().filter_map(file_of).filter_map(last_byte).collect();
    let newlines = last_bytes.iter().filter(|byte| **byte == b'\n').count();
    newlines > 0 && newlines * 2 >= last_bytes.len()
}

fn flaws_of(path: &Path, wants_newline: bool) -> Result<Vec<EncodingFlaw>, Finding> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let Some((plain, mut flaws)) = as_plain_text(&bytes) else { return Ok(Vec::new()) };
    if wants_newline && plain.last().is_some_and(|last| *last != b'\n') {
        flaws.push(EncodingFlaw::NoFinalNewline);
    }
    Ok(flaws)
}

impl FlawedFile<'_> {
    fn causes(&self) -> String {
        text::list(self.flaws.iter().map(|flaw| flaw.cause()), self.flaws.len())
    }

    fn lacks_newline(&self) -> bool {
        self.flaws.contains(&EncodingFlaw::NoFinalNewline)
    }

    /// Lets the validator say whether an input may lack its final newline.
    fn with_validity(mut self, validity: Option<Validity>) -> Self {
        let reason = match validity {
            Some(Validity::Valid) => KeepReason::ValidatorAcceptsIt,
            Some(Validity::Doubtful | Validity::Unknown) => KeepReason::ValidatorIsBroken,
            Some(Validity::Invalid) | None => return self,
        };
        if self.flaws == [EncodingFlaw::NoFinalNewline] {
            self.keep = Some(reason);
        } else {
            self.flaws.retain(|flaw| *flaw != EncodingFlaw::NoFinalNewline);
        }
        self
    }

    fn finding(&self, problem: &Problem) -> Option<Finding> {
        let (shown, causes) = (text::path(&self.path), self.causes());
        let is_forgiven = self.case.expected.files().contains(&self.path)
            && self.flaws.iter().all(|flaw| flaw.is_forgiven_in_output(problem, self.case));
        let regenerate = self.is_generated.then_some(match (self.is_input, self.keep) {
            (true, _) => "mend the generator and run `grader generate`",
            (false, Some(_)) => "mend the reference and run `grader generate`",
            (false, None) => "remove it and run `grader generate`",
        });
        let lacks_only_newline = self.flaws == [EncodingFlaw::NoFinalNewline];
        let mut fix = match regenerate {
            Some(advice) => format!("it is generated, so --fix leaves it; {advice}"),
            None => "`grader check --fix` fixes it".to_owned(),
        };
        if self.is_input && lacks_only_newline {
            fix += ". If it is meant, give the problem a `validator` that accepts it";
        }
        let rest = match self.keep {
            Some(KeepReason::ReferenceNeedsIt | KeepReason::InputOfACommand) if lacks_only_newline => return None,
            Some(KeepReason::InputOfACommand) => {
                "which may be what the case tests, so --fix leaves it: if it is not, convert it".to_owned()
            }
            Some(KeepReason::ReferenceNeedsIt) => format!(
                "but a correct program passes only with it so, and --fix leaves it: if that is meant, give `grader grade` --no-check; if not, {}",
                regenerate.unwrap_or("convert it and run `grader bless --overwrite`")
            ),
            Some(KeepReason::ValidatorAcceptsIt) => format!(
                "but the validator accepts it so, and --fix leaves it: if that is not meant, {}",
                regenerate.unwrap_or("add one")
            ),
            Some(KeepReason::MayBeTheTest) => {
                "in both the input and the expected output, which may be what the case tests, so it stays as it is: a `reference` or a `command` would tell".to_owned()
            }
            Some(KeepReason::ValidatorIsBroken) => {
                "and --fix leaves it until the validator can say whether that is allowed".to_owned()
            }
            None if is_forgiven => format!("which the comparison forgives: {fix}"),
            None => format!("which a correct program can fail on: {fix}"),
        };
        let severity =
            if self.keep.is_some() || is_forgiven { Severity::Warning } else { Severity::Fault };
        let kind = format!("{causes} {:?}", (self.keep, regenerate));
        Some(severity.of(format!("{shown} has {causes}, {rest}")).folded(kind, shown))
    }

    fn fix(&self, writer: &CaseWriter) -> io::Result<()> {
        let fixed = fixed_text(&fs::read(&self.path)?, self.lacks_newline());
        writer.write(&self.path, &fixed[..], None)
    }
}

/// Rewrites the files that need it, and says what changed. Inputs go first, since only the
/// reference's output for a good input shows how an expected output should end.
pub fn fix(
    judge: &Judge<'_>,
    problem: &CheckedProblem<'_>,
    writer: &CaseWriter,
) -> Result<Vec<Finding>, Interrupted> {
    let refuse =
        |why| Ok(vec![Severity::Warning.of(format!("--fix changed nothing, since {why}"))]);
    if let Some(Err(_)) = problem.record {
        return refuse("it cannot tell which files are generated");
    }
    let (mut findings, mut unwritable) = (Vec::new(), HashSet::new());
    // A fix can change whether most files end in a newline, so each kind gets a second pass.
    for fixes_inputs in [true, true, false, false] {
        let runs = &reference::run(judge, problem)?;
        if matches!(problem.reference, Some(Err(_))) || matches!(runs, ReferenceRuns::NotBuilt(_)) {
            return refuse(
                "only a reference or accepted solution that runs can show which files are meant as they are",
            );
        }
        let validation = &validation::run(judge, problem)?;
        let check = EncodingCheck { judge, problem, runs, validation };
        let mut flawed = check.flawed_files(&mut Vec::new())?;
        flawed.retain(|file| file.keep.is_none() && !file.is_generated);
        if flawed.is_empty() {
            break;
        }
        for file in flawed.iter().filter(|file| file.is_input == fixes_inputs) {
            let shown = text::path(&file.path);
            findings.push(match file.fix(writer) {
                Ok(()) => Severity::Fixed.of(format!("{shown} had {}", file.causes())),
                Err(_) if !unwritable.insert(file.path.clone()) => continue,
                Err(error) => Severity::Error.of(format!("cannot fix {shown}: {error}")),
            });
        }
    }
    Ok(findings)
}
