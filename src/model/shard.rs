//! One part of a run or a grading, as `--shard` picks it.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rubric::Rubric;

/// The `index`th of `count` shards, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShardIndex {
    pub index: u32,
    pub count: u32,
}

/// What a merge needs to know beyond a shard's own results.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    #[serde(flatten)]
    pub position: ShardIndex,
    /// A digest of the whole suite, with the flags that change a verdict.
    pub suite: String,
    /// A digest of the whole class, or of the one program.
    pub programs: String,
    /// Whether the merged results will be partial too.
    pub partial: bool,
    /// `run --fail-fast`.
    #[serde(default)]
    pub fail_fast: bool,
    /// From `run`, which shares out the cases: every problem with all of its cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "markings")]
    pub rubrics: Vec<Rubric>,
    /// What the grader warned of on this shard's machine, such as a weaker sandbox.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl ShardIndex {
    pub const MAX_COUNT: u32 = 10_000;

    /// Whether a student or a case belongs to this shard. All releases must agree on this.
    fn holds(self, key: &str) -> bool {
        let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(key.as_bytes()).as_bytes();
        let hash = u64::from_le_bytes([a, b, c, d, e, f, g, h]);
        hash % u64::from(self.count) + 1 == u64::from(self.index)
    }

    pub fn has_student(self, id: &str) -> bool {
        self.holds(id)
    }

    pub fn has_case(self, problem: &str, case: &str) -> bool {
        self.holds(&format!("{problem}/{case}"))
    }

    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= Self::MAX_COUNT
    }
}

impl FromStr for ShardIndex {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let read = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = typed.split_once('/').and_then(read).filter(|shard| shard.is_valid());
        let most = Self::MAX_COUNT;
        shard.ok_or(format!("write K/N, such as 2/4, with K from 1 to N and N at most {most}"))
    }
}

impl fmt::Display for ShardIndex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}
