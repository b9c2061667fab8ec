//! The folder that `--out` fills: results, grades, a web page, feedback, sources and the gradebook.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::detect::Detector;
use crate::gradebook::Gradebook;
use crate::model::{Place, Results, Submission};
use crate::report::{self, Style};
use crate::util::{files, text};

pub const RESULTS: &str = "results.json";
const GRADES: &str = "grades.csv";
const PAGE: &str = "report.html";
const GRADEBOOK: &str = "gradebook.csv";
const OUTDATED_GRADEBOOK: &str = "gradebook.outdated.csv";
const FEEDBACK: &str = "feedback";
const SOURCES: &str = "sources";
/// Also marks the folder as the grader's.
const LOCK: &str = ".grader-lock";

#[derive(clap::Args)]
#[command(next_help_heading = "For a class")]
pub struct OutFlags {
    /// Write results, grades, a web page and feedback to this folder; `grade` adds the sources
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// A Canvas export, Moodle worksheet or roster, of which a filled copy goes to --out
    #[arg(long, value_name = "FILE", requires = "out")]
    pub gradebook: Option<PathBuf>,
    /// The gradebook's column to fill
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The gradebook's column of student ids [default: found from its headings and the ids]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    id_column: Option<String>,
    /// Replace a different mark that is in the gradebook already
    #[arg(long, requires = "gradebook")]
    overwrite: bool,
}

pub struct Out {
    folder: PathBuf,
    gradebook: Option<Gradebook>,
    overwrite: bool,
}

impl OutFlags {
    /// Finds what would go wrong before the work starts. `inputs` must all be left as they are.
    pub fn check(&self, inputs: &[PathBuf], is_partial: bool) -> Result<Option<Out>> {
        let Some(folder) = &self.out else { return Ok(None) };
        ensure!(!folder.is_file(), "--out {} is a file; give a folder", text::path(folder));
        ensure!(
            !(is_partial && self.gradebook.is_some()),
            "these results would be partial, and partial results never fill a gradebook; grade every case and student, or drop --gradebook"
        );
        let read = |path: &PathBuf| {
            Gradebook::read(path, self.column.as_deref(), self.id_column.as_deref())
        };
        let out = Out {
            folder: files::resolve(folder),
            gradebook: self.gradebook.as_ref().map(read).transpose()?,
            overwrite: self.overwrite,
        };

        let shown = text::path(folder);
        let ours = [RESULTS, GRADES, PAGE, GRADEBOOK, OUTDATED_GRADEBOOK, FEEDBACK, SOURCES]
            .map(|name| out.folder.join(name));
        for input in inputs.iter().chain(&self.gradebook) {
            let real = files::resolve(input);
            let is_in_the_way =
                real == out.folder || ours.iter().any(|ours| real.starts_with(ours));
            ensure!(
                !is_in_the_way,
                "--out {shown} would write over or into {}; give another folder, or a copy of that input",
                text::path(input)
            );
        }
        let earlier = out.earlier()?;
        let is_ours = earlier.is_some() || out.folder.join(LOCK).exists();
        if let Some(foreign) = ours.iter().find(|path| !is_ours && path.exists()) {
            bail!(
                "--out {shown} would replace {}, which the grader did not write; give another folder",
                text::path(foreign)
            );
        }
        ensure!(
            !(is_partial && earlier.is_some_and(|earlier| !earlier.partial)),
            "{shown} holds complete results, which these partial ones would replace; give another folder, or drop --out"
        );
        files::temp_file_beside(&out.folder.join(LOCK))
            .with_context(|| format!("cannot write to --out {shown}"))?;
        Ok(Some(out))
    }
}

impl Out {
    /// Unchecked, so only for working out paths.
    pub fn at(folder: &Path) -> Self {
        Self { folder: files::resolve(folder), gradebook: None, overwrite: false }
    }

    /// Points the submission's rerun commands at its copy in here, and returns what to copy where.
    pub fn adopt(&self, submission: &mut Submission) -> Vec<(PathBuf, PathBuf)> {
        let mut uploads: Vec<PathBuf> = Vec::new();
        for place in &submission.places {
            if !uploads.contains(&place.path) {
                uploads.push(place.path.clone());
            }
        }
        let folder = self.sources_of(&submission.student.id);
        let target = |number: usize| {
            if uploads.len() == 1 {
                folder.clone()
            } else {
                folder.join(format!("upload {number}"))
            }
        };
        let copies: Vec<_> = uploads.iter().cloned().zip((1..).map(target)).collect();
        for place in &mut submission.places {
            if let Some((_, copy)) = copies.iter().find(|(upload, _)| *upload == place.path) {
                *place = Place { path: copy.clone(), is_lasting: true };
            }
        }
        copies
    }

