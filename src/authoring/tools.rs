//! Generators and validators: the setter's programs that make inputs and rule on them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::build::Runnable;
use crate::config::{ProgramName, Settings};
use crate::judge::{CaseFile, Judge, open_or_empty};
use crate::model::{Program, RunSettings};
use crate::sandbox::{Execution, Io, Launch, Stop, StreamExcerpt, Termination, Worker};
use crate::suite::{Authoring, Case, ProblemInfo};
use crate::util::text;
use crate::workspace::Workspace;

const TIME: Duration = Duration::from_secs(30);
const MEMORY_BYTES: u64 = 2 << 30;
const OUTPUT_BYTES: u64 = 256 << 20;
/// testlib's and Kattis's exit statuses for a valid input.
const VALID: [i32; 2] = [0, 42];

/// A problem's generator and validators, not yet built.
pub struct Toolkit {
    pub generator: Option<Program>,
    /// With its path if it is a package's, which may have arguments for it.
    pub validators: Vec<(Program, Option<PathBuf>)>,
    /// A package's validators in a form that we cannot run.
    pub passed_over: Vec<PathBuf>,
}

impl Toolkit {
    pub fn of(workspace: &Workspace<'_>, problem: &ProblemInfo) -> Result<Toolkit> {
        let Authoring { generator, validators, has_package_validators, fault, .. } =
            &problem.authoring;
        if let Some(fault) = fault {
            bail!("{fault}");
        }
        let tool = |name: &ProgramName| match name.path() {
            Some(path) => workspace.setter_program(path),
            None => workspace.program(name),
        };
        let generator = generator.as_ref().map(tool).transpose()?;
        let mut toolkit = Toolkit { generator, validators: Vec::new(), passed_over: Vec::new() };
        for name in validators {
            let in_package = name.path().filter(|_| *has_package_validators).cloned();
            match (tool(name), in_package) {
                (Err(_), Some(path)) => toolkit.passed_over.push(path),
                (program, path) => toolkit.validators.push((program?, path)),
            }
        }
        Ok(toolkit)
    }

    /// What the user should hear about the validation that will not happen.
    pub fn gaps(&self, problem: &str) -> Option<String> {
        let problem = text::visible(problem);
        match (self.passed_over.as_slice(), self.validators.as_slice()) {
            ([], []) => {
                Some(format!("{problem} has no `validator`, so its inputs are not validated"))
            }
            ([], _) => None,
            (paths, _) => Some(format!(
                "inputs of {problem} are not validated by {}, which grader cannot run",
                text::list(paths.iter().map(text::path), 4)
            )),
        }
    }
}

struct Tool {
    runnable: Runnable,
    /// Such as "the generator gen.py".
    title: String,
    /// The arguments that put a built-in in this role.
    role_args: Vec<String>,
}

impl Tool {
    fn build(
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
        program: &Program,
        (role, flag): (&str, &str),
    ) -> Result<Self, String> {
        let title = format!("the {role} {}", text::visible(program.to_string()));
        let runnable = judge
            .builder
            .build(worker, program, &[role, &role[..3]])
            .map_err(|failure| format!("{title} cannot be built: {failure}"))?;
        let role_args =
            matches!(program, Program::Builtin(_)).then(|| flag.to_owned()).into_iter().collect();
        Ok(Self { runnable, title, role_args })
    }

    /// Returns its exit status and what it said on standard error.
    fn run<W: Write + Default>(
        &self,
        worker: &mut Worker<'_>,
        args: &[String],
        input: Option<&PathBuf>,
    ) -> Result<(Termination, W, Vec<u8>), String> {
        let rules = RunSettings {
            time: TIME,
            memory_bytes: MEMORY_BYTES,
            output_bytes: OUTPUT_BYTES,
            ..Settings::default().resolve()
        };
        let mut launch = self.runnable.launch(&rules);
        if !(self.role_args.is_empty() && args.is_empty()) {
            Arc::<Launch>::make_mut(&mut launch)
                .arguments
                .extend(self.role_args.iter().chain(args).map(Into::into));
        }
        let session = worker.session();
        let outcome =
            worker.retry_alone_if_noisy(self.runnable.limits(&rules), |runner, limits| {
                let mut stdout = W::default();
                let io = Io::new(open_or_empty(input.map(|path| CaseFile(path)))?, &mut stdout);
                Ok((runner.run(&launch, limits, io, &|| session.is_interrupted())?, stdout))
            });
        let title = &self.title;
        let (Execution { termination, stop, stderr, .. }, stdout) = outcome.map_err(|error| {
            format!("{title} could not be run: {}", text::visible(error.to_string()))
        })?;
        let cause = match stop {
            None => return Ok((termination, stdout, stderr.into_bytes())),
            Some(Stop::Cpu | Stop::Wall | Stop::Starved) => {
                format!("did not finish within {}", text::duration(TIME))
            }
            Some(Stop::Memory) => {
                format!("needed more than {} of memory", text::size(MEMORY_BYTES))
            }
            Some(Stop::Stdout | Stop::Stderr) => {
                format!("printed more than {}", text::size(OUTPUT_BYTES))
            }
            Some(Stop::Tasks | Stop::Scratch) => {
                "broke a limit that [sandbox] in grader.toml sets".to_owned()
            }
            Some(Stop::Cancelled) => "was interrupted".to_owned(),
        };
        Err(format!("{title} {cause}"))
    }
}

