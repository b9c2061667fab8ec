use std::sync::Arc;

use anyhow::{Result, ensure};

use super::console::{Console, print};
use super::flags::{JudgeFlags, SuiteFlags};
use super::status::Status;
use crate::authoring::generate_report::Account;
use crate::authoring::{Order, Toolkit, generate};
use crate::config;
use crate::model::Entry;
use crate::suite::{Problem, ProblemInfo, select_case_names};
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Stage, TempFolder, Trust, Workspace, case_count};

const EXAMPLE: &str = "\
In grader.toml:
  [problems.sum]
  generator = \"gen.py\"      # run as: gen.py ARGS... SEED
  validator = \"valid.py\"
  reference = \"sum.c\"

  [[problems.sum.generate]]
  name = \"secret/large\"     # makes secret/large-1 to secret/large-5
  args = \"100000\"
  count = 5";

/// Write the cases that the config's `generate` entries describe
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct GenerateArgs {
    /// Write nothing, and exit with 1 if a generated case is missing or stale
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl GenerateArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let request = self.suite.request(&self.judging);
        let workspace = Workspace::open(&request, console)?;
        let orders = self.orders(&workspace, console)?;
        let problems: Vec<Problem> = orders.iter().map(|order| order.problem.clone()).collect();
        let engine = Engine::start(&workspace, &problems, &[], Trust::OneProgram)?;
        let (scratch, cases) = (TempFolder::new()?, case_count(&problems));
        let generated = engine
            .judge(Stage::Generating, cases, |judge| {
                generate(judge, &orders, &scratch.path, self.check)
            })?
            .ok_or(Interrupted)?;

        let mut account = Account::new(self.check, console.verbosity, console.stdout_style);
        problems
            .iter()
            .zip(&generated)
            .for_each(|(problem, generated)| account.add(problem, generated));
        let status = match account.tally {
            tally if tally.failed > 0 || (tally.blocked > 0 && !self.check) => Status::Trouble,
            tally
                if self.check && tally.new + tally.changed + tally.obsolete + tally.blocked > 0 =>
            {
                Status::Failure
            }
            _ => Status::Success,
        };
        print(account.finish())?;
        Ok(status)
    }

    fn orders(&self, workspace: &Workspace<'_>, console: &Console) -> Result<Vec<Order>> {
        let selected = workspace.selected()?;
        let recipes_of = |problem: &'_ Arc<ProblemInfo>| -> Vec<_> {
            let batches = problem.authoring.batches.iter();
            batches
                .flat_map(|batch| {
                    batch
                        .cases
                        .iter()
                        .map(|(name, seed)| (name.clone(), (batch.args.clone(), *seed)))
                })
                .collect()
        };
        let all: Vec<_> = selected.iter().map(recipes_of).collect();
        let names: Vec<&str> = all.iter().flatten().map(|(name, _)| name.as_str()).collect();
        ensure!(
            !names.is_empty(),
            "there is nothing to generate; add a [[problems.{}.generate]] entry to {}, as `grader generate --help` shows",
            text::visible(&selected[0].id),
            config::FILE_NAME
        );
        let mut is_wanted = select_case_names(&self.suite.case, &names)?.into_iter();
        let mut orders = Vec::new();
        for (info, mut wanted) in selected.iter().zip(all.clone()) {
            let count = wanted.len();
            wanted.retain(|_| is_wanted.next() == Some(true));
            if wanted.is_empty() {
                continue;
            }
            let names: Vec<&str> = wanted.iter().map(|(name, _)| name.as_str()).collect();
            names.iter().try_for_each(|name| info.check_new_case_name(name))?;
            let toolkit = Toolkit::of(&workspace, info)?;
            toolkit.gaps(&info.id).iter().for_each(|gap| console.note(gap));
            orders.push(Order {
                problem: info.planned(&names, &workspace.request.overrides.clone())?,
                toolkit,
                reference: Entry::Program(workspace.reference_or_stand_in(info)?),
                is_whole: wanted.len() == count,
                recipes: wanted.into_iter().map(|(_, recipe)| recipe).collect(),
            });
        }
        Ok(orders)
    }
}
