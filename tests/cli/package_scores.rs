//! The scores that Kattis and Polygon packages give.

use crate::packages::{MODERN, cat, package, score};
use crate::support::Folder;

/// Accepts any output but `no`, and gives it as the score unless it is `-`.
pub const SCORER_SH: &str =
    "read out; [ $out = no ] && exit 43\n[ $out = - ] || echo $out > $3/score.txt\nexit 42\n";

/// A package whose validator gives each case its input as the score, if the program is `cat`.
pub fn validator_scored(root_yaml: &str, inputs: &[(&str, &str)]) -> Folder {
    let cases: Vec<_> = inputs.iter().map(|(name, input)| (*name, *input, *input)).collect();
    let folder = package("type: scoring\nvalidation: custom score", &cases);
    folder.write("p/data/testdata.yaml", format!("on_reject: continue\n{root_yaml}"));
    folder.write("p/output_validators/v.sh", SCORER_SH);
    folder
}

#[test]
fn the_grading_keys_of_problem_yaml_outrank_every_group() {
    let cases = [
        ("secret/1", "1", "1"),
        ("secret/2", "2", "0"),
        ("secret/3", "3", "3"),
        ("secret/4", "4", "4"),
    ];
    let yaml = "type: scoring\ngrading: {accept_score: 25, reject_score: 10, on_reject: grade}";
    let folder = package(yaml, &cases);
    folder.write("p/data/secret/testdata.yaml", "accept_score: 1\non_reject: break");
    assert_eq!(score(&cat(&folder)), (85.0, 100.0));
    folder.write("p/data/secret/testdata.yaml", "grader_flags: min");
    assert_eq!(score(&cat(&folder)), (10.0, 25.0));
    folder.write("p/problem.yaml", "type: scoring\ngrading: {on_reject: first_error}");
    folder.write("p/data/secret/testdata.yaml", "on_reject: continue");
    assert_eq!(score(&cat(&folder)), (1.0, 4.0));
}

#[test]
fn only_a_program_that_runs_earns_the_reject_score() {
    let folder = package("type: scoring", &[("secret/1", "1", "1")]);
    folder.write("p/data/testdata.yaml", "accept_score: 25\nreject_score: 10");
    folder
        .write("class/ann/p.sh", "exit 1")
        .write("class/bob/p.c", "int main( {")
        .write("class/cy/notes.txt", "");
    let ran = folder.judged("grade class --cases p --sandbox off");
    let scores = ["ann", "bob", "cy"].map(|id| ran.student(id)["score"].as_f64().unwrap_or(0.0));
    assert_eq!(scores, [10.0, 0.0, 0.0]);
}

#[test]
fn a_range_is_only_a_bound_on_the_validators_scores() {
    for (names, group_yaml) in [
        (["secret/a/1", "secret/b/1"], ""),
        (["secret/a/1", "secret/b/1"], "grader_flags: min"),
        (["secret/a/1", "secret/b/1"], "range: 0 40"),
        (["secret/a/1", "secret/a/2"], "range: 0 100"),
        (["sample/1", "secret/a/1"], ""),
    ] {
        let folder = validator_scored("range: 0 100", &[(names[0], "40"), (names[1], "60")]);
        folder.write("p/data/secret/a/testdata.yaml", group_yaml);
        assert_eq!(score(&cat(&folder).exits(0).gives("AC AC")), (100.0, 100.0));
        for (script, earned) in [("s/40/30/", 90.0), ("s/40/no/", 60.0), ("s/60/0/", 40.0)] {
            let ran = folder.judged(&format!("run --cases p -- sed {script}")).exits(1);
            assert_eq!(score(&ran), (earned, 100.0), "{names:?} {group_yaml} {script}");
        }
        for script in ["s/60/70/", "s/40/101/", "s/40/-1/"] {
            folder.judged(&format!("run --cases p -- sed {script}")).exits(2).says("ERROR");
        }
    }
}

#[test]
fn shards_and_a_reference_agree_on_a_shared_range() {
    let folder = validator_scored(
        "range: 0 100",
        &[("sample/1", "0"), ("secret/a/1", "40"), ("secret/b/1", "60")],
    );
    folder.write("grader.toml", "cases = 'p'\n[problems.p]\nreference = 'cat.sh'\npoints = 10");
    folder.write("cat.sh", "cat").write("class/ann/p.sh", "cat");
    assert_eq!(
        score(&folder.judged("grade class --sandbox off").grades("ann", "AC")),
        (10.0, 10.0)
    );
    folder.grader("check").exits(0).says("passes 3 cases twice");
    for index in 1..=2 {
        folder.grader(&format!("run cat.sh --shard {index}/2 --json {index}.json"));
    }
    assert_eq!(score(&folder.judged("report 1.json 2.json").gives("AC AC AC")), (10.0, 10.0));
}

#[test]
fn a_score_that_the_validator_does_not_write_is_the_accept_score_or_an_error() {
    let folder = validator_scored("range: 0 100", &[("secret/1", "-")]);
    cat(&folder).gives("ERROR").says("wrote no score.txt");
    folder.write("p/data/secret/testdata.yaml", "accept_score: 30");
    assert_eq!(score(&cat(&folder)), (30.0, 100.0));
}

