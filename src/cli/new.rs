use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::console::{Console, print};
use super::status::Status;
use crate::authoring::new_problem;
use crate::report::terminal::Verbosity;
use crate::util::text;
use crate::workspace::read_config;

/// Add a small problem that works, for you to change into your own
#[derive(clap::Args)]
pub struct NewArgs {
    /// Its name in files and commands, such as two-sum
    id: String,
    /// What kind of problem it is
    #[arg(long, value_name = "KIND", default_value = "plain")]
    template: ProblemTemplate,
    /// The config to add it to [default: the nearest grader.toml, or else a new one here]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProblemTemplate {
    /// A program reads an input and prints the one right answer
    Plain,
    /// Several answers are right, so a program of yours judges them
    Checker,
    /// A program of yours talks to the student's
    Interactor,
    /// Students write a C function, which your main function calls
    Driver,
    /// Students write a Python function, which your unit tests call
    UnitTests,
    /// Tests of a command of your own
    Regression,
}

impl NewArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let config = read_config(self.config.as_deref(), true)?;
        let template = self.template.to_possible_value().context("the template has no name")?;
        let paths = text::list(
            new_problem(&config, &self.id, template.get_name())?.iter().map(text::path),
            3,
        );
        if console.verbosity > Verbosity::Quiet {
            let id = &self.id;
            print(format!(
                "Added {id}, in {paths}. Try it:\n  grader run -p {id}\n  grader check -p {id}\n"
            ))?;
        }
        Ok(Status::Success)
    }
}
