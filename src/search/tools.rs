//! Generators and validators: the setter's programs that make inputs and check them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Serialize, Serializer};

use super::error::{TrialError, TrialResult};
use crate::build::Runnable;
use crate::config::{ProgramName, Settings};
use crate::judge::{Judge, open_or_empty};
use crate::model::{BuildRecipe, Program, SourceProgram};
use crate::sandbox::{Execution, Io, Stop, StreamExcerpt, Termination, Worker};
use crate::suite::{Case, Content, ProblemInfo};
use crate::util::{files, text};
use crate::workspace::Workspace;

const TIME: Duration = Duration::from_secs(30);
const MEMORY_BYTES: u64 = 2 << 30;
const OUTPUT_BYTES: u64 = 256 << 20;
pub const NEEDS_CHECKTESTDATA: &str =
    "needs checktestdata, which `pip install checktestdata` installs";

/// A problem's generator and validators, not yet built.
#[derive(Default)]
pub struct Toolkit {
    pub generators: Vec<Program>,
    /// A package's validator comes with its path, by which a case can give it arguments.
    pub validators: Vec<(Program, Option<PathBuf>)>,
    /// A package's validators in a form that we cannot run.
    pub unsupported: Vec<PathBuf>,
    /// The exit statuses by which a validator confirms an input.
    valid_statuses: &'static [i32],
}

impl Toolkit {
    pub fn of(workspace: &Workspace<'_>, problem: &ProblemInfo) -> Result<Self> {
        let authoring = &problem.authoring;
        if let Some(fault) = &authoring.fault {
            bail!("{fault}");
        }
        let find = |name: &ProgramName| match name.path() {
            Some(path) => workspace.setter_program(path),
            None => workspace.program(name),
        };
        let generators = authoring.generators.iter().map(find).collect::<Result<_>>()?;
        let mut toolkit =
            Self { generators, valid_statuses: authoring.valid_statuses, ..Self::default() };
        for name in &authoring.validators {
            let program = name
                .path()
                .filter(|path| is_ctd(path))
                .map_or_else(|| find(name), |path| ctd_validator(workspace, path));
            match (program, name.path().filter(|_| authoring.has_package_validators).cloned()) {
                (Err(_), Some(path)) => toolkit.unsupported.push(path),
                (program, path) => toolkit.validators.push((program?, path)),
            }
        }
        Ok(toolkit)
    }

    /// Tells the user if the inputs will not be validated in full.
    pub fn validation_note(&self, problem: &str) -> Option<String> {
        let id = text::visible(problem);
        if self.unsupported.is_empty() {
            let note = format!("{id} has no `validator`, so its inputs are not validated");
            return self.validators.is_empty().then_some(note);
        }
        let paths = text::list(self.unsupported.iter().map(text::path), 4);
        let note = format!("inputs of {id} are not validated by {paths}, which grader cannot run");
        let has_ctd = self.unsupported.iter().any(|path| is_ctd(path));
        Some(if has_ctd { format!("{note}; a .ctd file {NEEDS_CHECKTESTDATA}") } else { note })
    }

    pub fn build_generators(
        &self,
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
    ) -> Result<Vec<Tool>> {
        self.generators
            .iter()
            .map(|it| Tool::build(judge, worker, it, ("generator", "--generate")))
            .collect()
    }
}

pub fn is_ctd(path: &Path) -> bool {
    files::extension(path) == "ctd"
}

fn ctd_validator(workspace: &Workspace<'_>, path: &Path) -> Result<Program> {
    let known = ["checktestdata", "pyctd"].map(|id| workspace.config.languages.by_id(id));
    let language = known.into_iter().flatten().find(|language| language.is_installed());
    let language =
        language.with_context(|| format!("{} {NEEDS_CHECKTESTDATA}", text::path(path)))?;
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let recipe = BuildRecipe::new(language, folder.to_owned(), files::name(path).into());
    Ok(Program::Source(SourceProgram::new(text::path(path), vec![recipe])))
}