#[test]
fn modern_scoring_keys_are_refused_where_they_would_be_ignored() {
    for (file, content) in [
        ("test_group.yaml", "max_score: 50"),
        ("test_group.yaml", "score_aggregation: min"),
        ("sample/test_group.yaml", "max_score: 5"),
        ("secret/a/b/test_group.yaml", "max_score: 5"),
        ("secret/a/b/test_group.yaml", "require_pass: sample"),
    ] {
        let folder = package(
            &format!("{MODERN}type: scoring"),
            &[("sample/1", "1", "1"), ("secret/a/b/1", "1", "1")],
        );
        folder.write(format!("p/data/{file}"), content);
        cat(&folder).exits(2).says(file).says(content.split(':').next().unwrap());
    }
}

#[test]
fn a_multiplier_does_not_shrink_a_pass_fail_group() {
    let folder = package(
        &format!("{MODERN}type: scoring"),
        &[("secret/a/1", "", ""), ("secret/b/1", "", "")],
    );
    folder.write("p/output_validator/v.sh", "echo 0.5 > $3/score_multiplier.txt; exit 42");
    folder.write("p/data/secret/a/test_group.yaml", "max_score: 40");
    folder.write("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    assert_eq!(score(&cat(&folder).gives("AC PARTIAL")), (70.0, 100.0));
}

const POLYGON_XML: &str = r#"<problem><judging><testset name="tests"><time-limit>2000</time-limit>
    <memory-limit>268435456</memory-limit><test-count>2</test-count>
    <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
    <tests><test group="a" points="40"/><test group="b" points="60"/></tests></testset></judging>
    <assets><checker type="testlib"><source path="files/check.sh"/></checker></assets></problem>"#;

/// Two tests of 40 and 60 points. Each change replaces a piece of `problem.xml`.
pub fn polygon(checker: &str, changes: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    let xml = changes.iter().fold(POLYGON_XML.to_owned(), |xml, (old, new)| xml.replace(old, new));
    folder.write("p/problem.xml", xml).write("p/files/check.sh", checker);
    for name in ["01", "01.a", "02", "02.a"] {
        folder.write(format!("p/tests/{name}"), format!("{}\n", &name[..2]));
    }
    folder
}

#[test]
fn a_polygon_checker_that_asks_for_its_group_gets_it_and_the_interactor_does_not() {
    let checker = "[ \"$*\" = 'input output answer --testset tests --group a' ]";
    assert_eq!(score(&cat(&polygon(checker, &[])).gives("AC WA")), (40.0, 100.0));
    cat(&polygon("[ $# = 3 ]", &[])).gives("AC AC");

    let interactor = "<assets><interactor><source path='files/talk.sh'/></interactor>";
    let folder = polygon(checker, &[("<assets>", interactor)]);
    folder.write("p/files/talk.sh", "[ $# = 3 ]").write("quiet.sh", "true");
    folder.judged("run quiet.sh --cases p").gives("AC WA");
}

#[test]
fn testlibs_calls_for_the_group_count_only_if_that_testlib_has_them() {
    let folder = polygon("[ $# = 7 ] # \"own.h\"", &[]);
    folder.write("p/files/own.h", "checker.group ()");
    cat(folder.write("p/files/testlib.h", "checker.setGroup(argv[++i]);")).gives("AC AC");
    cat(folder.write("p/files/testlib.h", "")).gives("WA WA");
}

#[test]
fn a_polygon_checkers_points_count_only_as_a_percentage() {
    let checker = "echo points 50 >&2; exit 7 # quitp (50)";
    let percent = ("<judging>", "<judging treat-points-from-checker-as-percent='true'>");
    assert_eq!(score(&cat(&polygon(checker, &[percent]))), (50.0, 100.0));
    cat(&polygon(checker, &[])).exits(2).says("gives points");
}

#[test]
fn a_polygon_groups_points_go_to_tests_that_have_none() {
    let groups = (
        "</tests>",
        "</tests><groups><group name='a' points='15' points-policy='complete-group'/></groups>",
    );
    let folder = polygon("grep -q 01 $2", &[groups, (" points=\"40\"", "")]);
    assert_eq!(score(&cat(&folder)), (15.0, 75.0));
    cat(&polygon("true", &[groups])).exits(2).says("has 15 points, but its tests have 40");
}

#[test]
fn polygon_features_that_change_a_score_are_refused() {
    let grader = "<files><resources><file path='g.cpp'><assets><asset name='solution'/></assets></file></resources></files></problem>";
    for (old, new, named) in [
        ("</problem>", grader, "graders"),
        ("</assets>", "<scorer/></assets>", "scorer"),
        ("</judging>", "<testset name='more'><test points='5'/></testset></judging>", "`more`"),
        ("</tests>", "</tests><group name='a' points-policy='best'/>", "`best`"),
        ("<test-count>2", "<test-count>1", "more tests"),
    ] {
        cat(&polygon("true", &[(old, new)])).exits(2).says(named);
    }
    let pretests = "<testset name='pretests'><test points='5'/></testset></judging>";
    cat(&polygon("true", &[("</judging>", pretests)])).gives("AC AC");
}
