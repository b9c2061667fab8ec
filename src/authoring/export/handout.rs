//! The parts of a kit that are for a person: the README, the statements and the starter files.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::kit::Kit;
use crate::config::RuleTable;
use crate::model::{RuleKind, Typing};
use crate::suite::{Problem, ProblemInfo, is_hidden_name};
use crate::util::{files, text};

pub const README_START: &str = "# Practice kit

These are the cases that you may see. Your work may be graded on others too.

You need the `grader` command, on Linux or in WSL 2. If your course gave you a `.whl` file, install it like this:

    python3 -m venv ~/grader
    ~/grader/bin/pip install PATH/TO/grader-*.whl
    export PATH=$PATH:~/grader/bin    # again in each new terminal

In this folder, `grader run PROGRAM` builds your program, runs it on the cases and explains each failure.
Add `--input FILE` to try an input of your own, and `--diagnose` to look for the line at which it goes wrong.
";

fn code(path: &Path) -> String {
    format!("`{}`", text::visible(path.to_string_lossy().as_ref()))
}

impl Kit<'_> {
    /// Copies the problem's statement and starter, and returns its section of the README.
    /// `all_points` is what the problem is worth with its hidden cases.
    pub(super) fn add_handout(&mut self, problem: &Problem, all_points: f64) -> Result<String> {
        let (info, config) = (&problem.info, &self.workspace.config);
        let table = config.problems.get(info.id.as_str());
        let mut lines =
            vec![format!("\n## {}\n", text::visible(info.title.as_ref().unwrap_or(&info.id)))];
        let mut program = PathBuf::from("YOUR_PROGRAM");
        if let Some(key) = table.and_then(|own| own.statement.as_ref()) {
            let home = Path::new("statement").join(&info.id);
            let place = self.copy_handout("statement", &config.existing_path(key)?, &home)?;
            lines.push(format!("The task is in {}.", code(&place)));
        }
        if let Some(key) = table.and_then(|own| own.starter.as_ref()) {
            program = info.starter_folder();
            self.copy_handout("starter", &config.existing_path(key)?, &program)?;
            lines.push(format!("Start from the files in {}.", code(&program)));
        }
        lines.extend(hand_in_sentence(info));
        lines.extend(limits_sentence(problem));
        if problem.cases.iter().any(|case| case.keys.typing == Some(Typing::IgnorePrompts)) {
            lines.push("Word your prompts as you like, but do not end them with a newline: `printf(\"Age: \")` and `input(\"Age: \")` are fine.".into());
        }
        lines.extend(points_sentence(problem, all_points));
        lines.extend(info.assignment.rules.iter().map(|rule| rule_sentence(&rule.table)));
        let words =
            [Path::new("grader"), "run".as_ref(), &program, "-p".as_ref(), info.id.as_ref()];
        lines.push(format!("To test your work:\n\n    {}\n", text::command_line(words)));
        Ok(lines.join("\n"))
    }

    /// Copies a file or a folder's files into `home`, and returns its place.
    fn copy_handout(&mut self, role: &str, from: &Path, home: &Path) -> Result<PathBuf> {
        let to = if from.is_dir() { home.to_owned() } else { home.join(files::name(from)) };
        self.copy(from, &to, |secrets, file| {
            let name = files::name(file);
            if file != from && (files::is_ignored_name(name.as_ref()) || is_hidden_name(&name)) {
                return Ok(false);
            }
            let Some(secret) = secrets.in_a_checker(file) else { return Ok(true) };
            bail!(
                "the {role} holds {}, which is {secret}; name only what students may see",
                text::path(file)
            )
        })?;
        Ok(to)
    }
}

fn hand_in_sentence(info: &ProblemInfo) -> Option<String> {
    let own = &info.assignment;
    if !own.submit.is_empty() {
        let names = own.submit.iter().map(|name| code(name));
        return Some(format!("Hand in {}.", text::list(names, usize::MAX)));
    }
    let languages = Vec::from_iter(
        own.languages.iter().filter(|it| !it.extensions.is_empty()).map(|it| it.name.as_str()),
    );
    let language =
        if languages.is_empty() { "your language".into() } else { languages.join(" or ") };
    // Tests, a driver or starter code may expect another name than the problem's.
    let can_have_its_name = own.tests.is_none() && own.provided.is_empty() && own.starter.is_none();
    can_have_its_name.then(|| {
        format!(
            "Name your program {}, with the usual ending for {language}.",
            code(info.id.as_ref())
        )
    })
}

/// States the lowest limits, since some languages and cases get more.
fn limits_sentence(problem: &Problem) -> Option<String> {
    let settings = || problem.cases.iter().map(|case| &case.settings);
    let time = text::duration(settings().map(|it| it.time).min()?);
    let memory = text::size(settings().map(|it| it.memory_bytes).min()?);
    Some(format!("Each case here allows at least {time} of CPU time and {memory} of memory."))
}

/// Explains the total that `grader run` shows in the kit, if that is not the problem's.
fn points_sentence(problem: &Problem, all_points: f64) -> Option<String> {
    let here = text::number(problem.cases.iter().map(|case| case.scoring.points).sum());
    let all = text::number(all_points);
    (here != all).then(|| {
        format!("The cases here are worth {here} of its {all} points. The rest are for cases that you cannot see.")
    })
}

fn rule_sentence(rule: &RuleTable) -> String {
    let names = text::list(rule.names.0.iter().map(|name| code(name.as_ref())), usize::MAX);
    let fault = match rule.check {
        RuleKind::Memory => "a memory leak or a bad access to memory".to_owned(),
        RuleKind::Warnings => "a warning from the compiler".to_owned(),
        RuleKind::Forbid => format!("using what is forbidden: {names}"),
        RuleKind::Require => format!("not using what is required: {names}"),
        RuleKind::Command => "failing the course's check of your code".to_owned(),
    };
    format!("You lose {} for {fault}.", text::points(rule.deduct.0))
}
