use anyhow::Result;

use super::console::{Console, print};
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags};
use super::status::Status;
use crate::authoring::{BlessMode, Blessed, Blessing, ProblemBlessing, bless};
use crate::judge::NotBuilt;
use crate::report::terminal::Verbosity;
use crate::report::{Style, failure};
use crate::suite::{Problem, ScanDepth, encoding_faults, unused_settings_warning};
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Stage, Workspace, case_count};

/// How many differences or failures are shown in full without -v.
const SHOWN_IN_FULL: usize = 5;

const EXAMPLES: &str = "\
Examples:
  grader bless                            from each problem's reference
  grader bless sol.py -p sum              from one program
  grader bless --overwrite -- ./my-tool   from your own command, after its output has changed";

/// Write the expected outputs that are missing, from a program's output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct BlessArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Also replace the expected outputs that differ
    #[arg(long)]
    overwrite: bool,
    /// Write nothing, and exit with 1 if an expected output is missing or differs
    #[arg(long, conflicts_with = "overwrite")]
    check: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl BlessArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let request = self.suite.request(&self.judging);
        let workspace = Workspace::open(&request, console)?;
        let (problems, submission) = self.target.target().resolve(&workspace, false)?;
        if let Some(problem) = problems.iter().find(|problem| problem.info.interactor.is_some()) {
            anyhow::bail!(
                "{} is interactive, so it has no outputs to write; pick other problems with -p",
                text::visible(&problem.info.id)
            );
        }
        if let Some(faults) = encoding_faults(&problems, ScanDepth::Start)? {
            console.warn(&faults);
        }
        unused_settings_warning(&problems).iter().for_each(|warning| console.warn(warning));
        submission.notes.iter().for_each(|note| console.note(note));
        let mode = match (self.check, self.overwrite) {
            (true, _) => BlessMode::Check,
            (_, true) => BlessMode::Overwrite,
            _ => BlessMode::WriteMissing,
        };
        let engine = Engine::start(&workspace, &problems, &[], self.target.target().trust())?;
        let blessings = engine
            .judge(Stage::Running, case_count(&problems), |judge| {
                bless(judge, &problems, &submission.entries, mode)
            })
            .ok_or(Interrupted)?;

        let mut account = Account {
            verbosity: console.verbosity,
            style: console.stdout_style,
            text: String::new(),
            shown: 0,
            counts: Counts::default(),
        };
        for (problem, blessing) in problems.iter().zip(&blessings) {
            account.add(problem, blessing);
        }
        let Counts { failed, differing, missing, .. } = account.counts;
        print(account.finish())?;
        if failed > 0
            && let Some(hint) = self.target.target().path_hint(&problems)
        {
            console.note(&hint);
        }
        Ok(match mode {
            _ if failed > 0 => Status::Trouble,
            BlessMode::Check if differing + missing > 0 => Status::Failure,
            _ => Status::Success,
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    up_to_date: usize,
    created: usize,
    replaced: usize,
    differing: usize,
    missing: usize,
    failed: usize,
}

/// What `bless` did, in words.
struct Account {
    verbosity: Verbosity,
    style: Style,
    text: String,
    shown: usize,
    counts: Counts,
}

impl Account {
    fn add(&mut self, problem: &Problem, blessings: &ProblemBlessing) {
        let blessings = match blessings {
            Ok(blessings) => blessings,
            Err(NotBuilt { verdict, failure: cause }) => {
                self.counts.failed += problem.cases.len();
                self.text += &(failure::heading(*verdict, &problem.info.id, self.style)
                    + &failure::details(cause, None, self.style));
                return;
            }
        };
        for Blessing { path, state, explanation } in blessings {
            let counts = &mut self.counts;
            let (count, word) = match state {
                Blessed::UpToDate => (&mut counts.up_to_date, ""),
                Blessed::Created => (&mut counts.created, "wrote"),
                Blessed::Missing => (&mut counts.missing, "missing"),
                Blessed::Replaced => (&mut counts.replaced, "replaced"),
                Blessed::Differs => (&mut counts.differing, "would change"),
                Blessed::Failed => (&mut counts.failed, "not written"),
            };
            *count += 1;
            if word.is_empty() || (self.verbosity == Verbosity::Quiet && *state != Blessed::Failed)
            {
                continue;
            }
            self.text += &format!("{} {}\n", self.style.bold(word), text::path(path));
            if let Some((mismatch, cause)) = explanation {
                self.shown += 1;
                self.text += &if self.shown <= SHOWN_IN_FULL || self.verbosity == Verbosity::Verbose
                {
                    failure::details(cause, *mismatch, self.style)
                } else {
                    format!("  {}\n", failure::sentence(cause))
                };
            }
        }
    }

    fn finish(self) -> String {
        let Counts { up_to_date, created, replaced, differing, missing, failed } = self.counts;
        let parts = [
            (up_to_date, "up to date"),
            (created, "written"),
            (replaced, "replaced"),
            (missing, "missing (drop --check to write them)"),
            (differing, "different (--overwrite replaces them)"),
            (failed, "left alone after a failure"),
        ];
        format!("{}{}.\n", self.text, text::breakdown("expected output", &parts))
    }
}
