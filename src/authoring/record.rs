//! Which case files `generate` wrote, so that it never replaces or removes any other.
//!
//! A file's new digest is appended to a journal before the file is replaced, and the journal is
//! folded into `.generated.toml` at the end. So a kill at any moment leaves every file known.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::config::TomlFile;
use crate::suite::Catalog;
use crate::util::files::{self, PendingFile};
use crate::util::{digest, text};

const FILE_NAME: &str = ".generated.toml";
/// Each line is a digest, a space and a file's name.
const JOURNAL_NAME: &str = ".generated.journal";
const FORMAT: u32 = 1;
const HEADING: &str = "# `grader generate` replaces only these files, and only while they are as it wrote them.\n# Keep this with the cases.\n";

/// A file's path, and the content that it is to have.
pub type NewFile<'a> = (PathBuf, Box<dyn Read + 'a>);

/// The generated files of one problem.
#[derive(Default, Serialize, Deserialize)]
pub struct GeneratedFiles {
    format: u32,
    /// Digests, by the path below `folder`.
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(skip)]
    folder: PathBuf,
    /// The listed files by their real paths, since other cases may link to them.
    #[serde(skip)]
    by_real_path: HashMap<PathBuf, PathBuf>,
    #[serde(skip)]
    has_changed: bool,
}

impl GeneratedFiles {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let mut record = Self { format: FORMAT, ..Self::default() };
        if path.exists() {
            let advice =
                "Fix this record, or delete it and the generated cases to have them made again.";
            let advise = |error| anyhow!("{error:#}\n  {advice}");
            let document = TomlFile::read(&path).map_err(advise)?;
            files::ensure_known_format(&path, document.format().map_err(advise)?, FORMAT)?;
            record = document.parse().map_err(advise)?;
        }
        record.folder = folder.to_owned();
        record.replay_journal()?;
        let is_a_name = |part: Component<'_>| matches!(part, Component::Normal(_));
        record.files.retain(|name, _| Path::new(name).components().all(is_a_name));
        let paths = record.files.keys().map(|name| folder.join(name));
        record.by_real_path = paths.map(|path| (files::resolve(&path), path)).collect();
        Ok(record)
    }

    /// Takes over the writes that a killed run finished. For the others, the old digest stays.
    fn replay_journal(&mut self) -> Result<()> {
        let path = self.folder.join(JOURNAL_NAME);
        if path.is_file() {
            let unreadable = || format!("cannot read {}", text::path(&path));
            let journal = fs::read(&path).with_context(unreadable)?;
            let journal = String::from_utf8_lossy(&journal);
            for (digest, name) in journal.lines().filter_map(|line| line.split_once(' ')) {
                if has_digest(&self.folder.join(name), digest) {
                    self.files.insert(name.to_owned(), digest.to_owned());
                }
            }
            self.has_changed = true;
        }
        Ok(())
    }

    fn key(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().into_owned()
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.files.contains_key(&self.key(path))
    }

    /// Whether the file is listed, and nobody has edited it.
    pub fn owns(&self, path: &Path) -> bool {
        self.files.get(&self.key(path)).is_some_and(|digest| has_digest(path, digest))
    }

    /// The unedited generated file that `path` is, or links to.
    pub fn find(&self, path: &Path) -> Option<&PathBuf> {
        self.by_real_path.get(&files::resolve(path)).filter(|listed| self.owns(listed))
    }

    /// Writes the files and lists them.
    pub fn write(&mut self, contents: Vec<NewFile<'_>>) -> io::Result<()> {
        // All are drafted before any is replaced, so that a full disk cannot split a pair.
        let draft = |(path, content): NewFile<'_>| Ok((PendingFile::new(&path, content)?, path));
        let drafts = contents.into_iter().map(draft).collect::<io::Result<Vec<_>>>()?;
        let journal_path = self.folder.join(JOURNAL_NAME);
        for (draft, path) in drafts {
            let (name, digest) = (self.key(&path), digest::of_reader(draft.content()?)?);
            let mut journal = File::options().create(true).append(true).open(&journal_path)?;
            self.has_changed = true;
            // The line break comes first, in case the line before was cut short.
            journal.write_all(format!("\n{digest} {name}").as_bytes())?;
            draft.publish()?;
            self.files.insert(name, digest);
        }
        Ok(())
    }

    pub fn forget(&mut self, path: &Path) {
        self.has_changed |= self.files.remove(&self.key(path)).is_some();
    }

    /// The listed files, by the name of their case.
    pub fn cases(&self) -> BTreeMap<String, Vec<PathBuf>> {
        let mut cases = BTreeMap::<_, Vec<_>>::new();
        for name in self.files.keys() {
            let case = Path::new(name).with_extension("").to_string_lossy().into_owned();
            cases.entry(case).or_default().push(self.folder.join(name));
        }
        cases
    }

    pub fn save(&self) -> Result<()> {
        if self.has_changed {
            let path = self.folder.join(FILE_NAME);
            let content = HEADING.to_owned() + &toml::to_string(self)?;
            files::write_atomically(&path, content.as_bytes())
                .with_context(|| format!("cannot write {}", text::path(&path)))?;
            // There may be no journal, and one that stays is only replayed again.
            let _ = fs::remove_file(self.folder.join(JOURNAL_NAME));
        }
        Ok(())
    }
}

/// `generate` makes no links, so a link is always someone's edit.
fn has_digest(path: &Path, digest: &str) -> bool {
    !path.is_symlink() && digest::of_file(path).is_ok_and(|found| found == digest)
}

/// Writes case files for `bless` and `check --fix`, so that `generate` sees no hand edit in them.
pub struct CaseWriter(Mutex<Vec<GeneratedFiles>>);

impl CaseWriter {
    /// Reads every problem's record, since a case may link to another problem's file. A record
    /// that cannot be read is left for `generate` and `check` to report.
    pub fn new(catalog: &Catalog) -> Self {
        let records =
            catalog.problems.iter().flat_map(|info| GeneratedFiles::read(info.cases_folder()));
        Self(Mutex::new(records.collect()))
    }

    /// The file counts as generated if it did before, or is the output for a generated `input`.
    pub fn write(&self, path: &Path, content: impl Read, input: Option<&Path>) -> io::Result<()> {
        for record in self.0.lock().iter_mut() {
            let adopted = input.filter(|input| record.owns(input)).map(|_| path.to_owned());
            if let Some(listed) = record.find(path).cloned().or(adopted) {
                return record.write(vec![(listed, Box::new(content))]);
            }
        }
        files::write_atomically(path, content)
    }

    pub fn save(&self) -> Result<()> {
        self.0.lock().iter().try_for_each(GeneratedFiles::save)
    }
}
