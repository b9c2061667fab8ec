//! What the sandbox can refuse a program.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Network,
    Files,
    TemporaryFolder,
    FileLocks,
    FileAttributes,
    SharedMemory,
    OtherProcesses,
    ProcessGroups,
    MoreProcesses,
    MoreScratch,
    // A kind that a later release adds is read as this one.
    #[serde(other)]
    SystemCall,
}

impl Refusal {
    /// Completes "the sandbox refused".
    pub fn what(self) -> &'static str {
        match self {
            Self::Network => "a network or a socket",
            Self::Files => "a file outside the scratch folder",
            Self::TemporaryFolder => "a named file in /tmp or /dev/shm",
            Self::FileLocks => "a file lock",
            Self::FileAttributes => "a change of a file's mode, owner or times",
            Self::SharedMemory => "System V IPC, a message queue or memfd",
            Self::OtherProcesses => "access to another process",
            Self::ProcessGroups => "a new process group or session",
            Self::MoreProcesses => "more processes or threads",
            Self::MoreScratch => "more room for files",
            Self::SystemCall => "a system call",
        }
    }

    /// What staff can do if the program should have had it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Network => "--sandbox full allows its own Unix sockets, and --sandbox off any",
            Self::Files => "[sandbox] read lets programs read a folder, but not change it",
            Self::TemporaryFolder | Self::ProcessGroups => "--sandbox full allows that",
            Self::MoreProcesses => "[sandbox] processes sets the limit",
            Self::MoreScratch => "[sandbox] scratch sets the limit",
            _ => "--sandbox off allows that",
        }
    }
}
