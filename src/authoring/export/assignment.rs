//! A problem's staff files, unit tests and rules in a kit. Hidden files stay out.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use toml::{Table, Value};

use super::kit::Kit;
use super::settings::{table, unless_empty};
use crate::suite::{Problem, StaffFile, TestSuite};
use crate::util::text;

fn written(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Kit<'_> {
    /// Returns keys for the problem's table.
    pub(super) fn add_assignment(&mut self, problem: &Problem) -> Result<Table> {
        let (own, id) = (&problem.info.assignment, &problem.info.id);
        ensure!(
            own.provided_by_language.is_empty(),
            "a grader.toml cannot give each language its own files, as the include/ of {} does; leave it out with -p",
            text::visible(id)
        );
        let home = Path::new("provided").join(id);
        let provided = self.add_staff_files(&own.provided, &home)?;
        let main = own.main.as_ref();
        ensure!(
            !own.provided.iter().any(|file| file.is_hidden && Some(&file.name) == main),
            "the `main` of {} is hidden, so a kit could run nothing; leave it out with -p",
            text::visible(id)
        );
        let mut rules = Vec::new();
        for rule in &own.rules {
            let files = rule.linter.as_ref().map_or(&[][..], |linter| &linter.files);
            if files.iter().any(|file| file.is_hidden) {
                self.warnings.push(format!(
                    "the kit leaves out a `command` rule of {}, which needs a hidden file",
                    text::visible(id)
                ));
                continue;
            }
            self.add_staff_files(files, Path::new(""))?;
            rules.push(Value::try_from(&rule.table)?);
        }
        let tests = own.tests.as_ref().map(|tests| self.add_tests(tests, problem, &home));
        Ok(table([
            ("language", unless_empty(own.languages.iter().map(|it| it.id.clone()).collect())),
            ("submit", unless_empty(own.submit.iter().map(|name| written(name)).collect())),
            ("provided", (!provided.is_empty()).then(|| written(&home).into())),
            ("main", main.map(|name| written(name).into())),
            ("compile_flags", unless_empty(own.compile_flags.clone())),
            ("rules", (!rules.is_empty()).then(|| rules.into())),
            ("tests", tests.transpose()?.flatten()),
        ]))
    }

    /// A kit has no reference to list the tests, so it names them. `None` if all are hidden.
    fn add_tests(
        &mut self,
        tests: &TestSuite,
        problem: &Problem,
        home: &Path,
    ) -> Result<Option<Value>> {
        let visible = problem.cases.iter().filter_map(|case| case.options.test.as_ref());
        let names = Vec::from_iter(visible.map(|test| test.listed.own_name.clone()));
        if names.is_empty() {
            return Ok(None);
        }
        let mut files = Vec::new();
        for file in &tests.files {
            let is_provided =
                problem.info.assignment.provided.iter().any(|it| it.path == file.path);
            files.extend(
                self.add_staff_files([file], if is_provided { home } else { Path::new("") })?,
            );
        }
        let command = tests.command();
        self.add_staff_files(command.iter().flat_map(|it| &it.files), Path::new(""))?;
        let keys = table([
            ("framework", Value::try_from(tests.framework()).ok()),
            ("command", command.map(|it| it.words.0.clone().into())),
            ("files", unless_empty(files)),
            ("classpath", unless_empty(self.add_staff_files(&tests.classpath, Path::new(""))?)),
            ("names", unless_empty(names)),
        ]);
        Ok(Some(keys.into()))
    }

    /// Copies the visible ones into `folder`, and returns their paths in the kit.
    fn add_staff_files<'a>(
        &mut self,
        files: impl IntoIterator<Item = &'a StaffFile>,
        folder: &Path,
    ) -> Result<Vec<String>> {
        let add = |file: &StaffFile| {
            let place = folder.join(&file.name);
            self.copy(&file.path, &place, |secrets, path| {
                let Some(secret) = secrets.in_a_checker(path) else { return Ok(true) };
                bail!("the kit needs {}, but that is {secret}; keep it apart from the files that go with a submission", text::path(path))
            })?;
            Ok(written(&place))
        };
        files.into_iter().filter(|file| !file.is_hidden).map(add).collect()
    }
}
