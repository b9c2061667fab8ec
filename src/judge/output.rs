//! One thing that a program wrote: capturing it, filtering it, and saying what is wrong with it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::compare::{
    ComparedOutput, DiffDetail, Difference, OutputComparer, PathMask, broken_rules, extracted,
    filtered,
};
use crate::config::HELD_OUTPUT_LIMIT;
use crate::model::{
    CompareMode, Comparison, Extract, Failure, Mismatch, MismatchKind, Scrub, StreamRule, TextRule,
};
use crate::suite::{Content, Expectation};
use crate::util::text;

/// How much a command wants to know of each run. None of it changes a verdict.
#[derive(Clone, Copy, Default)]
pub struct OutputOptions {
    pub detail: DiffDetail,
    /// Also captures what is not judged: standard error, and the files that the program made.
    pub keeps_all: bool,
}

#[derive(Clone, PartialEq)]
pub enum OutputKind {
    /// Standard output, or the `output_file`.
    Main,
    Stderr,
    /// Another file, by its path in the working folder.
    File(PathBuf),
}

pub enum JudgedBy {
    Nothing,
    /// It is compared with this file, or with a text from the suite.
    Comparison(Option<PathBuf>),
    Rule(Arc<TextRule>),
}

pub struct CapturedOutput {
    pub kind: OutputKind,
    /// How messages name it, such as "standard error". Empty for standard output.
    pub name: String,
    pub judged_by: JudgedBy,
    pub comparison: Comparison,
    extract: Option<Extract>,
    /// False for a file that the program should have written, and did not.
    pub exists: bool,
    pub outputs: ComparedOutput,
}

/// What is done to every output of a run before it is judged.
pub struct OutputFilter<'a> {
    pub masks: Vec<PathMask>,
    pub scrub: &'a [Scrub],
    /// For the main output alone.
    pub extract: Option<&'a Extract>,
}

/// An output that is still arriving. It is compared with the first of its `choices` as it does.
pub struct OutputCapture<'a> {
    kind: OutputKind,
    choices: Vec<Content<'a>>,
    rule: Option<Arc<TextRule>>,
    comparer: OutputComparer,
}

impl<'a> OutputCapture<'a> {
    pub fn new(kind: OutputKind, choices: Vec<Content<'a>>) -> io::Result<Self> {
        let comparer = OutputComparer::new(choices.first().map(|first| first.open()).transpose()?)?;
        Ok(Self { kind, choices, rule: None, comparer })
    }

    pub fn of_stream(kind: OutputKind, expected: Option<&'a Expectation>) -> io::Result<Self> {
        let rule = match expected {
            Some(Expectation::Rule(StreamRule::Text(rule))) => Some(Arc::clone(rule)),
            _ => None,
        };
        Ok(Self {
            rule,
            ..Self::new(kind, expected.map(Expectation::choices).unwrap_or_default())?
        })
    }

    pub fn sink(&mut self) -> &mut dyn Write {
        &mut self.comparer
    }

    /// `comparison` is the case's.
    pub fn finish(
        self,
        filter: &OutputFilter<'_>,
        comparison: Comparison,
    ) -> io::Result<CapturedOutput> {
        let comparison = match self.kind {
            OutputKind::Stderr if comparison.mode != CompareMode::Wildcards => {
                Comparison::default()
            }
            _ => comparison,
        };
        let mut chosen = self.choices.first().copied();
        let mut outputs = filter.apply(self.comparer.finish(), chosen)?;
        let extract = filter.extract.filter(|_| self.kind == OutputKind::Main).cloned();
        let passes = |outputs: &ComparedOutput| {
            matches!(
                difference(outputs, extract.as_ref(), &comparison, DiffDetail::First),
                Ok(None)
            )
        };
        if self.choices.len() > 1 && !passes(&outputs) {
            for choice in &self.choices[1..] {
                let other = ComparedOutput::of(Some(choice.open()?), outputs.actual())?;
                if passes(&other) {
                    (chosen, outputs) = (Some(*choice), other);
                    break;
                }
            }
        }
        let judged_by = match (chosen, self.rule) {
            (Some(Content::File(path)), _) => JudgedBy::Comparison(Some(path.to_owned())),
            (Some(Content::Text(_)), _) => JudgedBy::Comparison(None),
            (None, rule) => rule.map_or(JudgedBy::Nothing, JudgedBy::Rule),
        };
        let name = match &self.kind {
            OutputKind::Main => String::new(),
            OutputKind::Stderr => "standard error".to_owned(),
            OutputKind::File(name) => format!("the file {}", name.display()),
        };
        Ok(CapturedOutput {
            kind: self.kind,
            name,
            judged_by,
            comparison,
            extract,
            exists: true,
            outputs,
        })
    }
}

