//! The feedback for one student.

use super::redact::for_student;
use super::scores::group_notes;
use super::style::Style;
use super::wording::Wording;
use super::{deductions, failure, findings, folding, hidden_cases, marking};
use crate::model::{Findings, ProblemResult, ProblemSummary, Results, SubmissionResult, Verdict};
use crate::util::text;

const KIT_NOTE: &str = "A `grader run` command needs grader and the course's kit of visible cases, with your files in the kit's folder.";

/// The feedback is rendered from redacted results alone, so it cannot show more than they hold.
pub fn render(results: &Results, submission: &SubmissionResult, style: Style) -> String {
    let results = for_student(results, submission);
    let own = &results.submissions[0];
    let mut page = style.bold(&format!("Feedback for {}", own.student)) + "\n";
    page += &match own.score {
        Some(_) => format!("Score: {}\n", own.score_text()),
        None => "Score: open, until staff have looked at it\n".to_owned(),
    };
    page.extend(
        own.student.submitted_at.iter().map(|time| format!("Handed in: {}\n", text::visible(time))),
    );
    if own.student.late {
        let has_none = own.late_penalty.is_none_or(|it| it == 0.0) && own.score.is_some()
            || results.policy.late.is_none();
        page += if has_none {
            "Handed in late. The score has no penalty in it.\n"
        } else {
            "Handed in late.\n"
        };
    }
    page.extend(marking::late_terms(own, &results.policy));
    page.extend(marking::circumstances(own).into_iter().map(|line| line + "\n"));
    if results.partial {
        page += "Only some of the grading is done, so the score is not final.\n";
    }
    page.extend(own.notes.iter().map(|note| format!("Note: {}\n", text::visible(note))));
    let problems = results.problems.iter().zip(&own.problems);
    let lost =
        |problem: &ProblemResult| problem.score.map_or(0.0, |score| problem.max_score - score);
    let worst =
        problems.clone().rev().max_by(|(_, one), (_, other)| lost(one).total_cmp(&lost(other)));
    if let Some((summary, _)) =
        worst.filter(|(_, worst)| own.problems.len() > 1 && lost(worst) > 0.0)
    {
        page += &format!("Start with {}, where there is most to gain.\n", title(summary));
    }
    page += &marking::for_feedback(own, style);
    page.extend(problems.map(|(summary, problem)| of_problem(summary, problem, style)));
    let commands = Vec::from_iter(own.problems.iter().flat_map(rerun_commands));
    if commands.iter().any(|command| !command.starts_with("grader ")) {
        page += "\nRun a rerun command in the folder that has your program.\n";
    }
    if commands.iter().any(|command| command.starts_with("grader ")) {
        page += &format!("\n{KIT_NOTE}\n");
    }
    page
}

fn title(summary: &ProblemSummary) -> String {
    text::visible(summary.title.as_ref().unwrap_or(&summary.id))
}

fn rerun_commands(problem: &ProblemResult) -> impl Iterator<Item = &String> {
    let of_cases = problem.cases.iter().filter_map(|case| case.outcome.failure.as_deref());
    let of_example = problem.findings.example.iter().map(|example| &example.failure);
    of_cases
        .chain(of_example)
        .chain(&problem.failure)
        .map(|it| &it.rerun)
        .filter(|it| !it.is_empty())
}

fn of_problem(summary: &ProblemSummary, problem: &ProblemResult, style: Style) -> String {
    let title = title(summary);
    let score = text::score(problem.score, problem.max_score);
    let mut section = format!("\n{}\n", style.bold(&format!("== {title}: {score} ==")));
    if let Some(program) = &problem.program {
        let (passed, total) = (problem.passed_cases(), text::count(problem.total_cases(), "case"));
        section += &format!("{} passed {passed} of {total}.\n", text::visible(program));
    }
    if let Some(block) = failure::of_problem(&problem.id, problem, style) {
        return section + &block;
    }
    section += &group_notes(problem);
    if problem
        .cases
        .iter()
        .any(|case| case.outcome.verdict == Verdict::Skipped && case.labels.skip.is_none())
    {
        section += "Some cases were not run, since an earlier failure had settled their points.\n";
    }
    let example = problem.findings.example.as_ref().and_then(|example| example.case.as_ref());
    let mut others = problem.cases.clone();
    let likewise = example.map(|name| folding::remove_alike(&mut others, name, style));
    // That there is no example is the last thing that a student needs to know.
    let found = Findings { no_example: None, ..problem.findings.clone() };
    let mut blocks = findings::blocks("", &found, style);
    // An example that is a case is the last of them.
    blocks.iter_mut().rev().zip(likewise).for_each(|(block, line)| block.push_str(&line));
    blocks.extend(folding::failures(&problem.id, &others, Wording::Verdicts, style));
    blocks.extend(deductions::blocks(&problem.id, problem, style));
    if let [first, _, ..] = &mut blocks[..] {
        first.insert_str(0, "Fix this first. What follows it may have the same cause.\n");
    }
    let no_example = problem.findings.no_example.iter().map(|why| text::visible(why) + ".\n");
    blocks.push(hidden_cases::render(&problem.cases, style) + &String::from_iter(no_example));
    section
        .extend(blocks.iter().filter(|block| !block.is_empty()).map(|block| format!("\n{block}")));
    section
}
