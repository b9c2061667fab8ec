use std::ops::RangeInclusive;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

use super::super::testing::{is_presentable, mangled, seeded};
use super::solve;

const SAMPLE: &str = "2\n3 3 2 1\n101\n110\n001\n1 2 2\n\
                      5 5 6 3\n10111\n01000\n00000\n01100\n10000\n2 3 3\n2 4 1\n5 1 5\n";

fn output(input: &str) -> String {
    String::from_utf8(solve(input.as_bytes()).unwrap()).unwrap()
}

fn error(input: &str) -> String {
    solve(input.as_bytes()).unwrap_err().to_string()
}

#[test]
fn solves_the_judges_sample() {
    assert_eq!(output(SAMPLE), "010\n1X0\n010\n0000X\n11000\n00X00\nX0000\n00000\n");
}

#[test]
fn reads_the_sample_as_an_editor_may_save_it() {
    let untidy = format!("\u{feff}{}", SAMPLE.trim().replace('\n', " \r\n\r\n\t"));
    assert_eq!(output(&untidy), output(SAMPLE));
}

#[test]
fn skipping_repeats_keeps_a_blinker_in_phase() {
    for minutes in 980..=1000 {
        let input = format!("1\n3 3 {minutes} 1\n000\n111\n000\n501 1 1\n");
        let phases = ["X00\n111\n000\n", "X10\n010\n010\n"];
        assert_eq!(output(&input), phases[minutes % 2], "after {minutes} minutes");
    }
}

#[test]
fn refuses_a_number_of_games_out_of_bounds() {
    for games in ["0", "101"] {
        assert_eq!(
            error(games),
            format!("line 1: expected the number of games Q from 1 to 100, found \"{games}\"")
        );
    }
}

#[test]
fn refuses_a_header_out_of_bounds() {
    for (header, expected, found) in [
        ("0 3 4 1", "rows N from 1 to 50", 0),
        ("51 3 4 1", "rows N from 1 to 50", 51),
        ("2 0 4 1", "columns M from 1 to 50", 0),
        ("2 51 4 1", "columns M from 1 to 50", 51),
        ("2 3 0 1", "minutes F from 1 to 1000", 0),
        ("2 3 1001 1", "minutes F from 1 to 1000", 1001),
        ("2 3 4 0", "leavers K from 1 to 6", 0),
        ("2 3 4 7", "leavers K from 1 to 6", 7),
    ] {
        assert_eq!(
            error(&format!("1\n{header}\n")),
            format!("line 2: expected the number of {expected}, found \"{found}\"")
        );
    }
}

#[test]
fn refuses_a_malformed_row() {
    for row in ["10", "1010", "1X0", "+10", "1é"] {
        assert_eq!(
            error(&format!("1\n1 3 1 1\n{row}\n1 1 1\n")),
            format!("line 3: expected a row of length 3 made of 0 and 1, found \"{row}\"")
        );
    }
}

#[test]
fn refuses_a_leaver_out_of_bounds() {
    for (leaver, expected, found) in [
        ("0 1 1", "minute T from 1 to 4", 0),
        ("5 1 1", "minute T from 1 to 4", 5),
        ("1 0 1", "row X from 1 to 2", 0),
        ("1 3 1", "row X from 1 to 2", 3),
        ("1 1 0", "column Y from 1 to 3", 0),
        ("1 1 4", "column Y from 1 to 3", 4),
    ] {
        assert_eq!(
            error(&format!("1\n2 3 4 1\n000\n000\n{leaver}\n")),
            format!("line 5: expected the {expected}, found \"{found}\"")
        );
    }
}

#[test]
fn refuses_a_minion_that_leaves_twice() {
    assert_eq!(
        error("1\n1 2 2 2\n11\n1 1 2\n2 1 2\n"),
        "line 5: expected a different cell for each leaver, found row 1, column 2 again"
    );
}

