//! `--cases` reads no config, but one that lies by the cases may still hide some of them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::Kit;
use super::secrets::Secrets;
use crate::config::{self, Config};
use crate::suite::Catalog;
use crate::util::files;
use crate::util::text;

impl Kit {
    pub(super) fn heed_unread_configs(&mut self, cases: &Path) -> Result<()> {
        let by_the_cases = Config::find_from(&files::resolve(cases));
        for path in by_the_cases.into_iter().chain(Config::find()?).collect::<BTreeSet<_>>() {
            let shown = text::path(&path);
            let secrets = Config::read(&path)
                .and_then(|config| Secrets::of(&config, &Catalog::read(&config, None)?));
            let mut parts =
                self.problems.iter().flat_map(|own| &own.cases).flat_map(|case| case.parts());
            let hidden = secrets
                .ok()
                .and_then(|secrets| parts.find(|(part, file)| secrets.hides(file, *part)));
            if let Some((_, file)) = hidden {
                bail!(
                    "{shown} hides {}, but with --cases no {} is read; drop --cases, and give `--config {shown}` and -p or --case",
                    text::path(file),
                    config::FILE_NAME
                );
            }
            self.warnings.push(format!(
                "with --cases, {shown} is not read, so the kit heeds neither its settings nor its groups; give `--config {shown}` if it should"
            ));
        }
        Ok(())
    }
}