/// What the generator is given to make one input.
pub struct GeneratorCall {
    /// An index into the problem's generators.
    pub generator: usize,
    pub args: Vec<String>,
    pub seed: u32,
}

impl GeneratorCall {
    pub fn new(generator: usize, args: &[String], seed: u32) -> Self {
        Self { generator, args: args.to_vec(), seed }
    }

    fn words(&self) -> Vec<String> {
        [&self.args[..], &[self.seed.to_string()]].concat()
    }

    /// How messages name the input.
    pub fn origin(&self) -> String {
        format!("the generator's input for `{}`", text::command_line(self.words()))
    }

    /// Returns the input that the generator prints.
    pub fn run(&self, worker: &mut Worker<'_>, generators: &[Tool]) -> TrialResult<Vec<u8>> {
        let generator = generators.get(self.generator).context("the problem has no generator")?;
        let (cause, stderr) = match generator.run(worker, &self.words(), None) {
            Ok((Execution { termination: Termination::Exit(0), .. }, input)) => return Ok(input),
            Ok((run, _)) => (generator.describe_end(run.termination), excerpt(run.stderr)),
            Err(error) => (error.to_string(), String::new()),
        };
        let cause = format!("{cause} when given `{}`", text::command_line(self.words()));
        Err(TrialError { cause, stderr, failure: None })
    }
}

/// A generator or a validator that has been built.
#[derive(Serialize)]
pub struct Tool {
    runnable: Runnable,
    /// Such as "the generator gen.py".
    #[serde(skip)]
    title: String,
    /// The flag that makes a built-in program act as a generator or a validator.
    builtin_flag: Option<String>,
    #[serde(skip)]
    is_ctd: bool,
}

impl Tool {
    fn build(
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
        program: &Program,
        (role, flag): (&str, &str),
    ) -> Result<Self> {
        let title = format!("the {role} {}", text::visible(program.to_string()));
        let built = judge.builder.build(worker, program, &[role, &role[..3]]);
        let runnable = built.map_err(|failure| anyhow!("{title} cannot be built: {failure}"))?;
        let builtin_flag = matches!(program, Program::Builtin(_)).then(|| flag.to_owned());
        Ok(Self { runnable, title, builtin_flag, is_ctd: is_ctd(program.to_string().as_ref()) })
    }

    /// Also returns the standard output. Breaking a limit is an error, but failing is not.
    fn run<W: Write + Default>(
        &self,
        worker: &mut Worker<'_>,
        args: &[String],
        input: Option<Content<'_>>,
    ) -> Result<(Execution, W)> {
        let mut settings = Settings::default().resolve();
        (settings.time, settings.memory_bytes, settings.output_bytes) =
            (TIME, MEMORY_BYTES, OUTPUT_BYTES);
        let mut launch = self.runnable.launch(&settings);
        for word in self.builtin_flag.iter().chain(args) {
            Arc::make_mut(&mut launch).arguments.push(word.into());
        }
        let (session, title) = (worker.session(), &self.title);
        let result =
            worker.run_with_load_retry(self.runnable.limits(&settings), |runner, limits| {
                let mut stdout = W::default();
                let io = Io::new(open_or_empty(input)?, &mut stdout);
                Ok((runner.run(&launch, limits, io, &|| session.is_interrupted())?, stdout))
            });
        let (execution, stdout) = result.map_err(|error| {
            anyhow!("{title} could not be run: {}", text::visible(error.to_string()))
        })?;
        let (time, memory, output) =
            (text::duration(TIME), text::size(MEMORY_BYTES), text::size(OUTPUT_BYTES));
        let Some(stop) = execution.stop else { return Ok((execution, stdout)) };
        match stop {
            Stop::Cpu | Stop::Wall | Stop::Starved => bail!("{title} did not finish within {time}"),
            Stop::Memory => bail!("{title} needed more than {memory} of memory"),
            Stop::Output | Stop::Stderr => bail!("{title} printed more than {output}"),
            Stop::Tasks | Stop::Scratch => {
                bail!("{title} broke a limit that [sandbox] in grader.toml sets")
            }
            Stop::Cancelled => bail!("{title} was interrupted"),
        }
    }

