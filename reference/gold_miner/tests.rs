use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::super::testing::{is_presentable, mangled, seeded};
use super::solve;

const EXAMPLE: &str = "4 2 7\nG C P G\nS X D V\nDIG 0\nDIG 1\nDIG 1\nUSE\nDIG 0\nUSE\nDIG 5\n";

fn output(input: &str) -> String {
    String::from_utf8(solve(input.as_bytes()).unwrap()).unwrap()
}

fn error(input: &str) -> String {
    solve(input.as_bytes()).unwrap_err().to_string()
}

#[test]
fn solves_the_example() {
    assert_eq!(output(EXAMPLE), "Ding!\nBackpack: G G\nInventory:\nMap:\n_ _ _ _ D \n_ _ D V G \n");
}

#[test]
fn reads_the_example_as_an_editor_may_save_it() {
    let untidy = format!("\u{feff}{}", EXAMPLE.trim().replace('\n', " \r\n\r\n\t"));
    assert_eq!(output(&untidy), output(EXAMPLE));
}

#[test]
fn refuses_a_header_out_of_bounds() {
    for (header, expected, found) in [
        ("0 1 0", "columns R from 1 to 1000", 0),
        ("1001 1 0", "columns R from 1 to 1000", 1001),
        ("1 0 0", "rows L from 1 to 1000", 0),
        ("1 1001 0", "rows L from 1 to 1000", 1001),
        ("1 1 -1", "actions N from 0 to 100000", -1),
        ("1 1 100001", "actions N from 0 to 100000", 100_001),
    ] {
        assert_eq!(
            error(header),
            format!("line 1: expected the number of {expected}, found \"{found}\"")
        );
    }
}

