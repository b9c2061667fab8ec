//! Job arrays on Slurm, through its own commands. Scheduling and transport are left to it.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::util::text;

/// Each worker needs at least `MIN_MEMORY` for a compiler, and `SPARE_MEMORY` for the grader.
const MIN_MEMORY: u64 = 512 << 20;
const SPARE_MEMORY: u64 = 256 << 20;

/// sbatch's options that the grader sets itself, or could not work with.
const RESERVED: [&str; 6] = ["--array", "--job-name", "--output", "--error", "--wait", "--wrap"];
const RESERVED_SHORT: [&str; 5] = ["-a", "-J", "-o", "-e", "-W"];

/// For an option that a user wants passed on to sbatch.
pub fn ensure_allowed(option: &str) -> Result<()> {
    let name = option.split('=').next().unwrap_or_default();
    let is_reserved =
        RESERVED.contains(&name) || RESERVED_SHORT.iter().any(|short| option.starts_with(short));
    ensure!(
        !is_reserved,
        "drop --sbatch-arg={}, since the grader sets up the array, its logs and the waiting itself",
        text::visible(option)
    );
    Ok(())
}

/// The jobs of one name, which are cancelled when this is dropped unless they were seen to end.
pub struct SlurmJobs {
    name: String,
    /// Where each task was last sent. With `--clusters=a,b`, sbatch chooses anew each time.
    cluster_of_task: BTreeMap<u32, Cluster>,
    /// The clusters on which a job may be alive.
    in_use: BTreeSet<Cluster>,
}

/// A value for `--clusters`. `None` is the usual cluster.
type Cluster = Option<String>;

/// An array's task that has not ended.
#[derive(PartialEq)]
pub enum TaskState {
    Running,
    /// With Slurm's reason.
    Waiting(String),
}

/// By task number.
pub type TaskStates = BTreeMap<u32, TaskState>;

impl SlurmJobs {
    /// No other job of this user may have the name.
    pub fn named(name: String) -> Self {
        Self { name, cluster_of_task: BTreeMap::new(), in_use: BTreeSet::new() }
    }

    /// Runs `script` once for each task, with its output in `TASK.log` beside it. Returns the job's id.
    pub fn submit(
        &mut self,
        script: &Path,
        tasks: RangeInclusive<u32>,
        options: &[OsString],
    ) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        // The new job must not inherit the memory settings of a job that the grader runs in.
        sbatch.env_remove("SLURM_MEM_PER_NODE").env_remove("SLURM_MEM_PER_CPU");
        sbatch.env_remove("SBATCH_WAIT").env_remove("SBATCH_ERROR");
        // The log's name is a pattern, in which a backslash cannot be written.
        let folder = script.parent().unwrap_or(script).to_string_lossy();
        ensure!(
            !folder.contains('\\'),
            "Slurm cannot write logs in {}; rename the folder with a backslash in its name",
            text::visible(&*folder)
        );
        sbatch.args(options).args(["--parsable", "--open-mode=truncate"]);
        let (first, last) = tasks.clone().into_inner();
        let array = if first == last { first.to_string() } else { format!("{first}-{last}") };
        sbatch.arg(format!("--job-name={}", self.name)).arg(format!("--array={array}"));
        sbatch.arg(format!("--output={}/%a.log", folder.replace('%', "%%")));
        // A job can have been accepted although the answer was lost.
        let (id, cluster) = output_of(sbatch.arg(script))
            .and_then(|printed| job_and_cluster(&printed))
            .inspect_err(|_| self.in_use.extend(requested_clusters(options)))?;
        self.cluster_of_task.extend(tasks.map(|task| (task, cluster.clone())));
        self.in_use.insert(cluster);
        Ok(id)
    }

    /// Looks for each task on the cluster that took it.
    pub fn alive(&self) -> Result<TaskStates> {
        let mut alive = TaskStates::new();
        for cluster in self.cluster_of_task.values().collect::<BTreeSet<_>>() {
            let tasks = self.alive_on(cluster)?.into_iter();
            alive.extend(tasks.filter(|(task, _)| self.cluster_of_task.get(task) == Some(cluster)));
        }
        Ok(alive)
    }

    /// It asks by name, since Slurm takes the id of a job long gone for an error.
    fn alive_on(&self, cluster: &Cluster) -> Result<TaskStates> {
        let flags = ["--all", "--array", "--noheader", "--format=%K %t %r"];
        let printed = output_of(self.command_for_our_jobs("squeue", cluster).args(flags))?;
        let task = |line: &str| {
            let mut words = line.trim().splitn(3, ' ');
            let (number, state) = (words.next()?.parse().ok()?, words.next()?);
            let reason = words.next().unwrap_or_default().to_owned();
            let is_running = matches!(state, "R" | "CF" | "CG");
            Some((number, if is_running { TaskState::Running } else { TaskState::Waiting(reason) }))
        };
        Ok(printed.lines().filter_map(task).collect())
    }

    /// Says that every task has done its work, so that none need be cancelled.
    pub fn release(&mut self) {
        self.in_use.clear();
    }

    /// A cluster that fails does not keep the others from being asked.
    pub fn cancel(&mut self) -> Result<()> {
        let mut failures = Vec::new();
        for cluster in std::mem::take(&mut self.in_use) {
            if let Err(error) = output_of(&mut self.command_for_our_jobs("scancel", &cluster)) {
                let place = cluster.map(|name| format!(" --clusters={}", text::visible(name)));
                let command = format!("scancel --name {}{}", self.name, place.unwrap_or_default());
                failures.push(format!("jobs may still be running; try `{command}`: {error:#}"));
            }
        }
        ensure!(failures.is_empty(), failures.join("\n"));
        Ok(())
    }

    fn command_for_our_jobs(&self, program: &str, cluster: &Cluster) -> Command {
        let mut command = Command::new(program);
        // A user's own defaults, such as SQUEUE_STATES, would hide some of our jobs.
        let prefix = format!("{}_", program.to_uppercase());
        let names = env::vars_os().map(|(name, _)| name);
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
        let user = rustix::process::getuid().as_raw();
        command.arg(format!("--name={}", self.name)).arg(format!("--user={user}"));
        command.args(cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        command
    }
}

