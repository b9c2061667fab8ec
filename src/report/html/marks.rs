//! A student's mark and name, as both pages show them.

use serde::Serialize;

use crate::model::{Results, SubmissionResult};
use crate::report::marking;
use crate::util::text::{list, rounded, visible, visible_lines};

/// All that an adjustment can change without a new grading.
#[derive(Serialize)]
pub struct PackedMark {
    late: Option<bool>,
    score: Option<f64>,
    max: f64,
    /// Each step's label and points.
    steps: Vec<(String, String)>,
    facts: Vec<String>,
    comments: Vec<String>,
    unmarked: Vec<String>,
    awaiting: Vec<String>,
    warnings: Vec<String>,
}

impl PackedMark {
    pub fn of(one: &SubmissionResult) -> Self {
        let time =
            one.student.submitted_at.iter().map(|time| format!("Handed in {}.", visible(time)));
        let all_visible = |texts: &[String]| texts.iter().map(visible).collect();
        Self {
            late: one.student.lateness(),
            score: one.score.map(rounded),
            max: rounded(one.max_score),
            steps: marking::steps(one).collect(),
            facts: time.chain(marking::circumstances(one)).collect(),
            comments: one.marking.comments.iter().map(|comment| visible_lines(comment)).collect(),
            unmarked: all_visible(&one.marking.unmarked),
            awaiting: all_visible(&one.marking.awaiting),
            warnings: all_visible(&one.marking.warnings),
        }
    }
}

/// The name in the roster, which a download may have squeezed or left out. A group also gets its members'.
pub fn name(results: &Results, one: &SubmissionResult) -> String {
    let entries =
        results.roster.iter().filter(|entry| entry.submission.as_ref() == Some(&one.student.id));
    let names = Vec::from_iter(entries.filter_map(|entry| entry.name.as_ref()));
    let own = one.student.name.clone().unwrap_or_default();
    visible(match names[..] {
        [] => own,
        [name] => name.clone(),
        _ => format!("{own} ({})", list(names, 6)).trim_start().to_owned(),
    })
}
