//! Finds what a suite says to no effect. It is legal, but more likely a slip that leaves a gap.

use std::collections::HashSet;
use std::path::PathBuf;

use super::case::{Case, StdinSource};
use super::expectation::Expectation;
use super::inline::InlineValues;
use super::levels::Levels;
use crate::config::HELD_OUTPUT_LIMIT;
use crate::model::{CompareMode, Comparison, Placeholder, StreamRule};
use crate::util::text;

/// What the cases of one problem have made of its keys and files.
#[derive(Default)]
pub struct KeyUses {
    /// The keys that have found something for any case.
    used: HashSet<&'static str>,
    /// Expected outputs that a key has taken the place of.
    overruled: Vec<PathBuf>,
}

impl KeyUses {
    pub fn note_inline(&mut self, found: &InlineValues) {
        self.note([
            ("inline.stdout", found.stdout.is_some()),
            ("inline.stderr", found.stderr.is_some()),
            ("inline.args", found.args.is_some()),
            ("inline.shell", found.shell.is_some()),
            ("inline.exit", found.exit.is_some()),
        ]);
    }

    /// `beside` are the case's files with the usual endings, for standard output and error.
    pub fn note_case(&mut self, case: &Case, beside: [Vec<PathBuf>; 2]) {
        let stderr = &case.options.stderr;
        self.note([
            ("stdin", matches!(case.options.stdin, StdinSource::Input | StdinSource::File(_))),
            ("expected_stderr", !stderr.is_missing()),
        ]);
        for (expected, files) in [&case.expected, stderr].into_iter().zip(beside) {
            let is_meant = matches!(
                expected,
                Expectation::Files(_)
                    | Expectation::AnyOf { .. }
                    | Expectation::Rule(StreamRule::Ignore)
            );
            self.overruled.extend(files.into_iter().filter(|_| !is_meant));
        }
    }

    fn note<const N: usize>(&mut self, keys: [(&'static str, bool); N]) {
        self.used.extend(keys.into_iter().filter_map(|(key, is_used)| is_used.then_some(key)));
    }

    pub fn has_used(&self, key: &str) -> bool {
        self.used.contains(key)
    }

    /// `cases` must be all of the problem's.
    pub fn warnings(&self, id: &str, levels: &Levels, cases: &[Case]) -> Vec<String> {
        let unused = levels.searching_keys.iter().filter(|(key, _)| !self.has_used(key));
        let mut warnings = Vec::from_iter(unused.map(|(key, location)| {
            format!("{location}: `{key}` finds nothing for any case; correct it or remove it")
        }));
        if !self.overruled.is_empty() {
            let paths = text::list(self.overruled.iter().map(text::path), 4);
            warnings.push(format!(
                "nothing is compared with {paths}, since `stdout`, `stderr`, `output` or `inline` says what to expect; remove the one that is not meant"
            ));
        }
        let vacuous = Vec::from_iter(cases.iter().filter(|case| has_nothing_to_compare(case)));
        if !vacuous.is_empty() {
            let names = text::list(vacuous.iter().map(|case| case.shown()), 4);
            warnings.push(format!(
                "`extract` or `numbers` finds nothing in the expected output of {names}, so a program that prints nothing passes there"
            ));
        }
        if cases.iter().all(Case::is_skipped) {
            warnings.push(format!("every case of {} has a `skip`", text::visible(id)));
        }
        warnings
    }
}

/// Whether only a part of the expected output counts, and it has no such part.
pub fn has_nothing_to_compare(case: &Case) -> bool {
    let Comparison { mode, ignore_case, .. } = case.settings.comparison;
    if (case.keys.extract.is_none() && mode != CompareMode::Numbers) || case.is_skipped() {
        return false;
    }
    let expected =
        case.expected.choices().first().and_then(|it| it.head(HELD_OUTPUT_LIMIT.0 as usize).ok());
    expected.filter(|text| !text.is_empty()).is_some_and(|text| match &case.keys.extract {
        Some(extract) => extract.regex(ignore_case).find_iter(&text).all(|found| found.is_empty()),
        None => !text.iter().any(u8::is_ascii_digit),
    })
}

/// What holds for the suite's own command, and not for a submission.
pub fn grading_warnings(id: &str, cases: &[Case]) -> Vec<String> {
    let cases = || cases.iter().filter(|case| !case.is_skipped());
    let lacks_the_input = |case: &Case| {
        let mut templates = case.stored_command().into_iter().flat_map(|it| it.templates());
        templates.any(|template| Placeholder::Input.is_in(template))
            && case.options.invocation.iter().all(|invocation| !invocation.copies_input)
    };
    let (id, mut warnings) = (text::visible(id), Vec::new());
    if cases().any(lacks_the_input) {
        warnings.push(format!(
            "the command of {id} names {{input}}, but submissions get only `args`, and so read the input on standard input; if they take a path, move {{input}} to `args`"
        ));
    }
    let known = Vec::from_iter(cases().filter(|case| case.keys.known_failure.is_some()));
    if !known.is_empty() {
        let names = text::list(known.iter().map(|case| text::visible(&case.name)), 4);
        warnings.push(format!(
            "a `known_failure` excuses no student, so they lose points for {names} of {id}; `skip` leaves a case out"
        ));
    }
    warnings
}
