//! Runs one program on one case, and collects all that it produced.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::CaseCommand;
use super::folder::{WorkFolder, files_below, open_or_empty};
use super::interaction::{Interaction, interact};
use super::output::{CapturedOutput, OutputCapture, OutputFilter, OutputKind, OutputOptions};
use super::spec::{Check, RunSpec};
use super::typing::type_input;
use crate::compare::PathMask;
use crate::model::Placeholder;
use crate::sandbox::{Execution, Io, Launch, Limits, RunError, Runner, Stop, StreamExcerpt};
use crate::suite::{Content, Expectation};
use crate::util::files::{self, Stamp};
use crate::util::{IsCancelled, text};

#[derive(Default)]
pub struct RunOutput {
    /// The main output comes first. Empty for an interactive case.
    pub outputs: Vec<CapturedOutput>,
    /// Standard output, where `output_file` has taken its place.
    pub unjudged_stdout: Vec<u8>,
    pub interaction: Option<Interaction>,
}

pub struct CaseRunner<'a> {
    pub spec: &'a RunSpec<'a>,
    pub command: Option<CaseCommand<'a>>,
    pub options: OutputOptions,
    pub is_cancelled: IsCancelled<'a>,
}

impl CaseRunner<'_> {
    /// The second runner is for an interactor.
    pub fn run(
        &self,
        runners: (&mut Runner, &mut Runner),
        limits: Limits,
    ) -> Result<(Execution, RunOutput), RunError> {
        let Self { spec, command, is_cancelled, .. } = self;
        let needs_a_folder =
            command.as_ref().map_or(spec.needs_a_folder(), CaseCommand::needs_a_folder);
        let mut folder = needs_a_folder.then(|| working_folder(runners.0, spec)).transpose()?;
        let launch = match command {
            Some(command) => command.launch(folder.as_mut())?,
            None => launch(spec, folder.as_ref()),
        };
        if let Check::Interaction { interactor, .. } = &spec.check {
            let (execution, interaction) =
                interact(runners, (&launch, limits), interactor, spec, is_cancelled)?;
            let output = RunOutput { interaction: Some(interaction), ..RunOutput::default() };
            return Ok((execution, output));
        }

        let mut main = OutputCapture::of_stream(OutputKind::Main, spec.expected.output)?;
        let wants_stderr = spec.expected.stderr.is_some_and(Expectation::is_judged)
            || (self.options.keeps_all && !spec.merges_stderr());
        let capture_stderr = || OutputCapture::of_stream(OutputKind::Stderr, spec.expected.stderr);
        let mut stderr = wants_stderr.then(capture_stderr).transpose()?;
        let mut unjudged = StreamExcerpt::default();
        let stdout: &mut dyn Write =
            if spec.settings.output_file.is_some() { &mut unjudged } else { main.sink() };
        let mut io = Io::new(self.stdin().open()?, stdout);
        (io.stderr, io.merges_stderr) =
            (stderr.as_mut().map(OutputCapture::sink), spec.merges_stderr());
        let stamps = self.stamps_of_expected_files();
        let mut execution = match spec.given.typing {
            None => runners.0.run(&launch, limits, io, is_cancelled)?,
            Some(typing) => type_input(runners.0, (launch, limits), io, typing, is_cancelled)?,
        };
        if let Some((path, _)) = stamps.iter().find(|(path, before)| stamp(path) != *before) {
            let cause = format!("the command changed {}, which it is judged by", text::path(path));
            return Err(
                io::Error::other(cause + "; restore that, and let it write to {tmp}").into()
            );
        }

        let filter = self.filter(folder.as_ref());
        let mut reader = FileReader {
            folder: folder.as_ref(),
            filter: &filter,
            spec,
            most: limits.output_bytes,
            is_over: false,
        };
        let mut outputs = vec![match &spec.settings.output_file {
            Some(name) => reader.read(name.as_ref(), main)?,
            None => main.finish(&filter, spec.settings.comparison)?,
        }];
        outputs.extend(stderr.map(|it| it.finish(&filter, spec.settings.comparison)).transpose()?);
        reader.add_expected_files(&mut outputs)?;
        if reader.is_over {
            execution.stop = Some(Stop::Output);
        }
        if self.options.keeps_all {
            reader.add_new_files(&mut outputs)?;
        }
        let unjudged_stdout = unjudged.into_bytes();
        Ok((execution, RunOutput { outputs, unjudged_stdout, interaction: None }))
    }

    /// A placeholder, as in `-o {stem}.out`, can lead a command to write its own expected output.
    fn stamps_of_expected_files(&self) -> Vec<(&PathBuf, Option<Stamp>)> {
        let streams = [self.spec.expected.output, self.spec.expected.stderr].into_iter().flatten();
        let paths = streams.filter(|_| self.command.is_some()).flat_map(Expectation::files);
        paths.map(|path| (path, stamp(path))).collect()
    }

    fn stdin(&self) -> Content<'_> {
        let given = &self.spec.given;
        let names_input = |command: &CaseCommand<'_>| command.names(Placeholder::Input);
        given.standard_input(self.command.as_ref().map_or(given.copies_input(), names_input))
    }

    /// A command may print the paths of its fresh folder and of the checkout, which both vary.
    fn filter(&self, folder: Option<&WorkFolder>) -> OutputFilter<'_> {
        let mut masks = Vec::new();
        if let Some(folder) = folder.filter(|_| self.spec.program.is_command()) {
            let spellings = [files::resolve(&folder.path), folder.path.clone()];
            masks.extend(spellings.iter().map(|path| PathMask::new(path, "{tmp}")));
        }
        let root = self.command.as_ref().map(|command| &command.invocation.paths.root);
        masks.extend(root.map(|root| PathMask::new(root, "{config_dir}")));
        OutputFilter { masks, scrub: self.spec.scrub, extract: self.spec.extract }
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|file| Stamp::of(&file))
}

