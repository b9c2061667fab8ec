//! A problem's cases, whether a plain folder or a package holds them, and how the config outranks
//! what a package says of them.

use std::borrow::Cow;

use anyhow::{Result, bail};

use super::ProblemInfo;
use super::checker::Checker;
use super::groups::{self, CaseScoring};
use super::package::{Margins, Package};
use super::pairing::{self, Files, Found};
use crate::config::{GroupScoring, Settings};

impl ProblemInfo {
    pub(super) fn readable_package(&self) -> Option<&Package> {
        self.package.as_ref()?.as_ref().ok()
    }

    pub fn is_legacy_package(&self) -> bool {
        self.readable_package().is_some_and(|package| package.is_legacy)
    }

    pub fn margins(&self) -> Margins {
        self.readable_package().map(|package| package.margins).unwrap_or_default()
    }

    pub(super) fn find_cases(&self) -> Result<Found> {
        match &self.package {
            None if !self.folder.exists() => Ok(Found::default()),
            None => pairing::find(&self.folder),
            Some(Err(refusal)) => bail!("{refusal:#}"),
            Some(Ok(package)) => {
                let files = |entry| Files::of_package(entry, self.has_package_referee);
                let cases = package.cases.iter().map(files).collect();
                Ok(Found { cases, linked: package.linked.clone(), strays: Vec::new() })
            }
        }
    }

    /// A flag that chooses a comparison outranks the checker.
    pub(super) fn checker_under(&self, flags: &Settings) -> Option<Checker> {
        self.checker.clone().filter(|_| flags.mode().is_none())
    }

    /// `names` are those of all its cases, in order.
    pub(super) fn worths(&self, names: &[&str]) -> Result<Vec<CaseScoring>> {
        let mut worths = groups::share_out(self.points, &self.groups, names)?;
        let Some(package) = self.readable_package() else { return Ok(worths) };
        let table_scores = self
            .groups
            .iter()
            .any(|group| group.points.is_some() || group.scoring == GroupScoring::All);
        let table_hides = self.groups.iter().any(|group| group.hidden.is_some());
        let scale = package.points().filter(|_| !table_scores).map(|total| self.points / total);
        for (scoring, entry) in worths.iter_mut().zip(&package.cases) {
            scoring.is_hidden |= entry.is_hidden && !table_hides;
            if let Some(scale) = scale {
                scoring.points = entry.points * scale;
                scoring.all_or_nothing.clone_from(&entry.all_or_nothing);
            }
        }
        Ok(worths)
    }

    /// All that a flag or a `NAME.toml` outranks.
    pub(super) fn settings_of_case(&self, index: usize) -> Cow<'_, Settings> {
        let Some(package) = self.readable_package() else { return Cow::Borrowed(&self.settings) };
        let entry = &package.cases[index];
        Cow::Owned(if entry.has_own_comparison {
            let table = Settings {
                tolerance: None,
                absolute_tolerance: None,
                relative_tolerance: None,
                ..self.settings.clone()
            };
            entry.comparison.over(&table.over(&self.package_settings))
        } else {
            self.settings.over(&entry.comparison.over(&self.package_settings))
        })
    }
}
