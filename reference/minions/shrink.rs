//! Simpler variants of some games. Each edit drops something, lowers a number, puts minions to
//! sleep or makes a tall grid wide.

use std::ops::Range;
use std::rc::Rc;
use std::{iter, mem};

use super::super::input::Strictness;
use super::super::shrinking::{LEVELS, Variants, chunks, halvings, partial_chunks, renumber};
use super::game::{BitRow, Departure, MinionsGame};
use super::{parse, render, simulate};

pub fn shrink(input: &[u8], skipped: usize) -> Variants {
    let Ok(games) = parse::games(input, Strictness::Lenient) else {
        return Box::new(iter::empty());
    };
    let games: Rc<[MinionsGame]> = games.into();
    let edits = edits(Rc::clone(&games)).skip(skipped);
    Box::new(edits.map(move |edit| render::input(&edit.apply(&games))))
}

enum MinionsEdit {
    KeepGame(usize),
    DropGames(Range<usize>),
    InGame(usize, GameChange),
    /// Keeps the grids aligned, for bugs in which one game's state leaks into the next.
    InAllGames(GameChange),
}

#[derive(Clone)]
enum GameChange {
    /// Ends this many minutes earlier.
    EndEarlier(usize),
    /// Starts from the grid as it is after this many minutes, which keeps the answer.
    StartLater(usize),
    /// Drops this many minutes from the start, but keeps the grid.
    DropFirstMinutes(usize),
    DropLeavers(Range<usize>),
    DropRows(Range<usize>),
    DropColumns(Range<usize>),
    /// A tall grid has more newlines than a wide one.
    Transpose,
    /// Puts a range of the awake minions to sleep, counted row by row.
    Sleep(Range<usize>),
    SetLeaver(usize, Departure),
}

fn edits(games: Rc<[MinionsGame]>) -> impl Iterator<Item = MinionsEdit> {
    let count = games.len();
    let keep_one = (0..count).filter(move |_| count > 1).map(MinionsEdit::KeepGame);
    let drop_some =
        LEVELS.flat_map(move |level| partial_chunks(count, level)).map(MinionsEdit::DropGames);
    let shorter = in_each_game(&games, fewer_minutes);
    let together = shared_removals(&games).into_iter().map(MinionsEdit::InAllGames);
    let simpler = in_each_game(&games, simplifications);
    let smaller =
        LEVELS.flat_map(move |level| in_each_game(&games, move |game| removals(game, level)));
    keep_one.chain(drop_some).chain(shorter).chain(together).chain(smaller).chain(simpler)
}

fn in_each_game<F: Fn(&MinionsGame) -> Vec<GameChange>>(
    games: &Rc<[MinionsGame]>,
    changes: F,
) -> impl Iterator<Item = MinionsEdit> + use<F> {
    let games = Rc::clone(games);
    (0..games.len()).flat_map(move |index| {
        changes(&games[index]).into_iter().map(move |change| MinionsEdit::InGame(index, change))
    })
}

fn fewer_minutes(game: &MinionsGame) -> Vec<GameChange> {
    let changes = [GameChange::EndEarlier, GameChange::StartLater, GameChange::DropFirstMinutes];
    halvings(game.minutes - 1).flat_map(|minutes| changes.map(|change| change(minutes))).collect()
}

fn removals(game: &MinionsGame, level: u32) -> Vec<GameChange> {
    (partial_chunks(game.departures.len(), level).map(GameChange::DropLeavers))
        .chain(grid_removals(game.awake.len(), game.columns, level))
        .collect()
}

/// Removals of the rows and columns that every game has.
fn shared_removals(games: &[MinionsGame]) -> Vec<GameChange> {
    if games.len() == 1 {
        return Vec::new();
    }
    let rows = games.iter().map(|game| game.awake.len()).min().unwrap_or(0);
    let columns = games.iter().map(|game| game.columns).min().unwrap_or(0);
    LEVELS.flat_map(|level| grid_removals(rows, columns, level)).collect()
}

fn grid_removals(rows: usize, columns: usize, level: u32) -> impl Iterator<Item = GameChange> {
    (partial_chunks(rows, level).map(GameChange::DropRows))
        .chain(partial_chunks(columns, level).map(GameChange::DropColumns))
}

