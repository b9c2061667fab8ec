//! A program to judge, before it is built.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::language::{Language, Pattern};
use crate::util::{files, text};

#[derive(Clone)]
pub enum Program {
    /// Files that have to be built.
    Source(SourceProgram),
    /// A built-in solver, by its problem's id.
    Builtin(&'static str),
    /// The user's own command, which is neither built nor confined.
    Command(Vec<OsString>),
    /// The same, but each case has it from the config. This is the usual one, for messages.
    StoredCommand(String),
}

impl Program {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_) | Self::StoredCommand(_))
    }

    /// The real path of the file that it starts from.
    pub fn main_file(&self) -> Option<PathBuf> {
        let Self::Source(SourceProgram { recipes, .. }) = self else { return None };
        Some(files::resolve(&recipes[0].path_of(&recipes[0].main)))
    }
}

#[derive(Clone)]
pub struct SourceProgram {
    /// The main file, for messages.
    pub shown: String,
    /// The ways to build it, likeliest first. Never empty.
    pub recipes: Vec<BuildRecipe>,
    /// Copied into the working folder for each case.
    pub data: Vec<DataFile>,
    pub doubts: Vec<Doubt>,
    pub fallback: Option<Box<Fallback>>,
    /// The author's own files of code that it is known to use, which rules look at.
    pub code: Vec<CodeFile>,
    pub compile_clues: Vec<CompileClue>,
    /// A reference need not be in the language that students must use.
    pub is_reference: bool,
}

#[derive(Clone)]
pub struct CodeFile {
    /// Its name in the build, without folders.
    pub name: String,
    pub path: PathBuf,
    pub language: Arc<Language>,
}

/// What it means if a compiler's messages have this in them.
#[derive(Clone)]
pub struct CompileClue {
    pub sign: Pattern,
    pub cause: String,
    pub blames_staff: bool,
}

/// Another program, which is judged if the first does not build.
#[derive(Clone)]
pub struct Fallback {
    pub program: SourceProgram,
    /// False for a last resort, whose own failure to build says nothing about the student's work.
    pub reports_failure: bool,
}

/// A file that was handed in beside a program.
#[derive(Clone)]
pub struct DataFile {
    /// Its path in the working folder.
    pub name: PathBuf,
    pub path: PathBuf,
    /// A script gets LF line endings and a run bit.
    pub is_script: bool,
    /// It is the staff's, so it cannot be meant to pass for a file that the program has to write.
    pub is_provided: bool,
}

/// Why a failure may be the grader's doing, such as a wrong choice of file. It turns the failure
/// into `UNCLEAR`.
#[derive(Clone)]
pub struct Doubt {
    pub cause: String,
    pub symptom: Symptom,
}

/// The failure that a doubt would explain.
#[derive(Clone, Copy)]
pub enum Symptom {
    CompileError,
    NoOutput,
    NoPoints,
}

impl SourceProgram {
    pub fn new(shown: String, recipes: Vec<BuildRecipe>) -> Self {
        Self {
            shown,
            recipes,
            data: Vec::new(),
            doubts: Vec::new(),
            fallback: None,
            code: Vec::new(),
            compile_clues: Vec::new(),
            is_reference: false,
        }
    }

    /// The same files, built and run by a changed language.
    pub fn with_language(&self, change: impl Fn(&Language) -> Language) -> Self {
        let mut changed = self.clone();
        changed.recipes.iter_mut().for_each(|it| it.language = Arc::new(change(&it.language)));
        changed
    }

    /// This program, and then its fallback.
    pub fn with_fallback(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |one| one.fallback.as_ref().map(|next| &next.program))
    }
}

/// What `Cargo.toml` says about building a Rust program.
#[derive(Clone, Debug, Default)]
pub struct CargoPackage {
    pub edition: Option<String>,
    /// The crate name and the root file of the library that the program uses.
    pub library: Option<(String, PathBuf)>,
}

/// A program's files. All paths but `folder` are relative to `folder`.
#[derive(Clone)]
pub struct BuildRecipe {
    pub language: Arc<Language>,
    pub folder: PathBuf,
    /// The file that the program starts from, or its Makefile.
    pub main: PathBuf,
    /// The other files that go on the compiler's command line.
    pub compiled: Vec<PathBuf>,
    /// The files that only have to be there, such as headers and modules.
    pub others: Vec<PathBuf>,
    /// A Makefile that builds other problems' programs too.
    pub is_shared: bool,
    /// Files of another language, such as C beside C++, are compiled as what they are.
    pub compiles_c_as_c: bool,
    pub cargo: CargoPackage,
    /// Set if the program imports through the folders above its main file. Its files are then put
    /// in this folder, which may be empty, and the language's launcher starts it.
    pub package_folder: Option<PathBuf>,
    /// The files that are not in `folder` under their names.
    pub origins: BTreeMap<PathBuf, FileOrigin>,
    /// The files are only put in place, for a command that does with them what it likes.
    pub skips_compile: bool,
}

#[derive(Clone)]
pub enum FileOrigin {
    /// The author's own, from another place.
    Moved(PathBuf),
    Staff(PathBuf),
    /// Written by the grader, such as what runs unit tests.
    Embedded(Cow<'static, str>),
}

impl BuildRecipe {
    /// A recipe with only a main file.
    pub fn new(language: &Arc<Language>, folder: PathBuf, main: PathBuf) -> Self {
        Self {
            language: Arc::clone(language),
            folder,
            main,
            compiled: Vec::new(),
            others: Vec::new(),
            is_shared: false,
            compiles_c_as_c: false,
            cargo: CargoPackage::default(),
            package_folder: None,
            origins: BTreeMap::new(),
            skips_compile: false,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.main).chain(&self.compiled).chain(&self.others)
    }

    /// Where one of its files is, unless that is embedded.
    pub fn path_of(&self, name: &Path) -> PathBuf {
        match self.origins.get(name) {
            Some(FileOrigin::Moved(path) | FileOrigin::Staff(path)) => path.clone(),
            Some(FileOrigin::Embedded(_)) | None => self.folder.join(name),
        }
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Source(source) => formatter.write_str(&source.shown),
            Self::Builtin(id) => write!(formatter, "builtin:{id}"),
            Self::Command(words) => formatter.write_str(&text::command_line(words)),
            Self::StoredCommand(shown) => formatter.write_str(shown),
        }
    }
}
