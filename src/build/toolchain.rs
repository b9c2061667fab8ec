//! Finds a language's real compiler and runtime, behind any shim, and the folders that they need.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use globset::Glob;
use walkdir::WalkDir;

use super::policy::SandboxPolicy;
use super::template::Values;
use crate::model::{Language, Words};
use crate::sandbox::{RunPolicy, is_system_path};
use crate::util::{files, text};

pub struct Toolchain {
    pub language: Arc<Language>,
    /// The compile and run commands' first words, each with the file that it stands for.
    tools: Vec<(String, PathBuf)>,
    readable: Vec<PathBuf>,
    /// The first line that the `version` command printed.
    pub version: String,
    /// Changes with anything outside a program that could change how it is built or runs.
    pub fingerprint: blake3::Hash,
}

impl Toolchain {
    /// Version managers look at `folder` to pick a version, so it must never be a student's.
    pub fn locate(language: &Arc<Language>, policy: &SandboxPolicy, folder: &Path) -> Result<Self> {
        let mut tools = Vec::new();
        for name in [&language.compile, &language.run].into_iter().filter_map(Words::tool) {
            let on_path = files::find_command(name.as_ref(), &files::user_path());
            let found = on_path.or_else(|| {
                Some(folder.join(name))
                    .filter(|tool| name.contains('/') && files::is_executable(tool))
            });
            tools.push((name.to_owned(), found.with_context(|| not_installed(name, language))?));
        }
        let ask = |command: &Words, tools: &[(String, PathBuf)]| match tools.first() {
            Some((_, tool)) if !command.0.is_empty() => {
                output_of(&Values::default().with("{tool}", tool).fill(&command.0), folder)
            }
            _ => Ok((String::new(), String::new())),
        };

        // Another tool than the built-in one may not understand the question. Then `PATH` decides.
        let homes: Vec<PathBuf> =
            ask(&language.home, &tools).unwrap_or_default().0.lines().map(PathBuf::from).collect();
        let mut readable: Vec<PathBuf> =
            homes.into_iter().filter(|home| home.is_absolute() && !holds_user_home(home)).collect();
        for (name, path) in &mut tools {
            let real = readable.first().map(|home| home.join("bin").join(&*name));
            *path = real.filter(|real| files::is_executable(real)).unwrap_or_else(|| path.clone());
        }
        for (_, path) in &mut tools {
            // The name stays, since a tool such as clang++ acts on the name that it is called by.
            *path = files::resolve(path.parent().unwrap_or(path))
                .join(path.file_name().unwrap_or_default());
            readable
                .extend([surroundings(path, policy), surroundings(&files::resolve(path), policy)]);
        }
        let wanted: Vec<PathBuf> =
            language.read.iter().flat_map(|pattern| expand(&folder.join(pattern))).collect();

        let (out, err) = ask(&language.version, &tools).unwrap_or_default();
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{}{out}{err}{tools:?}{readable:?}", language.identity()).as_bytes());
        let named = language
            .compile
            .0
            .iter()
            .filter_map(|word| word.find('/').map(|slash| PathBuf::from(&word[slash..])));
        let named = named.filter(|path| path.starts_with(folder) && folder.parent().is_some());
        let watched = tools
            .iter()
            .map(|(_, tool)| tool.clone())
            .chain(wanted.clone())
            .chain(policy.readable.clone())
            .chain(named);
        for path in watched {
            stamp_tree(&path, policy, &mut hasher);
        }
        readable.extend(wanted);
        let version = text::visible(out.lines().chain(err.lines()).next().unwrap_or_default());
        Ok(Self {
            language: Arc::clone(language),
            tools,
            readable,
            version,
            fingerprint: hasher.finalize(),
        })
    }

    /// Fills a command, and puts the real tool in place of its first word.
    pub fn command(&self, words: &Words, values: &Values) -> Vec<OsString> {
        let mut command = values.fill(&words.0);
        let tool = self.tools.iter().find(|(name, _)| Some(name.as_str()) == words.tool());
        if let (Some(first), Some((_, tool))) = (command.first_mut(), tool) {
            *first = tool.into();
        }
        command
    }

    pub fn view(&self, policy: &SandboxPolicy, program: &Path, values: &Values) -> RunPolicy {
        let variables =
            self.language.env.iter().map(|(name, value)| (name.into(), values.fill_word(value)));
        let own_folder = self
            .tools
            .first()
            .and_then(|(_, tool)| tool.parent())
            .filter(|folder| !is_system_path(folder));
        RunPolicy {
            program: Some(program.into()),
            ..policy.view(&self.readable, own_folder, variables)
        }
    }
}

pub fn not_installed(tool: &str, language: &Language) -> String {
    let wanted = if language.install.is_empty() { "it" } else { &language.install };
    format!("`{tool}` is not installed, and {} programs need it: install {wanted}", language.name)
}

/// Standard output and standard error.
fn output_of(command: &[OsString], folder: &Path) -> Result<(String, String)> {
    let (program, arguments) = command.split_first().context("the command is empty")?;
    let output =
        Command::new(program).args(arguments).current_dir(folder).stdin(Stdio::null()).output()?;
    ensure!(output.status.success(), "it failed");
    Ok((
        String::from_utf8_lossy(&output.stdout).into_owned(),
        String::from_utf8_lossy(&output.stderr).into_owned(),
    ))
}

fn holds_user_home(folder: &Path) -> bool {
    folder.parent().is_none()
        || std::env::home_dir()
            .is_some_and(|home| home.starts_with(folder) || folder == home.join(".local"))
}

/// The prefix above a tool's `bin`, or just the tool where that prefix holds much else.
fn surroundings(tool: &Path, policy: &SandboxPolicy) -> PathBuf {
    let prefix = tool.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let is_only_a_toolchain = |prefix: &&Path| {
        !holds_user_home(prefix) && !policy.hidden.iter().any(|hidden| hidden.starts_with(prefix))
    };
    prefix.filter(is_only_a_toolchain).unwrap_or(tool).to_owned()
}

/// The paths that match a pattern with wildcards in its last part.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    let name = files::name(pattern);
    let (Some(folder), true, Ok(glob)) = (pattern.parent(), name.contains('*'), Glob::new(&name))
    else {
        return vec![pattern.to_owned()];
    };
    let matcher = glob.compile_matcher();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| matcher.is_match(entry.file_name()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// Hashes the names, sizes and times below a path, so that an edited header forces a new build.
fn stamp_tree(path: &Path, policy: &SandboxPolicy, hasher: &mut blake3::Hasher) {
    let walk = WalkDir::new(files::resolve(path)).sort_by_file_name().into_iter();
    for entry in walk
        .filter_entry(|entry| {
            entry.depth() == 0 || !policy.hidden.iter().any(|hidden| hidden == entry.path())
        })
        .flatten()
    {
        if let Ok(file) = fs::metadata(entry.path())
            && file.is_file()
        {
            hasher.update(
                format!("{:?}{:?}", entry.path(), (file.len(), file.mtime(), file.mtime_nsec()))
                    .as_bytes(),
            );
        }
    }
}
