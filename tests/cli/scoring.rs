//! Points and groups.

use crate::support::Folder;

/// A program that fails only `big/2`.
fn suite(config: &str) -> Folder {
    let folder = Folder::new();
    for name in ["sample/1", "small/1", "small/2", "big/1", "secret/open/1"] {
        folder.case(&format!("p/{name}"), "", "");
    }
    folder
        .case("p/big/2", "", "x\n")
        .write("grader.toml", format!("[problems.p]\npoints = 60\n{config}"));
    folder
}

#[test]
fn groups_take_their_points_and_the_other_cases_share_the_rest() {
    for (config, score) in [
        ("", 50.0),
        ("groups.big.points = 20", 50.0),
        ("groups.big.points = 40", 40.0),
        ("groups.big = { points = 40, scoring = 'all' }", 20.0),
        ("groups.big.scoring = 'all'", 40.0),
        ("groups.big.points = 50\ngroups.small = { points = 10, scoring = 'all' }", 35.0),
    ] {
        assert_eq!(
            suite(config).judged("run -- cat").student("command")["score"],
            score,
            "{config}"
        );
    }
}

#[test]
fn points_that_do_not_add_up_and_unknown_groups_are_config_errors() {
    let every_group = ["big", "small", "sample", "secret"]
        .map(|name| format!("groups.{name}.points = 10\n"))
        .concat();
    for (config, mend) in [
        ("groups.big.points = 61", "add up to 61"),
        (&every_group, "add up to 40"),
        ("groups.smal.points = 1", "`small`"),
    ] {
        suite(config).grader("run -- cat").exits(2).says("grader.toml:3").says(mend);
    }
}

#[test]
fn a_group_can_be_hidden_or_shown() {
    let cases = suite("groups.big.hidden = true\ngroups.'secret/open'.hidden = false")
        .judged("run -- cat")
        .cases();
    let hidden: Vec<_> =
        cases.iter().filter(|case| case["hidden"] == true).map(|case| &case["name"]).collect();
    assert_eq!(hidden, ["big/1", "big/2"]);
}
