//! `grader new`: adds a small problem that works, from one of the folders in `templates/`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, File, include_dir};

use crate::config::{self, Config};
use crate::suite::{self, Catalog, GIT_ATTRIBUTES};
use crate::util::{files, text};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");
/// A template's keys for the config, with `{files}` for the folder of its other files.
const TABLE: &str = "table.toml";

/// Returns the paths that were written to. It replaces no file, and only adds to the config's end.
pub fn new_problem(config: &Config, id: &str, template: &str) -> Result<Vec<PathBuf>> {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    ensure!(
        is_plain
            && id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !suite::is_group_name(id),
        "`{}` cannot be a problem's id; use letters, digits, - and _, as in two-sum, and not a group's name such as secret",
        text::visible(id)
    );
    let (own, cases) = (format!("staff/{id}"), cases_folder(config, id)?);
    let folders = [config.root.join(&own), cases.join(id)];
    let taken = text::list(folders.iter().filter(|path| files::is_taken(path)).map(text::path), 2);
    ensure!(taken.is_empty(), "{taken} is in the way, so nothing was written; pick another id");
    let table = TEMPLATES.get_file(format!("{template}/{TABLE}")).and_then(File::contents_utf8);
    let table = format!(
        "[problems.{id}]\n{}",
        table.context("there is no such template")?.replace("{files}", &own)
    );
    let config_path = config.path().map_or(config.root.join(config::FILE_NAME), Path::to_owned);
    let addition = addition_to(&config_path, &table)?;
    for file in embedded_files(&TEMPLATES) {
        let Ok(name) = file.path().strip_prefix(template) else { continue };
        let path = name
            .strip_prefix("cases")
            .map_or_else(|_| folders[0].join(name), |it| folders[1].join(it));
        if name != Path::new(TABLE) {
            create_new(&path, file.contents())
                .with_context(|| format!("cannot write {}", text::path(&path)))?;
        }
    }
    if folders[1].exists() && !files::is_taken(&cases.join(".gitattributes")) {
        create_new(&cases.join(".gitattributes"), GIT_ATTRIBUTES.as_bytes())?;
    }
    files::append(&config_path, addition.as_bytes()).with_context(|| {
        format!("cannot write {}; add this to it:\n{table}", text::path(&config_path))
    })?;
    Ok([config_path].into_iter().chain(folders).filter(|path| path.exists()).collect())
}

/// Where the suite keeps its problems' cases, or else will.
fn cases_folder(config: &Config, id: &str) -> Result<PathBuf> {
    let catalog = match Catalog::read(config, None) {
        // A new cases/ would hide those that are there.
        Err(error) if suite::find_default(&config.root).is_ok() => return Err(error),
        read => read.ok(),
    };
    let known = catalog.iter().flat_map(|it| &it.problems).map(|it| it.id.as_str());
    let mut known = known.chain(config.problems.keys().map(|it| it.get_ref().as_str()));
    ensure!(
        !known.any(|it| it.eq_ignore_ascii_case(id)),
        "there is a problem {id} already; pick another id"
    );
    let Some(Catalog { folder, problems, .. }) = catalog else {
        return Ok(config.cases.clone().unwrap_or_else(|| config.root.join("cases")));
    };
    ensure!(
        problems.iter().all(|it| it.has_listed_inputs() || !folder.starts_with(&it.folder)),
        "{0} holds one problem's cases itself, so it has no place for another; move them into a folder inside {0}",
        text::path(&folder)
    );
    Ok(folder)
}

/// What to append to the config. Fails if that would spoil it.
fn addition_to(config: &Path, table: &str) -> Result<String> {
    let old = if config.exists() { fs::read(config)? } else { Vec::new() };
    let gap = if old.is_empty() {
        ""
    } else if old.ends_with(b"\n") {
        "\n"
    } else {
        "\n\n"
    };
    let line_end = if old.ends_with(b"\r\n") { "\r\n" } else { "\n" };
    let addition = format!("{gap}{table}").replace('\n', line_end);
    let whole = String::from_utf8(files::without_bom(old)).ok().map(|old| old + &addition);
    let is_utf16 = files::head(config, 2).is_ok_and(|head| files::has_utf16_bom(&head));
    ensure!(
        !is_utf16 && whole.is_some_and(|whole| whole.parse::<toml::Table>().is_ok()),
        "a table cannot be added to the end of {}; save it as UTF-8, with `problems` not in braces",
        text::path(config)
    );
    Ok(addition)
}

pub fn embedded_files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(embedded_files)).collect()
}

/// Fails if the file exists.
pub fn create_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = files::temp_file_beside(path)?;
    file.write_all(bytes)?;
    file.persist_noclobber(path)?;
    Ok(())
}
