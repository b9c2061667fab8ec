//! Columns of text that line up in a terminal.

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::style::Style;
use crate::util::text;

const GAP: usize = 3;

pub struct Cell {
    text: String,
    color: Option<Color>,
}

impl Cell {
    pub fn colored(text: impl AsRef<str>, color: Color) -> Self {
        Self { color: Some(color), ..text.into() }
    }

    /// A pass rate, such as `3 / 4   75.0%`.
    pub fn rate(passed: usize, total: usize) -> Self {
        if total == 0 {
            return "0 / 0".into();
        }
        let percent = 100.0 * passed as f64 / total as f64;
        // Rounding must not turn one failure in thousands into 100%.
        let percent = if passed < total { percent.min(99.9) } else { percent };
        format!("{passed} / {total}   {percent:.1}%").into()
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text::visible(text.as_ref()), color: None }
    }
}

/// The first row is the heading.
pub struct Table(Vec<Vec<Cell>>);

impl Table {
    pub fn new(heading: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self(vec![heading.into_iter().map(Into::into).collect()])
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.0.push(row.into_iter().collect());
    }

    pub fn render(&self, style: Style) -> String {
        let width = |column: usize| {
            self.0.iter().filter_map(|row| row.get(column)).map(|cell| cell.text.width()).max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        let mut rendered = String::new();
        for (index, row) in self.0.iter().enumerate() {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(&widths) {
                line += &match cell.color {
                    _ if index == 0 => style.bold(&cell.text),
                    Some(color) => style.color(&cell.text, color),
                    None => cell.text.clone(),
                };
                line += &" ".repeat(width - cell.text.width() + GAP);
            }
            rendered.extend([line.trim_end(), "\n"]);
        }
        rendered
    }
}
