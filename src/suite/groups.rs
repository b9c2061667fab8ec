//! Shares a problem's points out among its cases, and says which are hidden.

use anyhow::{Result, bail, ensure};

use crate::config::GroupScoring;
use crate::util::text;

/// Allows for rounding when sums of points are compared.
pub const POINTS_EPSILON: f64 = 1e-6;

/// A folder of cases with its own points or visibility.
pub struct Group {
    /// Its path below the problem's folder.
    pub name: String,
    pub points: Option<f64>,
    pub scoring: GroupScoring,
    pub hidden: Option<bool>,
    /// "FILE:LINE" of its table, for errors.
    pub location: String,
}

#[derive(Clone, Default)]
pub struct CaseScoring {
    pub points: f64,
    /// The group in which every case earns only as much as the worst does.
    pub all_or_nothing: Option<String>,
    pub is_hidden: bool,
    /// The share of `points` that a program earns by running and failing.
    pub reject_credit: Option<f64>,
}

/// Whether a folder of this name is hidden unless the config says otherwise.
pub fn is_hidden_name(name: &str) -> bool {
    matches!(name.to_lowercase().as_str(), "secret" | "hidden")
}

/// The folders that a case is in, outermost first.
fn folders(case: &str) -> impl DoubleEndedIterator<Item = &str> {
    case.match_indices('/').map(|(slash, _)| &case[..slash])
}

/// The innermost folder with a `hidden` key, or a name such as `secret`, decides.
pub fn is_hidden(groups: &[Group], case: &str) -> bool {
    let hides = |folder: &str| {
        let name = folder.rsplit('/').next().unwrap_or(folder);
        let group = groups.iter().find(|group| group.name == folder);
        group.and_then(|group| group.hidden).or(is_hidden_name(name).then_some(true))
    };
    folders(case).rev().find_map(hides).unwrap_or(false)
}

/// `cases` must be all of the problem's, so that `--case` changes no case's points.
pub fn share_points(points: f64, groups: &[Group], cases: &[&str]) -> Result<Vec<CaseScoring>> {
    let group_at = |folder: &str| groups.iter().position(|group| group.name == folder);
    // A case gets its points from the innermost group that has any.
    let has_points = |index: &usize| groups[*index].points.is_some();
    let scored_group = |case: &&str| folders(case).rev().filter_map(group_at).find(has_points);
    let scored_groups: Vec<Option<usize>> = cases.iter().map(scored_group).collect();
    let count_in = |group| scored_groups.iter().filter(|other| **other == group).count();

    let mut known: Vec<&str> = cases.iter().flat_map(|case| folders(case)).collect();
    known.dedup();
    let mut shares = Vec::new();
    for (index, Group { name, points, location, .. }) in groups.iter().enumerate() {
        if !known.contains(&name.as_str()) {
            let cause = format!("{location}: the problem has no group `{name}`");
            ensure!(!known.is_empty(), "{cause}; a group is a folder of cases");
            bail!("{cause}; {}", text::suggestion(name, known));
        }
        let count = count_in(Some(index));
        ensure!(
            points.is_none() || count > 0,
            "{location}: every case of `{name}` is in a smaller group with points of its own, so drop its `points`"
        );
        shares.push(points.unwrap_or(0.0) / count as f64);
    }
    let group_total: f64 = groups.iter().filter_map(|group| group.points).sum();
    let others = count_in(None);
    let is_all_shared = others > 0 || group_total >= points - POINTS_EPSILON;
    let adds_up = group_total <= points + POINTS_EPSILON && is_all_shared;
    if let Some(group) = groups.iter().find(|group| group.points.is_some()).filter(|_| !adds_up) {
        let (total, points) = (text::number(group_total), text::number(points));
        let cause = format!("the groups' points add up to {total}, but the problem has {points}");
        bail!("{}: {cause}; change a group's `points` or the problem's", group.location);
    }

    let is_all = |index: usize| groups[index].scoring == GroupScoring::All;
    let is_all_or_nothing = |folder: &&str| group_at(folder).is_some_and(is_all);
    let other_share = (points - group_total).max(0.0) / others as f64;
    let scoring = |(case, scored_group): (&&str, &Option<usize>)| CaseScoring {
        points: scored_group.map_or(other_share, |index| shares[index]),
        all_or_nothing: folders(case).find(is_all_or_nothing).map(str::to_owned),
        is_hidden: is_hidden(groups, case),
        reject_credit: None,
    };
    Ok(cases.iter().zip(&scored_groups).map(scoring).collect())
}
