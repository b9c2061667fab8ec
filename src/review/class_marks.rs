//! The marks of the whole class, in the form that the page's script reads.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::model::{Adjustment, Results, SubmissionResult};
use crate::report::html::PackedMark;
use crate::util::{digest, text};

/// A cell of the adjustments that the page can change for each student.
#[derive(Clone, Serialize)]
pub struct MarkField {
    pub key: String,
    pub problem: Option<String>,
    pub column: String,
    /// The maximum, for a criterion.
    points: Option<f64>,
}

impl MarkField {
    /// In the order of the page.
    pub fn all(results: &Results) -> Vec<Self> {
        let field = |problem: Option<&String>, column: &str, points| Self {
            key: json!([problem, column]).to_string(),
            problem: problem.cloned(),
            column: column.to_owned(),
            points,
        };
        let criteria =
            results.policy.manual.iter().map(|it| field(None, &it.name, Some(it.points)));
        let problems = results.problems.iter().filter(|_| results.problems.len() > 1);
        let times = ["due", "submitted"].into_iter().filter(|_| results.policy.late.is_some());
        let whole = |column| field(None, column, None);
        let fields = criteria.chain(["add", "comment", "score"].map(whole));
        let fields = fields.chain(problems.map(|problem| field(Some(&problem.id), "score", None)));
        fields.chain(times.chain(["group", "checked"]).map(whole)).collect()
    }

    /// The student's cell, in a form that reads back as the same value.
    pub fn text(&self, id: &str, rows: &[Adjustment]) -> String {
        let row = rows.iter().find(|row| row.id == id && row.problem == self.problem);
        let number = |points: Option<f64>| points.map(text::number);
        let time = |iso: &Option<String>| iso.as_ref().map(|iso| iso.replace('T', " "));
        let text = row.and_then(|row| match self.column.as_str() {
            "add" => number(row.add),
            "score" => number(row.score),
            "due" => time(&row.due),
            "submitted" => time(&row.submitted),
            "group" => row.group.clone(),
            "comment" => row.comment.clone(),
            "checked" => row.checked.clone(),
            criterion => number(row.marks.get(criterion).copied()),
        });
        text.unwrap_or_default()
    }
}

/// The version of the work that the page shows for this student.
pub fn shown_version<'a>(results: &'a Results, one: &'a SubmissionResult) -> Option<&'a String> {
    let author = one.marking.shared_from.as_ref().and_then(|id| results.student(id));
    author.unwrap_or(one).version.as_ref()
}

pub fn class_marks(results: &Results, revision: &str) -> Value {
    let fields = MarkField::all(results);
    let of_student = |one: &SubmissionResult| {
        let id = &one.student.id;
        let rows = Vec::from_iter(results.adjustments.iter().filter(|row| row.id == *id).cloned());
        let cells = fields.iter().map(|field| (&field.key, field.text(id, &rows)));
        let marks = json!({
            "id": id,
            "version": shown_version(results, one),
            "hasChanged": one.marking.has_changed,
            "mark": PackedMark::of(one),
            "cells": BTreeMap::from_iter(cells.filter(|(_, text)| !text.is_empty())),
        });
        (text::visible(id), marks)
    };
    let graded = results.entries().map(|(one, problem)| {
        (
            &one.student.id,
            shown_version(results, one),
            problem.verdict,
            problem.passed_cases(),
            problem.deductions.len(),
        )
    });
    json!({
        "revision": revision,
        "grading": digest::of(&(&results.cases_digest, &results.policy, Vec::from_iter(graded))),
        "students": BTreeMap::from_iter(results.submissions.iter().map(of_student)),
        "fields": fields,
    })
}
