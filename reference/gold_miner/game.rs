//! An input as plain data, and the problem's bounds.

pub const MAX_SIDE: usize = 1000;
pub const MAX_ACTIONS: usize = 100_000;
pub const MAX_BUTTONS: usize = 1000;

/// One whole input.
#[derive(Debug, Clone)]
pub struct MinerGame {
    pub columns: usize,
    /// Each row holds `columns` cells.
    pub rows: Vec<Vec<MapCell>>,
    pub actions: Vec<Action>,
}

pub type MapCell = Option<Object>;

pub const EMPTY_SYMBOL: u8 = b'_';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Object {
    Diamond = b'D',
    Gold = b'G',
    Shovel = b'S',
    Button = b'X',
    Coin = b'C',
    Pig = b'P',
    Virus = b'V',
}

impl Object {
    pub const ALL: [Self; 7] =
        [Self::Diamond, Self::Gold, Self::Shovel, Self::Button, Self::Coin, Self::Pig, Self::Virus];

    pub fn symbol(self) -> u8 {
        self as u8
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// The row may lie outside the map.
    Dig {
        row: i32,
    },
    Use,
}