#[test]
fn refuses_a_malformed_map() {
    for (row, found) in [("G g", "\"g\""), ("G GD", "\"GD\""), ("G", "the end of the line")] {
        assert_eq!(
            error(&format!("2 2 0\n{row}\nD D\n")),
            format!("line 2: expected map symbol 2 of 2 (D, G, S, X, C, P, V or _), found {found}")
        );
    }
    assert_eq!(error("1 2 0\nG D\n"), r#"line 2: expected the end of the line, found "D""#);
}

#[test]
fn refuses_too_many_of_a_limited_object() {
    assert_eq!(error("1 2 0\nC\nC\n"), "line 3: expected at most 1 coin (C) on the map, found 2");
    assert_eq!(error("2 1 0\nV V\n"), "line 2: expected at most 1 virus (V) on the map, found 2");
    assert_eq!(
        error(&format!("2 501 0\n{}", "X X\n".repeat(501))),
        "line 502: expected at most 1000 buttons (X) on the map, found 1001"
    );
}

#[test]
fn refuses_a_malformed_action_even_after_the_game_is_over() {
    let action = "an action (DIG or USE)";
    let row = "the row to dig from -2147483648 to 2147483647";
    for (last_line, expected, found) in [
        ("dig 0", action, "\"dig\""),
        ("", action, "the end of the input"),
        ("DIG", row, "the end of the line"),
        ("DIG 2147483648", row, "\"2147483648\""),
        ("DIG -2147483649", row, "\"-2147483649\""),
        ("USE 0", "the end of the line", "\"0\""),
    ] {
        assert_eq!(
            error(&format!("1 1 2\nV\nDIG 0\n{last_line}")),
            format!("line 4: expected {expected}, found {found}")
        );
    }
}

#[test]
fn refuses_more_actions_than_announced() {
    assert_eq!(error("1 1 0\nG\nUSE\n"), r#"line 3: expected the end of the input, found "USE""#);
}

#[test]
fn many_pigs_leave_a_big_backpack_its_diamonds() {
    let mut input = String::from("1000 100 100000\n");
    input += &format!("{}\n", "D ".repeat(1000)).repeat(50);
    input += &format!("{}\n", "G P ".repeat(500)).repeat(50);
    input.extend((0..100).map(|row| format!("DIG {row}\n").repeat(1000)));
    let backpack = format!("Backpack:{}\n", " D".repeat(50_000));
    assert!(output(&input).starts_with(&backpack));
}

/// A game as plain data. An action is the row of a `DIG`, or `None` for `USE`.
#[derive(Debug, Clone)]
struct NaiveMinerGame {
    map: Vec<Vec<char>>,
    actions: Vec<Option<i32>>,
}

impl NaiveMinerGame {
    fn input(&self) -> String {
        let (columns, rows) = (self.map[0].len(), self.map.len());
        let mut text = format!("{columns} {rows} {}\n", self.actions.len());
        text += &map_text(&self.map);
        text.extend(self.actions.iter().map(|action| match action {
            Some(row) => format!("DIG {row}\n"),
            None => "USE\n".to_owned(),
        }));
        text
    }

    /// The rules word for word, on a grid of characters.
    fn output(mut self) -> String {
        let mut text = String::new();
        let (mut backpack, mut inventory) = (String::new(), String::new());
        let (mut has_coin, mut selected) = (false, 0);
        'game: for action in self.actions {
            let digs = match action {
                Some(row) if (0..self.map.len() as i32).contains(&row) => {
                    selected = row as usize;
                    1
                }
                Some(_) => 0,
                None => match inventory.pop() {
                    Some('S') => 2,
                    Some(_) => {
                        for (index, row) in self.map.iter_mut().enumerate() {
                            row.push(if index % 2 == 1 { 'G' } else { 'D' });
                        }
                        0
                    }
                    None => 0,
                },
            };
            for _ in 0..digs {
                let Some(cell) = self.map[selected].iter_mut().find(|cell| **cell != '_') else {
                    continue;
                };
                match std::mem::replace(cell, '_') {
                    treasure @ ('D' | 'G') => backpack.push(treasure),
                    tool @ ('S' | 'X') => inventory.push(tool),
                    'C' => has_coin = true,
                    'P' if has_coin => {
                        has_coin = false;
                        text += "Ding!\n";
                    }
                    'P' => backpack = backpack.replace('G', ""),
                    _ => {
                        text += "Game Over!\n";
                        break 'game;
                    }
                }
            }
        }
        for (label, symbols) in [("Backpack:", backpack), ("Inventory:", inventory)] {
            text += label;
            text.extend(symbols.chars().flat_map(|symbol| [' ', symbol]));
            text += "\n";
        }
        text + "Map:\n" + &map_text(&self.map)
    }
}

fn map_text(map: &[Vec<char>]) -> String {
    map.iter().flat_map(|row| row.iter().flat_map(|&symbol| [symbol, ' ']).chain(['\n'])).collect()
}

fn games() -> impl Strategy<Value = NaiveMinerGame> {
    (1..=8_usize, 1..=4_usize).prop_flat_map(|(columns, rows)| {
        let symbol = select(&['D', 'G', 'G', 'S', 'X', 'P', '_'][..]);
        let place = || option::of((0..rows, 0..columns));
        let row = prop_oneof![9 => 0..rows as i32, 2 => -1..=rows as i32, 1 => any::<i32>()];
        let actions = vec(option::weighted(0.7, row), 0..40);
        (vec(vec(symbol, columns), rows), place(), place(), actions).prop_map(
            |(mut map, coin, virus, actions)| {
                for (symbol, place) in [('C', coin), ('V', virus)] {
                    if let Some((row, column)) = place {
                        map[row][column] = symbol;
                    }
                }
                NaiveMinerGame { map, actions }
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn agrees_with_the_plain_implementation(game in games()) {
        prop_assert_eq!(output(&game.input()), game.output());
    }

    #[test]
    fn mangled_input_is_solved_or_explained(input in mangled(games().prop_map(|game| game.input()))) {
        let result = solve(&input);
        prop_assert!(is_presentable(&result), "{result:?}");
    }
}
