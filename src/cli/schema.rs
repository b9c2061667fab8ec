use anyhow::Result;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema as Node};
use serde_json::{Value, json};

use super::Status;
use super::console::print;
use crate::config::{CaseTable, FileTable};

const EXAMPLE: &str = "\
Example:
  grader schema config > grader.schema.json";

/// Print the JSON Schema of a file, for an editor or a validator
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Schema {
    /// The file to describe
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// grader.toml
    Config,
    /// The NAME.toml beside a case
    Case,
}

impl Schema {
    pub fn execute(&self) -> Result<Status> {
        let schema = match self.file {
            File::Config => of_toml::<FileTable>(),
            File::Case => of_toml::<CaseTable>(),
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

fn of_toml<T: JsonSchema>() -> Value {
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
