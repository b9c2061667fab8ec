//! A problem's checker or interactor, as the suite names it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::case::Case;
use crate::config::{CheckerTable, Config, Protocol};

#[derive(Clone, Debug)]
pub struct Checker {
    /// A source file, a folder of sources, or a folder with `build` and `run` scripts.
    pub program: PathBuf,
    pub protocol: Protocol,
    /// Given after the protocol's own arguments.
    pub args: Vec<String>,
    pub time: Option<Duration>,
    /// The score that it gives a fully right answer.
    pub max_points: Option<f64>,
}

impl Checker {
    pub(super) fn new(program: PathBuf, protocol: Protocol) -> Self {
        Self { program, protocol, args: Vec::new(), time: None, max_points: None }
    }

    /// Its own arguments and the case's. testlib's interactors fail on any beyond the protocol's.
    pub fn args_for(&self, case: &Case, is_interactor: bool) -> Vec<String> {
        let takes_more = !(is_interactor && self.protocol == Protocol::Testlib);
        let of_case = case.options.checker_args.iter().filter(|_| takes_more);
        self.args.iter().chain(of_case).cloned().collect()
    }

    pub(super) fn of(table: &CheckerTable, config: &Config) -> Result<Self> {
        Ok(Self {
            program: config.existing_path(&table.program)?,
            protocol: table.protocol,
            args: table.args.0.clone(),
            time: table.time.map(|time| time.0),
            max_points: table.max_points.map(|points| points.0),
        })
    }

    pub(super) fn interactor_of(table: &CheckerTable, config: &Config) -> Result<Self> {
        let is_supported = matches!(table.protocol, Protocol::Testlib | Protocol::Kattis);
        let cause = "an interactor's protocol is `testlib` or `kattis`";
        ensure!(is_supported, config.error_at(&table.program, cause));
        Self::of(table, config)
    }
}
