//! Starts a shell line so that the values of its placeholders stay text.
//!
//! No value is ever written into the line. Each is passed as an argument and kept in a variable,
//! so that a file called `$(rm x).c` is only a name.

use std::ffi::OsString;

use crate::model::{Placeholder, TemplatePiece};

pub const SHELL: &str = "/bin/sh";

/// The words that run `line`. `args` go where it has `{args}` or `"$@"`, or else at its end.
pub fn shell_words(
    line: &str,
    value_of: impl Fn(Placeholder) -> OsString,
    args: Vec<OsString>,
) -> Vec<OsString> {
    let is_used = |one: &Placeholder| *one != Placeholder::Args && one.is_in(line);
    let used = Vec::from_iter(Placeholder::ALL.into_iter().filter(is_used));
    let assign = |one: &Placeholder| format!("grader_{}=$1; shift; ", one.name());
    let mut script = String::from_iter(used.iter().map(assign));
    let mut quotes = QuoteState::default();
    for piece in Placeholder::split(line.trim_end()) {
        match piece {
            TemplatePiece::Text(text) => {
                quotes.pass(text);
                script += text;
            }
            TemplatePiece::Value(one) => script += &expansion(one, quotes.is_in_single_quotes()),
        }
    }
    if !args.is_empty() && !places_args(line) {
        script += " \"$@\"";
    }
    let start = ["sh", "-c", &script, "sh"].map(OsString::from);
    start.into_iter().chain(used.into_iter().map(value_of)).chain(args).collect()
}

fn places_args(line: &str) -> bool {
    Placeholder::Args.is_in(line) || line.contains("\"$@\"")
}

/// Whether the line says where arguments go, or is one line that ends in a plain command.
pub fn can_take_args(line: &str) -> bool {
    let (line, mut quotes) = (line.trim(), QuoteState::default());
    quotes.pass(line);
    let last_word = line.rsplit([' ', '\t', ';']).next().unwrap_or_default();
    let ends_otherwise =
        matches!(last_word, "" | "}" | "done" | "fi" | "esac") || last_word.ends_with(['&', ')']);
    places_args(line) || !(line.contains('\n') || quotes.is_in_a_comment() || ends_otherwise)
}

/// `${name+"$name"}` is one word both inside double quotes and outside them.
fn expansion(placeholder: Placeholder, is_in_single_quotes: bool) -> String {
    match (placeholder, placeholder.name(), is_in_single_quotes) {
        (Placeholder::Args, _, true) => "'\"$*\"'".to_owned(),
        (Placeholder::Args, _, false) => "${1+\"$@\"}".to_owned(),
        (_, name, true) => format!("'\"$grader_{name}\"'"),
        (_, name, false) => format!("${{grader_{name}+\"$grader_{name}\"}}"),
    }
}

/// The quotes, parentheses and comments that are open at a place in a line, the innermost last.
#[derive(Default)]
struct QuoteState {
    open: Vec<char>,
    has_passed_text: bool,
}

impl QuoteState {
    fn is_in_single_quotes(&self) -> bool {
        self.open.last() == Some(&'\'')
    }

    fn is_in_a_comment(&self) -> bool {
        self.open.last() == Some(&'#')
    }

    fn pass(&mut self, text: &str) {
        // A placeholder before this text is a part of a word, so a `#` right after it is no comment.
        let before = if std::mem::replace(&mut self.has_passed_text, true) { 'x' } else { ' ' };
        let (mut characters, mut previous) = (text.chars(), before);
        while let Some(c) = characters.next() {
            match (self.open.last(), c) {
                (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') | (Some('#'), '\n') => {
                    self.open.pop();
                }
                (Some('\'' | '#'), _) => {}
                (_, '\\') => drop(characters.next()),
                (Some('"'), '(') if previous == '$' => self.open.push(c),
                (Some('"'), _) => {}
                (_, '#') if previous.is_whitespace() => self.open.push(c),
                (_, '\'' | '"' | '(') => self.open.push(c),
                _ => {}
            }
            previous = c;
        }
    }
}
