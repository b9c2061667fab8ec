//! Which of the host's paths a confined program may read.

use std::path::Path;

/// The `PATH` of a confined program, after its toolchain's own folder.
pub const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Of `/etc`, only what loaders and runtimes need: the rest may hold secrets.
pub(super) const SYSTEM_PATHS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
];

/// Whether every confined program can read this path, unless it is hidden.
pub fn is_system_path(path: &Path) -> bool {
    SYSTEM_PATHS.iter().any(|system| path.starts_with(system))
}
