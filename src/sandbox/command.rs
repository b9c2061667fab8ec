//! Resolves a [`Launch`] into the values that `execve` and `setrlimit` take.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::spec::{Launch, Limits, program_folder};
use super::ulimits::OPEN_FILES;
use crate::model::SandboxLevel;

pub struct ResolvedCommand {
    pub launch: Launch,
    pub environment: Vec<(OsString, OsString)>,
    /// The working folder, as a path inside the sandbox. `None` keeps the grader's.
    pub folder: Option<PathBuf>,
}

impl ResolvedCommand {
    /// `scratch` is the scratch folder's path inside the sandbox.
    pub fn new(launch: Launch, level: SandboxLevel, scratch: &Path) -> Self {
        let mut environment = BTreeMap::new();
        let folder = match &launch.policy {
            None => {
                environment.extend(std::env::vars_os());
                environment.extend(launch.folder.clone().map(|folder| ("PWD".into(), folder)));
                launch.folder.as_ref().map(PathBuf::from)
            }
            Some(policy) => {
                environment.extend(["HOME", "TMPDIR"].map(|name| (name.into(), scratch.into())));
                environment.extend(policy.environment.iter().cloned());
                Some(match &policy.program {
                    Some(program) if policy.is_build => program_folder(level, program.as_ref()),
                    _ => scratch.to_owned(),
                })
            }
        };
        environment.extend(launch.variables.iter().cloned());
        Self { launch, environment: environment.into_iter().collect(), folder }
    }

    pub fn start_failure(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow::anyhow!("cannot start {}: {cause}", self.launch.executable.display())
    }
}

pub struct ResourceLimits(Vec<(Resource, u64)>);

impl ResourceLimits {
    pub fn new(launch: &Launch, limits: &Limits) -> Self {
        let mut all = Self(Vec::with_capacity(6));
        // The helper enforces the CPU limit. This only stops a program whose helper has died.
        all.add(Resource::Cpu, limits.cpu_at_kill().as_secs() + 2);
        all.add(Resource::Stack, limits.memory_bytes);
        // 1 is too small for any core file and, unlike 0, also turns off a piped core handler.
        all.add(Resource::Core, 1);
        if let Some(policy) = &launch.policy {
            all.add(Resource::Fsize, policy.scratch_bytes);
            all.add(Resource::Nofile, OPEN_FILES);
        }
        all
    }

    pub fn add(&mut self, resource: Resource, wanted: u64) {
        let ceiling = getrlimit(resource).maximum.unwrap_or(u64::MAX);
        self.0.push((resource, wanted.min(ceiling)));
    }

    /// Allocates nothing, so it is safe between fork and exec.
    pub fn apply(&self) -> rustix::io::Result<()> {
        self.0.iter().try_for_each(|&(resource, value)| {
            // Contest programs often raise their stack limit. The memory limit still applies.
            let maximum =
                if resource == Resource::Stack { getrlimit(resource).maximum } else { Some(value) };
            setrlimit(resource, Rlimit { current: Some(value), maximum })
        })
    }
}
