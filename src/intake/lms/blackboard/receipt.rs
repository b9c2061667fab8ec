//! The text file that Blackboard adds to each attempt. Its headings are translated, so it is read by
//! its shape:
//!
//! ```text
//! Name: Ann Abel (aabel)
//! FileClassifier: Lab 1
//!
//! Files:
//!     Original filename: my sum.c
//!     Filename: Lab 1_aabel_attempt_2026-03-02-09-00-00_my20sum.c
//! ```

use regex::regex;

use crate::intake::lms::format::captured;

pub struct Receipt {
    /// The heading and value of each line before the first empty one.
    header: Vec<(String, String)>,
    /// Each file's own name, and its name in the download.
    pub files: Vec<(String, String)>,
}

impl Receipt {
    pub fn parse(text: &str) -> Self {
        let field = |line: &str| {
            let (heading, value) = line.split_once([':', '：'])?;
            Some((heading.trim().to_owned(), value.trim().to_owned()))
        };
        // Only the last block counts, since the student's own comments come before it.
        let is_in_list = |line: &&str| line.trim().is_empty() || line.starts_with(['\t', ' ']);
        let last_block = text.lines().rev().take_while(is_in_list);
        let values = Vec::from_iter(last_block.filter_map(field).map(|(_, value)| value));
        let files = values.chunks_exact(2).map(|pair| (pair[1].clone(), pair[0].clone())).collect();
        Self { header: text.lines().map_while(field).collect(), files }
    }

    /// The name and username of the student, or of each member of a group.
    pub fn people(&self) -> Vec<[&str; 2]> {
        let lines = self.header.chunk_by(|(one, _), (other, _)| one == other).enumerate();
        // Further down, one line alone may be an assignment called `Lab (1)`.
        let mut runs = lines.filter(|(index, run)| *index == 0 || run.len() > 1);
        let pattern = regex!(r"^(.*?)\s*\(([^()\s]+)\)$");
        let people = runs
            .find_map(|(_, run)| run.iter().map(|(_, value)| captured(pattern, value)).collect());
        people.unwrap_or_default()
    }

    /// Whether the first line has the name of a group, which ends `ASSIGNMENT_OWNER`.
    pub fn names_a_group(&self, owner: &str) -> bool {
        let is_only_name = self.people().len() < 2;
        is_only_name
            && self.header.first().is_some_and(|(_, name)| owner.ends_with(&format!("_{name}")))
    }

    /// The `ASSIGNMENT_` that `ASSIGNMENT_OWNER` starts with, if the receipt shows where it ends.
    pub fn prefix<'a>(&self, owner: &'a str) -> Option<&'a str> {
        let usernames = self.people().into_iter().map(|[_, username]| username);
        let names = usernames.chain(self.header.first().map(|(_, name)| name.as_str()));
        let mut by_name =
            names.filter_map(|name| owner.strip_suffix(name).filter(|rest| rest.ends_with('_')));
        let mut values = self.header.iter().skip(1).map(|(_, value)| format!("{value}_"));
        let by_title =
            || values.find(|title| owner.starts_with(title)).map(|title| &owner[..title.len()]);
        by_name.next().or_else(by_title).filter(|prefix| prefix.len() < owner.len())
    }
}
