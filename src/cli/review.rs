use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, print};
use super::status::Status;
use super::{out, signals};
use crate::review::ReviewServer;
use crate::util::text;
use crate::workspace::Listener;

const EXAMPLES: &str = "\
Examples:
  grader review results
  grader review results --port 8000    for ssh -L 8000:127.0.0.1:8000";

/// Mark a class by hand, in your browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReviewArgs {
    /// The folder that `grader grade --out` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The port to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The CSV file to save the marks in [default: the one that DIR remembers, or adjustments.csv there]
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,
}

impl ReviewArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let review = ReviewServer::start(&self.folder, self.adjust.as_deref(), self.port)?;
        signals::cancel_or_exit(console.cancel_token());
        let file = text::path(review.adjustments());
        print(format!(
            "Open {}\nEach change is saved to {file} at once. Ctrl-C stops.\n",
            review.url
        ))?;
        if let Some(mut saved) = review.run(console)?.and_then(|graded| graded.saved) {
            // They would be only those of the last few seconds.
            saved.changes = None;
            print(format!("\n{}\n", text::visible_lines(&out::describe(&saved))))?;
        }
        Ok(Status::Success)
    }
}
