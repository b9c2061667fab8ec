//! Turns a program's files into something that can run, or into the reason why not.

mod attempt;
mod builder;
mod cache;
mod cargo;
mod compile;
mod entry_point;
mod error;
mod eviction;
mod libraries;
mod machine_faults;
mod misspelt_tools;
mod policy;
mod runnable;
mod shortcuts;
mod sources;
mod template;
mod toolchain;

pub use self::builder::Builder;
pub use self::cache::BuildCache;
pub use self::error::BuildFailure;
pub use self::eviction::{CacheEntry, note_growth, note_use};
pub use self::libraries::expand;
pub use self::machine_faults::check_disk_space;
pub use self::policy::SandboxPolicy;
pub use self::runnable::{Runnable, data_digests};
pub use self::sources::encoding_notes;
