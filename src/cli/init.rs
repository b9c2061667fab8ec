use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use super::console::{Console, print};
use super::status::Status;
use crate::config;
use crate::suite::GIT_ATTRIBUTES;
use crate::util::{files, text};

const CONFIG: &str = include_str!("../../grader.toml");
static CASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");
static SOLUTIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/solutions");

/// Write a working starter suite with the built-in problems; nothing is ever overwritten
#[derive(clap::Args)]
pub struct InitArgs {
    /// Where to put it
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl InitArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        ensure!(!self.dir.is_file(), "{} is a file; give a folder", text::path(&self.dir));
        let cases = self.dir.join("cases");
        let mut wanted = vec![(self.dir.join(config::FILE_NAME), CONFIG.as_bytes())];
        collect(&CASES, &cases, &mut wanted);
        collect(&SOLUTIONS, &self.dir.join("solutions"), &mut wanted);

        // A file that is there already, and the same, lets an interrupted `init` be run again.
        let in_the_way: Vec<String> = wanted
            .iter()
            .filter(|(path, bytes)| files::is_taken(path) && !files::holds(path, bytes))
            .map(|(path, _)| text::path(path))
            .collect();
        if !in_the_way.is_empty() {
            bail!(
                "nothing was written, so as not to overwrite {}; give `grader init` a new folder",
                text::list(in_the_way, 4)
            );
        }
        wanted.push((cases.join(".gitattributes"), GIT_ATTRIBUTES.as_bytes()));
        wanted.retain(|(path, _)| !files::is_taken(path));
        for (path, bytes) in &wanted {
            create(path, bytes).with_context(|| format!("cannot write {}", text::path(path)))?;
        }

        if console.verbosity > crate::report::terminal::Verbosity::Quiet {
            let enter = if self.dir == Path::new(".") {
                String::new()
            } else {
                text::command_line([Path::new("cd"), &self.dir]) + " && "
            };
            print(format!(
                "Wrote {} to {}. Try it:\n  {enter}grader run\n",
                text::count(wanted.len(), "file"),
                text::path(&self.dir)
            ))?;
        }
        Ok(Status::Success)
    }
}

fn collect(folder: &'static Dir<'static>, root: &Path, files: &mut Vec<(PathBuf, &'static [u8])>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(below) => collect(below, root, files),
            DirEntry::File(file) => files.push((root.join(file.path()), file.contents())),
        }
    }
}

fn create(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut draft = files::temp_file_beside(path)?;
    draft.write_all(bytes)?;
    draft.persist_noclobber(path)?;
    Ok(())
}
