//! Finds a problem's case files, and pairs each input with its expected output.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

use super::{Case, Worth};
use crate::config::Rules;
use crate::{files, text};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Expected,
}

fn role(path: &Path) -> Option<Role> {
    match files::ending(path).as_str() {
        "in" => Some(Role::Input),
        "out" if is_compiler_output(path) => None,
        "out" | "ans" => Some(Role::Expected),
        _ => None,
    }
}

fn is_compiler_output(path: &Path) -> bool {
    let has_an_input = || ["in", "IN"].iter().any(|ending| path.with_extension(ending).exists());
    path.ends_with("a.out")
        && files::head(path, 64).is_ok_and(|head| head.contains(&0))
        && !has_an_input()
}

pub fn is_case_file(path: &Path) -> bool {
    role(path).is_some()
}

/// The files that share one name.
#[derive(Default)]
pub struct Files {
    pub name: String,
    inputs: Vec<PathBuf>,
    expected: Vec<PathBuf>,
}

pub struct Found {
    /// In natural order.
    pub cases: Vec<Files>,
    pub linked: Vec<PathBuf>,
}

pub fn find(folder: &Path) -> Result<Found> {
    let real_folder = files::resolve(folder);
    let mut by_name: HashMap<String, Files> = HashMap::new();
    let mut linked = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !files::is_junk(entry.file_name())) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.path().is_some_and(is_harmless_dead_link) => continue,
            Err(error) => {
                return Err(anyhow!("cannot read the cases: {}", text::visible(error.to_string())));
            }
        };
        if entry.path_is_symlink() {
            linked.extend(
                entry.path().canonicalize().ok().filter(|to| !to.starts_with(&real_folder)),
            );
        }
        let Some(role) = role(entry.path()).filter(|_| entry.file_type().is_file()) else {
            continue;
        };
        let name =
            entry.path().strip_prefix(folder)?.with_extension("").to_string_lossy().into_owned();
        let files = by_name.entry(name).or_default();
        if role == Role::Input { &mut files.inputs } else { &mut files.expected }
            .push(entry.into_path());
    }
    let mut cases: Vec<Files> =
        by_name.into_iter().map(|(name, files)| Files { name, ..files }).collect();
    cases.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name))
    });
    Ok(Found { cases, linked })
}

/// One that might have led to a case, or to a folder of them, is not harmless.
fn is_harmless_dead_link(path: &Path) -> bool {
    let is_no_case = path.extension().is_some() && role(path).is_none();
    path.is_symlink()
        && !path.exists()
        && (path.file_name().is_some_and(files::is_junk) || is_no_case)
}

impl Files {
    /// The error is a fault of the suite, with its mend.
    pub fn into_case(
        mut self,
        worth: Worth,
        rules: Rules,
        needs_expected: bool,
    ) -> Result<Case, String> {
        self.inputs.sort();
        self.expected.sort();
        let input = match self.inputs.as_slice() {
            [input] => input.clone(),
            [] => {
                let lone = &self.expected[0];
                let wanted = text::path(lone.with_extension("in"));
                return Err(format!(
                    "{} has no input: add {wanted}, or remove it",
                    text::path(lone)
                ));
            }
            several => {
                let paths = text::list(several.iter().map(text::path), 4);
                return Err(format!("{paths} are inputs of one case: keep one"));
            }
        };
        match self.expected.split_first() {
            None if needs_expected => {
                let wanted = text::path(input.with_extension("out"));
                let lone = text::path(&input);
                return Err(format!(
                    "{lone} has no expected output: add {wanted}, or run `grader bless`"
                ));
            }
            None => {}
            Some((first, others)) => check_expected(first, others, rules, needs_expected)?,
        }
        Ok(Case { name: self.name, worth, input, expected: self.expected, rules })
    }
}

fn check_expected(
    first: &Path,
    others: &[PathBuf],
    rules: Rules,
    must_fit: bool,
) -> Result<(), String> {
    let unreadable = |error| format!("cannot read {}: {error}", text::path(first));
    let bytes = fs::metadata(first).map_err(unreadable)?.len();
    if must_fit && bytes > rules.output_bytes {
        return Err(format!(
            "{} is {}, over the output limit of {}, so no program could pass: raise `output_limit` or --output-limit",
            text::path(first),
            text::size(bytes),
            text::size(rules.output_bytes)
        ));
    }
    for other in others {
        if !files::have_same_bytes(first, other).map_err(unreadable)? {
            return Err(format!(
                "{} and {} differ: keep the right one",
                text::path(first),
                text::path(other)
            ));
        }
    }
    Ok(())
}
