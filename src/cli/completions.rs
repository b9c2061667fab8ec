use anyhow::Result;
use clap_complete::Shell;

use super::console::print;
use super::status::Status;

const EXAMPLES: &str = "\
Examples:
  source <(grader completions bash)
  grader completions fish > ~/.config/fish/completions/grader.fish";

/// Print a script that makes a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    /// The shell that will read it
    shell: Shell,
}

impl CompletionsArgs {
    pub fn execute(&self, mut grader: clap::Command) -> Result<Status> {
        // The generator panics if a write fails, so it gets a buffer.
        let (name, mut script) = (grader.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut grader, name, &mut script);
        print(script)?;
        Ok(Status::Success)
    }
}
