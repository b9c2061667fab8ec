//! Works out the placeholders of the run command that depend on what the build made.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::attempt::BuildAttempt;
use super::compile::EXECUTABLE;
use super::error::BuildFailure::{self, Broken, Rejected, Unclear};
use super::error::Rejection;
use super::sources::Sources;
use super::template::Placeholders;
use super::toolchain::not_installed;
use crate::model::Language;
use crate::sandbox::SYSTEM_PATH;
use crate::util::text::{self, words};
use crate::util::{Shebang, files, is_native_executable};

pub struct EntryPoint<'a> {
    pub language: &'a Language,
    pub sources: &'a Sources,
    pub folder: &'a Path,
    /// The same folder as the program sees it.
    pub inside: &'a Path,
    pub attempt: &'a BuildAttempt,
}

impl EntryPoint<'_> {
    pub fn values(&self) -> Result<Placeholders, BuildFailure> {
        let run = &self.language.run;
        let main = self.inside.join(self.sources.launcher.as_ref().unwrap_or(&self.sources.main));
        let mut values = Placeholders::default().with("{dir}", self.inside).with("{main}", main);
        if self.sources.skips_compile {
            return Ok(values);
        }
        if run.mentions("{exe}") {
            values = values.with("{exe}", self.inside.join(self.executable()?));
        }
        if run.mentions("{main_class}") {
            values = values.with("{main_class}", self.main_class()?);
        }
        if run.mentions("{interpreter}") {
            values = values.with_all("{interpreter}", self.interpreter()?);
        }
        Ok(values)
    }

    /// The files that the build added, relative to its folder.
    fn built_files(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.folder).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        let names =
            files.filter_map(|entry| Some(entry.path().strip_prefix(self.folder).ok()?.to_owned()));
        names.filter(|name| !self.sources.files.contains_key(name)).collect()
    }

    fn executable(&self) -> Result<PathBuf, BuildFailure> {
        if self.language.compile.mentions("{exe}") && self.folder.join(EXECUTABLE).is_file() {
            return Ok(EXECUTABLE.into());
        }
        let can_run = |name: &PathBuf| {
            let head = files::head(&self.folder.join(name), 32).unwrap_or_default();
            (is_native_executable(&head) && files::extension(name) != "so")
                || head.starts_with(b"#!")
        };
        let made: Vec<PathBuf> = self.built_files().into_iter().filter(can_run).collect();
        let is_called =
            |file: &Path, name: &str| words(&files::name(file)).concat() == words(name).concat();
        let mut names = self.attempt.executables.iter();
        let named = names.find_map(|name| made.iter().find(|file| is_called(file, name)));
        match (made.as_slice(), named) {
            (_, Some(named)) => Ok(named.clone()),
            ([only], _) if self.attempt.takes_any_executable => Ok(only.clone()),
            ([], _) => Err(Unclear("The build succeeded, but made no executable".to_owned())),
            _ => Err(Unclear(format!(
                "The build made several executables: {}. Name one after the problem, or `main`",
                text::list(made.iter().map(text::path), 8)
            ))),
        }
    }

    /// Only the class files know for sure which class, in which package, has the main method.
    fn main_class(&self) -> Result<String, BuildFailure> {
        let main = &self.sources.main;
        let mut options = cafebabe::ParseOptions::default();
        options.parse_bytecode(false);
        let mut candidates = Vec::new();
        for name in self.built_files().iter().filter(|name| files::extension(name) == "class") {
            let bytes = fs::read(self.folder.join(name)).unwrap_or_default();
            let Ok(class) = cafebabe::parse_class_with_options(&bytes, &options) else { continue };
            if class.methods.iter().any(|method| method.name == "main") {
                let source = memchr::memmem::find(&bytes, files::name(main).as_bytes());
                let stem = files::stem(name);
                let rank = (source.is_none(), stem != files::stem(main), stem != "Main");
                let full_name = name.with_extension("").to_string_lossy().replace('/', ".");
                candidates.push((rank, full_name));
            }
        }
        candidates.sort();
        match candidates.as_slice() {
            [] => Err(Rejected { cause: Rejection::NoMainClass, messages: String::new() }),
            [(first, one), (second, other), ..] if first == second => Err(Unclear(format!(
                "Both {} and {} have a main method. Keep one, or call its class Main",
                text::visible(one),
                text::visible(other)
            ))),
            [(_, class), ..] => Ok(class.clone()),
        }
    }

    /// A student picks the interpreter, so it is looked for only where any program could find it.
    fn interpreter(&self) -> Result<Vec<PathBuf>, BuildFailure> {
        let (name, arguments) = match Shebang::of(&self.sources.files[&self.sources.main]) {
            Some(Shebang { interpreter, arguments }) => (interpreter, arguments),
            None => (self.language.interpreters.first().cloned().unwrap_or_default(), Vec::new()),
        };
        let missing = || Broken(not_installed(&text::visible(&name), self.language));
        let path = files::find_command(name.as_ref(), SYSTEM_PATH.as_ref()).ok_or_else(missing)?;
        Ok([path].into_iter().chain(arguments.iter().map(PathBuf::from)).collect())
    }
}
