//! Writes games as an input that the validator accepts.

use super::game::{Departure, MinionsGame};

pub fn input(games: &[MinionsGame]) -> Vec<u8> {
    let mut input = format!("{}\n", games.len());
    for MinionsGame { columns, awake, minutes, departures } in games {
        input += &format!("{} {columns} {minutes} {}\n", awake.len(), departures.len());
        for row in awake {
            input
                .extend((0..*columns).map(|column| if row >> column & 1 == 1 { '1' } else { '0' }));
            input.push('\n');
        }
        for Departure { minute, row, column } in departures {
            input += &format!("{minute} {} {}\n", row + 1, column + 1);
        }
    }
    input.into_bytes()
}