fn simplifications(game: &MinionsGame) -> Vec<GameChange> {
    let mut changes = Vec::new();
    if game.awake.len() > game.columns {
        changes.push(GameChange::Transpose);
    }
    let awake = awake_cells(game).count();
    changes.extend(LEVELS.flat_map(|level| chunks(awake, level)).map(GameChange::Sleep));

    let mut leaving: Vec<BitRow> = vec![0; game.awake.len()];
    for leaver in &game.departures {
        leaving[leaver.row] |= 1 << leaver.column;
    }
    for (index, &leaver) in game.departures.iter().enumerate() {
        let Departure { minute, row, column } = leaver;
        let earlier =
            halvings(minute - 1).map(|less| Departure { minute: minute - less, ..leaver });
        let moved = (halvings(row).map(|less| Departure { row: row - less, ..leaver }))
            .chain(halvings(column).map(|less| Departure { column: column - less, ..leaver }))
            .filter(|moved| leaving[moved.row] >> moved.column & 1 == 0);
        changes.extend(earlier.chain(moved).map(|leaver| GameChange::SetLeaver(index, leaver)));
    }
    changes
}

/// The row and column of each minion that is awake.
fn awake_cells(game: &MinionsGame) -> impl Iterator<Item = (usize, usize)> {
    (0..game.awake.len())
        .flat_map(|row| (0..game.columns).map(move |column| (row, column)))
        .filter(|&(row, column)| game.awake[row] >> column & 1 == 1)
}

impl MinionsEdit {
    fn apply(self, games: &[MinionsGame]) -> Vec<MinionsGame> {
        match self {
            Self::KeepGame(index) => vec![games[index].clone()],
            Self::DropGames(run) => [&games[..run.start], &games[run.end..]].concat(),
            Self::InGame(index, change) => {
                let mut games = games.to_vec();
                change.apply(&mut games[index]);
                games
            }
            Self::InAllGames(change) => {
                let mut games = games.to_vec();
                games.iter_mut().for_each(|game| change.clone().apply(game));
                games
            }
        }
    }
}

impl GameChange {
    fn apply(self, game: &mut MinionsGame) {
        match self {
            Self::EndEarlier(minutes) => {
                game.minutes -= minutes;
                for leaver in &mut game.departures {
                    leaver.minute = leaver.minute.min(game.minutes);
                }
            }
            Self::StartLater(minutes) => {
                game.awake = simulate::awake_after(game, minutes);
                Self::DropFirstMinutes(minutes).apply(game);
            }
            Self::DropFirstMinutes(minutes) => {
                game.minutes -= minutes;
                // A minion that should have left already now leaves in minute 1.
                for leaver in &mut game.departures {
                    leaver.minute = leaver.minute.saturating_sub(minutes).max(1);
                }
            }
            Self::DropLeavers(run) => drop(game.departures.drain(run)),
            Self::DropRows(run) => drop_rows(game, &run),
            Self::DropColumns(run) => {
                transpose(game);
                drop_rows(game, &run);
                transpose(game);
            }
            Self::Transpose => transpose(game),
            Self::Sleep(run) => {
                for (row, column) in awake_cells(&game.clone()).take(run.end).skip(run.start) {
                    game.awake[row] &= !(1 << column);
                }
            }
            Self::SetLeaver(index, leaver) => game.departures[index] = leaver,
        }
    }
}

fn drop_rows(game: &mut MinionsGame, run: &Range<usize>) {
    let first = game.departures[0];
    game.awake.drain(run.clone());
    game.departures
        .retain_mut(|leaver| renumber(leaver.row, run).map(|row| leaver.row = row).is_some());
    // A game needs a leaver.
    if game.departures.is_empty() {
        game.departures.push(Departure { row: run.start.saturating_sub(1), ..first });
    }
}

fn transpose(game: &mut MinionsGame) {
    let mut awake = vec![0; game.columns];
    for (row, column) in awake_cells(game) {
        awake[column] |= 1 << row;
    }
    game.columns = mem::replace(&mut game.awake, awake).len();
    for leaver in &mut game.departures {
        mem::swap(&mut leaver.row, &mut leaver.column);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{generate, solve};
    use super::*;

    #[test]
    fn starting_later_keeps_the_answer() {
        for seed in 0..200 {
            let input = generate(&["minutes=4..30".into()], seed).unwrap();
            let games = parse::games(&input, Strictness::Strict).unwrap();
            let later = MinionsEdit::InGame(0, GameChange::StartLater(3)).apply(&games);
            assert_eq!(solve(&render::input(&later)), solve(&input), "seed {seed}");
        }
    }
}
