//! The suite's own cases in a stress test: reading one for `--from`, and adding one for `--save`.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::config::Settings;
use crate::judge::files_below;
use crate::search::FailingInput;
use crate::suite::{Case, Problem, ProblemInfo, case_name, select_case_names};
use crate::util::files::{self, PendingFile};
use crate::util::text;

/// `from` is a case's name, the path of its input, or the path of any other input. Returns the
/// input's path, and the problem with the one case whose settings apply to it.
pub fn find_input(
    from: &str,
    info: &Arc<ProblemInfo>,
    flags: &Settings,
) -> Result<(Problem, PathBuf)> {
    let (inputs, real) = (info.inputs()?, files::resolve(from.as_ref()));
    let (name, input) = match inputs.iter().find(|(_, input)| files::resolve(input) == real) {
        Some(case) => case,
        None if Path::new(from).is_file() => {
            return Ok((info.with_a_new_case(flags)?, from.into()));
        }
        None => find_by_name(from, &inputs)?,
    };
    Ok((info.planned(&[name], flags)?, input.clone()))
}

fn find_by_name<'a>(from: &str, inputs: &'a [(String, PathBuf)]) -> Result<&'a (String, PathBuf)> {
    let shown = text::visible(from);
    ensure!(!inputs.is_empty(), "--from `{shown}` is no file, and the problem has no cases");
    let names: Vec<&str> = inputs.iter().map(|(name, _)| name.as_str()).collect();
    let pattern = from.trim_end_matches(".in").to_owned();
    let mut is_match = select_case_names(&[pattern], &names).unwrap_or_default().into_iter();
    let found = Vec::from_iter(inputs.iter().filter(|_| is_match.next() == Some(true)));
    let all = found.iter().map(|(name, _)| text::visible(name));
    let hint = text::suggestion(from, names);
    match found.as_slice() {
        [only] => Ok(only),
        [] => bail!("--from `{shown}` is neither a file nor a case with an input; {hint}"),
        _ => bail!("--from takes one case, and `{shown}` matches {}", text::list(all, 4)),
    }
}

pub struct NewCase {
    input: PathBuf,
    expected: PathBuf,
    is_visible: bool,
}

impl NewCase {
    /// Fails now if the case could not be saved under this name later.
    pub fn plan(info: &Arc<ProblemInfo>, name: &str) -> Result<Self> {
        let name = case_name(name).map_err(|cause| anyhow!("--save: {cause}"))?;
        info.check_new_case_name(&name)?;
        let mut generated = info.authoring.batches.iter().flat_map(|batch| &batch.cases);
        if generated.any(|(taken, _)| taken.eq_ignore_ascii_case(&name)) {
            bail!("a `generate` entry makes `{}`; give --save another name", text::visible(&name));
        }
        let problem = info.planned(&[&name], &Settings::default())?;
        let input = problem.cases[0].input.clone().unwrap_or_default();
        let expected = problem.expected_paths(&problem.cases[0]).remove(0);
        let planned = Self { input, expected, is_visible: info.is_visible_case(&name) };
        planned.ensure_free().map(|()| planned)
    }

    fn ensure_free(&self) -> Result<()> {
        let taken = [&self.input, &self.expected].into_iter().find(|path| files::is_taken(path));
        let Some(shown) = taken.map(text::path) else { return Ok(()) };
        bail!("{shown} exists, and --save never replaces a case; give another name")
    }

    /// Writes the case, and returns what to tell the user.
    pub fn save(&self, failure: &FailingInput, problem: &Problem) -> Result<String> {
        let inputs = problem.info.inputs()?;
        self.ensure_free()?;
        let written = self.write(failure, &problem.cases[0]);
        let paths = written.with_context(|| format!("cannot write {}", text::path(&self.input)))?;
        let mut report = format!("Saved {}.\n", text::list(paths.iter().map(text::path), 3));
        if self.is_visible {
            report += "Students can see this case; one under secret/ is hidden.\n";
        }
        if let Some((name, _)) =
            inputs.iter().find(|(_, old)| files::has_content(old, &failure.input))
        {
            report += &format!("The case {} has the same input already.\n", text::visible(name));
        }
        Ok(report)
    }

    /// Also copies the settings and files of `template`, since the program may fail only with them.
    fn write(&self, failure: &FailingInput, template: &Case) -> io::Result<Vec<PathBuf>> {
        let mut drafts =
            vec![(PendingFile::new(&self.input, &*failure.input)?, self.input.clone())];
        if let Some(expected) = failure.expected.as_deref() {
            drafts.push((PendingFile::new(&self.expected, expected)?, self.expected.clone()));
        }
        let settings = template.settings_file.clone();
        let mut copies =
            Vec::from_iter(settings.map(|path| (path, self.input.with_extension("toml"))));
        if let Some(folder) = &template.options.files {
            for name in files_below(folder, true)? {
                copies.push((folder.join(&name), self.input.with_extension("files").join(name)));
            }
        }
        for (from, to) in copies.into_iter().filter(|(from, to)| from.is_file() && !to.exists()) {
            drafts.push((PendingFile::copy(&from, &to)?, to));
        }
        drafts.into_iter().map(|(draft, path)| draft.publish().map(|()| path)).collect()
    }
}
