//! Parses an input, and enforces every bound.

use super::super::input::{self, InputError, InputLine, Strictness};
use super::game::{
    Action, EMPTY_SYMBOL, MAX_ACTIONS, MAX_BUTTONS, MAX_SIDE, MapCell, MinerGame, Object,
};

pub fn game(input: &[u8], strictness: Strictness) -> Result<MinerGame, InputError> {
    input::read(input, strictness, |reader| {
        let (columns, row_count, action_count) = reader.line(|line| {
            Ok((
                line.integer("the number of columns R", 1..=MAX_SIDE)?,
                line.integer("the number of rows L", 1..=MAX_SIDE)?,
                line.integer("the number of actions N", 0..=MAX_ACTIONS)?,
            ))
        })?;
        let mut counts = ObjectCounts::default();
        let rows = (0..row_count)
            .map(|_| reader.line(|line| row(line, columns, &mut counts)))
            .collect::<Result<_, _>>()?;
        let actions = (0..action_count).map(|_| reader.line(action)).collect::<Result<_, _>>()?;
        Ok(MinerGame { columns, rows, actions })
    })
}

fn row(
    line: &mut InputLine,
    columns: usize,
    counts: &mut ObjectCounts,
) -> Result<Vec<MapCell>, InputError> {
    (1..=columns)
        .map(|column| {
            let cell = line.token(
                format_args!("map symbol {column} of {columns} (D, G, S, X, C, P, V or _)"),
                cell,
            )?;
            counts.count(cell, line)?;
            Ok(cell)
        })
        .collect()
}

fn cell(token: &str) -> Option<MapCell> {
    match *token.as_bytes() {
        [EMPTY_SYMBOL] => Some(None),
        [symbol] => Object::ALL.into_iter().find(|object| object.symbol() == symbol).map(Some),
        _ => None,
    }
}

fn action(line: &mut InputLine) -> Result<Action, InputError> {
    let is_dig = line.token("an action (DIG or USE)", |word| match word {
        "DIG" => Some(true),
        "USE" => Some(false),
        _ => None,
    })?;
    if is_dig {
        let row = line.integer("the row to dig", i32::MIN..=i32::MAX)?;
        Ok(Action::Dig { row })
    } else {
        Ok(Action::Use)
    }
}

/// Counts the objects whose number on a map is limited.
#[derive(Default)]
struct ObjectCounts {
    coins: usize,
    viruses: usize,
    buttons: usize,
}

impl ObjectCounts {
    fn count(&mut self, cell: MapCell, line: &InputLine) -> Result<(), InputError> {
        let (seen, limit, name) = match cell {
            Some(Object::Coin) => (&mut self.coins, 1, "coin (C)"),
            Some(Object::Virus) => (&mut self.viruses, 1, "virus (V)"),
            Some(Object::Button) => (&mut self.buttons, MAX_BUTTONS, "buttons (X)"),
            _ => return Ok(()),
        };
        *seen += 1;
        if *seen > limit {
            return Err(line.error(format_args!("at most {limit} {name} on the map"), seen));
        }
        Ok(())
    }
}
