use std::time::Duration;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::Regex;
use tempfile::TempDir;

use super::*;
use crate::config::Settings;
use crate::model::Verdict;
use crate::reference::testing::{seeded, spliced};
use crate::suite::tests::write;
use crate::util::text;

type Files = &'static [(&'static str, &'static str)];

const CASES: [&str; 3] = ["sample/1", "secret/a/1", "secret/b/1"];
const LEGACY: Files = &[
    (
        "problem.yaml",
        "name: Sum\ntype: scoring\nvalidator_flags: float_tolerance 0.5\nlimits:\n  memory: 64\n  output: 8\n  time_multiplier: 3\n",
    ),
    ("domjudge-problem.ini", "timelimit = '2'\nname = Sum\n"),
    ("data/testdata.yaml", "on_reject: continue\naccept_score: 5\ngrader_flags: ignore_sample\n"),
    ("data/secret/a/testdata.yaml", "grader_flags: min\nreject_score: 0\nrange: 0 5\n"),
];
const MODERN: Files = &[
    (
        "problem.yaml",
        "problem_format_version: 2025-09\ntype: [scoring]\nname: {en: Sum}\nlimits: {time_limit: 2}\n",
    ),
    ("data/secret/a/test_group.yaml", "max_score: 40\nscore_aggregation: sum\n"),
    (
        "data/secret/b/test_group.yaml",
        "max_score: 60\noutput_validator_args: [float_tolerance, 1]\n",
    ),
    ("data/secret/b/1.yaml", "args: [7]\n"),
];
const POLYGON: Files = &[(
    "problem.xml",
    "<problem><judging input-file=''><testset name='tests'><time-limit>2000</time-limit>\
     <memory-limit>268435456</memory-limit><test-count>2</test-count>\
     <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>\
     <tests><test points='4' group='1'/><test points='6' sample='true'/></tests>\
     <groups><group name='1' points-policy='complete-group'/></groups></testset></judging></problem>",
)];
const PACKAGES: &[Files] = &[LEGACY, MODERN, POLYGON];
const NUMBERS: &[&str] = &["0", "-1", "0.0001", "1e308", "inf", "é"];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "\n", "\r\n", " ", "- ", ": ", "[", "{", "'", "&a ", "*a", "!x ", "~", "\0", "\x1b", "=", "<",
    "</", "&#0;", "%", "../", "\u{feff}",
];

/// Reads a package with one file's content replaced.
fn read_with(files: Files, name: &str, content: &[u8]) -> Option<Result<Package>> {
    let home = TempDir::new().unwrap();
    let inputs = CASES.map(|case| format!("data/{case}.in"));
    for input in inputs.iter().map(String::as_str).chain(["tests/01", "tests/02"]) {
        write(&home.path().join(input), "").unwrap();
    }
    for (name, content) in files {
        write(&home.path().join(name), content).unwrap();
    }
    write(&home.path().join(name), content).unwrap();
    let outcome = read(home.path());
    if let Some(Err(error)) = &outcome {
        let message = format!("{error:#}");
        let is_placed = message.starts_with(&text::path(home.path()));
        assert!(is_placed && !message.contains(char::is_control), "{message:?}");
    }
    outcome
}

fn any_file() -> impl Strategy<Value = (Files, (&'static str, &'static str))> {
    select(PACKAGES).prop_flat_map(|files| (Just(files), select(files)))
}

fn assert_usable(outcome: Option<Result<Package>>) {
    let Some(Ok(package)) = outcome else { return };
    let Settings { time, memory, .. } = package.settings;
    assert!(time.is_none_or(|time| (0.001..86_401.0).contains(&time.0.as_secs_f64())));
    assert!(memory.is_none_or(|memory| memory.0 >= 1 << 20));
    assert!(package.cases.iter().all(|case| (0.0..=MAX_POINTS).contains(&case.points)));
    assert!(package.cases.iter().all(|case| case.is_hidden || !case.name.contains("secret")));
}

#[test]
fn the_samples_are_sound_before_they_are_mangled() {
    for (files, points) in PACKAGES.iter().zip([10.0, 100.0, 10.0]) {
        let package = read_with(files, "notes", b"").unwrap().unwrap();
        assert_eq!(package.points(), Some(points));
        assert_eq!(package.settings.time.unwrap().0, Duration::from_secs(2));
    }
}

#[test]
fn any_number_gives_usable_limits_and_points_or_a_refusal() {
    let number = Regex::new("[0-9][0-9.]*").unwrap();
    for files in PACKAGES {
        for (name, content) in *files {
            for found in number.find_iter(content) {
                let (before, after) = (&content[..found.start()], &content[found.end()..]);
                for other in NUMBERS {
                    assert_usable(read_with(
                        files,
                        name,
                        [before, other, after].concat().as_bytes(),
                    ));
                }
            }
        }
    }
}

