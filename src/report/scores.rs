//! Explains a problem's score, where the number of passed cases does not.

use crate::model::{CaseResult, ProblemResult, Verdict};
use crate::suite::folder_of;
use crate::util::text;

/// `None` if the pass rate tells the score. Groups, cases' own points and rules can change that.
pub fn explain(problem: &ProblemResult) -> Option<String> {
    let share = problem.passed_cases() as f64 / problem.total_cases() as f64;
    let is_implied = |score| text::rounded(score) == text::rounded(share * problem.max_score);
    let score = problem.score.filter(|score| !is_implied(*score) && share.is_finite())?;
    let (id, shown) = (text::visible(&problem.id), text::score(Some(score), problem.max_score));
    let mut lines = format!("{id} scores {shown} on these cases.\n") + &group_notes(problem);
    let mut losses = losses_by_group(problem);
    let for_rules = problem.raw_score.map_or(0.0, |raw| raw - score);
    losses.extend((for_rules > 0.0).then(|| format!("{} for rules", text::points(for_rules))));
    if !losses.is_empty() {
        lines += &format!("Lost: {}.\n", text::list(losses, 8));
    }
    Some(lines)
}

/// As in "30 points in secret/large".
fn losses_by_group(problem: &ProblemResult) -> Vec<String> {
    let mut groups: Vec<(&str, f64)> = Vec::new();
    for case in problem.cases.iter().filter(|case| case.score < case.max_score) {
        let (own, lost) = (folder_of(&case.name), case.max_score - case.score);
        match groups.iter_mut().find(|(group, _)| *group == own) {
            Some((_, sum)) => *sum += lost,
            None => groups.push((own, lost)),
        }
    }
    let has_folders = groups.iter().any(|(group, _)| !group.is_empty());
    let describe = |(group, lost): (&str, f64)| match group {
        "" if has_folders => format!("{} on other cases", text::points(lost)),
        "" => format!("{} on cases", text::points(lost)),
        _ => format!("{} in {}", text::points(lost), text::visible(group)),
    };
    groups.into_iter().map(describe).collect()
}

/// Lines that say why some cases have passed, but earn less than their points.
pub fn group_notes(problem: &ProblemResult) -> String {
    let is_unrewarded =
        |case: &&CaseResult| case.outcome.verdict == Verdict::Ac && case.score < case.max_score;
    let has =
        |blocked| problem.cases.iter().filter(is_unrewarded).any(|case| case.blocked == blocked);
    let notes = [
        (false, "Some cases earn their points only if their whole group passes.\n"),
        (
            true,
            "Some cases passed, but earn their points only once the cases that they depend on pass too.\n",
        ),
    ];
    notes.into_iter().filter(|(blocked, _)| has(*blocked)).map(|(_, note)| note).collect()
}
