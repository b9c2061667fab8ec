//! Fills the placeholders of a language's commands. No shell ever sees the result.

use std::ffi::OsString;

#[derive(Clone, Debug, Default)]
pub struct Placeholders(Vec<(&'static str, Vec<OsString>)>);

impl Placeholders {
    pub fn with(self, placeholder: &'static str, value: impl Into<OsString>) -> Self {
        self.with_all(placeholder, [value])
    }

    pub fn with_all<V>(mut self, placeholder: &'static str, values: V) -> Self
    where
        V: IntoIterator<Item: Into<OsString>>,
    {
        self.0.push((placeholder, values.into_iter().map(Into::into).collect()));
        self
    }

    pub fn with_memory(self, bytes: u64, allowance: u64) -> Self {
        // The JVM refuses a larger stack.
        let stack = bytes.min(1 << 30);
        self.with("{memory_mib}", (bytes >> 20).max(1).to_string())
            .with("{heap_mib}", ((bytes + allowance / 2) >> 20).max(1).to_string())
            .with("{stack_mib}", (stack >> 20).max(1).to_string())
            .with("{stack_kib}", (stack >> 10).to_string())
    }

    /// A word that ends in a placeholder is repeated for each of its values.
    pub fn fill(&self, words: &[String]) -> Vec<OsString> {
        let mut filled = Vec::new();
        for word in words {
            if let Some((last, values)) = self.0.iter().find(|(name, _)| word.ends_with(name)) {
                let start = self.fill_word(&word[..word.len() - last.len()]);
                filled.extend(values.iter().map(|value| OsString::from_iter([&*start, value])));
            } else {
                filled.push(self.fill_word(word));
            }
        }
        filled
    }

    /// One pass, so a file named `{exe}.c` stays what it is.
    pub fn fill_word(&self, mut rest: &str) -> OsString {
        let mut filled = OsString::new();
        while let Some(first) = rest.chars().next() {
            let found = self.0.iter().find(|(placeholder, _)| rest.starts_with(placeholder));
            let length = found.map_or(first.len_utf8(), |(placeholder, _)| placeholder.len());
            match found {
                Some((_, values)) => filled.push(values.join(" ".as_ref())),
                None => filled.push(&rest[..length]),
            }
            rest = &rest[length..];
        }
        filled
    }
}
