//! The built-in problems, one folder each. Nothing here depends on the rest of the grader.

mod arguments;
mod input;
mod layout;
mod random;
mod shrinking;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use arguments::ArgumentError;
pub use input::{InputError, MAX_INPUT_BYTES};
pub use shrinking::Variants;

/// A problem whose reference solution is part of the grader.
#[derive(Debug)]
pub struct Builtin {
    /// The name used in `grader solve ID` and `reference = "builtin:ID"`.
    pub id: &'static str,
    /// Turns a whole input into the whole expected output.
    pub solve: fn(&[u8]) -> Result<Vec<u8>, InputError>,
    /// Accepts only an input that follows every rule and is laid out exactly as specified.
    pub validate: fn(&[u8]) -> Result<(), InputError>,
    /// Makes a valid input from `key=value` arguments and a seed, the same in every release.
    pub generate: fn(&[String], u64) -> Result<Vec<u8>, ArgumentError>,
    /// Simpler versions of an input, each valid and no longer than it, with the biggest cuts first.
    /// The second argument skips that many, without building them. An input that cannot be parsed
    /// has none.
    pub shrink: fn(&[u8], usize) -> Variants,
    keys: &'static [arguments::GeneratorKey],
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
