//! Starts the user's own command for one case, with its placeholders filled in.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::WorkFolder;
use super::shell::{SHELL, can_take_args, shell_words};
use super::spec::RunSpec;
use crate::build::Runnable;
use crate::model::{PathTemplate, Placeholder};
use crate::sandbox::Launch;
use crate::suite::{Content, Invocation, StoredCommand};
use crate::util::{files, text};

enum CommandForm<'a> {
    /// What follows `--`.
    Typed(&'a [OsString]),
    Stored(&'a StoredCommand),
}

/// A command in a problem that has placeholders. Any other runs just as it was typed.
pub struct CaseCommand<'a> {
    form: CommandForm<'a>,
    pub invocation: &'a Invocation,
    spec: &'a RunSpec<'a>,
}

impl<'a> CaseCommand<'a> {
    pub fn of(spec: &'a RunSpec<'a>) -> io::Result<Option<Self>> {
        let stored = spec.given.invocation.and_then(|invocation| invocation.command.as_ref());
        let form = match (spec.program, stored) {
            (Runnable::Command(typed), _) => CommandForm::Typed(&typed.arguments),
            (Runnable::StoredCommand, Some(stored)) => CommandForm::Stored(stored),
            (Runnable::StoredCommand, None) => {
                let fix = "give it or its problem a `command`, or give it a `skip`";
                return Err(io::Error::other(format!("it has no command; {fix}")));
            }
            (Runnable::Builtin { .. } | Runnable::Built(_), _) => return Ok(None),
        };
        Ok(spec.given.invocation.map(|invocation| Self { form, invocation, spec }))
    }

    pub fn is_a_shell_line(&self) -> bool {
        matches!(self.form, CommandForm::Stored(StoredCommand::Shell(_)))
    }

