//! An outcome is reused only while nothing that it depends on has changed.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

/// The keys that decide names, points, or what other commands do, but never a run's outcome.
#[rustfmt::skip]
const HARMLESS: [&str; 29] = [
    "format", "number", "title", "points", "hidden", "hint", "known_failure", "skip", "files",
    "reference", "solutions", "generator", "validator", "generate", "setup", "cwd", "language", "rules",
    "late", "manual", "feedback", "cache_size", "shortcuts", "give_up_after",
    "statement", "starter", "validator_args",
    // These only hold keys, or pick files, whose effect is tested.
    "groups", "cases",
];
/// These need a suite of their own, and have a test of their own.
const LAYOUT: [&str; 5] = ["inputs", "exclude", "inline", "tests", "compile_flags"];

fn logged(folder: &Folder, arguments: &str) -> Ran {
    Ran::of(folder.command(arguments).env("GRADER_LOG", "debug"))
}

/// Every key that a schema allows, as a dotted path, with a value that is not its default.
fn settings(root: &Value, node: &Value, path: &str, found: &mut Vec<(String, Value)>) {
    let named = [node, &node["anyOf"][0], &node["allOf"][0]]
        .into_iter()
        .find_map(|node| node["$ref"].as_str());
    let kind = named.map_or("", |name| name.rsplit('/').next().unwrap());
    let node = if kind.is_empty() { node } else { &root["definitions"][kind] };
    let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let has_type = |name: &str| node["type"] == name || node["type"][0] == name;
    let value = match (path.rsplit('.').next().unwrap(), kind) {
        (key, _) if HARMLESS.contains(&key) && !path.starts_with("languages.") => Value::Null,
        (key, _) if LAYOUT.contains(&key) => return,
        ("stdout" | "stderr", _) => json!({"contains": "ok"}),
        ("expected" | "expected_stderr" | "stdin", _) => json!("other.sh"),
        ("scrub", _) => json!([["a", "b"]]),
        ("problems", _) => {
            return settings(root, &node["additionalProperties"], &below("p"), found);
        }
        ("languages", _) => {
            return settings(root, &node["additionalProperties"], &below("shell"), found);
        }
        _ if node["properties"].is_object() => {
            let properties = node["properties"].as_object().unwrap().iter();
            return properties.for_each(|(key, node)| settings(root, node, &below(key), found));
        }
        ("program", _) => json!("other.sh"),
        ("provided", _) => json!("library"),
        ("submit", _) => json!(["other.sh"]),
        ("main", _) if path.starts_with("problems.") => return,
        ("extract", _) => json!("o"),
        (_, "Typing") => json!("plain"),
        ("read", _) => json!(["library"]),
        ("extensions" | "interpreters", _) => json!(["sh"]),
        ("run", _) => json!("sh {main}"),
        (_, "Protocol") => json!("kattis"),
        (_, "CompareMode") => json!("lines"),
        (_, "Time") => json!("7s"),
        (_, "Size") => json!("77MiB"),
        (_, "Amount") => json!(3),
        (_, "Words") => json!("true"),
        _ if has_type("boolean") => json!(true),
        _ if has_type("integer") => json!(77),
        _ if has_type("string") => json!("echo"),
        _ if has_type("array") => json!(["other"]),
        _ if has_type("object") => json!({"NAME": "value"}),
        _ => panic!("give {path} a value here, or list it as harmless"),
    };
    found.push((path.to_owned(), value));
}

/// The cache key of the one case, with these lines in the file.
fn key_with(folder: &Folder, file: &str, lines: &[String]) -> String {
    let ran = logged(folder.write(file, lines.join("\n")), "grade class --sandbox off");
    let (_, key) =
        ran.stderr.split_once("(key ").unwrap_or_else(|| panic!("{lines:?}\n{}", ran.all()));
    folder.write(file, "");
    key[..32].to_owned()
}