    fn describe_end(&self, termination: Termination) -> String {
        match termination {
            Termination::Exit(status) => format!("{} ended with exit status {status}", self.title),
            Termination::Signal(signal) => {
                let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
                format!("{} was ended by {name}", self.title)
            }
        }
    }
}

fn excerpt(stream: StreamExcerpt) -> String {
    text::excerpt(&stream.into_bytes(), 4, 3, 200)
}

/// The built form of [`Toolkit::validators`].
#[derive(Serialize)]
pub struct Validators {
    #[serde(serialize_with = "without_paths")]
    tools: Vec<(Tool, Option<PathBuf>)>,
    valid_statuses: &'static [i32],
}

fn without_paths<S: Serializer>(
    tools: &[(Tool, Option<PathBuf>)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(tools.iter().map(|(tool, _)| tool))
}

impl Validators {
    pub fn build(judge: &Judge<'_>, worker: &mut Worker<'_>, toolkit: &Toolkit) -> Result<Self> {
        let build = |(program, path): &(Program, Option<PathBuf>)| {
            Ok((Tool::build(judge, worker, program, ("validator", "--validate"))?, path.clone()))
        };
        let tools = toolkit.validators.iter().map(build).collect::<Result<_>>()?;
        Ok(Self { tools, valid_statuses: toolkit.valid_statuses })
    }

    /// Why a validator rejects the case's input, if one does. Many reject by a failed assertion, so
    /// a crash counts as a rejection. The error is a validator that did not finish.
    pub fn rejection(&self, worker: &mut Worker<'_>, case: &Case) -> Result<Option<String>> {
        for (tool, path) in &self.tools {
            ensure!(
                !tool.is_ctd || case.keys.validator_args.is_none(),
                "a .ctd validator takes no `validator_args`; drop them, or write the validator as a program"
            );
            let of_package =
                || path.as_ref().filter(|_| !tool.is_ctd).map(|path| package_args(path, case));
            let args = case
                .keys
                .validator_args
                .clone()
                .map(|words| words.0)
                .or_else(of_package)
                .unwrap_or_default();
            let (run, stdout) = tool.run::<StreamExcerpt>(worker, &args, case.input_content())?;
            // checktestdata confirms with 0, whatever the package's programs do.
            let statuses = if tool.is_ctd { &[0] } else { self.valid_statuses };
            if statuses.iter().any(|status| run.termination == Termination::Exit(*status)) {
                continue;
            }
            let end = tool.describe_end(run.termination);
            let printed =
                [excerpt(run.stderr), excerpt(stdout)].into_iter().find(|text| !text.is_empty());
            if !matches!(run.termination, Termination::Exit(0 | 42)) {
                return Ok(printed.or(Some(end)));
            }
            // That status means "valid" in the other format, so the rejection needs explaining.
            let rule = format!("{end}, but in this package only {} confirms an input", statuses[0]);
            return Ok(Some(printed.map_or(rule.clone(), |text| format!("{text}\n{rule}"))));
        }
        Ok(None)
    }
}

/// The arguments that a package's case has for this validator, or for all of them.
fn package_args(validator: &Path, case: &Case) -> Vec<String> {
    let names = [validator.file_name(), validator.file_stem()];
    let is_meant = |name: &String| names.contains(&Some(name.as_ref()));
    let all = case.options.validator_args.iter();
    all.filter(|(name, _)| name.iter().all(is_meant)).flat_map(|(_, args)| args.clone()).collect()
}
