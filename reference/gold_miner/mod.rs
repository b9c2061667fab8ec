//! Gold Miner (Hacked). The rules are in this folder's `README.md`.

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
    parse::game(input, Strictness::Lenient).map(|game| simulate::play(&game))
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse::game(input, Strictness::Strict).map(drop)
}
