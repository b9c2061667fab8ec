use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use super::console::{Console, print};
use super::status::Status;
use crate::authoring::{create_new, embedded_files};
use crate::config;
use crate::report::terminal::Verbosity;
use crate::suite::GIT_ATTRIBUTES;
use crate::util::{files, text};

const CONFIG: &str = include_str!("../../grader.toml");
static CASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");
static SOLUTIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/solutions");

/// Write a large example suite, with the two built-in problems
#[derive(clap::Args)]
pub struct InitArgs {
    /// Where to put it
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl InitArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        ensure!(!self.dir.is_file(), "{} is a file; give a folder", text::path(&self.dir));
        let missing = missing_files(&self.dir)?;
        for (path, bytes) in &missing {
            create_new(path, bytes)
                .with_context(|| format!("cannot write {}", text::path(path)))?;
        }
        if console.verbosity > Verbosity::Quiet {
            print(summary(&self.dir, missing.len()))?;
        }
        Ok(Status::Success)
    }
}

/// The starter suite's files that `dir` lacks. Fails if a different file has one of their names.
fn missing_files(dir: &Path) -> Result<Vec<(PathBuf, &'static [u8])>> {
    let mut wanted = vec![(dir.join(config::FILE_NAME), CONFIG.as_bytes())];
    for (name, folder) in [("cases", &CASES), ("solutions", &SOLUTIONS)] {
        let all = embedded_files(folder).into_iter();
        wanted.extend(all.map(|file| (dir.join(name).join(file.path()), file.contents())));
    }
    // A file that is there already, and the same, lets an interrupted `init` be run again.
    wanted.retain(|(path, bytes)| !files::has_content(path, bytes));
    let taken = wanted.iter().map(|(path, _)| path).filter(|path| files::is_taken(path));
    let taken = text::list(taken.map(text::path), 4);
    let fix = "give `grader init` a new folder";
    ensure!(taken.is_empty(), "nothing was written, so as not to overwrite {taken}; {fix}");
    wanted.push((dir.join("cases/.gitattributes"), GIT_ATTRIBUTES.as_bytes()));
    wanted.retain(|(path, _)| !files::is_taken(path));
    Ok(wanted)
}

fn summary(dir: &Path, written: usize) -> String {
    let cd = text::command_line([Path::new("cd"), dir]) + " && ";
    let cd = if dir == Path::new(".") { "" } else { &cd };
    let (written, dir) = (text::count(written, "file"), text::path(dir));
    format!("Wrote {written} to {dir}. Try it:\n  {cd}grader run\n")
}