#[test]
fn yaml_that_would_take_hours_or_gigabytes_is_refused() {
    let aliases: String =
        (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (content, cause) in [
        ("[".repeat(1 << 20), "brackets"),
        ("- ".repeat(10_000), "recursion limit"),
        (format!("a0: &a0 x\n{aliases}"), "repetition limit"),
    ] {
        let error = read_with(LEGACY, "problem.yaml", content.as_bytes()).unwrap().err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_mangled_package_is_usable_or_refused_by_name(
        (files, name, content) in any_file().prop_flat_map(|(files, (name, content))| {
            (Just(files), Just(name), spliced(Just(content), select(PIECES), 1..3))
        }),
    ) {
        assert_usable(read_with(files, name, &content));
    }

    #[test]
    fn legacy_points_add_up_to_what_the_default_grader_gives(
        groups in vec((select(&["sum", "sum", "avg", "min", "min always_accept", "sum always_accept", "sum accept_if_any_accepted"][..]), any::<bool>(), 1..4_u8, 0..2_u8), 4),
        passes in vec(prop::bool::weighted(0.7), 6),
    ) {
        let home = TempDir::new().unwrap();
        let put = |name: &str, content: &str| write(&home.path().join(name), content).unwrap();
        put("problem.yaml", "type: scoring");
        for (folder, (flags, goes_on, accept, reject)) in ["", "a", "b", "c"].iter().zip(groups) {
            let on_reject = if goes_on { "continue" } else { "break" };
            let yaml = format!("{{grader_flags: {flags}, on_reject: {on_reject}, accept_score: {accept}, reject_score: {reject}}}");
            put(&format!("data/secret/{folder}/testdata.yaml"), &yaml);
        }
        let names = ["secret/a/1", "secret/a/2", "secret/b/1", "secret/b/2", "secret/c/1", "secret/c/2"];
        names.iter().for_each(|name| put(&format!("data/{name}.in"), ""));
        let Ok(package) = read(home.path()).unwrap() else { return Ok(()) };

        let has_passed = |name: &str| passes[names.iter().position(|one| *one == name).unwrap()];
        let mut failed = Vec::new();
        for case in &package.cases {
            if !has_passed(&case.name) || case.dependencies.requires.iter().any(|it| failed.contains(&it)) {
                failed.extend(&case.dependencies.member_of);
            }
        }
        let is_blocked = |case: &PackageCase| case.dependencies.requires.iter().any(|it| failed.contains(&it));
        let credit = |case: &PackageCase| if is_blocked(case) { 0.0 } else if has_passed(&case.name) { 1.0 } else { case.reject_credit.unwrap_or(0.0) };
        let earned = |case: &PackageCase| {
            let group = package.cases.iter().filter(|other| case.all_or_nothing.is_some() && other.all_or_nothing == case.all_or_nothing);
            case.points * group.map(credit).fold(credit(case), f64::min)
        };
        let ours: f64 = package.cases.iter().map(earned).sum();
        let verdict = |name: &str| (if has_passed(name) { Verdict::Ac } else { Verdict::Wa }, None);
        let theirs = package.groups.as_ref().unwrap().grade(&verdict).score;
        prop_assert!((ours - theirs).abs() < 1e-9, "{} and {}", ours, theirs);
    }

    #[test]
    fn the_last_time_limit_in_a_domjudge_file_counts(
        limits in vec(1..100_u64, 1..3), quote in "['\"]?", gap in "[ \t]?", end in "\r?\n",
    ) {
        let line = |limit| format!("timelimit{gap}={gap}{quote}{limit}{quote}{end}; timelimit = 0{end}");
        let content: String = limits.iter().map(line).collect();
        let package = read_with(LEGACY, "domjudge-problem.ini", content.as_bytes()).unwrap().unwrap();
        prop_assert_eq!(package.settings.time.map(|time| time.0.as_secs()), limits.last().copied());
    }

    #[test]
    fn validator_flags_mean_the_same_in_any_order(
        minds_case: bool, minds_spaces: bool, absolute in option::of(0.0..1.0), relative in option::of(0.0..1.0),
        first: Index, stray in select(&["0.5", "Case_sensitive", "float_tolerance", "float_tolerance -1", "float_tolerance nan"][..]),
    ) {
        let mut given = [
            minds_case.then(|| "case_sensitive".to_owned()),
            minds_spaces.then(|| "space_change_sensitive".to_owned()),
            absolute.map(|amount| format!("float_absolute_tolerance {amount}")),
            relative.map(|amount| format!("float_relative_tolerance {amount:e}")),
        ].map(Option::unwrap_or_default);
        given.rotate_left(first.index(4));
        let parse = |line: &str| data::comparison(&crate::reference::testing::words(line), Path::new("p"));
        let found = parse(&given.join(" ")).unwrap().resolve().comparison;
        prop_assert_eq!((found.ignore_case, found.exact_spacing), (!minds_case, minds_spaces));
        prop_assert_eq!((found.absolute_tolerance, found.relative_tolerance), (absolute, relative));
        prop_assert!(parse(&(given.join(" ") + " " + stray)).is_err());
    }
}
