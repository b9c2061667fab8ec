//! The manual: its commands run as they are written, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Folder, REPOSITORY, Ran};

/// Each of these has a test of its own.
const TUTORIALS: [&str; 5] =
    ["a-course", "checking-your-work", "grading-a-class", "making-a-problem", "testing-a-tool"];

const IN_A_CLONE: &str = "cp -r \"$clone\"/{examples,cases,solutions,grader.toml} .";
const IN_THE_WEEK: &str = "cp -r \"$clone/examples/week/.\" .";
const WITH_A_PROBLEM: &str =
    "grader new sum; echo 'generate = [{ name = \"random\" }]' >> grader.toml";

/// The other pages that have commands, each with what it takes for granted.
const REFERENCE_PAGES: [(&str, &str); 13] = [
    ("cache", ""),
    ("checkers", ""),
    ("checking", WITH_A_PROBLEM),
    ("clusters", IN_THE_WEEK),
    ("commands", WITH_A_PROBLEM),
    ("generating", WITH_A_PROBLEM),
    ("gradebooks", IN_THE_WEEK),
    ("installing", ""),
    ("kits", WITH_A_PROBLEM),
    ("regrading", IN_THE_WEEK),
    ("regression", ""),
    ("stress", IN_A_CLONE),
    ("suites", ""),
];

fn page(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/docs/{name}.md")).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let listed = fs::read_dir(format!("{REPOSITORY}/docs")).unwrap().map(|it| it.unwrap().path());
    listed.filter(|path| path.extension().unwrap() == "md").collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

fn run_commands(folder: &Folder, name: &str, setup: &str) -> Ran {
    let start = format!("set -e; clone='{REPOSITORY}'; export PARALLEL_HOME=$PWD/.parallel");
    let commands = blocks(&page(name), "sh").concat();
    folder.shell(&format!("{start}\n{setup}\nset -x\n{commands}")).exits(0)
}

/// Also checks that the commands print every line of output that the page shows.
fn follow(folder: &Folder, name: &str, setup: &str) -> Ran {
    let shown = blocks(&page(name), "text").concat();
    shown.lines().fold(run_commands(folder, name, setup), Ran::says)
}

#[test]
fn the_ci_tutorial_ends_in_a_green_job() {
    let folder = Folder::new();
    follow(&folder, "testing-a-tool", "").says("1 of 3 tests passed (2 failed)");
    let kept = folder.read("tally/actual/tally/rose.stdout");
    assert_eq!(kept, "a: 2\nis: 1\nrose: 2\ntook [TIME]\n");
    assert!(folder.read("tally/junit.xml").contains("failures=\"0\""));
}

#[test]
#[ignore = "needs Python and a working sandbox"]
fn the_teachers_tutorial_ends_in_a_filled_gradebook() {
    let folder = Folder::new();
    follow(&folder, "grading-a-class", "cp -r \"$clone/examples\" .")
        .says("105 exampleeve: 97 / 100 -> 74.5 / 100");
    let gradebook = folder.table("week/results/gradebook.csv");
    let marks = Vec::from_iter(gradebook[2..].iter().map(|row| &row[4]));
    assert_eq!(marks, ["10", "9.3", "7.65", "8.7", "7.45", "0"]);
    assert_eq!(folder.unzipped("week/results/feedback.zip").len(), 5);
}

#[test]
#[ignore = "needs Python"]
fn the_setters_tutorial_ends_in_a_checked_problem() {
    let folder = Folder::new();
    follow(&folder, "making-a-problem", "").says("the suite has a fault");
    assert!(folder.path("contest/cases/runner-up/secret/small/tie.out").exists());
    assert!(folder.unzipped("contest/kit.zip").keys().all(|name| !name.contains("secret")));
}

#[test]
#[ignore = "needs unzip and AddressSanitizer"]
fn the_students_tutorial_finds_their_mistakes() {
    follow(&Folder::new(), "checking-your-work", "").says("2 of 2 cases passed");
}

#[test]
#[ignore = "needs pytest, JUnit and AddressSanitizer"]
fn the_course_page_shows_the_real_configs_and_output() {
    let folder = Folder::new();
    follow(&folder, "a-course", "cp -r \"$clone/examples\" .");
    let configs = folder.shell("cat examples/course/*/grader.toml").stdout;
    let shown = blocks(&page("a-course"), "toml");
    assert_eq!(shown.iter().filter(|config| configs.contains(*config)).count(), 5);
}

#[test]
#[ignore = "needs Python, GNU parallel and a working sandbox"]
fn the_reference_pages_commands_run() {
    for (name, setup) in REFERENCE_PAGES {
        let check = if name == "stress" { follow } else { run_commands };
        check(&Folder::new(), name, setup);
    }
}

#[test]
fn every_page_with_commands_is_run() {
    for path in pages() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_run = TUTORIALS.contains(&name) || REFERENCE_PAGES.iter().any(|it| it.0 == name);
        assert_eq!(is_run, !blocks(&page(name), "sh").is_empty(), "{name}");
    }
}

/// As GitHub makes them from a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter_map(|line| {
        line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#'))
    });
    let is_dropped = |c: char| !c.is_alphanumeric() && !"-_ ".contains(c);
    headings.map(|heading| heading.replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let readme = Path::new(REPOSITORY).join("README.md");
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut broken = Vec::new();
    let others = ["", "gold_miner", "minions"]
        .map(|it| Path::new(REPOSITORY).join("reference").join(it).join("README.md"));
    for path in pages().iter().chain(&others).chain([&readme]) {
        for found in link.captures_iter(&fs::read_to_string(path).unwrap()) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_anchor =
                |anchor: regex::Match| anchors(&target).iter().any(|it| it == anchor.as_str());
            if !(target.exists() && found.get(2).is_none_or(has_anchor)) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    let index = fs::read_to_string(readme).unwrap();
    for path in pages() {
        let name = path.file_name().unwrap().display();
        assert!(index.contains(&format!("(docs/{name})")), "the README does not list {name}");
    }
}
