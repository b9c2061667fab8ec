//! Random games. Any change here changes the cases that users have generated.

use super::super::arguments::{self, ArgumentError, GeneratorKey, SizeRanges};
use super::super::random::Random;
use super::game::{Action, MAX_ACTIONS, MAX_BUTTONS, MAX_SIDE, MapCell, MinerGame, Object};
use super::render;

pub const KEYS: [GeneratorKey; 6] = [
    GeneratorKey { name: "columns", bounds: 1..=MAX_SIDE },
    GeneratorKey { name: "rows", bounds: 1..=MAX_SIDE },
    GeneratorKey { name: "actions", bounds: 0..=MAX_ACTIONS },
    GeneratorKey { name: "coins", bounds: 0..=1 },
    GeneratorKey { name: "viruses", bounds: 0..=1 },
    GeneratorKey { name: "buttons", bounds: 0..=MAX_BUTTONS },
];

/// Size ranges, weighted out of 1000. The rare ones reach one or two bounds but stay quick to run.
const SIZES: [(usize, SizeRanges<6>); 9] = [
    (200, [1..=3, 1..=2, 0..=5, 0..=1, 0..=1, 0..=1]),
    (300, [3..=7, 1..=1, 2..=9, 0..=1, 0..=1, 0..=1]),
    (280, [2..=5, 2..=3, 4..=14, 0..=1, 0..=1, 0..=2]),
    (160, [3..=10, 1..=5, 10..=40, 0..=1, 0..=1, 0..=5]),
    (45, [5..=40, 2..=30, 50..=400, 0..=1, 0..=1, 0..=40]),
    (5, [1000..=1000, 1..=2, 1000..=3000, 0..=1, 0..=0, 0..=20]),
    (5, [1..=3, 1000..=1000, 1000..=3000, 0..=1, 0..=0, 0..=5]),
    (4, [500..=1000, 2..=2, 3000..=5000, 0..=1, 0..=0, 1000..=1000]),
    (1, [100..=200, 100..=200, 100_000..=100_000, 0..=1, 0..=0, 0..=100]),
];

pub fn generate(arguments: &[String], seed: u64) -> Result<Vec<u8>, ArgumentError> {
    let random = &mut Random::new(seed);
    let [columns, rows, action_count, coins, viruses, buttons] =
        arguments::size_ranges(arguments, &KEYS, &SIZES, random)?.map(|range| random.within(range));

    let mut cells = common_cells(columns * rows, random);
    let limited = [(Object::Coin, coins), (Object::Virus, viruses), (Object::Button, buttons)];
    let limited = limited.into_iter().flat_map(|(object, count)| vec![object; count]);
    for (place, object) in
        random.distinct(coins + viruses + buttons, cells.len()).into_iter().zip(limited)
    {
        cells[place] = Some(object);
    }
    Ok(render::input(&MinerGame {
        columns,
        rows: cells.chunks(columns).map(<[MapCell]>::to_vec).collect(),
        actions: actions(action_count, rows, random),
    }))
}

/// Each map gets its own mix of objects: with a few frequent kinds, they interact more often.
fn common_cells(count: usize, random: &mut Random) -> Vec<MapCell> {
    let mix = [
        (random.pick(&[1, 2, 4]), Some(Object::Gold)),
        (random.pick(&[0, 1, 3]), Some(Object::Diamond)),
        (random.pick(&[0, 2, 4]), Some(Object::Shovel)),
        (random.pick(&[0, 1, 3]), Some(Object::Pig)),
        (random.pick(&[0, 0, 2]), None),
    ];
    (0..count).map(|_| *random.weighted(&mix)).collect()
}

fn actions(count: usize, rows: usize, random: &mut Random) -> Vec<Action> {
    let use_percent = random.pick(&[10, 30, 30, 50]);
    let outside_percent = random.pick(&[0, 0, 5, 25]);
    let same_row_percent = random.pick(&[0, 0, 50, 90]);
    let below_the_map = rows as i32;
    let outside_rows =
        [-1, -1, below_the_map, below_the_map, below_the_map + 1, i32::MIN, i32::MAX];

    let mut row = random.below(rows);
    let action = |_| {
        if random.chance(use_percent) {
            return Action::Use;
        }
        if random.chance(outside_percent) {
            return Action::Dig { row: random.pick(&outside_rows) };
        }
        if !random.chance(same_row_percent) {
            row = random.below(rows);
        }
        Action::Dig { row: row as i32 }
    };
    (0..count).map(action).collect()
}
