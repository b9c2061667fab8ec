use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{apply_marking, clear_marking};
use crate::model::{Adjustment, LatePolicy, Results, Student};
use crate::reference::testing::seeded;
use crate::scoring::lateness::Lateness;
use crate::scoring::update_summaries;

fn late_policy(due: &str, zone: &str) -> LatePolicy {
    serde_json::from_value(json!({"due": due, "time_zone": zone, "per_day": "10%", "limit": "9d"}))
        .unwrap()
}

/// Students `s0`, `s1` and so on, with a score for each of two problems. `None` is `UNCLEAR`.
fn class(scores: &[[Option<f64>; 2]]) -> Results {
    let problem = |id, score: Option<f64>| {
        let verdict = if score.is_some() { "WA" } else { "UNCLEAR" };
        json!({"id": id, "verdict": verdict, "score": score, "raw_score": score, "measured_score": score, "max_score": 50, "cases": []})
    };
    let student = |(index, [a, b]): (usize, &[Option<f64>; 2])| {
        let score = a.zip(*b).map(|(a, b)| a + b);
        json!({
            "id": format!("s{index}"), "score": score, "unrounded_score": score, "raw_score": score, "late_penalty": 0,
            "max_score": 100, "notes": [], "problems": [problem("a", *a), problem("b", *b)],
        })
    };
    let summary = |id| json!({"id": id, "passed_users": 0, "total_users": 0, "passed_cases": 0, "total_cases": 0});
    let results = json!({
        "format": 1, "subject": "class", "sandbox": "off", "partial": false,
        "policy": {"late": late_policy("2026-10-02T23:59:00", "UTC"), "manual": [{"name": "style", "points": 10}]},
        "problems": [summary("a"), summary("b")],
        "submissions": Vec::from_iter(scores.iter().enumerate().map(student)),
    });
    let mut results = serde_json::from_value(results).unwrap();
    update_summaries(&mut results);
    results
}

fn rows() -> impl Strategy<Value = Vec<Adjustment>> {
    let rarely = |range| option::weighted(0.3, range);
    let time = || option::of((1..15).prop_map(|day| format!("2026-10-{day:02}T12:00:00")));
    let keys = (
        0..5,
        select(&[None, None, Some("a"), Some("b")][..]),
        option::weighted(0.3, select(&["red", "s0"][..])),
    );
    let row = (
        keys,
        rarely(-120.0..20.0),
        rarely(0.0..50.0),
        option::weighted(0.8, 0.0..10.0),
        time(),
        time(),
    );
    let row = row.prop_map(|((id, problem, group), add, score, style, due, submitted)| {
        let row = Adjustment {
            id: format!("s{id}"),
            problem: problem.map(Into::into),
            add,
            score,
            ..Adjustment::default()
        };
        let marks = style.map(|points| ("style".to_owned(), points)).into_iter().collect();
        if problem.is_some() {
            row
        } else {
            Adjustment { group: group.map(Into::into), marks, due, submitted, ..row }
        }
    });
    vec(row, 0..8).prop_map(|mut rows| {
        rows.sort_by_key(|row| (row.id.clone(), row.problem.clone()));
        rows.dedup_by_key(|row| (row.id.clone(), row.problem.clone()));
        rows
    })
}

fn scores() -> impl Strategy<Value = Vec<[Option<f64>; 2]>> {
    vec(proptest::array::uniform2(option::weighted(0.9, 0.0..50.0)), 1..4)
}

fn marked(mut results: Results, adjustments: &[Adjustment]) -> Results {
    results.adjustments = adjustments.to_vec();
    apply_marking(&mut results);
    results
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_score_is_the_sum_of_its_steps_and_is_open_only_for_a_stated_cause(scores in scores(), rows in rows()) {
        for one in marked(class(&scores), &rows).submissions.iter().filter(|one| !one.is_empty()) {
            let sum: Option<f64> = one.marking.breakdown.iter().map(|step| step.points).sum();
            let has_open_problem = one.problems.iter().any(|problem| problem.score.is_none());
            match one.score {
                Some(score) => prop_assert!(score >= 0.0 && (score - sum.unwrap()).abs() < 1e-9),
                None => prop_assert!(has_open_problem || one.marking.unmarked.len() + one.marking.awaiting.len() > 0),
            }
        }
    }

    #[test]
    fn earlier_adjustments_leave_no_trace(scores in scores(), earlier in rows(), rows in rows()) {
        let mut twice = marked(marked(class(&scores), &earlier), &rows);
        prop_assert_eq!(json!(twice), json!(marked(class(&scores), &rows)));
        clear_marking(&mut twice);
        prop_assert_eq!(json!(twice.submissions), json!(class(&scores).submissions));
    }

    /// The calendar alone gives the days, whatever the clocks do between the two times.
    #[test]
    fn days_late_follow_the_wall_clock(
        zone in select(&["America/New_York", "Europe/Oslo", "Australia/Lord_Howe", "Asia/Kolkata"][..]),
        day in 0..365,
        days in 1..9,
        minute in -30..30,
    ) {
        let due = jiff::civil::date(2026, 1, 1).at(17, 0, 0, 0) + jiff::Span::new().days(day);
        let submitted = due + jiff::Span::new().days(days) + jiff::Span::new().minutes(minute);
        let expected = Ok(Lateness::Days(days + i32::from(minute > 0)));
        let policy = late_policy(&due.to_string(), zone);
        for time in [submitted.to_string(), submitted.in_tz(zone).unwrap().timestamp().to_string()] {
            let student = Student { submitted_at: Some(time), ..Student::default() };
            prop_assert_eq!(policy.lateness(&student, &policy.due), expected);
        }
    }
}
