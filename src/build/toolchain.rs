//! Finds a language's real compiler and runtime, behind any shim, and the folders that they need.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use log::debug;
use serde::Serialize;

use super::libraries::{self, expand};
use super::policy::SandboxPolicy;
use super::template::Placeholders;
use crate::model::{Language, Words};
use crate::sandbox::{RunPolicy, is_system_path};
use crate::util::{digest, files, text};

#[derive(Serialize)]
pub struct Toolchain {
    pub language: Language,
    /// The first words of the compile and run commands, each with its executable.
    #[serde(serialize_with = "digest::by_debug")]
    tools: Vec<(String, PathBuf)>,
    #[serde(serialize_with = "digest::by_debug")]
    readable: Vec<PathBuf>,
    /// What the `version` command printed.
    pub version: String,
    /// A digest of the tools' files, and of the headers and libraries that builds use.
    installed: String,
    #[serde(skip)]
    libraries: OnceLock<String>,
}

impl Toolchain {
    /// Version managers look at `folder` to pick a version, so it must never be a student's.
    pub fn locate(language: &Language, policy: &SandboxPolicy, folder: &Path) -> Result<Self> {
        let mut tools = find_tools(language, folder)?;
        // A tool that replaces the built-in one may not support the `home` command. Then `PATH`
        // decides.
        let (homes, _) = query_tool(&language.home, &tools, folder);
        let mut readable: Vec<PathBuf> = homes.lines().map(PathBuf::from).collect();
        readable.retain(|home| home.is_absolute() && !holds_user_home(home));
        let bin = readable.first().map(|home| home.join("bin"));
        for (name, path) in &mut tools {
            let in_home = bin.as_ref().map(|bin| bin.join(&*name));
            let real = in_home.filter(|real| files::is_executable(real)).unwrap_or(path.clone());
            // The name stays, since a tool such as clang++ acts on the name that it is called by.
            let real_folder = files::resolve(real.parent().unwrap_or(&real));
            *path = real_folder.join(real.file_name().unwrap_or_default());
            readable.push(install_prefix(path, policy));
            readable.push(install_prefix(&files::resolve(path), policy));
        }
        let extra =
            Vec::from_iter(language.read.iter().flat_map(|glob| expand(&folder.join(glob))));
        let used = tools.iter().map(|(_, tool)| tool).chain(&extra).chain(&policy.readable);
        let watched = used.cloned().chain(named_paths(language, folder));
        let installed =
            libraries::for_builds(watched, !language.compile.0.is_empty(), &policy.hidden);
        readable.extend(extra);
        let (stdout, stderr) = query_tool(&language.version, &tools, folder);
        let (language, version) = (language.clone(), stdout + &stderr);
        Ok(Self { language, tools, readable, version, installed, libraries: OnceLock::new() })
    }

    pub fn tool(&self) -> Option<&Path> {
        self.tools.first().map(|(_, path)| path.as_path())
    }

    /// A digest of the libraries that a running program can load.
    pub fn libraries(&self, policy: &SandboxPolicy) -> &str {
        self.libraries.get_or_init(|| libraries::for_runs(&self.readable, &policy.hidden))
    }

    /// Fills a command, and puts the real tool in place of its first word.
    pub fn command(&self, words: &Words, values: &Placeholders) -> Vec<OsString> {
        let mut command = values.fill(&words.0);
        let tool = self.tools.iter().find(|(name, _)| Some(name.as_str()) == words.tool());
        if let (Some(first), Some((_, tool))) = (command.first_mut(), tool) {
            *first = tool.into();
        }
        command
    }

    pub fn run_policy(
        &self,
        policy: &SandboxPolicy,
        program: &Path,
        values: &Placeholders,
    ) -> RunPolicy {
        let env = self.language.env.iter();
        let variables = env.map(|(name, value)| (name.into(), values.fill_word(value))).collect();
        let tool_folder = self.tools.first().and_then(|(_, tool)| tool.parent());
        let own_folder = tool_folder.filter(|folder| !is_system_path(folder));
        let usual = policy.for_run(&self.readable, own_folder, variables);
        RunPolicy { program: Some(program.into()), ..usual }
    }
}

pub fn not_installed(tool: &str, language: &Language) -> String {
    let wanted = if language.install.is_empty() { "it" } else { &language.install };
    format!("`{tool}` is not installed, and {} programs need it: install {wanted}", language.name)
}

fn find_tools(language: &Language, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let find = |name: &str| {
        let in_suite = name.contains('/').then(|| folder.join(name));
        let found = files::find_on_path(name).or(in_suite.filter(|own| files::is_executable(own)));
        Ok((name.to_owned(), found.with_context(|| not_installed(name, language))?))
    };
    let own = [&language.compile, &language.run].into_iter().filter_map(Words::tool);
    let find_other = |name: &String| {
        find(name).map_err(|_: anyhow::Error| {
            anyhow!("`{name}` is not installed, or not on PATH: install it")
        })
    };
    own.map(find).chain(language.other_tools.iter().map(find_other)).collect()
}

/// Runs a command about the first tool. Returns its standard output and error, or nothing if it fails.
fn query_tool(command: &Words, tools: &[(String, PathBuf)], folder: &Path) -> (String, String) {
    let run = || {
        let words = Placeholders::default().with("{tool}", &tools.first()?.1).fill(&command.0);
        let (program, arguments) = words.split_first()?;
        debug!("run: {}", text::command_line(&words));
        let mut command = Command::new(program);
        let output = command.args(arguments).current_dir(folder).output().ok()?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        output.status.success().then(|| (text(&output.stdout), text(&output.stderr)))
    };
    run().unwrap_or_default()
}

/// The paths of the suite and of the system in a language's commands, as in `-cp /usr/share/java/a.jar`.
fn named_paths<'a>(language: &'a Language, suite: &'a Path) -> impl Iterator<Item = PathBuf> {
    let words = language.compile.0.iter().chain(&language.run.0).chain(language.env.values());
    let parts = words.flat_map(|word| word.split(':'));
    let paths = parts.filter_map(|part| part.find('/').map(|slash| PathBuf::from(&part[slash..])));
    // A suite without a config has `/` for its folder.
    let is_in_suite = move |path: &Path| path.starts_with(suite) && suite.parent().is_some();
    paths.filter(move |path| is_in_suite(path) || (is_system_path(path) && path.iter().count() > 3))
}

fn holds_user_home(folder: &Path) -> bool {
    let is_held = |home: PathBuf| home.starts_with(folder) || folder == home.join(".local");
    folder.parent().is_none() || std::env::home_dir().is_some_and(is_held)
}

/// The prefix above a tool's `bin`, or just the tool where that prefix holds much else.
fn install_prefix(tool: &Path, policy: &SandboxPolicy) -> PathBuf {
    let prefix = tool.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let is_only_a_toolchain = |prefix: &&Path| {
        !holds_user_home(prefix) && !policy.hidden.iter().any(|hidden| hidden.starts_with(prefix))
    };
    prefix.filter(is_only_a_toolchain).unwrap_or(tool).to_owned()
}
