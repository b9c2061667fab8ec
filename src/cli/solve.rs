use std::io::{self, Read};

use anyhow::{Context, Result};

use super::Status;
use super::console::print;
use crate::{config, reference};

/// Solve a built-in problem, from standard input to standard output
#[derive(clap::Args)]
pub struct Solve {
    #[arg(help = format!("One of: {}", reference::ALL.iter().map(|known| known.id).collect::<Vec<_>>().join(", ")))]
    problem: String,
}

impl Solve {
    pub fn execute(&self) -> Result<Status> {
        let builtin = config::builtin(&self.problem)?;
        let mut input = Vec::new();
        let most = reference::MAX_INPUT_BYTES as u64 + 1;
        io::stdin()
            .lock()
            .take(most)
            .read_to_end(&mut input)
            .context("cannot read standard input")?;
        print((builtin.solve)(&input).with_context(|| format!("bad input for {}", builtin.id))?)?;
        Ok(Status::Success)
    }
}
