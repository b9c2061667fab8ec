//! Makes a problem's cases from its `generate` entries.

use parking_lot::Mutex;
use parking_lot::MutexGuard;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::record::Record;
use super::setback::AuthoringError;
use super::slate::{TempCase, answer};
use super::tools::{Generator, Toolkit, Validators};
use crate::judge::{BuiltPrograms, Judge};
use crate::model::Entry;
use crate::sandbox::Worker;
use crate::suite::{Case, Problem};
use crate::util::{files, text};

/// One problem's cases to make.
pub struct Order {
    /// With just those cases, which need not exist.
    pub problem: Problem,
    /// The generator's arguments and the seed, for each case.
    pub recipes: Vec<(Vec<String>, u32)>,
    pub toolkit: Toolkit,
    pub reference: Entry,
    /// No case was left out, so whatever else was generated earlier is no longer wanted.
    pub is_whole: bool,
}

pub enum Made {
    UpToDate,
    New,
    /// Its `.err` or `.expected/` may still be for the old input.
    Changed {
        needs_blessing: bool,
    },
    /// No entry makes it any more.
    Obsolete,
    /// This file is in the way, and is someone else's work.
    Blocked {
        path: PathBuf,
        was_edited: bool,
    },
    Failed(AuthoringError),
}

/// What became of each case by its name, or with `is_dry` what would.
pub type Generated = Result<Vec<(String, Made)>, AuthoringError>;

struct Bench {
    generator: Generator,
    validators: Validators,
    reference: BuiltPrograms,
}

struct Maker<'a> {
    judge: &'a Judge<'a>,
    order: &'a Order,
    record: Mutex<Record>,
    scratch: &'a Path,
    is_dry: bool,
}

/// Returns `None` if the session was interrupted.
pub fn generate(
    judge: &Judge<'_>,
    orders: &[Order],
    scratch: &Path,
    is_dry: bool,
) -> Result<Option<Vec<Generated>>> {
    let maker = |order| {
        Ok(Maker {
            judge,
            order,
            record: Mutex::new(Record::read(Order::home(order))?),
            scratch,
            is_dry,
        })
    };
    let makers: Vec<Maker<'_>> = orders.iter().map(maker).collect::<Result<_>>()?;
    let case_counts: Vec<usize> = orders.iter().map(|order| order.recipes.len()).collect();
    let finished = judge.distribute(
        &case_counts,
        |worker, job| makers[job].build(worker),
        |worker, job, bench, case| {
            Some(makers[job].make(worker, bench.as_ref().ok()?, case).unwrap_or_else(Made::Failed))
        },
    );
    let generated = finished.ok().map(|finished| {
        let outcomes = makers.iter().zip(finished);
        outcomes
            .map(|(maker, (bench, made))| bench.map(|_| maker.conclude(made.into_iter().flatten())))
            .collect()
    });
    if !is_dry {
        makers.iter().try_for_each(|maker| maker.record().save())?;
    }
    Ok(generated)
}

impl Order {
    fn home(&self) -> &Path {
        self.problem.info.cases_folder()
    }
}