    fn words(&self) -> Vec<&'a OsStr> {
        match self.form {
            CommandForm::Typed(words) => words.iter().map(OsString::as_os_str).collect(),
            CommandForm::Stored(stored) => stored.templates().iter().map(OsStr::new).collect(),
        }
    }

    /// Whether the command, its arguments or its environment hold this placeholder.
    pub fn names(&self, placeholder: Placeholder) -> bool {
        let Invocation { args, fills_args, keys, .. } = self.invocation;
        let args = args.iter().filter(|_| *fills_args);
        let values = args.chain(keys.env.iter().flatten().map(|(_, value)| &value.0));
        let mut all =
            self.words().into_iter().filter_map(OsStr::to_str).chain(values.map(|it| &**it));
        all.any(|template| placeholder.is_in(template))
    }

    fn cwd_key(&self) -> Option<&'a PathTemplate> {
        let key = self.invocation.keys.cwd.as_ref().map(|cwd| cwd.get_ref());
        key.filter(|_| matches!(self.form, CommandForm::Stored(_)))
    }

    pub fn starts_in_a_fresh_folder(&self) -> bool {
        self.spec.has_files() || self.cwd_key().is_some_and(|cwd| Placeholder::Tmp.is_in(&cwd.0))
    }

    /// Whether `{input}` has to be a copy, since the input is a text or a temporary file.
    fn copies_input(&self) -> bool {
        let own = &self.invocation.paths.input;
        let is_in_place = matches!(self.spec.given.input, Some(Content::File(path)) if path == own);
        !is_in_place && self.names(Placeholder::Input)
    }

    pub fn needs_a_folder(&self) -> bool {
        self.starts_in_a_fresh_folder() || self.names(Placeholder::Tmp) || self.copies_input()
    }

    /// Where the command is looked for, and where it starts unless the case has a fresh folder.
    fn home(&self) -> io::Result<PathBuf> {
        let Invocation { paths, keys, .. } = self.invocation;
        match (&self.form, self.cwd_key().filter(|cwd| !Placeholder::Tmp.is_in(&cwd.0))) {
            (CommandForm::Typed(_), _) => std::env::current_dir(),
            (_, None) => Ok(paths.root.to_path_buf()),
            (_, Some(cwd)) => match paths.path(cwd) {
                folder if folder.is_dir() => Ok(folder),
                other => {
                    let cause = format!("`cwd` names {}, which is no folder", text::path(other));
                    Err(io::Error::other(format!("{}: {cause}", keys.cwd_location)))
                }
            },
        }
    }

    /// There is a `folder` if [`Self::needs_a_folder`] says so.
    pub fn launch(&self, folder: Option<&mut WorkFolder>) -> io::Result<Arc<Launch>> {
        let Invocation { paths, keys, args, fills_args, .. } = self.invocation;
        let tmp = folder.as_ref().map(|folder| folder.path.clone()).unwrap_or_default();
        let mut input = paths.input.clone();
        if let Some(folder) = folder.filter(|_| self.copies_input()) {
            let name = input.file_name().unwrap_or_default();
            folder.put_copy(name.as_ref(), self.spec.given.input.unwrap_or(Content::EMPTY))?;
            input = tmp.join(name);
        }
        let home = self.home()?;
        let cwd = if self.starts_in_a_fresh_folder() { &tmp } else { &home };
        let show = |path: &Path| {
            let path = if path == paths.input { &input } else { path };
            path.strip_prefix(cwd).unwrap_or(path).to_owned()
        };
        let value_of = |placeholder| match placeholder {
            Placeholder::Tmp => tmp.clone().into(),
            // In full, so that it still holds after a `cd`.
            Placeholder::ConfigDir => paths.root.as_os_str().to_owned(),
            _ => paths.value(placeholder, show).unwrap_or_else(|| "{args}".into()),
        };
        let fill_arg =
            |arg: &String| if *fills_args { Placeholder::fill(arg, value_of) } else { arg.into() };
        let args = Vec::from_iter(args.iter().map(fill_arg));
        let env = keys.env.iter().flatten();
        let env = env.map(|(name, value)| (name.into(), Placeholder::fill(&value.0, value_of)));
        let variables: Vec<(OsString, OsString)> = env.collect();
        let (executable, arguments) = match self.form {
            CommandForm::Stored(StoredCommand::Shell(line)) => {
                if !args.is_empty() && !can_take_args(line) {
                    let cause = "it is unclear where its `args` go in the shell line";
                    return Err(io::Error::other(format!("{cause}; write {{args}} there")));
                }
                (SHELL.into(), shell_words(line, value_of, args))
            }
            _ => {
                let arguments = filled_words(&self.words(), value_of, args);
                (self.executable(&arguments, &home, &variables)?, arguments)
            }
        };
        let (executable, folder) = (executable.into(), Some(cwd.into()));
        Ok(Arc::new(Launch { executable, arguments, policy: None, variables, folder }))
    }

    fn executable(
        &self,
        words: &[OsString],
        home: &Path,
        variables: &[(OsString, OsString)],
    ) -> io::Result<PathBuf> {
        let word = words.first().map(Path::new).unwrap_or(Path::new(""));
        let own_path = variables.iter().find(|(name, _)| name == "PATH");
        let search_path = own_path.map_or_else(files::user_path, |(_, folders)| folders.clone());
        // A placeholder in the first word names a file, even where it leaves no slash.
        let names_a_file = self.words()[0]
            .to_str()
            .is_some_and(|it| it.starts_with("{input}") || it.starts_with("{stem}"));
        let is_a_path = names_a_file || word.as_os_str().as_encoded_bytes().contains(&b'/');
        let file = home.join(word);
        let found =
            files::find_command(if is_a_path { &file } else { word }.as_os_str(), &search_path);
        found.ok_or_else(|| {
            let shown = text::visible(word.as_os_str().as_encoded_bytes());
            let cause = match (file.is_file(), is_a_path) {
                (true, true) => format!("{shown} is not executable; run `chmod +x` on it"),
                (true, false) => format!("the command `{shown}` is not on PATH; write ./{shown}"),
                (false, true) => {
                    format!("there is no command `{shown}`; build it first, as `setup` can")
                }
                (false, false) => format!("there is no command `{shown}` on PATH"),
            };
            io::Error::other(match self.form {
                CommandForm::Typed(_) => cause,
                CommandForm::Stored(_) => {
                    format!("{}: {cause}", self.invocation.keys.command_location)
                }
            })
        })
    }
}

/// `args` take the place of a word that is just `{args}`, or else go at the end.
fn filled_words(
    words: &[&OsStr],
    value_of: impl Fn(Placeholder) -> OsString,
    args: Vec<OsString>,
) -> Vec<OsString> {
    let value_of =
        |one| if one == Placeholder::Args { args.join(" ".as_ref()) } else { value_of(one) };
    let fill = |word: &&OsStr| match word.to_str() {
        Some("{args}") => args.clone(),
        Some(template) => vec![Placeholder::fill(template, value_of)],
        None => vec![word.into()],
    };
    let places_args =
        words.iter().filter_map(|word| word.to_str()).any(|it| Placeholder::Args.is_in(it));
    words.iter().flat_map(fill).chain(args.iter().filter(|_| !places_args).cloned()).collect()
}
