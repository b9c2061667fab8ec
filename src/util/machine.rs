//! Which machine this is. Times, and so verdicts, can differ from one to another.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::files;

/// The first processor's entry is enough, and the kernel is slow to describe hundreds.
const CPU_INFO_BYTES: usize = 2 << 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Machine {
    pub host: String,
    /// The processor's model, as far as the system names it.
    pub cpu: String,
}

impl Machine {
    pub fn this() -> &'static Self {
        static THIS: OnceLock<Machine> = OnceLock::new();
        THIS.get_or_init(|| {
            let info = files::head("/proc/cpuinfo".as_ref(), CPU_INFO_BYTES).unwrap_or_default();
            Self { host: host(), cpu: cpu(&String::from_utf8_lossy(&info)) }
        })
    }
}

pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

fn cpu(info: &str) -> String {
    let field = |name: &str| {
        let mut pairs = info.lines().filter_map(|line| line.split_once(':'));
        pairs.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    // ARM's kernels give only numbers.
    let numbers = ["CPU implementer", "CPU part"].into_iter().filter_map(field);
    let unnamed =
        || [std::env::consts::ARCH].into_iter().chain(numbers).collect::<Vec<_>>().join(" ");
    field("model name").map_or_else(unnamed, str::to_owned)
}
