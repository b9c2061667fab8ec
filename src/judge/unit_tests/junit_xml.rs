//! Reads the JUnit XML that a command has written.

use roxmltree::{Document, Node};

use super::report::{TestReport, TestResult, TestStatus};

/// A file that is cut short, or is no XML, reports no test.
pub fn parse(text: &str) -> TestReport {
    let Ok(document) = Document::parse(text) else { return TestReport::default() };
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let mut report = TestReport {
        results: tests.map(result).collect(),
        is_complete: true,
        ..TestReport::default()
    };
    report.number_namesakes();
    report
}

fn result(test: Node<'_, '_>) -> TestResult {
    let child = |name| test.children().find(|child| child.has_tag_name(name));
    let marks = [
        ("error", TestStatus::Error),
        ("failure", TestStatus::Failed),
        ("skipped", TestStatus::Skipped),
    ];
    let mark = marks.into_iter().find_map(|(name, status)| Some((child(name)?, status)));
    // GoogleTest and CTest say so in an attribute.
    let has_not_run = matches!(test.attribute("status"), Some("notrun" | "disabled"));
    let unmarked = if has_not_run { TestStatus::Skipped } else { TestStatus::Passed };
    let message = mark.map(|(node, _)| {
        let (summary, details) =
            (node.attribute("message").unwrap_or_default(), node.text().unwrap_or_default().trim());
        if details.starts_with(summary.trim()) {
            details.to_owned()
        } else {
            format!("{summary}\n{details}")
        }
    });
    let parts = [test.attribute("classname"), test.attribute("name")].into_iter().flatten();
    let seconds = test.attribute("time").and_then(|time| time.parse::<f64>().ok());
    TestResult {
        name: Vec::from_iter(
            parts.map(|part| part.trim_end_matches('/')).filter(|part| !part.is_empty()),
        )
        .join("/"),
        status: mark.map_or(unmarked, |(_, status)| status),
        message: message.unwrap_or_default(),
        printed: child("system-out").and_then(|node| node.text()).unwrap_or_default().to_owned(),
        wall_ms: seconds.filter(|seconds| seconds.is_finite()).unwrap_or(0.0) * 1000.0,
        ..TestResult::default()
    }
}
