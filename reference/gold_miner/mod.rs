//! Gold Miner (Hacked). The rules are in this folder's `README.md`.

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
    parse::game(input, Mode::Lenient).map(|game| simulate::play(&game))
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse::game(input, Mode::Strict).map(drop)
}

const MAX_SIDE: usize = 1000;
const MAX_ACTIONS: usize = 100_000;
const MAX_BUTTONS: usize = 1000;

/// One whole input.
#[derive(Debug, Clone)]
struct Game {
    columns: usize,
    /// Each row holds `columns` cells.
    rows: Vec<Vec<Cell>>,
    actions: Vec<Action>,
}

type Cell = Option<Object>;

const EMPTY_SYMBOL: u8 = b'_';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Object {
    Diamond = b'D',
    Gold = b'G',
    Shovel = b'S',
    Button = b'X',
    Coin = b'C',
    Pig = b'P',
    Virus = b'V',
}

impl Object {
    const ALL: [Self; 7] =
        [Self::Diamond, Self::Gold, Self::Shovel, Self::Button, Self::Coin, Self::Pig, Self::Virus];

    fn symbol(self) -> u8 {
        self as u8
    }
}

#[derive(Debug, Clone, Copy)]
enum Action {
    /// The row may lie outside the map.
    Dig {
        row: i32,
    },
    Use,
}
