//! All that one run depends on.
//!
//! The code that runs and checks a case reads a [`RunSpec`] and nothing else, and the outcome
//! cache's key is that same value, serialised. So a new setting cannot be left out of the key.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::build::Runnable;
use crate::config::Protocol;
use crate::model::{ExitRule, Extract, Outcome, RunSettings, Scrub, Typing};
use crate::suite::{
    Case, Checker, Content, Expectation, Invocation, Problem, ScoreRules, StdinSource, UnitTest,
};

/// `P` is how a program is given: built, to run it, or `()`, to compare cases with each other.
#[derive(Serialize)]
pub struct RunSpec<'a, P = &'a Runnable> {
    pub program: P,
    pub given: Given<'a>,
    pub settings: &'a RunSettings,
    pub expected: Expected<'a>,
    pub check: Check<P>,
    // Newer fields are left out when unused, so that the digests of released suites stay the same.
    #[serde(skip_serializing_if = "<[Scrub]>::is_empty")]
    pub scrub: &'a [Scrub],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extract: Option<&'a Extract>,
}

#[derive(Serialize)]
pub struct Given<'a> {
    pub args: &'a [String],
    pub env: &'a [(String, String)],
    pub input: Option<Content<'a>>,
    /// Copied into the working folder.
    pub files: Option<Content<'a>>,
    /// What the `stdin` key names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdin: Option<Content<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invocation: Option<&'a Invocation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typing: Option<Typing>,
    /// The unit test that is run in place of the program's own start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<&'a UnitTest>,
}

#[derive(Serialize)]
pub struct Expected<'a> {
    pub exit: &'a ExitRule,
    /// `None` while the output is still to be written, as by `bless`.
    pub output: Option<&'a Expectation>,
    pub stderr: Option<&'a Expectation>,
    /// Compared with the working folder afterwards.
    pub files: Option<Content<'a>>,
}

/// How the program's output is judged.
#[derive(Serialize)]
pub enum Check<P> {
    /// It is compared with the expected output.
    Output,
    /// The setter's own program judges it.
    Checker(CheckerSpec<P>),
    /// The program talks to an interactor, and a checker may judge what the interactor wrote down.
    Interaction { interactor: CheckerSpec<P>, checker: Option<CheckerSpec<P>> },
    /// The build that this case needs has failed, although another has succeeded.
    NotBuilt(Outcome),
}

/// How a checker or an interactor is run on one case.
#[derive(Serialize)]
pub struct CheckerSpec<P> {
    pub program: P,
    /// "checker" or "interactor", for messages.
    pub role: &'static str,
    pub protocol: Protocol,
    pub args: Vec<String>,
    pub time: Duration,
    /// The score that it gives a fully right answer.
    pub full_marks: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_rules: Option<ScoreRules>,
}

const MIN_CHECKER_TIME: Duration = Duration::from_secs(5);

impl<'a, P> RunSpec<'a, P> {
    pub fn new(
        case: &'a Case,
        program: P,
        checker: Option<(&Checker, P)>,
        interactor: Option<(&Checker, P)>,
    ) -> Self {
        let (options, file) = (&case.options, |path: &'a PathBuf| Content::File(path));
        let stated = |expected: &'a Expectation| (!expected.is_missing()).then_some(expected);
        let checker = checker.map(|checker| CheckerSpec::new("checker", checker, case));
        Self {
            program,
            given: Given {
                args: &options.args,
                env: &options.env,
                input: case.input_content(),
                files: options.files.as_ref().map(file),
                stdin: stdin(case, case.input_content()),
                invocation: options.invocation.as_deref(),
                typing: case.keys.typing,
                test: options.test.as_deref(),
            },
            settings: &case.settings,
            expected: Expected {
                exit: &options.exit,
                output: stated(&case.expected),
                stderr: stated(&options.stderr),
                files: options.expected_files.as_ref().map(file),
            },
            check: match (interactor, checker) {
                (Some(interactor), checker) => Check::Interaction {
                    interactor: CheckerSpec::new("interactor", interactor, case),
                    checker,
                },
                (None, Some(checker)) if !options.skips_checker => Check::Checker(checker),
                (None, _) => Check::Output,
            },
            scrub: case.keys.scrub.as_deref().unwrap_or_default(),
            retries: Some(case.retries()).filter(|retries| *retries > 0),
            extract: case.keys.extract.as_ref(),
        }
    }

    /// Takes the expected outputs out of an input that states them.
    pub fn hide_answers(&mut self, case: &'a Case) {
        if let Some(text) = &case.options.input_without_answers {
            self.given.input = Some(Content::Text(text));
            self.given.stdin = stdin(case, self.given.input);
        }
    }
}

impl<'a> Given<'a> {
    /// What a program reads. `gets_input_file` says that it is given the input by its path.
    pub fn standard_input(&self, gets_input_file: bool) -> Content<'a> {
        self.stdin.or(self.input.filter(|_| !gets_input_file)).unwrap_or(Content::EMPTY)
    }

    /// Whether a confined program finds a copy of the input in its working folder.
    pub fn copies_input(&self) -> bool {
        self.invocation.is_some_and(|invocation| invocation.copies_input)
    }

    /// The files that placeholders name, by their paths in a confined program's working folder.
    pub fn copies(&self) -> Vec<(PathBuf, Content<'a>)> {
        let Some(invocation) = self.invocation else { return Vec::new() };
        let input = (&invocation.paths.input, self.input.unwrap_or(Content::EMPTY));
        let others = invocation.copied_files.iter().map(|file| (&file.path, file.content()));
        let all = others.chain(self.copies_input().then_some(input));
        all.map(|(path, content)| (invocation.paths.name_of_copy(path), content)).collect()
    }
}

fn stdin<'a>(case: &'a Case, input: Option<Content<'a>>) -> Option<Content<'a>> {
    match &case.options.stdin {
        StdinSource::Usual => None,
        StdinSource::Input => input.or(Some(Content::EMPTY)),
        StdinSource::File(path) => Some(Content::File(path)),
        StdinSource::Empty => Some(Content::EMPTY),
    }
}

impl RunSpec<'_> {
    pub fn merges_stderr(&self) -> bool {
        self.expected.stderr.is_some_and(Expectation::is_merged)
    }

    /// Whether the case gives or expects files, besides the standard streams.
    pub fn has_files(&self) -> bool {
        self.given.files.or(self.expected.files).is_some()
            || self.settings.input_file.is_some()
            || self.settings.output_file.is_some()
    }

    pub fn needs_a_folder(&self) -> bool {
        self.has_files() || !self.given.copies().is_empty() || !self.program.data().is_empty()
    }
}

impl<'a> RunSpec<'a, ()> {
    pub fn without_programs(problem: &Problem, case: &'a Case) -> Self {
        let [checker, interactor] = [&problem.checker, &problem.info.interactor]
            .map(|one| one.as_ref().map(|one| (one, ())));
        Self::new(case, (), checker, interactor)
    }
}

impl<P> CheckerSpec<P> {
    fn new(role: &'static str, (checker, program): (&Checker, P), case: &Case) -> Self {
        let usual_marks =
            if checker.protocol == Protocol::Kattis { case.scoring.points } else { 1.0 };
        Self {
            program,
            role,
            protocol: checker.protocol,
            args: checker.args_for(case, role == "interactor"),
            time: checker.time.unwrap_or(MIN_CHECKER_TIME.max(case.settings.time)),
            full_marks: case.options.full_marks.or(checker.max_points).unwrap_or(usual_marks),
            score_rules: case.options.score_rules,
        }
    }
}
