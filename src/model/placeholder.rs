//! The placeholders, such as `{input}`, that commands and paths in a suite may hold.

use std::ffi::OsString;

use serde::Deserialize;

use crate::util::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    Input,
    Stem,
    InputDir,
    Case,
    Problem,
    Tmp,
    ConfigDir,
    /// Where the case's `args` go, if not at the end of the command.
    Args,
}

/// A part of a text with placeholders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplatePiece<'a> {
    Text(&'a str),
    Value(Placeholder),
}

impl Placeholder {
    pub const ALL: [Self; 8] = [
        Self::Input,
        Self::Stem,
        Self::InputDir,
        Self::Case,
        Self::Problem,
        Self::Tmp,
        Self::ConfigDir,
        Self::Args,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Stem => "stem",
            Self::InputDir => "input_dir",
            Self::Case => "case",
            Self::Problem => "problem",
            Self::Tmp => "tmp",
            Self::ConfigDir => "config_dir",
            Self::Args => "args",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    pub fn is_in(self, template: &str) -> bool {
        words_in_braces(template).any(|(_, name)| name == self.name())
    }

    /// Cuts a text at its placeholders. Other braces are text.
    pub fn split(template: &str) -> Vec<TemplatePiece<'_>> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (start, name) in words_in_braces(template) {
            let Some(known) = Self::named(name) else { continue };
            pieces
                .extend([TemplatePiece::Text(&template[end..start]), TemplatePiece::Value(known)]);
            end = start + name.len() + 2;
        }
        pieces.push(TemplatePiece::Text(&template[end..]));
        pieces
    }

    /// Values are put in as they are, so braces in a file's name stay text.
    pub fn fill(template: &str, mut value_of: impl FnMut(Self) -> OsString) -> OsString {
        let piece = |piece| match piece {
            TemplatePiece::Text(text) => OsString::from(text),
            TemplatePiece::Value(placeholder) => value_of(placeholder),
        };
        Self::split(template).into_iter().map(piece).collect()
    }

    /// Refuses a slip such as `{inptu}`. Other braces may be meant for the command, as in `{print}`.
    pub fn check_spelling(template: &str) -> Result<(), String> {
        let unknown = words_in_braces(template).filter(|(_, name)| Self::named(name).is_none());
        for (_, typed) in unknown {
            let is_near = |known: &&str| strsim::osa_distance(&typed.to_lowercase(), known) <= 1;
            if let Some(meant) = Self::ALL.map(Self::name).into_iter().find(is_near) {
                let fix = "If the braces are the command's own, put a space inside them";
                return Err(format!(
                    "there is no placeholder {{{typed}}}; did you mean {{{meant}}}? {fix}"
                ));
            }
        }
        Ok(())
    }
}

/// Each `{word}` with where it starts. `${word}` belongs to a shell.
fn words_in_braces(template: &str) -> impl Iterator<Item = (usize, &str)> {
    template.match_indices('{').filter_map(move |(start, _)| {
        let rest = &template[start + 1..];
        let length = rest.find(|c: char| !c.is_ascii_alphabetic() && c != '_' && c != '-')?;
        let is_word = length > 0 && rest[length..].starts_with('}');
        (is_word && !template[..start].ends_with('$')).then(|| (start, &rest[..length]))
    })
}

/// A path that may hold placeholders, such as `{stem}.ok`. It is relative to the config.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PathTemplate(pub String);

impl TryFrom<String> for PathTemplate {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        let known = Placeholder::ALL.into_iter().filter(|known| *known != Placeholder::Args);
        let known = Vec::from_iter(known.map(Placeholder::name));
        if let Some((_, name)) = words_in_braces(&path).find(|(_, name)| !known.contains(name)) {
            let fix = text::suggestion(name, known);
            return Err(format!("a path has no placeholder {{{name}}}; {fix}"));
        }
        if path.trim().is_empty() {
            return Err("the path is empty; write it like {stem}.out".to_owned());
        }
        Ok(Self(path.replace('\\', "/")))
    }
}
