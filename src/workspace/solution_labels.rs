//! The verdicts expected of a solution, by Kattis's folder names and a `submissions.yaml`.

use std::collections::BTreeSet;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use yaml_serde::{Mapping, Value};

use self::LabelVerdict::{Ac, Rte, Tle, Wa};
use crate::model::Verdict;
use crate::util::text;

pub const FILE_NAME: &str = "submissions.yaml";
pub const PARTIALLY_ACCEPTED: &str = "partially_accepted";
const ANY: &[LabelVerdict] = &[Ac, Wa, Tle, Rte];
/// Keys that say nothing about verdicts.
const REMARKS: [&str; 2] = ["authors", "model_solution"];
const UNREAD: [&str; 4] = ["language", "entrypoint", "score", "message"];

/// The four verdicts that Kattis's rules know.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum LabelVerdict {
    Ac,
    Wa,
    Tle,
    Rte,
}

impl LabelVerdict {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            // Kattis accepts such a case, with a lower score.
            Verdict::Ac | Verdict::Partial => Ac,
            Verdict::Wa => Wa,
            Verdict::Tle => Tle,
            _ => Rte,
        }
    }

    /// "WA or TLE", in the grader's own names.
    pub fn any_of(verdicts: &[Self]) -> String {
        let name = |verdict: &Self| match verdict {
            Ac => "AC",
            Wa => "WA",
            Tle => "TLE",
            Rte => "RE",
        };
        verdicts.iter().map(name).collect::<Vec<_>>().join(" or ")
    }
}

/// The verdicts that a labelled solution is expected to get.
#[derive(Clone)]
pub struct ExpectedVerdicts {
    /// The cases that it is about, if not all.
    pub cases: Option<GlobMatcher>,
    /// Every case gets one of these.
    pub permitted: Vec<LabelVerdict>,
    /// Some case gets one of these.
    pub required: Vec<LabelVerdict>,
    pub sets_time_limit: bool,
    /// It comes from `submissions.yaml`, and not only from the folder's name.
    pub is_written: bool,
}

/// Whether the pattern matches the path, or a folder that it is in.
fn matches_path(pattern: &GlobMatcher, path: &str) -> bool {
    Path::new(path).ancestors().any(|path| !path.as_os_str().is_empty() && pattern.is_match(path))
}

impl ExpectedVerdicts {
    fn new(permitted: &[LabelVerdict], required: &[LabelVerdict]) -> Self {
        let (permitted, required) = (permitted.to_vec(), required.to_vec());
        Self { cases: None, permitted, required, sets_time_limit: true, is_written: false }
    }

    fn of_folder(folder: &str, is_legacy: bool) -> Option<Self> {
        Some(match folder {
            "accepted" => Self::new(&[Ac], ANY),
            "wrong_answer" => Self::new(&[Ac, Wa], &[Wa]),
            "time_limit_exceeded" if is_legacy => Self::new(&[Ac, Wa, Tle], &[Tle]),
            "time_limit_exceeded" => Self::new(&[Ac, Tle], &[Tle]),
            "run_time_error" if is_legacy => Self::new(ANY, &[Rte]),
            "run_time_error" => Self::new(&[Ac, Rte], &[Rte]),
            "rejected" => Self::new(ANY, &[Wa, Tle, Rte]),
            "brute_force" => Self::new(&[Ac, Tle, Rte], &[Tle, Rte]),
            // It is checked by its score, not by its verdicts.
            PARTIALLY_ACCEPTED => Self::new(ANY, ANY),
            _ => return None,
        })
    }

    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|pattern| matches_path(pattern, case))
    }
}

pub struct Labels {
    is_legacy: bool,
    /// Each pattern of the file, with the verdicts that it expects: first for all cases, then for some.
    entries: Vec<(GlobMatcher, Vec<ExpectedVerdicts>)>,
    /// The keys in the file that are not checked.
    pub unread: BTreeSet<String>,
}

