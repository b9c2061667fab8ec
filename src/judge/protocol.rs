//! What each kind of checker or interactor is given, and what its answer means.

use std::ffi::OsString;

use crate::config::Protocol;
use crate::sandbox::Termination;
use crate::suite::ScoreRules;
use crate::util::text::clip;

/// The names of the files in a checker's folder.
pub const INPUT: &str = "input";
pub const OUTPUT: &str = "output";
pub const ANSWER: &str = "answer";
pub const FEEDBACK: &str = "feedback/";

pub fn arguments(protocol: Protocol, flags: &[String]) -> Vec<OsString> {
    let files = match protocol {
        Protocol::Testlib | Protocol::Simple => [INPUT, OUTPUT, ANSWER],
        Protocol::Kattis => [INPUT, ANSWER, FEEDBACK],
        Protocol::Cms => [INPUT, ANSWER, OUTPUT],
    };
    files.into_iter().chain(flags.iter().map(String::as_str)).map(Into::into).collect()
}

pub struct CheckerReply<'a> {
    pub termination: Termination,
    pub stdout: &'a str,
    pub stderr: &'a str,
    /// Reads a file in the feedback folder.
    pub feedback: &'a dyn Fn(&str) -> Option<String>,
    /// The score of a fully right answer.
    pub full_marks: f64,
    pub score_rules: Option<ScoreRules>,
}

#[derive(Clone)]
pub struct CheckerVerdict {
    /// From 0 to 1. Under `ScoreRules` it may be more, and `scoring` holds it to their bound.
    pub credit: f64,
    /// The output is right, even if it earns nothing.
    pub is_accepted: bool,
    pub message: String,
    /// What only staff may read.
    pub staff_message: String,
}

/// The error completes "The checker ...".
pub fn verdict_of(protocol: Protocol, answer: &CheckerReply<'_>) -> Result<CheckerVerdict, String> {
    let status = match answer.termination {
        Termination::Exit(status) => status,
        Termination::Signal(signal) => return Err(format!("crashed with signal {signal}")),
    };
    let verdict = |credit: f64, message: &str| {
        let (message, staff_message) = (message.to_owned(), String::new());
        Ok(CheckerVerdict { credit, is_accepted: credit > 0.0, message, staff_message })
    };
    let unknown = |meaning: &str| Err(format!("ended with exit status {status}, but {meaning}"));
    let CheckerReply { stdout, stderr, feedback, full_marks, .. } = *answer;
    match protocol {
        Protocol::Simple => match status {
            0 | 1 => verdict(f64::from(status == 0), &format!("{stdout}{stderr}")),
            _ => unknown("only 0 accepts and 1 rejects"),
        },
        Protocol::Cms if status == 0 => verdict(share(stdout, 1.0)?, stderr),
        Protocol::Cms => unknown("a CMS checker ends with 0"),
        Protocol::Testlib => {
            let line = verdict_line(stderr);
            let credit = match (line.strip_prefix("partially correct ("), status) {
                (Some(rest), _) => share(rest.split(')').next().unwrap_or_default(), 100.0)?,
                (_, 0) => 1.0,
                // Wrong answer, wrong format, extra output and an early end.
                (_, 1 | 2 | 4 | 8) => 0.0,
                (_, 3) => return Err("reported a failure of its own".to_owned()),
                (_, 7) => share(line.trim_start_matches("points "), full_marks)?,
                _ => return unknown("testlib gives that no meaning"),
            };
            verdict(credit, stderr)
        }
        Protocol::Kattis => {
            let credit = match status {
                42 => kattis_credit(answer)?,
                43 => 0.0,
                _ => return unknown("only 42 accepts and 43 rejects"),
            };
            let is_accepted = credit > 0.0 || (status == 42 && answer.score_rules.is_some());
            let staff_message = feedback("judgemessage.txt").unwrap_or_default() + stderr;
            let message = feedback("teammessage.txt").unwrap_or_default();
            Ok(CheckerVerdict { credit, is_accepted, message, staff_message })
        }
    }
}

fn kattis_credit(answer: &CheckerReply<'_>) -> Result<f64, String> {
    let CheckerReply { feedback, full_marks, score_rules, .. } = *answer;
    let rules = score_rules.filter(|_| full_marks > 0.0);
    let score = match (feedback("score_multiplier.txt"), feedback("score.txt"), rules) {
        (Some(_), Some(_), Some(_)) => {
            return Err("wrote both score.txt and score_multiplier.txt".to_owned());
        }
        (Some(multiplier), ..) => return share(&multiplier, f64::from(full_marks > 0.0)),
        (None, Some(score), None) => return share(&score, full_marks),
        (None, None, None) => return Ok(1.0),
        (None, Some(score), Some(_)) => first_number(&score)?,
        (None, None, Some(rules)) => rules.if_unwritten.ok_or(
            "accepted the output, but wrote no score.txt, and the case has no `accept_score`",
        )?,
    };
    match score / full_marks {
        credit if (credit - 1.0).abs() < 1e-9 => Ok(1.0),
        credit if (0.0..f64::INFINITY).contains(&credit) => Ok(credit),
        _ => Err(format!("gave the score {score}, but a score is a number from 0 up")),
    }
}

