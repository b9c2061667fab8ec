use anyhow::Result;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema as Node};
use serde_json::{Value, json};

use super::console::print;
use super::status::Status;
use crate::config::{CaseTable, FileTable};
use crate::model::{MismatchKind, Results, Verdict};

const EXAMPLE: &str = "\
Example:
  grader schema config > grader.schema.json";

/// Print the JSON Schema of a file, for an editor or a validator
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct SchemaArgs {
    /// The kind of file to describe
    #[arg(value_name = "KIND")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// grader.toml
    Config,
    /// The NAME.toml beside a case
    Case,
    /// What --json and --out write
    Results,
}

impl SchemaArgs {
    pub fn execute(&self) -> Result<Status> {
        let schema = match self.file {
            File::Config => of_toml::<FileTable>(),
            File::Case => of_toml::<CaseTable>(),
            File::Results => of_results(),
        };
        print(serde_json::to_string_pretty(&schema)? + "\n")?;
        Ok(Status::Success)
    }
}

/// Draft 7 is the one that every editor knows.
fn settings() -> SchemaSettings {
    // Strict validators refuse formats such as `uint32`.
    SchemaSettings::draft07().with_transform(RecursiveTransform(|node: &mut Node| {
        node.remove("format");
    }))
}

pub(super) fn of_toml<T: JsonSchema>() -> Value {
    let settings = settings().with_transform(RecursiveTransform(drop_null));
    settings.into_generator().into_root_schema_for::<T>().into()
}

/// TOML has no null, so an editor must not offer it.
fn drop_null(node: &mut Node) {
    let Some(keywords) = node.as_object_mut() else { return };
    keywords.retain(|_, value| !value.is_null());
    for (keyword, null) in [("type", json!("null")), ("anyOf", json!({"type": "null"}))] {
        if let Some(Value::Array(choices)) = keywords.get_mut(keyword) {
            choices.retain(|choice| *choice != null);
        }
    }
}

fn of_results() -> Value {
    let generator = settings().for_serialize().into_generator();
    let mut schema: Value = generator.into_root_schema_for::<Results>().into();
    for growing in [Verdict::schema_name(), MismatchKind::schema_name()] {
        let definition = &mut schema["definitions"][&*growing];
        let later = json!({"type": "string", "description": "One that a later release added."});
        *definition = json!({"anyOf": [definition.take(), later]});
    }
    schema
}
