//! An input as plain data, and the problem's bounds.

pub const MAX_GAMES: usize = 100;
pub const MAX_MINUTES: usize = 1000;

/// The most rows or columns that a grid may have.
pub const MAX_SIDE: usize = 50;

/// One bit per minion, with the leftmost column in the lowest bit.
pub type BitRow = u64;

const _: () = assert!(MAX_SIDE < BitRow::BITS as usize);

#[derive(Debug, Clone)]
pub struct MinionsGame {
    pub columns: usize,
    pub awake: Vec<BitRow>,
    pub minutes: usize,
    /// In the order of the input.
    pub departures: Vec<Departure>,
}

/// A minion that leaves at the end of `minute`. Its `row` and `column` count from 0.
#[derive(Debug, Clone, Copy)]
pub struct Departure {
    pub minute: usize,
    pub row: usize,
    pub column: usize,
}
