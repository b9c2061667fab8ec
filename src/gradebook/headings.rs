//! Classifies columns by their headings, and finds the column that a flag names.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::sheet::CsvRow;
use crate::util::text;

macro_rules! pattern {
    ($name:ident, $($part:literal),+) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!($($part),+)).expect("a fixed pattern"));
    };
}

// `ID`, `NAME` and `DETAIL` are matched against the result of `words`.
pattern!(
    ID,
    r"(^| )(id|sid|uid|login|e ?mail( ?address?e?)?|user ?name|login ?name)$",
    r"|^(user|mail|identifier|(net|user|student|login)id|id number|benutzername|matrikel.*",
    r"|(student|matriculation|registration|roll|candidate) ?(number|no|nr)|学号|學號|学籍番号)$"
);
pattern!(
    NAME,
    r"(^| )(first|last|full|given|family|sur|nick|student|vor|nach)?names?$",
    r"|^(first|last|nom|prénom|nombre|apellidos?|nome|naam|姓名|氏名)$"
);
pattern!(
    DETAIL,
    r"(^| )(group|team|section|course|class|year|phone|seat|partner|marker|grader|tutor|ta",
    r"|notes?|comments?|feedback|remarks?|status|availability|access)( |$)"
);
pattern!(
    MAXIMUM,
    r"(?:\(|\[) ?(?:([0-9][0-9.,]*) ?(?:pts?\.?|points?|marks?|punkte)",
    r"|(?:out of|max\.?:?|maximum:?|/) ?([0-9][0-9.,]*)(?: ?(?:pts?|points?|marks?))?) ?(?:\)|\])$",
    r"| (?:/|out of )([0-9][0-9.,]*)$"
);
pattern!(BLACKBOARD, r"\[total pts: ?(up to )?([0-9][0-9.,]*) ?([^\]]*)\](?: ?\|[0-9]+)?$");
pattern!(CANVAS_ID, r"\([0-9]+\)$");

pub fn normalized(heading: &str) -> String {
    heading.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(heading: &str) -> String {
    normalized(&heading.replace(|c: char| !c.is_alphanumeric(), " "))
}

pub fn is_id(heading: &str) -> bool {
    !heading.contains('@') && ID.is_match(&words(heading)) && !is_detail(heading)
}

pub fn is_name(heading: &str) -> bool {
    NAME.is_match(&words(heading)) && !ID.is_match(&words(heading))
}

/// Whether the column holds neither ids nor marks, like `Section` or `Partner ID`.
pub fn is_detail(heading: &str) -> bool {
    DETAIL.is_match(&words(heading))
}

pub fn has_canvas_id(heading: &str) -> bool {
    CANVAS_ID.is_match(heading)
}

/// The `10` of `Quiz (10 pts)`. A bare `(10)` does not count: it may be an id, a weight or a week.
pub fn maximum(heading: &str) -> Result<Option<String>> {
    let shown = quoted(heading);
    let heading = normalized(heading);
    if let Some(found) = BLACKBOARD.captures(&heading) {
        let is_calculated = found.get(1).is_some();
        ensure!(!is_calculated, "Blackboard calculates {shown} itself; give another --column");
        ensure!(
            !matches!(&found[3], "percentage" | "letter" | "text" | "complete/incomplete"),
            "{shown} does not hold points; have Blackboard show it as a score and download it again"
        );
        return Ok(Some(found[2].to_owned()));
    }
    let found = MAXIMUM.captures(&heading);
    Ok(found.and_then(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())))
}

/// The normalized heading without its id or maximum: `Quiz 1 (1234)` gives `quiz 1`.
fn title(heading: &str) -> String {
    let heading = normalized(heading);
    let suffix = [&BLACKBOARD, &MAXIMUM, &CANVAS_ID].iter().find_map(|end| end.find(&heading));
    heading[..suffix.map_or(heading.len(), |suffix| suffix.start())].trim_end().to_owned()
}

/// The columns that match `typed` best: exactly, or else ignoring case, or else by [`title`].
pub fn best_matches(typed: &str, header: &CsvRow) -> Vec<usize> {
    let (typed, loose) = (typed.trim(), normalized(typed));
    let distance = |heading: &str| match heading {
        _ if heading.is_empty() => None,
        _ if heading == typed => Some(0),
        _ if normalized(heading) == loose => Some(1),
        _ => (title(heading) == loose).then_some(2),
    };
    let distances: Vec<Option<u8>> = header.texts().map(distance).collect();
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
