use std::num::NonZeroU64;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::console::{Console, print};
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags, positive};
use super::status::Status;
use crate::authoring::stress_report::Account;
use crate::authoring::{self, FailingInput, NewCase, Search, Start, Toolkit};
use crate::config;
use crate::model::{Entry, Subject, Time};
use crate::suite::{MAX_SEED, Problem, ProblemInfo};
use crate::util::{Interrupted, files, text};
use crate::workspace::{Engine, Stage, TempFolder, Workspace};

const DEFAULT_RUNS: u64 = 2000;
const EXAMPLES: &str = "\
Examples:
  grader stress sol.cpp -p minions                        search, then shrink
  grader stress sol.cpp -p minions --from secret/large    shrink a case that it fails
  grader stress sol.cpp -p minions --save secret/found    keep the result as a case";

/// Find an input on which a program fails against the reference, and shrink it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(adapt))]
pub struct StressArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Picks the series of inputs; the same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_SEED)))]
    seed: u32,
    #[arg(long, value_name = "N", value_parser = positive::<NonZeroU64>, help = format!("How many inputs to generate [default: {DEFAULT_RUNS}, or no limit with --duration]"))]
    runs: Option<NonZeroU64>,
    /// Stop searching after this long, such as 30s
    #[arg(long, value_name = "TIME")]
    duration: Option<Time>,
    /// The generator's arguments; may be repeated [default: those of the `generate` entries]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Shrink this case, or this input file, in place of searching
    #[arg(long, value_name = "CASE", conflicts_with_all = ["seed", "runs", "duration", "args"])]
    from: Option<String>,
    /// Store the result as a new case, such as secret/found
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// The most runs that shrinking may take
    #[arg(long, value_name = "N", default_value_t = 5000)]
    shrink_runs: u64,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

/// The shared arguments that mean something else here, or nothing.
fn adapt(argument: clap::Arg) -> clap::Arg {
    match argument.get_id().as_str() {
        "program" => argument.help("An executable, a source file, or a folder"),
        "case" => argument.hide(true),
        _ => argument,
    }
}

impl StressArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        ensure!(
            self.target.target().subject() != Subject::Reference,
            "name the program to test, as in `grader stress sol.cpp -p ID`"
        );
        ensure!(
            self.suite.case.is_empty(),
            "stress makes its own inputs; to shrink a case, name it with --from"
        );
        let request = self.suite.request(&self.judging);
        let workspace = Workspace::open(&request, console)?;
        let selected = self.target.target().problems(&workspace)?;
        let [info] = selected.as_slice() else {
            bail!(
                "stress works on one problem; pick one of {} with -p",
                text::list(selected.iter().map(|problem| text::visible(&problem.id)), 12)
            );
        };
        let submission = self.target.target().submission(&workspace, &selected)?;
        submission.notes.iter().for_each(|note| console.note(note));
        let reference = Entry::Program(workspace.reference_or_stand_in(info)?);
        let toolkit = Toolkit::of(&workspace, info)?;
        if !toolkit.passed_over.is_empty() {
            toolkit.gaps(&info.id).iter().for_each(|gap| console.note(gap));
        }
        let new_case = self.save.as_ref().map(|name| NewCase::plan(info, name)).transpose()?;
        let flags = workspace.request.overrides.clone();
        let (problem, start) = match (&self.from, &self.save) {
            (Some(from), _) => Start::given(from, info, &flags)?,
            // Inputs are judged as the saved case will be.
            (_, Some(name)) => (info.planned(&[name], &flags)?, Start::Search(self.search(info)?)),
            _ => (info.with_a_new_case(&flags)?, Start::Search(self.search(info)?)),
        };

        let engine = Engine::start(
            &workspace,
            std::slice::from_ref(&problem),
            &[],
            self.target.target().trust(),
        )?;
        let scratch = TempFolder::new()?;
        let stress = authoring::Stress {
            problem: &problem,
            toolkit: &toolkit,
            reference: &reference,
            program: &submission.entries[0],
            start,
            budget: self.shrink_runs,
            scratch: &scratch.path,
        };
        let began = Instant::now();
        let (findings, is_interrupted) = engine.judge(Stage::TryingInputs, 0, |judge| {
            (stress.run(judge), judge.session.is_interrupted())
        });
        let findings = match findings {
            Err(_) if is_interrupted => bail!(Interrupted),
            Ok(findings) if is_interrupted && findings.witness.is_none() => bail!(Interrupted),
            other => {
                other.map_err(|setback| anyhow!(setback.render(crate::report::Style::PLAIN)))?
            }
        };
        ensure!(
            findings.tried > 0,
            "--duration ended before any input was tried; give it more time"
        );
        if findings.tried == 1 && findings.repeats > 1 && findings.witness.is_none() {
            console.warn("the generator printed the same input every time; it must use the seed, which is its last argument");
        }
        let search_time = self.from.is_none().then(|| began.elapsed());
        let account = Account {
            findings: &findings,
            problem: &info.id,
            search_time,
            will_save: new_case.is_some(),
        };
        // What was found is saved even if it cannot be shown.
        let shown = print(account.render(console.stdout_style));
        let Some((_, witness)) = &findings.witness else { return shown.map(|()| Status::Success) };
        if let Some(new_case) = new_case {
            save(&new_case, witness, &problem)?;
        }
        shown.map(|()| if is_interrupted { Status::Interrupted } else { Status::Failure })
    }

    fn search(&self, info: &ProblemInfo) -> Result<Search> {
        let id = text::visible(&info.id);
        info.authoring.generator.as_ref().with_context(|| {
            format!("the problem {id} has no generator; set `generator` under [problems.{id}] in {}, or shrink a case with --from", config::FILE_NAME)
        })?;
        let split = |words: &String| {
            shell_words::split(words)
                .with_context(|| format!("cannot read --args {}", text::visible(words)))
        };
        let mut sources: Vec<Vec<String>> = self.args.iter().map(split).collect::<Result<_>>()?;
        if sources.is_empty() {
            sources = Search::usual_sources(&info.authoring);
        }
        let usual = if self.duration.is_some() { u64::MAX } else { DEFAULT_RUNS };
        Ok(Search {
            sources,
            seed: self.seed,
            runs: self.runs.map_or(usual, NonZeroU64::get),
            duration: self.duration.map(|time| time.0),
        })
    }
}

fn save(new_case: &NewCase, witness: &FailingInput, problem: &Problem) -> Result<()> {
    let inputs = problem.info.inputs()?;
    let paths = new_case.write(witness, &problem.cases[0])?;
    let mut account = format!("Saved {}.\n", text::list(paths.iter().map(text::path), 3));
    if new_case.is_visible {
        account += "Students can see this case; one under secret/ is hidden.\n";
    }
    if let Some((name, _)) = inputs.iter().find(|(_, input)| files::holds(input, &witness.input)) {
        account += &format!("The case {} has the same input already.\n", text::visible(name));
    }
    print(account)
}
