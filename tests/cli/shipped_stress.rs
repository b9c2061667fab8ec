//! `grader stress` on each shipped wrong solution, against the smallest failing input we know.

use std::collections::BTreeSet;

use crate::support::{Folder, REPOSITORY};

const GOLD_MINER: &[(&str, &str)] = &[
    ("wrong_answer/coin-is-never-spent", "3 1 3\nC P P\nDIG 0\nDIG 0\nDIG 0\n"),
    ("wrong_answer/dig-stops-at-gaps", "2 1 1\n_ G\nDIG 0\n"),
    ("wrong_answer/invalid-dig-selects-row", "2 1 3\nS G\nDIG 0\nDIG 1\nUSE\n"),
    ("wrong_answer/inventory-newest-first", "2 1 2\nS X\nDIG 0\nDIG 0\n"),
    ("wrong_answer/no-trailing-space", "1 1 0\n_\n"),
    ("wrong_answer/pig-takes-diamonds", "2 1 2\nD P\nDIG 0\nDIG 0\n"),
    ("wrong_answer/rows-count-from-one", "1 1 1\nG\nDIG 0\n"),
    ("wrong_answer/virus-does-not-stop-shovel", "3 1 2\nS V G\nDIG 0\nUSE\n"),
    ("wrong_answer/wall-starts-with-gold", "1 1 2\nX\nDIG 0\nUSE\n"),
    ("run_time_error/pops-empty-inventory", "1 1 1\n_\nUSE\n"),
    ("time_limit_exceeded/expects-an-action", "1 1 0\n_\n"),
];

const MINIONS: &[(&str, &str)] = &[
    ("wrong_answer/assumes-sorted-leavers", "1\n1 2 2 2\n00\n2 1 1\n1 1 2\n"),
    ("wrong_answer/counts-itself", "1\n1 2 1 1\n11\n1 1 1\n"),
    ("wrong_answer/grid-kept-between-games", "2\n2 2 1 1\n11\n11\n1 1 1\n1 2 1 1\n01\n1 1 1\n"),
    ("wrong_answer/grid-wraps-around", "1\n1 2 1 1\n01\n1 1 1\n"),
    ("wrong_answer/leaver-goes-before-the-step", "1\n1 3 1 1\n111\n1 1 1\n"),
    ("wrong_answer/leaver-wakes-again", "1\n2 3 3 1\n010\n111\n1 1 1\n"),
    ("wrong_answer/one-leaver-a-minute", "1\n1 2 1 2\n00\n1 1 1\n1 1 2\n"),
    ("wrong_answer/swaps-row-and-column", "1\n1 2 1 1\n00\n1 1 2\n"),
    ("wrong_answer/updates-in-place", "1\n1 3 1 1\n111\n1 1 1\n"),
];

/// The starter suite, and one of its wrong solutions.
struct Trial<'a> {
    folder: &'a Folder,
    problem: &'a str,
    solution: &'a str,
}

impl Trial<'_> {
    fn verdict(&self) -> &str {
        match self.solution.split_once('/').unwrap().0 {
            "wrong_answer" => "WA",
            "run_time_error" => "RE",
            "time_limit_exceeded" => "TLE",
            label => panic!("{label} is no label of a wrong solution"),
        }
    }

    fn arguments(&self) -> String {
        let Self { problem, solution, .. } = self;
        let impatience = if self.verdict() == "TLE" { "--time 300ms" } else { "" };
        format!("solutions/{problem}/{solution}.c -p {problem} {impatience}")
    }

    fn assert_fails_on_valid(&self, input: &str) {
        let Self { folder, problem, .. } = self;
        let case = format!("cases/{problem}/tried");
        folder.write(format!("{case}.in"), input);
        let solve = format!("grader solve {problem} < {case}.in");
        folder.shell(&format!("{solve} --validate && {solve} > {case}.out")).exits(0);
        folder.judged(&format!("run {} --case tried", self.arguments())).gives(self.verdict());
    }

    /// The input that `stress` saves.
    fn stress(&self, flags: &str, name: &str) -> String {
        let case = format!("{}-{name}", self.solution);
        self.folder.grader(&format!("stress {} {flags} --save {case}", self.arguments())).exits(1);
        self.folder.read(&format!("cases/{}/{case}.in", self.problem))
    }

    fn assert_shrunk(&self, found: &str, smallest: &str) {
        assert!(found.len() <= 2 * smallest.len(), "{} was left with\n{found}", self.solution);
        self.assert_fails_on_valid(found);
    }
}

fn for_each_solution(problem: &str, table: &[(&str, &str)], check: impl Fn(&Trial, &str)) {
    let folder = &Folder::new();
    folder.grader("init").exits(0);
    for (solution, smallest) in table {
        check(&Trial { folder, problem, solution }, smallest);
    }
}

fn finds_and_shrinks(trial: &Trial, smallest: &str) {
    trial.assert_fails_on_valid(smallest);
    let found = trial.stress("--seed 1", "found");
    trial.assert_shrunk(&found, smallest);
    assert_eq!(trial.stress("--seed 1 --jobs 3", "again"), found, "{}", trial.solution);
}

#[test]
fn stress_finds_and_shrinks_each_gold_miner_mistake() {
    for_each_solution("gold-miner", GOLD_MINER, finds_and_shrinks);
}

#[test]
fn stress_finds_and_shrinks_each_minions_mistake() {
    for_each_solution("minions", MINIONS, finds_and_shrinks);
}

#[test]
#[ignore = "needs a minute or two"]
fn each_mistake_gets_an_example_of_under_ten_lines() {
    for (problem, table) in [("gold-miner", GOLD_MINER), ("minions", MINIONS)] {
        for_each_solution(problem, table, |trial, _| {
            let results =
                trial.folder.judged(&format!("run {} --diagnose", trial.arguments())).json();
            let input =
                results["submissions"][0]["problems"][0]["example"]["input"].as_str().unwrap();
            assert!(input.lines().count() < 10, "{} got\n{input}", trial.solution);
            trial.assert_fails_on_valid(input);
        });
    }
}

#[test]
fn stress_shrinks_a_large_case() {
    for (problem, table, mistake, case) in [
        ("gold-miner", GOLD_MINER, "inventory-newest-first", "secret/random-with-virus"),
        ("minions", MINIONS, "grid-kept-between-games", "secret/most-games"),
    ] {
        let row = table.iter().find(|(solution, _)| solution.ends_with(mistake)).unwrap();
        for_each_solution(problem, &[*row], |trial, smallest| {
            trial.assert_shrunk(&trial.stress(&format!("--from {case}"), "shrunk"), smallest);
        });
    }
}

#[test]
fn the_tables_list_every_wrong_solution() {
    for (problem, table) in [("gold-miner", GOLD_MINER), ("minions", MINIONS)] {
        let root = format!("{REPOSITORY}/solutions/{problem}/");
        let shipped: BTreeSet<String> = (walkdir::WalkDir::new(&root).min_depth(2).into_iter())
            .map(|file| file.unwrap().path().to_str().unwrap()[root.len()..].to_owned())
            .filter(|file| !file.starts_with("accepted/"))
            .collect();
        assert_eq!(shipped, table.iter().map(|(solution, _)| format!("{solution}.c")).collect());
    }
}
