//! A problem's unit tests: their files, what runs them, and which tests there are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use super::file_pattern::files_matching;
use super::staff_files::{StaffCommand, StaffFile, files_in};
use crate::config::{Framework, TestsTable};
use crate::util::{files, text};

/// What the names of the tests in hidden files start with.
const HIDDEN_PREFIX: &str = "secret/";

#[derive(Clone, Debug, Serialize)]
pub enum TestRunner {
    Framework(Framework),
    Command(StaffCommand),
}

#[derive(Debug, Serialize)]
pub struct TestSuite {
    pub runner: TestRunner,
    pub files: Vec<StaffFile>,
    /// The jar files that the config names.
    pub classpath: Vec<StaffFile>,
    /// Set by the `names` key, or once the reference has run.
    #[serde(skip)]
    listed: OnceLock<Vec<ListedTest>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedTest {
    /// What its framework reports it as.
    pub own_name: String,
    #[serde(skip)]
    pub title: Option<String>,
    pub is_in_a_hidden_file: bool,
}

/// The test that a case is.
#[derive(Clone, Debug, Serialize)]
pub struct UnitTest {
    pub listed: ListedTest,
    /// Its files are a part of the program's build, and so of the cache key.
    #[serde(serialize_with = "runner_only")]
    pub suite: Arc<TestSuite>,
}

fn runner_only<S: serde::Serializer>(suite: &Arc<TestSuite>, to: S) -> Result<S::Ok, S::Error> {
    match &suite.runner {
        TestRunner::Framework(framework) => framework.serialize(to),
        TestRunner::Command(command) => command.words.serialize(to),
    }
}

impl ListedTest {
    pub fn case_name(&self) -> String {
        format!("{}{}", if self.is_in_a_hidden_file { HIDDEN_PREFIX } else { "" }, self.own_name)
    }
}

impl TestSuite {
    /// A test file inside `provided` keeps the name that it has there.
    pub(super) fn read(
        table: &TestsTable,
        provided: &[StaffFile],
        submit: &[PathBuf],
        root: &Path,
    ) -> Result<Self, String> {
        let runner = match (table.framework, &table.command) {
            (Some(framework), None) if !table.files.is_empty() => TestRunner::Framework(framework),
            (Some(_), None) => {
                return Err("say where the tests are, as in files = [\"test_sum.py\"]".to_owned());
            }
            (None, Some(words)) => TestRunner::Command(StaffCommand::new(
                words,
                "report files test exe dir main main_class",
                submit,
                root,
            )?),
            _ => return Err("give `framework` or `command`, and not both".to_owned()),
        };
        let staff_file = |path: PathBuf| {
            let known = provided.iter().find(|file| file.path == path).cloned();
            known.unwrap_or_else(|| StaffFile::new(path, root, root))
        };
        let find = |patterns: &[String]| {
            let mut found: Vec<PathBuf> = Vec::new();
            for written in patterns {
                let path = root.join(written.replace('\\', "/"));
                let more =
                    if path.is_dir() { files_in(&path)? } else { files_matching(written, root)? };
                found.extend(more.into_iter().map(|path| path.components().collect()));
            }
            let mut seen = HashSet::new();
            found.retain(|path| seen.insert(path.clone()));
            Ok::<_, String>(Vec::from_iter(found.into_iter().map(staff_file)))
        };
        let suite = Self {
            runner,
            files: find(&table.files.0)?,
            classpath: find(&table.classpath.0)?,
            listed: OnceLock::new(),
        };
        suite.check_names_differ()?;
        let is_submitted =
            |file: &&StaffFile| submit.iter().any(|it| it.file_name() == file.name.file_name());
        if let Some(file) = suite.files.iter().find(is_submitted) {
            return Err(format!(
                "{} has a name in `submit`, and would be tested in place of the student's file; keep it elsewhere",
                text::path(&file.path)
            ));
        }
        if !table.names.is_empty() {
            suite.set_listed(table.names.0.iter().map(|name| suite.test_named(name)).collect());
        }
        Ok(suite)
    }

    fn check_names_differ(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        let mut files = self.files.iter().filter(|_| self.framework().is_some());
        let is_special =
            |file: &StaffFile| matches!(&*files::stem(&file.name), "__init__" | "conftest");
        let twin = files.find(|file| {
            !is_special(file) && !seen.insert((file.name.file_name(), file.is_hidden))
        });
        twin.map_or(Ok(()), |file| {
            Err(format!(
                "two test files are called {}, and so their tests would be; rename one",
                text::visible(files::name(&file.name))
            ))
        })
    }

    fn test_named(&self, name: &str) -> ListedTest {
        let hidden = name.strip_prefix(HIDDEN_PREFIX).filter(|_| self.has_hidden_files());
        ListedTest {
            own_name: hidden.unwrap_or(name).to_owned(),
            title: None,
            is_in_a_hidden_file: hidden.is_some(),
        }
    }

    pub fn framework(&self) -> Option<Framework> {
        if let TestRunner::Framework(framework) = self.runner { Some(framework) } else { None }
    }

    pub fn command(&self) -> Option<&StaffCommand> {
        if let TestRunner::Command(command) = &self.runner { Some(command) } else { None }
    }

    /// The test files, and those that the command names.
    pub fn all_files(&self) -> impl Iterator<Item = &StaffFile> {
        self.files.iter().chain(self.command().into_iter().flat_map(|command| &command.files))
    }

    pub fn has_hidden_files(&self) -> bool {
        self.all_files().any(|file| file.is_hidden)
    }

    pub fn is_listed(&self) -> bool {
        self.listed.get().is_some()
    }

    pub fn count(&self) -> usize {
        self.listed.get().map_or(0, Vec::len)
    }

    /// The names of the tests in the hidden files, or in the others.
    pub fn own_names(&self, are_hidden: bool) -> Vec<&str> {
        let listed = self.listed.get().into_iter().flatten();
        listed.filter(|it| it.is_in_a_hidden_file == are_hidden).map(|it| &*it.own_name).collect()
    }

    pub fn set_listed(&self, tests: Vec<ListedTest>) {
        self.listed.get_or_init(|| tests);
    }

    /// Empty until they are listed.
    pub(super) fn tests(self: &Arc<Self>) -> impl Iterator<Item = UnitTest> {
        let listed = self.listed.get().into_iter().flatten().cloned();
        listed.map(|listed| UnitTest { listed, suite: Arc::clone(self) })
    }
}
