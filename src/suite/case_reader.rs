//! Makes a case from its files and its keys, and checks that the two fit together.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::Spanned;

use super::case::{Case, CaseOptions, NOT_A_FILE, StdinSource};
use super::expectation::Expectation;
use super::groups::CaseScoring;
use super::inline::{self, InlineValues};
use super::invocation::{CasePaths, CopiedFile, Invocation, StoredCommand};
use super::levels::{CaseKeys, Levels};
use super::numbered;
use super::pairing::CaseFiles;
use super::warnings::KeyUses;
use crate::config::{CaseTable, HELD_OUTPUT_LIMIT, Settings};
use crate::model::{OneOrMore, PathTemplate, Placeholder, RunSettings, StreamRule};
use crate::util::{files, text};

pub struct CaseReader<'a> {
    pub levels: &'a Levels,
    /// These outrank every level.
    pub flags: &'a Settings,
    pub needs_expected: bool,
    /// Whether plain `grader bless` has a program to run.
    pub has_solver: bool,
    pub uses: RefCell<KeyUses>,
}

impl CaseReader<'_> {
    /// The error says what is wrong with the case and how to fix it.
    pub fn read(
        &self,
        mut files: CaseFiles,
        found: CaseKeys,
        scoring: CaseScoring,
        problem: &Settings,
    ) -> Result<Case> {
        files.inputs.sort();
        files.expected.sort();
        let first = files.inputs.first().or(files.expected.first());
        let stem = first.map(|path| path.with_extension("")).or(files.written_stem.take());
        let stem = stem.unwrap_or_default();
        check_input(&files, &found, &stem)?;
        let (keys, input) = (&found.keys, files.inputs.pop());
        let paths = || {
            let input = input.clone().unwrap_or_else(|| stem.with_added_extension("in"));
            self.levels.paths(&files.name, input)
        };
        let mut inline = self.read_inline(&found, input.as_deref())?;
        let beside = [files.expected.clone(), files.options.stderr.files().to_vec()];
        let expected = match files.options.test {
            Some(_) => Expectation::Rule(StreamRule::Ignore),
            None => expected_stdout(keys, inline.stdout.take(), files.expected, paths),
        };
        let stderr = std::mem::take(&mut files.options.stderr);
        let stderr = expected_stderr(keys, inline.stderr.take(), stderr, paths);
        let is_held = keys.scrub.as_ref().is_some_and(|pairs| !pairs.is_empty())
            || keys.extract.is_some()
            || keys.typing.is_some()
            || matches!(expected, Expectation::Rule(StreamRule::Text(_)));
        let args = keys.args.as_ref().map(|args| args.get_ref().0.clone());
        // An empty list in a `NAME.toml` never took a package's own arguments away.
        let args = inline.args.or(args.filter(|args| !args.is_empty()));
        let env = keys.env.iter().flatten().map(|(name, value)| (name.clone(), value.0.clone()));
        let options = CaseOptions {
            args: args.unwrap_or(files.options.args),
            env: env.collect(),
            has_inline_exit: inline.exit.is_some(),
            exit: inline.exit.or_else(|| keys.exit.clone()).unwrap_or_default(),
            input_text: keys.input.as_ref().map(|text| text.as_bytes().into()),
            input_without_answers: inline.without_answers.map(Into::into),
            stdin: stdin_source(keys, paths)?,
            skips_checker: found.settings.iter().any(|level| level.mode().is_some())
                || keys.extract.is_some()
                || matches!(expected, Expectation::Rule(_)),
            stderr,
            ..files.options
        };
        let command = inline.shell.map(StoredCommand::Shell).or_else(|| StoredCommand::of(keys));
        let paths = (self.levels.has_inputs || command.is_some()).then(paths);
        let mut case = Case {
            name: files.name,
            scoring,
            stem,
            expected_target: files.expected_target,
            settings_file: files.settings,
            input: input.filter(|_| keys.input.is_none()),
            expected,
            settings: self.settings(&found.settings, problem, is_held),
            options,
            keys: found.keys,
        };
        if let Some(paths) = paths {
            self.add_invocation(&mut case, paths, command);
        }
        self.uses.borrow_mut().note_case(&case, beside);
        self.check_expected(&case).map(|()| case)
    }

    fn settings(&self, levels: &[Settings], problem: &Settings, is_held: bool) -> RunSettings {
        let narrower = levels.iter().chain([self.flags]);
        let mut settings = narrower.fold(problem.clone(), |wider, level| level.over(&wider));
        settings.output_limit = settings.output_limit.or(is_held.then_some(HELD_OUTPUT_LIMIT));
        settings.resolve()
    }

    /// Leaves out what the case's `NAME.toml` says too.
    fn read_inline(&self, found: &CaseKeys, input: Option<&Path>) -> Result<InlineValues> {
        let Some(table) = &found.keys.inline else { return Ok(InlineValues::default()) };
        let (source, shown) = match (&found.keys.input, input.filter(|path| path.exists())) {
            (Some(text), _) => (text.clone().into_bytes(), "`input`".to_owned()),
            (None, None) => return Ok(InlineValues::default()),
            (None, Some(path)) => {
                let (read, shown) =
                    (files::read_within(path, HELD_OUTPUT_LIMIT.0), text::path(path));
                (read.map_err(|error| anyhow!("`inline` cannot read {shown}: {error}"))?, shown)
            }
        };
        let read = inline::read(table.get_ref(), &source);
        let mut values =
            read.map_err(|(line, cause)| anyhow!("{shown}:{line}: {}", text::visible(cause)))?;
        self.uses.borrow_mut().note_inline(&values);
        if let Some(own) = &found.own {
            values.stdout.take_if(|_| own.names_stdout());
            values.stderr.take_if(|_| own.names_stderr());
            values.args.take_if(|_| own.args.is_some());
            values.shell.take_if(|_| own.has_command());
            values.exit.take_if(|_| own.exit.is_some());
        }
        Ok(values)
    }

    /// Fills in the placeholders for confined programs, and keeps them as they are for commands.
    fn add_invocation(&self, case: &mut Case, paths: CasePaths, command: Option<StoredCommand>) {
        let (args, fills_args) = (case.options.args.clone(), self.levels.has_inputs);
        let (mut copies_input, mut copied_files) = (false, Vec::new());
        let options = &mut case.options;
        let templates = options.args.iter_mut().chain(options.env.iter_mut().map(|(_, to)| to));
        for template in templates.filter(|_| fills_args) {
            let file = paths.file_named_by(template);
            copies_input |=
                Placeholder::Input.is_in(template) || file.as_ref() == Some(&paths.input);
            copied_files.extend(file.filter(|file| *file != paths.input));
            *template = paths.fill_for_program(template);
        }
        // As in `-o {stem}.out`, which must not hand a submission the answer.
        let answers = [case.expected.files(), options.stderr.files()].concat();
        copied_files.retain(|file| !answers.contains(file));
        let keys = Arc::clone(&case.keys);
        let copy = |path: PathBuf| {
            let blanked = keys.inline.as_ref().and_then(|table| {
                let source = files::read_within(&path, HELD_OUTPUT_LIMIT.0).ok()?;
                inline::without_answers(table.get_ref(), &source)
            });
            CopiedFile { path, without_answers: blanked.map(Into::into) }
        };
        let copied_files = copied_files.into_iter().map(copy).collect();
        let invocation =
            Invocation { paths, keys, command, args, fills_args, copies_input, copied_files };
        options.invocation = Some(Box::new(invocation));
    }

    fn check_expected(&self, case: &Case) -> Result<()> {
        let is_needed = self.needs_expected && case.keys.skip.is_none();
        ensure!(!(is_needed && case.expected.is_missing()), self.no_expected_output(case));
        for path in case.expected.files().iter().chain(case.options.stderr.files()) {
            let shown = || text::path(path);
            let metadata =
                fs::metadata(path).map_err(|error| anyhow!("cannot read {}: {error}", shown()))?;
            ensure!(metadata.is_file(), "{}: {NOT_A_FILE}", shown());
            let limit = case.settings.output_bytes;
            if is_needed && metadata.len() > limit && case.expected.files().contains(path) {
                let (size, limit) = (text::size(metadata.len()), text::size(limit));
                let cause = format!("{} is {size}, over the output limit of {limit}", shown());
                bail!("{cause}, so no program could pass: raise `output_limit` or --output-limit");
            }
        }
        let Expectation::Files(copies) = &case.expected else { return Ok(()) };
        for pair in copies.windows(2) {
            let [one, other] = [&pair[0], &pair[1]].map(text::path);
            let is_same = files::have_same_bytes(&pair[0], &pair[1]);
            let is_same = is_same.with_context(|| format!("cannot read {one}"))?;
            ensure!(is_same, "{one} and {other} differ: keep the right one");
        }
        Ok(())
    }

    fn no_expected_output(&self, case: &Case) -> String {
        let has_program = self.has_solver || case.stored_command().is_some();
        let bless = if has_program { "grader bless" } else { "grader bless PROGRAM" };
        let output = match (&case.expected, &case.expected_target) {
            (Expectation::AnyOf { first, .. }, _) => text::path(first),
            _ if case.is_only_in_config() => "`output`".to_owned(),
            (_, Some(target)) => text::path(target),
            (_, None) => text::path(case.stem.with_added_extension("out")),
        };
        let other_fix = match case.keys.known_failure {
            Some(_) => {
                "with what is right, since `grader bless` leaves a known failure alone".to_owned()
            }
            None if self.levels.is_in_a_kit => "with the right answer in it".to_owned(),
            None => format!("or run `{bless}`"),
        };
        format!("{} has no expected output: add {output}, {other_fix}", case.shown())
    }
}