    /// Makes a student's folder of sources hold just these uploads. Call it with the lock held.
    pub fn copy_sources(
        &self,
        id: &str,
        copies: &[(PathBuf, PathBuf)],
        detector: &Detector<'_>,
    ) -> Result<()> {
        let folder = self.sources_of(id);
        let files_of = |(upload, copy): &(PathBuf, PathBuf)| -> Vec<_> {
            detector
                .files_of(upload)
                .into_iter()
                .map(|(file, inside)| (copy.join(inside), file))
                .collect()
        };
        let mut wanted: HashMap<PathBuf, PathBuf> = copies.iter().flat_map(files_of).collect();
        // A grader started in this folder would obey a student's own config.
        wanted.retain(|copy, _| !copy.ends_with(crate::config::FILE_NAME));
        let copy = || {
            fs::create_dir_all(&folder)?;
            for entry in WalkDir::new(&folder).min_depth(1).contents_first(true) {
                let entry = entry?;
                if entry.file_type().is_dir() {
                    // This fails, as it should, for a folder that still holds something.
                    let _ = fs::remove_dir(entry.path());
                } else if !wanted.contains_key(entry.path()) || entry.path_is_symlink() {
                    fs::remove_file(entry.path())?;
                }
            }
            // A file that cannot be read has been reported as the student's `UNCLEAR`.
            let readable = wanted.iter().filter(|(_, original)| File::open(original).is_ok());
            for (copy, original) in readable
                .filter(|(copy, original)| !files::have_same_bytes(copy, original).unwrap_or(false))
            {
                files::write_atomically(copy, File::open(original)?)?;
            }
            std::io::Result::Ok(())
        };
        copy().with_context(|| format!("cannot write {}", text::path(&folder)))
    }

    pub fn has_sources(&self) -> bool {
        self.folder.join(SOURCES).exists()
    }

    pub fn holds(&self, results: &Path) -> bool {
        files::resolve(results) == self.folder.join(RESULTS)
    }

    fn sources_of(&self, id: &str) -> PathBuf {
        self.folder.join(SOURCES).join(files::safe_name(id))
    }

    fn feedback_of(&self, id: &str) -> PathBuf {
        self.folder.join(FEEDBACK).join(files::safe_name(id) + ".txt")
    }

    /// Waits for any other grader that is writing here. The lock lasts as long as the file is open.
    pub fn lock(&self) -> Result<File> {
        let path = self.folder.join(LOCK);
        let lock = || {
            let file = File::options().create(true).append(true).open(&path)?;
            match file.lock() {
                // Some network file systems have no locks. Each file is still replaced whole.
                Err(error)
                    if error.kind() == std::io::ErrorKind::Unsupported
                        || error.raw_os_error() == Some(libc::ENOLCK) =>
                {
                    Ok(file)
                }
                outcome => outcome.map(|()| file),
            }
        };
        lock().with_context(|| format!("cannot lock {}", text::path(&path)))
    }

    pub fn earlier(&self) -> Result<Option<Results>> {
        Some(self.folder.join(RESULTS))
            .filter(|path| path.exists())
            .map(|path| Results::read(&path))
            .transpose()
    }

    /// Call it with the lock held. It adds to `account` what staff should hear, even if it fails.
    pub fn write(
        &self,
        results: &Results,
        earlier: Option<&Results>,
        account: &mut String,
    ) -> Result<()> {
        let write = |path: PathBuf, bytes: &[u8]| {
            files::update(&path, bytes)
                .with_context(|| format!("cannot write {}", text::path(&path)))
        };
        let changes = earlier.map(|earlier| results.changes_since(earlier));
        let filled = self.gradebook.as_ref().map(|gradebook| {
            ensure!(
                !results.partial,
                "these results are partial, and partial results never fill a gradebook"
            );
            gradebook.fill(results, self.overwrite)
        });
        let is_unchanged = changes.as_ref().is_some_and(Vec::is_empty);
        if !matches!(filled, Some(Ok(_))) && !is_unchanged && self.folder.join(GRADEBOOK).exists() {
            // Uploading it now would give wrong grades, but it may hold someone's edits.
            fs::rename(self.folder.join(GRADEBOOK), self.folder.join(OUTDATED_GRADEBOOK))?;
            *account += &format!(
                "The earlier {GRADEBOOK} has the old scores, and is now {OUTDATED_GRADEBOOK}.\n"
            );
        }
        if let Some(Ok(filled)) = &filled {
            write(self.folder.join(GRADEBOOK), &filled.bytes)?;
        }
        for submission in &results.submissions {
            write(
                self.feedback_of(&submission.student.id),
                report::feedback::render(results, submission, Style::PLAIN).as_bytes(),
            )?;
        }
        let present: HashSet<&str> =
            results.submissions.iter().map(|one| one.student.id.as_str()).collect();
        for gone in earlier
            .iter()
            .flat_map(|earlier| &earlier.submissions)
            .filter(|one| !present.contains(one.student.id.as_str()))
        {
            // Either may be missing already.
            let _ = fs::remove_file(self.feedback_of(&gone.student.id));
            let _ = fs::remove_dir_all(self.sources_of(&gone.student.id));
        }
        write(self.folder.join(GRADES), &report::csv::render(results)?)?;
        write(self.folder.join(PAGE), &report::html::render(results)?)?;
        // Last, so that after a crash the next run still tells whose score changed.
        write(self.folder.join(RESULTS), &report::json::render(results)?)?;

        *account += &match changes {
            Some(changes) if changes.is_empty() => {
                "No score changed since the last run.\n".to_owned()
            }
            Some(changes) => format!(
                "{} changed since the last run:\n  {}\n",
                text::count(changes.len(), "score"),
                changes.join("\n  ")
            ),
            None => String::new(),
        };
        let forgotten =
            earlier.map(|earlier| results.downloads_forgotten_since(earlier)).unwrap_or_default();
        if !forgotten.is_empty() && !is_unchanged {
            *account += &format!(
                "The last run also read {}. If that was left out by mistake, name it and grade again.\n",
                text::list(forgotten.iter().map(text::visible), 4)
            );
        }
        *account += &format!("Wrote {}; open {PAGE} there.\n", text::path(&self.folder));
        if let Some(filled) = filled {
            *account += &filled?.account;
            *account +=
                &format!("The filled gradebook is {}.\n", text::path(self.folder.join(GRADEBOOK)));
        }
        Ok(())
    }
}
