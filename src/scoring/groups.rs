//! The `group` column: students with the same group share the work that one of them handed in.

use std::collections::BTreeMap;

use crate::model::{Adjustment, Results, SubmissionResult};
use crate::util::text;

/// Gives each member the work that counts. Every member must be among the submissions.
pub fn share_work(results: &mut Results) {
    let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for Adjustment { id, group, .. } in &results.adjustments {
        if let Some(group) = group {
            groups.entry(group.to_lowercase()).or_default().push(id);
        }
    }
    let class = &mut results.submissions;
    for (name, members) in groups {
        let is_member = |one: &SubmissionResult| members.contains(&one.student.id.as_str());
        let author = author(&name, class, is_member).map(|author| author.cloned());
        for member in class.iter_mut().filter(|one| is_member(one)) {
            match &author {
                Ok(Some(author)) if author.student.id != member.student.id => share(author, member),
                Ok(_) => {}
                Err(cause) => member.marking.awaiting.push(cause.clone()),
            }
        }
    }
}

/// The member that the group is named after, or else the first to hand the work in.
fn author<'a>(
    group: &str,
    class: &'a [SubmissionResult],
    is_member: impl Fn(&SubmissionResult) -> bool,
) -> Result<Option<&'a SubmissionResult>, String> {
    let authors = Vec::from_iter(
        class
            .iter()
            .filter(|one| is_member(one) && one.has_work() && one.marking.shared_from.is_none()),
    );
    if let Some(named) = authors.iter().find(|one| one.student.id.to_lowercase() == group) {
        return Ok(Some(named));
    }
    if authors.iter().skip(1).any(|one| one.version.is_none() || one.version != authors[0].version)
    {
        let ids = text::list(authors.iter().map(|one| text::visible(&one.student.id)), 6);
        return Err(format!(
            "{ids} are in one group, and handed in different work; name the group after the id whose work counts"
        ));
    }
    Ok(authors.into_iter().min_by_key(|one| (one.student.late, &one.student.submitted_at)))
}

fn share(author: &SubmissionResult, member: &mut SubmissionResult) {
    if !member.rulings.is_empty() {
        let id = text::visible(&author.student.id);
        member.marking.warnings.push(format!("a ruling for this student has no effect, since the group's work is that of {id}; give the ruling for {id}"));
    }
    member.own_problems = Some(std::mem::replace(&mut member.problems, author.problems.clone()));
    member.marking.shared_from = Some(author.student.id.clone());
    member.marking.as_downloaded = Some(Box::new(member.student.clone()));
    member.student.set_lateness(author.student.lateness());
    member.student.submitted_at.clone_from(&author.student.submitted_at);
}

/// A student's row for a problem, or for the whole. Its empty cells take those of the work's author.
pub fn row_for(one: &SubmissionResult, problem: Option<&str>, all: &[Adjustment]) -> Adjustment {
    let find = |id: Option<&String>| {
        let is_it = |row: &&Adjustment| Some(&row.id) == id && row.problem.as_deref() == problem;
        all.iter().find(is_it).cloned().unwrap_or_default()
    };
    let (own, shared) = (find(Some(&one.student.id)), find(one.marking.shared_from.as_ref()));
    let mut comments = Vec::from_iter([shared.comment, own.comment].into_iter().flatten());
    comments.dedup();
    Adjustment {
        add: own.add.or(shared.add),
        score: own.score.or(shared.score),
        due: own.due.or(shared.due),
        submitted: own.submitted.or(shared.submitted),
        comment: (!comments.is_empty()).then(|| comments.join("\n")),
        marks: shared.marks.into_iter().chain(own.marks).collect(),
        ..own
    }
}
