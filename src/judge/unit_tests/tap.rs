//! Reads the Test Anything Protocol. A test that has subtests is replaced by them.

use std::sync::LazyLock;

use regex::Regex;

use super::report::{TestReport, TestResult, TestStatus};

const MAX_DEPTH: usize = 16;

static TEST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let directive = r"(?:\s*#\s*(?i:(?<skip>skip|todo)|time=).*)?";
    Regex::new(&format!(
        r"^(?<not>not )?ok(?:\s+(?<number>[0-9]+))?(?:\s+-)?(?:\s+(?<name>[^#\s].*?))??{directive}$"
    ))
    .expect("the pattern is valid")
});

/// What the tested code prints without a newline comes before the next test's line.
fn without_stray_output(line: &str, next: usize) -> &str {
    let start = line.find(&format!("ok {next} - ")).filter(|_| !line.starts_with(['#', ' ', '\t']));
    start.map_or(line, |start| &line[line[..start].strip_suffix("not ").map_or(start, str::len)..])
}

/// The `error` or `message` of a test's YAML block. Any other explanation stays as it is.
fn message(explanation: &[&str]) -> String {
    let block = explanation.iter().skip_while(|line| line.trim() != "---").skip(1);
    let block = Vec::from_iter(block.copied().take_while(|line| *line != "  ...")).join("\n");
    let fields: yaml_serde::Value = yaml_serde::from_str(&block).unwrap_or_default();
    if let Some(text) = ["error", "message"].iter().find_map(|key| fields[key].as_str()) {
        return text.to_owned();
    }
    let lines = explanation.iter().map(|line| line.trim_start_matches('#').trim());
    lines.filter(|line| !["---", "..."].contains(line)).map(|line| format!("{line}\n")).collect()
}

/// A test's line, with the lines of its subtests before it and of its explanation after it.
struct TestPoint<'a> {
    number: String,
    result: TestResult,
    subtests: Vec<&'a str>,
    explanation: Vec<&'a str>,
}

impl TestPoint<'_> {
    fn into_results(mut self, depth: usize) -> Vec<TestResult> {
        if self.result.status == TestStatus::Failed {
            self.result.message = message(&self.explanation);
        }
        let TestResult { name, status, message, .. } = &self.result;
        let mut inner =
            if depth < MAX_DEPTH { read(&self.subtests, depth + 1).results } else { Vec::new() };
        // If no subtest accounts for the failure, it is one of them all, as of a shared setup.
        let is_explained =
            *status == TestStatus::Passed || inner.iter().any(|it| it.status == TestStatus::Failed);
        for test in &mut inner {
            test.name = format!("{name}/{}", test.name);
            if !is_explained && test.status == TestStatus::Passed {
                (test.status, test.message) = (*status, message.clone());
            }
        }
        if inner.is_empty() { vec![self.result] } else { inner }
    }
}

pub fn parse(text: &str) -> TestReport {
    let mut report = read(&Vec::from_iter(text.lines().map(str::trim_end)), 0);
    report.number_namesakes();
    report
}

fn read(lines: &[&str], depth: usize) -> TestReport {
    let (mut points, mut subtests, mut plan) = (Vec::<TestPoint<'_>>::new(), Vec::new(), None);
    let (mut is_explaining, mut is_in_yaml) = (false, false);
    for &line in lines {
        let line = without_stray_output(line, points.len() + 1);
        is_in_yaml = (is_in_yaml && (line.is_empty() || line.starts_with(' '))) || line == "  ---";
        if let Some(test) =
            TEST_LINE.captures(line).filter(|it| depth == 0 || it.name("number").is_some())
        {
            let part = |name| test.name(name).map(|part| part.as_str());
            let number = part("number").map_or((points.len() + 1).to_string(), str::to_owned);
            let name =
                part("name").map_or(format!("test {number}"), |name| name.replace("\\#", "#"));
            let status = match (part("skip"), part("not")) {
                (Some(_), _) => TestStatus::Skipped,
                (None, Some(_)) => TestStatus::Failed,
                (None, None) => TestStatus::Passed,
            };
            let subtests = std::mem::take(&mut subtests);
            // The code under test may print such a line too, so a second one can only make it worse.
            match points.iter_mut().find(|it| it.number == number && it.result.name == name) {
                Some(earlier) => earlier.result.status = earlier.result.status.max(status),
                None => {
                    let result = TestResult { name, status, ..TestResult::default() };
                    points.push(TestPoint { number, result, subtests, explanation: Vec::new() });
                }
            }
            is_explaining = true;
        } else if let Some(count) = line.strip_prefix("1..") {
            plan = count.split([' ', '#']).next().and_then(|count| count.parse::<usize>().ok());
            is_explaining = false;
        } else if line.starts_with("Bail out!") {
            plan = Some(usize::MAX);
            break;
        } else if let Some(inner) = line.strip_prefix("    ").filter(|_| !is_in_yaml) {
            subtests.push(inner);
        } else if line.starts_with("# Subtest") {
            is_explaining = false;
        } else if let Some(last) = points.last_mut().filter(|_| is_explaining)
            && (is_in_yaml || line.starts_with(['#', ' ', '\t']))
        {
            last.explanation.push(line);
            is_in_yaml &= line != "  ...";
        }
    }
    let is_complete = plan.is_none_or(|count| count <= points.len());
    let results = points.into_iter().flat_map(|point| point.into_results(depth)).collect();
    TestReport { results, is_complete, ..TestReport::default() }
}
