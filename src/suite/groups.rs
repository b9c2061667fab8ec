//! Shares a problem's points out among its cases, and says which are hidden.

use anyhow::{Result, bail, ensure};

use crate::config::GroupScoring;
use crate::util::text;

/// Sums of decimals are not exact.
const SLACK: f64 = 1e-6;

/// A folder of cases with rules of its own.
pub struct Group {
    /// Its path below the problem's folder.
    pub name: String,
    pub points: Option<f64>,
    pub scoring: GroupScoring,
    pub hidden: Option<bool>,
    /// Where it was declared.
    pub place: String,
}

#[derive(Clone, Default)]
pub struct CaseScoring {
    pub points: f64,
    /// The group in which every case earns only as much as the worst does.
    pub all_or_nothing: Option<String>,
    pub is_hidden: bool,
}

/// Whether a folder of this name is hidden unless the config says otherwise.
pub fn is_hidden_name(name: &str) -> bool {
    matches!(name.to_lowercase().as_str(), "secret" | "hidden")
}

/// The folders that a case is in, outermost first.
fn folders(case: &str) -> impl DoubleEndedIterator<Item = &str> {
    case.match_indices('/').map(|(slash, _)| &case[..slash])
}

/// The innermost folder that says anything decides.
pub fn is_hidden(groups: &[Group], case: &str) -> bool {
    let says = |folder: &str| {
        let name = folder.rsplit('/').next().unwrap_or(folder);
        let stated =
            groups.iter().find(|group| group.name == folder).and_then(|group| group.hidden);
        stated.or(is_hidden_name(name).then_some(true))
    };
    folders(case).rev().find_map(says).unwrap_or(false)
}

/// `cases` must be all of the problem's, so that leaving some out changes no other's worth.
pub fn share_out(points: f64, groups: &[Group], cases: &[&str]) -> Result<Vec<CaseScoring>> {
    let group_at = |folder: &str| groups.iter().position(|group| group.name == folder);
    let payer = |case: &&str| {
        folders(case).rev().filter_map(group_at).find(|&index| groups[index].points.is_some())
    };
    let payers: Vec<Option<usize>> = cases.iter().map(payer).collect();
    let sharers = |payer: Option<usize>| payers.iter().filter(|other| **other == payer).count();

    let mut shares = Vec::new();
    for (index, Group { name, points, place, .. }) in groups.iter().enumerate() {
        let mut known: Vec<&str> = cases.iter().flat_map(|case| folders(case)).collect();
        known.dedup();
        if !known.contains(&name.as_str()) {
            let fix = if known.is_empty() {
                "a group is a folder of cases".to_owned()
            } else {
                text::suggestion(name, known)
            };
            bail!("{place}: the problem has no group `{name}`; {fix}");
        }
        let count = sharers(Some(index));
        ensure!(
            points.is_none() || count > 0,
            "{place}: every case of `{name}` is in a smaller group with points of its own, so drop its `points`"
        );
        shares.push(points.unwrap_or(0.0) / count as f64);
    }
    let taken: f64 = groups.iter().filter_map(|group| group.points).sum();
    let others = sharers(None);
    if let Some(group) = groups.iter().find(|group| group.points.is_some()) {
        ensure!(
            taken <= points + SLACK && (others > 0 || taken >= points - SLACK),
            "{}: the groups' points add up to {}, but the problem has {}; change a group's `points` or the problem's",
            group.place,
            text::number(taken),
            text::number(points)
        );
    }

    let scoring = |(case, payer): (&&str, &Option<usize>)| CaseScoring {
        points: payer.map_or((points - taken).max(0.0) / others as f64, |index| shares[index]),
        all_or_nothing: folders(case)
            .find(|folder| {
                group_at(folder).is_some_and(|index| groups[index].scoring == GroupScoring::All)
            })
            .map(str::to_owned),
        is_hidden: is_hidden(groups, case),
    };
    Ok(cases.iter().zip(&payers).map(scoring).collect())
}
