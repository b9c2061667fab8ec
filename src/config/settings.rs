//! The settings that flags, cases, problems and `[defaults]` share, and which level wins.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Amount, CompareMode, Comparison, FileName, RunSettings, Size, Time};

const OUTPUT_LIMIT: Size = Size(64 << 20);
/// The default for an output that has to be held in memory, such as one that is scrubbed.
pub const HELD_OUTPUT_LIMIT: Size = Size(16 << 20);

/// Declares a table with its own keys plus the shared settings. serde's `flatten` would lose the
/// check for unknown keys, and their line numbers.
macro_rules! table_with_settings {
    ($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $key:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        $(#[$about])*
        #[serde(deny_unknown_fields, default, expecting = "a table")]
        pub struct $name {
            $($(#[$meta])* pub $key: $type,)*
            /// The CPU time for each case, from 1ms to 24h. The default is 2s. A bare number counts seconds.
            pub time: Option<Time>,
            /// The memory for each case, 256MiB by default. It is resident memory, and also the most that the stack may grow to.
            pub memory: Option<Size>,
            /// How much a program may print. The default is 64MiB, or 16MiB for a comparison that holds the output in memory.
            pub output_limit: Option<Size>,
            /// How output is compared. The default is `exact`.
            pub compare: Option<CompareMode>,
            /// Ignores the case of ASCII letters.
            pub ignore_case: Option<bool>,
            /// Accepts a number within this absolute or relative error. It turns on `tokens`, unless `json` or `numbers` is chosen.
            pub tolerance: Option<Amount>,
            /// Accepts a number within this absolute error.
            pub absolute_tolerance: Option<Amount>,
            /// Accepts a number within this error, relative to the expected one.
            pub relative_tolerance: Option<Amount>,
            /// The program finds its input in this file, in its working folder.
            pub input_file: Option<FileName>,
            /// The program writes its output to this file, which is judged in place of standard output.
            pub output_file: Option<FileName>,
        }

        impl $name {
            /// The shared settings alone.
            #[allow(dead_code, reason = "`Settings` itself is such a table")]
            pub fn settings(&self) -> Settings {
                Settings {
                    time: self.time,
                    memory: self.memory,
                    output_limit: self.output_limit,
                    compare: self.compare,
                    ignore_case: self.ignore_case,
                    tolerance: self.tolerance,
                    absolute_tolerance: self.absolute_tolerance,
                    relative_tolerance: self.relative_tolerance,
                    input_file: self.input_file.clone(),
                    output_file: self.output_file.clone(),
                    ..Settings::default()
                }
            }
        }
    };
}
pub(super) use table_with_settings;

table_with_settings! {
    /// The settings of one level, such as the flags or one problem. Any of them may be unset.
    #[derive(Serialize)]
    Settings {
        /// Tokens with the very same white space between them, which Kattis packages can ask for.
        #[serde(skip)]
        exact_spacing: bool,
        /// No language's `time_factor` stretches `time`, as is so for a package's limit.
        #[serde(skip)]
        exact_time: bool,
        /// `output_limit` covers standard output and error together, as in a 2025-09 package.
        #[serde(skip)]
        counts_stderr: bool,
    }
}

impl Settings {
    pub fn is_unset(&self) -> bool {
        toml::Table::try_from(self).is_ok_and(|keys| keys.is_empty())
    }

    fn has_tolerance(&self) -> bool {
        self.tolerance.or(self.absolute_tolerance).or(self.relative_tolerance).is_some()
    }

    /// The comparison that this level names or implies. Setting one also turns off a checker that a
    /// lower level set.
    pub fn mode(&self) -> Option<CompareMode> {
        self.compare.or(self.has_tolerance().then_some(CompareMode::Tokens))
    }

    fn rules_out_tolerance(&self) -> bool {
        self.compare.is_some_and(|mode| mode != CompareMode::Tokens && !mode.finds_numbers())
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.has_tolerance() && self.rules_out_tolerance() {
            return Err("a tolerance compares tokens; drop it, or drop `compare`");
        }
        Ok(())
    }

    /// These settings, with the unset ones taken from a lower level: `flags.over(&problem)`.
    pub fn over(&self, lower: &Self) -> Self {
        // All tolerances come from one level. Otherwise a loose one in `grader.toml` would still
        // accept what a strict one on the command line rejects.
        let has_own_tolerances = self.has_tolerance() || self.rules_out_tolerance();
        let tolerances = if has_own_tolerances { self } else { lower };
        let numeric = lower.compare.filter(|mode| mode.finds_numbers());
        let is_exact = self.compare == Some(CompareMode::Exact);
        Self {
            time: self.time.or(lower.time),
            memory: self.memory.or(lower.memory),
            output_limit: self.output_limit.or(lower.output_limit),
            compare: self.compare.or(numeric).or(self.mode()).or(lower.mode()),
            ignore_case: self.ignore_case.or(lower.ignore_case.filter(|_| !is_exact)),
            tolerance: tolerances.tolerance,
            absolute_tolerance: tolerances.absolute_tolerance,
            relative_tolerance: tolerances.relative_tolerance,
            input_file: self.input_file.clone().or_else(|| lower.input_file.clone()),
            output_file: self.output_file.clone().or_else(|| lower.output_file.clone()),
            exact_spacing: self.exact_spacing || (lower.exact_spacing && self.compare.is_none()),
            exact_time: if self.time.is_some() { self } else { lower }.exact_time,
            counts_stderr: if self.output_limit.is_some() { self } else { lower }.counts_stderr,
        }
    }

    pub fn resolve(&self) -> RunSettings {
        let or_general = |own: Option<Amount>| own.or(self.tolerance).map(|amount| amount.0);
        let mode = self.mode().unwrap_or_default();
        let usual_limit = if mode.holds_output() { HELD_OUTPUT_LIMIT } else { OUTPUT_LIMIT };
        RunSettings {
            time: self.time.map_or(Duration::from_secs(2), |time| time.0),
            memory_bytes: self.memory.map_or(256 << 20, |size| size.0),
            output_bytes: self.output_limit.unwrap_or(usual_limit).0,
            comparison: Comparison {
                mode,
                ignore_case: self.ignore_case.unwrap_or(false),
                absolute_tolerance: or_general(self.absolute_tolerance),
                relative_tolerance: or_general(self.relative_tolerance),
                exact_spacing: self.exact_spacing,
            },
            input_file: self.input_file.clone().map(|name| name.0),
            output_file: self.output_file.clone().map(|name| name.0),
            exact_time: self.exact_time,
            counts_stderr: self.counts_stderr,
        }
    }
}
