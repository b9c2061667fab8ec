//! Changes one key of a TOML file, and leaves its comments and its layout as they are.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::util::files;

/// Sets `key` in the table at `table_path`. The file and the table are made if they do not exist.
pub fn set_key(path: &Path, table_path: &[String], key: &str, value: Value) -> Result<()> {
    let bytes = if path.exists() { std::fs::read(path)? } else { Vec::new() };
    let bom = if files::has_utf8_bom(&bytes) { "\u{feff}" } else { "" };
    let old = String::from_utf8(files::without_bom(bytes))?;
    let new = with_key(&old.replace("\r\n", "\n"), table_path, key, value)?;
    let new = if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
    Ok(files::write_atomically(path, format!("{bom}{new}").as_bytes())?)
}

fn with_key(text: &str, table_path: &[String], key: &str, mut value: Value) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    let mut is_inline = false;
    for name in table_path {
        let mut new = Table::new();
        new.set_implicit(true);
        let new = if is_inline { new.into_inline_table().into() } else { Item::Table(new) };
        let item = table.entry(name).or_insert(new);
        is_inline = item.is_inline_table();
        table = item.as_table_like_mut().with_context(|| format!("`{name}` is not a table"))?;
    }
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            // The decor holds a comment at the end of the line.
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_set_in_any_style_of_table_and_comments_stay() {
        let path = ["problems", "p", "cases", "a/b c"].map(String::from);
        for text in [
            "# top\n[problems.p]\ntime = 1 # why\n",
            "# top\nproblems.p.time = 1 # why\n",
            "# top\nproblems = { p = { time = 1 } } # why\n",
            "# top\n[problems.p.cases.'a/b c']\nexit = 1 # why\n",
            "# top\n[problems.p.cases]\n'a/b c' = { input = '' } # why\n",
        ] {
            let edited = with_key(text, &path, "exit", 3.into()).unwrap();
            let read: toml::Table = toml::from_str(&edited).unwrap();
            assert_eq!(read["problems"]["p"]["cases"]["a/b c"]["exit"], 3.into(), "{edited}");
            assert!(edited.starts_with("# top\n") && edited.contains(" # why\n"), "{edited}");
        }
    }
}
