//! The `forbid` and `require` rules: finds names in code, outside its comments and strings.

use regex::bytes::Regex;

use super::check::{RuleBreach, with_places};
use crate::judge::source_code::{only_code, quoted_line, read_code};
use crate::model::CodeFile;
use crate::util::text;

const MAX_USES: usize = 1000;

pub fn forbidden(code: &[CodeFile], names: &[String]) -> RuleBreach {
    let uses = uses_of(code, names)?;
    let used = names.iter().zip(&uses).filter(|(_, places)| !places.is_empty());
    let used = text::list(used.map(|(name, _)| format!("`{}`", text::visible(name))), 8);
    let mut places = uses.concat();
    places.dedup();
    Ok((!places.is_empty())
        .then(|| with_places(format!("The code uses {used}, which this problem forbids"), places)))
}

pub fn required(code: &[CodeFile], names: &[String]) -> RuleBreach {
    let unused = names.iter().zip(uses_of(code, names)?).filter(|(_, places)| places.is_empty());
    let unused = text::list(unused.map(|(name, _)| format!("`{}`", text::visible(name))), 8);
    Ok((!unused.is_empty())
        .then(|| format!("The code does not use {unused}, which this problem requires")))
}

/// For each name, the lines that use it.
fn uses_of(code: &[CodeFile], names: &[String]) -> Result<Vec<Vec<String>>, String> {
    if code.is_empty() {
        return Err("the submission has no source code to look at".to_owned());
    }
    let mut uses = vec![Vec::new(); names.len()];
    for file in code {
        let text = read_code(file)?;
        let bare = only_code(text.as_bytes(), &file.language.comments_and_strings()?);
        for (name, places) in names.iter().zip(&mut uses) {
            let lines = lines_using(&bare, name).into_iter().take(MAX_USES);
            places.extend(lines.filter_map(|number| quoted_line(file, &text, number)));
        }
    }
    Ok(uses)
}

/// The numbers of the lines on which the name starts. Spaces may stand around its punctuation.
pub(super) fn lines_using(code: &[u8], name: &str) -> Vec<usize> {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut pattern, mut previous) = (String::new(), None);
    for c in name.trim().chars() {
        let is_inside =
            previous.replace(c).is_none_or(|before| is_in_a_word(before) && is_in_a_word(c));
        pattern += if is_inside { "" } else { r"\s*" };
        pattern += &if c.is_whitespace() {
            r"\s".to_owned()
        } else {
            regex::escape(c.encode_utf8(&mut [0; 4]))
        };
    }
    let Ok(regex) = Regex::new(&pattern) else { return Vec::new() };
    let joins = |one: Option<&u8>, other: Option<&u8>| {
        [one, other].iter().all(|byte| byte.is_some_and(|&it| it > 0x7F || is_in_a_word(it.into())))
    };
    let (mut numbers, mut line, mut counted) = (Vec::new(), 1, 0);
    for found in regex.find_iter(code) {
        let (before, after) = (code[..found.start()].last(), code.get(found.end()));
        if !joins(before, found.as_bytes().first()) && !joins(found.as_bytes().last(), after) {
            line += memchr::memchr_iter(
                b'\n',
                &code[std::mem::replace(&mut counted, found.start())..found.start()],
            )
            .count();
            numbers.push(line);
        }
    }
    numbers.dedup();
    numbers
}
