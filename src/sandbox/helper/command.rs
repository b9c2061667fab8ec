//! A launch worked out down to what `execve` and `setrlimit` take.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::model::SandboxLevel;
use crate::sandbox::spec::{Launch, Limits, program_folder};

const OPEN_FILES: u64 = 1024;

pub struct Prepared {
    pub launch: Launch,
    pub environment: Vec<(OsString, OsString)>,
    /// Where the program starts, as it sees it. `None` keeps the grader's folder.
    pub folder: Option<PathBuf>,
}

impl Prepared {
    /// `scratch` is the scratch folder as the program sees it.
    pub fn new(launch: Launch, level: SandboxLevel, scratch: &Path) -> Self {
        let mut environment = BTreeMap::new();
        let folder = match &launch.view {
            None => {
                environment.extend(std::env::vars_os());
                environment.extend(launch.folder.clone().map(|folder| ("PWD".into(), folder)));
                launch.folder.as_ref().map(PathBuf::from)
            }
            Some(view) => {
                environment.extend(["HOME", "TMPDIR"].map(|name| (name.into(), scratch.into())));
                environment.extend(view.environment.iter().cloned());
                Some(match &view.program {
                    Some(program) if view.is_build => program_folder(level, program.as_ref()),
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
        // A backstop, for when the helper is gone.
        all.add(Resource::Cpu, limits.cpu_at_kill().as_secs() + 2);
        all.add(Resource::Stack, limits.memory_bytes);
        // 1 is too small for any core file and, unlike 0, also turns off a piped core handler.
        all.add(Resource::Core, 1);
        if let Some(view) = &launch.view {
            all.add(Resource::Fsize, view.scratch_bytes);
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
            // Contest programs raise their own stack, and the memory limit holds it anyway.
            let maximum =
                if resource == Resource::Stack { getrlimit(resource).maximum } else { Some(value) };
            setrlimit(resource, Rlimit { current: Some(value), maximum })
        })
    }
}
