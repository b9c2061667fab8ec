//! What a case's placeholders stand for, and the command that the suite stores for it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::expectation::Content;
use crate::config::CaseTable;
use crate::model::{PathTemplate, Placeholder};
use crate::util::text;

#[derive(Clone, Debug)]
pub enum StoredCommand {
    Words(Vec<String>),
    /// A line for `sh -c`.
    Shell(String),
}

impl StoredCommand {
    pub(super) fn of(keys: &CaseTable) -> Option<Self> {
        let words = keys.command.as_ref().map(|words| Self::Words(words.get_ref().0.clone()));
        words.or_else(|| Some(Self::Shell(keys.shell.as_ref()?.get_ref().clone())))
    }

    pub fn templates(&self) -> &[String] {
        match self {
            Self::Words(words) => words,
            Self::Shell(line) => std::slice::from_ref(line),
        }
    }
}

impl std::fmt::Display for StoredCommand {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown = |word: &String| match word.contains(char::is_whitespace) {
            true => text::command_line([word]),
            false => word.clone(),
        };
        match self {
            Self::Words(words) => {
                formatter.write_str(&Vec::from_iter(words.iter().map(shown)).join(" "))
            }
            Self::Shell(line) => formatter.write_str(line.trim()),
        }
    }
}

/// The paths and names behind one case's placeholders.
#[derive(Clone, Debug)]
pub struct CasePaths {
    /// The config's folder.
    pub root: Arc<Path>,
    pub problem: Arc<str>,
    pub case: String,
    /// Where the input is, or would be if it were a file.
    pub input: PathBuf,
}

impl CasePaths {
    /// `show` spells a path of the suite. `None` for the placeholders that only a run can fill.
    pub fn value(&self, of: Placeholder, show: impl Fn(&Path) -> PathBuf) -> Option<OsString> {
        let path = match of {
            Placeholder::Case => return Some((&self.case).into()),
            Placeholder::Problem => return Some((*self.problem).into()),
            Placeholder::Tmp | Placeholder::Args => return None,
            Placeholder::Input => show(&self.input),
            Placeholder::Stem => show(&self.input.with_extension("")),
            Placeholder::InputDir => show(self.input.parent()?),
            Placeholder::ConfigDir => show(&self.root),
        };
        Some(as_argument(path).into())
    }

    /// The file or folder that a key such as `expected` names.
    pub fn path(&self, template: &PathTemplate) -> PathBuf {
        let relative = |path: &Path| path.strip_prefix(&self.root).unwrap_or(path).to_owned();
        let value = |placeholder| self.value(placeholder, relative).unwrap_or_default();
        self.root.join(Placeholder::fill(&template.0, value)).components().collect()
    }

    /// Where a confined program finds a copy of this file, in its working folder.
    pub fn name_of_copy(&self, path: &Path) -> PathBuf {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).components();
        parts.filter(|part| matches!(part, Component::Normal(_))).collect()
    }

    /// Fills a text for a confined program, whose working folder stands for the config's.
    pub(super) fn fill_for_program(&self, template: &str) -> String {
        let value = |placeholder| match placeholder {
            Placeholder::Args => "{args}".into(),
            _ => self.value(placeholder, |path| self.name_of_copy(path)).unwrap_or(".".into()),
        };
        Placeholder::fill(template, value).to_string_lossy().into_owned()
    }

    /// The file that an argument names through a placeholder, as `--data={stem}.csv` does.
    pub(super) fn file_named_by(&self, argument: &str) -> Option<PathBuf> {
        let path = argument.split_once('=').filter(|(flag, _)| !flag.contains('{'));
        let path = path.map_or(argument, |(_, path)| path);
        let has_placeholder = Placeholder::ALL.iter().any(|known| known.is_in(path));
        let path = (has_placeholder && !Placeholder::Tmp.is_in(path)).then_some(path)?;
        Some(self.path(&PathTemplate(path.to_owned()))).filter(|path| path.is_file())
    }
}

/// Keeps a path from being empty, or from looking like a flag.
fn as_argument(path: PathBuf) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [] => ".".into(),
        [b'-', ..] => Path::new(".").join(path),
        _ => path,
    }
}

/// How a case is started, in a problem that has `inputs` or a stored command.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub paths: CasePaths,
    pub keys: Arc<CaseTable>,
    /// The `command` or `shell` key, or what `inline` found.
    pub command: Option<StoredCommand>,
    /// The arguments as they were written. A command's are filled in when it runs.
    pub args: Vec<String>,
    /// False without `inputs`, where braces in arguments are only text.
    pub fills_args: bool,
    /// Whether the arguments or the environment give a confined program a copy of the input.
    pub copies_input: bool,
    /// The other files that they name, of which it gets copies too.
    pub copied_files: Vec<CopiedFile>,
}

#[derive(Clone, Debug)]
pub struct CopiedFile {
    pub path: PathBuf,
    /// It may be another case's input, and state that case's output.
    pub(super) without_answers: Option<Arc<[u8]>>,
}

impl CopiedFile {
    pub fn content(&self) -> Content<'_> {
        self.without_answers.as_deref().map_or(Content::File(&self.path), Content::Text)
    }
}

/// Leaves the config's folder out, so that two checkouts agree.
impl Serialize for Invocation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fill = |template: &String| self.paths.fill_for_program(template);
        let templates = self.command.iter().flat_map(StoredCommand::templates);
        let cwd = self.keys.cwd.as_ref().map(|cwd| fill(&cwd.get_ref().0));
        let copies = Vec::from_iter(self.copied_files.iter().map(CopiedFile::content));
        (Vec::from_iter(templates.map(fill)), cwd, self.copies_input, copies).serialize(serializer)
    }
}
