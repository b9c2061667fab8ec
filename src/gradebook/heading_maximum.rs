//! Reads a column's maximum from its heading.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Regex, regex};

use super::headings::{has_blackboard_id, normalized, quoted};

const NUMBER: &str = "[0-9][0-9.,]*";
const POINTS: &str = r"(?:pts?\.?|points?|marks?|punkte?|pkt\.?|punten|puntos?|punti|pontos?|poäng|poeng|bod\w*|puan|pistettä|балл\w*|分|点|점)";
/// Blackboard's word for a column that shows points, and not a percentage or a letter.
const SCORE: [&str; 9] =
    ["", "score", "puntuación", "pontuação", "punteggio", "punktzahl", "poäng", "分数", "スコア"];

#[derive(Debug, PartialEq)]
pub enum HeadingMaximum {
    /// The `10` of `Quiz (10 pts)`.
    Stated(String),
    /// It may have one, as `Quiz (10)` does, where the number could also be an id or a week.
    Unclear,
    /// Any number in it is a part of the title, as in `Quiz 10`.
    Absent,
}

/// Fails if the heading shows that the column does not take points.
pub fn read(heading: &str) -> Result<HeadingMaximum> {
    let (shown, heading) = (quoted(heading), normalized(heading));
    let stated = blackboard(&heading, &shown)?.or(brightspace(&heading, &shown)?);
    Ok(match stated.or_else(|| in_words(&heading)) {
        Some(number) => HeadingMaximum::Stated(number.to_owned()),
        None if may_have_one(&heading) || has_a_spare_number(&heading) => HeadingMaximum::Unclear,
        None => HeadingMaximum::Absent,
    })
}

/// `Quiz [Total Pts: 10 Score] |123`, in any language.
fn blackboard<'a>(heading: &'a str, shown: &str) -> Result<Option<&'a str>> {
    let pattern =
        regex!(r"\[([^\]0-9]*)[:：] ?([^\]0-9]*)([0-9][0-9.,]*) ?([^\]]*)\](?: ?\|[0-9]+)?$");
    let Some((_, [label, up_to, number, display])) =
        pattern.captures(heading).map(|found| found.extract())
    else {
        return Ok(None);
    };
    let is_english = label == "total pts";
    if !is_english && !has_blackboard_id(heading) {
        return Ok(None);
    }
    ensure!(up_to.is_empty(), "Blackboard calculates {shown} itself; give another --column");
    ensure!(
        !matches!(display, "percentage" | "letter" | "text" | "complete/incomplete"),
        "{shown} does not hold points; have Blackboard show it as a score and download it again"
    );
    Ok((is_english || SCORE.contains(&display)).then_some(number))
}

/// `Quiz Points Grade <Numeric MaxPoints:10 Weight:25>`.
fn brightspace<'a>(heading: &'a str, shown: &str) -> Result<Option<&'a str>> {
    let other_kind = regex!(
        r" ((grade|scheme) symbol|text grade|(subtotal|grade) (numer|denomin)ator)( ?<.*)?$| weighted grade ?<"
    );
    ensure!(
        !other_kind.is_match(heading),
        "Brightspace takes no points in {shown}; give a `Points Grade` as --column"
    );
    let points = regex!(r" points grade ?<numeric maxpoints: ?([0-9][0-9.,]*)(?: .*)?>$");
    Ok(points.captures(heading).map(|found| found.extract::<1>().1[0]))
}

/// `(10 pts)`, `[max 10]`, `/10`, `out of 10` or `- 10 points`, at the end of the heading.
fn in_words(heading: &str) -> Option<&str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let out_of = r"(?:out\sof|max\.?:?|maximum:?|/)";
        let pattern = format!(
            r"(?x) [(\[（] \s? (?: ({NUMBER}) \s? {POINTS} (?:\spossible)?
                | {out_of} \s? ({NUMBER}) (?:\s?{POINTS})? ) \s? [)\]）] $
            | \s (?:/\s?|out\sof\s) ({NUMBER}) $
            | (?:\s-|:|\p{{L}}\s?\d+) \s ({NUMBER}) \s? {POINTS} $"
        );
        Regex::new(&pattern).expect("a fixed pattern")
    });
    Some(PATTERN.captures(heading)?.iter().skip(1).flatten().next()?.as_str())
}

/// Whether a number stands anywhere but plainly in the title: in brackets, after punctuation, beside
/// another number, or beside a word for points or for "out of".
fn may_have_one(heading: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(
            r"(?x) [(\[{{<（【] [^)\]}}>）】]* \d | (?: [/|:：=–—] | \s- | ,\s ) \s? \d | \d \s \d
            | \d [\s_-]? (?: % | (?:{POINTS}|p) (?:$|[^\p{{L}}\d]) )
            | (?:^|[^\p{{L}}]) (?:{POINTS}|max\p{{L}}*|of|outof|total|worth|sur|von|van|sobre|de|su|av|из) [.\s_-]* \d
            | [(\[] [^)\]]* \s {POINTS} [)\]] | 满分 | \spoints\sgrade$"
        );
        Regex::new(&pattern).expect("a fixed pattern")
    });
    PATTERN.is_match(heading)
}

/// Whether the heading has an extra number that could be a maximum. Dates, years, the first other
/// number, and numbers after words such as "part" do not count.
fn has_a_spare_number(heading: &str) -> bool {
    let dates = regex!(r"(19|20)[0-9]{2}(-[0-9]{2}-[0-9]{2})?\b");
    let heading = dates.replace_all(heading, "");
    let numbered = regex!(
        r"(?x) (^|\P{L}) ( lab|quiz|week|hw|homework|part|problem|task|exercise|ex|assignment|question|q|p
        | project|ps|pset|set|test|exam|sheet|unit|module|chapter|section|round|aufgabe|blatt|übung|teil ) [\s_\#-]? $"
    );
    let mut later = regex!(r"\d+(\.\d+)*").find_iter(&heading).skip(1);
    later.any(|number| !numbered.is_match(&heading[..number.start()]))
}