impl Drop for SlurmJobs {
    fn drop(&mut self) {
        // A caller that reports failures has called `cancel` already.
        let _ = self.cancel();
    }
}

/// Reads sbatch's answer, which is `JOB` or `JOB;CLUSTER`.
fn job_and_cluster(printed: &str) -> Result<(String, Cluster)> {
    let answer = printed.lines().last().unwrap_or_default().trim();
    let (id, cluster) =
        answer.split_once(';').map_or((answer, None), |(id, cluster)| (id, Some(cluster)));
    ensure!(
        id.parse::<u64>().is_ok(),
        "sbatch started no job; check --sbatch-arg. It said: {}",
        text::visible(printed)
    );
    Ok((id.to_owned(), cluster.map(str::to_owned)))
}

/// The clusters that sbatch may choose among, given these options and its environment.
fn requested_clusters(options: &[OsString]) -> Vec<Cluster> {
    let mut names = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].iter().find_map(|it| env::var(it).ok());
    let mut words = options.iter().map(|option| option.to_string_lossy());
    while let Some(word) = words.next() {
        let flags = ["--clusters=", "--cluster=", "-M"];
        if matches!(&*word, "--clusters" | "--cluster" | "-M") {
            names = words.next().map(Into::into);
        } else if let Some(value) = flags.iter().find_map(|flag| word.strip_prefix(flag)) {
            names = Some(value.to_owned());
        }
    }
    names.map_or(vec![None], |names| names.split(',').map(|name| Some(name.into())).collect())
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    // In its own process group, so that Ctrl-C cannot kill sbatch before it prints the job's id.
    let output = match command.process_group(0).stdin(Stdio::null()).output() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => bail!(
            "--slurm needs `{name}`, which is not on PATH; run it on the cluster's login node, or drop --slurm"
        ),
        other => other.with_context(|| format!("cannot run {name}"))?,
    };
    let errors = text::excerpt(&output.stderr, 6, 2, 200);
    ensure!(output.status.success(), "{name} failed:\n{errors}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Fails if this Slurm job has too little memory for `jobs` workers. Slurm would kill the largest
/// process, which looks like a student's crash.
pub fn ensure_job_has_memory(limit_bytes: u64, jobs: usize) -> Result<()> {
    let needed = (limit_bytes.max(MIN_MEMORY) + SPARE_MEMORY).saturating_mul(jobs as u64);
    let Some(given) = memory_of_this_job().filter(|given| *given < needed) else { return Ok(()) };
    let (given, cases) = (text::size(given), text::count(jobs, "case"));
    let fix = format!("ask for more, with sbatch's --mem={}M", needed.div_ceil(1 << 20));
    let needed = text::size(needed);
    bail!("this Slurm job has {given} of memory, and {cases} at a time may need {needed}; {fix}")
}

/// The memory that Slurm has given the job that this process is in, if it is in one and that is limited.
fn memory_of_this_job() -> Option<u64> {
    let number = |name| env::var(name).ok()?.parse::<u64>().ok().filter(|number| *number > 0);
    let for_cpus = || number("SLURM_MEM_PER_CPU")?.checked_mul(number("SLURM_CPUS_ON_NODE")?);
    number("SLURM_MEM_PER_NODE").or_else(for_cpus)?.checked_mul(1 << 20)
}
