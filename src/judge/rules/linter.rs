//! The `command` rule: a linter's exit status decides.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use super::check::{RuleBreach, RuleCheck};
use crate::config::Settings;
use crate::judge::folder::WorkFolder;
use crate::judge::staff_command::{as_argument, launch_in, with_tool};
use crate::model::{FileOrigin, RunSettings};
use crate::sandbox::{Io, Limits, StreamExcerpt, Termination, Worker};
use crate::suite::{Content, StaffCommand};
use crate::util::{files, text};

const TIME: Duration = Duration::from_secs(60);
const MEMORY_BYTES: u64 = 2 << 30;
/// What a linter that could not start, or has crashed, prints on standard error.
const FAULT_SIGNS: [&str; 6] = [
    ": No module named ",
    "Traceback (most recent call last)",
    "Exception in thread \"main\"",
    "Unable to access jarfile",
    "Cannot find module '",
    ": can't open file '",
];

pub fn check(rules: &RuleCheck<'_>, worker: &mut Worker<'_>, linter: &StaffCommand) -> RuleBreach {
    let Some((_, source)) = rules.builds().next() else { return Ok(None) };
    let tools = rules
        .build(worker, with_tool(source, linter, true))
        .map_err(|failure| failure.to_string())?;
    let recipe = &source.recipes[0];
    let own = Vec::from_iter(
        recipe.files().filter(|name| source.code.iter().any(|it| it.path == recipe.path_of(name))),
    );
    let staff = rules
        .problem
        .info
        .assignment
        .provided_for(&recipe.language)
        .iter()
        .filter(|it| !it.is_hidden);
    let mut words = linter.words.clone();
    words.0.extend((!words.mentions("{files}")).then(|| "{files}".to_owned()));
    let values = [("{files}", own.iter().map(|name| as_argument(name)).collect())];
    let settings = RunSettings { memory_bytes: MEMORY_BYTES, ..Settings::default().resolve() };
    let (limits, session) =
        (Limits::new(TIME, MEMORY_BYTES, settings.output_bytes), worker.session());
    let ran = worker.run_with_load_retry(limits, |runner, limits| {
        // Only code is copied, so that no file of a student's can configure the linter.
        let mut folder = WorkFolder::new(runner.fresh_folder()?);
        for name in own
            .iter()
            .filter(|name| !matches!(recipe.origins.get(**name), Some(FileOrigin::Staff(_))))
        {
            folder.put(name, Content::File(&recipe.path_of(name)).open()?)?;
        }
        staff
            .clone()
            .chain(&linter.files)
            .try_for_each(|file| folder.put_executable(&file.name, &file.path))?;
        let mut launch = launch_in(&folder, &tools, &words, &values, &settings)?;
        // The build has the tests in it.
        launch.policy.iter_mut().for_each(|policy| policy.program = None);
        let mut printed = StreamExcerpt::default();
        let io = Io::new(File::open("/dev/null")?, &mut printed);
        let execution = runner.run(&Arc::new(launch), limits, io, &|| session.is_interrupted())?;
        printed.write_all(&execution.stderr.clone().into_bytes())?;
        Ok((execution, printed.into_bytes()))
    });
    let (execution, printed) = ran.map_err(|error| text::visible(error.to_string()))?;
    let stderr = String::from_utf8_lossy(&execution.stderr.into_bytes()).into_owned();
    let (name, said) = (
        text::visible(files::name(linter.words.0[0].as_ref())),
        text::excerpt(&printed, 10, 2, 200),
    );
    let has_broken = FAULT_SIGNS.iter().any(|sign| stderr.contains(sign));
    match (execution.stop, execution.termination) {
        (None, Termination::Exit(0)) => Ok(None),
        (None, Termination::Exit(status @ 1..=125)) if !has_broken => Ok(Some(
            format!("`{name}` objects to the code, with exit status {status}\n{said}")
                .trim_end()
                .to_owned(),
        )),
        (None, _) => Err(format!(
            "`{name}` crashed or could not start; install it, expose it with [sandbox] read, or correct the command or the linter\n{said}"
        )),
        (Some(_), _) => Err(format!(
            "`{name}` was stopped at a limit, such as {} or {}",
            text::duration(TIME),
            text::size(MEMORY_BYTES)
        )),
    }
}
