//! Writes feedback into the comment column of a Moodle worksheet or a Blackboard download.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::book::{Gradebook, cannot_fill};
use super::headings::normalized;
use super::layout::BookKind;
use super::moodle::is_date;

/// A spreadsheet that opens the copy cuts a cell at 32,767 characters.
const MAX_BYTES: usize = 30_000;

#[derive(Clone, Copy)]
pub struct CommentColumn {
    text: usize,
    /// Blackboard's column that says whether the text is HTML.
    format: Option<usize>,
}

impl Gradebook {
    pub fn comment_column(&self) -> Result<CommentColumn> {
        let find =
            |name: &str| self.header().texts().position(|heading| normalized(heading) == name);
        let is_dates = |column| self.cells(column).all(|(_, cell)| is_date(cell));
        let text = match self.layout.kind {
            // It follows the date of the grade, which is the last column of dates.
            BookKind::Moodle(worksheet) if worksheet.is_translated => {
                let last_date = (worksheet.grade..self.header().width()).rfind(|&at| is_dates(at));
                last_date.map(|date| date + 1).filter(|&at| at < self.header().width())
            }
            BookKind::Moodle(_) => find("feedback comments"),
            _ => find("feedback to learner"),
        };
        let text = text.context(
            "--comments finds no column for them. Moodle's worksheet has one if the assignment has feedback comments on, and Blackboard's download if it is of one column with comments. For other systems, drop --comments and upload feedback.zip",
        );
        let text = text.with_context(|| cannot_fill(&self.path))?;
        Ok(CommentColumn { text, format: find("feedback format") })
    }

    /// The cells that put `feedback` below the row's comment. None if it is there already.
    pub(super) fn comment_cells(
        &self,
        column: CommentColumn,
        row: usize,
        feedback: &str,
    ) -> Vec<(usize, String)> {
        let row = &self.sheet.rows[row];
        let (old, mut new) = (row.cell(column.text), as_html(feedback));
        if new.len() > MAX_BYTES {
            new.truncate(new[..MAX_BYTES].rfind('\n').unwrap_or(0));
            new += "\n(The rest did not fit. Ask staff for the whole feedback.)";
        }
        let new = format!("<pre>{}</pre>", new.trim_end());
        if old.replace("\r\n", "\n").contains(&new) {
            return Vec::new();
        }
        let is_plain =
            column.format.is_some_and(|at| row.cell(at).eq_ignore_ascii_case("plain_text"));
        let old = if is_plain { as_html(old) } else { old.to_owned() };
        let format = column.format.map(|at| (at, "HTML".to_owned()));
        [(column.text, format!("{old}\n{new}").trim_start().to_owned())]
            .into_iter()
            .chain(format)
            .collect()
    }
}

/// All in ASCII, so that it fits any encoding of the gradebook.
fn as_html(text: &str) -> String {
    text.chars().fold(String::new(), |mut html, character| {
        // Writing to a string cannot fail.
        let _ = match character {
            '&' => html.write_str("&amp;"),
            '<' => html.write_str("&lt;"),
            '>' => html.write_str("&gt;"),
            _ if character.is_ascii() => html.write_char(character),
            _ => write!(html, "&#{};", u32::from(character)),
        };
        html
    })
}
