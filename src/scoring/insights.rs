//! What a class's failures on one problem say about the class, or about the cases.

use std::collections::BTreeMap;

use crate::model::{
    CaseRate, CaseResult, Insights, MismatchKind, ProblemResult, SharedOutput, Student, Verdict,
};

impl Insights {
    pub fn of(handed_in: &[(&Student, &ProblemResult)]) -> Self {
        let ran: Vec<_> = handed_in.iter().filter(|(_, result)| result.failure.is_none()).collect();
        let (mut cases, mut shared_outputs) = (Vec::new(), Vec::new());
        for (index, case) in
            ran.first().into_iter().flat_map(|(_, result)| &result.cases).enumerate()
        {
            let all = || {
                ran.iter()
                    .filter_map(|(student, result)| Some((*student, result.cases.get(index)?)))
            };
            let passed_users =
                all().filter(|(_, case)| case.outcome.verdict == Verdict::Ac).count();
            cases.push(CaseRate { name: case.name.clone(), passed_users, total_users: ran.len() });

            let mut by_output: BTreeMap<&str, Vec<(&Student, &CaseResult)>> = BTreeMap::new();
            for (student, case) in
                all().filter(|(_, case)| kind(case) != Some(MismatchKind::NoOutput))
            {
                if let Some(digest) = &case.outcome.output_digest {
                    by_output.entry(digest).or_default().push((student, case));
                }
            }
            shared_outputs.extend(by_output.into_values().filter(|group| group.len() > 1).map(
                |group| {
                    SharedOutput {
                        case: case.name.clone(),
                        students: group.iter().map(|(student, _)| student.id.clone()).collect(),
                        cause: group[0]
                            .1
                            .outcome
                            .failure
                            .as_ref()
                            .map(|failure| failure.cause.clone())
                            .unwrap_or_default(),
                        suspect: group.len() > passed_users,
                    }
                },
            ));
        }
        shared_outputs
            .sort_by_key(|group| std::cmp::Reverse((group.suspect, group.students.len())));

        let is_only_white_space = |result: &ProblemResult| {
            let mut failed = result.cases.iter().filter(|case| case.outcome.verdict != Verdict::Ac);
            result.verdict == Verdict::Wa
                && failed.all(|case| kind(case).is_some_and(MismatchKind::is_white_space))
        };
        let white_space_only = ran
            .iter()
            .filter(|(_, result)| is_only_white_space(result))
            .map(|(student, _)| student.id.clone());
        Self { cases, shared_outputs, white_space_only: white_space_only.collect() }
    }
}

fn kind(case: &CaseResult) -> Option<MismatchKind> {
    case.outcome.mismatch.map(|mismatch| mismatch.kind)
}
