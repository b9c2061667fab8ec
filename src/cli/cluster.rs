//! Grading on several machines: the flags, and the shards that `--slurm` starts.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::array::Array;
use super::console::Console;
use super::engine::note_interrupts;
use super::report::{merge, read_all};
use super::workspace::Workspace;
use crate::build::BuildCache;
use crate::grading::slurm::{self, Jobs};
use crate::model::{Results, Shard, ShardIndex};
use crate::util::{Interrupted, files, text};

#[derive(clap::Args)]
#[command(next_help_heading = "On several machines")]
pub struct ClusterFlags {
    /// Grade only the Kth of N shares of the class; save each with --json, and merge them with `grader report`
    #[arg(long, value_name = "K/N", conflicts_with_all = ["out", "student", "gradescope"])]
    pub shard: Option<ShardIndex>,
    /// Grade as a Slurm job array of N shards, wait for it, and merge
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "student"], value_parser = clap::value_parser!(u32).range(1..=i64::from(ShardIndex::MOST)))]
    pub slurm: Option<u32>,
    /// An option for sbatch, such as --sbatch-arg=--time=30; may be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch_arg: Vec<OsString>,
    /// The --out of the grader that started this shard, which the rerun commands point into.
    #[arg(long, hide = true, requires = "shard")]
    pub for_out: Option<PathBuf>,
    /// Its --gradebook, which is no submission and which programs must not read.
    #[arg(long, hide = true, requires = "shard")]
    pub for_gradebook: Option<PathBuf>,
}

impl ClusterFlags {
    /// `arguments` are those of `grade` for each shard. `whole` says what a shard must be a part of.
    pub fn grade(
        &self,
        count: u32,
        arguments: &[OsString],
        workspace: &Workspace<'_>,
        whole: &Shard,
        console: &Console,
    ) -> Result<Results> {
        self.sbatch_arg
            .iter()
            .try_for_each(|option| slurm::ensure_allowed(&option.to_string_lossy()))?;
        let cache = BuildCache::open(&workspace.config.cache_choices())?;
        ensure!(
            !cache.is_temporary(),
            "--slurm needs a cache that the nodes share, and none is writable; set XDG_CACHE_HOME to a shared folder"
        );
        let folder = tempfile::Builder::new().prefix("grader-slurm-").tempdir_in(cache.root());
        let mut folder =
            folder.with_context(|| format!("cannot write in {}", text::path(cache.root())))?;
        let jobs = workspace.judge_flags.jobs;
        let script = folder.path().join("shard.sh");
        fs::write(&script, script_for(count, arguments, jobs.map(usize::from), folder.path())?)
            .with_context(|| format!("cannot write {}", text::path(&script)))?;

        let cpus = jobs.map(|jobs| format!("--cpus-per-task={jobs}").into());
        let options = cpus.into_iter().chain(self.sbatch_arg.iter().cloned()).collect();
        let mut array =
            Array::new(Jobs::called(files::name(folder.path())), options, script, count, console);
        let outcome = array.run(&note_interrupts(Default::default())?).and_then(|()| {
            let shards = read_all((1..=count).map(|index| array.file(index, "json")))?;
            for (_, results) in &shards {
                let graded = results.shard.as_ref();
                ensure!(
                    graded.is_some_and(|graded| graded.suite == whole.suite && graded.programs == whole.programs),
                    "the suite or the submissions changed while the jobs ran, or the nodes see other files; grade again"
                );
            }
            array.pass_on_warnings();
            merge(shards, console)
        });
        // The logs stay for as long as they may be wanted.
        folder.disable_cleanup(
            array.has_started() && outcome.as_ref().is_err_and(|error| !error.is::<Interrupted>()),
        );
        outcome
    }
}

fn script_for(
    count: u32,
    arguments: &[OsString],
    jobs: Option<usize>,
    folder: &Path,
) -> Result<String> {
    let quoted = |path: &Path| text::command_line([path]);
    let (here, grader) = (std::env::current_dir()?, std::env::current_exe()?);
    // Without task binding, every shard on a node would take all of its cores.
    let jobs = jobs.map_or("\"${SLURM_CPUS_ON_NODE:-1}\"".to_owned(), |jobs| jobs.to_string());
    Ok(format!(
        "#!/usr/bin/env bash\ncd {} || exit\nexec {} grade --shard \"$SLURM_ARRAY_TASK_ID/{count}\" --json {}/\"$SLURM_ARRAY_TASK_ID.json\" --jobs {jobs} {} >/dev/null\n",
        quoted(&here),
        quoted(&grader),
        quoted(folder),
        text::command_line(arguments)
    ))
}
