//! What a case's streams hold: a file, a text that the suite gives in its place, or a rule.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::model::StreamRule;
use crate::util::{digest, files, text};

/// A file, a folder or a text. It is serialised as a digest of its bytes, without any path.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    File(&'a Path),
    Text(&'a [u8]),
}

impl Content<'_> {
    pub const EMPTY: Self = Self::Text(b"");

    pub fn open(self) -> io::Result<File> {
        match self {
            Self::File(path) => File::open(path).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot read {}: {error}", text::path(path)))
            }),
            Self::Text([]) => File::open("/dev/null"),
            Self::Text(bytes) => {
                let mut file = tempfile::tempfile()?;
                file.write_all(bytes)?;
                file.rewind().map(|()| file)
            }
        }
    }

    pub fn head(self, most: usize) -> io::Result<Vec<u8>> {
        match self {
            Self::File(path) => files::head(path, most),
            Self::Text(bytes) => Ok(bytes[..bytes.len().min(most)].to_vec()),
        }
    }
}

impl Serialize for Content<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digest = match self {
            Self::File(path) if path.is_dir() => digest::of_folder(path),
            Self::File(path) => digest::of_file(path),
            Self::Text(bytes) => Ok(digest::of_bytes(bytes)),
        };
        // The run reports the cause as an ERROR, which is never cached.
        serializer.serialize_str(digest.as_deref().unwrap_or("unreadable"))
    }
}

/// What standard output or standard error is judged against.
#[derive(Clone, Debug)]
pub enum Expectation {
    /// The files beside the case: none yet, one, or a `.out` and an `.ans` that are the same.
    Files(Vec<PathBuf>),
    /// The `expected` or `expected_stderr` key. Any file that exists may match, and `bless` writes
    /// `first`.
    AnyOf {
        existing: Vec<PathBuf>,
        first: Box<Path>,
    },
    /// The `output` key.
    Key(Arc<[u8]>),
    /// What an `inline` pattern found in the input.
    Inline(Arc<[u8]>),
    Rule(StreamRule),
}

impl Default for Expectation {
    fn default() -> Self {
        Self::Files(Vec::new())
    }
}

impl Expectation {
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Files(paths) | Self::AnyOf { existing: paths, .. } => paths,
            Self::Key(_) | Self::Inline(_) | Self::Rule(_) => &[],
        }
    }

    /// Each output that would be right.
    pub fn choices(&self) -> Vec<Content<'_>> {
        match self {
            Self::Files(copies) => copies.iter().take(1).map(|path| Content::File(path)).collect(),
            Self::AnyOf { existing, .. } => existing.iter().map(|it| Content::File(it)).collect(),
            Self::Key(text) | Self::Inline(text) => vec![Content::Text(text)],
            Self::Rule(_) => Vec::new(),
        }
    }

    /// Whether the suite says nothing about the stream yet.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Files(paths) | Self::AnyOf { existing: paths, .. } if paths.is_empty())
    }

    /// Whether some output would fail.
    pub fn is_judged(&self) -> bool {
        !self.is_missing() && !matches!(self, Self::Rule(StreamRule::Ignore | StreamRule::Merge))
    }

    pub fn is_merged(&self) -> bool {
        matches!(self, Self::Rule(StreamRule::Merge))
    }
}

/// Only what can change a verdict: the bytes or the rule, and not where they come from.
impl Serialize for Expectation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self, &self.choices()[..]) {
            (Self::Rule(rule), _) => rule.serialize(serializer),
            (_, []) => serializer.serialize_none(),
            (_, [only]) => only.serialize(serializer),
            (_, several) => several.serialize(serializer),
        }
    }
}