impl OutputFilter<'_> {
    /// Without `scrub`, an output that is right as it stands is never held in memory.
    fn apply(
        &self,
        raw: ComparedOutput,
        expected: Option<Content<'_>>,
    ) -> io::Result<ComparedOutput> {
        let is_short = raw.actual().len().max(raw.expected().len()) <= HELD_OUTPUT_LIMIT.0;
        if self.scrub.is_empty() && (self.masks.is_empty() || raw.are_identical() || !is_short) {
            return Ok(raw);
        }
        let (wanted, actual) = (raw.expected().to_vec()?, raw.actual().to_vec()?);
        // A path that the expected output spells out is meant, as `/app` may be in a container.
        let masks = Vec::from_iter(self.masks.iter().filter(|mask| !mask.is_in(&wanted)));
        match filtered(&actual, &masks, self.scrub) {
            std::borrow::Cow::Borrowed(_) => Ok(raw),
            changed => ComparedOutput::of(expected.map(Content::open).transpose()?, &*changed),
        }
    }
}

fn difference(
    outputs: &ComparedOutput,
    extract: Option<&Extract>,
    comparison: &Comparison,
    detail: DiffDetail,
) -> io::Result<Option<Difference>> {
    let Some(extract) = extract.filter(|_| !outputs.are_identical()) else {
        return outputs.difference(comparison, detail);
    };
    let (pattern, whole) = (extract.regex(comparison.ignore_case), outputs.actual().to_vec()?);
    let (wanted, got) =
        (extracted(&outputs.expected().to_vec()?, pattern), extracted(&whole, pattern));
    let matches = ComparedOutput::of(Some(Content::Text(&wanted).open()?), &*got)?;
    let Some(found) = matches.difference(comparison, detail)? else { return Ok(None) };
    let pattern = text::visible(extract.regex(false).as_str());
    let cause = match (whole.is_empty(), got.is_empty()) {
        (true, _) => return Ok(Some(found)),
        (_, true) => "The output has no answer in the form that is looked for".to_owned(),
        _ => format!("In the answers that were found: {}", found.cause),
    };
    let hint =
        format!("{} `{pattern}` counts. Each match is shown as a line.", Failure::ONLY_MATCHES);
    Ok(Some(Difference { cause, hint: Some(hint), ..found }))
}

impl CapturedOutput {
    /// Makes it differ from nothing, byte for byte, so that all of it shows as a diff.
    pub fn compare_exactly(&mut self) {
        (self.judged_by, self.comparison) = (JudgedBy::Comparison(None), Comparison::default());
        self.extract = None;
    }

    pub fn named(self, name: String, exists: bool) -> Self {
        Self { name, exists, ..self }
    }

    pub fn is_judged(&self) -> bool {
        !matches!(self.judged_by, JudgedBy::Nothing)
    }

    /// The file that it was compared with.
    pub fn expected_file(&self) -> Option<&PathBuf> {
        if let JudgedBy::Comparison(file) = &self.judged_by { file.as_ref() } else { None }
    }

    /// What is wrong with it, if anything is. Only a comparison gives a mismatch.
    pub fn failure(&self, detail: DiffDetail) -> io::Result<Option<(Option<Mismatch>, Failure)>> {
        let name = text::visible(&self.name);
        if !self.exists {
            let mismatch = Mismatch { kind: MismatchKind::NoOutput, line: 1, column: 1 };
            let failure = Failure::because(format!("The program did not write {name}"));
            return Ok(Some((Some(mismatch), failure)));
        }
        let difference = match &self.judged_by {
            JudgedBy::Nothing => return Ok(None),
            JudgedBy::Rule(rule) => return Ok(self.broken_rule(rule)?.map(|found| (None, found))),
            JudgedBy::Comparison(_) => {
                difference(&self.outputs, self.extract.as_ref(), &self.comparison, detail)
            }
        };
        let difference = match difference {
            // Under `json`, a case may well write other kinds of files too.
            Err(error)
                if error.kind() == io::ErrorKind::InvalidData && self.kind != OutputKind::Main =>
            {
                self.outputs.difference(&Comparison::default(), detail)
            }
            other => other,
        };
        let in_file = |error: io::Error| match self.expected_file() {
            Some(path) => io::Error::new(error.kind(), format!("{}: {error}", text::path(path))),
            None => error,
        };
        let Some(found) = difference.map_err(in_file)? else { return Ok(None) };
        let place = if name.is_empty() { name } else { format!("In {name}: ") };
        let failure = Failure {
            hints: Vec::from_iter(found.hint),
            diff: found.diff,
            more_differences: (found.more > 0).then_some(found.more),
            expected_file: self.expected_file().cloned(),
            ..Failure::because(place + &found.cause)
        };
        // A place among the matches is none in the output, which is shown instead.
        let is_located = self.extract.is_none() || self.outputs.actual().len() == 0;
        Ok(Some((is_located.then_some(found.mismatch), failure)))
    }

    fn broken_rule(&self, rule: &TextRule) -> io::Result<Option<Failure>> {
        let subject = if self.kind == OutputKind::Stderr { "Standard error" } else { "The output" };
        let output = self.outputs.actual().to_vec()?;
        let causes = broken_rules(subject, &output, rule, self.comparison.ignore_case);
        let mut failures = causes.into_iter().map(Failure::because);
        Ok(failures.next().map(|first| Failure { also: failures.collect(), ..first }))
    }
}