#[test]
fn every_setting_in_the_schemas_changes_the_key_unless_it_is_harmless() {
    let folder = Folder::new();
    folder.case("p/1", "", "ok\n").write("class/ann/p.sh", "echo ok").write("grader.toml", "");
    folder.write("check.sh", "exit 0").write("other.sh", "exit 1").write("library/data", "");
    let (mut changed, mut harmless) = (0, BTreeSet::new());
    for (kind, file) in [("config", "grader.toml"), ("case", "cases/p/1.toml")] {
        let (schema, mut all) = (folder.grader(&format!("schema {kind}")).json(), Vec::new());
        settings(&schema, &schema, "", &mut all);
        let plain = key_with(&folder, file, &[]);
        assert_eq!(plain, key_with(&folder, file, &[]));
        for (path, value) in all {
            if value.is_null() {
                harmless.insert(path.rsplit('.').next().unwrap().to_owned());
                continue;
            }
            // A checker's keys need a checker to change.
            let table = path.rsplit_once('.').map_or("", |(table, _)| table);
            let mut lines = Vec::new();
            if table.ends_with("checker") || table.ends_with("interactor") {
                lines = vec![
                    format!("{table}.program = 'check.sh'"),
                    format!("{table}.protocol = 'testlib'"),
                ];
            }
            let before =
                if lines.is_empty() { plain.clone() } else { key_with(&folder, file, &lines) };
            lines.retain(|line| !line.starts_with(&format!("{path} =")));
            lines.push(format!("{path} = {}", toml::Value::try_from(value).unwrap()));
            assert_ne!(key_with(&folder, file, &lines), before, "{path} is not in the key");
            changed += 1;
        }
    }
    assert_eq!(harmless, HARMLESS.map(str::to_owned).into());
    assert!(changed > 80, "only {changed} settings were found");
}

#[test]
fn the_files_that_placeholders_name_and_the_inline_values_are_in_the_key() {
    let folder = Folder::new();
    folder
        .write("class/ann/p.sh", "cat \"$2\"")
        .write("t/a.x", "# expect: ok\n")
        .write("t/a.data", "ok\n");
    let config = "[problems.p]\ninputs = 't/*.x'\nargs = '{input} {stem}.data'\ninline.stdout = '# expect: (.*)'";
    let grade = || folder.judged("grade class --sandbox off");
    folder.write("grader.toml", config);
    grade().gives("AC");
    assert_eq!(grade().cases()[0]["reused"], true);
    folder.write("t/a.data", "no\n");
    grade().gives("WA");
    folder.write("t/a.x", "# expect: no\n");
    grade().gives("AC");
}

#[test]
fn the_log_shows_each_command_and_why_an_outcome_is_or_is_not_reused() {
    let folder = Folder::with_sum();
    folder.write("class/ann.sh", "echo 5; echo oops >&2");
    let grade =
        |flags: &str| logged(&folder, &format!("grade class --sandbox off {flags}")).exits(0);
    grade("").says("ann sum/1: not reused, since nothing is saved").says("/ann.sh");
    grade("").says("ann sum/1: reused, since nothing changed").never_says("/ann.sh");
    grade("--time 3s").says("not reused, since settings.time changed");
    grade("--rerun").says("not reused, since --rerun was given");
    folder.write("cases/sum/1.err", "");
    grade("")
        .says("expected.stderr changed")
        .says("AC for standard output")
        .says("WA for standard error");
    folder.grader("grade class --sandbox off --rerun").exits(0).never_says("debug:");
}

#[test]
fn a_new_folder_or_an_executable_bit_in_a_cases_files_is_a_change() {
    let folder = Folder::with_sum();
    folder
        .write("cases/sum/1.files/tool", "echo 5")
        .write("class/ann.sh", "set -e; : > out/log; ./tool");
    for (change, verdict) in [
        ("true", "RE"),
        ("mkdir cases/sum/1.files/out", "RE"),
        ("chmod +x cases/sum/1.files/tool", "AC"),
        ("rmdir cases/sum/1.files/out", "RE"),
    ] {
        folder.shell(change).exits(0);
        folder.judged("grade class --sandbox off").gives(verdict).says("\"reused\": false");
    }
}

#[test]
fn a_library_in_the_toolchains_own_folder_is_a_change() {
    let folder = Folder::with_sum();
    folder
        .write("kit/bin/zrun", "#!/bin/sh\n. \"$(dirname \"$0\")/../lib/course\"\n")
        .write("class/ann.z", "");
    folder.write("grader.toml", "[languages.z]\nextensions = ['z']\nrun = 'kit/bin/zrun {main}'");
    folder.shell("chmod +x kit/bin/zrun").exits(0);
    let grade = || folder.judged("grade class --sandbox off").exits(0);
    for (library, verdict) in [("echo 4", "WA"), ("echo 5", "AC")] {
        folder.write("kit/lib/course", library);
        grade().gives(verdict).says("\"reused\": false");
        grade().gives(verdict).says("\"reused\": true");
    }
}

#[test]
#[ignore = "needs Python with venv"]
fn a_library_in_a_virtual_environment_is_a_change() {
    let folder = Folder::with_sum();
    folder.write("class/ann.py", "import course; print(course.X)");
    folder.shell("/usr/bin/python3 -m venv --without-pip v").exits(0);
    for (value, verdict) in [(4, "WA"), (5, "AC")] {
        let install = format!("echo 'X = {value}' > $(echo v/lib/*/site-packages)/course.py");
        folder
            .shell(&format!("{install}; PATH=$PWD/v/bin:$PATH grader grade class --json -"))
            .gives(verdict);
    }
}
