//! Turns Kattis's scoring settings into points per case, and refuses those that do not fit.

use anyhow::{Result, ensure};

use super::contents::PackageCase;
use super::data::{DataGroup, Member};
use super::default_grader::ScoreMode::{Average, Max, Min, Sum};
use super::default_grader::{self, GradedGroup, GradedMember, GraderFlags};
use super::dependencies::{requirements, stop_at_first_failure};
use super::reading::{Yaml, file_error, unsupported};
use crate::suite::case::ScoreRules;
use crate::suite::groups::POINTS_EPSILON;

fn total(cases: &[PackageCase]) -> f64 {
    cases.iter().map(|case| case.points).sum()
}

/// Every case below a group, with no points yet. `check` is called on each group's settings.
fn flatten(group: DataGroup, check: &impl Fn(&Yaml) -> Result<()>) -> Result<Vec<PackageCase>> {
    check(&group.yaml)?;
    let mut cases = Vec::new();
    for member in group.members {
        match member {
            Member::Case(case) => cases.push(*case),
            Member::Group(inner) => cases.extend(flatten(inner, check)?),
        }
    }
    Ok(cases)
}

pub fn unscored(group: DataGroup) -> Result<Vec<PackageCase>> {
    flatten(group, &|_| Ok(()))
}

/// Shares `points` among the cases, which then each earn only as much as the worst.
fn make_all_or_nothing(cases: &mut [PackageCase], group: &str, points: f64) {
    let share = points / cases.len() as f64;
    for case in cases {
        case.points = share;
        case.all_or_nothing = Some(group.to_owned());
    }
}

pub fn pass_fail(data: DataGroup) -> Result<Vec<PackageCase>> {
    flatten(data, &|yaml| {
        let keeps_failures =
            ["worst_error", "no_errors", "first_error", "sum", "avg", "min", "max"];
        for flag in yaml.words("grader_flags")? {
            let feature = format!("`{flag}` in a pass-fail problem");
            ensure!(keeps_failures.contains(&flag.as_str()), unsupported(&yaml.path, feature));
        }
        Ok(())
    })
}

/// A legacy group as the default grader sees it.
pub fn graded(group: &DataGroup) -> Result<GradedGroup> {
    let ignores_sample = GraderFlags::read(&group.yaml)?.ignores_sample;
    let mut members = Vec::new();
    for member in &group.members {
        match member {
            Member::Case(case) => members.push(GradedMember::Case(case.name.clone())),
            Member::Group(inner) if ignores_sample && inner.name == "sample" => {}
            Member::Group(inner) => members.push(GradedMember::Group(graded(inner)?)),
        }
    }
    GradedGroup::new(&group.yaml, members)
}

/// The top of a group's `range`, if it has one.
fn top(yaml: &Yaml) -> Option<f64> {
    let [_, top] = default_grader::range(yaml)?;
    (top.is_finite() && top >= 0.0).then_some(top)
}

/// Gives one of a legacy group's own cases its score. A validator's score can be the top of the
/// group's `range`, which `sharing` cases share.
fn score_legacy_case(
    case: &mut PackageCase,
    yaml: &Yaml,
    sharing: usize,
    validator_scores: bool,
) -> Result<()> {
    let stated = yaml.number("accept_score")?;
    let (accept, reject) = (stated.unwrap_or(1.0), yaml.number("reject_score")?.unwrap_or(0.0));
    let feature = "a negative `accept_score`, or a `reject_score` that is negative or above it";
    if !validator_scores {
        ensure!((0.0..=accept).contains(&reject), unsupported(&yaml.path, feature));
        (case.points, case.reject_credit) = (accept, (reject > 0.0).then(|| reject / accept));
        return Ok(());
    }
    ensure!(reject == 0.0, unsupported(&yaml.path, "a `reject_score` beside a validator's score"));
    let most =
        top(yaml).ok_or_else(|| unsupported(&yaml.path, "a validator's score with no `range`"))?;
    case.points = most / sharing as f64;
    case.options.full_marks = Some(case.points);
    case.options.score_rules = Some(ScoreRules { most, if_unwritten: stated });
    Ok(())
}

