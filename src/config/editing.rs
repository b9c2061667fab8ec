//! Changes keys of a TOML file, and leaves its comments and its layout as they are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::util::{files, text};

pub struct EditedToml {
    path: PathBuf,
    document: DocumentMut,
    bom: &'static str,
    newline: &'static str,
}

impl EditedToml {
    /// A file that does not exist is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = if path.exists() { std::fs::read(path)? } else { Vec::new() };
        let bom = if files::has_utf8_bom(&bytes) { "\u{feff}" } else { "" };
        let text = String::from_utf8(files::without_bom(bytes))?;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let document = text.replace("\r\n", "\n").parse()?;
        Ok(Self { path: path.to_owned(), document, bom, newline })
    }

    /// Makes the table if it does not exist.
    pub fn set(&mut self, table_path: &[String], key: &str, mut value: Value) -> Result<()> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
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
        Ok(())
    }

    pub fn save(self) -> Result<()> {
        let edited = self.bom.to_owned() + &self.document.to_string().replace('\n', self.newline);
        let saved = files::write_atomically(&self.path, edited.as_bytes());
        saved.with_context(|| format!("cannot write {}", text::path(&self.path)))
    }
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
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let mut toml = EditedToml::open(file.path()).unwrap();
            toml.set(&path, "exit", 3.into()).and_then(|()| toml.save()).unwrap();
            let edited = std::fs::read_to_string(&file).unwrap();
            let read: toml::Table = toml::from_str(&edited).unwrap();
            assert_eq!(read["problems"]["p"]["cases"]["a/b c"]["exit"], 3.into(), "{edited}");
            assert!(edited.starts_with("# top\n") && edited.contains(" # why\n"), "{edited}");
        }
    }
}
