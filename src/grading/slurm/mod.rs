//! Grades a class as a Slurm job array: a shard for each task, and then a merge.

mod array;
mod commands;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use self::array::JobArray;
pub use self::commands::ensure_job_has_memory;
use self::commands::{SlurmJobs, ensure_allowed};
use super::merge::{merge, read_all};
use super::request::GradeRequest;
use crate::build::BuildCache;
use crate::config::Config;
use crate::model::{Results, Shard};
use crate::util::{Interrupted, files, text};
use crate::workspace::{Event, Listener, Workspace};

/// `whole` has the digests that every shard must agree with.
pub fn grade_on_slurm(
    request: &GradeRequest,
    workspace: &Workspace<'_>,
    whole: &Shard,
    sbatch_args: &[OsString],
) -> Result<Results> {
    sbatch_args.iter().try_for_each(|option| ensure_allowed(&option.to_string_lossy()))?;
    let (count, listener) = (whole.position.count, workspace.listener);
    let mut folder = shared_folder(&workspace.config)?;
    let script = write_script(request, count, folder.path())
        .with_context(|| format!("cannot write in {}", text::path(folder.path())))?;
    let cpus = request.suite.jobs.map(|jobs| format!("--cpus-per-task={jobs}").into());
    let options = cpus.into_iter().chain(sbatch_args.iter().cloned()).collect();
    let jobs = SlurmJobs::named(files::name(folder.path()));
    let mut array = JobArray { jobs, options, script, count, tries: BTreeMap::new(), listener };
    listener.notify(Event::SlurmStarting);
    let paths: Vec<PathBuf> = (1..=count).map(|index| array.file(index, "json")).collect();
    let outcome = array.run().and_then(|()| collect(&paths, whole, listener));
    // After a failure, the logs stay to be read.
    let has_failed = outcome.as_ref().is_err_and(|error| !error.is::<Interrupted>());
    folder.disable_cleanup(array.has_started() && has_failed);
    outcome
}

fn shared_folder(config: &Config) -> Result<TempDir> {
    let cache = BuildCache::open(config)?;
    ensure!(
        !cache.is_temporary(),
        "--slurm needs a cache that the nodes share, and none is writable; set XDG_CACHE_HOME to a shared folder"
    );
    TempDir::with_prefix_in("grader-slurm-", cache.root())
        .with_context(|| format!("cannot write in {}", text::path(cache.root())))
}

/// Saves the request, and the script that each task runs with it. Returns the script's path.
fn write_script(request: &GradeRequest, count: u32, folder: &Path) -> Result<PathBuf> {
    fs::write(folder.join("request"), serde_json::to_vec(request)?)?;
    let [here, grader, shared] = [&std::env::current_dir()?, &std::env::current_exe()?, folder]
        .map(|path| text::command_line([path]));
    // Without task binding, every shard on a node would take all of its cores.
    let jobs = request.suite.jobs.map(|jobs| jobs.to_string());
    let jobs = jobs.as_deref().unwrap_or("\"${SLURM_CPUS_ON_NODE:-1}\"");
    let script = format!(
        "#!/usr/bin/env bash\ncd {here} || exit\n\
         exec {grader} grade --shard \"$SLURM_ARRAY_TASK_ID/{count}\" --jobs {jobs} \
         --request {shared}/request --json {shared}/\"$SLURM_ARRAY_TASK_ID.json\" >/dev/null\n"
    );
    let path = folder.join("shard.sh");
    fs::write(&path, script)?;
    Ok(path)
}

fn collect(paths: &[PathBuf], whole: &Shard, listener: &dyn Listener) -> Result<Results> {
    let files = read_all(paths)?;
    let shards = || files.iter().filter_map(|(_, results)| results.shard.as_ref());
    let is_alike = |shard: &&Shard| shard.suite == whole.suite && shard.programs == whole.programs;
    ensure!(
        shards().filter(is_alike).count() == files.len(),
        "the suite or the submissions changed while the jobs ran, or the nodes see other files; grade again"
    );
    let warnings: BTreeSet<&String> = shards().flat_map(|shard| &shard.warnings).collect();
    warnings.into_iter().for_each(|warning| listener.notify(Event::ShardWarning(warning)));
    merge(files, listener)
}
