//! The command that runs one case again.

use std::ffi::OsString;
use std::path::Path;

use serde_json::json;

use crate::config::{SandboxChoice, Settings};
use crate::model::SubmissionPath;
use crate::util::{files, text};
use crate::workspace::{SavedPath, SuiteRequest, Workspace};

pub struct ReproduceCommand {
    /// How the user starts the grader.
    grader: OsString,
    /// The flags that chose the suite and its limits.
    flags: Vec<OsString>,
    /// The user's own command, as typed after `--`.
    command: Vec<OsString>,
    /// The class, for a submission that exists only inside an archive.
    downloads: Vec<OsString>,
    works_anywhere: bool,
}

impl ReproduceCommand {
    pub fn new(request: &SuiteRequest, command: &[OsString]) -> Self {
        let flags = flags(request, request.config.as_deref(), request.cases.as_deref());
        Self {
            grader: own_name(),
            flags,
            command: command.to_vec(),
            downloads: Vec::new(),
            works_anywhere: false,
        }
    }

    /// Saved commands name everything in full, so that they work from any folder.
    pub fn for_a_class(
        workspace: &Workspace<'_>,
        request: &SuiteRequest,
        downloads: &[SavedPath],
        is_saved: bool,
    ) -> Self {
        let Workspace { config, catalog, .. } = workspace;
        let downloads = downloads.iter().map(|path| path.as_os_str().to_owned()).collect();
        let mut rerun = Self { downloads, works_anywhere: is_saved, ..Self::new(request, &[]) };
        if is_saved {
            let names_cases = config.path().is_none() || request.cases.is_some();
            rerun.flags = flags(request, config.path(), names_cases.then_some(&catalog.folder));
            if rerun.grader != "grader" {
                rerun.grader = std::env::current_exe().map_or(rerun.grader, Into::into);
            }
        }
        rerun
    }

    /// The folder that the commands must be run in, if they need one.
    pub fn folder(&self) -> Option<String> {
        let folder = std::env::current_dir().ok().filter(|_| !self.works_anywhere)?;
        Some(text::command_line([folder]))
    }

    pub fn line(
        &self,
        student: &str,
        place: Option<&SubmissionPath>,
        problem: &str,
        case: Option<&str>,
    ) -> String {
        let mut words = vec![self.grader.clone(), "run".into()];
        let is_in_an_archive = place.is_some_and(|place| !place.is_permanent);
        if is_in_an_archive {
            words[1] = "grade".into();
            words.extend(self.downloads.iter().cloned().chain(["-v".into()]));
        } else if let Some(SubmissionPath { path, .. }) = place {
            let looks_like_a_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
            words.push(Path::new(if looks_like_a_flag { "." } else { "" }).join(path).into());
        }
        let student = is_in_an_archive.then_some(student);
        for (flag, value) in [("--student", student), ("-p", Some(problem)), ("--case", case)] {
            let Some(value) = value else { continue };
            if value.starts_with('-') {
                words.push(format!("{flag}={value}").into());
            } else {
                words.extend([flag.into(), value.into()]);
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

/// The flags that repeat this request.
fn flags(request: &SuiteRequest, config: Option<&Path>, cases: Option<&Path>) -> Vec<OsString> {
    let mut words: Vec<OsString> = Vec::new();
    for (flag, path) in [("--config", config), ("--cases", cases)] {
        words.extend(path.into_iter().flat_map(|path| [flag.into(), path.into()]));
    }
    words.extend(as_flags(&request.overrides, request.sandbox));
    words
}

/// A setting with the key `a_b` becomes `--a-b`.
pub fn as_flags(settings: &Settings, sandbox: SandboxChoice) -> Vec<OsString> {
    let (mut values, mut words) = (json!(settings), Vec::new());
    if sandbox != SandboxChoice::Auto {
        values["sandbox"] = json!(sandbox);
    }
    let all = values.as_object().into_iter().flatten();
    for (key, value) in all.filter(|(_, value)| !value.is_null()) {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        words.extend([format!("--{}", key.replace('_', "-")).into(), value.into()]);
    }
    words
}

/// `grader` if that finds this very file, else the path that it was started by.
fn own_name() -> OsString {
    let on_path = files::find_on_path("grader").map(|path| files::resolve(&path));
    match std::env::args_os().next() {
        Some(typed) if on_path != std::env::current_exe().ok() => typed,
        _ => "grader".into(),
    }
}
