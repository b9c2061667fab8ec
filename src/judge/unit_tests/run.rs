//! Starts a process that runs some unit tests, and collects its report.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::outcome::FinishedRun;
use super::report::{TestReport, TestStatus};
use super::{junit_xml, runners, tap};
use crate::config::HELD_OUTPUT_LIMIT;
use crate::judge::not_built::NotBuilt;
use crate::judge::spec::RunSpec;
use crate::judge::staff_command::{folder_with_build, launch_in};
use crate::judge::typing::type_input;
use crate::model::{Outcome, Typing, Verdict};
use crate::sandbox::{CAN_TYPE, Execution, Io, Limits, RunError, Runner, Worker};
use crate::suite::{ListedTest, TestSuite, UnitTest};
use crate::util::{IsCancelled, files, text};

const REPORT: &str = "grader-report.xml";
/// What a framework may use to start, on top of a test's own limits.
const START_TIME: Duration = Duration::from_secs(3);
const START_MEMORY: u64 = 64 << 20;
/// For a run of all the tests, before it is known how many there are.
const LISTING_TIME: Duration = Duration::from_secs(120);

pub struct TestRun<'a> {
    /// Has the program and the settings.
    pub spec: &'a RunSpec<'a>,
    pub suite: &'a TestSuite,
    pub has_hidden_files: bool,
    /// The tests to run. Empty for all.
    pub wanted: Vec<&'a str>,
    pub is_cancelled: IsCancelled<'a>,
}

/// Returns the outcomes that need no second run, by case. `specs` are of tests that share a build.
pub fn run_together(
    worker: &mut Worker<'_>,
    mut specs: Vec<RunSpec<'_>>,
    is_cancelled: IsCancelled<'_>,
) -> Vec<(String, Outcome)> {
    let mut outcomes = Vec::new();
    while let Some(first) = specs.pop() {
        let is_alike =
            |it: &mut RunSpec<'_>| it.settings == first.settings && it.given.env == first.given.env;
        let others = specs.extract_if(.., is_alike).map(|spec| spec.given.test);
        let tests = Vec::from_iter(others.chain([first.given.test]).flatten());
        outcomes.extend(run_alike(worker, &first, &tests, is_cancelled).into_iter().flatten());
    }
    outcomes
}

/// All of the build's tests run, whichever are asked for. A program may keep state from one test to
/// the next, and its verdicts must not depend on what is cached or in this shard.
fn run_alike(
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    tests: &[&UnitTest],
    is_cancelled: IsCancelled<'_>,
) -> Option<Vec<(String, Outcome)>> {
    let mut run = TestRun::new(spec, tests.first()?, is_cancelled);
    run.wanted = run.suite.own_names(run.has_hidden_files);
    let (own, can_run_one) = (run.limits(1), run.can_run_one());
    // With a command that can only run them all, there is nothing to gain by stopping early.
    let patience = (can_run_one && run.suite.framework().is_some()).then_some(own.cpu);
    let finished = run.start(worker, run.limits(run.wanted.len()), patience).ok()?;
    // After a stop, the peak is that of the test that was running, which has not reported.
    let is_within_memory =
        finished.execution.stop.is_some() || finished.execution.memory_bytes <= own.memory_bytes;
    let outcome = |test: &&UnitTest| {
        let name = &test.listed.own_name;
        let is_sound = is_within_memory && finished.is_within_time(name);
        (is_sound || !can_run_one).then(|| (test.listed.case_name(), finished.outcome_of(name)))
    };
    let mut outcomes = Vec::from_iter(tests.iter().filter_map(outcome));
    // An import that hangs would hang again for each test of its file. One run alone settles them all.
    if let Some(file) = &finished.report.importing
        && let in_file = tests.iter().filter(|test| test.listed.own_name.starts_with(file))
        && let Some(first) = in_file.clone().next()
        && let Ok(alone) = TestRun::new(spec, first, is_cancelled).start(worker, own, None)
        && alone.report.importing.is_some()
    {
        let outcome = alone.outcome_of(&first.listed.own_name);
        outcomes.extend(in_file.map(|test| (test.listed.case_name(), outcome.clone())));
    }
    Some(outcomes)
}

impl<'a> TestRun<'a> {
    pub fn new(spec: &'a RunSpec<'a>, test: &'a UnitTest, is_cancelled: IsCancelled<'a>) -> Self {
        let UnitTest { listed, suite } = test;
        Self {
            spec,
            suite,
            has_hidden_files: listed.is_in_a_hidden_file,
            wanted: vec![&listed.own_name],
            is_cancelled,
        }
    }

    /// Runs the one test that is wanted, under its own limits.
    pub fn alone(&self, worker: &mut Worker<'_>) -> Result<Outcome, RunError> {
        let count = if self.can_run_one() { 1 } else { self.suite.count() };
        Ok(self.start(worker, self.limits(count), None)?.outcome_of(self.wanted[0]))
    }

