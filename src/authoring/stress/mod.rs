//! Looks for an input on which a program fails, and makes it small.

mod given;
mod keep;
mod pace;
mod rig;
mod search;
mod shortcuts;
mod shrink;
mod variants;

use std::path::Path;

pub use self::keep::NewCase;
use self::rig::StressRunner;
pub use self::search::Search;
pub use self::shrink::Shrinking;
use super::setback::AuthoringError;
use super::tools::Toolkit;
use crate::judge::Judge;
use crate::model::{Entry, Outcome};
use crate::suite::Problem;

pub struct Stress<'a> {
    /// With one case, whose limits and comparison hold for every input.
    pub problem: &'a Problem,
    pub toolkit: &'a Toolkit,
    pub reference: &'a Entry,
    pub program: &'a Entry,
    pub start: Start,
    /// How many runs shrinking may take.
    pub budget: u64,
    pub scratch: &'a Path,
}

pub enum Start {
    Search(Search),
    Given { origin: String, input: Vec<u8> },
}

/// An input that the program fails on.
pub struct FailingInput {
    pub input: Vec<u8>,
    /// The reference's output, unless the problem is interactive.
    pub expected: Option<Vec<u8>>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Findings {
    pub tried: u64,
    /// Generated inputs that repeated an earlier one, and were not tried again.
    pub repeats: u64,
    /// With the words for where its input first came from.
    pub witness: Option<(String, FailingInput)>,
    /// `None` without a validator.
    pub shrinking: Option<Shrinking>,
}

impl Stress<'_> {
    /// The result does not depend on the number of jobs. If interrupted, it is the best so far.
    pub fn run(&self, judge: &Judge<'_>) -> Result<Findings, AuthoringError> {
        let mut rig = StressRunner::build(judge, self)?;
        let mut findings = match &self.start {
            Start::Search(search) => search.run(&mut rig)?,
            Start::Given { origin, input } => {
                let witness = rig
                    .try_once(input)
                    .conclude(origin, input)?
                    .map(|witness| (origin.clone(), witness));
                Findings { tried: 1, witness, ..Findings::default() }
            }
        };
        if let Some((origin, witness)) = &mut findings.witness {
            rig.acquit_reference(origin, witness)?;
            if rig.can_validate() {
                findings.shrinking = Some(shrink::shrink(&mut rig, witness, self.budget));
                rig.acquit_reference(&format!("a simpler form of {origin}"), witness)?;
            }
        }
        Ok(findings)
    }
}
