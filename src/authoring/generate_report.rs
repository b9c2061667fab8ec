//! What `generate` did, in words.

use super::generate::{Generated, Made};
use crate::report::Style;
use crate::report::terminal::Verbosity;
use crate::suite::Problem;
use crate::util::text;

/// How many failures are shown in full without -v.
const SHOWN_IN_FULL: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    up_to_date: usize,
    pub new: usize,
    pub changed: usize,
    pub obsolete: usize,
    pub blocked: usize,
    pub failed: usize,
}

pub struct Account {
    pub tally: Tally,
    is_dry: bool,
    verbosity: Verbosity,
    style: Style,
    text: String,
}

impl Account {
    pub fn new(is_dry: bool, verbosity: Verbosity, style: Style) -> Self {
        Self { tally: Tally::default(), is_dry, verbosity, style, text: String::new() }
    }

    /// For a new case, a changed one and an obsolete one.
    fn words(&self) -> [&'static str; 3] {
        if self.is_dry {
            ["missing", "stale", "obsolete"]
        } else {
            ["written", "replaced", "removed"]
        }
    }

    pub fn add(&mut self, problem: &Problem, generated: &Generated) {
        let id = text::visible(&problem.info.id);
        let cases = match generated {
            Ok(cases) => cases,
            Err(setback) => {
                self.tally.failed += problem.cases.len();
                self.text +=
                    &format!("{} {id}: {}", self.style.bold("failed"), setback.render(self.style));
                return;
            }
        };
        let [new, changed, obsolete] = self.words();
        let new = if self.is_dry { new } else { "wrote" };
        for (name, made) in cases {
            let tally = &mut self.tally;
            let (count, word, rest) = match made {
                Made::UpToDate => (&mut tally.up_to_date, "", None),
                Made::New => (&mut tally.new, new, None),
                Made::Changed { needs_blessing } => {
                    let mend = "its .err or .expected/ is for the old input; `grader bless --overwrite` renews it\n";
                    (&mut tally.changed, changed, needs_blessing.then(|| mend.to_owned()))
                }
                Made::Obsolete => (&mut tally.obsolete, obsolete, None),
                Made::Blocked { path, was_edited } => {
                    let cause = if *was_edited {
                        "was edited after it was generated"
                    } else {
                        "differs, and was not generated"
                    };
                    (
                        &mut tally.blocked,
                        "left alone",
                        Some(format!(
                            "{} {cause}; delete the case to have it made, or rename the entry\n",
                            text::path(path)
                        )),
                    )
                }
                Made::Failed(setback) => {
                    let mut account = setback.render(self.style);
                    if tally.failed >= SHOWN_IN_FULL && self.verbosity != Verbosity::Verbose {
                        account.truncate(account.find('\n').map_or(0, |end| end + 1));
                    }
                    (&mut tally.failed, "failed", Some(account))
                }
            };
            *count += 1;
            if !word.is_empty() && (rest.is_some() || self.verbosity > Verbosity::Quiet) {
                let rest = rest.map_or("\n".to_owned(), |rest| format!(": {rest}"));
                self.text +=
                    &format!("{} {id} {}{rest}", self.style.bold(word), text::visible(name));
            }
        }
    }

    pub fn finish(self) -> String {
        let Tally { up_to_date, new, changed, obsolete, blocked, failed } = self.tally;
        let words = self.words();
        let parts = [
            (up_to_date, "up to date"),
            (new, words[0]),
            (changed, words[1]),
            (obsolete, words[2]),
            (blocked, "left alone"),
            (failed, "failed"),
        ];
        let mend = if self.is_dry && new + changed + obsolete > 0 {
            " `grader generate` brings them up to date."
        } else {
            ""
        };
        format!("{}{}.{mend}\n", self.text, text::breakdown("generated case", &parts))
    }
}
