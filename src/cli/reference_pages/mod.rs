//! Makes the manual's tables of flags and keys from the code, so that they cannot drift from it.

mod flags;
mod keys;

use std::fs;
use std::path::Path;

const UPDATE: &str = "UPDATE_DOCS=1 cargo test --lib reference_pages";

fn assert_is_current(name: &str, page: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    let page = format!("<!-- Made from the code by `{UPDATE}`. -->\n\n{page}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(&path).is_ok_and(|saved| saved == page);
    assert!(is_current, "docs/{name} is out of date; run `{UPDATE}`");
}

fn row(cells: &[&str]) -> String {
    let escaped = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', " "));
    format!("| {} |\n", Vec::from_iter(escaped).join(" | "))
}

fn table_head(headings: &[&str]) -> String {
    format!("\n{}{}|\n", row(headings), "|---".repeat(headings.len()))
}

fn sentence(text: impl ToString) -> String {
    text.to_string().trim_end_matches('.').to_owned() + "."
}

/// One of the values that a key or a flag may have, on a line of its own.
fn choice(name: &str, meaning: impl ToString) -> String {
    format!("<br>`{name}`: {}", sentence(meaning))
}