fn check_input(files: &CaseFiles, found: &CaseKeys, stem: &Path) -> Result<()> {
    let has_keys = found.own.is_some() || found.has_table || found.keys.input.is_some();
    match (files.inputs.as_slice(), files.expected.first()) {
        ([], Some(expected)) if !has_keys => {
            let input = match numbered::recognise(expected) {
                Some(_) => "the input of that number".to_owned(),
                None => text::path(stem.with_added_extension("in")),
            };
            bail!("{} has no input: add {input}, or remove it", text::path(expected))
        }
        ([] | [_], _) => Ok(()),
        (several, _) => {
            let paths = text::list(several.iter().map(text::path), 4);
            bail!("{paths} are inputs of one case: keep one")
        }
    }
}

fn expected_stdout(
    keys: &CaseTable,
    inline: Option<Vec<u8>>,
    beside: Vec<PathBuf>,
    paths: impl Fn() -> CasePaths,
) -> Expectation {
    let has_pattern = keys.inline.iter().any(|table| table.get_ref().stdout.is_some());
    let declared = match (&keys.output, &keys.stdout, &keys.expected) {
        (Some(text), ..) => Expectation::Key(text.as_bytes().into()),
        (_, Some(rule), _) => Expectation::Rule(rule.0.clone()),
        (.., Some(templates)) => any_of(templates, &paths()),
        _ => Expectation::Files(beside),
    };
    with_inline(declared, inline, has_pattern)
}