fn ended(termination: Termination) -> String {
    match termination {
        Termination::Exit(status) => format!("ended with exit status {status}"),
        Termination::Signal(signal) => format!(
            "was ended by {}",
            signal_hook::low_level::signal_name(signal).unwrap_or("a signal")
        ),
    }
}

fn said(bytes: &[u8]) -> String {
    text::excerpt(bytes, 4, 3, 200)
}

pub struct Generator(Tool);

impl Generator {
    pub fn build(
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
        toolkit: &Toolkit,
    ) -> Result<Self, String> {
        let program = toolkit.generator.as_ref().ok_or("the problem has no generator")?;
        Tool::build(judge, worker, program, ("generator", "--generate")).map(Self)
    }

    fn words(args: &[String], seed: u32) -> Vec<String> {
        [args, &[seed.to_string()]].concat()
    }

    /// How messages name the input that these make.
    pub fn origin(args: &[String], seed: u32) -> String {
        format!("the generator's input for `{}`", text::command_line(Self::words(args, seed)))
    }

    pub fn input(
        &self,
        worker: &mut Worker<'_>,
        args: &[String],
        seed: u32,
    ) -> Result<Vec<u8>, String> {
        let words = Self::words(args, seed);
        let given = || format!("when given `{}`", text::command_line(&words));
        match self.0.run(worker, &words, None).map_err(|cause| format!("{cause} {}", given()))? {
            (Termination::Exit(0), input, _) => Ok(input),
            (termination, _, stderr) => Err(format!(
                "{} {} {}\n{}",
                self.0.title,
                ended(termination),
                given(),
                said(&stderr)
            )
            .trim_end()
            .to_owned()),
        }
    }
}

/// Each with the path that a package's arguments know it by.
pub struct Validators(Vec<(Tool, Option<PathBuf>)>);

impl Validators {
    pub fn build(
        judge: &Judge<'_>,
        worker: &mut Worker<'_>,
        toolkit: &Toolkit,
    ) -> Result<Self, String> {
        let build = |(program, path): &(Program, Option<PathBuf>)| {
            Ok((Tool::build(judge, worker, program, ("validator", "--validate"))?, path.clone()))
        };
        toolkit.validators.iter().map(build).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What a validator has against the case's input, if anything. Many reject by a failed
    /// assertion, so a crash is an objection. The error is a validator that did not finish.
    pub fn objection(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
    ) -> Result<Option<String>, String> {
        for (tool, path) in &self.0 {
            let is_called = |name: &String| {
                path.as_deref().is_some_and(|path: &Path| {
                    [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()))
                })
            };
            let meant = case
                .options
                .validator_args
                .iter()
                .filter(|(name, _)| path.is_some() && name.as_ref().is_none_or(is_called));
            let args: Vec<String> = meant.flat_map(|(_, args)| args.clone()).collect();
            let (termination, stdout, stderr) =
                tool.run::<StreamExcerpt>(worker, &args, case.input.as_ref())?;
            if !matches!(termination, Termination::Exit(status) if VALID.contains(&status)) {
                let mut messages = [said(&stderr), said(&stdout.into_bytes())].into_iter();
                return Ok(Some(
                    messages
                        .find(|message| !message.is_empty())
                        .unwrap_or_else(|| format!("{} {}", tool.title, ended(termination))),
                ));
            }
        }
        Ok(None)
    }
}
