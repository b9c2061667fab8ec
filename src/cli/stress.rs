use std::num::NonZeroU64;

use anyhow::{Result, ensure};

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags, positive};
use super::grade::explain;
use super::status::Status;
use crate::authoring::{ClassStress, StressRequest};
use crate::grading::{GradeRequest, Grading};
use crate::model::Time;
use crate::search::{DEFAULT_RUNS, SearchOptions};
use crate::suite::MAX_SEED;
use crate::workspace::{SavedPath, Workspace};

const EXAMPLES: &str = "\
Examples:
  grader stress sol.cpp -p minions                        search, then shrink
  grader stress sol.cpp -p minions --from secret/large    shrink a case that it fails
  grader stress sol.cpp -p minions --save secret/found    keep the result as a case
  grader stress --class submissions.zip -p minions        catch the students with full marks";

/// Find an input that a program fails, and make it small
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(adapt))]
pub struct StressArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Test each student in these downloads who passes every case, and find inputs that catch them
    #[arg(long, value_name = "SUBMISSIONS", num_args = 1.., conflicts_with_all = ["program", "command", "from"])]
    class: Vec<SavedPath>,
    /// The seed for the search. The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_SEED)))]
    seed: u32,
    #[arg(long, value_name = "N", value_parser = positive::<NonZeroU64>, help = format!("How many inputs to generate [default: {DEFAULT_RUNS}, or no limit with --duration]"))]
    runs: Option<NonZeroU64>,
    /// Stop searching after this long, such as 30s
    #[arg(long, value_name = "TIME")]
    duration: Option<Time>,
    /// The generator's arguments. May be repeated [default: those of the `generate` entries]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Shrink this case, or this input file, in place of searching
    #[arg(long, value_name = "CASE", conflicts_with_all = ["seed", "runs", "duration", "args"])]
    from: Option<String>,
    /// Save the result as a new case, such as secret/found. With --class, the cases are NAME-1,
    /// NAME-2 and so on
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

/// Rewords or hides the shared arguments that `stress` treats differently.
fn adapt(argument: clap::Arg) -> clap::Arg {
    match argument.get_id().as_str() {
        "program" => {
            argument.help("A source file, an executable or a folder [default: the stored command]")
        }
        "case" => argument.hide(true),
        _ => argument,
    }
}

impl StressArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let target = self.target.target();
        ensure!(
            self.suite.case.is_empty(),
            "stress makes its own inputs; to shrink a case, name it with --from"
        );
        let search = SearchOptions {
            seed: self.seed,
            runs: self.runs.map(NonZeroU64::get),
            duration: self.duration.map(|time| time.0),
            args: self.args.clone(),
        };
        let (suite, save, shrink_runs) =
            (self.suite.request(&self.judging), self.save.clone(), self.shrink_runs);
        if self.class.is_empty() {
            let request =
                StressRequest { target, search, from: self.from.clone(), save, shrink_runs };
            return Ok(request.run(&Workspace::open(&suite, console)?, console.into())?.into());
        }
        let request = GradeRequest {
            wants_only_marks: true,
            ..GradeRequest::plain(suite, self.class.clone())
        };
        let conclusion = Grading::prepare(&request, console).and_then(|grading| {
            ClassStress { grading, search, save, shrink_runs }.run(console.into())
        });
        Ok(conclusion.map_err(|error| explain(error, false, console))?.into())
    }
}
