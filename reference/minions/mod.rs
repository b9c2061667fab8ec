//! YY's Minions. The rules are in this folder's `README.md`.

mod generate;
mod parse;
mod render;
mod shrink;
mod simulate;
#[cfg(test)]
mod tests;

pub use self::generate::{KEYS, generate};
pub use self::shrink::shrink;
use super::input::{InputError, Mode};

pub fn solve(input: &[u8]) -> Result<Vec<u8>, InputError> {
    let mut output = Vec::new();
    for game in parse::games(input, Mode::Lenient)? {
        simulate::play(&game, &mut output);
    }
    Ok(output)
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse::games(input, Mode::Strict).map(drop)
}

const MAX_GAMES: usize = 100;
const MAX_MINUTES: usize = 1000;

/// The most rows or columns that a grid may have.
const MAX_SIDE: usize = 50;

/// One bit a minion, with the leftmost column in the lowest bit.
type Row = u64;

const _: () = assert!(MAX_SIDE < Row::BITS as usize);

#[derive(Debug, Clone)]
struct Game {
    columns: usize,
    awake: Vec<Row>,
    minutes: usize,
    /// In the order of the input.
    departures: Vec<Departure>,
}

/// A minion that leaves at the end of `minute`. Its `row` and `column` count from 0.
#[derive(Debug, Clone, Copy)]
struct Departure {
    minute: usize,
    row: usize,
    column: usize,
}
