use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};

use anyhow::{Context, Result, anyhow};

use super::console::print;
use super::status::Status;
use crate::config;
use crate::reference::{self, Builtin};
use crate::util::text;

/// Run a built-in problem's solver, validator or generator
#[derive(clap::Args)]
#[command(
    override_usage = "grader solve <PROBLEM> [--validate | --generate [KEY=VALUE]... [SEED]]",
    after_help = generator_keys()
)]
pub struct SolveArgs {
    #[arg(help = problem_ids())]
    problem: String,
    /// Check standard input. If it is not valid, say which line breaks which rule, and exit with 1
    #[arg(long, conflicts_with = "generate")]
    validate: bool,
    /// Print a random input. It takes KEY=VALUE arguments and then a seed [default: a random seed]
    #[arg(long, num_args = 0.., value_name = "ARG", allow_negative_numbers = true)]
    generate: Option<Vec<String>>,
}

impl SolveArgs {
    pub fn execute(&self) -> Result<Status> {
        let builtin = config::builtin(&self.problem)?;
        if let Some(words) = &self.generate {
            print(generate(builtin, words)?)?;
        } else if !self.validate {
            let output = (builtin.solve)(&standard_input()?);
            print(output.with_context(|| format!("bad input for {}", builtin.id))?)?;
        } else if let Err(fault) = (builtin.validate)(&standard_input()?) {
            // The status gives the answer even if nobody reads the reason.
            let _ = writeln!(io::stderr(), "{fault}");
            return Ok(Status::Failure);
        }
        Ok(Status::Success)
    }
}

fn generate(builtin: &Builtin, words: &[String]) -> Result<Vec<u8>> {
    let (arguments, seed) = match words.split_last().filter(|(last, _)| !last.contains('=')) {
        Some((seed, arguments)) => {
            let (most, typed) = (u64::MAX, text::visible(seed));
            let wrong = format!("must be a seed from 0 to {most}, not `{typed}`");
            let seed = seed.parse().map_err(|_| anyhow!("the last argument of --generate {wrong}"));
            (arguments, seed?)
        }
        None => (words, RandomState::new().hash_one(())),
    };
    (builtin.generate)(arguments, seed).with_context(|| format!("bad argument for {}", builtin.id))
}

fn standard_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    let most = reference::MAX_INPUT_BYTES as u64 + 1;
    io::stdin().lock().take(most).read_to_end(&mut input).context("cannot read standard input")?;
    Ok(input)
}

fn problem_ids() -> String {
    let ids: Vec<&str> = reference::ALL.iter().map(|builtin| builtin.id).collect();
    format!("One of: {}", ids.join(", "))
}

fn generator_keys() -> String {
    let mut help = String::from("Keys for --generate, each taking a number or a range:\n");
    for builtin in reference::ALL {
        help += &format!("  {:12}{}\n", builtin.id, builtin.generator_keys());
    }
    help + "\nExample:\n  grader solve minions --generate rows=50 minutes=1..10 7"
}
