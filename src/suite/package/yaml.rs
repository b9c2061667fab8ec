//! Reads the YAML files of a Kattis package.

use std::path::{Path, PathBuf};

use anyhow::Result;
use yaml_serde::{Mapping, Value};

use super::reading::{file_error, read_lossy, unsupported};
use crate::util::files;

const MAX_OPEN_BRACKETS: usize = 1000;

pub fn read_yaml(path: &Path) -> Result<Value, String> {
    let text = read_lossy(path)?;
    // The parser's time grows with the square of the depth, and it checks the depth only afterwards.
    let mut open = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        if open > MAX_OPEN_BRACKETS {
            return Err(format!("over {MAX_OPEN_BRACKETS} brackets are open"));
        }
    }
    yaml_serde::from_str(&text).map_err(|error| error.to_string())
}

#[derive(Clone, Default)]
pub struct Yaml {
    pub path: PathBuf,
    keys: Mapping,
}

impl Yaml {
    /// A file that is absent or empty has no keys.
    pub fn read(path: PathBuf) -> Result<Self> {
        if !files::is_taken(&path) {
            return Ok(Self { path, keys: Mapping::new() });
        }
        let value = read_yaml(&path)
            .map_err(|cause| file_error(&path, format!("{cause}; mend its YAML")))?;
        Self::of(&path, value, "the file")
    }

    fn of(path: &Path, value: Value, what: &str) -> Result<Self> {
        let keys = match value {
            Value::Null => Mapping::new(),
            Value::Mapping(keys) => keys,
            _ => return Err(file_error(path, format!("{what} must hold lines like `key: value`"))),
        };
        Ok(Self { path: path.to_owned(), keys })
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key).filter(|value| !value.is_null())
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.keys.keys().map(|key| scalar(key).unwrap_or_default())
    }

    /// Refuses an unknown key, since it might change a verdict. `known` is separated by spaces.
    pub fn allow_only(&self, known: &str) -> Result<()> {
        match self.names().find(|name| !known.split_whitespace().any(|key| key == name)) {
            Some(name) => Err(unsupported(&self.path, format!("the key `{name}`"))),
            None => Ok(()),
        }
    }

    /// Adds the parent's keys that are absent here, if `is_inherited` allows them.
    pub fn inheriting(mut self, parent: &Self, is_inherited: impl Fn(&str) -> bool) -> Self {
        for name in parent.names().filter(|name| is_inherited(name)) {
            if let (None, Some(value)) = (self.get(&name), parent.get(&name)) {
                self.keys.insert(name.into(), value.clone());
            }
        }
        self
    }

    pub fn table(&self, key: &str) -> Result<Self> {
        Self::of(&self.path, self.get(key).cloned().unwrap_or_default(), &format!("`{key}`"))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        let wrong = || file_error(&self.path, format!("`{key}` must be a single value"));
        self.get(key).map(|value| scalar(value).ok_or_else(wrong)).transpose()
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |written: String| {
            let number = written.parse().ok().filter(|number: &f64| number.is_finite());
            let cause = format!("`{key}` must be a number, not `{written}`");
            number.ok_or_else(|| file_error(&self.path, cause))
        };
        self.text(key)?.map(parse).transpose()
    }

    /// A list, or one string of words.
    pub fn words(&self, key: &str) -> Result<Vec<String>> {
        let split = |words: String| words.split_whitespace().map(str::to_owned).collect();
        let words = match self.get(key) {
            None => Some(Vec::new()),
            Some(Value::Sequence(items)) => items.iter().map(scalar).collect(),
            Some(value) => scalar(value).map(split),
        };
        words.ok_or_else(|| unsupported(&self.path, format!("a `{key}` that is not plain words")))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}
