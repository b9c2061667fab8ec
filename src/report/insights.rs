//! Patterns in a class's failures, such as the hardest cases, for the terminal.

use colored::Color;

use super::failure::labelled;
use super::style::Style;
use super::table::{Cell, Table};
use crate::model::{CauseGroup, Insights, Results, WouldPass};
use crate::util::text::{count, list, number, visible};

const CASES_SHOWN: usize = 5;
const GROUPS_SHOWN: usize = 3;
const CAUSES_SHOWN: usize = 8;

/// One section for each problem. `lists_all` lifts the limits on the length of its lists.
pub fn render(results: &Results, lists_all: bool, style: Style) -> impl Iterator<Item = String> {
    results.problems.iter().filter_map(move |problem| {
        let insights = problem.insights.as_ref()?;
        Some(
            causes(&problem.id, insights, lists_all, style)
                + &of_problem(&problem.id, insights, lists_all, style)
                + &same_code(&problem.id, insights, lists_all),
        )
    })
}

fn causes(id: &str, insights: &Insights, lists_all: bool, style: Style) -> String {
    if insights.causes.is_empty() {
        return String::new();
    }
    let most = |usual| if lists_all { usize::MAX } else { usual };
    let mut section = style.bold(&format!("Causes of failure in {}", visible(id))) + "\n";
    for CauseGroup { cause, students, example } in insights.causes.iter().take(most(CAUSES_SHOWN)) {
        let names = list(students.iter().map(visible), most(4));
        section +=
            &format!("{} ({names}): {}.\n", count(students.len(), "student"), visible(cause));
        section += &labelled("example", example, style);
    }
    match insights.causes.len().saturating_sub(most(CAUSES_SHOWN)) {
        0 => section + "\n",
        rest => section + &format!("And {}; -v lists them.\n\n", count(rest, "more cause")),
    }
}

/// Warns of the marks that another machine or compiler might not give.
pub fn unset_memory(results: &Results, style: Style) -> String {
    let mut lines = String::new();
    for (submission, problem) in results.entries() {
        if let Some(found) = &problem.findings.unset_memory {
            let (student, id, verdict) = (&submission.student, &problem.id, problem.verdict);
            lines += &format!(
                "  {}\n",
                visible(format!("{student} ({id}, {verdict}), {}: {}", found.file, found.cause))
            );
        }
    }
    let heading = "These results depend on unset memory, so they may differ on another machine:";
    if lines.is_empty() {
        lines
    } else {
        format!("{}\n{lines}", style.strong(heading, Color::Yellow))
    }
}

fn of_problem(id: &str, insights: &Insights, lists_all: bool, style: Style) -> String {
    let most = |usual| if lists_all { usize::MAX } else { usual };
    let mut hardest: Vec<_> =
        insights.cases.iter().filter(|case| case.passed_users < case.total_users).collect();
    if hardest.is_empty() {
        return String::new();
    }
    hardest.sort_by_key(|case| case.passed_users);
    let mut table = Table::new([format!("Hardest cases of {id}"), "Passed".to_owned()]);
    for case in hardest.into_iter().take(most(CASES_SHOWN)) {
        table.push([(&case.name).into(), Cell::rate(case.passed_users, case.total_users)]);
    }
    let mut section = table.render(style);

    let who = &insights.white_space_only;
    if !who.is_empty() {
        let (students, names) = (count(who.len(), "student"), list(who.iter().map(visible), 6));
        section += &format!("Failing on white space alone: {students} ({names}).\n");
    }
    section.extend(insights.would_pass.iter().map(|one| would_pass(one) + "\n"));
    for group in insights.shared_outputs.iter().take(most(GROUPS_SHOWN)) {
        let students = count(group.students.len(), "student");
        let names = list(group.students.iter().map(visible), 4);
        let (case, cause) = (visible(&group.case), visible(&group.cause));
        section +=
            &format!("{students} print the same wrong output on {case} ({names}): {cause}.\n");
        if group.suspect {
            let warning = "They outnumber those who pass: the expected output may be wrong.";
            section += &format!("  {}\n", style.strong(warning, Color::Yellow));
        }
    }
    let suspects = insights.shared_outputs.iter().filter(|group| group.suspect).count();
    if suspects > most(GROUPS_SHOWN) {
        let others = count(suspects - GROUPS_SHOWN, "more group");
        section += &format!("The same goes for {others}; -v lists them.\n");
    }
    section
}

fn same_code(id: &str, insights: &Insights, lists_all: bool) -> String {
    if insights.same_code.is_empty() {
        return String::new();
    }
    let shown = insights.same_code.iter().take(if lists_all { usize::MAX } else { CASES_SHOWN });
    let mut section = format!(
        "The same code for {}, apart from comments, spacing and names. It costs no points:\n",
        visible(id)
    );
    section
        .extend(shown.clone().map(|group| format!("  {}\n", list(group.iter().map(visible), 12))));
    match insights.same_code.len() - shown.count() {
        0 => section,
        rest => section + &format!("  and {}; -v lists them\n", count(rest, "more group")),
    }
}

pub fn would_pass(WouldPass { setting, students, passing_all }: &WouldPass) -> String {
    let (number, names) = (count(students.len(), "student"), list(students.iter().map(visible), 6));
    let setting = visible(setting);
    format!(
        "With {setting}, {number} would pass more cases ({names}), and {passing_all} would pass all."
    )
}

/// Warns about problems that nobody handed in, since they still count towards every total.
pub fn unattempted(results: &Results) -> String {
    let has_work = results.problems.iter().any(|problem| problem.total_users > 0);
    let anyone = results.submissions.first().filter(|_| has_work && results.shard.is_none());
    let Some(anyone) = anyone else { return String::new() };
    let mut lines = String::new();
    for (summary, problem) in results.problems.iter().zip(&anyone.problems) {
        if summary.total_users == 0 && problem.max_score > 0.0 {
            let (points, total) = (number(problem.max_score), number(anyone.max_score));
            lines += &format!(
                "Nobody handed in {}, yet it is {points} of the {total} points. If it was not set, pick the others with -p.\n",
                visible(&problem.id)
            );
        }
    }
    lines
}
