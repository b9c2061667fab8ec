//! What every later release must still read, and what this one must refuse.

use serde_json::{Value, json};

use crate::support::{Folder, REPOSITORY, each};

/// A copy, since the grader keeps its cache beside the config.
pub fn format_1() -> Folder {
    let folder = Folder::new();
    let fixtures = format!("{REPOSITORY}/tests/fixtures/format-1/.");
    assert!(folder.command_of("cp").args(["-R", &fixtures, "."]).status().unwrap().success());
    folder
}

pub fn saved(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

/// `now` may have more fields, but has each of `then`'s, with the same value.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, then) in then {
                let place = format!("{place}.{key}");
                assert_keeps(
                    now.get(key).unwrap_or_else(|| panic!("{place} is lost")),
                    then,
                    &place,
                );
            }
        }
        (Value::Array(now), Value::Array(then)) => {
            assert_eq!(now.len(), then.len(), "the length of {place}");
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_keeps(now, then, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// Without times, texts for people and all else that may change between two gradings.
fn marks(results: &Value) -> Value {
    const KEPT: &str = "problems submissions cases id name number title late lms partial verdict score \
        max_score credit hidden passed_users total_users passed_cases total_cases";
    match results {
        Value::Array(items) => items.iter().map(marks).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| KEPT.split(' ').any(|kept| kept == *key))
            .map(|(key, value)| (key.clone(), marks(value)))
            .collect(),
        other => other.clone(),
    }
}

#[test]
fn saved_results_are_written_back_whole() {
    let folder = format_1();
    for (name, status) in [("class.json", 2), ("fail-fast.json", 0)] {
        let again = folder.judged(&format!("report {name}")).exits(status).json();
        assert_keeps(&again, &saved(&folder, name), name);
    }
}

#[test]
fn saved_shards_of_a_class_merge_whole() {
    let folder = format_1();
    let ran = folder.judged("report class-shard-2.json class-shard-1.json").exits(0);
    assert_eq!(
        each(ran.json()["submissions"].as_array().unwrap(), "id"),
        ["101", "102", "105", "106"]
    );
    for (index, name) in ["class-shard-1.json", "class-shard-2.json"].into_iter().enumerate() {
        let shard = saved(&folder, name);
        assert_keeps(&ran.json()["machines"][index], &shard["machines"][0], name);
        for then in shard["submissions"].as_array().unwrap() {
            assert_keeps(&ran.student(then["id"].as_str().unwrap()), then, name);
        }
    }
}

#[test]
fn saved_shards_of_a_run_merge_with_their_groups_and_doubts() {
    let folder = format_1();
    let merged = |name: &str| {
        let shards = [1, 2, 3].map(|index| format!("{name}-shard-{index}.json"));
        folder.judged(&format!("report {}", shards.join(" ")))
    };
    let ran = merged("run").exits(0).gives("WA AC WA AC WA AC");
    assert_eq!(ran.json()["submissions"][0]["score"], 26.67);
    merged("fail-fast").exits(0).gives("WA SKIPPED SKIPPED SKIPPED SKIPPED SKIPPED");
    merged("silent").exits(0).grades("silent", "UNCLEAR");
}

#[test]
fn the_suite_gives_the_verdicts_and_scores_that_it_gave() {
    let folder = format_1();
    let ran = folder.judged("grade class --config suite --sandbox off").exits(2);
    assert_keeps(&ran.json(), &marks(&saved(&folder, "class.json")), "results");
    let scores = ["101", "102", "105", "106"].map(|id| ran.student(id)["score"].as_f64());
    assert_eq!(scores, [Some(141.5), Some(29.17), None, Some(0.0)]);
}

#[test]
fn the_suite_is_sound_and_its_seeds_give_the_same_cases() {
    let folder = format_1();
    folder.grader("check --config suite --sandbox off").exits(0).says("2 solutions");
    folder.grader("generate --check --config suite --sandbox off").exits(0).says("4 up to date");
}

#[test]
fn the_record_still_says_which_files_generate_may_replace() {
    let folder = format_1();
    let config = folder.read("suite/grader.toml").replace("seed = 7", "seed = 20");
    folder.write("suite/grader.toml", config);
    folder.grader("generate --config suite --sandbox off").exits(0);
    assert_eq!(folder.read("suite/cases/sum/secret/all/seeded-2.in"), "3 21\n");
}

#[test]
fn a_newer_config_is_refused_before_its_keys_are() {
    let folder = Folder::with_sum();
    let run = |config: &str| folder.write("grader.toml", config).grader("run -- echo 5");
    run("format = 1").exits(0);
    run("colour = 1\nformat = 2\n[defaults]\ntime = { cpu = 1 }")
        .exits(2)
        .says("grader.toml has format 2, and this grader reads up to 1; upgrade grader")
        .never_says("colour");
    for wrong in ["0", "-1", "'1'", "1.5"] {
        run(&format!("\nformat = {wrong}")).exits(2).says("grader.toml:2: ").says("format = 1");
    }
}

#[test]
fn a_newer_record_of_generated_cases_is_refused() {
    let folder = format_1();
    folder.write("suite/cases/sum/.generated.toml", "format = 2\nfiles = ['a.in']");
    let ran = folder.grader("generate --config suite --sandbox off").exits(2);
    ran.says(".generated.toml has format 2").says("upgrade grader").never_says("delete it");
}

#[test]
fn results_that_could_be_misread_are_refused_and_no_report_is_written() {
    let folder = format_1();
    for (place, value, cause) in [
        ("/format", json!(2), "has format 2"),
        ("/submissions/1/problems/0/verdict", json!("PE"), "holds `PE`"),
        ("/submissions/1/problems/0/cases/1/verdict", json!("IDLE"), "holds `IDLE`"),
        ("/submissions/1/problems/0/cases/1/mismatch/kind", json!("order"), "holds `order`"),
    ] {
        let mut results = saved(&folder, "class.json");
        *results.pointer_mut(place).unwrap() = value;
        let ran =
            folder.write("new.json", results.to_string()).grader("report new.json --csv a.csv");
        ran.exits(2).says(&format!("new.json {cause}")).says("upgrade grader");
        assert!(!folder.path("a.csv").exists());
    }
}

#[test]
fn unknown_fields_of_results_are_passed_over() {
    fn extend(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(extend),
            Value::Object(fields) => {
                fields.values_mut().for_each(extend);
                fields.insert("added_later".into(), json!({"verdict": "PE"}));
            }
            _ => {}
        }
    }

    let folder = format_1();
    let mut results = saved(&folder, "class.json");
    extend(&mut results);
    let again = folder.write("new.json", results.to_string()).judged("report new.json").json();
    assert_keeps(&again, &saved(&folder, "class.json"), "results");
}

#[test]
fn one_student_is_regraded_into_saved_results_without_making_the_others_stale() {
    let folder = format_1();
    let mut earlier = saved(&folder, "class.json");
    // What the first release gives for this suite. The saved file is from a build before it.
    earlier["cases_digest"] = json!("4411044a8070dca7eef8e7c56227b87d");
    folder.write("out/results.json", earlier.to_string());
    let regrade =
        || folder.judged("grade class --config suite --sandbox off --out out --student 101").json();
    let results = regrade();
    assert_eq!(results["partial"], false);
    // Saved results hold this digest, so it must stay the same while the suite does.
    assert_eq!(results["cases_digest"], "5a4c050de69c045d044cf0232cf74530");

    folder.write("out/results.json", earlier.to_string());
    folder.shell("echo '[languages.rust]\ntime_factor = 2' >> suite/grader.toml").exits(0);
    assert_eq!(regrade()["partial"], true);
}
