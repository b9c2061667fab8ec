//! The settings that flags, problems and `[defaults]` share, and how they outrank each other.

use std::time::Duration;

use serde::Deserialize;

use super::units::{Size, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CompareMode {
    /// Byte for byte
    #[default]
    Exact,
}

/// Declares a table that has the shared keys as well as its own. serde's `flatten` would lose both
/// the check for unknown keys and their line numbers.
macro_rules! table_with_settings {
    ($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $key:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(deny_unknown_fields, default, expecting = "a table")]
        pub struct $name {
            $($(#[$meta])* pub $key: $type,)*
            pub time: Option<Time>,
            pub memory: Option<Size>,
            pub output_limit: Option<Size>,
            pub compare: Option<CompareMode>,
        }

        impl $name {
            /// This table's settings, with the gaps filled from a weaker one.
            pub fn over(&self, weaker: &Settings) -> Settings {
                Settings {
                    time: self.time.or(weaker.time),
                    memory: self.memory.or(weaker.memory),
                    output_limit: self.output_limit.or(weaker.output_limit),
                    compare: self.compare.or(weaker.compare),
                }
            }
        }
    };
}
pub(super) use table_with_settings;

table_with_settings! {
    /// What one source says. Any part may be left open.
    Settings {}
}

/// How a case is judged, with nothing left open. A language's allowance comes on top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    pub time: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub compare: CompareMode,
}

impl Settings {
    pub fn rules(&self) -> Rules {
        Rules {
            time: self.time.map_or(Duration::from_secs(2), |time| time.0),
            memory_bytes: self.memory.map_or(256 << 20, |size| size.0),
            output_bytes: self.output_limit.map_or(64 << 20, |size| size.0),
            compare: self.compare.unwrap_or_default(),
        }
    }
}
