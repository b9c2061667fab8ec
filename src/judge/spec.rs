//! All that one run depends on.
//!
//! The code that runs and checks a case reads a [`RunSpec`] and nothing else, and the outcome
//! cache's key is that same value, serialised. So a new setting cannot be left out of the key.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::build::Runnable;
use crate::config::Protocol;
use crate::model::RunSettings;
use crate::suite::{Case, Checker, Problem, ScoreRules};
use crate::util::digest;

/// `P` is how a program is given: built, to run it, or `()`, to compare cases with each other.
#[derive(Serialize)]
pub struct RunSpec<'a, P = &'a Runnable> {
    pub program: P,
    pub given: Given<'a>,
    pub settings: &'a RunSettings,
    pub expected: Expected<'a>,
    pub check: Check<P>,
}

#[derive(Serialize)]
pub struct Given<'a> {
    pub args: &'a [String],
    pub env: &'a [(String, String)],
    pub input: Option<CaseFile<'a>>,
    /// Copied into the working folder.
    pub files: Option<CaseFile<'a>>,
}

#[derive(Serialize)]
pub struct Expected<'a> {
    pub exit: i32,
    /// `None` while the output is still to be written, as by `bless`.
    pub output: Option<CaseFile<'a>>,
    pub stderr: Option<CaseFile<'a>>,
    /// Compared with the working folder afterwards.
    pub files: Option<CaseFile<'a>>,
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

/// A file or a folder of a case. It is serialised as a digest of its content, without its path.
#[derive(Clone, Copy)]
pub struct CaseFile<'a>(pub &'a Path);

impl Serialize for CaseFile<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digest =
            if self.0.is_dir() { digest::of_folder(self.0) } else { digest::of_file(self.0) };
        // The run reports the cause as an ERROR, which is never cached.
        serializer.serialize_str(digest.as_deref().unwrap_or("unreadable"))
    }
}

const MIN_CHECKER_TIME: Duration = Duration::from_secs(5);

impl<'a, P> RunSpec<'a, P> {
    pub fn new(
        case: &'a Case,
        program: P,
        checker: Option<(&Checker, P)>,
        interactor: Option<(&Checker, P)>,
    ) -> Self {
        let (options, file) = (&case.options, |path: &'a PathBuf| CaseFile(path));
        let checker = checker.map(|checker| CheckerSpec::new("checker", checker, case));
        Self {
            program,
            given: Given {
                args: &options.args,
                env: &options.env,
                input: case.input.as_ref().map(file),
                files: options.files.as_ref().map(file),
            },
            settings: &case.settings,
            expected: Expected {
                exit: options.exit,
                output: case.expected.first().map(file),
                stderr: options.stderr.as_ref().map(file),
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
        }
    }
}

impl RunSpec<'_> {
    /// Whether the run involves files, besides the standard streams.
    pub fn needs_a_folder(&self) -> bool {
        self.given.files.or(self.expected.files).is_some()
            || self.settings.input_file.is_some()
            || self.settings.output_file.is_some()
            || !self.program.data().is_empty()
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
