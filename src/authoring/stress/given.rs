//! Finds the input that `--from` names.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::Start;
use crate::config::Settings;
use crate::suite::{Problem, ProblemInfo, select_case_names};
use crate::util::{files, text};

impl Start {
    /// `from` is a case's name, the path of its input, or the path of any other input. Also
    /// returns the problem with the case to judge it like.
    pub fn given(from: &str, info: &Arc<ProblemInfo>, flags: &Settings) -> Result<(Problem, Self)> {
        let inputs = info.inputs()?;
        let is_this = |(_, input): &&(String, PathBuf)| {
            files::resolve(input) == files::resolve(from.as_ref())
        };
        let (problem, path) = match inputs.iter().find(is_this) {
            None if Path::new(from).is_file() => (info.with_a_new_case(flags)?, from.into()),
            found => {
                let (name, input) = found.map_or_else(|| named(from, &inputs), Ok)?;
                (info.planned(&[name], flags)?, input.clone())
            }
        };
        let input =
            fs::read(&path).with_context(|| format!("cannot read {}", text::path(&path)))?;
        Ok((problem, Self::Given { origin: text::path(&path), input }))
    }
}

fn named<'a>(from: &str, inputs: &'a [(String, PathBuf)]) -> Result<&'a (String, PathBuf)> {
    let names: Vec<&str> = inputs.iter().map(|(name, _)| name.as_str()).collect();
    let is_named =
        select_case_names(&[from.trim_end_matches(".in").to_owned()], &names).unwrap_or_default();
    let found: Vec<_> = inputs
        .iter()
        .zip(is_named)
        .filter_map(|(case, is_named)| is_named.then_some(case))
        .collect();
    let shown = text::visible(from);
    match found.as_slice() {
        [only] => Ok(only),
        [] if names.is_empty() => {
            bail!("--from `{shown}` is no file, and the problem has no cases")
        }
        [] => bail!(
            "--from `{shown}` is neither a file nor a case with an input; {}",
            text::suggestion(from, names)
        ),
        _ => bail!(
            "--from takes one case, and `{shown}` matches {}",
            text::list(found.iter().map(|(name, _)| text::visible(name)), 4)
        ),
    }
}
