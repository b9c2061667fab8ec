//! Writes a game as an input that the validator accepts.

use super::game::{Action, EMPTY_SYMBOL, MinerGame, Object};

pub fn input(game: &MinerGame) -> Vec<u8> {
    let header = format!("{} {} {}\n", game.columns, game.rows.len(), game.actions.len());
    let mut input = header.into_bytes();
    for row in &game.rows {
        for cell in row {
            input.push(cell.map_or(EMPTY_SYMBOL, Object::symbol));
            input.push(b' ');
        }
        input.pop();
        input.push(b'\n');
    }
    for action in &game.actions {
        match action {
            Action::Dig { row } => input.extend_from_slice(format!("DIG {row}\n").as_bytes()),
            Action::Use => input.extend_from_slice(b"USE\n"),
        }
    }
    input
}
