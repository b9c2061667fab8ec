//! A problem's tools for making and testing cases: generator, validators and known solutions.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use toml::Spanned;

use super::package::Package;
use crate::config::{Config, GenerateTable, ProblemTable, ProgramName};
use crate::util::files;

/// Any language reads a seed up to this as a plain integer.
pub const MAX_SEED: u32 = i32::MAX as u32;
const MAX_COUNT: i64 = 10_000;

pub struct Authoring {
    /// The problem's own comes first, and then those that only entries name.
    pub generators: Vec<ProgramName>,
    /// An input must satisfy all. Only a package has several.
    pub validators: Vec<ProgramName>,
    /// The validators are a package's, so some may be in a form that we cannot run.
    pub has_package_validators: bool,
    /// The exit statuses by which a validator confirms an input.
    pub valid_statuses: &'static [i32],
    /// The folder of known solutions.
    pub solutions: Option<PathBuf>,
    pub batches: Vec<GenerateBatch>,
    /// The error for the first of these paths that does not exist. Grading needs none of them, so
    /// it is reported only by a command that does.
    pub fault: Option<String>,
}

/// One `generate` entry.
pub struct GenerateBatch {
    /// An index into `generators`.
    pub generator: usize,
    pub args: Vec<String>,
    /// Each case's name and seed.
    pub cases: Vec<(String, u32)>,
}

impl Authoring {
    /// A built-in `reference` also supplies the generator and the validator.
    pub(super) fn read(
        table: &ProblemTable,
        reference: Option<&ProgramName>,
        package: Option<&Package>,
        config: &Config,
    ) -> Result<Self> {
        let builtin = reference.filter(|name| matches!(name, ProgramName::Builtin(_))).cloned();
        let mut faults = Vec::new();
        let mut program = |name: &Option<Spanned<String>>| match name {
            Some(name) => config.program(name).map_err(|fault| faults.push(fault)).ok(),
            None => builtin.clone(),
        };
        let (generator, validator) = (program(&table.generator), program(&table.validator));
        let (mut generators, mut indices) = (Vec::from_iter(generator), Vec::new());
        for entry in &table.generate {
            let own = entry.generator.as_ref().and_then(|_| program(&entry.generator));
            generators.extend(own.clone().filter(|own| !generators.contains(own)));
            indices.push(generators.iter().position(|it| Some(it) == own.as_ref()).unwrap_or(0));
        }
        let without_own = table.generate.iter().find(|entry| entry.generator.is_none());
        if let (None, None, Some(entry)) = (&table.generator, &builtin, without_own) {
            let cause = "the problem has no `generator` to make this with; add one to its table";
            return Err(config.error_at(&entry.name, cause));
        }
        let of_package = package.map_or(&[][..], |package| &package.validators);
        let has_package_validators = table.validator.is_none() && !of_package.is_empty();
        let validators = if has_package_validators {
            of_package.iter().cloned().map(ProgramName::Path).collect()
        } else {
            validator.into_iter().collect()
        };
        let solutions = match table.solutions.as_ref().map(|path| solutions_folder(path, config)) {
            Some(folder) => folder.map_err(|fault| faults.push(fault)).ok(),
            None => package.and_then(|package| package.solutions.clone()),
        };
        let mut taken = HashSet::new();
        let batch = |(entry, generator)| GenerateBatch::read(entry, generator, &mut taken, config);
        Ok(Self {
            generators,
            validators,
            has_package_validators,
            valid_statuses: match package.filter(|_| has_package_validators) {
                Some(package) => package.valid_statuses,
                // testlib's validators accept with 0, and Kattis's with 42.
                None => &[0, 42],
            },
            solutions,
            fault: faults.first().map(|fault| format!("{fault:#}")),
            batches: table.generate.iter().zip(indices).map(batch).collect::<Result<_>>()?,
        })
    }

    /// The cases that `grader generate` makes.
    pub(super) fn case_names(&self) -> impl Iterator<Item = &String> {
        self.batches.iter().flat_map(|batch| &batch.cases).map(|(name, _)| name)
    }

    /// The files and folders that students must not see.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let programs = self.generators.iter().chain(&self.validators);
        programs.filter_map(ProgramName::path).chain(&self.solutions)
    }
}

fn solutions_folder(written: &Spanned<String>, config: &Config) -> Result<PathBuf> {
    let cause = "`solutions` is a folder that holds accepted/, wrong_answer/ and the like";
    let path = config.existing_path(written)?;
    if path.is_dir() { Ok(path) } else { Err(config.error_at(written, cause)) }
}

impl GenerateBatch {
    fn read(
        entry: &GenerateTable,
        generator: usize,
        taken: &mut HashSet<String>,
        config: &Config,
    ) -> Result<Self> {
        let error = |cause: String| config.error_at(&entry.name, cause);
        let name = case_name(entry.name.get_ref()).map_err(error)?;
        let within = |number: &Spanned<i64>, key, min, max| {
            let cause = format!("`{key}` is a whole number from {min} to {max}");
            ensure!((min..=max).contains(number.get_ref()), config.error_at(number, cause));
            Ok(*number.get_ref())
        };
        let count = entry.count.as_ref().map(|count| within(count, "count", 1, MAX_COUNT));
        let names: Vec<String> = match count {
            Some(count) => (1..=count?).map(|number| format!("{name}-{number}")).collect(),
            None => vec![name],
        };
        // On some file systems, names that differ only in letter case are the same file.
        if let Some(twice) = names.iter().find(|name| !taken.insert(name.to_lowercase())) {
            return Err(error(format!("an earlier entry makes `{twice}` too; rename one")));
        }
        let first_seed =
            entry.seed.as_ref().map(|seed| within(seed, "seed", 0, MAX_SEED.into())).transpose()?;
        let with_seed = |(name, offset): (String, i64)| {
            let seed = first_seed.map_or_else(|| seed_of(&name), |first| (first + offset) as u32);
            (name, seed & MAX_SEED)
        };
        let cases = names.into_iter().zip(0..).map(with_seed).collect();
        Ok(Self { generator, args: entry.args.0.clone(), cases })
    }
}

/// Depends only on the name, so adding or moving an entry changes no other case. Users' committed
/// cases were made with this function, so it must never change.
fn seed_of(name: &str) -> u32 {
    let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d])
}

/// Checks that a new case could be found again under this name.
pub fn case_name(typed: &str) -> Result<String, String> {
    let name = typed.replace('\\', "/");
    let is_unusable = |part: &str| part.trim().is_empty() || files::is_ignored_name(part.as_ref());
    let is_in_a_case = name.contains(".files/") || name.contains(".expected/");
    if name.split('/').any(is_unusable) || name.contains(char::is_control) || is_in_a_case {
        let fix = "give a path below the problem's folder, such as secret/big";
        return Err(format!("`{typed}` cannot name a case; {fix}"));
    }
    let extension = files::extension(name.as_ref());
    if matches!(extension.as_str(), "in" | "out" | "ans") {
        return Err(format!("a case's name has no ending; drop the .{extension} from `{typed}`"));
    }
    Ok(name)
}
