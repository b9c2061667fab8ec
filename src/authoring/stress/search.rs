//! Generates inputs, small ones first and most, until one fails.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::super::tools::Generator;
use super::Findings;
use super::rig::{StressRunner, Terms, Trial};
use crate::authoring::setback::AuthoringError;
use crate::config::ProgramName;
use crate::suite::{Authoring, MAX_SEED};

/// A round's inputs are generated together, and then tried by size. Rounds start short, since
/// most wrong programs fail early.
const ROUND_INPUTS: RangeInclusive<u64> = 8..=128;
const ROUND_BYTES: u64 = 8 << 20;
/// Below this size, starting the programs is all that an input costs.
const SMALL_BYTES: u64 = 256;
/// However large its inputs, each source gets a turn for this many of the smallest one's.
const LONGEST_WAIT: u64 = 100;
/// So far apart that two searches share no input.
const SEEDS_APART: u64 = 1_000_000;
/// Bounds the memory of a long search, after which a repeat is merely tried again.
const MOST_REMEMBERED: usize = 1 << 20;

pub struct Search {
    /// The sets of arguments to give the generator.
    pub sources: Vec<Vec<String>>,
    pub seed: u32,
    pub runs: u64,
    pub duration: Option<Duration>,
}

struct Source<'a> {
    args: &'a [String],
    bytes: u64,
    wait: u64,
    due: u64,
}

impl Search {
    /// The arguments of the problem's `generate` entries, each set once.
    pub fn usual_sources(Authoring { generator, batches, .. }: &Authoring) -> Vec<Vec<String>> {
        // Left to itself, a built-in generator makes mostly tiny inputs.
        let is_free = batches.is_empty() || matches!(generator, Some(ProgramName::Builtin(_)));
        let mut sources = Vec::from_iter(is_free.then(Vec::new));
        for batch in batches {
            if !sources.contains(&batch.args) {
                sources.push(batch.args.clone());
            }
        }
        sources
    }

    fn seed_of(&self, number: u64) -> u32 {
        ((u64::from(self.seed) * SEEDS_APART + number) % u64::from(MAX_SEED)) as u32
    }

    /// Without a validator nothing can be shrunk, so the search goes on for smaller failures.
    pub(super) fn run(&self, rig: &mut StressRunner<'_>) -> Result<Findings, AuthoringError> {
        let mut sources = self.measure(rig)?;
        let deadline = self.duration.map(|duration| Instant::now() + duration);
        let (mut findings, mut seen, mut generated) = (Findings::default(), HashSet::new(), 0);
        while generated < self.runs && !sources.is_empty() {
            let recipes = self.next_round(&mut sources, generated);
            // The first round shows whether the generator keeps to the rules at all.
            let terms = Terms { deadline, ..rig.usual(generated == 0) };
            generated += recipes.len() as u64;
            // Generating leaves half the time for trying what it made.
            let halfway =
                deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
            let mut inputs = rig
                .generate(&recipes, halfway)
                .into_iter()
                .flatten()
                .zip(&recipes)
                .map(|(input, recipe)| Ok((input?, recipe)))
                .collect::<Result<Vec<_>, String>>()?;
            let made = inputs.len();
            inputs.retain(|(input, _)| {
                seen.len() >= MOST_REMEMBERED || seen.insert(blake3::hash(input))
            });
            findings.repeats += (made - inputs.len()) as u64;
            let smallest =
                findings.witness.as_ref().map_or(usize::MAX, |(_, witness)| witness.input.len());
            inputs.retain(|(input, _)| input.len() < smallest);
            inputs.sort_by_key(|(input, _)| input.len());

            let texts: Vec<&Vec<u8>> = inputs.iter().map(|(input, _)| input).collect();
            let trials = rig.try_in_turn(&texts, terms, |trial| !matches!(trial, Trial::Passed));
            for (trial, (input, (args, seed))) in trials.into_iter().zip(&inputs) {
                if matches!(trial, Trial::Stopped) {
                    return Ok(findings);
                }
                findings.tried += 1;
                if !matches!(trial, Trial::Passed) {
                    let origin = Generator::origin(args, *seed);
                    findings.witness =
                        trial.conclude(&origin, input)?.map(|witness| (origin, witness));
                }
            }
            if made < recipes.len() || (findings.witness.is_some() && rig.can_validate()) {
                break;
            }
        }
        Ok(findings)
    }

    /// The smaller of two inputs tells how large a source's are; one alone may be a rare giant.
    fn measure(&self, rig: &mut StressRunner<'_>) -> Result<Vec<Source<'_>>, String> {
        let mut sources = Vec::new();
        for args in &self.sources {
            let samples =
                rig.generate(&[1, 2].map(|number| (args.as_slice(), self.seed_of(number))), None);
            let sizes: Vec<usize> = samples
                .into_iter()
                .flatten()
                .map(|input| input.map(|input| input.len()))
                .collect::<Result<_, _>>()?;
            let bytes = sizes.into_iter().min().map(|bytes| bytes as u64 + SMALL_BYTES);
            sources.extend(bytes.map(|bytes| Source { args, bytes, wait: 0, due: 0 }));
        }
        let least = sources.iter().map(|source| source.bytes).min().unwrap_or(0);
        for source in &mut sources {
            source.wait = source.bytes.min(least * LONGEST_WAIT);
            source.due = source.wait;
        }
        Ok(sources)
    }

    /// Sources take turns so that each gets about the same number of bytes.
    fn next_round<'a>(
        &self,
        sources: &mut [Source<'a>],
        generated: u64,
    ) -> Vec<(&'a [String], u32)> {
        let (mut recipes, mut bytes) = (Vec::new(), 0);
        let length = generated.clamp(*ROUND_INPUTS.start(), *ROUND_INPUTS.end());
        for number in generated + 1..=self.runs.min(generated + length) {
            let Some(source) =
                sources.iter_mut().min_by_key(|source| source.due).filter(|_| bytes < ROUND_BYTES)
            else {
                break;
            };
            source.due += source.wait;
            bytes += source.bytes;
            recipes.push((source.args, self.seed_of(number)));
        }
        recipes
    }
}
