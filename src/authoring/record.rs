//! Which case files `generate` wrote, so that it never replaces or removes any other.

use std::collections::{BTreeMap, HashMap};

use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use serde::{Deserialize, Serialize};

use crate::config::TomlFile;
use crate::suite::Catalog;
use crate::util::files::{self, PendingFile};
use crate::util::{digest, text};

const FILE_NAME: &str = ".generated.toml";
const FORMAT: u32 = 1;
const HEADING: &str = "# `grader generate` replaces only these files, and only while they are as it wrote them.\n# Keep this with the cases.\n";

/// The generated files of one problem.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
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

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let mut record = Self { format: FORMAT, ..Self::default() };
        if path.exists() {
            let advice =
                "Mend this record, or delete it and the generated cases to have them made again.";
            let advise = |error| anyhow!("{error:#}\n  {advice}");
            let document = TomlFile::read(&path).map_err(advise)?;
            files::ensure_known_format(&path, document.format().map_err(advise)?, FORMAT)?;
            record = document.parse().map_err(advise)?;
        }
        record.folder = folder.to_owned();

        let is_a_name = |part: Component<'_>| matches!(part, Component::Normal(_));
        record.files.retain(|name, _| Path::new(name).components().all(is_a_name));
        let paths = record.files.keys().map(|name| folder.join(name));
        record.by_real_path = paths.map(|path| (files::resolve(&path), path)).collect();
        Ok(record)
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
    pub fn write(&mut self, contents: &[(PathBuf, &[u8])]) -> io::Result<()> {
        // All are drafted before any is replaced, so that a full disk cannot split a pair.
        let drafts = contents.iter().map(|(path, content)| PendingFile::new(path, *content));
        let drafts: Vec<PendingFile> = drafts.collect::<io::Result<_>>()?;

        for (draft, (path, content)) in drafts.into_iter().zip(contents) {
            let (name, digest) = (self.key(path), digest::of_bytes(content));

            self.has_changed = true;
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
        }
        Ok(())
    }
}

/// `generate` makes no links, so a link is always someone's edit.
fn has_digest(path: &Path, digest: &str) -> bool {
    !path.is_symlink() && digest::of_file(path).is_ok_and(|found| found == digest)
}

/// Writes case files for `bless` and `check --fix`.
pub struct CaseWriter;

impl CaseWriter {
    pub fn new(_: &Catalog) -> Self {
        Self
    }

    pub fn write(&self, path: &Path, content: &[u8], _input: Option<&Path>) -> io::Result<()> {
        files::write_atomically(path, content)
    }

    pub fn save(&self) -> Result<()> {
        Ok(())
    }
}
