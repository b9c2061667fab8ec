//! The settings that flags, cases, problems and `[defaults]` share, and how they outrank each other.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Amount, CompareMode, Comparison, FileName, RunSettings, Size, Time};

/// Declares a table that has the shared keys as well as its own. serde's `flatten` would lose both
/// the check for unknown keys and their line numbers.
macro_rules! table_with_settings {
    ($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $key:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        $(#[$about])*
        #[serde(deny_unknown_fields, default, expecting = "a table")]
        pub struct $name {
            $($(#[$meta])* pub $key: $type,)*
            /// CPU time for each case, 2s by default. A wall-clock limit of 3 x time + 1s backs it up.
            pub time: Option<Time>,
            /// Resident memory for each case, 256MiB by default.
            pub memory: Option<Size>,
            /// How much a program may print, 64MiB by default.
            pub output_limit: Option<Size>,
            /// How output is compared, byte for byte by default.
            pub compare: Option<CompareMode>,
            /// Whether to forgive the case of ASCII letters.
            pub ignore_case: Option<bool>,
            /// Accepts a number within this absolute or relative error, and implies `tokens`.
            pub tolerance: Option<Amount>,
            /// Accepts a number within this absolute error.
            pub absolute_tolerance: Option<Amount>,
            /// Accepts a number within this error, relative to the expected one.
            pub relative_tolerance: Option<Amount>,
            /// The file in the working folder that gets the input.
            pub input_file: Option<FileName>,
            /// The file in the working folder that is judged in place of standard output.
            pub output_file: Option<FileName>,
        }
    };
}
pub(super) use table_with_settings;

/// Takes the shared keys out of such a table.
macro_rules! settings_of {
    ($table:expr) => {
        Settings {
            time: $table.time,
            memory: $table.memory,
            output_limit: $table.output_limit,
            compare: $table.compare,
            ignore_case: $table.ignore_case,
            tolerance: $table.tolerance,
            absolute_tolerance: $table.absolute_tolerance,
            relative_tolerance: $table.relative_tolerance,
            input_file: $table.input_file.clone(),
            output_file: $table.output_file.clone(),
            exact_spacing: false,
        }
    };
}
pub(super) use settings_of;

table_with_settings! {
    /// The settings of one level, such as the flags or one problem. Any of them may be unset.
    #[derive(Serialize)]
    Settings {
        /// Tokens with the very same white space between them, which Kattis packages can ask for.
        #[serde(skip)]
        exact_spacing: bool,
    }
}

impl Settings {
    fn has_tolerance(&self) -> bool {
        self.tolerance.or(self.absolute_tolerance).or(self.relative_tolerance).is_some()
    }

    /// The mode that this source names or implies. Such a source also outranks a weaker one's checker.
    pub fn mode(&self) -> Option<CompareMode> {
        self.compare.or(self.has_tolerance().then_some(CompareMode::Tokens))
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.has_tolerance() && self.mode() != Some(CompareMode::Tokens) {
            return Err("a tolerance compares tokens; drop it, or drop `compare`");
        }
        Ok(())
    }

    /// These settings, with the gaps filled from weaker ones.
    pub fn over(&self, weaker: &Self) -> Self {
        // Tolerances go together, since a weaker one that stayed would let more through.
        let tolerant = if self.has_tolerance()
            || self.mode().is_some_and(|mode| mode != CompareMode::Tokens)
        {
            self
        } else {
            weaker
        };
        let is_exact = self.compare == Some(CompareMode::Exact);
        Self {
            time: self.time.or(weaker.time),
            memory: self.memory.or(weaker.memory),
            output_limit: self.output_limit.or(weaker.output_limit),
            compare: self.mode().or(weaker.mode()),
            ignore_case: self.ignore_case.or(weaker.ignore_case.filter(|_| !is_exact)),
            tolerance: tolerant.tolerance,
            absolute_tolerance: tolerant.absolute_tolerance,
            relative_tolerance: tolerant.relative_tolerance,
            input_file: self.input_file.clone().or_else(|| weaker.input_file.clone()),
            output_file: self.output_file.clone().or_else(|| weaker.output_file.clone()),
            exact_spacing: self.exact_spacing || (weaker.exact_spacing && self.compare.is_none()),
        }
    }

    pub fn resolve(&self) -> RunSettings {
        RunSettings {
            time: self.time.map_or(Duration::from_secs(2), |time| time.0),
            memory_bytes: self.memory.map_or(256 << 20, |size| size.0),
            output_bytes: self.output_limit.map_or(64 << 20, |size| size.0),
            comparison: Comparison {
                mode: self.mode().unwrap_or_default(),
                ignore_case: self.ignore_case.unwrap_or(false),
                absolute_tolerance: self
                    .absolute_tolerance
                    .or(self.tolerance)
                    .map(|amount| amount.0),
                relative_tolerance: self
                    .relative_tolerance
                    .or(self.tolerance)
                    .map(|amount| amount.0),
                exact_spacing: self.exact_spacing,
            },
            input_file: self.input_file.clone().map(|name| name.0),
            output_file: self.output_file.clone().map(|name| name.0),
        }
    }
}
