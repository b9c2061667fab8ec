//! The built-in problems, one folder each. Nothing here depends on the rest of the grader.

mod arguments;
mod cuts;
mod input;
mod layout;
mod random;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use arguments::ArgumentError;
pub use input::{InputError, MAX_INPUT_BYTES};

/// Inputs that are made only when asked for.
pub type Variants = Box<dyn Iterator<Item = Vec<u8>>>;

/// A problem whose reference solution is part of the grader.
#[derive(Debug)]
pub struct Builtin {
    /// The name used in `grader solve ID` and `reference = "builtin:ID"`.
    pub id: &'static str,
    /// Turns a whole input into the whole expected output.
    pub solve: fn(&[u8]) -> Result<Vec<u8>, InputError>,
    /// Accepts only an input that keeps every rule and is laid out exactly as specified.
    pub validate: fn(&[u8]) -> Result<(), InputError>,
    /// Makes a valid input from `key=value` arguments and a seed, the same in every release.
    pub generate: fn(&[String], u64) -> Result<Vec<u8>, ArgumentError>,
    /// The valid, simpler and no longer variants of a valid input, boldest first, less the first
    /// so many, which cost next to nothing. There are none if the input cannot be parsed.
    pub shrink: fn(&[u8], usize) -> Variants,
    keys: &'static [arguments::Key],
}

impl Builtin {
    /// The generator's keys, each with its widest range.
    pub fn generator_keys(&self) -> String {
        arguments::describe(self.keys)
    }
}

macro_rules! register {
    ($($id:literal => $module:ident,)+) => {
        $(mod $module;)+

        /// Every built-in problem.
        pub const ALL: &[Builtin] = &[$(Builtin {
            id: $id,
            solve: $module::solve,
            validate: $module::validate,
            generate: $module::generate,
            shrink: $module::shrink,
            keys: &$module::KEYS,
        }),+];
    };
}

register! {
    "gold-miner" => gold_miner,
    "minions" => minions,
}

/// The built-in problem with exactly this id.
pub fn find(id: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.id == id)
}
