//! The keys that say how a case is run and what it expects, which any level may set.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::settings::{Settings, table_with_settings};
use crate::model::{
    Amount, CompareMode, ExitRule, Extract, FileName, LineRegex, OneOrMore, PathTemplate,
    Placeholder, Scrub, Size, StdoutRule, StreamRule, StringOrNumber, Time, Typing, Words,
};

const MAX_RETRIES: u8 = 100;

/// Declares a table with its own keys, the keys of a case, and the settings.
macro_rules! table_with_case_keys {
    ($(#[$about:meta])* $name:ident { $($own:tt)* }) => {
        table_with_case_keys! {
            @with [$(#[$about])*] $name [$($own)*]
            /// Arguments for the program or the command. In a problem with `inputs`, they may hold placeholders such as {input}.
            #[schemars(with = "Option<Words>")]
            args: Spanned<Words>,
            /// Environment variables for the program, added to those of wider levels.
            env: BTreeMap<String, StringOrNumber>,
            /// Your own command. No shell runs it. It may hold placeholders such as {input}.
            #[schemars(with = "Option<Words>")]
            command: Spanned<Words>,
            /// Your own command, as a line for `sh -c`. Its placeholders need no quotes.
            #[schemars(with = "Option<String>")]
            shell: Spanned<String>,
            /// The folder that `command` or `shell` runs in. By default it is the config's. "{tmp}" gives each case a fresh one. A case with `input_file`, `output_file`, NAME.files/ or NAME.expected/ always gets a fresh one.
            #[schemars(with = "Option<String>")]
            cwd: Spanned<PathTemplate>,
            /// The file for standard input. If it does not exist, the input is empty.
            #[schemars(with = "Option<String>")]
            stdin: Spanned<PathTemplate>,
            /// Where the expected output is. The default is "{stem}.out" or "{stem}.ans". With a list, any file that exists may match.
            #[schemars(with = "Option<OneOrMore<String>>")]
            expected: Spanned<OneOrMore<PathTemplate>>,
            /// Where the expected standard error is, "{stem}.err" by default. If there is no such file, standard error is not judged.
            #[schemars(with = "Option<OneOrMore<String>>")]
            expected_stderr: Spanned<OneOrMore<PathTemplate>>,
            /// Regular expressions that find the expected output and other keys inside the input file.
            #[schemars(with = "Option<InlineTable>")]
            inline: Spanned<InlineTable>,
            /// The expected exit status, 0 by default. It may also be a list, "nonzero" or "any".
            exit: ExitRule,
            /// "ignore", or a rule that standard output must keep, in place of an expected file.
            stdout: StdoutRule,
            /// "ignore", "merge" to add it to standard output, or a rule that standard error must keep.
            stderr: StreamRule,
            /// Pairs of a regular expression and its replacement. They are applied to the output before it is compared or blessed.
            scrub: Vec<Scrub>,
            /// A regular expression. Only its matches are compared, in the output and in the expected output.
            #[schemars(with = "Option<LineRegex>")]
            extract: Extract,
            /// Runs the program at a terminal, and types each line of input when it waits for one. The value says what is judged.
            typing: Typing,
            /// Why the case is known to fail. Its failure then leaves the exit status 0, and a pass makes it 1.
            known_failure: String,
            /// Why the case is not run.
            skip: String,
            /// Up to 100 more tries for a case that fails. One that passes on a later try is reported as flaky.
            #[schemars(with = "Option<u8>", range(max = 100))]
            retries: Spanned<i64>,
            /// Arguments for the validator, such as the smaller limits of a group.
            validator_args: Words,
            /// Advice that is shown when the case fails.
            hint: String,
        }
    };
    (@with [$(#[$about:meta])*] $name:ident [$($own:tt)*] $($(#[$meta:meta])* $key:ident: $type:ty,)*) => {
        table_with_settings! {
            $(#[$about])* $name { $($own)* $($(#[$meta])* $key: Option<$type>,)* }
        }

        impl $name {
            /// Gives `case` each of these keys that it does not have yet.
            pub(super) fn fill_unset(&self, case: &mut CaseTable) {
                $(if case.$key.is_none() {
                    case.$key.clone_from(&self.$key);
                })*
            }

            /// The keys of a case that this table sets.
            #[allow(dead_code, reason = "a `CaseTable` is its own keys")]
            pub fn case_keys(&self) -> CaseTable {
                let mut keys = CaseTable::default();
                self.fill_unset(&mut keys);
                keys
            }
        }
    };
}
pub(super) use table_with_case_keys;

table_with_case_keys! {
    /// The settings of one case, or of those that a pattern matches.
    #[schemars(title = "NAME.toml")]
    CaseTable {
        /// The input itself, in place of a file.
        input: Option<String>,
        /// The expected output itself, in place of a file.
        output: Option<String>,
        /// What the case tests, shown beside its name.
        title: Option<String>,
        /// The case's own points, out of its group's or its problem's.
        points: Option<Amount>,
        /// Whether students see only its number and verdict. By default its group decides.
        hidden: Option<bool>,
        /// "FILE:LINE" of `command` or `shell`, and of `cwd`, for errors that only a run finds.
        #[serde(skip)]
        command_location: String,
        #[serde(skip)]
        cwd_location: String,
    }
}

/// Each pattern is tried on every line of the input, and its first group is the value.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as { stdout = '// expect: (.*)' }")]
pub struct InlineTable {
    /// Finds each line of the expected output.
    pub stdout: Option<LineRegex>,
    /// Finds each line of the expected standard error.
    pub stderr: Option<LineRegex>,
    /// Finds the arguments.
    pub args: Option<LineRegex>,
    /// Finds the command. Several lines are joined by &&.
    pub shell: Option<LineRegex>,
    /// Finds the expected exit status.
    pub exit: Option<LineRegex>,
    /// Pairs of a pattern and an exit status. The first pattern that matches any line decides.
    pub exit_if: Vec<(LineRegex, ExitRule)>,
    /// Texts to replace in the arguments and the command, such as { "%s" = "{input}" }.
    pub replace: BTreeMap<String, String>,
}

impl CaseTable {
    pub fn has_command(&self) -> bool {
        self.command.is_some() || self.shell.is_some()
    }

    /// Whether a key says what standard output is judged against.
    pub fn names_stdout(&self) -> bool {
        self.stdout.is_some() || self.expected.is_some() || self.output.is_some()
    }

    pub fn names_stderr(&self) -> bool {
        self.stderr.is_some() || self.expected_stderr.is_some()
    }

    /// Takes each key that is not set here from a wider level. `Settings::over` does the same for
    /// the settings.
    pub fn inherit(&mut self, wider: &Self) {
        // Keys that answer the same question replace each other.
        let has_command = self.has_command();
        let (names_stdout, names_stderr) = (self.names_stdout(), self.names_stderr());
        let own =
            (self.command.clone(), self.shell.clone(), self.stdout.clone(), self.stderr.clone());
        if self.cwd.is_none() {
            self.cwd_location.clone_from(&wider.cwd_location);
        }
        wider.fill_unset(self);
        if has_command {
            (self.command, self.shell) = (own.0, own.1);
        } else {
            self.command_location.clone_from(&wider.command_location);
        }
        if names_stdout {
            self.stdout = own.2;
        } else {
            self.output.clone_from(&wider.output);
        }
        if names_stderr {
            self.stderr = own.3;
        }
        for (name, value) in wider.env.iter().flatten() {
            self.env.get_or_insert_default().entry(name.clone()).or_insert_with(|| value.clone());
        }
        // An empty value takes a wider level's back.
        for reason in [&mut self.skip, &mut self.known_failure] {
            reason.take_if(|reason| reason.is_empty());
        }
        self.extract.take_if(|extract| extract.regex(false).as_str().is_empty());
        self.input = self.input.take().or_else(|| wider.input.clone());
        self.title = self.title.take().or_else(|| wider.title.clone());
        (self.points, self.hidden) = (self.points.or(wider.points), self.hidden.or(wider.hidden));
    }

    /// What is wrong that no single key can show, and where in the text of its `file`.
    pub(super) fn fault(&self, file: &str) -> Option<(Range<usize>, String)> {
        fn find<T>(
            key: &Option<Spanned<T>>,
            fault: impl Fn(&T) -> Option<String>,
        ) -> Option<(Range<usize>, String)> {
            key.as_ref().and_then(|key| Some((key.span(), fault(key.get_ref())?)))
        }
        let misspelt = |text: &String| Placeholder::check_spelling(text).err();
        let is_fresh = |path: &PathTemplate| Placeholder::Tmp.is_in(&path.0);
        let in_tmp = || "{tmp} is empty at the start, so no case file can be in it".to_owned();
        let files = |paths: &OneOrMore<PathTemplate>| paths.0.iter().any(is_fresh).then(in_tmp);
        let faults = [
            find(&self.command, |words| match words.0.as_slice() {
                _ if self.shell.is_some() => Some("give `command` or `shell`, not both".to_owned()),
                [] => Some("the command is empty; write it like \"./tool {input}\"".to_owned()),
                words => words.iter().find_map(misspelt),
            }),
            self.command.as_ref().and_then(|command| {
                let operator = shell_operator(command.get_ref(), &file[command.span()])?;
                let cause =
                    format!("no shell runs `command`, so its {operator} would be an argument");
                Some((command.span(), cause + "; call the key `shell`, or quote the word"))
            }),
            find(&self.shell, |line| match line.trim() {
                "" => Some("the line is empty; write it like \"./tool {input} | sort\"".to_owned()),
                _ => misspelt(line),
            }),
            find(&self.cwd, |path| {
                (is_fresh(path) && path.0 != "{tmp}")
                    .then(|| "{tmp} has no folders at the start; write just {tmp}".to_owned())
            }),
            find(&self.stdin, |path| is_fresh(path).then(in_tmp)),
            find(&self.expected, files),
            find(&self.expected, |_| {
                (self.stdout.is_some() || self.output.is_some())
                    .then(|| "give only one of `expected`, `stdout` and `output`".to_owned())
            }),
            find(&self.expected_stderr, files),
            find(&self.expected_stderr, |_| {
                self.stderr.as_ref().map(|_| "give `expected_stderr` or `stderr`, not both".into())
            }),
            find(&self.inline, InlineTable::fault),
            find(&self.retries, |retries| {
                (!(0..=MAX_RETRIES.into()).contains(retries))
                    .then(|| format!("`retries` is a whole number from 0 to {MAX_RETRIES}"))
            }),
        ];
        faults.into_iter().flatten().next()
    }
}

/// A bare word such as `|` in a command that is `written` as one string.
fn shell_operator(command: &Words, written: &str) -> Option<&'static str> {
    let is_used = |operator: &&str| {
        command.0.iter().any(|word| word == operator)
            && written.trim_matches(['"', '\'']).split(' ').any(|word| word == *operator)
    };
    ["|", ">", "<", "2>&1", "&&", "||"]
        .into_iter()
        .find(is_used)
        .filter(|_| !written.starts_with('['))
}

impl InlineTable {
    fn fault(&self) -> Option<String> {
        let mut all = [&self.stdout, &self.stderr, &self.args, &self.shell, &self.exit].into_iter();
        if self.replace.contains_key("") {
            return Some("`replace` cannot replace the empty text".to_owned());
        }
        let LineRegex(bare) =
            all.find_map(|one| one.as_ref().filter(|it| it.0.captures_len() < 2))?;
        Some(format!(
            "`{bare}` has no group; put the value in parentheses, as in '// expect: (.*)'"
        ))
    }
}
