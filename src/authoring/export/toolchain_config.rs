//! What a kit needs to build and run programs as the suite does: `[languages]`, `[sandbox]` and
//! `[build]`, and the files that they name.

use std::path::{Component, Path};

use anyhow::{Result, bail, ensure};
use toml::{Table, Value};

use super::kit::{CASES, Kit};
use super::settings::{table, unless_empty};

use crate::build::expand;
use crate::config::Config;
use crate::suite::is_in_a_hidden_folder;
use crate::util::{files, text};

const BUILD_KEYS: [&str; 2] = ["time", "memory"];
const SANDBOX_KEYS: [&str; 2] = ["processes", "scratch"];

fn allowed(written: Option<&Value>, known: [&str; 2]) -> Table {
    let mut keys = written.and_then(Value::as_table).cloned().unwrap_or_default();
    keys.retain(|key, _| known.contains(&key));
    keys
}

/// The path below the config's folder, if it is there.
fn inside<'a>(path: &'a Path, config: &Config) -> Option<&'a Path> {
    let below = path.strip_prefix(&config.root).ok();
    below.filter(|below| !below.components().any(|part| part == Component::ParentDir))
}

impl Kit<'_> {
    /// Returns sections of the config, in the order that they must keep.
    pub(super) fn add_toolchain_config(&mut self) -> Result<Vec<Table>> {
        let config = &self.workspace.config;
        let written = config.as_written()?;
        let mut readable = Vec::new();
        for path in &config.readable {
            let (below, real) = (inside(path, config), files::resolve(path));
            match below {
                Some(below) => self.add_readable(path, below)?,
                None => self.warnings.push(format!(
                    "[sandbox] read names {}, outside the suite, so the kit works only where that exists; move it beside the config to have it copied",
                    text::path(&real)
                )),
            }
            if below.is_none_or(|below| self.files.contains_key(below)) {
                readable.push(below.unwrap_or(&real).to_string_lossy().into_owned());
            }
        }
        let mut sandbox = allowed(written.get("sandbox"), SANDBOX_KEYS);
        sandbox.extend(table([("read", unless_empty(readable))]));
        let mut sections =
            vec![("sandbox", sandbox), ("build", allowed(written.get("build"), BUILD_KEYS))];

        // Where two languages claim an ending, the order of their tables decides.
        for language in Vec::from_iter(config.languages.iter()).into_iter().rev() {
            let own = written.get("languages").and_then(|all| all.get(&language.id));
            let Some(own) = own else { continue };
            // The table is copied whole, since every key that it may hold can change a verdict.
            sections.push(("languages", Table::from_iter([(language.id.clone(), own.clone())])));
            let tools = [language.compile.tool(), language.run.tool()].into_iter().flatten();
            let read = language.read.iter().map(String::as_str);
            let named = tools.filter(|tool| tool.contains('/')).chain(read);
            for path in named.flat_map(|pattern| expand(&config.root.join(pattern))) {
                if let Some(below) = inside(&path, config).filter(|_| path.exists()) {
                    self.add_readable(&path, below)?;
                }
            }
        }
        sections.retain(|(_, keys)| !keys.is_empty());
        Ok(sections.into_iter().map(|(name, keys)| table([(name, Some(keys.into()))])).collect())
    }

    /// Copies a file or folder that programs may read to the same place in the kit.
    fn add_readable(&mut self, path: &Path, below: &Path) -> Result<()> {
        let (shown, named) = (text::path(path), &self.workspace.config.readable);
        let fix = "move what programs need to a folder of its own beside the config, and name that in `read`";
        let (root, mut omitted, mut hidden) = (&self.workspace.config.root, Vec::new(), Vec::new());
        self.copy(path, below, |secrets, file| {
            let is_named = file == path || named.iter().any(|named| named == file);
            if !is_named && file.file_name().is_some_and(files::is_ignored_name) {
                omitted.push(text::path(file));
                return Ok(false);
            }
            let real = files::resolve(file);
            let own = [file, &real].map(|path| path.strip_prefix(root).unwrap_or(Path::new("")));
            if !secrets.is_among_cases(&real) && own.into_iter().any(is_in_a_hidden_folder) {
                hidden.push(text::path(file));
                return Ok(false);
            }
            let Some(secret) = secrets.in_a_readable_path(file) else { return Ok(true) };
            let file = text::path(file);
            bail!("programs may read {shown}, so the kit needs it, but {file} is {secret}; {fix}")
        })?;
        ensure!(!below.starts_with(CASES), "the kit keeps its cases where {shown} would go; {fix}");
        self.warnings.push(format!("the kit holds a copy of {shown}, since programs may read it"));
        if !hidden.is_empty() {
            let hidden = text::list(hidden, 12);
            self.warnings
                .push(format!("the kit leaves out what is below secret/ or hidden/: {hidden}"));
        }
        if !omitted.is_empty() {
            self.warnings.push(format!(
                "the kit leaves out hidden and backup files: {}; name any that programs need in [sandbox] read",
                text::list(omitted, 12)
            ));
        }
        Ok(())
    }
}
