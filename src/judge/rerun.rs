//! The command that runs one case again.

use std::ffi::OsString;
use std::path::Path;

use crate::model::Place;
use crate::util::text;

#[derive(Clone, Default)]
pub struct RerunCommand {
    /// How the user starts the grader.
    pub grader: OsString,
    /// The flags that chose the suite and its limits.
    pub flags: Vec<OsString>,
    /// The user's own command, as typed after `--`.
    pub command: Vec<OsString>,
    /// The class, for a submission that exists only inside an archive.
    pub downloads: Vec<OsString>,
}

impl RerunCommand {
    pub fn line(
        &self,
        student: &str,
        place: Option<&Place>,
        problem: &str,
        case: Option<&str>,
    ) -> String {
        let mut words = vec![self.grader.clone(), "run".into()];
        let is_in_an_archive = place.is_some_and(|place| !place.is_lasting);
        if is_in_an_archive {
            words[1] = "grade".into();
            words.extend(self.downloads.iter().cloned().chain(["-v".into()]));
        } else if let Some(Place { path, .. }) = place {
            let looks_like_a_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
            words.push(if looks_like_a_flag {
                Path::new(".").join(path).into()
            } else {
                path.into()
            });
        }
        for (flag, value) in [
            ("--student", is_in_an_archive.then_some(student)),
            ("-p", Some(problem)),
            ("--case", case),
        ] {
            match value {
                Some(value) if value.starts_with('-') => {
                    words.push(format!("{flag}={value}").into())
                }
                Some(value) => words.extend([flag.into(), value.into()]),
                None => {}
            }
        }
        words.extend(self.flags.iter().cloned());
        if !self.command.is_empty() {
            words.push("--".into());
            words.extend(self.command.iter().cloned());
        }
        text::command_line(words)
    }
}
