//! Simpler variants of a game. Each edit drops something, or simplifies a cell or an action.

use std::iter;
use std::ops::Range;
use std::rc::Rc;

use super::super::input::Strictness;
use super::super::shrinking::{LEVELS, Variants, chunks, partial_chunks, renumber};
use super::game::{Action, MapCell, MinerGame, Object};
use super::simulate::DugCells;
use super::{parse, render, simulate};

/// The objects whose number on a map is unlimited, simplest first.
const SIMPLE_OBJECTS: [Object; 4] = [Object::Gold, Object::Diamond, Object::Pig, Object::Shovel];

/// Each `Flatten` edit needs a simulation, so it is tried only from the first few actions.
const MAX_FLATTENINGS: usize = 16;

pub fn shrink(input: &[u8], skipped: usize) -> Variants {
    let Ok(game) = parse::game(input, Strictness::Lenient) else {
        return Box::new(iter::empty());
    };
    let game = Rc::new(game);
    let edits = removals(&game)
        .chain(flattenings(Rc::clone(&game)))
        .chain(simplifications(Rc::clone(&game)));
    Box::new(edits.skip(skipped).map(move |edit| render::input(&edit.apply(&game))))
}

enum MinerEdit {
    DropActions(Range<usize>),
    /// Drops the cells that the actions dug too, so that later actions find what they did before.
    DropActionsAndCells(Range<usize>),
    /// Drops the digs in those rows too.
    DropRows(Range<usize>),
    /// Drops the rows, and sends their digs to a row next to them.
    MergeRows(Range<usize>),
    DropColumns(Range<usize>),
    /// Puts the cells in one row, in the order in which they are dug. The actions before `from` are
    /// replaced by one dig for each tool or coin that the miner holds after them.
    Flatten {
        from: usize,
    },
    /// Drops one cell and shifts the rest of its row left, so that whole columns can become empty.
    DropCell {
        row: usize,
        column: usize,
    },
    SetCell {
        row: usize,
        column: usize,
        cell: MapCell,
    },
    SetAction {
        index: usize,
        action: Action,
    },
}

fn removals(game: &MinerGame) -> impl Iterator<Item = MinerEdit> + use<> {
    let (actions, rows, columns) = (game.actions.len(), game.rows.len(), game.columns);
    LEVELS.flat_map(move |level| {
        (chunks(actions, level).map(MinerEdit::DropActions))
            .chain(partial_chunks(rows, level).map(MinerEdit::DropRows))
            .chain(partial_chunks(columns, level).map(MinerEdit::DropColumns))
            .chain(partial_chunks(actions, level).map(MinerEdit::DropActionsAndCells))
            .chain(partial_chunks(rows, level).map(MinerEdit::MergeRows))
    })
}

fn flattenings(game: Rc<MinerGame>) -> impl Iterator<Item = MinerEdit> {
    let starts = usize::from(game.rows.len() == 1)..game.actions.len().min(MAX_FLATTENINGS);
    let does_not_grow = move |&from: &usize| {
        simulate::held_after(&game, from).len() * "DIG 0\n".len() <= from * "USE\n".len()
    };
    starts.rev().filter(does_not_grow).map(|from| MinerEdit::Flatten { from })
}

fn simplifications(game: Rc<MinerGame>) -> impl Iterator<Item = MinerEdit> {
    let (actions, rows, columns) = (game.actions.clone(), game.rows.len(), game.columns);
    let of_actions = actions.into_iter().enumerate().flat_map(move |(index, action)| {
        simpler_actions(action, rows).map(move |action| MinerEdit::SetAction { index, action })
    });
    let of_cells = (0..rows * columns).flat_map(move |place| {
        let (row, column) = (place / columns, place % columns);
        let onwards = &game.rows[row][column..];
        let moves_an_object = onwards[1..].iter().any(Option::is_some);
        (moves_an_object.then_some(MinerEdit::DropCell { row, column }).into_iter()).chain(
            simpler_cells(onwards[0]).map(move |cell| MinerEdit::SetCell { row, column, cell }),
        )
    });
    of_actions.chain(of_cells)
}

