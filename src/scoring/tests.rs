use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::points::{apply_doubt, score_problem, score_submission};
use crate::model::Verdict::{Ac, Error, Partial, Skipped, Tle, Unclear, Wa};
use crate::model::{Failure, Outcome, ProblemResult, Rubric, RubricCase, Student, Verdict};
use crate::reference::testing::seeded;

/// Scores a problem of 100 points, shared evenly. `PARTIAL` earns half.
fn scored(cases: &[(Option<&str>, Verdict)]) -> ProblemResult {
    let case = |(group, _): &(Option<&str>, _)| RubricCase {
        labels: Default::default(),
        name: String::new(),
        points: 100.0 / cases.len() as f64,
        group: group.map(str::to_owned),
        hidden: false,
        reject_credit: None,
        max_credit: None,
        dependencies: Default::default(),
    };
    let outcome = |&(_, verdict): &(_, Verdict)| {
        let credit = (verdict == Partial).then_some(0.5);
        (Outcome { credit, ..Outcome::with_verdict(verdict) }, false)
    };
    let rubric = Rubric {
        id: "p".to_owned(),
        points: 100.0,
        cases: cases.iter().map(case).collect(),
        has_nominal_shares: false,
    };
    score_problem(rubric, cases.iter().map(outcome).collect())
}

#[test]
fn each_case_earns_its_share_and_the_first_failure_names_the_verdict() {
    let result = scored(&[(None, Ac), (None, Tle), (None, Partial), (None, Wa)]);
    assert_eq!((result.verdict, result.score), (Tle, Some(37.5)));
}

#[test]
fn a_group_earns_what_its_worst_case_does() {
    let result = scored(&[(Some("a"), Ac), (Some("a"), Partial), (Some("b"), Ac), (Some("b"), Wa)]);
    let scores: Vec<f64> = result.cases.iter().map(|case| case.score).collect();
    assert_eq!(scores, [12.5, 12.5, 0.0, 0.0]);
}

#[test]
fn sevenths_add_up_to_full_marks() {
    assert_eq!(scored(&[(None, Ac); 7]).score, Some(100.0));
}

#[test]
fn an_error_or_a_doubt_leaves_the_whole_submission_without_a_score() {
    let mut doubted = ProblemResult { doubt: Some(Failure::default()), ..scored(&[(None, Wa)]) };
    apply_doubt(&mut doubted);
    for (open, verdict) in [(scored(&[(None, Wa), (None, Error)]), Error), (doubted, Unclear)] {
        assert_eq!((open.verdict, open.score), (verdict, None));
        let total =
            score_submission(Student::default(), Vec::new(), vec![scored(&[(None, Ac)]), open]);
        assert_eq!((total.score, total.max_score), (None, 200.0));
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn passing_one_more_case_never_lowers_the_score(
        mut cases in vec((select(&[None, Some("a"), Some("b")][..]), select(&[Ac, Partial, Wa, Skipped][..])), 1..9),
        index: prop::sample::Index,
    ) {
        let before = scored(&cases).score.unwrap();
        index.get_mut(&mut cases).1 = Ac;
        let after = scored(&cases).score.unwrap();
        prop_assert!(0.0 <= before && before <= after + 1e-9 && after <= 100.0);
    }
}
