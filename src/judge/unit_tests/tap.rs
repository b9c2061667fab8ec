//! Reads the Test Anything Protocol. Subtests count as a part of the test around them.

use std::sync::LazyLock;

use regex::Regex;

use super::report::{TestReport, TestResult, TestStatus};

static TEST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let directive = r"(?:\s*#\s*(?i:(?<skip>skip|todo)|time=).*)?";
    Regex::new(&format!(
        r"^(?<not>not )?ok(?:\s+(?<number>[0-9]+))?(?:\s+-)?(?:\s+(?<name>[^#\s].*?))??{directive}$"
    ))
    .expect("the pattern is valid")
});

pub fn parse(text: &str) -> TestReport {
    let (mut report, mut plan) = (TestReport::default(), None);
    let (mut numbers, mut is_explaining) = (Vec::new(), false);
    for line in text.lines().map(str::trim_end) {
        if let Some(test) = TEST_LINE.captures(line) {
            let part = |name| test.name(name).map(|part| part.as_str());
            let number = part("number").map_or((numbers.len() + 1).to_string(), str::to_owned);
            let name =
                part("name").map_or(format!("test {number}"), |name| name.replace("\\#", "#"));
            let status = match (part("skip"), part("not")) {
                (Some(_), _) => TestStatus::Skipped,
                (None, Some(_)) => TestStatus::Failed,
                (None, None) => TestStatus::Passed,
            };
            is_explaining = status == TestStatus::Failed;
            // The code under test may print such a line too, so a second one can only make it worse.
            match numbers
                .iter()
                .zip(&mut report.results)
                .find(|it| *it.0 == number && it.1.name == name)
            {
                Some((_, earlier)) => earlier.status = earlier.status.max(status),
                None => {
                    numbers.push(number);
                    report.results.push(TestResult { name, status, ..TestResult::default() });
                }
            }
        } else if let Some(count) = line.strip_prefix("1..") {
            plan = count.split([' ', '#']).next().and_then(|count| count.parse::<usize>().ok());
            is_explaining = false;
        } else if line.starts_with("Bail out!") {
            plan = Some(usize::MAX);
            break;
        } else if line.starts_with("# Subtest") || line.trim() == "..." {
            is_explaining = false;
        } else if let Some(last) = report.results.last_mut().filter(|_| is_explaining)
            && line.starts_with(['#', ' ', '\t'])
            && line.trim() != "---"
        {
            last.message += line.trim_start_matches('#').trim();
            last.message.push('\n');
        }
    }
    report.is_complete = plan.is_none_or(|count| count <= report.results.len());
    report.number_namesakes();
    report
}
