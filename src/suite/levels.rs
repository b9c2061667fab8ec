//! Applies the levels of the config to a case: defaults, problem, groups, `cases` tables and its own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use globset::Glob;
use toml::Spanned;

use super::authoring::case_name;
use super::invocation::{CasePaths, StoredCommand};
use super::patterns::matching;
use crate::config::{self, CaseTable, Config, InlineTable, ProblemTable, Settings};
use crate::model::{PathTemplate, Placeholder};
use crate::util::text;

/// A group's table, or a `cases."PATTERN"` table.
struct NamedTable {
    name: String,
    keys: CaseTable,
    settings: Settings,
    /// "FILE:LINE", for errors.
    location: String,
}

/// All that the config says about one problem's cases.
pub struct Levels {
    root: Arc<Path>,
    pub is_in_a_kit: bool,
    problem_id: Arc<str>,
    pub has_inputs: bool,
    /// The problem's keys over `[defaults]`. Cases with no keys of their own share them.
    pub problem: Arc<CaseTable>,
    /// The outer ones first.
    groups: Vec<NamedTable>,
    /// In the order of the file.
    cases: Vec<NamedTable>,
    /// The names of the cases that need no files.
    pub written: BTreeSet<String>,
    /// The names of the `cases` tables.
    table_names: HashSet<String>,
    /// The problem's own keys that look for a file or a line, each with its "FILE:LINE".
    pub searching_keys: Vec<(&'static str, String)>,
    /// "FILE:LINE" of the problem's `inline.stdout` pattern, if it has one.
    pub inline_location: Option<String>,
}

/// One case's keys, with every level applied.
pub struct CaseKeys {
    pub keys: Arc<CaseTable>,
    /// The settings of each level below the problem, the widest first.
    pub settings: Vec<Settings>,
    /// Its `NAME.toml`, which outranks what `inline` finds.
    pub own: Option<Box<CaseTable>>,
    /// Whether a table has exactly its name.
    pub has_table: bool,
}

impl Levels {
    pub fn new(id: &str, table: &ProblemTable, config: &Config) -> Result<Self> {
        let named = |name: &Spanned<String>, keys, settings| {
            let (name, location) = (name.get_ref().trim_matches('/').into(), config.location(name));
            Ok(NamedTable { name, keys: config.checked(keys)?, settings, location })
        };
        let groups =
            table.groups.iter().map(|(name, it)| named(name, it.case_keys(), it.settings()));
        let mut cases = Vec::from_iter(&table.cases);
        cases.sort_by_key(|(name, _)| name.span().start);
        let cases = cases.into_iter().map(|(name, it)| named(name, it.clone(), it.settings()));
        let written = table.written_cases().map(|name| match case_name(name.get_ref()) {
            Ok(plain) if plain == *name.get_ref() => Ok(plain),
            Ok(plain) => Err(config.error_at(name, format!("write the name as `{plain}`"))),
            Err(cause) => Err(config.error_at(name, cause)),
        });
        let is_twofold = |keys: &CaseTable| keys.output.is_some() && keys.stdout.is_some();
        if let Some((name, _)) = table.cases.iter().find(|(_, keys)| is_twofold(keys)) {
            return Err(config.error_at(name, "give `output` or `stdout`, not both"));
        }
        let mut problem = config.checked(table.case_keys())?;
        let searching_keys = searching_keys(&problem, config);
        let mut defaults = config.checked(config.defaults.case_keys())?;
        if let Some(checker) = &table.checker {
            let cause = "the checker would not be asked, since `extract` compares; keep one";
            ensure!(table.extract.is_none(), config.error_at(&checker.program, cause));
            (defaults.stdout, defaults.extract) = (None, None);
        }
        problem.inherit(&defaults);
        let inline = problem.inline.as_ref().filter(|inline| inline.get_ref().stdout.is_some());
        let levels = Self {
            root: config.root.as_path().into(),
            is_in_a_kit: config.is_a_kit(),
            problem_id: id.into(),
            has_inputs: table.inputs.is_some(),
            inline_location: inline.map(|inline| config.location(inline)),
            problem: Arc::new(problem),
            groups: groups.collect::<Result<_>>()?,
            cases: cases.collect::<Result<_>>()?,
            written: written.collect::<Result<_>>()?,
            table_names: table
                .cases
                .keys()
                .map(|name| name.get_ref().trim_matches('/').into())
                .collect(),
            searching_keys,
        };
        for args in levels.tables().filter_map(|keys| keys.args.as_ref()) {
            let words = args.get_ref().0.iter().filter(|_| levels.has_inputs);
            let checked = words.map(String::as_str).try_for_each(Placeholder::check_spelling);
            checked.map_err(|cause| config.error_at(args, cause))?;
        }
        Ok(levels)
    }

    pub fn paths(&self, case: &str, input: PathBuf) -> CasePaths {
        let (root, problem) = (Arc::clone(&self.root), Arc::clone(&self.problem_id));
        CasePaths { root, problem, case: case.to_owned(), input }
    }

