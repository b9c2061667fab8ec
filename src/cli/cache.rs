use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, print};
use super::status::Status;
use crate::build::{BuildCache, CacheEntry};
use crate::report::Table;
use crate::util::text;
use crate::workspace::read_config;

/// Show or empty the cache of builds and outcomes
#[derive(clap::Args)]
pub struct CacheArgs {
    /// What to do
    action: CacheAction,
    /// The config whose cache is meant [default: the nearest grader.toml, or else your own cache]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CacheAction {
    /// Show where it is, what it holds, and its limit
    Info,
    /// Empty it. The next run takes longer, but nothing is lost
    Clean,
}

impl CacheArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let cache = BuildCache::open(&read_config(self.config.as_deref(), true)?)?;
        let root = text::path(cache.root());
        print(match self.action {
            CacheAction::Clean => format!("Removed {} from {root}.\n", text::size(cache.clean()?)),
            CacheAction::Info => {
                let (entries, mut table) =
                    (cache.entries(), Table::new(["Part", "Entries", "Size"]));
                let size =
                    |part: &[CacheEntry]| text::size(part.iter().map(|entry| entry.bytes).sum());
                for part in entries.chunk_by(|one, next| one.part == next.part) {
                    table.push([
                        part[0].part.into(),
                        part.len().to_string().into(),
                        size(part).into(),
                    ]);
                }
                let table = if entries.is_empty() {
                    String::new()
                } else {
                    table.render(console.stdout_style)
                };
                format!(
                    "{root} holds {}, and may hold {} ([build] cache_size).\n{table}",
                    size(&entries),
                    text::size(cache.limit)
                )
            }
        })?;
        Ok(Status::Success)
    }
}
