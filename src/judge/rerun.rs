//! The command that runs one case again.

use std::ffi::OsString;
use std::path::Path;

use crate::text;

#[derive(Clone, Default)]
pub struct Rerun {
    /// How the user starts the grader.
    pub grader: OsString,
    /// The flags that chose the suite and its limits.
    pub flags: Vec<OsString>,
    /// The user's own command, as typed after `--`.
    pub command: Vec<OsString>,
}

impl Rerun {
    pub fn line(&self, program: Option<&Path>, problem: &str, case: Option<&str>) -> String {
        let mut words = vec![self.grader.clone(), "run".into()];
        if let Some(program) = program.map(text::relative) {
            let looks_like_a_flag = program.as_os_str().as_encoded_bytes().starts_with(b"-");
            words.push(if looks_like_a_flag {
                Path::new(".").join(program).into()
            } else {
                program.into()
            });
        }
        for (flag, value) in [("-p", Some(problem)), ("--case", case)] {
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
