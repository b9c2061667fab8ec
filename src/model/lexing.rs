//! Tells a language's code from its comments and strings.

use regex::bytes::Regex;

use super::language::Language;

/// The strings of a language that declares only its comments.
const USUAL_STRINGS: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;

impl Language {
    /// Finds what is not code.
    pub fn comments_and_strings(&self) -> Result<Regex, String> {
        if let Some(pattern) = self.not_code.regex() {
            return Ok(pattern.clone());
        }
        let comment =
            |form: &String| match Vec::from_iter(form.split_whitespace().map(regex::escape))[..] {
                [ref open, ref close] => format!("{open}(?s:.*?){close}"),
                ref open => format!(r"{}[^\n]*", open.concat()),
            };
        // Lua's `--[[` must be tried before its `--`.
        let mut forms = self.comments.clone();
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        let pattern =
            forms.iter().map(comment).chain([USUAL_STRINGS.to_owned()]).collect::<Vec<_>>();
        Regex::new(&pattern.join("|")).ok().filter(|_| !forms.is_empty()).ok_or_else(|| {
            format!(
                "it cannot tell code from comments in {}; set `comments` under [languages.{}]",
                self.name, self.id
            )
        })
    }
}
