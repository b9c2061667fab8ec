//! Random games. Any change here changes the cases that users have generated.

use super::super::arguments::{self, ArgumentError, GeneratorKey, SizeRanges};
use super::super::random::Random;
use super::game::{BitRow, Departure, MAX_GAMES, MAX_MINUTES, MAX_SIDE, MinionsGame};
use super::render;

pub const KEYS: [GeneratorKey; 6] = [
    GeneratorKey { name: "games", bounds: 1..=MAX_GAMES },
    GeneratorKey { name: "rows", bounds: 1..=MAX_SIDE },
    GeneratorKey { name: "columns", bounds: 1..=MAX_SIDE },
    GeneratorKey { name: "minutes", bounds: 1..=MAX_MINUTES },
    GeneratorKey { name: "leavers", bounds: 1..=MAX_SIDE * MAX_SIDE },
    GeneratorKey { name: "awake", bounds: 0..=100 },
];

/// Size ranges, weighted out of 1000. None reaches all the bounds at once, since a simple, correct
/// solution would then exceed the time limit.
const SIZES: [(usize, SizeRanges<6>); 9] = [
    (250, [1..=1, 1..=3, 1..=4, 1..=3, 1..=2, 30..=90]),
    (300, [1..=1, 2..=4, 2..=5, 1..=4, 1..=3, 30..=70]),
    (230, [2..=3, 1..=4, 1..=4, 1..=3, 1..=3, 30..=80]),
    (150, [1..=3, 3..=8, 3..=8, 2..=12, 1..=8, 25..=55]),
    (50, [1..=4, 5..=20, 5..=20, 5..=60, 1..=40, 20..=50]),
    (8, [1..=2, 50..=50, 50..=50, 1..=20, 1..=100, 20..=50]),
    (6, [1..=2, 5..=16, 5..=16, 999..=1000, 1..=5, 25..=50]),
    (4, [100..=100, 1..=6, 1..=6, 1..=6, 1..=4, 20..=80]),
    (2, [1..=1, 50..=50, 50..=50, 1000..=1000, 2500..=2500, 25..=50]),
];

pub fn generate(arguments: &[String], seed: u64) -> Result<Vec<u8>, ArgumentError> {
    let random = &mut Random::new(seed);
    let [count, each_game @ ..] = arguments::size_ranges(arguments, &KEYS, &SIZES, random)?;
    let games: Vec<MinionsGame> =
        (0..random.within(count)).map(|_| game(&each_game, random)).collect();
    Ok(render::input(&games))
}

fn game(size_ranges: &SizeRanges<5>, random: &mut Random) -> MinionsGame {
    let [rows, columns, minutes, leavers, awake_percent] =
        size_ranges.clone().map(|range| random.within(range));
    let row = |_| {
        (0..columns).fold(0, |row: BitRow, _| row << 1 | BitRow::from(random.chance(awake_percent)))
    };
    let awake = (0..rows).map(row).collect();
    let cells = random.distinct(leavers, rows * columns);
    let departure = |cell| Departure {
        minute: random.within(1..=minutes),
        row: cell / columns,
        column: cell % columns,
    };
    MinionsGame { columns, awake, minutes, departures: cells.into_iter().map(departure).collect() }
}
