//! Cases that do not exist yet: where their files would go, and how they would be judged.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::groups::{self, CaseScoring};
use super::package::Entry;
use super::pairing::{self, Files};
use super::{Case, Problem, ProblemInfo};
use crate::config::Settings;
use crate::util::text;

impl ProblemInfo {
    /// The problem with just the cases of these names. Each has the files of its name that exist,
    /// and in any event a path for its input and one for its expected output.
    pub fn planned(self: &Arc<Self>, names: &[&str], flags: &Settings) -> Result<Problem> {
        let mut existing = self.find_cases()?.cases;
        let extension = pairing::usual_ending(&existing);
        let case = |name: &&str| {
            let (mut files, settings) = match existing.iter().position(|files| files.name == *name)
            {
                Some(index) => (
                    std::mem::take(&mut existing[index]),
                    self.settings_of_case(index).into_owned(),
                ),
                None => self.new_files(name),
            };
            files.complete(self.home().join(name), &extension);
            files
                .into_case(CaseScoring::default(), flags, &settings, false, self.solver().is_some())
                .map_err(|fault| anyhow!(fault))
        };
        Ok(Problem {
            info: Arc::clone(self),
            checker: self.checker_under(flags),
            cases: names.iter().map(case).collect::<Result<Vec<Case>>>()?,
            is_partial: true,
            linked: Vec::new(),
            strays: Vec::new(),
        })
    }

    /// The problem with one case that has no settings of its own.
    pub fn with_a_new_case(self: &Arc<Self>, flags: &Settings) -> Result<Problem> {
        // Discovery passes over this name, so no real case has it.
        self.planned(&["secret/.new"], flags)
    }

    /// The name and the input of each case that has one.
    pub fn inputs(&self) -> Result<Vec<(String, PathBuf)>> {
        let cases = self.find_cases()?.cases.into_iter();
        Ok(cases.filter_map(|files| Some((files.name.clone(), files.input()?.clone()))).collect())
    }

    /// Whether students would see a new case of this name.
    pub fn would_show(&self, name: &str) -> bool {
        !groups::is_hidden(&self.groups, name)
    }

    /// Fails if a case of this name would not be found once it is written.
    pub fn admit(&self, name: &str) -> Result<()> {
        match self.readable_package().map(|package| &package.data) {
            Some(None) => bail!(
                "{} lists its own tests, so a case cannot be added to it; add it in Polygon",
                text::path(&self.folder)
            ),
            Some(Some(_)) if !name.starts_with("sample/") && !name.starts_with("secret/") => {
                bail!(
                    "a package's cases are in sample/ or secret/, so call it `secret/{}`",
                    text::visible(name)
                )
            }
            _ => Ok(()),
        }
    }

    /// The folder that the names of its cases start from.
    pub fn home(&self) -> &PathBuf {
        self.readable_package().and_then(|package| package.data.as_ref()).unwrap_or(&self.folder)
    }

    /// In a package, a new case is judged like the last in its folder, or else the last of all.
    fn new_files(&self, name: &str) -> (Files, Settings) {
        let folder_of = |name: &str| name.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let cases = self.readable_package().map_or(&[][..], |package| &package.cases);
        let is_usual = |entry: &Entry| !entry.has_own_comparison;
        let neighbour = cases
            .iter()
            .rposition(|entry| is_usual(entry) && folder_of(&entry.name) == folder_of(name));
        let Some(index) = neighbour.or_else(|| cases.iter().rposition(is_usual)) else {
            return (Files::named(name), self.settings.over(&self.package_settings));
        };
        let with = |extension| self.home().join(name).with_added_extension(extension);
        let entry = Entry {
            name: name.to_owned(),
            input: with("in"),
            answer: with("ans"),
            files: None,
            ..cases[index].clone()
        };
        (
            Files::of_package(&entry, self.has_package_referee),
            self.settings_of_case(index).into_owned(),
        )
    }
}