fn pattern(written: &str) -> Result<GlobMatcher, String> {
    let glob = GlobBuilder::new(written.trim_end_matches('/')).literal_separator(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|error| error.to_string())
}

fn keys(value: Value) -> Result<Vec<(String, Value)>, String> {
    let mapping: Option<Mapping> =
        yaml_serde::from_value(value).map_err(|error| error.to_string())?;
    let named = |(key, value)| match key {
        Value::String(key) => Ok((key, value)),
        _ => Err("each key must be text".to_owned()),
    };
    mapping.into_iter().flatten().map(named).collect()
}

impl Labels {
    /// The error names the file.
    pub fn read(folder: &Path, is_legacy: bool) -> Result<Self, String> {
        let mut labels = Self { is_legacy, entries: Vec::new(), unread: BTreeSet::new() };
        let path = folder.join(FILE_NAME);
        if path.exists() {
            let explain =
                |cause| format!("{}: {}; correct it", text::path(&path), text::visible(cause));
            labels.read_file(&path).map_err(explain)?;
        }
        Ok(labels)
    }

    fn read_file(&mut self, path: &Path) -> Result<(), String> {
        let file = crate::suite::read_yaml(path)?;
        for (name, value) in keys(file)? {
            // A key that is a standard folder's name overrides its default verdicts. Any other key
            // adds a rule.
            let usual = ExpectedVerdicts::of_folder(&name, self.is_legacy);
            let expectations =
                self.expectations_in(value, usual.unwrap_or(ExpectedVerdicts::new(ANY, ANY)));
            let glob = pattern(&name)?;
            self.entries.push((glob, expectations.map_err(|cause| format!("`{name}`: {cause}"))?));
        }
        Ok(())
    }

    fn expectations_in(
        &mut self,
        value: Value,
        mut own: ExpectedVerdicts,
    ) -> Result<Vec<ExpectedVerdicts>, String> {
        let mut of_groups = Vec::new();
        for (key, value) in keys(value)? {
            let verdicts = |value| {
                yaml_serde::from_value(value)
                    .map_err(|_| format!("`{key}` must be a list of AC, WA, TLE and RTE"))
            };
            match key.as_str() {
                "permitted" => (own.permitted, own.is_written) = (verdicts(value)?, true),
                "required" => (own.required, own.is_written) = (verdicts(value)?, true),
                "use_for_time_limit" if value.is_bool() => own.sets_time_limit = value != false,
                key if REMARKS.contains(&key) => {}
                key if UNREAD.contains(&key) || !value.is_mapping() => {
                    self.unread.insert(key.to_owned());
                }
                group => {
                    let open = ExpectedVerdicts {
                        cases: Some(pattern(group)?),
                        ..ExpectedVerdicts::new(ANY, ANY)
                    };
                    of_groups.extend(self.expectations_in(value, open)?);
                }
            }
        }
        Ok([vec![own], of_groups].concat())
    }

    /// `name` is the solution's path below the folder of solutions. Empty if it has no label.
    pub fn expectations(&self, folder: &str, name: &str) -> Vec<ExpectedVerdicts> {
        let is_changed = self.entries.iter().any(|(pattern, _)| pattern.glob().glob() == folder);
        let usual = ExpectedVerdicts::of_folder(folder, self.is_legacy).filter(|_| !is_changed);
        let written = self.entries.iter().filter(|(pattern, _)| matches_path(pattern, name));
        let expectations: Vec<ExpectedVerdicts> = usual
            .into_iter()
            .chain(written.flat_map(|(_, expectations)| expectations.clone()))
            .collect();
        let says_anything = |expectation: &ExpectedVerdicts| {
            expectation.permitted != ANY || expectation.required != ANY
        };
        let is_labelled = folder == PARTIALLY_ACCEPTED || expectations.iter().any(says_anything);
        if is_labelled { expectations } else { Vec::new() }
    }
}