/// Shrinks the parts of a sum until they add up to `top`, since a `range` is only a bound. Those
/// that state a range of their own keep it if they can. What a validator's score earns is unchanged.
fn fit_into_range(parts: &mut [Vec<PackageCase>], has_own_range: &[bool], top: f64) {
    let sum: f64 = parts.iter().map(|part| total(part)).sum();
    if sum <= top + POINTS_EPSILON {
        return;
    }
    let stating = parts.iter().zip(has_own_range).filter(|(_, is_own)| **is_own);
    let stated: f64 = stating.map(|(part, _)| total(part)).sum();
    let kept = if stated < top - POINTS_EPSILON { stated } else { 0.0 };
    let factor = (top - kept) / (sum - kept);
    let shrinking =
        parts.iter_mut().zip(has_own_range).filter(|(_, is_own)| kept == 0.0 || !**is_own);
    for case in shrinking.flat_map(|(part, _)| part).filter(|case| case.points > 0.0) {
        case.points *= factor;
        case.options.full_marks = case.options.full_marks.map(|marks| marks * factor);
    }
}

pub fn legacy(data: DataGroup, validator_scores: bool) -> Result<Vec<PackageCase>> {
    let mut cases = legacy_group(data, validator_scores)?;
    // `on_reject: break` is the default, so many packages have it where it costs nothing.
    if cases.iter().all(|case| case.points == 0.0 || case.dependencies.requires.is_empty()) {
        cases.iter_mut().for_each(|case| case.dependencies = Default::default());
    }
    Ok(cases)
}

fn legacy_group(group: DataGroup, validator_scores: bool) -> Result<Vec<PackageCase>> {
    let DataGroup { name, yaml, mut members, .. } = group;
    let GraderFlags { score_mode: mode, ignores_sample, .. } = GraderFlags::read(&yaml)?;
    let stops_early = default_grader::stops_early(&yaml)?;
    // Under `min`, a failure has cost the points already, unless it is an ignored sample's.
    let is_sample = |it: &Member| matches!(it, Member::Group(inner) if inner.name == "sample");
    if stops_early && (mode == Sum || (ignores_sample && members.iter().any(is_sample))) {
        stop_at_first_failure(&mut members)?;
    }
    let sharing = if mode == Sum { members.len() } else { 1 };
    let (mut ignored, mut parts, mut has_own_range) = (Vec::new(), Vec::new(), Vec::new());
    for member in members {
        match member {
            Member::Group(inner) if ignores_sample && inner.name == "sample" => {
                ignored = unscored(inner)?;
            }
            Member::Group(inner) => {
                has_own_range.push(inner.has_own_range);
                parts.push(legacy_group(inner, validator_scores)?);
            }
            Member::Case(mut case) => {
                score_legacy_case(&mut case, &yaml, sharing, validator_scores)?;
                has_own_range.push(false);
                parts.push(vec![*case]);
            }
        }
    }
    if let Some(top) = top(&yaml).filter(|_| validator_scores && mode == Sum) {
        fit_into_range(&mut parts, &has_own_range, top);
    }
    let scores: Vec<f64> = parts.iter().map(|part| total(part)).collect();
    let min = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let mode_has_no_effect = scores.len() < 2 || scores.iter().all(|score| *score == 0.0);
    let feature = "`on_reject: break` (the default) with the grader flag `avg`";
    ensure!(
        !(stops_early && mode == Average) || mode_has_no_effect,
        unsupported(&yaml.path, feature)
    );
    let is_all_or_nothing = |part: &Vec<PackageCase>| {
        let first = &part[0].all_or_nothing;
        let is_one_group = first.is_some() && part.iter().all(|case| case.all_or_nothing == *first);
        part.len() == 1 || is_one_group
    };
    let mut cases = parts.concat();
    let is_all_or_zero = !validator_scores && cases.iter().all(|case| case.reject_credit.is_none());
    let are_alike = scores.iter().all(|score| score - min < POINTS_EPSILON)
        && cases.iter().all(|case| case.reject_credit == cases[0].reject_credit);
    let min_is_exact = parts.iter().all(is_all_or_nothing) && (is_all_or_zero || are_alike);
    match mode {
        Min if !cases.is_empty() && min_is_exact => make_all_or_nothing(&mut cases, &name, min),
        Average => cases.iter_mut().for_each(|case| case.points /= scores.len() as f64),
        Sum => {}
        _ if mode_has_no_effect => {}
        Min => return Err(unsupported(&yaml.path, "`min` over partial scores of groups")),
        Max => return Err(unsupported(&yaml.path, "the grader flag `max`")),
    }
    Ok([ignored, cases].concat())
}

