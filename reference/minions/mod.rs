//! YY's Minions. The rules are in this folder's `README.md`.

mod game;
mod generate;
mod parse;
mod render;
mod shrink;
mod simulate;
#[cfg(test)]
mod tests;

pub use self::generate::{KEYS, generate};
pub use self::shrink::shrink;
use super::input::{InputError, Strictness};

pub fn solve(input: &[u8]) -> Result<Vec<u8>, InputError> {
    let mut output = Vec::new();
    for game in parse::games(input, Strictness::Lenient)? {
        simulate::play(&game, &mut output);
    }
    Ok(output)
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse::games(input, Strictness::Strict).map(drop)
}
