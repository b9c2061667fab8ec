//! The parts of a kit that are for a person: the README, the statements and the starter files.

use std::path::Path;

use anyhow::{Result, bail};

use super::kit::{Kit, KitFile};
use crate::model::Typing;
use crate::suite::{Problem, is_hidden_name};
use crate::util::{files, text};

const START: &str = "# Practice kit

These are the cases that you may see. Your work may be graded on others too.

You need the `grader` command, on Linux or in WSL 2. If your course gave you a `.whl` file, install it like this:

    python3 -m venv ~/grader
    ~/grader/bin/pip install PATH/TO/grader-*.whl
    export PATH=$PATH:~/grader/bin    # again in each new terminal

In this folder, `grader run PROGRAM` builds your program, runs it on the cases and explains each failure.
Add `--input FILE` to try an input of your own, and `--diagnose` to look for the line at which it goes wrong.
";

impl Kit<'_> {
    pub(super) fn add_handout(&mut self) -> Result<()> {
        let mut readme = START.to_owned();
        for problem in self.problems.clone() {
            readme += &self.add_problem_handout(&problem)?;
        }
        self.files.entry("README.md".into()).or_insert(KitFile::Bytes(readme.into()));
        Ok(())
    }

    /// Returns the problem's section of the README.
    fn add_problem_handout(&mut self, problem: &Problem) -> Result<String> {
        let info = &problem.info;
        let (config, id) = (&self.workspace.config, &info.id);
        let table = config.problems.get(id.as_str());
        let mut section = format!("\n## {}\n\n", text::visible(info.title.as_ref().unwrap_or(id)));
        let mut program = "YOUR_PROGRAM".into();
        let keys = table
            .into_iter()
            .flat_map(|own| [("statement", &own.statement), ("starter", &own.starter)]);
        for (role, key) in keys.filter_map(|(role, key)| Some((role, key.as_ref()?))) {
            let (from, home) = (config.existing_path(key)?, Path::new(role).join(id));
            let to = if from.is_dir() { home.clone() } else { home.join(files::name(&from)) };
            self.copy(&from, &to, |secrets, file| {
                let name = files::name(file);
                if file != from && (files::is_ignored_name(name.as_ref()) || is_hidden_name(&name))
                {
                    return Ok(false);
                }
                let Some(secret) = secrets.in_a_checker(file) else { return Ok(true) };
                bail!(
                    "the {role} holds {}, which is {secret}; name only what students may see",
                    text::path(file)
                )
            })?;
            if role == "starter" {
                section += &format!(
                    "Start from the files in `{}`.\n",
                    text::visible(home.to_string_lossy().as_ref())
                );
                program = home;
            } else {
                section += &format!(
                    "The task is in `{}`.\n",
                    text::visible(to.to_string_lossy().as_ref())
                );
            }
        }
        if !info.assignment.submit.is_empty() {
            let names = info
                .assignment
                .submit
                .iter()
                .map(|name| format!("`{}`", text::visible(name.to_string_lossy().as_ref())));
            section += &format!("Hand in {}.\n", text::list(names, usize::MAX));
        }
        if problem.cases.iter().any(|case| case.keys.typing == Some(Typing::IgnorePrompts)) {
            section += "Word your prompts as you like, but do not end them with a newline.\n";
        }
        let command = text::command_line([
            "grader".as_ref(),
            "run".as_ref(),
            program.as_path(),
            "-p".as_ref(),
            id.as_ref(),
        ]);
        Ok(section + &format!("To test your work:\n\n    {command}\n"))
    }
}