    fn tables(&self) -> impl Iterator<Item = &CaseTable> {
        let narrower = self.groups.iter().chain(&self.cases).map(|table| &table.keys);
        std::iter::once(&*self.problem).chain(narrower)
    }

    /// The command of the widest level that has one, as messages show it.
    pub fn usual_command(&self) -> Option<String> {
        let has_inline =
            |keys: &CaseTable| keys.inline.iter().any(|it| it.get_ref().shell.is_some());
        let inline =
            || self.tables().any(has_inline).then(|| "each input's own command".to_owned());
        self.tables().find_map(StoredCommand::of).map(|command| command.to_string()).or_else(inline)
    }

    /// Whether a table has exactly this case's name.
    pub fn has_table(&self, case: &str) -> bool {
        self.table_names.contains(case)
    }

    /// Each `cases` table, with the indices of the names that it matches.
    fn matches(&self, names: &[&str]) -> impl Iterator<Item = (&NamedTable, Vec<usize>)> {
        // `bless` may have given each of thousands of cases a table.
        let exact = names.iter().copied().zip(0..).filter(|(name, _)| self.has_table(name));
        let exact: HashMap<&str, usize> = exact.collect();
        self.cases.iter().map(move |table| match exact.get(&*table.name) {
            Some(&index) => (table, vec![index]),
            None => (table, matching(&table.name, names)),
        })
    }

    /// For each case, the indices of the `cases` tables that apply, the weakest first.
    pub fn tables_for(&self, names: &[&str]) -> Vec<Vec<usize>> {
        let mut tables = vec![Vec::new(); names.len()];
        for (index, (table, matched)) in self.matches(names).enumerate() {
            // A written case is never a pattern, even where `names` lacks it.
            let is_written = self.written.contains(&table.name);
            for case in matched {
                tables[case].extend((!is_written || names[case] == table.name).then_some(index));
            }
        }
        for (name, own) in names.iter().zip(&mut tables) {
            own.sort_by_key(|&index| self.cases[index].name == *name);
        }
        tables
    }

    /// Fails if a `cases` table matches none of these names, since its keys would silently do nothing.
    pub fn ensure_all_match(&self, names: &[&str]) -> Result<()> {
        let unmatched = self.matches(names).find(|(_, matched)| matched.is_empty());
        let Some((NamedTable { name, location, keys, .. }, _)) = unmatched else { return Ok(()) };
        if let Err(error) = Glob::new(name) {
            bail!("{location}: {}", text::visible(error.to_string()));
        }
        let stem = name.rsplit_once('.').map(|(stem, _)| stem);
        let fix = match stem.filter(|stem| !matching(stem, names).is_empty()) {
            Some(stem) => {
                format!("a case's name has no ending, so write `{}`", text::visible(stem))
            }
            None if keys.input.is_some() || keys.output.is_some() => {
                "it is read as a pattern, so give a new case a name without * ? [ and {".to_owned()
            }
            None => {
                let hint = text::suggestion(name, names.iter().copied());
                format!(
                    "{hint}\n  For a new case with no files, give it `input`, which may be \"\"."
                )
            }
        };
        bail!("{location}: no case matches `{}`; {fix}", text::visible(name))
    }

    /// `tables` comes from [`Self::tables_for`], and `file` is the case's `NAME.toml`.
    pub fn keys_of(&self, case: &str, tables: &[usize], file: Option<&Path>) -> Result<CaseKeys> {
        let own = file.map(config::read_case_table).transpose()?.map(Box::new);
        let holds_case = |group: &&NamedTable| {
            case.strip_prefix(&group.name).is_some_and(|rest| rest.starts_with('/'))
        };
        let named = self.groups.iter().filter(holds_case);
        let named = named.chain(tables.iter().map(|&index| &self.cases[index]));
        let levels = named.map(|table| (&table.keys, table.settings.clone()));
        let (mut keys, mut settings) = (Arc::clone(&self.problem), Vec::new());
        for (narrower, its_settings) in levels.chain(own.as_deref().map(|it| (it, it.settings()))) {
            let mut merged = narrower.clone();
            merged.inherit(&keys);
            keys = Arc::new(merged);
            settings.push(its_settings);
        }
        let has_table = tables.last().is_some_and(|&index| self.cases[index].name == case);
        Ok(CaseKeys { keys, settings, own, has_table })
    }
}

fn searching_keys(keys: &CaseTable, config: &Config) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    let is_a_search = |path: &&Spanned<PathTemplate>| path.get_ref().0 != "/dev/null";
    found.extend(keys.stdin.iter().filter(is_a_search).map(|key| ("stdin", config.location(key))));
    found.extend(keys.expected_stderr.iter().map(|key| ("expected_stderr", config.location(key))));
    if let Some(table) = &keys.inline {
        let InlineTable { stderr, args, shell, exit, .. } = table.get_ref();
        let patterns = [
            ("inline.stderr", stderr),
            ("inline.args", args),
            ("inline.shell", shell),
            ("inline.exit", exit),
        ];
        let given = patterns.into_iter().filter(|(_, pattern)| pattern.is_some());
        found.extend(given.map(|(key, _)| (key, config.location(table))));
    }
    found
}
