//! Optional colour. Every report must be just as clear without it.

use colored::{Color, Colorize};

use crate::model::Verdict;

#[derive(Clone, Copy)]
pub struct Style {
    has_color: bool,
}

impl Style {
    pub const PLAIN: Self = Self { has_color: false };

    pub fn new(has_color: bool) -> Self {
        // One run can write to a terminal and to a file, so each `Style` decides for itself.
        colored::control::set_override(true);
        Self { has_color }
    }

    fn apply(self, text: &str, paint: impl FnOnce(&str) -> colored::ColoredString) -> String {
        if self.has_color && !text.is_empty() { paint(text).to_string() } else { text.to_owned() }
    }

    pub fn bold(self, text: &str) -> String {
        self.apply(text, |text| text.bold())
    }

    pub fn dim(self, text: &str) -> String {
        self.apply(text, |text| text.dimmed())
    }

    pub fn color(self, text: &str, color: Color) -> String {
        self.apply(text, |text| text.color(color))
    }

    pub fn strong(self, text: &str, color: Color) -> String {
        self.apply(text, |text| text.color(color).bold())
    }

    pub fn verdict(self, verdict: Verdict) -> String {
        self.strong(&verdict.to_string(), color_of(verdict))
    }

    pub fn highlight(self, text: &str, color: Color) -> String {
        self.apply(text, |text| text.color(color).reversed())
    }
}

pub fn color_of(verdict: Verdict) -> Color {
    match verdict {
        Verdict::Ac => Color::Green,
        Verdict::Partial | Verdict::Missing | Verdict::Skipped => Color::Yellow,
        Verdict::Unclear | Verdict::Error => Color::Magenta,
        Verdict::Wa | Verdict::Re | Verdict::Ce => Color::Red,
        Verdict::Tle | Verdict::Mle | Verdict::Ole => Color::Red,
    }
}
