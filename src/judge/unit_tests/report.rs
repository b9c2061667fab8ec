//! What a run of unit tests says about each test, whichever format it came in.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    #[default]
    Passed,
    Skipped,
    /// An assertion did not hold.
    Failed,
    /// It ended in another exception.
    Error,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct TestResult {
    /// A name that ends in `/` stands for every test below it, as when a file cannot be imported.
    pub name: String,
    pub title: Option<String>,
    pub status: TestStatus,
    pub message: String,
    /// Files and their lines, the outermost first.
    pub frames: Vec<(String, usize)>,
    pub printed: String,
    pub cpu_ms: f64,
    pub wall_ms: f64,
}

#[derive(Debug, Default)]
pub struct TestReport {
    pub results: Vec<TestResult>,
    /// False if the run stopped before it had been through every test.
    pub is_complete: bool,
    /// Why the framework cannot run on this machine.
    pub broken: Option<String>,
    /// What the tests' names start with, if the run ended while it imported their file.
    pub importing: Option<String>,
}

/// A line from one of the grader's own runners.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RunnerEvent {
    Result(TestResult),
    Broken(String),
    Importing(Option<String>),
    Done(bool),
}

impl TestReport {
    /// A crash may have cut the last line short.
    pub fn of_runner(lines: &[u8]) -> Self {
        let mut report = Self::default();
        for event in lines.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice) {
            match event {
                RunnerEvent::Result(result) => report.results.push(result),
                RunnerEvent::Broken(cause) => report.broken = Some(cause),
                RunnerEvent::Importing(file) => report.importing = file,
                RunnerEvent::Done(is_complete) => report.is_complete = is_complete,
            }
        }
        report
    }

    /// If a test is reported several times, the worst counts.
    pub fn result_of(&self, name: &str) -> Option<&TestResult> {
        let own = self.results.iter().rev().filter(|result| result.name == name);
        let covers = |result: &&TestResult| {
            result.status != TestStatus::Passed
                && result.name.ends_with('/')
                && name.replace('[', "/").starts_with(&result.name)
        };
        own.max_by_key(|result| result.status).or_else(|| self.results.iter().find(covers))
    }

    /// Tells apart the tests of one name, by the order in which they were reported.
    pub fn number_namesakes(&mut self) {
        let mut counts = std::collections::HashMap::new();
        for result in &mut self.results {
            let count =
                counts.entry(result.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                result.name += &format!(" ({count})");
            }
        }
    }
}
