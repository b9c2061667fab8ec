//! [`Game`]s back to their input, in the validator's layout.

use super::{Departure, Game};

pub fn input(games: &[Game]) -> Vec<u8> {
    let mut input = format!("{}\n", games.len());
    for Game { columns, awake, minutes, departures } in games {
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
