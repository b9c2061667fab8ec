//! Simpler variants of some games. Each edit drops something, lowers a number, puts minions to
//! sleep or makes a tall grid wide.

use std::ops::Range;
use std::rc::Rc;
use std::{iter, mem};

use super::super::Variants;
use super::super::cuts::{LEVELS, halvings, partial_runs, renumber, runs};
use super::super::input::Mode;
use super::{Departure, Game, Row, parse, render, simulate};

pub fn shrink(input: &[u8], skipped: usize) -> Variants {
    let Ok(games) = parse::games(input, Mode::Lenient) else {
        return Box::new(iter::empty());
    };
    let games: Rc<[Game]> = games.into();
    let edits = edits(Rc::clone(&games)).skip(skipped);
    Box::new(edits.map(move |edit| render::input(&edit.apply(&games))))
}

enum Edit {
    KeepGame(usize),
    DropGames(Range<usize>),
    InGame(usize, Change),
    /// What one game leaves behind for the next lines up only if both lose the same rows or columns.
    InAllGames(Change),
}

#[derive(Clone)]
enum Change {
    /// Ends so many minutes earlier.
    EndEarlier(usize),
    /// Starts from the grid as it is after so many minutes, which keeps the answer.
    StartLater(usize),
    /// Drops so many minutes from the start, but keeps the grid.
    Hurry(usize),
    DropLeavers(Range<usize>),
    DropRows(Range<usize>),
    DropColumns(Range<usize>),
    /// A tall grid has more newlines than a wide one.
    Transpose,
    /// Puts to sleep a run of those who are awake, counted row by row.
    Sleep(Range<usize>),
    SetLeaver(usize, Departure),
}

fn edits(games: Rc<[Game]>) -> impl Iterator<Item = Edit> {
    let count = games.len();
    let keep_one = (0..count).filter(move |_| count > 1).map(Edit::KeepGame);
    let drop_some = LEVELS.flat_map(move |level| partial_runs(count, level)).map(Edit::DropGames);
    let shorter = in_each_game(&games, fewer_minutes);
    let together = shared_removals(&games).into_iter().map(Edit::InAllGames);
    let plainer = in_each_game(&games, simplifications);
    let smaller =
        LEVELS.flat_map(move |level| in_each_game(&games, move |game| removals(game, level)));
    keep_one.chain(drop_some).chain(shorter).chain(together).chain(smaller).chain(plainer)
}

fn in_each_game<F: Fn(&Game) -> Vec<Change>>(
    games: &Rc<[Game]>,
    changes: F,
) -> impl Iterator<Item = Edit> + use<F> {
    let games = Rc::clone(games);
    (0..games.len()).flat_map(move |index| {
        changes(&games[index]).into_iter().map(move |change| Edit::InGame(index, change))
    })
}

fn fewer_minutes(game: &Game) -> Vec<Change> {
    let changes = [Change::EndEarlier, Change::StartLater, Change::Hurry];
    halvings(game.minutes - 1).flat_map(|minutes| changes.map(|change| change(minutes))).collect()
}

fn removals(game: &Game, level: u32) -> Vec<Change> {
    (partial_runs(game.departures.len(), level).map(Change::DropLeavers))
        .chain(grid_removals(game.awake.len(), game.columns, level))
        .collect()
}

/// The rows and columns that every game can do without.
fn shared_removals(games: &[Game]) -> Vec<Change> {
    if games.len() == 1 {
        return Vec::new();
    }
    let rows = games.iter().map(|game| game.awake.len()).min().unwrap_or(0);
    let columns = games.iter().map(|game| game.columns).min().unwrap_or(0);
    LEVELS.flat_map(|level| grid_removals(rows, columns, level)).collect()
}

fn grid_removals(rows: usize, columns: usize, level: u32) -> impl Iterator<Item = Change> {
    (partial_runs(rows, level).map(Change::DropRows))
        .chain(partial_runs(columns, level).map(Change::DropColumns))
}

fn simplifications(game: &Game) -> Vec<Change> {
    let mut changes = Vec::new();
    if game.awake.len() > game.columns {
        changes.push(Change::Transpose);
    }
    let awake = awake_cells(game).count();
    changes.extend(LEVELS.flat_map(|level| runs(awake, level)).map(Change::Sleep));

    let mut leaving: Vec<Row> = vec![0; game.awake.len()];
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
        changes.extend(earlier.chain(moved).map(|leaver| Change::SetLeaver(index, leaver)));
    }
    changes
}

/// The row and column of each minion that is awake.
fn awake_cells(game: &Game) -> impl Iterator<Item = (usize, usize)> {
    (0..game.awake.len())
        .flat_map(|row| (0..game.columns).map(move |column| (row, column)))
        .filter(|&(row, column)| game.awake[row] >> column & 1 == 1)
}

impl Edit {
    fn apply(self, games: &[Game]) -> Vec<Game> {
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

impl Change {
    fn apply(self, game: &mut Game) {
        match self {
            Self::EndEarlier(minutes) => {
                game.minutes -= minutes;
                for leaver in &mut game.departures {
                    leaver.minute = leaver.minute.min(game.minutes);
                }
            }
            Self::StartLater(minutes) => {
                game.awake = simulate::awake_after(game, minutes);
                Self::Hurry(minutes).apply(game);
            }
            Self::Hurry(minutes) => {
                game.minutes -= minutes;
                // One who sleeps and leaves in minute 1 is as good as gone already.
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

fn drop_rows(game: &mut Game, run: &Range<usize>) {
    let first = game.departures[0];
    game.awake.drain(run.clone());
    game.departures
        .retain_mut(|leaver| renumber(leaver.row, run).map(|row| leaver.row = row).is_some());
    // A game needs a leaver.
    if game.departures.is_empty() {
        game.departures.push(Departure { row: run.start.saturating_sub(1), ..first });
    }
}

fn transpose(game: &mut Game) {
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
            let games = parse::games(&input, Mode::Strict).unwrap();
            let later = Edit::InGame(0, Change::StartLater(3)).apply(&games);
            assert_eq!(solve(&render::input(&later)), solve(&input), "seed {seed}");
        }
    }
}