/// testlib's own line comes after any debug text, and before anything that it quotes.
fn verdict_line(stderr: &str) -> &str {
    let openings = ["ok", "wrong ", "FAIL", "points ", "partially correct (", "unexpected eof"];
    let is_verdict = |line: &&str| openings.iter().any(|opening| line.starts_with(opening));
    stderr.lines().find(is_verdict).unwrap_or(stderr)
}

/// The number that a text starts with, as a share of `most`.
fn share(text: &str, most: f64) -> Result<f64, String> {
    match first_number(text)? {
        // A case that is worth nothing, such as a sample, can only be passed.
        score if most == 0.0 && score >= 0.0 => Ok(1.0),
        score if (0.0..=most * (1.0 + 1e-9)).contains(&score) => {
            Ok(if score >= most * (1.0 - 1e-9) { 1.0 } else { score / most })
        }
        score => Err(format!(
            "gave the score {score}, which is not from 0 to {most}; if that is right, set the checker's `max_points`"
        )),
    }
}

fn first_number(text: &str) -> Result<f64, String> {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.parse()
        .map_err(|_| format!("gave \"{}\" where a score should be", clip(word.to_owned(), 40)))
}

#[cfg(test)]
mod tests {
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::reference::testing::{joined, seeded};

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "0", "1", "50", ".5", "-", "e999", "nan", "inf", " ", "\n", ")", "é", "ok ", "wrong answer ",
        "points ", "partially correct (",
    ];
    const PROTOCOLS: &[Protocol] =
        &[Protocol::Testlib, Protocol::Kattis, Protocol::Cms, Protocol::Simple];

    fn credit(
        protocol: Protocol,
        termination: Termination,
        output: &str,
        file: Option<&str>,
        full_marks: f64,
    ) -> Result<f64, String> {
        let feedback = |name: &str| (Some(name) == file).then(|| output.to_owned());
        let (stdout, stderr) = (output, output);
        let answer = CheckerReply {
            termination,
            stdout,
            stderr,
            feedback: &feedback,
            full_marks,
            score_rules: None,
        };
        verdict_of(protocol, &answer).map(|verdict| verdict.credit)
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn any_answer_is_an_error_or_a_credit_that_its_status_allows(
            protocol in select(PROTOCOLS), status in select(&[0, 1, 2, 3, 7, 42, 43, 127][..]),
            output in joined(PIECES, 4), file in option::of(select(&["score.txt", "score_multiplier.txt"][..])),
            full_marks in select(&[0.0, 0.5, 1.0, 100.0][..]),
        ) {
            prop_assert!(credit(protocol, Termination::Signal(status), &output, file, full_marks).is_err());
            if let Ok(credit) = credit(protocol, Termination::Exit(status), &output, file, full_marks) {
                let may_earn = match protocol {
                    Protocol::Kattis => status == 42,
                    Protocol::Testlib => matches!(status, 0 | 7) || output.contains("partially"),
                    Protocol::Cms | Protocol::Simple => status == 0,
                };
                prop_assert!((0.0..=f64::from(may_earn)).contains(&credit), "{}", credit);
            }
        }

        #[test]
        fn a_score_comes_back_as_its_share(percent in 0..=120, after in joined(PIECES, 3)) {
            let share = f64::from(percent) / 100.0;
            for (protocol, status, output, file) in [
                (Protocol::Cms, 0, format!("{share}\n{after}"), None),
                (Protocol::Kattis, 42, format!(" {share:e} {after}"), Some("score_multiplier.txt")),
                (Protocol::Kattis, 42, format!("{percent}\r\n{after}"), Some("score.txt")),
                (Protocol::Testlib, 7, format!("debug\npoints {percent} {after}"), None),
                (Protocol::Testlib, percent, format!("partially correct ({percent}) {after}"), None),
            ] {
                let found = credit(protocol, Termination::Exit(status), &output, file, 100.0);
                prop_assert_eq!(found.ok(), (percent <= 100).then_some(share), "{}", output);
            }
        }

        #[test]
        fn output_that_a_rejection_quotes_earns_nothing(quoted in joined(PIECES, 6)) {
            let output = format!("wrong answer found {quoted}");
            prop_assert_eq!(credit(Protocol::Testlib, Termination::Exit(1), &output, None, 1.0), Ok(0.0));
        }
    }
}