/// Replacements for a dig: `USE`, or a dig nearer to row 0 that takes no more characters.
fn simpler_actions(action: Action, rows: usize) -> impl Iterator<Item = Action> {
    let mut simpler = Vec::new();
    if let Action::Dig { row } = action {
        // Halve the row instead of subtracting 1, which could use up the caller's budget.
        let mut nearer = vec![0, 1, -1, rows as i32 - 1, rows as i32, row / 2];
        nearer.retain(|other| {
            other.unsigned_abs() < row.unsigned_abs()
                && other.to_string().len() <= row.to_string().len()
        });
        nearer.sort_by_key(|&other| (other.unsigned_abs(), other));
        nearer.dedup();
        simpler.push(Action::Use);
        simpler.extend(nearer.into_iter().map(|row| Action::Dig { row }));
    }
    simpler.into_iter()
}

fn simpler_cells(cell: MapCell) -> impl Iterator<Item = MapCell> {
    iter::once(None).chain(SIMPLE_OBJECTS.map(Some)).take_while(move |&simpler| simpler != cell)
}

impl MinerEdit {
    fn apply(self, original: &MinerGame) -> MinerGame {
        let mut game = original.clone();
        match self {
            Self::DropActions(run) => drop(game.actions.drain(run)),
            Self::DropActionsAndCells(run) => {
                drop_dug_cells(&mut game, &run);
                game.actions.drain(run);
            }
            Self::DropRows(run) => drop_rows(&mut game, &run, None),
            Self::MergeRows(run) => drop_rows(&mut game, &run, Some(run.start.saturating_sub(1))),
            Self::DropColumns(run) => {
                game.columns -= run.len();
                game.rows.iter_mut().for_each(|row| drop(row.drain(run.clone())));
            }
            Self::Flatten { from } => flatten(&mut game, from),
            Self::DropCell { row, column } => {
                game.rows[row].remove(column);
                game.rows[row].push(None);
            }
            Self::SetCell { row, column, cell } => game.rows[row][column] = cell,
            Self::SetAction { index, action } => game.actions[index] = action,
        }
        game
    }
}

fn drop_dug_cells(game: &mut MinerGame, actions: &Range<usize>) {
    // Go backwards, so that a removal does not shift the cells that are still to be removed.
    for dug in simulate::dug_cells(game).iter().take(actions.end).skip(actions.start).rev() {
        let row = &mut game.rows[dug.row];
        row.drain(dug.columns.start.min(row.len())..dug.columns.end.min(row.len()));
    }
    game.rows.iter_mut().for_each(|row| row.resize(game.columns, None));
}

fn flatten(game: &mut MinerGame, from: usize) {
    let held = simulate::held_after(game, from);
    let mut dug_cells = simulate::dug_cells(game);
    // A faulty program may dig on where a correct one stops.
    if let Some(last) = dug_cells.last_mut() {
        last.columns.end += 1;
    }
    let cell = |row: usize, column| {
        game.rows[row].get(column).copied().unwrap_or(Some(simulate::wall(row)))
    };
    let dug = dug_cells
        .into_iter()
        .skip(from)
        .flat_map(|DugCells { row, columns }| columns.map(move |column| cell(row, column)));
    // Up to 9 columns take one digit, so neither the header nor the map can grow.
    let max_columns = game.columns.max(9).min(game.columns * game.rows.len());
    let mut line: Vec<MapCell> =
        held.iter().copied().map(Some).chain(dug).take(max_columns).collect();
    game.columns = line.len().max(1);
    line.resize(game.columns, None);
    drop_rows(game, &(1..game.rows.len()), Some(0));
    game.rows[0] = line;
    game.actions.splice(..from, held.iter().map(|_| Action::Dig { row: 0 }));
}

/// Digs in the dropped rows go to the row `heir`, or are dropped if there is none.
fn drop_rows(game: &mut MinerGame, run: &Range<usize>, replacement: Option<usize>) {
    game.rows.drain(run.clone());
    game.actions.retain_mut(|action| match action {
        Action::Dig { row: row @ 0.. } => {
            renumber(*row as usize, run).or(replacement).map(|moved| *row = moved as i32).is_some()
        }
        _ => true,
    });
}
