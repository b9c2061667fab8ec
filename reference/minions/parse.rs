//! Parses an input, and enforces every bound.

use super::super::input::{self, InputError, InputLine, InputReader, Strictness};
use super::game::{BitRow, Departure, MAX_GAMES, MAX_MINUTES, MAX_SIDE, MinionsGame};

pub fn games(input: &[u8], strictness: Strictness) -> Result<Vec<MinionsGame>, InputError> {
    input::read(input, strictness, |reader| {
        let count = reader.line(|line| line.integer("the number of games Q", 1..=MAX_GAMES))?;
        (0..count).map(|_| game(reader)).collect()
    })
}

fn game(reader: &mut InputReader) -> Result<MinionsGame, InputError> {
    let (rows, columns, minutes, departure_count) = reader.line(|line| {
        let rows = line.integer("the number of rows N", 1..=MAX_SIDE)?;
        let columns = line.integer("the number of columns M", 1..=MAX_SIDE)?;
        let minutes = line.integer("the number of minutes F", 1..=MAX_MINUTES)?;
        let count = line.integer("the number of leavers K", 1..=rows * columns)?;
        Ok((rows, columns, minutes, count))
    })?;
    let awake =
        (0..rows).map(|_| reader.line(|line| row(line, columns))).collect::<Result<_, _>>()?;

    let mut leaving = vec![false; rows * columns];
    let mut departure = |line: &mut InputLine| {
        let minute = line.integer("the minute T", 1..=minutes)?;
        let x = line.integer("the row X", 1..=rows)?;
        let y = line.integer("the column Y", 1..=columns)?;
        let (row, column) = (x - 1, y - 1);
        if std::mem::replace(&mut leaving[row * columns + column], true) {
            return Err(line.error(
                "a different cell for each leaver",
                format_args!("row {x}, column {y} again"),
            ));
        }
        Ok(Departure { minute, row, column })
    };
    let departures =
        (0..departure_count).map(|_| reader.line(&mut departure)).collect::<Result<_, _>>()?;
    Ok(MinionsGame { columns, awake, minutes, departures })
}

fn row(line: &mut InputLine, columns: usize) -> Result<BitRow, InputError> {
    line.token(format_args!("a row of length {columns} made of 0 and 1"), |token| {
        let is_row =
            token.len() == columns && token.bytes().all(|byte| matches!(byte, b'0' | b'1'));
        is_row.then(|| token.bytes().rfold(0, |row, byte| row << 1 | BitRow::from(byte == b'1')))
    })
}
