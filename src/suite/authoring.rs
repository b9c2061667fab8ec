//! What a problem's setter makes and tests its cases with.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use toml::Spanned;

use super::package::Package;
use crate::config::{Config, GenerateTable, ProblemTable, ProgramName};
use crate::util::files;

/// Any language reads a seed up to this as a plain integer.
pub const MAX_SEED: u32 = i32::MAX as u32;
const MAX_COUNT: i64 = 10_000;

pub struct Authoring {
    pub generator: Option<ProgramName>,
    /// An input must satisfy all. Only a package has several.
    pub validators: Vec<ProgramName>,
    /// The validators are a package's, so some may be in a form that we cannot run.
    pub has_package_validators: bool,
    /// The folder of known solutions.
    pub solutions: Option<PathBuf>,
    pub batches: Vec<Batch>,
    /// The first of these that the config names in vain. Grading needs none of them, so a copy of
    /// the suite may well lack them, and only a command that does need them fails.
    pub fault: Option<String>,
}

/// One `generate` entry.
pub struct Batch {
    pub args: Vec<String>,
    /// Each case's name and seed.
    pub cases: Vec<(String, u32)>,
}

impl Authoring {
    /// A built-in `reference` brings its generator and validator along.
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
        if let (None, None, Some(entry)) = (&table.generator, &builtin, table.generate.first()) {
            return Err(config.mistake(
                &entry.name,
                "the problem has no `generator` to make this with; add one to its table",
            ));
        }
        let of_package = package.map_or(&[][..], |package| &package.validators);
        let has_package_validators = table.validator.is_none() && !of_package.is_empty();
        let validators = if has_package_validators {
            of_package.iter().cloned().map(ProgramName::Path).collect()
        } else {
            validator.into_iter().collect()
        };
        let solutions = match &table.solutions {
            Some(written) => {
                solutions_folder(written, config).map_err(|fault| faults.push(fault)).ok()
            }
            None => package.and_then(|package| package.solutions.clone()),
        };
        let mut taken = HashSet::new();
        let batches = table.generate.iter().map(|entry| Batch::read(entry, &mut taken, config));
        Ok(Self {
            generator,
            validators,
            has_package_validators,
            solutions,
            fault: faults.first().map(|fault| format!("{fault:#}")),
            batches: batches.collect::<Result<_>>()?,
        })
    }

    /// The files and folders that students must not see.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let programs = self.generator.iter().chain(&self.validators);
        programs.filter_map(ProgramName::path).chain(&self.solutions)
    }
}

fn solutions_folder(written: &Spanned<String>, config: &Config) -> Result<PathBuf> {
    let cause = "`solutions` is a folder that holds accepted/, wrong_answer/ and the like";
    Some(config.existing_path(written)?)
        .filter(|path| path.is_dir())
        .ok_or_else(|| config.mistake(written, cause))
}

impl Batch {
    fn read(entry: &GenerateTable, taken: &mut HashSet<String>, config: &Config) -> Result<Self> {
        let name =
            case_name(entry.name.get_ref()).map_err(|cause| config.mistake(&entry.name, cause))?;
        let within = |number: &Spanned<i64>, key, least, most| {
            Some(*number.get_ref()).filter(|number| (least..=most).contains(number)).ok_or_else(
                || {
                    config.mistake(
                        number,
                        format!("`{key}` is a whole number from {least} to {most}"),
                    )
                },
            )
        };
        let names: Vec<String> = match &entry.count {
            Some(count) => (1..=within(count, "count", 1, MAX_COUNT)?)
                .map(|number| format!("{name}-{number}"))
                .collect(),
            None => vec![name],
        };
        // Some file systems take names that differ only in letter case for one.
        if let Some(twice) = names.iter().find(|name| !taken.insert(name.to_lowercase())) {
            return Err(config.mistake(
                &entry.name,
                format!("an earlier entry makes `{twice}` too; rename one"),
            ));
        }
        let first_seed =
            entry.seed.as_ref().map(|seed| within(seed, "seed", 0, MAX_SEED.into())).transpose()?;
        let with_seed = |(name, offset): (String, i64)| {
            let seed = first_seed.map_or_else(|| seed_of(&name), |first| (first + offset) as u32);
            (name, seed & MAX_SEED)
        };
        Ok(Self {
            args: entry.args.0.clone(),
            cases: names.into_iter().zip(0..).map(with_seed).collect(),
        })
    }
}

/// It depends on the name alone, so that adding or moving an entry changes no other's cases.
/// Users' committed cases rest on it, so it must never change.
fn seed_of(name: &str) -> u32 {
    let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d])
}

/// Checks a name for a new case, which must be found again under that very name.
pub fn case_name(typed: &str) -> Result<String, String> {
    let name = typed.replace('\\', "/");
    let is_unusable = |part: &str| {
        part.trim().is_empty()
            || files::is_ignored_name(part.as_ref())
            || part.contains(char::is_control)
    };
    let is_in_a_case = name.contains(".files/") || name.contains(".expected/");
    if name.split('/').any(is_unusable) || is_in_a_case {
        return Err(format!(
            "`{typed}` cannot name a case; give a path below the problem's folder, such as secret/big"
        ));
    }
    match files::extension(name.as_ref()).as_str() {
        extension @ ("in" | "out" | "ans") => {
            Err(format!("a case's name has no ending; drop the .{extension} from `{typed}`"))
        }
        _ => Ok(name),
    }
}
