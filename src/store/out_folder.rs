//! The layout of the `--out` folder, and its lock.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::results_file::read_results;
use crate::model::Results;
use crate::util::{files, text};

pub const RESULTS: &str = "results.json";
pub const GRADES: &str = "grades.csv";
pub const HTML_REPORT: &str = "report.html";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const OUTDATED_GRADEBOOK: &str = "gradebook.outdated.csv";
const FEEDBACK: &str = "feedback";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const INPUTS: &str = "inputs.toml";
/// Staff's own files, of which the first that exists counts.
const ADJUSTMENTS: [&str; 2] = ["adjustments.csv", "adjustments.xlsx"];
pub const SOURCES: &str = "sources";
/// In `sources/`.
pub const SOURCE_INDEX: &str = "info.csv";
pub const HISTORY: &str = "history";
pub const MANIFEST: &str = ".grader-files.json";
/// Also marks the folder as the grader's.
const LOCK: &str = ".grader-lock";
/// What each run may replace.
const REPLACED: [&str; 9] = [
    INPUTS,
    FEEDBACK_ZIP,
    RESULTS,
    GRADES,
    HTML_REPORT,
    GRADEBOOK,
    OUTDATED_GRADEBOOK,
    FEEDBACK,
    SOURCES,
];

pub struct OutFolder {
    pub path: PathBuf,
}

impl OutFolder {
    pub fn at(path: &Path) -> Self {
        Self { path: files::resolve(path) }
    }

    /// Fails if writing here would harm one of the `inputs` or someone else's files. It writes nothing.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        let shown = text::path(&self.path);
        ensure!(!self.path.is_file(), "--out {shown} is a file; give a folder");
        let replaced = REPLACED.map(|name| self.path.join(name));
        for input in inputs {
            let real = files::resolve(input);
            ensure!(
                real != self.path && !replaced.iter().any(|path| real.starts_with(path)),
                "--out {shown} would write over or into {}; give another folder, or a copy of that input",
                text::path(input)
            );
        }
        let is_ours = self.path.join(LOCK).exists() || self.results()?.is_some();
        if let Some(foreign) = replaced.iter().find(|path| !is_ours && path.exists()) {
            bail!(
                "--out {shown} would replace {}, which the grader did not write; give another folder",
                text::path(foreign)
            );
        }
        files::check_writable(&self.path.join(LOCK))
            .with_context(|| format!("cannot write to --out {shown}"))
    }

    /// All that the grader keeps here, or nothing if this is some other folder.
    pub fn contents(&self) -> Vec<PathBuf> {
        let has = |name| self.path.join(name).exists();
        let is_ours = has(LOCK) || (has(RESULTS) && has(FEEDBACK));
        let names = REPLACED.into_iter().chain(ADJUSTMENTS).chain([HISTORY, MANIFEST, LOCK]);
        names.filter(|name| is_ours && has(name)).map(|name| self.path.join(name)).collect()
    }

    pub fn results(&self) -> Result<Option<Results>> {
        let path = self.path.join(RESULTS);
        path.exists().then(|| read_results(&path)).transpose()
    }

    /// The file of adjustments here. It need not exist.
    pub fn adjustments(&self) -> Result<PathBuf> {
        let [csv, workbook] = ADJUSTMENTS.map(|name| self.path.join(name));
        ensure!(
            !(csv.exists() && workbook.exists()),
            "both {} and {} exist, so one of them would not count; remove one, or name one with --adjust",
            text::path(&csv),
            text::path(&workbook)
        );
        Ok(if workbook.exists() { workbook } else { csv })
    }

    pub fn sources_of(&self, student: &str) -> PathBuf {
        self.path.join(SOURCES).join(files::safe_name(student))
    }

    pub fn feedback_of(&self, student: &str) -> PathBuf {
        self.path.join(FEEDBACK).join(files::safe_name(student) + ".txt")
    }

    /// Creates the folder, and waits for any other grader that is writing here. The lock lasts as
    /// long as the file is open.
    pub fn lock(&self) -> Result<File> {
        let path = self.path.join(LOCK);
        let lock = || {
            fs::create_dir_all(&self.path)?;
            let file = File::options().create(true).append(true).open(&path)?;
            // Some network file systems have no locks. Each file is still replaced whole.
            let has_no_locks = |error: &io::Error| {
                error.kind() == ErrorKind::Unsupported || error.raw_os_error() == Some(libc::ENOLCK)
            };
            file.lock().err().filter(|error| !has_no_locks(error)).map_or(Ok(file), Err)
        };
        lock().with_context(|| format!("cannot lock {}", text::path(&path)))
    }
}

/// The results file in an `--out` folder. Any other path is taken to be the file itself.
pub fn find_results(path: &Path) -> Result<PathBuf> {
    let file = if path.is_dir() { path.join(RESULTS) } else { return Ok(path.to_owned()) };
    ensure!(
        file.try_exists().unwrap_or(true),
        "{} holds no {RESULTS}; give the folder that --out wrote, or a file that --json did",
        text::path(path)
    );
    Ok(file)
}
