//! Groups that earn points only if other groups pass.

use crate::package_scores::polygon;
use crate::packages::{MODERN, cat, package, score};
use crate::support::Folder;

/// `large` requires `medium`, which requires `small`. Each case's input is its own name.
fn chain() -> Folder {
    let folder = Folder::new();
    for name in ["small/1", "small/2", "medium/1", "large/1"] {
        folder.case(&format!("p/{name}"), name, name);
    }
    let groups = "small = { points = 20 }\nmedium = { points = 30, require_pass = 'small' }\nlarge = { points = 50, require_pass = ['medium/'] }";
    folder.write("grader.toml", format!("[problems.p.groups]\n{groups}\n"));
    folder
}

#[test]
fn a_failed_group_costs_the_points_of_all_that_depend_on_it() {
    let folder = chain();
    for (failing, earned) in [("none", 100.0), ("large", 50.0), ("medium", 20.0), ("small.2", 10.0)]
    {
        let ran = folder.judged(&format!("run -- sed s/{failing}/wrong/"));
        assert_eq!(score(&ran), (earned, 100.0), "{failing}");
    }
    for index in 1..=3 {
        folder
            .grader(&format!("run --shard {index}/3 --json {index}.json -- sed s/small.2/wrong/"));
    }
    let merged = folder.judged("report 1.json 2.json 3.json").gives("AC AC AC WA");
    assert_eq!((score(&merged), &merged.cases()[0]["blocked"]), ((10.0, 100.0), &true.into()));
}

#[test]
fn a_skipped_case_blocks_nothing() {
    let folder = chain();
    folder.write("cases/p/small/2.toml", "skip = 'unfair'");
    assert_eq!(score(&folder.judged("run -- sed s/small.2/wrong/")), (90.0, 90.0));
    // But a failure still reaches past it.
    folder.write("cases/p/medium/1.toml", "skip = 'unfair'");
    assert_eq!(score(&folder.judged("run -- sed s/small.1/wrong/")), (0.0, 60.0));
    let cases = [("secret/1", "a", "a"), ("secret/2", "b", "b"), ("secret/3", "c", "c")];
    let folder = package("type: scoring", &cases);
    folder.write("grader.toml", "cases = 'p'\nproblems.p.cases.'secret/2'.skip = 'unfair'");
    assert_eq!(score(&folder.judged("run -- sed s/a/x/")), (0.0, 2.0));
}

#[test]
fn the_feedback_says_why_and_the_kit_scores_the_same() {
    let folder = chain();
    folder.write("class/ann/p.sh", "sed s/medium/wrong/");
    folder.grader("grade class --sandbox off --marks-only --out out").exits(0);
    assert_eq!(folder.scores(), "ann=20");
    let feedback = folder.read("out/feedback/ann.txt");
    assert!(feedback.contains("depend on") && !feedback.contains("whole group"), "{feedback}");
    folder.grader("report out --gradescope -").says("depend on");
    folder
        .grader("run class/ann")
        .says("p scores 20 / 100 on these cases.\nSome cases passed, but")
        .says("Lost: 50 points in large and 30 points in medium.");
    folder.grader("export kit").exits(0);
    assert_eq!(score(&folder.judged("run class/ann --config kit")), (20.0, 100.0));
    folder.write("cases/p/medium/1.toml", "hidden = true").grader("export kit").exits(0);
    assert_eq!(score(&folder.judged("run --config kit -- sed s/small/x/")), (0.0, 70.0));
}

#[test]
fn an_unknown_group_is_refused_with_the_nearest_name() {
    let folder = chain();
    folder.write("grader.toml", "[problems.p.groups.large]\nrequire_pass = 'smal'");
    folder.grader("run -- cat").exits(2).says("grader.toml:1").says("`smal`").says("`small`");
    folder.write(
        "grader.toml",
        "[problems.p.groups]\nlarge.require_pass = 'small'\nsmall.require_pass = 'large'",
    );
    folder.grader("run -- cat").exits(2).says("back to itself");
}

#[test]
fn require_pass_in_a_package_follows_the_same_rule() {
    let cases = [
        ("sample/1", "s", "s"),
        ("secret/a/1", "a", "a"),
        ("secret/b/1", "b", "b"),
        ("secret/c/1", "c", "c"),
    ];
    let folder = package(&format!("{MODERN}type: scoring"), &cases);
    folder
        .write("p/data/secret/a/test_group.yaml", "max_score: 20\nrequire_pass: sample")
        .write("p/data/secret/b/test_group.yaml", "max_score: 30")
        .write("p/data/secret/c/test_group.yaml", "max_score: 50\nrequire_pass: [secret/a]");
    let earned = |failing| score(&folder.judged(&format!("run --cases p -- sed s/{failing}/x/"))).0;
    assert_eq!(["s", "a", "b", "c"].map(earned), [30.0, 30.0, 70.0, 50.0]);
    let reweighted =
        "cases = 'p'\n[problems.p.groups]\n'secret/b'.points = 10\n'secret/c'.points = 90";
    assert_eq!(score(&folder.write("grader.toml", reweighted).judged("run -- sed s/a/x/")).0, 10.0);
    folder.write("p/data/secret/test_group.yaml", "require_pass: sample");
    assert_eq!(earned("s"), 0.0);
    folder.write("p/data/secret/c/test_group.yaml", "max_score: 50\nrequire_pass: a");
    cat(&folder).exits(2).says("secret/c/test_group.yaml").says("`a`, which has no cases");
}

#[test]
fn a_legacy_group_stops_earning_at_its_first_failure() {
    let cases = [
        ("sample/1", "s", "s"),
        ("secret/a/1", "a", "a"),
        ("secret/a/2", "b", "b"),
        ("secret/b/1", "c", "c"),
    ];
    let folder = package("type: scoring", &cases);
    folder.write("p/data/testdata.yaml", "grader_flags: ignore_sample\naccept_score: 10");
    let earned = |failing| score(&folder.judged(&format!("run --cases p -- sed s/{failing}/x/"))).0;
    assert_eq!(["s", "a", "b", "c", "none"].map(earned), [0.0, 0.0, 10.0, 20.0, 30.0]);
    folder.write("p/data/secret/a/testdata.yaml", "grader_flags: always_accept");
    assert_eq!(["a", "b"].map(earned), [10.0, 20.0]);
    for flags in ["avg", "accept_if_any_accepted\non_reject: continue"] {
        folder.write("p/data/secret/a/testdata.yaml", format!("grader_flags: {flags}"));
        cat(&folder).exits(2).says("on_reject: break").says(flags.lines().next().unwrap());
    }
}

#[test]
fn a_polygon_group_waits_for_its_dependencies() {
    let groups = "</tests><groups><group name='b'><dependencies><dependency group='a'/></dependencies></group></groups>";
    for (accepted, earned) in [("01", 40.0), ("02", 0.0), ("0", 100.0)] {
        let folder = polygon(&format!("grep -q {accepted} $2"), &[("</tests>", groups)]);
        assert_eq!(score(&cat(&folder)), (earned, 100.0));
    }
    let misspelt = groups.replace("'a'", "'A'");
    cat(&polygon("true", &[("</tests>", &misspelt)])).exits(2).says("`A`, which is no group");
}
