//! One problem's part of a kit: its table, its cases and the programs that judge them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml::{Table, Value};

use super::secrets::Secrets;
use super::settings::{Shared, table, unless_empty};
use super::{CASES, Content, Kit};
use crate::config::{Config, ProgramName};
use crate::detect::Detector;
use crate::model::Time;
use crate::suite::{self, Case, CasePart, Checker, Problem};
use crate::util::{files, text};

impl Kit {
    pub(super) fn add_problem(
        &mut self,
        problem: &Problem,
        config: &Config,
        detector: &Detector<'_>,
        secrets: &Secrets,
    ) -> Result<Table> {
        let (info, shared) = (&problem.info, Shared::by(problem));
        for case in &problem.cases {
            self.add_case(&Path::new(CASES).join(&info.id), case, shared.case_keys(case), secrets)?;
        }
        let patterns = config.problems.get(info.id.as_str()).into_iter().flat_map(|own| &own.files);
        let reference = match info.solver() {
            Some(ProgramName::Builtin(id)) => Some(format!("builtin:{id}").into()),
            Some(ProgramName::Path(_)) | None => None,
        };
        let groups = groups(&problem.cases);
        let mut keys = table([
            ("number", info.number.clone().map(Into::into)),
            ("title", info.title.clone().map(Into::into)),
            ("reference", reference),
            ("points", Some(points(&problem.cases))),
            ("files", unless_empty(patterns.map(|pattern| pattern.get_ref().clone()).collect())),
            ("groups", (!groups.is_empty()).then(|| groups.into())),
        ]);
        keys.extend(shared.problem_keys());
        for (role, referee) in [("checker", &problem.checker), ("interactor", &info.interactor)] {
            if let Some(referee) = referee {
                let program = self.add_referee(role, referee, &info.id, detector, secrets)?;
                keys.insert(role.to_owned(), referee_keys(referee, &program, &problem.cases[0]));
            }
        }
        Ok(keys)
    }

    fn add_case(
        &mut self,
        folder: &Path,
        case: &Case,
        keys: Table,
        secrets: &Secrets,
    ) -> Result<()> {
        let place = |extension| folder.join(&case.name).with_added_extension(extension);
        let mut parts: Vec<_> = case.parts().collect();
        parts.dedup_by_key(|(part, _)| *part);
        for (part, path) in parts {
            let is_an_answer = part == CasePart::Expected && files::extension(path) == "ans";
            let extension = if is_an_answer { "ans" } else { part.extension() };
            self.copy(path, &place(extension), |file| match secrets.in_a_case(file, part) {
                None => Ok(()),
                Some(secret) => Err(anyhow!(
                    "{} belongs to a visible case, but a link leads it to {}, which is {secret}; replace the link with a copy of only what students may see",
                    text::path(file),
                    text::path(files::resolve(file))
                )),
            })?;
        }
        if !keys.is_empty() || case.input.is_none() {
            self.contents.insert(place("toml"), Content::Text(keys.to_string()));
        }
        Ok(())
    }

    /// Returns its path in the kit.
    fn add_referee(
        &mut self,
        role: &str,
        referee: &Checker,
        id: &str,
        detector: &Detector<'_>,
        secrets: &Secrets,
    ) -> Result<PathBuf> {
        let program = &referee.program;
        let source = detector
            .setter_program(program)
            .map_err(|cause| anyhow!("cannot use {}: {cause}", text::path(program)))?;
        let (around, home) =
            (program.parent().unwrap_or(program), Path::new(&format!("{role}s")).join(id));
        let vet = |file: &Path| match secrets.in_a_referee(file) {
            None => Ok(()),
            Some(secret) => Err(anyhow!(
                "the {role} {} is built with {}, which is {secret}; give it a folder or a copy of its own, with only what students may see",
                text::path(program),
                text::path(file)
            )),
        };
        let mut parts: Vec<PathBuf> = Vec::new();
        for recipe in &source.recipes {
            parts.extend(recipe.files().map(|file| recipe.folder.join(file)));
        }
        parts.sort();
        parts.dedup();
        for file in &parts {
            self.copy(file, &home.join(file.strip_prefix(around)?), vet)?;
        }
        self.warnings.push(format!(
            "the kit holds the {role} of {}, so make sure that nothing secret is in {}",
            text::visible(id),
            text::list(parts.iter().map(text::path), 12)
        ));
        Ok(home.join(program.strip_prefix(around)?))
    }
}

/// What a package gives each case's referee becomes the referee's own.
fn referee_keys(referee: &Checker, program: &Path, case: &Case) -> Value {
    let keys = table([
        ("program", Some(program.to_string_lossy().into_owned().into())),
        ("protocol", Some(format!("{:?}", referee.protocol).to_lowercase().into())),
        ("args", unless_empty([&referee.args[..], &case.options.checker_args].concat())),
        ("time", referee.time.map(|time| Time(time).to_string().into())),
        ("max_points", case.options.full_marks.or(referee.max_points).map(Into::into)),
    ]);
    keys.into()
}

/// Each case keeps its worth, by which a checker's score may be measured.
fn points<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Value {
    let sum: f64 = cases.into_iter().map(|case| case.scoring.points).sum();
    // Thirds do not quite add up to a whole.
    if (sum - sum.round()).abs() < 1e-11 { (sum.round() as i64).into() } else { sum.into() }
}

/// Made from the visible cases alone, so that no other group can be named.
fn groups(cases: &[Case]) -> Table {
    let mut by_folder: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    for case in cases {
        if let Some((folder, _)) = case.name.rsplit_once('/') {
            by_folder.entry(folder).or_default().push(case);
        }
    }
    let is_even = cases.iter().all(|case| case.scoring.points == cases[0].scoring.points);
    let mut groups: BTreeMap<&str, Table> = BTreeMap::new();
    let mut set = |group, key: &str, value: Value| {
        groups.entry(group).or_default().insert(key.to_owned(), value);
    };
    for (folder, members) in by_folder {
        if folder.split('/').any(suite::is_hidden_name) {
            set(folder, "hidden", false.into());
        }
        let tie = members[0].scoring.all_or_nothing.as_deref();
        if let Some(tie) = tie.filter(|tie| format!("{folder}/").starts_with(&format!("{tie}/"))) {
            set(tie, "scoring", "all".into());
        }
        if !is_even {
            set(folder, "points", points(members));
        }
    }
    groups.into_iter().map(|(name, keys)| (name.to_owned(), keys.into())).collect()
}
