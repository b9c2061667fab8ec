//! Stores a failing input as a case.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::FailingInput;
use crate::config::Settings;
use crate::judge::files_below;
use crate::suite::{Case, ProblemInfo, case_name};
use crate::util::files::{PendingFile, is_taken};
use crate::util::text;

pub struct NewCase {
    input: PathBuf,
    expected: PathBuf,
    pub is_visible: bool,
}

impl NewCase {
    /// Finds what would go wrong before the work starts.
    pub fn plan(info: &Arc<ProblemInfo>, name: &str) -> Result<Self> {
        let name = case_name(name).map_err(|cause| anyhow!("--save: {cause}"))?;
        info.check_new_case_name(&name)?;
        let mut generated = info.authoring.batches.iter().flat_map(|batch| &batch.cases);
        ensure!(
            generated.all(|(taken, _)| !taken.eq_ignore_ascii_case(&name)),
            "a `generate` entry makes `{}`; give --save another name",
            text::visible(&name)
        );
        let problem = info.planned(&[&name], &Settings::default())?;
        let case = &problem.cases[0];
        let planned = Self {
            is_visible: info.is_visible_case(&name),
            input: case.input.clone().unwrap_or_default(),
            expected: problem.expected_paths(case).remove(0),
        };
        planned.ensure_free()?;
        Ok(planned)
    }

    fn ensure_free(&self) -> Result<()> {
        match [&self.input, &self.expected].into_iter().find(|path| is_taken(path)) {
            Some(path) => bail!(
                "{} exists, and --save never replaces a case; give another name",
                text::path(path)
            ),
            None => Ok(()),
        }
    }

    /// The settings and files of `model` go along, since it may fail only with them.
    pub fn write(&self, witness: &FailingInput, model: &Case) -> Result<Vec<PathBuf>> {
        self.ensure_free()?;
        let write = || {
            let mut contents = vec![(self.input.clone(), witness.input.clone())];
            contents.extend(witness.expected.clone().map(|bytes| (self.expected.clone(), bytes)));
            let mut drafts = Vec::new();
            for (path, bytes) in contents {
                drafts.push((PendingFile::new(&path, bytes.as_slice())?, path));
            }
            let mut copies =
                vec![(model.stem.with_added_extension("toml"), self.input.with_extension("toml"))];
            if let Some(folder) = &model.options.files {
                let names = files_below(folder, true)?.into_iter();
                copies.extend(names.map(|name| {
                    (folder.join(&name), self.input.with_extension("files").join(name))
                }));
            }
            for (original, path) in
                copies.into_iter().filter(|(original, path)| original.is_file() && !path.exists())
            {
                drafts.push((PendingFile::copy(&original, &path)?, path));
            }
            drafts
                .into_iter()
                .map(|(draft, path)| draft.publish().map(|()| path))
                .collect::<std::io::Result<_>>()
        };
        write().with_context(|| format!("cannot write {}", text::path(&self.input)))
    }
}
