//! The flags that several commands share.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::{SandboxChoice, Settings};
use crate::model::{Amount, CompareMode, Size, Time};
use crate::workspace::{SavedPath, SuiteRequest, Target};

#[derive(clap::Args)]
#[command(next_help_heading = "Suite")]
pub struct SuiteFlags {
    /// The config to read [default: the nearest grader.toml at or above the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<SavedPath>,
    /// The folder of cases. With this flag, no config is read unless you give --config too
    #[arg(long, value_name = "DIR")]
    cases: Option<SavedPath>,
    /// Use only this problem, by its id, number or title. May be repeated
    #[arg(short, long, value_name = "ID")]
    problem: Vec<String>,
    /// Use only the cases that match, such as `sample`, 'secret/big*' or a file's path. May be
    /// repeated
    #[arg(long, value_name = "GLOB")]
    pub case: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgeFlags {
    /// How many cases to run at once [default: the cores available]
    #[arg(short, long, value_name = "N", value_parser = positive::<NonZeroUsize>)]
    pub jobs: Option<NonZeroUsize>,
    /// The CPU time for each case, such as 2s or 500ms
    #[arg(long)]
    time: Option<Time>,
    /// The memory for each case, such as 256MiB
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
    /// How much a program may print, such as 64MiB
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
    /// How to compare output
    #[arg(long, value_name = "MODE", value_parser = choice::<CompareMode>())]
    compare: Option<CompareMode>,
    /// Compare tokens, and accept a number within this absolute or relative error, such as 1e-6
    #[arg(long, value_name = "ERROR")]
    tolerance: Option<Amount>,
    /// How strongly to confine programs [default: auto]
    #[arg(long, value_name = "LEVEL", value_parser = choice::<SandboxChoice>())]
    pub sandbox: Option<SandboxChoice>,
}

#[derive(clap::Args)]
pub struct TargetFlags {
    /// A source file, an executable or a folder [default: each problem's reference, or its command]
    #[arg(conflicts_with = "command")]
    program: Option<PathBuf>,
    /// Your own command, after --. It runs with the limits, but outside the sandbox
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl TargetFlags {
    pub fn target(&self) -> Target {
        Target { program: self.program.clone(), command: self.command.clone() }
    }
}

impl SuiteFlags {
    pub fn request(&self, judging: &JudgeFlags) -> SuiteRequest {
        let JudgeFlags { jobs, time, memory, output_limit, compare, tolerance, sandbox } = *judging;
        let unset = Settings::default();
        SuiteRequest {
            config: self.config.clone(),
            cases: self.cases.clone(),
            problems: self.problem.clone(),
            case_patterns: self.case.clone(),
            overrides: Settings { time, memory, output_limit, compare, tolerance, ..unset },
            sandbox: sandbox.unwrap_or_default(),
            jobs,
        }
    }
}

pub fn positive<N: std::str::FromStr>(typed: &str) -> Result<N, &'static str> {
    typed.parse().map_err(|_| "give a whole number, 1 or more")
}

/// Parses an enum of the config, with the spellings and the help that its schema has.
fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: JsonSchema + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let schema = T::json_schema(&mut Default::default());
    let variants = schema.get("oneOf").and_then(Value::as_array).into_iter().flatten();
    let possible = variants.filter_map(|variant| {
        let name = variant["const"].as_str()?.to_owned();
        Some(PossibleValue::new(name).help(variant["description"].as_str()?.to_owned()))
    });
    PossibleValuesParser::new(possible).try_map(|name| serde_json::from_value(name.into()))
}
