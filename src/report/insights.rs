//! What a class's failures say, for the terminal.

use colored::Color;

use super::style::Style;
use super::table::Table;
use super::terminal::{Verbosity, rate};
use crate::model::{Insights, ProblemResult, Results};
use crate::util::text::{self, count, visible};

const CASES_SHOWN: usize = 5;
const GROUPS_SHOWN: usize = 3;

pub fn render(results: &Results, verbosity: Verbosity, style: Style) -> String {
    let sections = results.problems.iter().filter_map(|problem| {
        Some(of_problem(&problem.id, problem.insights.as_ref()?, verbosity, style))
    });
    sections.filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn of_problem(id: &str, insights: &Insights, verbosity: Verbosity, style: Style) -> String {
    let most = |usual| if verbosity == Verbosity::Verbose { usize::MAX } else { usual };
    let mut hardest: Vec<_> =
        insights.cases.iter().filter(|case| case.passed_users < case.total_users).collect();
    if hardest.is_empty() {
        return String::new();
    }
    hardest.sort_by_key(|case| case.passed_users);
    let mut table = Table::new([format!("Hardest cases of {id}"), "Passed".to_owned()]);
    for case in hardest.into_iter().take(most(CASES_SHOWN)) {
        table.push([(&case.name).into(), rate(case.passed_users, case.total_users).into()]);
    }
    let mut section = table.render(style);

    if !insights.white_space_only.is_empty() {
        let who = &insights.white_space_only;
        section += &format!(
            "Failing on white space alone: {} ({}).\n",
            count(who.len(), "student"),
            text::list(who.iter().map(visible), 6)
        );
    }
    let suspects = insights.shared_outputs.iter().filter(|group| group.suspect).count();
    for group in insights.shared_outputs.iter().take(most(GROUPS_SHOWN)) {
        let (who, case) = (text::list(group.students.iter().map(visible), 4), visible(&group.case));
        section += &format!(
            "{} print the same wrong output on {case} ({who}): {}.\n",
            count(group.students.len(), "student"),
            visible(&group.cause)
        );
        if group.suspect {
            section += &format!(
                "  {}\n",
                style.strong(
                    "They outnumber those who pass: the expected output may be wrong.",
                    Color::Yellow
                )
            );
        }
    }
    if suspects > most(GROUPS_SHOWN) {
        section += &format!(
            "The same goes for {}; -v lists them.\n",
            count(suspects - GROUPS_SHOWN, "more group")
        );
    }
    section
}

/// A problem that was never set still counts towards every total.
pub fn unattempted(results: &Results) -> String {
    let is_whole =
        results.shard.is_none() && results.problems.iter().any(|problem| problem.total_users > 0);
    let Some(anyone) = results.submissions.first().filter(|_| is_whole) else {
        return String::new();
    };
    let all = results.problems.iter().zip(&anyone.problems);
    let line = |(_, problem): (_, &ProblemResult)| {
        let (points, total) = (text::number(problem.max_score), text::number(anyone.max_score));
        format!(
            "Nobody handed in {}, yet it is {points} of the {total} points. If it was not set, pick the others with -p.\n",
            text::visible(&problem.id)
        )
    };
    all.filter(|(summary, problem)| summary.total_users == 0 && problem.max_score > 0.0)
        .map(line)
        .collect()
}
