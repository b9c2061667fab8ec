//! Runs one program on one case, and collects all that it produced.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{WorkFolder, files_below, open_or_empty};
use super::interaction::{Interaction, interact};
use super::spec::{CaseFile, Check, RunSpec};
use crate::compare::{ComparedOutput, OutputComparer};
use crate::model::{Comparison, Failure, Mismatch, MismatchKind};
use crate::sandbox::{Execution, Io, Launch, Limits, RunError, Runner, Stop, StreamExcerpt};
use crate::util::{IsCancelled, text};

/// Something that the program wrote, beside the file that says what it should be.
pub struct CapturedOutput {
    /// The expected file. `None` for the main output, which the case's `.out` or `.ans` is for.
    pub expected: Option<PathBuf>,
    /// Whether the expected file exists yet.
    pub has_expected_file: bool,
    /// How messages name it, such as "standard error". Empty for standard output.
    pub name: String,
    pub comparison: Comparison,
    /// False for a file that the program should have written, and did not.
    pub exists: bool,
    pub outputs: ComparedOutput,
}

#[derive(Default)]
pub struct RunOutput {
    /// The main output comes first. Empty for an interactive case.
    pub outputs: Vec<CapturedOutput>,
    /// Standard output, where `output_file` has taken its place.
    pub unjudged_stdout: Vec<u8>,
    pub interaction: Option<Interaction>,
}

impl CapturedOutput {
    /// How it differs from what is expected, if it does.
    pub fn failure(&self) -> io::Result<Option<(Mismatch, Failure)>> {
        let name = text::visible(&self.name);
        if !self.exists {
            let mismatch = Mismatch { kind: MismatchKind::NoOutput, line: 1, column: 1 };
            let failure = Failure::because(format!("The program did not write {name}"));
            return Ok(Some((mismatch, failure)));
        }
        let Some(found) = self.outputs.difference(&self.comparison)? else { return Ok(None) };
        let place = if name.is_empty() { name } else { format!("In {name}: ") };
        let (cause, hints) = (place + &found.cause, Vec::from_iter(found.hint));
        Ok(Some((found.mismatch, Failure { hints, diff: found.diff, ..Failure::because(cause) })))
    }
}

/// The second runner is for an interactor.
pub fn run(
    runners: (&mut Runner, &mut Runner),
    spec: &RunSpec<'_>,
    limits: Limits,
    is_cancelled: IsCancelled<'_>,
) -> Result<(Execution, RunOutput), RunError> {
    let folder = spec.needs_a_folder().then(|| working_folder(runners.0, spec)).transpose()?;
    let launch = launch(spec, folder.as_ref());
    if let Check::Interaction { interactor, .. } = &spec.check {
        let (execution, interaction) =
            interact(runners, (&launch, limits), interactor, spec, is_cancelled)?;
        let output = RunOutput { interaction: Some(interaction), ..RunOutput::default() };
        return Ok((execution, output));
    }

    let (mut main, mut unjudged) = (capture(spec.expected.output)?, StreamExcerpt::default());
    let mut stderr = spec.expected.stderr.map(|file| capture(Some(file))).transpose()?;
    let stdout: &mut dyn Write =
        if spec.settings.output_file.is_some() { &mut unjudged } else { &mut main };
    let mut io = Io::new(open_or_empty(spec.given.input)?, stdout);
    io.stderr = stderr.as_mut().map(|capture| capture as &mut dyn Write);
    let mut execution = runners.0.run(&launch, limits, io, is_cancelled)?;

    let stream = |capture: OutputComparer, has_expected_file| CapturedOutput {
        expected: None,
        has_expected_file,
        name: String::new(),
        comparison: spec.settings.comparison,
        exists: true,
        outputs: capture.finish(),
    };
    let mut read_file = |name: &Path, mut capture: OutputComparer, has_expected_file| {
        let file = folder.as_ref().and_then(|folder| folder.open(name));
        let (exists, most) = (file.is_some(), limits.output_bytes);
        if let Some(file) = file
            && io::copy(&mut file.take(most + 1), &mut capture)? > most
        {
            execution.stop = Some(Stop::Output);
        }
        let name = format!("the file {}", name.display());
        io::Result::Ok(CapturedOutput { name, exists, ..stream(capture, has_expected_file) })
    };
    let mut outputs = vec![match &spec.settings.output_file {
        Some(name) => read_file(name.as_ref(), main, spec.expected.output.is_some())?,
        None => stream(main, spec.expected.output.is_some()),
    }];
    outputs.extend(stderr.map(|capture| CapturedOutput {
        expected: spec.expected.stderr.map(|file| file.0.to_owned()),
        name: "standard error".to_owned(),
        comparison: Comparison::default(),
        ..stream(capture, true)
    }));
    if let Some((CaseFile(wanted), folder)) = spec.expected.files.zip(folder.as_ref()) {
        let listed = files_below(wanted, true)?;
        // An empty folder asks `bless` for whatever the program leaves.
        let is_listed = !listed.is_empty();
        let left = || folder.files_left(spec.program.data());
        for name in if is_listed { listed } else { left() } {
            let path = wanted.join(&name);
            let comparer = capture(is_listed.then_some(CaseFile(&path)))?;
            let output = read_file(&name, comparer, is_listed)?;
            outputs.push(CapturedOutput { expected: Some(path), ..output });
        }
    }
    let unjudged_stdout = unjudged.into_bytes();
    Ok((execution, RunOutput { outputs, unjudged_stdout, interaction: None }))
}

fn capture(expected: Option<CaseFile<'_>>) -> io::Result<OutputComparer> {
    OutputComparer::new(expected.map(|file| open_or_empty(Some(file))).transpose()?)
}

fn working_folder(runner: &mut Runner, spec: &RunSpec<'_>) -> Result<WorkFolder, RunError> {
    let mut folder = WorkFolder::new(runner.fresh_folder()?);
    if let Some(CaseFile(files)) = spec.given.files {
        folder.copy_tree(files)?;
    }
    if let Some(name) = &spec.settings.input_file {
        folder.put(name, open_or_empty(spec.given.input)?)?;
    }
    if !spec.program.data().is_empty() {
        let expected = spec.expected.files.map(|CaseFile(wanted)| files_below(wanted, true));
        let mut judged = expected.transpose()?.unwrap_or_default();
        judged.extend(spec.settings.output_file.as_ref().map(PathBuf::from));
        spec.program.data().iter().try_for_each(|file| folder.put_data(file, &judged))?;
    }
    Ok(folder)
}

fn launch(spec: &RunSpec<'_>, folder: Option<&WorkFolder>) -> Arc<Launch> {
    let RunSpec { program, given, settings, .. } = spec;
    let mut shared = program.launch(settings);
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
