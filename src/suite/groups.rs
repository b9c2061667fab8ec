//! Shares a problem's points out among its cases, and says which are hidden.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};

use crate::config::GroupScoring;
use crate::model::Dependencies;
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
    /// The groups that must pass for it to earn anything.
    pub requires: Vec<String>,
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
    pub dependencies: Dependencies,
}

impl Group {
    /// Its own name, and those of the groups that it requires.
    pub fn named_folders(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.requires)
    }
}

/// The folder that holds a case, such as `secret/large`, or "" if there is none.
pub fn folder_of(case: &str) -> &str {
    case.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_in_group(case: &str, group: &str) -> bool {
    folders(case).any(|folder| folder == group)
}

/// The groups that this one requires, and those that they require in turn. With those listed, a
/// dependency holds even where the cases between are left out, as hidden ones are in a kit.
fn all_required<'a>(groups: &'a [Group], of: &'a Group) -> BTreeSet<&'a String> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(&of.requires));
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            let holds_it = |it: &&Group| it.name == *name || is_in_group(name, &it.name);
            pending.extend(groups.iter().filter(holds_it).flat_map(|group| &group.requires));
        }
    }
    found
}

fn dependencies(groups: &[Group], case: &str) -> Dependencies {
    let own = groups.iter().filter(|group| is_in_group(case, &group.name));
    let required = BTreeSet::from_iter(groups.iter().flat_map(|group| &group.requires));
    Dependencies {
        requires: own.flat_map(|group| all_required(groups, group)).cloned().collect(),
        member_of: required.into_iter().filter(|group| is_in_group(case, group)).cloned().collect(),
    }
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

/// What a case's own keys say about its score.
#[derive(Clone, Copy, Default)]
pub struct OwnScoring {
    pub points: Option<f64>,
    pub hidden: Option<bool>,
}

/// The points that the cases of one group, or those of no group, have between them.
#[derive(Clone, Copy, Default)]
struct PointsPool {
    /// The sum for the cases that state their own.
    stated: f64,
    stating_cases: usize,
    other_cases: usize,
}

impl PointsPool {
    /// What each of the other cases gets of `total`.
    fn share(self, total: f64, owner: &str) -> Result<f64, String> {
        let is_all_shared = self.other_cases > 0 || self.stated >= total - POINTS_EPSILON;
        if self.stating_cases > 0 && (self.stated > total + POINTS_EPSILON || !is_all_shared) {
            let (stated, total) = (text::number(self.stated), text::number(total));
            return Err(format!(
                "the cases' own points add up to {stated}, but {owner} has {total} for them; change a case's `points`, or those of {owner}"
            ));
        }
        Ok((total - self.stated).max(0.0) / self.other_cases as f64)
    }
}

/// The problem's points if it states none, and every case has points of its own or of a group.
pub fn sum_of_stated_points(groups: &[Group], cases: &[(&str, OwnScoring)]) -> Option<f64> {
    let others = cases.iter().filter(|(name, _)| scored_group(groups, name).is_none());
    let own: Option<f64> = others.map(|(_, own)| own.points).sum();
    let has_own_points = cases.iter().any(|(_, own)| own.points.is_some());
    Some(own.filter(|_| has_own_points)? + groups.iter().filter_map(|it| it.points).sum::<f64>())
}

/// A case gets its points from the innermost group that has any.
fn scored_group(groups: &[Group], case: &str) -> Option<usize> {
    let is_scored = |group: &Group, folder| group.name == folder && group.points.is_some();
    folders(case).rev().find_map(|folder| groups.iter().position(|group| is_scored(group, folder)))
}

/// `cases` must be all of the problem's, so that `--case` changes no case's points. `location` is
/// that of the problem's table.
pub fn share_points(
    (points, location): (f64, &str),
    groups: &[Group],
    cases: &[(&str, OwnScoring)],
) -> Result<Vec<CaseScoring>> {
    // The last pool is for the cases in no group with points.
    let pool_of = |case: &str| scored_group(groups, case).unwrap_or(groups.len());
    let mut pools = vec![PointsPool::default(); groups.len() + 1];
    for (name, own) in cases {
        let pool = &mut pools[pool_of(name)];
        pool.stated += own.points.unwrap_or(0.0);
        *(if own.points.is_some() { &mut pool.stating_cases } else { &mut pool.other_cases }) += 1;
    }
    let is_used = |pool: &PointsPool| pool.stating_cases + pool.other_cases > 0;

    let mut known: Vec<&str> = cases.iter().flat_map(|(case, _)| folders(case)).collect();
    known.dedup();
    let mut shares = Vec::new();
    for (group @ Group { name, points, location, .. }, pool) in groups.iter().zip(&pools) {
        if let Some(name) = group.named_folders().find(|name| !known.contains(&name.as_str())) {
            let cause = format!("{location}: the problem has no group `{name}`");
            ensure!(!known.is_empty(), "{cause}; a group is a folder of cases");
            bail!("{cause}; {}", text::suggestion(name, known));
        }
        ensure!(
            !all_required(groups, group).contains(name),
            "{location}: `require_pass` leads from `{name}` back to itself; name only other groups, in one direction"
        );
        ensure!(
            points.is_none() || is_used(pool),
            "{location}: every case of `{name}` is in a smaller group with points of its own, so drop its `points`"
        );
        let share = pool.share(points.unwrap_or(0.0), "the group");
        shares.push(share.map_err(|cause| anyhow!("{location}: {cause}"))?);
    }
    let group_total: f64 = groups.iter().filter_map(|group| group.points).sum();
    let others = pools[groups.len()];
    let is_all_shared = is_used(&others) || group_total >= points - POINTS_EPSILON;
    let adds_up = group_total <= points + POINTS_EPSILON && is_all_shared;
    if let Some(group) = groups.iter().find(|group| group.points.is_some()).filter(|_| !adds_up) {
        let (total, points) = (text::number(group_total), text::number(points));
        let cause = format!("the groups' points add up to {total}, but the problem has {points}");
        bail!("{}: {cause}; change a group's `points` or the problem's", group.location);
    }
    let share = others.share((points - group_total).max(0.0), "the problem");
    shares.push(share.map_err(|cause| anyhow!("{location}: {cause}"))?);

    let is_all_or_nothing = |folder: &&str| {
        groups.iter().any(|group| group.name == *folder && group.scoring == GroupScoring::All)
    };
    let scoring = |(case, own): &(&str, OwnScoring)| CaseScoring {
        points: own.points.unwrap_or(shares[pool_of(case)]),
        all_or_nothing: folders(case).find(is_all_or_nothing).map(str::to_owned),
        is_hidden: own.hidden.unwrap_or_else(|| is_hidden(groups, case)),
        reject_credit: None,
        dependencies: dependencies(groups, case),
    };
    Ok(cases.iter().map(scoring).collect())
}