#[test]
fn refuses_more_or_fewer_games_than_announced() {
    let game = "1 1 1 1\n0\n1 1 1\n";
    assert_eq!(
        error(&format!("1\n{game}{game}")),
        r#"line 5: expected the end of the input, found "1 1 1 1""#
    );
    assert_eq!(
        error(&format!("2\n{game}")),
        "line 5: expected the number of rows N from 1 to 50, found the end of the input"
    );
}

/// A game as plain data. A leaver is `((row, column), minute)`, with the cell counted from 0.
#[derive(Debug, Clone)]
struct NaiveMinionsGame {
    grid: Vec<Vec<char>>,
    minutes: usize,
    leavers: Vec<((usize, usize), usize)>,
}

impl NaiveMinionsGame {
    fn input(&self) -> String {
        let (rows, columns) = (self.grid.len(), self.grid[0].len());
        let mut text = format!("{rows} {columns} {} {}\n", self.minutes, self.leavers.len());
        text += &grid_text(&self.grid);
        for ((row, column), minute) in &self.leavers {
            text += &format!("{minute} {} {}\n", row + 1, column + 1);
        }
        text
    }

    /// The rules word for word, one cell at a time.
    fn output(&self) -> String {
        let mut grid = self.grid.clone();
        for now in 1..=self.minutes {
            let before = grid.clone();
            for (row, cells) in grid.iter_mut().enumerate() {
                for (column, cell) in cells.iter_mut().enumerate() {
                    *cell = match (*cell, awake_neighbours(&before, row, column)) {
                        ('X', _) => 'X',
                        ('1', 2 | 3) | ('0', 3) => '1',
                        _ => '0',
                    };
                }
            }
            for &((row, column), minute) in &self.leavers {
                if minute == now {
                    grid[row][column] = 'X';
                }
            }
        }
        grid_text(&grid)
    }
}

fn awake_neighbours(grid: &[Vec<char>], row: usize, column: usize) -> usize {
    let around = |index: usize| index.saturating_sub(1)..=index + 1;
    around(row)
        .flat_map(|y| around(column).map(move |x| (y, x)))
        .filter(|&place| place != (row, column))
        .filter(|&(y, x)| grid.get(y).and_then(|cells| cells.get(x)) == Some(&'1'))
        .count()
}

fn grid_text(grid: &[Vec<char>]) -> String {
    grid.iter().flat_map(|row| row.iter().chain(&['\n'])).collect()
}

fn input(games: &[NaiveMinionsGame]) -> String {
    let bodies: String = games.iter().map(NaiveMinionsGame::input).collect();
    format!("{}\n{bodies}", games.len())
}

fn games(
    side: RangeInclusive<usize>,
    max_minutes: usize,
) -> impl Strategy<Value = Vec<NaiveMinionsGame>> {
    let game = (side.clone(), side, 1..=max_minutes).prop_flat_map(|(rows, columns, minutes)| {
        let grid = vec(vec(select(&['0', '1'][..]), columns), rows);
        let leavers = btree_map((0..rows, 0..columns), 1..=minutes, 1..=rows.max(columns));
        (grid, leavers).prop_map(move |(grid, leavers)| NaiveMinionsGame {
            grid,
            minutes,
            leavers: leavers.into_iter().collect(),
        })
    });
    vec(game, 1..=2)
}

fn plain_output(games: &[NaiveMinionsGame]) -> String {
    games.iter().map(NaiveMinionsGame::output).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn agrees_with_the_plain_implementation_on_small_grids(games in games(1..=10, 60)) {
        prop_assert_eq!(output(&input(&games)), plain_output(&games));
    }

    #[test]
    fn mangled_input_is_solved_or_explained(
        input in mangled(games(1..=4, 9).prop_map(|games| input(&games)))
    ) {
        let result = solve(&input);
        prop_assert!(is_presentable(&result), "{result:?}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn agrees_with_the_plain_implementation_on_large_grids(games in games(48..=50, 30)) {
        prop_assert_eq!(output(&input(&games)), plain_output(&games));
    }
}
