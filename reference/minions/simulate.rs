//! Plays a [`MinionsGame`] a whole row at a time, counting neighbours with bitwise adders.

use super::game::{BitRow, MAX_SIDE, MinionsGame};

/// Grids tend to settle into patterns whose periods (mostly 1, 2 or 3) divide this.
const REPEAT_MINUTES: usize = 12;

pub fn play(game: &MinionsGame, output: &mut Vec<u8>) {
    grid_after(game, game.minutes).print(game.awake.len(), game.columns, output);
}

/// Who is awake at the end of `minute`.
pub fn awake_after(game: &MinionsGame, minute: usize) -> Vec<BitRow> {
    grid_after(game, minute).awake[1..=game.awake.len()].to_vec()
}

fn grid_after(game: &MinionsGame, minute: usize) -> Grid {
    let mut departures = game.departures.clone();
    departures.retain(|departure| departure.minute <= minute);
    departures.sort_unstable_by_key(|departure| departure.minute);

    let mut grid = Grid::new(game);
    let mut now = 0;
    for departure in departures {
        grid.advance(departure.minute - now);
        grid.remove(departure.row, departure.column);
        now = departure.minute;
    }
    grid.advance(minute - now);
    grid
}

/// Every grid has the largest size, since loops of a fixed length vectorise best.
type BitRows = [BitRow; MAX_SIDE];

/// [`BitRows`] with a sleeping row above and below, so that the edges need no special case.
type PaddedRows = [BitRow; MAX_SIDE + 2];

struct Grid {
    awake: PaddedRows,
    /// The cells that hold a minion: inside the game's grid, and not yet left.
    present: BitRows,
}

impl Grid {
    fn new(game: &MinionsGame) -> Self {
        let mut grid = Self { awake: [0; _], present: [0; _] };
        let rows = game.awake.len();
        grid.awake[1..=rows].copy_from_slice(&game.awake);
        grid.present[..rows].fill((1 << game.columns) - 1);
        grid
    }

    fn remove(&mut self, row: usize, column: usize) {
        self.present[row] &= !(1 << column);
        self.awake[row + 1] &= !(1 << column);
    }

    /// Runs through minutes in which nobody leaves, skipping repeats once the grid has settled.
    fn advance(&mut self, mut minutes: usize) {
        while minutes >= REPEAT_MINUTES {
            let before = self.awake;
            self.simulate(REPEAT_MINUTES);
            minutes -= REPEAT_MINUTES;
            if self.awake == before {
                minutes %= REPEAT_MINUTES;
            }
        }
        self.simulate(minutes);
    }

    fn simulate(&mut self, minutes: usize) {
        let mut spare = [0; _];
        for _ in 0..minutes / 2 {
            step(&self.awake, &self.present, &mut spare);
            step(&spare, &self.present, &mut self.awake);
        }
        if minutes % 2 == 1 {
            step(&self.awake, &self.present, &mut spare);
            self.awake = spare;
        }
    }

    fn print(&self, rows: usize, columns: usize, output: &mut Vec<u8>) {
        for (awake, present) in self.awake[1..=rows].iter().zip(&self.present) {
            output.extend((0..columns).map(|column| match present >> column & 1 {
                0 => b'X',
                _ => b'0' + (awake >> column & 1) as u8,
            }));
            output.push(b'\n');
        }
    }
}

fn step(awake: &PaddedRows, present: &BitRows, next: &mut PaddedRows) {
    for row in 0..MAX_SIDE {
        next[row + 1] = next_row(awake[row], awake[row + 1], awake[row + 2]) & present[row];
    }
}

/// Conway's rule for every column at once. A count is held as one word of ones and one of twos.
fn next_row(above: BitRow, row: BitRow, below: BitRow) -> BitRow {
    // A cell's neighbours are the stacks of three on either side, and the pair above and below.
    let (stack_ones, stack_twos) = add(above, below, row);
    let (pair_ones, pair_twos) = add(above, below, 0);
    let (odd, carry) = add(stack_ones << 1, stack_ones >> 1, pair_ones);
    let two_or_three = exactly_one(stack_twos << 1, stack_twos >> 1, pair_twos, carry);
    two_or_three & (odd | row)
}

/// Adds three bits in every column at once, giving the ones and the twos of each sum.
fn add(a: BitRow, b: BitRow, c: BitRow) -> (BitRow, BitRow) {
    (a ^ b ^ c, (a & b) | ((a ^ b) & c))
}

/// The columns in which exactly one of the four is set.
fn exactly_one(a: BitRow, b: BitRow, c: BitRow, d: BitRow) -> BitRow {
    (a ^ b ^ c ^ d) & ((a | b) ^ (c | d))
}
