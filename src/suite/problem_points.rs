//! Gives each case of a problem its points, from the config's groups or else from its package.

use anyhow::{Result, ensure};

use super::groups::{self, CaseScoring, Group, OwnScoring, is_in_group};
use super::problem_info::ProblemInfo;
use crate::config::GroupScoring;

const DEFAULT_POINTS: f64 = 100.0;

impl ProblemInfo {
    /// The cases that `generate` is still to make for groups that have none yet. No score can be
    /// given without them.
    pub(super) fn awaited_cases(&self, present: &[&str], gives_scores: bool) -> Result<Vec<&str>> {
        let mut awaited = Vec::new();
        for group in &self.groups {
            for name in group.named_folders() {
                let is_inside = |case: &&str| is_in_group(case, name);
                if !present.iter().any(is_inside) {
                    let planned = self.authoring.case_names().map(String::as_str).filter(is_inside);
                    awaited.extend(Vec::from_iter(planned.filter(|case| !awaited.contains(case))));
                    let fix = "`grader generate` makes them";
                    ensure!(
                        awaited.is_empty() || !gives_scores,
                        "{}: the group `{name}` has no cases yet; {fix}",
                        group.location
                    );
                }
            }
        }
        Ok(awaited)
    }

    /// The problem's points, and each case's points and visibility. `cases` are all, in order.
    pub(super) fn scorings(&self, cases: &[(&str, OwnScoring)]) -> Result<(f64, Vec<CaseScoring>)> {
        let points =
            self.stated_points.or_else(|| groups::sum_of_stated_points(&self.groups, cases));
        let points = points.unwrap_or(DEFAULT_POINTS);
        let mut scorings = groups::share_points((points, &self.location), &self.groups, cases)?;
        let Some(package) = self.readable_package() else { return Ok((points, scorings)) };
        let scores = |group: &Group| group.points.is_some() || group.scoring == GroupScoring::All;
        let table_scores =
            self.groups.iter().any(scores) || cases.iter().any(|(_, own)| own.points.is_some());
        let table_hides = self.groups.iter().any(|group| group.hidden.is_some());
        let scale = package.points().filter(|_| !table_scores).map(|total| points / total);
        for ((scoring, entry), (_, own)) in scorings.iter_mut().zip(&package.cases).zip(cases) {
            scoring.is_hidden |= entry.is_hidden && !table_hides && own.hidden.is_none();
            if let Some(scale) = scale {
                scoring.points = entry.points * scale;
                scoring.reject_credit = entry.reject_credit;
                scoring.all_or_nothing.clone_from(&entry.all_or_nothing);
            }
            scoring.dependencies.requires.extend_from_slice(&entry.dependencies.requires);
            scoring.dependencies.member_of.extend_from_slice(&entry.dependencies.member_of);
        }
        Ok((points, scorings))
    }
}
