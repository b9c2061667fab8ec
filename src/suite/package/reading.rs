//! Reads a package's text and YAML files, with errors that name the file at fault.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use yaml_serde::{Mapping, Value};

use crate::model::Time;
use crate::util::{files, text};

/// For any file that is read whole, such as a description or a checker's source.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_OPEN_BRACKETS: usize = 1000;

/// The error for a package that needs a feature that grader lacks.
pub fn unsupported(place: &Path, feature: impl Display) -> anyhow::Error {
    let cause = format!("grader does not support {feature}, so it cannot judge this package");
    file_error(place, format!("{cause}; pick other problems with -p"))
}

pub fn file_error(place: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!("{}: {}", text::path(place), text::visible(cause.to_string()))
}

pub fn read_text(path: &Path) -> Result<String> {
    read_lossy(path).map_err(|cause| file_error(path, cause))
}

fn read_lossy(path: &Path) -> Result<String, String> {
    let bytes = files::read_within(path, MAX_FILE_BYTES)
        .map_err(|error| format!("cannot read it: {error}"))?;
    // Old packages spell their authors' names in Latin-1.
    Ok(String::from_utf8_lossy(&files::without_bom(bytes)).into_owned())
}

pub fn seconds(place: &Path, seconds: f64) -> Result<Time> {
    let time = Duration::try_from_secs_f64(seconds).ok();
    let time = time.filter(|time| time.as_millis() > 0 && time.as_secs() <= 86_400);
    let cause = format!("{seconds} seconds is no time limit; give from a millisecond to a day");
    time.map(Time).ok_or_else(|| file_error(place, cause))
}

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
        let value = if files::is_taken(&path) { read_yaml(&path) } else { Ok(Value::Null) };
        let value = value.map_err(|cause| file_error(&path, format!("{cause}; fix its YAML")))?;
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
        let unknown = self.names().find(|name| !known.split_whitespace().any(|key| key == name));
        unknown.map_or(Ok(()), |name| Err(unsupported(&self.path, format!("the key `{name}`"))))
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

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.into(), value.into());
    }

    pub fn table(&self, key: &str) -> Result<Self> {
        Self::of(&self.path, self.get(key).cloned().unwrap_or_default(), &format!("`{key}`"))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        let wrong = || file_error(&self.path, format!("`{key}` must be a single value"));
        self.get(key).map(|value| scalar(value).ok_or_else(wrong)).transpose()
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        let Some(written) = self.text(key)? else { return Ok(None) };
        let number = written.parse().ok().filter(|number: &f64| number.is_finite());
        let cause = format!("`{key}` must be a number, not `{written}`");
        ensure!(number.is_some(), file_error(&self.path, cause));
        Ok(number)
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
