//! Kattis's two ways to make a group's score depend on others: `on_reject: break` and `require_pass`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::contents::PackageCase;
use super::data::{DataGroup, Member};
use super::default_grader::{self, GraderFlags, VerdictMode};
use super::reading::{file_error, unsupported};
use crate::suite::groups::is_in_group;

/// The cases of a legacy group's member that must all pass for it to be accepted.
fn deciding_cases(member: &Member) -> Result<Vec<String>> {
    let group = match member {
        Member::Case(case) => return Ok(vec![case.name.clone()]),
        Member::Group(group) => group,
    };
    let flags = GraderFlags::read(&group.yaml)?;
    if flags.verdict_mode == VerdictMode::AlwaysAccept {
        return Ok(Vec::new());
    }
    let mut members = &group.members[..];
    if flags.accepts_if_any && members.len() > 1 {
        let feature =
            "`accept_if_any_accepted` on a group that `on_reject: break` makes others wait for";
        ensure!(default_grader::stops_early(&group.yaml)?, unsupported(&group.yaml.path, feature));
        // If the first fails, no other is judged.
        members = &members[..1];
    }
    Ok(members.iter().map(deciding_cases).collect::<Result<Vec<_>>>()?.concat())
}

fn for_each_case(member: &mut Member, change: &mut impl FnMut(&mut PackageCase)) {
    match member {
        Member::Case(case) => change(case),
        Member::Group(group) => group.members.iter_mut().for_each(|it| for_each_case(it, change)),
    }
}

/// Makes each member of a legacy group earn nothing once an earlier one has failed.
pub fn stop_at_first_failure(members: &mut [Member]) -> Result<()> {
    let (mut previous, count) = (None, members.len());
    for (index, member) in members.iter_mut().enumerate() {
        let deciding = if index + 1 < count { deciding_cases(member)? } else { Vec::new() };
        let deciding = HashSet::<String>::from_iter(deciding);
        let name = match member {
            // A folder beside the case may have its name.
            Member::Case(case) => format!("{}.in", case.name),
            Member::Group(group) => group.name.clone(),
        };
        for_each_case(member, &mut |case| {
            case.dependencies.requires.extend(previous.clone());
            if deciding.contains(&case.name) {
                case.dependencies.member_of.push(name.clone());
            }
        });
        // A blocked case counts as failed, so this one name stands for all the earlier members.
        previous = (!deciding.is_empty()).then_some(name).or(previous);
    }
    Ok(())
}

/// A 2025-09 group's `require_pass`.
pub struct Requirement {
    group: String,
    required: String,
    file: PathBuf,
}

/// Those of this group, and of all the groups in it.
pub fn requirements(group: &DataGroup) -> Result<Vec<Requirement>> {
    let of = |required| Requirement {
        group: group.name.clone(),
        required,
        file: group.yaml.path.clone(),
    };
    let mut all = Vec::from_iter(group.yaml.words("require_pass")?.into_iter().map(of));
    for member in &group.members {
        if let Member::Group(inner) = member {
            all.extend(requirements(inner)?);
        }
    }
    Ok(all)
}

impl Requirement {
    pub fn apply(&self, cases: &mut [PackageCase]) -> Result<()> {
        let Self { group, required, file } = self;
        let exists = cases.iter().any(|case| is_in_group(&case.name, required));
        let cause = format!(
            "`require_pass` names `{required}`, which has no cases; give `sample`, or a group such as `secret/small`"
        );
        ensure!(exists || required == "sample", file_error(file, cause));
        for case in cases {
            if is_in_group(&case.name, group) {
                case.dependencies.requires.push(required.clone());
            }
            if is_in_group(&case.name, required) {
                case.dependencies.member_of.push(required.clone());
            }
        }
        Ok(())
    }
}
