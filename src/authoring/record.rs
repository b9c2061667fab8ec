//! Which case files `generate` wrote, so that it never replaces or removes any other.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::TomlFile;
use crate::util::files::{self, ensure_known_format};
use crate::util::text;

const FILE_NAME: &str = ".generated.toml";
const FORMAT: u32 = 1;
const HEADING: &str = "# `grader generate` replaces only these files, and only while they are as it wrote them.\n# Keep this with the cases.\n";

#[derive(Serialize, Deserialize)]
struct Content {
    format: u32,
    /// Digests, by the path below the record's folder.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

pub struct Record {
    home: PathBuf,
    content: Content,
    has_changed: bool,
}

fn digest(path: &Path) -> io::Result<String> {
    Ok(files::digest(path)?.to_hex()[..32].to_owned())
}

impl Record {
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join(FILE_NAME);
        let mut content = Content { format: FORMAT, files: BTreeMap::new() };
        if path.exists() {
            let with_mend = |error| {
                anyhow::anyhow!(
                    "{error:#}\n  Mend this record, or delete it and the generated cases to have them made again."
                )
            };
            let document = TomlFile::read(&path).map_err(with_mend)?;
            ensure_known_format(&path, document.format().map_err(with_mend)?, FORMAT)?;
            content = document.parse().map_err(with_mend)?;
        }
        content.files.retain(|name, _| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        });
        Ok(Self { home: home.to_owned(), content, has_changed: false })
    }

    fn key(&self, path: &Path) -> String {
        path.strip_prefix(&self.home).unwrap_or(path).to_string_lossy().into_owned()
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.content.files.contains_key(&self.key(path))
    }

    /// Whether the file is just as `generate` left it. It leaves no links.
    pub fn owns(&self, path: &Path) -> bool {
        let recorded = self.content.files.get(&self.key(path));
        !path.is_symlink()
            && recorded.is_some_and(|recorded| digest(path).is_ok_and(|now| now == *recorded))
    }

    pub fn add(&mut self, path: &Path) -> io::Result<()> {
        let digest = digest(path)?;
        self.has_changed |=
            self.content.files.insert(self.key(path), digest.clone()) != Some(digest);
        Ok(())
    }

    pub fn forget(&mut self, path: &Path) {
        self.has_changed |= self.content.files.remove(&self.key(path)).is_some();
    }

    /// The listed files, by the name of their case.
    pub fn cases(&self) -> BTreeMap<String, Vec<PathBuf>> {
        let mut cases = BTreeMap::<_, Vec<_>>::new();
        for name in self.content.files.keys() {
            let case = Path::new(name).with_extension("").to_string_lossy().into_owned();
            cases.entry(case).or_default().push(self.home.join(name));
        }
        cases
    }

    pub fn save(&self) -> Result<()> {
        if !self.has_changed {
            return Ok(());
        }
        let (path, text) =
            (self.home.join(FILE_NAME), HEADING.to_owned() + &toml::to_string(&self.content)?);
        files::write_atomically(&path, text.as_bytes())
            .with_context(|| format!("cannot write {}", text::path(&path)))
    }
}
