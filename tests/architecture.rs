//! Holds the code to the map in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

const MAP: &str = include_str!("../docs/architecture.md");
/// A file that outgrows this most likely has two jobs.
const MOST_LINES: usize = 400;

/// The modules of each row of the map, from the top.
fn layers() -> Vec<Vec<String>> {
    let name = Regex::new(r"`(?:src/)?(\w+)(?:\.rs|/)?`").unwrap();
    let rows = MAP
        .split("| module | job |")
        .nth(1)
        .unwrap()
        .lines()
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    rows.map(|row| {
        name.captures_iter(row.split('|').nth(1).unwrap())
            .map(|found| found[1].to_owned())
            .collect()
    })
    .collect()
}

/// Each source file, with its top module and its text.
fn sources() -> Vec<(PathBuf, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let all = ["src", "reference"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(root.join(folder)))
        .map(|entry| entry.unwrap().into_path());
    let describe = |path: PathBuf| {
        let inside = path.strip_prefix(root).unwrap().with_extension("");
        let module =
            inside.iter().find(|part| *part != "src").unwrap().to_str().unwrap().to_owned();
        let text = fs::read_to_string(&path).unwrap();
        (path, module, text)
    };
    all.filter(|path| {
        path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("src/main.rs")
    })
    .map(describe)
    .collect()
}

#[test]
fn every_module_is_on_the_map_and_imports_only_from_above() {
    let order = layers().concat();
    let place = |module: &str| {
        order
            .iter()
            .position(|known| known == module)
            .unwrap_or_else(|| panic!("{module} is not on the map"))
    };
    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([\w,\s]+)\})").unwrap();
    let (sources, mut imports) = (sources(), 0);
    for (path, module, text) in &sources {
        for found in import.captures_iter(text) {
            for imported in found
                .get(1)
                .or(found.get(2))
                .unwrap()
                .as_str()
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
            {
                assert!(place(imported) <= place(module), "{} imports {imported}", path.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were recognised");
    for module in &order {
        assert!(sources.iter().any(|(_, its, _)| its == module), "{module} is only on the map");
    }
}

#[test]
fn only_the_command_line_prints_and_only_the_sandbox_is_unsafe() {
    let prints = Regex::new(r"\be?print(ln)?!|\bio::std(out|err)\(").unwrap();
    for (path, module, text) in
        sources().into_iter().filter(|(path, ..)| !path.ends_with("tests.rs"))
    {
        assert!(module == "cli" || !prints.is_match(&text), "{} prints", path.display());
        assert!(
            module == "sandbox" || !text.contains("unsafe_code"),
            "{} is unsafe",
            path.display()
        );
        assert!(text.lines().count() <= MOST_LINES, "{} is too long", path.display());
    }
}
