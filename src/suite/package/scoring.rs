//! Turns Kattis's scoring settings into points per case, and refuses those that do not fit.

use anyhow::{Result, ensure};

use self::ScoreMode::{Average, Max, Min, Sum};
use super::contents::PackageCase;
use super::data::{DataGroup, Member};
use super::reading::{Yaml, file_error, unsupported};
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
        let keeps_failures = ["worst_error", "first_error", "sum", "avg", "min", "max"];
        for flag in yaml.words("grader_flags")? {
            let feature = format!("`{flag}` in a pass-fail problem");
            ensure!(keeps_failures.contains(&flag.as_str()), unsupported(&yaml.path, feature));
        }
        Ok(())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum ScoreMode {
    Sum,
    Average,
    Min,
    Max,
}

/// The default grader's mode, and whether it ignores the sample.
fn grader_flags(yaml: &Yaml) -> Result<(ScoreMode, bool)> {
    let (mut mode, mut ignores_sample) = (Sum, false);
    for flag in yaml.words("grader_flags")? {
        match flag.as_str() {
            "sum" => mode = Sum,
            "avg" => mode = Average,
            "min" => mode = Min,
            "max" => mode = Max,
            "ignore_sample" => ignores_sample = true,
            "worst_error" | "first_error" | "always_accept" | "accept_if_any_accepted" => {}
            _ => return Err(unsupported(&yaml.path, format!("the grader flag `{flag}`"))),
        }
    }
    Ok((mode, ignores_sample))
}

/// The most that one of a legacy group's own cases can score.
fn legacy_case_score(group: &DataGroup, mode: ScoreMode, validator_scores: bool) -> Result<f64> {
    let yaml = &group.yaml;
    let accept_score = yaml.number("accept_score")?.unwrap_or(1.0);
    if accept_score < 0.0 || yaml.number("reject_score")?.is_some_and(|score| score != 0.0) {
        return Err(unsupported(&yaml.path, "a `reject_score` or a negative `accept_score`"));
    }
    if !validator_scores {
        return Ok(accept_score);
    }
    let top = yaml.words("range")?.get(1).and_then(|top| top.parse::<f64>().ok());
    let top = top.filter(|top| top.is_finite() && *top >= 0.0);
    let top = top.ok_or_else(|| unsupported(&yaml.path, "a validator's score with no `range`"))?;
    Ok(if mode == Sum { top / group.members.len() as f64 } else { top })
}

pub fn legacy(group: DataGroup, validator_scores: bool) -> Result<Vec<PackageCase>> {
    let (mode, ignores_sample) = grader_flags(&group.yaml)?;
    let has_cases = group.members.iter().any(|member| matches!(member, Member::Case(_)));
    let score = if has_cases { legacy_case_score(&group, mode, validator_scores)? } else { 0.0 };
    let DataGroup { name, yaml, members } = group;
    let (mut ignored, mut parts) = (Vec::new(), Vec::new());
    for member in members {
        match member {
            Member::Group(inner) if ignores_sample && inner.name == "sample" => {
                ignored = flatten(inner, &|_| Ok(()))?;
            }
            Member::Group(inner) => parts.push(legacy(inner, validator_scores)?),
            Member::Case(mut case) => {
                case.options.full_marks = Some(if validator_scores { score } else { 0.0 });
                parts.push(vec![PackageCase { points: score, ..*case }]);
            }
        }
    }
    let scores: Vec<f64> = parts.iter().map(|part| total(part)).collect();
    let min = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let mode_has_no_effect = scores.len() < 2 || scores.iter().all(|score| *score == 0.0);
    let stops_early = yaml.text("on_reject")?.as_deref() != Some("continue");
    let later_parts_score = scores.iter().skip(1).any(|score| *score > 0.0);
    let adds_up = !mode_has_no_effect && (mode == Average || (mode == Sum && later_parts_score));
    let stopping_matters = adds_up || !ignored.is_empty();
    let feature = "`on_reject: break` (the default) where scores add up";
    ensure!(!(stops_early && stopping_matters), unsupported(&yaml.path, feature));
    let is_all_or_nothing = |part: &Vec<PackageCase>| {
        let first = &part[0].all_or_nothing;
        let is_one_group = first.is_some() && part.iter().all(|case| case.all_or_nothing == *first);
        part.len() == 1 || is_one_group
    };
    let min_is_exact = parts.iter().all(is_all_or_nothing)
        && (!validator_scores || scores.iter().all(|score| score - min < POINTS_EPSILON));
    let mut cases = parts.concat();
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

pub fn modern(data: DataGroup) -> Result<Vec<PackageCase>> {
    let mut cases = Vec::new();
    for member in data.members {
        match member {
            Member::Group(group) if group.name == "secret" => cases.extend(modern_group(group)?),
            Member::Group(sample) => cases.extend(flatten(sample, &|_| Ok(()))?),
            Member::Case(case) => cases.push(*case),
        }
    }
    Ok(cases)
}

fn modern_group(group: DataGroup) -> Result<Vec<PackageCase>> {
    let (name, yaml) = (group.name.clone(), group.yaml.clone());
    let is_secret = name == "secret";
    ensure!(yaml.words("require_pass")?.is_empty(), unsupported(&yaml.path, "`require_pass`"));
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
        let is_nested = !is_secret && inner.path != yaml.path && inner.path.exists();
        if is_nested { Err(file_error(&inner.path, cause)) } else { Ok(()) }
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
