//! A problem's `tests` and `rules`, as written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Amount, OneOrMore, RuleKind, Words};

/// Unit tests, each of which is a case. Give `framework` or `command`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    default,
    expecting = "a table such as { framework = \"pytest\", files = [\"test_sum.py\"] }"
)]
pub struct TestsTable {
    /// What runs the tests.
    pub framework: Option<Framework>,
    /// A command in place of a framework. It writes JUnit XML to {report}, or prints TAP.
    pub command: Option<Words>,
    /// The test files, their folders, or patterns. Those below secret/ or hidden/ are hidden.
    pub files: OneOrMore<String>,
    /// The tests that exist. By default they are those that the reference runs and does not skip.
    pub names: OneOrMore<String>,
    /// For `junit`: the jar files to use in place of Debian's.
    pub classpath: OneOrMore<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    /// Python's pytest.
    Pytest,
    /// Python's unittest.
    Unittest,
    /// JUnit 4 or 5.
    Junit,
}

/// Something that a program must do besides passing its cases.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { check = \"memory\", deduct = 10 }")]
pub struct RuleTable {
    /// What the rule looks at.
    pub check: RuleKind,
    /// The points that a program loses, once, if it breaks the rule.
    pub deduct: Amount,
    /// For `forbid` and `require`: names such as strcpy, goto or Arrays.sort.
    #[serde(default, skip_serializing_if = "OneOrMore::is_empty")]
    pub names: OneOrMore<String>,
    /// For `command`: a linter. The student's files go at the end, or where it has {files}.
    pub command: Option<Words>,
    /// For `memory`: the tool. The default is `sanitizer`, or `valgrind` for a Makefile.
    pub tool: Option<MemoryTool>,
    /// Advice that is shown with the deduction.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MemoryTool {
    /// AddressSanitizer.
    Sanitizer,
    /// Valgrind's memcheck.
    Valgrind,
}
