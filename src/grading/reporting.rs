//! The steps of `grader report`, once the results are read.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::destination::{Destination, Graded};
use super::inputs::SavedInputs;
use super::marks::MarkSources;
use super::recall::TypedGradebook;
use super::regrade::{Regrade, work_in_results};
use crate::model::Results;
use crate::store::{History, OutFolder, RESULTS, SOURCES, read_results};
use crate::util::files;
use crate::workspace::{Event, Listener};

/// Brings the marks up to date with `adjust`, or with the `--out` folder that `inputs` are in.
pub fn update_marks(
    results: &mut Results,
    inputs: &[PathBuf],
    adjust: Option<&Path>,
) -> Result<()> {
    let home = inputs.first().filter(|_| inputs.len() == 1).and_then(|path| {
        let (file, folder) = (files::resolve(path), OutFolder::at(files::resolve(path).parent()?));
        folder.contents().contains(&file).then_some(folder)
    });
    let mut sources = match home {
        Some(home) => MarkSources::of(&home, None, adjust)?,
        None => MarkSources::named(adjust),
    };
    // The results have its roster and times already.
    sources.gradebook = None;
    let seen = results.clone();
    sources.apply(results, Some(&seen), &[])
}

/// Saves results that were read from the files in `inputs`, as `grader report --out` does.
pub fn save_loaded_results(
    mut results: Results,
    inputs: &[PathBuf],
    out: &Path,
    (gradebook, adjust): (TypedGradebook, Option<&Path>),
    listener: &dyn Listener,
) -> Result<Graded> {
    let folder = OutFolder::at(out);
    let is_from_here = inputs.iter().all(|path| files::resolve(path) == folder.path.join(RESULTS));
    if !is_from_here && adjust.is_none() {
        update_marks(&mut results, inputs, None)?;
    }
    let mut saved = SavedInputs::read(&folder)?;
    let can_refill =
        is_from_here && !results.partial && saved.gradebook().is_some_and(|it| it.file.exists());
    let gradebook = gradebook.complete(&saved, can_refill)?;
    let read = Vec::from_iter(gradebook.iter().map(|book| &*book.file).chain(adjust));
    let destination = Destination::open(out, gradebook.as_ref(), adjust, &read, results.partial)?;
    let regrade = Regrade::default();
    destination.ensure_nothing_dropped(&regrade, work_in_results(&results))?;
    if folder.path.join(SOURCES).exists() && !is_from_here {
        let warning = "sources/ in --out is from an earlier `grade`, and may not be what these \
            results are for; `report` cannot renew it";
        listener.notify(Event::Warning(warning));
    }
    saved.remember_tables(gradebook.as_ref(), adjust);
    destination.save(results, &regrade, History::All, || Ok(Vec::from_iter(saved.change(&folder)?)))
}

/// Writes the folder's files again, with the adjustments as they are now and the gradebook that it remembers.
pub fn refresh_folder(
    folder: &OutFolder,
    adjust: Option<&Path>,
    history: History,
) -> Result<Graded> {
    let _lock = folder.lock()?;
    let (results, mut saved) =
        (read_results(&folder.path.join(RESULTS))?, SavedInputs::read(folder)?);
    let gradebook = saved.gradebook().filter(|book| book.file.exists() && !results.partial);
    let destination =
        Destination::open(&folder.path, gradebook.as_ref(), adjust, &[], results.partial)?;
    saved.remember_tables(None, adjust);
    let inputs = || Ok(Vec::from_iter(saved.change(folder)?));
    let mut graded = destination.save_locked(
        results.clone(),
        Some(results),
        &Regrade::default(),
        history,
        inputs,
    )?;
    graded.error.take().map_or(Ok(graded), Err)
}