impl Maker<'_> {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock()
    }

    fn build(&self, worker: &mut Worker<'_>) -> Result<Bench, AuthoringError> {
        let Order { toolkit, reference, problem, .. } = self.order;
        Ok(Bench {
            generator: Generator::build(self.judge, worker, toolkit)?,
            validators: Validators::build(self.judge, worker, toolkit)?,
            reference: self
                .judge
                .build_for_output(worker, reference, problem)
                .map_err(|failure| AuthoringError::of_build("reference", failure))?,
        })
    }

    fn make(
        &self,
        worker: &mut Worker<'_>,
        bench: &Bench,
        index: usize,
    ) -> Result<Made, AuthoringError> {
        let (case, (args, seed)) = (&self.order.problem.cases[index], &self.order.recipes[index]);
        let input = bench.generator.input(worker, args, *seed)?;
        let mut slate = TempCase::new(self.scratch)?;
        slate.input.write(input.as_slice())?;
        let mut draft = slate.case_like(case);
        let origin = Generator::origin(args, *seed);
        if let Some(objection) = bench.validators.objection(worker, &draft)? {
            return Err(AuthoringError::of_invalid(&origin, &objection, &input));
        }
        let input_path = case.input.clone().unwrap_or_default();
        let is_same_input = files::holds(&input_path, &input);
        if is_same_input {
            draft.expected.clone_from(&case.expected);
        }
        let output = answer(self.judge, worker, &bench.reference, &draft)
            .map_err(|outcome| AuthoringError::of_reference(&origin, outcome))?;

        let mut changes = Vec::new();
        if !is_same_input {
            changes.push((input_path, slate.input.path.clone()));
        }
        if let Some(output) = output {
            // An output that the comparison accepts stays, or machines that round differently would take turns.
            if !output.is_expected || output.failure().map_err(|error| error.to_string())?.is_some()
            {
                slate.expected.write(output.outputs.actual())?;
                let paths = self.order.problem.expected_paths(case);
                changes.extend(paths.into_iter().map(|path| (path, slate.expected.path.clone())));
            }
        }
        self.settle(case, &changes).map_err(|error| {
            AuthoringError::from(format!("cannot write {}: {error}", text::path(&case.stem)))
        })
    }

    /// `changes` pairs each file that is not right yet with one that holds what it should.
    fn settle(&self, case: &Case, changes: &[(PathBuf, PathBuf)]) -> io::Result<Made> {
        let mut record = self.record();
        for (path, _) in changes {
            if files::is_taken(path) && !record.owns(path) {
                return Ok(Made::Blocked { path: path.clone(), was_edited: record.lists(path) });
            }
        }
        let is_new_input = changes.iter().any(|(path, _)| Some(path) == case.input.as_ref());
        let made = match changes {
            [] => Made::UpToDate,
            _ if changes.iter().any(|(path, _)| files::is_taken(path)) => Made::Changed {
                needs_blessing: is_new_input
                    && (case.options.stderr.is_some() || case.options.expected_files.is_some()),
            },
            _ => Made::New,
        };
        if !self.is_dry {
            // Both are drafted before either is replaced, so that a full disk cannot split a pair.
            let drafts: Vec<_> = changes
                .iter()
                .map(|(path, wanted)| files::PendingFile::new(path, File::open(wanted)?))
                .collect::<io::Result<_>>()?;
            drafts.into_iter().try_for_each(files::PendingFile::publish)?;
            changes.iter().try_for_each(|(path, _)| record.add(path))?;
        }
        Ok(made)
    }

    fn conclude(&self, made: impl Iterator<Item = Made>) -> Vec<(String, Made)> {
        let names = self.order.problem.cases.iter().map(|case| case.name.clone());
        let mut all: Vec<(String, Made)> = names.zip(made).collect();
        // Until their successors are there, the old cases are all that the problem has.
        let has_succeeded =
            all.iter().all(|(_, made)| !matches!(made, Made::Failed(_) | Made::Blocked { .. }));
        if self.order.is_whole && has_succeeded {
            let wanted: HashSet<String> = all.iter().map(|(name, _)| name.clone()).collect();
            let obsolete =
                self.record().cases().into_iter().filter(|(name, _)| !wanted.contains(name));
            all.extend(obsolete.filter_map(|(name, paths)| Some((name, self.retire(&paths)?))));
        }
        all
    }

    /// A case that someone has edited or added to is theirs now, and stays.
    fn retire(&self, paths: &[PathBuf]) -> Option<Made> {
        let mut record = self.record();
        let present: Vec<&PathBuf> = paths.iter().filter(|path| files::is_taken(path)).collect();
        let is_a_part =
            |extension: &&str| paths.iter().any(|path| path.with_extension(extension).exists());
        let parts = ["in", "out", "ans", "toml", "err", "files", "expected"]
            .into_iter()
            .filter(is_a_part)
            .count();
        let is_ours = !present.is_empty()
            && parts <= present.len()
            && present.iter().all(|path| record.owns(path));
        for path in present.into_iter().filter(|_| is_ours && !self.is_dry) {
            if let Err(error) = fs::remove_file(path) {
                return Some(Made::Failed(
                    format!("cannot remove {}: {error}", text::path(path)).into(),
                ));
            }
        }
        paths.iter().for_each(|path| record.forget(path));
        is_ours.then_some(Made::Obsolete)
    }
}
