//! One case's part of a kit. However the suite lays it out, it becomes plain files and a `NAME.toml`.

use std::path::Path;

use anyhow::{Result, bail};
use toml::{Table, Value};

use super::kit::{Kit, KitFile};
use super::settings::table;
use crate::judge::RunSpec;
use crate::model::ExitRule;
use crate::suite::{Case, CasePart, Content, Expectation};
use crate::util::{files, text};

impl Kit<'_> {
    /// `keys` are the case's settings. `folder` is its problem's in the kit.
    pub(super) fn add_case(&mut self, folder: &Path, case: &Case, mut keys: Table) -> Result<()> {
        let (options, stem) = (&case.options, folder.join(&case.name));
        let place = |extension: &str| stem.with_added_extension(extension);
        let mut spec = RunSpec::new(case, (), None, None);
        spec.hide_answers(case);
        let (given, input) = (&spec.given, spec.given.input);
        if let Some(input) = input {
            self.add_part(input, CasePart::Input, &place("in"))?;
        }
        for (part, path) in
            [(CasePart::Files, &options.files), (CasePart::ExpectedFiles, &options.expected_files)]
        {
            if let Some(path) = path {
                self.add_part(Content::File(path), part, &place(part.extension()))?;
            }
        }
        for (name, content) in given.copies() {
            self.add_part(content, CasePart::Input, &place("files").join(name))?;
        }
        if given.stdin.is_some() || given.copies_input() {
            let stdin = given.standard_input(given.copies_input());
            self.add_part(stdin, CasePart::Input, &place("stdin"))?;
            keys.insert("stdin".to_owned(), "{stem}.stdin".into());
        }
        keys.extend(self.add_expectation(&case.expected, CasePart::Expected, &stem)?);
        keys.extend(self.add_expectation(&options.stderr, CasePart::Stderr, &stem)?);
        keys.extend(other_keys(case));
        if input.is_none() && case.expected.choices().is_empty() {
            // Without a `NAME.in` or a `NAME.out` there would be no case.
            self.add_part(Content::EMPTY, CasePart::Input, &place("in"))?;
        }
        if !keys.is_empty() || input.is_none() {
            self.files.insert(place("toml"), KitFile::Bytes(keys.to_string().into()));
        }
        Ok(())
    }

    /// Returns the keys that it needs.
    fn add_expectation(
        &mut self,
        expected: &Expectation,
        part: CasePart,
        stem: &Path,
    ) -> Result<Table> {
        let (rule_key, files_key) = if part == CasePart::Expected {
            ("stdout", "expected")
        } else {
            ("stderr", "expected_stderr")
        };
        if let Expectation::Rule(rule) = expected {
            return Ok(table([(rule_key, Value::try_from(rule).ok())]));
        }
        let mut templates = Vec::new();
        for (content, number) in expected.choices().into_iter().zip(1..) {
            let extension = match content {
                Content::File(path)
                    if number == 1
                        && part == CasePart::Expected
                        && files::extension(path) == "ans" =>
                {
                    "ans".to_owned()
                }
                _ if number == 1 => part.extension().to_owned(),
                _ => format!("{}{number}", part.extension()),
            };
            self.add_part(content, part, &stem.with_added_extension(&extension))?;
            templates.push(format!("{{stem}}.{extension}"));
        }
        Ok(table([(files_key, (templates.len() > 1).then(|| templates.into()))]))
    }

    fn add_part(&mut self, content: Content<'_>, part: CasePart, place: &Path) -> Result<()> {
        let path = match content {
            Content::File(path) => path,
            Content::Text(bytes) => {
                self.files.insert(place.to_owned(), KitFile::Bytes(bytes.to_vec()));
                return Ok(());
            }
        };
        self.copy(path, place, |secrets, file| {
            let Some(secret) = secrets.why_case_file_is_secret(file, part) else { return Ok(true) };
            let (link, target) = (text::path(file), text::path(files::resolve(file)));
            bail!("{link} belongs to a visible case, but a link leads it to {target}, which is {secret}; replace the link with a copy of only what students may see")
        })
    }
}

/// The staff's own command, and what is known of its failures, stay out of a kit.
pub fn other_keys(case: &Case) -> Table {
    let Case { options, keys, .. } = case;
    let env = Table::from_iter(options.env.iter().cloned().map(|(key, to)| (key, to.into())));
    table([
        ("args", (!options.args.is_empty()).then(|| options.args.clone().into())),
        ("env", (!env.is_empty()).then(|| env.into())),
        (
            "exit",
            Value::try_from(&options.exit).ok().filter(|_| options.exit != ExitRule::default()),
        ),
        ("retries", keys.retries.as_ref().map(|retries| (*retries.get_ref()).into())),
        ("points", keys.points.map(|points| points.0.into())),
        ("title", case.labels().title.map(Into::into)),
        ("hint", keys.hint.clone().map(Into::into)),
    ])
}
