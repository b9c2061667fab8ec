//! Gold Miner (Hacked). The rules are in this folder's `README.md`.

mod parse;
mod simulate;
#[cfg(test)]
mod tests;

use super::InputError;

pub fn solve(input: &[u8]) -> Result<Vec<u8>, InputError> {
    parse::game(input).map(|game| simulate::play(&game))
}

/// One whole input.
#[derive(Debug)]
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
