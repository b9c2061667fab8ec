//! What the suite lets its programs see and use.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::model::SandboxLevel;
use crate::sandbox::{RunPolicy, SYSTEM_PATH};
use crate::util::digest;

#[derive(Serialize)]
pub struct SandboxPolicy {
    pub level: SandboxLevel,
    #[serde(serialize_with = "digest::by_debug")]
    pub readable: Vec<PathBuf>,
    /// Real paths: the cases, references, submissions, results, cache and the grader itself.
    /// They differ with each command, and no honest program depends on them.
    #[serde(skip)]
    pub hidden: Vec<PathBuf>,
    pub scratch_bytes: u64,
    pub tasks: u32,
}

impl SandboxPolicy {
    /// `tools` is the first folder in the program's `PATH`.
    pub(super) fn for_run(
        &self,
        readable: &[PathBuf],
        tools: Option<&Path>,
        variables: Vec<(OsString, OsString)>,
    ) -> RunPolicy {
        let path = tools.map(Path::as_os_str).into_iter().chain([SYSTEM_PATH.as_ref()]);
        let mut environment = BTreeMap::from([
            ("PATH".into(), path.collect::<Vec<_>>().join(":".as_ref())),
            ("LANG".into(), "C.UTF-8".into()),
            ("TZ".into(), "UTC".into()),
            ("USER".into(), "student".into()),
        ]);
        environment.extend(variables);
        RunPolicy {
            program: None,
            is_build: false,
            environment: environment.into_iter().collect(),
            readable: self.readable.iter().chain(readable).map(Into::into).collect(),
            hidden: self.hidden.iter().map(Into::into).collect(),
            scratch_bytes: self.scratch_bytes,
            tasks: self.tasks,
        }
    }
}