/// Reads what a program left in its working folder.
struct FileReader<'a> {
    folder: Option<&'a WorkFolder>,
    filter: &'a OutputFilter<'a>,
    spec: &'a RunSpec<'a>,
    most: u64,
    /// Whether a file was longer than `most`.
    is_over: bool,
}

impl FileReader<'_> {
    fn read(&mut self, name: &Path, mut capture: OutputCapture<'_>) -> io::Result<CapturedOutput> {
        let file = self.folder.and_then(|folder| folder.open(name));
        let exists = file.is_some();
        if let Some(file) = file {
            self.is_over |= io::copy(&mut file.take(self.most + 1), capture.sink())? > self.most;
        }
        let output = capture.finish(self.filter, self.spec.settings.comparison)?;
        Ok(output.named(format!("the file {}", name.display()), exists))
    }

    fn add_expected_files(&mut self, outputs: &mut Vec<CapturedOutput>) -> io::Result<()> {
        let (Some(Content::File(wanted)), Some(folder)) = (self.spec.expected.files, self.folder)
        else {
            return Ok(());
        };
        let listed = files_below(wanted, true)?;
        // An empty folder asks `bless` for whatever the program leaves.
        let is_listed = !listed.is_empty();
        for name in if is_listed { listed } else { folder.files_left(self.spec.program.data()) } {
            let path = wanted.join(&name);
            let expected = Vec::from_iter(is_listed.then_some(Content::File(&path)));
            outputs.push(
                self.read(&name, OutputCapture::new(OutputKind::File(name.clone()), expected)?)?,
            );
        }
        Ok(())
    }

    /// The files that the program made, and that nothing judges. Those over the limit are left out.
    fn add_new_files(&mut self, outputs: &mut Vec<CapturedOutput>) -> io::Result<()> {
        for name in self.folder.map(WorkFolder::new_files).unwrap_or_default() {
            let kind = OutputKind::File(name.clone());
            let is_main = self.spec.settings.output_file.as_ref().is_some_and(|main| name == *main);
            if !is_main && outputs.iter().all(|output| output.kind != kind) {
                self.is_over = false;
                let output = self.read(&name, OutputCapture::new(kind, Vec::new())?)?;
                outputs.extend((output.exists && !self.is_over).then_some(output));
            }
        }
        Ok(())
    }
}

fn working_folder(runner: &mut Runner, spec: &RunSpec<'_>) -> Result<WorkFolder, RunError> {
    let mut folder = WorkFolder::new(runner.fresh_folder()?);
    if let Some(Content::File(files)) = spec.given.files {
        folder.copy_tree(files)?;
    }
    if let Some(name) = &spec.settings.input_file {
        folder.put(name, open_or_empty(spec.given.input)?)?;
    }
    // A command reads the files that its placeholders name where they are.
    if !spec.program.is_command() {
        spec.given
            .copies()
            .iter()
            .try_for_each(|(name, content)| folder.put_copy(name, *content))?;
    }
    if !spec.program.data().is_empty() {
        let mut judged = match spec.expected.files {
            Some(Content::File(wanted)) => files_below(wanted, true)?,
            _ => Vec::new(),
        };
        judged.extend(spec.settings.output_file.as_ref().map(PathBuf::from));
        spec.program.data().iter().try_for_each(|file| folder.put_data(file, &judged))?;
    }
    Ok(folder)
}

fn launch(spec: &RunSpec<'_>, folder: Option<&WorkFolder>) -> Arc<Launch> {
    let RunSpec { program, given, settings, .. } = spec;
    let at_terminal = given.typing.and_then(|_| program.launch_at_terminal(settings));
    let mut shared = at_terminal.unwrap_or_else(|| program.launch(settings));
    if folder.is_some() || !given.args.is_empty() || !given.env.is_empty() {
        let launch = Arc::make_mut(&mut shared);
        launch.arguments.extend(given.args.iter().map(Into::into));
        launch.variables.extend(given.env.iter().map(|(name, value)| (name.into(), value.into())));
        if let Some(folder) = folder {
            launch.start_in(&folder.path, folder.given_bytes + settings.output_bytes);
        }
    }
    shared
}