    /// Runs every test, for a look at how the process ends.
    pub fn all(mut self, worker: &mut Worker<'_>) -> Result<Execution, RunError> {
        self.wanted.clear();
        Ok(self.start(worker, self.limits(self.suite.count()), None)?.execution)
    }

    /// The tests that the program reports and does not skip.
    pub fn list(&self, worker: &mut Worker<'_>) -> Result<Vec<ListedTest>, NotBuilt> {
        let own = self.limits(1);
        let limits = Limits::new(own.cpu.max(LISTING_TIME), own.memory_bytes, own.output_bytes);
        let finished = self.start(worker, limits, None);
        let finished = finished
            .map_err(|error| NotBuilt::new(Verdict::Error, text::visible(error.to_string())))?;
        if let Some(Outcome { verdict, failure, .. }) = finished.why_incomplete() {
            return Err(NotBuilt { verdict, failure: failure.unwrap_or_default() });
        }
        let mut seen = HashSet::new();
        let results = finished.report.results.into_iter();
        let counted =
            results.filter(|it| it.status != TestStatus::Skipped && seen.insert(it.name.clone()));
        Ok(counted
            .map(|it| ListedTest {
                own_name: it.name,
                title: it.title,
                is_in_a_hidden_file: self.has_hidden_files,
            })
            .collect())
    }

    fn can_run_one(&self) -> bool {
        self.suite.command().is_none_or(|command| command.words.mentions("{test}"))
    }

    /// For a process that runs this many tests.
    fn limits(&self, tests: usize) -> Limits {
        let one = self.spec.program.limits(self.spec.settings);
        let output_bytes = one.output_bytes.min(HELD_OUTPUT_LIMIT.0);
        Limits::new(
            one.cpu * tests as u32 + START_TIME,
            one.memory_bytes + START_MEMORY,
            output_bytes,
        )
    }

    /// With `patience`, the run is stopped once it has reported nothing for so long.
    fn start(
        &self,
        worker: &mut Worker<'_>,
        limits: Limits,
        patience: Option<Duration>,
    ) -> Result<FinishedRun<'a>, RunError> {
        let (execution, (report, stdout, limits)) =
            worker.run_with_load_retry(limits, |runner, limits| {
                let (execution, report, stdout) = self.attempt(runner, limits, patience)?;
                Ok((execution, (report, stdout, limits)))
            })?;
        Ok(FinishedRun {
            spec: self.spec,
            limits,
            execution,
            report,
            stdout,
            is_a_command: self.suite.command().is_some(),
        })
    }

    fn attempt(
        &self,
        runner: &mut Runner,
        limits: Limits,
        patience: Option<Duration>,
    ) -> Result<(Execution, TestReport, Vec<u8>), RunError> {
        let RunSpec { program, given, settings, .. } = self.spec;
        let mut folder = folder_with_build(runner, program)?;
        // A runner removes the file once it has opened it, so it is held open here.
        folder.put(REPORT, io::empty())?;
        let mut held = File::open(folder.path.join(REPORT))?;
        let words = runners::command(
            self.suite,
            program.language().ok_or(io::Error::from(io::ErrorKind::Unsupported))?,
        );
        let names_tests = self.suite.framework().is_some() || self.wanted.len() == 1;
        let values = [
            ("{report}", vec![REPORT.into()]),
            ("{files}", runners::test_files(self.suite, self.has_hidden_files)),
            ("{test}", self.wanted.iter().filter(|_| names_tests).map(Into::into).collect()),
        ];
        let mut launch = launch_in(&folder, program, &words, &values, settings)?;
        launch.variables.extend(given.env.iter().map(|(name, value)| (name.into(), value.into())));

        let progress = Mutex::new((0, Instant::now()));
        let is_cancelled = || {
            let length = held.metadata().map_or(0, |file| file.len());
            let mut last = progress.lock();
            if last.0 != length {
                *last = (length, Instant::now());
            }
            (self.is_cancelled)() || patience.is_some_and(|most| last.1.elapsed() > most)
        };
        let mut stdout = Vec::new();
        let (io, launch) = (Io::new(File::open("/dev/null")?, &mut stdout), Arc::new(launch));
        // Only at a terminal does a C program pass on each line at once, so that a crash loses none.
        let execution = match CAN_TYPE && words.0[0] == "{exe}" {
            true => type_input(runner, (launch, limits), io, Typing::Plain, &is_cancelled)?,
            false => runner.run(&launch, limits, io, &is_cancelled)?,
        };
        let read = |file: &File| files::read_limited(file, HELD_OUTPUT_LIMIT.0).unwrap_or_default();
        let report = if self.suite.framework().is_some() {
            TestReport::of_runner(&held.rewind().map(|()| read(&held))?)
        } else if words.mentions("{report}") {
            let written = folder.open(REPORT).as_ref().map(read).unwrap_or_default();
            let text = files::decode(&written).text;
            if text.trim_start().starts_with('<') {
                junit_xml::parse(&text)
            } else {
                tap::parse(&text)
            }
        } else {
            tap::parse(&String::from_utf8_lossy(&stdout))
        };
        Ok((execution, report, stdout))
    }
}
