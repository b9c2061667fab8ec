//! Simpler variants of a game. Each edit drops something, or makes a cell or an action plainer.

use std::iter;
use std::ops::Range;
use std::rc::Rc;

use super::super::Variants;
use super::super::cuts::{LEVELS, partial_runs, renumber, runs};
use super::super::input::Mode;
use super::simulate::Trench;
use super::{Action, Cell, Game, Object, parse, render, simulate};

/// The objects of which a map may hold any number, plainest first.
const PLAIN_OBJECTS: [Object; 4] = [Object::Gold, Object::Diamond, Object::Pig, Object::Shovel];

/// Finding each line-up takes a simulation, so only the first few actions are tried.
const LINE_UPS: usize = 16;

pub fn shrink(input: &[u8], skipped: usize) -> Variants {
    let Ok(game) = parse::game(input, Mode::Lenient) else {
        return Box::new(iter::empty());
    };
    let game = Rc::new(game);
    let edits =
        removals(&game).chain(line_ups(Rc::clone(&game))).chain(simplifications(Rc::clone(&game)));
    Box::new(edits.skip(skipped).map(move |edit| render::input(&edit.apply(&game))))
}

enum Edit {
    DropActions(Range<usize>),
    /// Drops the cells that the actions dug too, so that later actions find what they did before.
    DropActionsWithFinds(Range<usize>),
    /// Drops the digs in those rows too.
    DropRows(Range<usize>),
    /// Drops the rows, and sends their digs to a row next to them.
    MergeRows(Range<usize>),
    DropColumns(Range<usize>),
    /// Puts the cells in one row, in the order in which they are dug. The actions before `from`
    /// give way to one dig for each tool or coin that they leave in hand.
    LineUp {
        from: usize,
    },
    /// Drops one cell of a row and closes the gap, which brings rows' finds into the same columns.
    DropCell {
        row: usize,
        column: usize,
    },
    SetCell {
        row: usize,
        column: usize,
        cell: Cell,
    },
    SetAction {
        index: usize,
        action: Action,
    },
}

fn removals(game: &Game) -> impl Iterator<Item = Edit> + use<> {
    let (actions, rows, columns) = (game.actions.len(), game.rows.len(), game.columns);
    LEVELS.flat_map(move |level| {
        (runs(actions, level).map(Edit::DropActions))
            .chain(partial_runs(rows, level).map(Edit::DropRows))
            .chain(partial_runs(columns, level).map(Edit::DropColumns))
            .chain(partial_runs(actions, level).map(Edit::DropActionsWithFinds))
            .chain(partial_runs(rows, level).map(Edit::MergeRows))
    })
}

fn line_ups(game: Rc<Game>) -> impl Iterator<Item = Edit> {
    let starts = usize::from(game.rows.len() == 1)..game.actions.len().min(LINE_UPS);
    let is_no_longer = move |&from: &usize| {
        simulate::held_after(&game, from).len() * "DIG 0\n".len() <= from * "USE\n".len()
    };
    starts.rev().filter(is_no_longer).map(|from| Edit::LineUp { from })
}

fn simplifications(game: Rc<Game>) -> impl Iterator<Item = Edit> {
    let (actions, rows, columns) = (game.actions.clone(), game.rows.len(), game.columns);
    let of_actions = actions.into_iter().enumerate().flat_map(move |(index, action)| {
        plainer_actions(action, rows).map(move |action| Edit::SetAction { index, action })
    });
    let of_cells = (0..rows * columns).flat_map(move |place| {
        let (row, column) = (place / columns, place % columns);
        let onwards = &game.rows[row][column..];
        let moves_an_object = onwards[1..].iter().any(Option::is_some);
        (moves_an_object.then_some(Edit::DropCell { row, column }).into_iter())
            .chain(plainer_cells(onwards[0]).map(move |cell| Edit::SetCell { row, column, cell }))
    });
    of_actions.chain(of_cells)
}

/// `USE`, and digs nearer to row 0 that are no longer to write.
fn plainer_actions(action: Action, rows: usize) -> impl Iterator<Item = Action> {
    let mut plainer = Vec::new();
    if let Action::Dig { row } = action {
        // No steps of one from afar: a long run of them would use up the caller's budget.
        let mut nearer = vec![0, 1, -1, rows as i32 - 1, rows as i32, row / 2];
        nearer.retain(|other| {
            other.unsigned_abs() < row.unsigned_abs()
                && other.to_string().len() <= row.to_string().len()
        });
        nearer.sort_by_key(|&other| (other.unsigned_abs(), other));
        nearer.dedup();
        plainer.push(Action::Use);
        plainer.extend(nearer.into_iter().map(|row| Action::Dig { row }));
    }
    plainer.into_iter()
}

fn plainer_cells(cell: Cell) -> impl Iterator<Item = Cell> {
    iter::once(None).chain(PLAIN_OBJECTS.map(Some)).take_while(move |&plainer| plainer != cell)
}

impl Edit {
    fn apply(self, original: &Game) -> Game {
        let mut game = original.clone();
        match self {
            Self::DropActions(run) => drop(game.actions.drain(run)),
            Self::DropActionsWithFinds(run) => {
                drop_finds(&mut game, &run);
                game.actions.drain(run);
            }
            Self::DropRows(run) => drop_rows(&mut game, &run, None),
            Self::MergeRows(run) => drop_rows(&mut game, &run, Some(run.start.saturating_sub(1))),
            Self::DropColumns(run) => {
                game.columns -= run.len();
                game.rows.iter_mut().for_each(|row| drop(row.drain(run.clone())));
            }
            Self::LineUp { from } => line_up(&mut game, from),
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

fn drop_finds(game: &mut Game, actions: &Range<usize>) {
    // From the last to the first, so that closing a gap moves no cell that is still to go.
    for trench in simulate::trenches(game).iter().take(actions.end).skip(actions.start).rev() {
        let row = &mut game.rows[trench.row];
        row.drain(trench.columns.start.min(row.len())..trench.columns.end.min(row.len()));
    }
    game.rows.iter_mut().for_each(|row| row.resize(game.columns, None));
}

fn line_up(game: &mut Game, from: usize) {
    let held = simulate::held_after(game, from);
    let mut trenches = simulate::trenches(game);
    // A faulty program may dig on where a correct one stops.
    if let Some(last) = trenches.last_mut() {
        last.columns.end += 1;
    }
    let cell = |row: usize, column| {
        game.rows[row].get(column).copied().unwrap_or(Some(simulate::wall(row)))
    };
    let finds = trenches
        .into_iter()
        .skip(from)
        .flat_map(|Trench { row, columns }| columns.map(move |column| cell(row, column)));
    // Up to 9 columns take one digit, so neither the header nor the map can grow.
    let room = game.columns.max(9).min(game.columns * game.rows.len());
    let mut line: Vec<Cell> = held.iter().copied().map(Some).chain(finds).take(room).collect();
    game.columns = line.len().max(1);
    line.resize(game.columns, None);
    drop_rows(game, &(1..game.rows.len()), Some(0));
    game.rows[0] = line;
    game.actions.splice(..from, held.iter().map(|_| Action::Dig { row: 0 }));
}

/// Digs in the dropped rows go to the row `heir`, or are dropped if there is none.
fn drop_rows(game: &mut Game, run: &Range<usize>, heir: Option<usize>) {
    game.rows.drain(run.clone());
    game.actions.retain_mut(|action| match action {
        Action::Dig { row: row @ 0.. } => {
            renumber(*row as usize, run).or(heir).map(|moved| *row = moved as i32).is_some()
        }
        _ => true,
    });
}
