use std::collections::BTreeSet;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::formats::{format_1, saved};
use crate::support::{Folder, REPOSITORY, Ran};

/// The files that an outside validator refuses.
fn refused(folder: &Folder, schema: &str, files: &[String]) -> BTreeSet<String> {
    folder.write("schema.json", folder.grader(&format!("schema {schema}")).exits(0).stdout);
    let mut validator = folder.command_of("check-jsonschema");
    validator.args(["--schemafile", "schema.json", "--output-format", "json"]).args(files);
    let report = Ran::of(&mut validator).json();
    assert!(report["parse_errors"].as_array().is_none_or(Vec::is_empty), "{report:#}");
    let errors = report["errors"].as_array().unwrap();
    errors.iter().map(|error| error["filename"].as_str().unwrap().to_owned()).collect()
}

/// The schema and the grader must each take all of `right`, and refuse all of `wrong`.
fn assert_agreement(schema: &str, read_from: &str, right: &[&str], wrong: &[&str]) {
    let folder = Folder::with_sum();
    let mut texts = Vec::new();
    for (index, text) in right.iter().chain(wrong).enumerate() {
        folder.write(format!("{index}.toml"), text).write(read_from, text);
        let ran = folder.grader("run --sandbox off -- echo 5");
        assert_eq!(ran.status != Some(2), index < right.len(), "{text}\n{}", ran.all());
        texts.push((format!("{index}.toml"), *text));
    }
    let files: Vec<String> = texts.iter().map(|(file, _)| file.clone()).collect();
    let refused = refused(&folder, schema, &files);
    texts.retain(|(file, _)| refused.contains(file));
    assert_eq!(texts.iter().map(|(_, text)| *text).collect::<Vec<_>>(), wrong);
}

#[test]
fn an_editor_gets_a_description_for_every_key_and_is_offered_no_null() {
    for name in ["config", "case"] {
        let schema =
            Folder::new().grader(&format!("schema {name}")).exits(0).never_says("null").json();
        let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
        let keys: Vec<_> =
            tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
        assert!(keys.iter().any(|(key, _)| *key == "output_limit"));
        for (key, about) in keys {
            assert!(about["description"].is_string(), "{name}: {key}");
        }
    }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn every_config_and_case_file_in_the_repository_is_valid() {
    let (mut configs, mut cases) = (vec![format!("{REPOSITORY}/grader.toml")], Vec::new());
    for below in ["examples", "tests/suite", "tests/fixtures"] {
        for entry in WalkDir::new(format!("{REPOSITORY}/{below}")).into_iter().flatten() {
            let path = entry.path().display().to_string();
            if entry.file_name() == "grader.toml" && !path.contains("tests/suite") {
                configs.push(path);
            } else if path.ends_with(".toml") && entry.path().with_extension("out").exists() {
                cases.push(path);
            }
        }
    }
    assert!(configs.len() >= 3 && cases.len() >= 10, "{configs:?} {cases:?}");
    let folder = Folder::new();
    assert_eq!(refused(&folder, "config", &configs), [].into());
    assert_eq!(refused(&folder, "case", &cases), [].into());
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_config_schema_takes_and_refuses_what_the_grader_does() {
    let right = [
        "",
        "defaults.time = 2",
        "defaults.time = 0.5",
        "defaults.time = '1.5'",
        "defaults.time = '500 MS'",
        "defaults.time = '1m 30s'",
        "defaults.time = '2 seconds'",
        "defaults.memory = '1.5GiB'",
        "defaults.memory = '256 mb'",
        "defaults.memory = '64M'",
        "languages.python.extra_memory = 0",
        "defaults.tolerance = '1e-6'",
        "problems.sum.number = 7",
        "languages.c.compile = ['cc', '-O', 2, '{sources}']",
        "languages.c.compile = ''",
    ];
    let wrong = [
        "format = 2",
        "[problem.sum]",
        "defaults.tiem = '2s'",
        "defaults.time = 'soon'",
        "defaults.time = '2 secnds'",
        "defaults.time = 0",
        "defaults.memory = 256",
        "defaults.memory = '256'",
        "defaults.memory = '256MiG'",
        "defaults.compare = 'exakt'",
        "defaults.input_file = '../in.txt'",
        "defaults.checker = { program = 'cases' }",
        "defaults.checker = { program = 'cases', protocol = 'testlb' }",
        "problems.sum.points = -1",
        "problems.sum.groups.a.scoring = 'any'",
        "problems.sum.generate = [{ name = 'a', cuont = 2 }]",
        "problems.sum.generate = [{ name = 'a', count = 0 }]",
        "languages.c.compiler = 'cc'",
        "languages.c.compile = true",
        "sandbox.processes = 0",
        "build.memroy = '1GiB'",
    ];
    assert_agreement("config", "grader.toml", &right, &wrong);
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_case_schema_takes_and_refuses_what_the_grader_does() {
    let right = ["args = 'a b'", "args = ['a', 1]", "env = { A = 1, B = 'b' }", "exit = 255"];
    let wrong = ["arg = 'a'", "args = 1", "env = ['A']", "exit = 256", "points = 'a'"];
    assert_agreement("case", "cases/sum/1.toml", &right, &wrong);
}

#[test]
#[ignore = "needs check-jsonschema"]
fn old_and_new_results_are_valid_and_damaged_ones_are_not() {
    let folder = format_1();
    let old = ["class", "fail-fast", "class-shard-1", "run-shard-1", "silent-shard-2"];
    let mut files: Vec<String> = old.map(|name| format!("{name}.json")).into();
    let mut add = |name: &str, results: Value| {
        folder.write(format!("{name}.json"), results.to_string());
        files.push(format!("{name}.json"));
    };
    let suite = "--config suite --sandbox off";
    for (name, command) in [
        ("graded", format!("grade class {suite}")),
        ("reference", format!("run -p sum {suite}")),
        ("command", format!("run -p sum --fail-fast --shard 1/2 {suite} -- false")),
        ("redacted", "report graded.json --redact".to_owned()),
        ("student", "report graded.json --student 102".to_owned()),
    ] {
        add(name, folder.judged(&command).json());
    }
    for (name, key, value) in [
        ("new-field", "energy", json!(1)),
        ("new-verdict", "verdict", json!("PE")),
        ("new-kind", "mismatch", json!({"kind": "order", "line": 1, "column": 1})),
        ("wrong-score", "score", json!("1")),
        ("wrong-verdict", "verdict", json!(null)),
        ("wrong-mismatch", "mismatch", json!({"kind": "content", "lien": 1, "column": 1})),
    ] {
        let mut results = saved(&folder, "class.json");
        results["submissions"][0]["problems"][0]["cases"][0][key] = value;
        add(name, results);
    }
    let wrong = files.iter().filter(|file| file.starts_with("wrong-")).cloned().collect();
    assert_eq!(refused(&folder, "results", &files), wrong);
}
