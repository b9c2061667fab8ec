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
        let mut drawn = String::new();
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
            drawn += line.trim_end();
            drawn.push('\n');
        }
        drawn
    }
}
