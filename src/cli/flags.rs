//! The flags that several commands share.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::{SandboxChoice, Settings};
use crate::judge::RerunCommand;
use crate::model::{Amount, CompareMode, Size, Time};
use crate::util::files;

#[derive(clap::Args)]
#[command(next_help_heading = "Suite")]
pub struct SuiteFlags {
    /// The config to read [default: the nearest grader.toml at or above the current folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The folder of cases; no config is read then, unless --config is given
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// Only this problem, by id, number or title; may be repeated
    #[arg(short, long, value_name = "ID")]
    pub problem: Vec<String>,
    /// Only the cases that match, such as `sample` or 'secret/big*'; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub case: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgeFlags {
    /// How many cases to run at once [default: the cores available]
    #[arg(short, long, value_name = "N", value_parser = positive::<NonZeroUsize>)]
    pub jobs: Option<NonZeroUsize>,
    /// CPU time for each case, such as 2s or 500ms
    #[arg(long)]
    time: Option<Time>,
    /// Resident memory for each case, such as 256MiB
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
    /// How strongly to confine programs
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = choice::<SandboxChoice>())]
    pub sandbox: SandboxChoice,
}

impl JudgeFlags {
    pub fn settings(&self) -> Settings {
        Settings {
            time: self.time,
            memory: self.memory,
            output_limit: self.output_limit,
            compare: self.compare,
            tolerance: self.tolerance,
            ..Settings::default()
        }
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// Repeats every flag that can change a verdict.
    pub fn rerun(
        &self,
        config: Option<&Path>,
        cases: Option<&Path>,
        command: &[OsString],
    ) -> RerunCommand {
        let values: [(&str, Option<OsString>); _] = [
            ("--config", config.map(Into::into)),
            ("--cases", cases.map(Into::into)),
            ("--time", self.time.map(|time| time.to_string().into())),
            ("--memory", self.memory.map(|size| size.to_string().into())),
            ("--output-limit", self.output_limit.map(|size| size.to_string().into())),
            ("--compare", self.compare.and_then(spelling)),
            ("--tolerance", self.tolerance.map(|amount| format!("{:e}", amount.0).into())),
            ("--sandbox", spelling(self.sandbox).filter(|_| self.sandbox != SandboxChoice::Auto)),
        ];
        let flags =
            values.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        RerunCommand {
            grader: own_name(),
            flags: flags.collect(),
            command: command.to_vec(),
            downloads: Vec::new(),
        }
    }
}

pub fn positive<N: std::str::FromStr>(typed: &str) -> Result<N, &'static str> {
    typed.parse().map_err(|_| "give a whole number, 1 or more")
}

fn spelling(choice: impl Serialize) -> Option<OsString> {
    Some(serde_json::to_value(choice).ok()?.as_str()?.into())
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

/// `grader` if that finds this very file, else the path that it was started by.
fn own_name() -> OsString {
    let on_path = files::find_command("grader".as_ref(), &files::user_path())
        .map(|path| files::resolve(&path));
    match std::env::args_os().next() {
        Some(typed) if on_path != std::env::current_exe().ok() => typed,
        _ => "grader".into(),
    }
}