/// Refuses the keys that score a group, in a file where they would have no effect.
fn refuse_scoring_keys(yaml: &Yaml) -> Result<()> {
    let has_score = yaml.text("max_score")?.is_some_and(|score| score != "0");
    let cause = "only secret/ and the folders directly in it have a `max_score` or `require_pass`; move the key";
    ensure!(!has_score && yaml.words("require_pass")?.is_empty(), file_error(&yaml.path, cause));
    Ok(())
}

pub fn modern(data: DataGroup) -> Result<Vec<PackageCase>> {
    refuse_scoring_keys(&data.yaml)?;
    let cause = "`score_aggregation` has no effect here; move it to secret/";
    let is_sum = data.yaml.text("score_aggregation")?.is_none_or(|mode| mode == "sum");
    ensure!(is_sum, file_error(&data.yaml.path, cause));
    let (requirements, mut cases) = (requirements(&data)?, Vec::new());
    for member in data.members {
        match member {
            Member::Group(group) if group.name == "secret" => cases.extend(modern_group(group)?),
            Member::Group(sample) => cases.extend(flatten(sample, &refuse_scoring_keys)?),
            Member::Case(case) => cases.push(*case),
        }
    }
    requirements.iter().try_for_each(|requirement| requirement.apply(&mut cases))?;
    Ok(cases)
}

fn modern_group(group: DataGroup) -> Result<Vec<PackageCase>> {
    let (name, yaml) = (group.name.clone(), group.yaml.clone());
    let is_secret = name == "secret";
    let max = match yaml.text("max_score")?.as_deref() {
        Some("unbounded") => None,
        _ => yaml.number("max_score")?.or(is_secret.then_some(100.0)),
    };
    let max = max.filter(|max| *max >= 0.0);
    let max = max.ok_or_else(|| unsupported(&yaml.path, "a `max_score` that is unbounded"))?;
    let aggregation = yaml.text("score_aggregation")?;
    let aggregation = aggregation.as_deref().unwrap_or(if is_secret { "sum" } else { "pass-fail" });

    let is_group = |it: &Member| matches!(it, Member::Group(inner) if inner.yaml.path.exists());
    if is_secret && group.members.iter().any(is_group) {
        if !group.members.iter().all(is_group) {
            let cause = "secret mixes groups with other cases; put each case in a folder with a test_group.yaml";
            return Err(file_error(yaml.path.parent().unwrap_or(&yaml.path), cause));
        }
        if aggregation != "pass-fail" {
            return sum_of_groups(group, aggregation, max);
        }
    }
    let mut cases = flatten(group, &|inner| {
        let cause = "a group cannot hold another; remove this file";
        let is_inner = inner.path != yaml.path && inner.path.exists();
        ensure!(is_secret || !is_inner, file_error(&inner.path, cause));
        // If all of secret must pass, what its groups are worth changes nothing.
        if is_inner && aggregation != "pass-fail" { refuse_scoring_keys(inner) } else { Ok(()) }
    })?;
    let share = max / cases.len() as f64;
    let full_marks = match aggregation {
        "sum" => share,
        "min" => max,
        "pass-fail" => 0.0,
        other => return Err(unsupported(&yaml.path, format!("`score_aggregation: {other}`"))),
    };
    for case in &mut cases {
        (case.points, case.options.full_marks) = (share, Some(full_marks));
        let rules = ScoreRules { most: full_marks, if_unwritten: Some(full_marks) };
        case.options.score_rules = (full_marks > 0.0).then_some(rules);
    }
    if aggregation != "sum" {
        make_all_or_nothing(&mut cases, &name, max);
    }
    Ok(cases)
}

fn sum_of_groups(secret: DataGroup, aggregation: &str, max: f64) -> Result<Vec<PackageCase>> {
    let place = &secret.yaml.path;
    let feature = format!("`score_aggregation: {aggregation}` over groups");
    ensure!(aggregation == "sum", unsupported(place, feature));
    let mut cases = Vec::new();
    for member in secret.members {
        if let Member::Group(group) = member {
            cases.extend(modern_group(group)?);
        }
    }
    let cause = format!("the groups can score more than {max}; change a `max_score`");
    ensure!(total(&cases) <= max + POINTS_EPSILON, file_error(place, cause));
    Ok(cases)
}
