//! What a kit needs to build and run programs as the suite does: `[languages]`, `[sandbox]` and
//! `[build]`, and the files that they name.

use std::path::{Component, Path};

use anyhow::{Result, anyhow, ensure};
use toml::{Table, Value};

use super::secrets::Secrets;
use super::settings::{table, unless_empty};
use super::{CASES, Kit};
use crate::build::expand;
use crate::config::Config;
use crate::util::{files, text};

const BUILD_KEYS: &str = "time memory";
const SANDBOX_KEYS: &str = "processes scratch";

fn allowed(written: Option<&Value>, known: &str) -> Table {
    let mut keys = written.and_then(Value::as_table).cloned().unwrap_or_default();
    keys.retain(|key, _| known.split_whitespace().any(|known| known == key));
    keys
}

/// The path below the config's folder, if it is there.
fn inside<'a>(path: &'a Path, config: &Config) -> Option<&'a Path> {
    let below = path.strip_prefix(&config.root).ok();
    below.filter(|below| !below.components().any(|part| part == Component::ParentDir))
}

impl Kit {
    /// Returns sections of the config, in the order that they must keep.
    pub(super) fn add_toolchain_config(
        &mut self,
        config: &Config,
        secrets: &Secrets,
    ) -> Result<Vec<Table>> {
        let written = config.as_written()?;
        let mut readable = Vec::new();
        for path in &config.readable {
            let place = match inside(path, config) {
                Some(below) => {
                    self.add_readable(path, below, config, secrets)?;
                    below.to_owned()
                }
                None => {
                    let real = files::resolve(path);
                    self.warnings.push(format!(
                        "[sandbox] read names {}, outside the suite, so the kit works only where that exists; move it beside the config to have it copied",
                        text::path(&real)
                    ));
                    real
                }
            };
            readable.push(place.to_string_lossy().into_owned());
        }
        let mut sandbox = allowed(written.get("sandbox"), SANDBOX_KEYS);
        sandbox.extend(table([("read", unless_empty(readable))]));
        let mut sections =
            vec![("sandbox", sandbox), ("build", allowed(written.get("build"), BUILD_KEYS))];

        // Where two languages claim an ending, the order of their tables decides.
        let languages: Vec<_> = config.languages.iter().collect();
        for language in languages.into_iter().rev() {
            let Some(own) = written.get("languages").and_then(|all| all.get(&language.id)) else {
                continue;
            };
            // The config has refused any key that is not a language's, and each bears on verdicts.
            sections.push(("languages", Table::from_iter([(language.id.clone(), own.clone())])));
            let tools =
                [&language.compile, &language.run].into_iter().filter_map(|words| words.tool());
            let named = tools
                .filter(|tool| tool.contains('/'))
                .chain(language.read.iter().map(String::as_str));
            for path in named.flat_map(|pattern| expand(&config.root.join(pattern))) {
                if let Some(below) = inside(&path, config).filter(|_| path.exists()) {
                    self.add_readable(&path, below, config, secrets)?;
                }
            }
        }
        sections.retain(|(_, keys)| !keys.is_empty());
        Ok(sections.into_iter().map(|(name, keys)| table([(name, Some(keys.into()))])).collect())
    }

    fn add_readable(
        &mut self,
        path: &Path,
        below: &Path,
        config: &Config,
        secrets: &Secrets,
    ) -> Result<()> {
        let shown = text::path(path);
        let fix = "move what programs need to a folder of its own beside the config, and name that in `read`";
        let mut omitted = Vec::new();
        let omits = |file: &Path| {
            let is_ignored_name = file.file_name().is_some_and(files::is_ignored_name)
                && config.readable.iter().all(|named| named != file);
            omitted.extend(is_ignored_name.then(|| text::path(file)));
            is_ignored_name
        };
        self.copy_but(path, below, omits, |file| match secrets.in_a_readable(file) {
            None => Ok(()),
            Some(secret) => Err(anyhow!(
                "programs may read {shown}, so the kit needs it, but {} is {secret}; {fix}",
                text::path(file)
            )),
        })?;
        ensure!(!below.starts_with(CASES), "the kit keeps its cases where {shown} would go; {fix}");
        self.warnings.push(format!("the kit holds a copy of {shown}, since programs may read it"));
        if !omitted.is_empty() {
            self.warnings.push(format!(
                "the kit leaves out hidden and backup files: {}; name any that programs need in [sandbox] read",
                text::list(omitted, 12)
            ));
        }
        Ok(())
    }
}
