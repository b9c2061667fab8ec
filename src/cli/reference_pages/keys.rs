use serde_json::Value;
use toml_edit::DocumentMut;

use super::{assert_is_current, choice, row, sentence, table_head};
use crate::cli::schema::of_toml;
use crate::config::FileTable;

const EXAMPLES: &str = include_str!("examples.toml");

const START: &str = "# Config keys

These are all the keys of `grader.toml`. Paths are relative to that file. [Suites](suites.md) explains how the tables fit
together, and which one wins when several set a key.
";

/// Each section's title, its table in the schema, its table in the examples, and its introduction.
#[rustfmt::skip]
const SECTIONS: &[(&str, &str, &str, &str)] = &[
    ("The top of the file", "", "", "These keys go before the first table."),
    ("Keys for any level", "CaseTable", "defaults", "These say how a case is run and judged. They can go in `[defaults]`, a problem, a group, a case's table or its `NAME.toml`.\nSee [Comparing](comparing.md), [Prompts](prompts.md) and [Regression suites](regression.md)."),
    ("`[defaults]`", "DefaultsTable", "problems.ID", "Besides the keys for any level, these can be set for all problems at once."),
    ("`[problems.ID]`", "ProblemTable", "problems.ID", "A problem takes every key of `[defaults]`, and these. See [Suites](suites.md) and [Assignments](assignments.md)."),
    ("`[problems.ID.groups.NAME]`", "GroupTable", "problems.ID.groups.NAME", "`NAME` is a folder of cases, such as `large` or `\"secret/large\"`. See [Points](suites.md#points)."),
    ("`[problems.ID.cases.NAME]`", "CaseTable", "problems.ID.cases.NAME", "`NAME` is [a case's name or a pattern](suites.md#cases-in-the-config). A case's `NAME.toml` takes the same keys."),
    ("`[[problems.ID.generate]]`", "GenerateTable", "problems.ID.generate", "Each entry makes one case or several. Only `name` is required. See [Generating](generating.md)."),
    ("`checker` and `interactor`", "CheckerTable", "problems.other.checker", "`program` and `protocol` are required. See [Checkers](checkers.md)."),
    ("`stdout` and `stderr`", "TextRule", "problems.other.stdout", "See [Rules in place of a file](comparing.md#rules-in-place-of-a-file)."),
    ("`inline`", "InlineTable", "problems.other.inline", "Each pattern is tried on every line of the input, and its first group is the value.\nSee [Expectations inside the input](regression.md#expectations-inside-the-input)."),
    ("`tests`", "TestsTable", "problems.other.tests", "Give `framework` or `command`. See [Unit tests](unit-tests.md)."),
    ("`rules`", "RuleTable", "problems.other.rules", "`check` and `deduct` are required. See [Rules](rules.md)."),
    ("`[feedback]`", "FeedbackTable", "feedback", "See [Feedback](feedback.md)."),
    ("`[late]`", "LateTable", "late", "Only `due` is required. See [Late work](marks.md#late-work)."),
    ("`[manual.NAME]`", "CriterionTable", "manual.NAME", "A [criterion](marks.md#criteria) that a person marks."),
    ("`[sandbox]`", "SandboxTable", "sandbox", "See [Sandbox](sandbox.md)."),
    ("`[build]`", "BuildTable", "build", "A build may also write 1 GiB, and run 1,024 processes and threads."),
    ("`[languages.NAME]`", "LanguageTable", "languages.NAME", "See [Languages](languages.md#changing-or-adding-one). Most languages need only `extensions`, `compile` and `run`."),
];

/// The values of a key that takes one of a few words.
fn choices(schema: &Value, key: &Value) -> String {
    let reference = key["anyOf"][0]["$ref"].as_str().or(key["allOf"][0]["$ref"].as_str());
    let definition = reference.and_then(|it| schema.pointer(it.trim_start_matches('#')));
    let variants = definition.and_then(|it| it["oneOf"].as_array()).into_iter().flatten();
    variants
        .map(|it| choice(it["const"].as_str().unwrap(), it["description"].as_str().unwrap()))
        .collect()
}

/// The keys of the table at this dotted path, as they are written there. A table is shown as its header.
fn examples_at(document: &DocumentMut, path: &str) -> Vec<(String, String)> {
    let mut item = document.as_item();
    for name in path.split_terminator('.') {
        item = item[name].get(0).unwrap_or(&item[name]);
    }
    let example = |(key, value): (&str, &toml_edit::Item)| {
        let header = format!("{path}.{key}").trim_start_matches('.').to_owned();
        let shown = match value.as_table() {
            Some(table) if table.is_implicit() => {
                format!("[{header}.{}]", table.iter().next().unwrap().0)
            }
            Some(_) => format!("[{header}]"),
            None if value.is_array_of_tables() => format!("[[{header}]]"),
            None => format!("{key} = {}", value.to_string().trim()),
        };
        (key.to_owned(), shown)
    };
    item.as_table_like().unwrap().iter().map(example).collect()
}

#[test]
fn the_page_of_keys_is_current_and_each_key_has_an_example_that_parses() {
    toml::from_str::<FileTable>(EXAMPLES).unwrap();
    let (schema, document) = (of_toml::<FileTable>(), EXAMPLES.parse().unwrap());
    let keys_of = |table: &str| match table {
        "" => &schema["properties"],
        _ => &schema["definitions"][table]["properties"],
    };
    let (mut page, mut listed) = (START.to_owned(), Vec::new());
    for (title, table, path, introduction) in SECTIONS {
        page += &format!("\n## {title}\n\n{introduction}\n");
        page += &table_head(&["key", "meaning", "example"]);
        for (key, example) in examples_at(&document, path) {
            let about = &keys_of(table)[&key];
            // Tables share keys, and each is listed once.
            if !about.is_null() && !listed.contains(&(key.clone(), about)) {
                let meaning =
                    sentence(about["description"].as_str().unwrap()) + &choices(&schema, about);
                page += &row(&[&format!("`{key}`"), &meaning, &format!("`{example}`")]);
                listed.push((key, about));
            }
        }
    }
    for table in schema["definitions"].as_object().unwrap().keys().map(String::as_str).chain([""]) {
        for (key, about) in keys_of(table).as_object().into_iter().flatten() {
            assert!(listed.contains(&(key.clone(), about)), "{table}'s `{key}` has no example");
        }
    }
    assert_is_current("keys.md", &page);
}
