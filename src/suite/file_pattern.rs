//! A path in the config that may hold wildcards, and the files that it names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};
use toml::Spanned;
use walkdir::{DirEntry, WalkDir};

use crate::config::Config;
use crate::model::OneOrMore;
use crate::util::{files, text};

pub struct FilePattern {
    pub written: String,
    /// The folder that the pattern's fixed part names.
    pub folder: PathBuf,
    /// Matches the paths below `folder`.
    glob: GlobMatcher,
    glob_in_any_case: GlobMatcher,
    depth: usize,
}

impl FilePattern {
    fn new(written: &str, root: &Path) -> Result<Self, globset::Error> {
        let plain = written.replace('\\', "/");
        let plain = plain.trim_end_matches('/');
        let fixed = &plain[..plain.find(['*', '?', '[', '{']).unwrap_or(plain.len())];
        let (fixed, rest) = plain.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let mut builder = GlobBuilder::new(rest);
        let glob = builder.literal_separator(true).build()?.compile_matcher();
        let glob_in_any_case = builder.case_insensitive(true).build()?.compile_matcher();
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let folder = root.join(fixed).components().collect();
        Ok(Self { written: text::visible(written), folder, glob, glob_in_any_case, depth })
    }

    pub fn all(key: &Spanned<OneOrMore<String>>, config: &Config) -> Result<Vec<Self>> {
        let compile = |written: &String| {
            let invalid = |error: globset::Error| format!("`{written}`: {}", error.kind());
            Self::new(written, &config.root).map_err(|error| config.error_at(key, invalid(error)))
        };
        key.get_ref().0.iter().map(compile).collect()
    }

    pub fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|below| self.glob.is_match(below))
    }

    pub fn matches_in_any_case(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|below| self.glob_in_any_case.is_match(below))
    }

    /// Whether it matches the path or a folder above it. A bare name matches at any depth.
    pub fn excludes(&self, path: &Path, root: &Path) -> bool {
        let is_bare = !self.written.contains('/');
        let is_named =
            |part: &Path| is_bare && self.glob.is_match(part.file_name().unwrap_or_default());
        let mut parts = path.ancestors().take_while(|part| *part != root);
        parts.any(|part| self.matches(part) || is_named(part))
    }

    /// All that is in reach of the pattern, whether it matches or not.
    pub fn walk(&self) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
        let walk = WalkDir::new(&self.folder).follow_links(true).min_depth(1).max_depth(self.depth);
        walk.into_iter().filter_entry(|entry| !files::is_ignored_name(entry.file_name()))
    }

    /// Whether this is a dead link that cannot have been an input.
    pub fn is_harmless_dead_link(&self, path: &Path) -> bool {
        let is_ignored = path.file_name().is_some_and(files::is_ignored_name);
        !path.exists() && (is_ignored || !self.matches(path))
    }
}

/// The files that a path or a pattern names, sorted. Naming none is an error.
pub fn files_matching(written: &str, root: &Path) -> Result<Vec<PathBuf>, String> {
    let pattern = FilePattern::new(written, root).map_err(|error| error.to_string())?;
    let found = pattern.walk().flatten().filter(|entry| entry.file_type().is_file());
    let paths =
        BTreeSet::from_iter(found.map(DirEntry::into_path).filter(|it| pattern.matches(it)));
    if paths.is_empty() { Err(no_match(&pattern)) } else { Ok(Vec::from_iter(paths)) }
}

pub fn no_match(pattern: &FilePattern) -> String {
    let written = &pattern.written;
    let mut entries = pattern.walk().flatten();
    let fix = match entries.find(|entry| pattern.matches(entry.path())) {
        Some(folder) if folder.file_type().is_dir() => {
            format!("a folder is no input, so name the files in it, as in `{written}/*.txt`")
        }
        _ if !pattern.folder.is_dir() => format!("{} does not exist", text::path(&pattern.folder)),
        _ => {
            "patterns are relative to this file, letter case counts, and only ** goes into folders"
                .to_owned()
        }
    };
    format!("no file matches `{written}`; {fix}")
}
