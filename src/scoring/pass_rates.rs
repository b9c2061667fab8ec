//! Pass rates, and what a class's failures have in common.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::causes::{causes, fails_on_white_space_only};
use crate::model::{
    CaseRate, Insights, MismatchKind, Outcome, ProblemResult, Results, SharedOutput, Student,
    Subject, Verdict, WouldPass,
};

/// Works out each problem's summary afresh from the submissions.
pub fn update_summaries(results: &mut Results) {
    let Results { problems, submissions: class, subject, .. } = results;
    for (index, summary) in problems.iter_mut().enumerate() {
        // A group's work counts once.
        let all = class
            .iter()
            .filter(|one| one.marking.shared_from.is_none())
            .filter_map(|one| Some((&one.student, one.problems.get(index)?)));
        let handed_in = Vec::from_iter(all.filter(|(_, one)| one.verdict != Verdict::Missing));
        let problems = || handed_in.iter().map(|(_, result)| *result);
        summary.passed_users = problems().filter(|result| result.verdict == Verdict::Ac).count();
        summary.total_users = handed_in.len();
        summary.passed_cases = problems().map(ProblemResult::passed_cases).sum();
        summary.total_cases = problems().map(ProblemResult::total_cases).sum();
        summary.insights = (*subject == Subject::Class).then(|| insights(&handed_in));
    }
}

fn insights(handed_in: &[(&Student, &ProblemResult)]) -> Insights {
    let ran: Vec<_> = handed_in.iter().filter(|(_, result)| result.failure.is_none()).collect();
    let (mut cases, mut shared_outputs) = (Vec::new(), Vec::new());
    for (index, case) in ran.first().into_iter().flat_map(|(_, result)| &result.cases).enumerate() {
        let own = ran.iter().filter_map(|(student, one)| Some((*student, one.cases.get(index)?)));
        let outcomes: Vec<_> = own.map(|(student, case)| (student, &case.outcome)).collect();
        let passed_users = outcomes.iter().filter(|(_, one)| one.verdict == Verdict::Ac).count();
        let total_users =
            outcomes.iter().filter(|(_, one)| one.verdict != Verdict::Skipped).count();
        cases.push(CaseRate { name: case.name.clone(), passed_users, total_users });
        shared_outputs.extend(same_wrong_outputs(&case.name, &outcomes, passed_users));
    }
    shared_outputs.sort_by_key(|group| Reverse((group.suspect, group.students.len())));
    let nearly_right = ran.iter().filter(|(_, result)| fails_on_white_space_only(result));
    let white_space_only = nearly_right.map(|(student, _)| student.id.clone()).collect();
    let by_luck = handed_in.iter().filter(|(_, result)| result.findings.unset_memory.is_some());
    Insights {
        causes: causes(handed_in),
        unset_memory: by_luck.map(|(student, _)| student.id.clone()).collect(),
        cases,
        shared_outputs,
        white_space_only,
        would_pass: would_pass(handed_in),
        same_code: same_code(handed_in),
    }
}

fn same_code(handed_in: &[(&Student, &ProblemResult)]) -> Vec<Vec<String>> {
    let mut by_digest: BTreeMap<&String, Vec<&Student>> = BTreeMap::new();
    for (student, result) in handed_in {
        if let Some(digest) = &result.code_digest {
            by_digest.entry(digest).or_default().push(student);
        }
    }
    // The members of a team have one upload between them.
    let is_several_uploads = |group: &Vec<&Student>| {
        group[1..].iter().any(|other| other.upload.is_none() || other.upload != group[0].upload)
    };
    let groups = by_digest.into_values().filter(is_several_uploads);
    let mut groups =
        Vec::from_iter(groups.map(|group| Vec::from_iter(group.iter().map(|it| it.id.clone()))));
    groups.sort_by_key(|group| (Reverse(group.len()), group.clone()));
    groups
}

fn would_pass(handed_in: &[(&Student, &ProblemResult)]) -> Vec<WouldPass> {
    let mut by_setting: BTreeMap<&String, (Vec<String>, usize)> = BTreeMap::new();
    for (student, result) in handed_in {
        let failures = result.cases.iter().filter_map(|case| case.outcome.failure.as_ref());
        let settings = Vec::from_iter(failures.flat_map(|failure| &failure.passes_with));
        for setting in BTreeSet::from_iter(&settings) {
            let mended = settings.iter().filter(|one| *one == setting).count();
            let (students, passing_all) = by_setting.entry(setting).or_default();
            students.push(student.id.clone());
            *passing_all += usize::from(result.passed_cases() + mended == result.total_cases());
        }
    }
    let entry = |(setting, (students, passing_all)): (&String, _)| WouldPass {
        setting: setting.clone(),
        students,
        passing_all,
    };
    by_setting.into_iter().map(entry).collect()
}

fn same_wrong_outputs(
    case: &str,
    outcomes: &[(&Student, &Outcome)],
    passed: usize,
) -> Vec<SharedOutput> {
    let mut by_output: BTreeMap<&str, SharedOutput> = BTreeMap::new();
    for (student, outcome) in outcomes {
        let has_output = kind(outcome) != Some(MismatchKind::NoOutput);
        let digest = outcome.output_digest.as_ref().filter(|_| has_output);
        let Some((digest, failure)) = digest.zip(outcome.failure.as_ref()) else { continue };
        let group = by_output.entry(digest).or_insert_with(|| SharedOutput {
            case: case.to_owned(),
            students: Vec::new(),
            cause: failure.cause.clone(),
            suspect: false,
        });
        group.students.push(student.id.clone());
        group.suspect = group.students.len() > passed;
    }
    by_output.into_values().filter(|group| group.students.len() > 1).collect()
}

fn kind(outcome: &Outcome) -> Option<MismatchKind> {
    outcome.mismatch.map(|mismatch| mismatch.kind)
}
