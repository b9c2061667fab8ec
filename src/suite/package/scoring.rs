//! Turns Kattis's rules for adding up scores into points per case, where that gives the same score.

use anyhow::Result;

use super::data::{Group, Member};
use super::yaml::Yaml;
use super::{Entry, fault, unsupported};

/// Sums of decimals are not exact.
const SLACK: f64 = 1e-6;

fn total(cases: &[Entry]) -> f64 {
    cases.iter().map(|case| case.points).sum()
}

/// Every case below a group, worth nothing. `check` sees each group on the way.
fn flatten(group: Group, check: &impl Fn(&Yaml) -> Result<()>) -> Result<Vec<Entry>> {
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

/// Makes the cases earn `points` times the credit of the worst.
fn tie_together(cases: &mut [Entry], group: &str, points: f64) {
    let share = points / cases.len() as f64;
    for case in cases {
        case.points = share;
        case.all_or_nothing = Some(group.to_owned());
    }
}

pub fn pass_fail(data: Group) -> Result<Vec<Entry>> {
    flatten(data, &|yaml| {
        let keeps_failures = ["worst_error", "first_error", "sum", "avg", "min", "max"];
        match yaml
            .words("grader_flags")?
            .iter()
            .find(|flag| !keeps_failures.contains(&flag.as_str()))
        {
            Some(flag) => Err(unsupported(&yaml.path, format!("`{flag}` in a pass-fail problem"))),
            None => Ok(()),
        }
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Sum,
    Average,
    Least,
    Most,
}

/// The default grader's mode, and whether it ignores the sample.
fn grader_flags(yaml: &Yaml) -> Result<(Mode, bool)> {
    let (mut mode, mut ignores_sample) = (Mode::Sum, false);
    for flag in yaml.words("grader_flags")? {
        match flag.as_str() {
            "sum" => mode = Mode::Sum,
            "avg" => mode = Mode::Average,
            "min" => mode = Mode::Least,
            "max" => mode = Mode::Most,
            "ignore_sample" => ignores_sample = true,
            "worst_error" | "first_error" | "always_accept" | "accept_if_any_accepted" => {}
            _ => return Err(unsupported(&yaml.path, format!("the grader flag `{flag}`"))),
        }
    }
    Ok((mode, ignores_sample))
}

/// The most that one of a legacy group's own cases can score.
fn legacy_case_score(group: &Group, mode: Mode, validator_scores: bool) -> Result<f64> {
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
    Ok(if mode == Mode::Sum { top / group.members.len() as f64 } else { top })
}

pub fn legacy(group: Group, validator_scores: bool) -> Result<Vec<Entry>> {
    let (mode, ignores_sample) = grader_flags(&group.yaml)?;
    let has_cases = group.members.iter().any(|member| matches!(member, Member::Case(_)));
    let case_score =
        if has_cases { legacy_case_score(&group, mode, validator_scores)? } else { 0.0 };
    let Group { name, yaml, members } = group;
    let (mut ignored, mut parts) = (Vec::new(), Vec::new());
    for member in members {
        match member {
            Member::Group(inner) if ignores_sample && inner.name == "sample" => {
                ignored = flatten(inner, &|_| Ok(()))?;
            }
            Member::Group(inner) => parts.push(legacy(inner, validator_scores)?),
            Member::Case(case) => {
                let full_marks = Some(if validator_scores { case_score } else { 0.0 });
                parts.push(vec![Entry { points: case_score, full_marks, ..*case }]);
            }
        }
    }
    let scores: Vec<f64> = parts.iter().map(|part| total(part)).collect();
    let least = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let is_moot = scores.len() < 2 || scores.iter().all(|score| *score == 0.0);
    let stops_early = yaml.text("on_reject")?.as_deref() != Some("continue");
    let stopping_matters = !ignored.is_empty()
        || (!is_moot
            && (mode == Mode::Average
                || (mode == Mode::Sum && scores[1..].iter().any(|score| *score > 0.0))));
    if stops_early && stopping_matters {
        return Err(unsupported(
            &yaml.path,
            "`on_reject: break` (the default) where scores add up",
        ));
    }
    let is_one_unit = |part: &Vec<Entry>| {
        let first = &part[0].all_or_nothing;
        part.len() == 1
            || (first.is_some() && part.iter().all(|case| case.all_or_nothing == *first))
    };
    let least_is_exact = parts.iter().all(is_one_unit)
        && (!validator_scores || scores.iter().all(|score| score - least < SLACK));
    let mut cases = parts.concat();
    match mode {
        Mode::Least if !cases.is_empty() && least_is_exact => {
            tie_together(&mut cases, &name, least)
        }
        Mode::Average => cases.iter_mut().for_each(|case| case.points /= scores.len() as f64),
        Mode::Sum => {}
        _ if is_moot => {}
        Mode::Least => return Err(unsupported(&yaml.path, "`min` over partial scores of groups")),
        Mode::Most => return Err(unsupported(&yaml.path, "the grader flag `max`")),
    }
    ignored.extend(cases);
    Ok(ignored)
}

pub fn modern(data: Group) -> Result<Vec<Entry>> {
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

fn modern_group(group: Group) -> Result<Vec<Entry>> {
    let (name, yaml) = (group.name.clone(), group.yaml.clone());
    let is_secret = name == "secret";
    if !yaml.words("require_pass")?.is_empty() {
        return Err(unsupported(&yaml.path, "`require_pass`"));
    }
    let most = match yaml.text("max_score")?.as_deref() {
        Some("unbounded") => None,
        _ => yaml.number("max_score")?.or(is_secret.then_some(100.0)),
    };
    let most = most.filter(|most| *most >= 0.0);
    let most = most.ok_or_else(|| unsupported(&yaml.path, "a `max_score` that is unbounded"))?;
    let aggregation = yaml.text("score_aggregation")?;
    let aggregation = aggregation.as_deref().unwrap_or(if is_secret { "sum" } else { "pass-fail" });

    let is_group =
        |member: &Member| matches!(member, Member::Group(inner) if inner.yaml.path.exists());
    if is_secret && group.members.iter().any(is_group) {
        if !group.members.iter().all(is_group) {
            let cause = "secret mixes groups with other cases; put each case in a folder with a test_group.yaml";
            return Err(fault(yaml.path.parent().unwrap_or(&yaml.path), cause));
        }
        if aggregation != "pass-fail" {
            return sum_of_groups(group, aggregation, most);
        }
    }
    let mut cases = flatten(group, &|inner| {
        if is_secret || inner.path == yaml.path || !inner.path.exists() {
            return Ok(());
        }
        Err(fault(&inner.path, "a group cannot hold another; remove this file"))
    })?;
    let share = most / cases.len() as f64;
    let full_marks = match aggregation {
        "sum" => share,
        "min" => most,
        "pass-fail" => 0.0,
        other => return Err(unsupported(&yaml.path, format!("`score_aggregation: {other}`"))),
    };
    for case in &mut cases {
        (case.points, case.full_marks) = (share, Some(full_marks));
    }
    if aggregation != "sum" {
        tie_together(&mut cases, &name, most);
    }
    Ok(cases)
}

fn sum_of_groups(secret: Group, aggregation: &str, most: f64) -> Result<Vec<Entry>> {
    let place = &secret.yaml.path;
    if aggregation != "sum" {
        return Err(unsupported(place, format!("`score_aggregation: {aggregation}` over groups")));
    }
    let mut cases = Vec::new();
    for member in secret.members {
        if let Member::Group(group) = member {
            cases.extend(modern_group(group)?);
        }
    }
    if total(&cases) > most + SLACK {
        let cause = format!("the groups can score more than {most}; change a `max_score`");
        return Err(fault(place, cause));
    }
    Ok(cases)
}
