//! Classifies columns by their headings, and finds the column that a flag names.

use anyhow::{Result, bail};
use regex::regex;

use crate::util::sheet::CsvRow;
use crate::util::text;

pub fn normalized(heading: &str) -> String {
    heading.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(heading: &str) -> String {
    normalized(&heading.replace(|c: char| !c.is_alphanumeric(), " "))
}

fn names_an_id(heading: &str) -> bool {
    let id = regex!(
        r"(?x) (^|\s) (id|sid|uid|login|e\s?mail(\s?address?e?)?|user\s?name|login\s?name) $
        | ^( user|mail|identifier|(net|user|student|login|orgdefined)id|id\snumber|matrikel.*
           | (student|matriculation|registration|roll|candidate)\s?(number|no|nr)
           | benutzername|gebruikersnaam|nombre\sde\susuario|学号|學號|学籍番号 )$"
    );
    id.is_match(&words(heading))
}

pub fn is_id(heading: &str) -> bool {
    !heading.contains('@') && names_an_id(heading) && !is_detail(heading)
}

pub fn is_name(heading: &str) -> bool {
    let name = regex!(
        r"(?x) (^|\s) (first|last|full|given|family|sur|nick|student|vor|nach)?names? $
        | ^(first|last|nom|prénom|nombre|apellidos?|nome|naam|姓名|氏名)$"
    );
    name.is_match(&words(heading)) && !names_an_id(heading)
}

pub fn is_repository(heading: &str) -> bool {
    words(heading).ends_with("repository name")
}

pub fn is_group(heading: &str) -> bool {
    regex!(r"(^| )(group|team|gruppe|groupe|grupo|groep|équipe|equipo)( |$)")
        .is_match(&words(heading))
}

/// Whether the column holds neither ids nor marks, like `Section` or `Partner ID`.
pub fn is_detail(heading: &str) -> bool {
    let detail = regex!(
        r"(?x) (^|\s) ( section|course|class|year|phone|seat|partner|marker|grader|tutor|ta
        | notes?|comments?|feedback|remarks?|status|availability|access ) (\s|$)"
    );
    is_group(heading) || detail.is_match(&words(heading))
}

pub fn has_canvas_id(heading: &str) -> bool {
    regex!(r"\([0-9]+\)$").is_match(heading)
}

pub fn has_blackboard_id(heading: &str) -> bool {
    regex!(r"\|[0-9]+$").is_match(heading)
}

/// The normalized heading, and then the same without one ending after another: `Quiz 1 (1234)` gives
/// `quiz 1`, and so does `Quiz 1 Points Grade <Numeric MaxPoints:10>`.
fn titles(heading: &str) -> impl Iterator<Item = String> {
    let ending = regex!(
        r"(?x) \s? ( [(\[（] [^(\[（]* [0-9] [^(\[（]* [)\]）] (\s?\|[0-9]+)? | <.*> | \spoints\sgrade
        | (/|\sout\sof) \s? [0-9][0-9.,]* ) $"
    );
    let shorter = |title: &String| Some(title[..ending.find(title)?.start()].to_owned());
    std::iter::successors(Some(normalized(heading)), shorter)
}

/// The columns that match `typed` best: exactly, or else ignoring case, or else by [`titles`].
pub fn best_matches(typed: &str, header: &CsvRow) -> Vec<usize> {
    let (typed, loose) = (typed.trim(), normalized(typed));
    let distance = |heading: &str| match heading {
        _ if heading.is_empty() => None,
        _ if heading == typed => Some(0),
        _ => titles(heading).position(|title| title == loose).map(|endings| endings + 1),
    };
    let distances: Vec<Option<usize>> = header.texts().map(distance).collect();
    let Some(&least) = distances.iter().flatten().min() else { return Vec::new() };
    (0..distances.len()).filter(|&column| distances[column] == Some(least)).collect()
}

/// The column that `typed`, the value of `flag`, names. No match or several is an error.
pub fn find(flag: &str, typed: &str, header: &CsvRow) -> Result<usize> {
    let (shown, line) = (quoted(typed), header.line);
    match best_matches(typed, header)[..] {
        [column] => Ok(column),
        [] => {
            let known = header.texts().filter(|heading| !heading.is_empty());
            let suggestion = text::suggestion(typed, known);
            bail!("line {line} has no column {shown} for {flag}; {suggestion}")
        }
        ref several => bail!(
            "{flag} {shown} fits {} on line {line}; give a whole heading that only one column has",
            listed(header, several)
        ),
    }
}

pub fn quoted(cell: &str) -> String {
    format!("`{}`", text::clip(text::visible(cell), 100))
}

pub fn listed(header: &CsvRow, columns: &[usize]) -> String {
    text::list(columns.iter().map(|&column| quoted(header.cell(column))), 24)
}