fn expected_stderr(
    keys: &CaseTable,
    inline: Option<Vec<u8>>,
    beside: Expectation,
    paths: impl Fn() -> CasePaths,
) -> Expectation {
    let has_pattern = keys.inline.iter().any(|table| table.get_ref().stderr.is_some());
    let declared = match (&keys.stderr, &keys.expected_stderr) {
        (Some(rule), _) => Expectation::Rule(rule.clone()),
        (_, Some(templates)) => any_of(templates, &paths()),
        _ => beside,
    };
    with_inline(declared, inline, has_pattern)
}

/// An input in which the pattern finds no line expects no output, unless a file or a key says more.
fn with_inline(declared: Expectation, inline: Option<Vec<u8>>, has_pattern: bool) -> Expectation {
    let nothing = (has_pattern && declared.is_missing()).then(Vec::new);
    inline.or(nothing).map_or(declared, |text| Expectation::Inline(text.into()))
}

fn any_of(templates: &Spanned<OneOrMore<PathTemplate>>, paths: &CasePaths) -> Expectation {
    let mut existing = Vec::from_iter(templates.get_ref().0.iter().map(|it| paths.path(it)));
    let first = existing[0].as_path().into();
    existing.retain(|path| files::is_taken(path));
    Expectation::AnyOf { existing, first }
}

fn stdin_source(keys: &CaseTable, paths: impl Fn() -> CasePaths) -> Result<StdinSource> {
    let Some(template) = &keys.stdin else { return Ok(StdinSource::Usual) };
    let paths = paths();
    Ok(match paths.path(template.get_ref()) {
        path if path == paths.input => StdinSource::Input,
        path if path.is_file() => StdinSource::File(path.into()),
        path if !files::is_taken(&path) || path == Path::new("/dev/null") => StdinSource::Empty,
        path => bail!("{}: {NOT_A_FILE}", text::path(path)),
    })
}
