//! Holds the code to the map in docs/architecture.md.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use self::imports::RustPath;

const MAP: &str = include_str!("../../docs/architecture.md");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A file that outgrows this most likely has two jobs.
const MOST_LINES: usize = 400;

struct SourceFile {
    path: String,
    module: RustPath,
    text: String,
}

/// Every file of the library but `lib.rs` and the unit tests.
fn sources() -> Vec<SourceFile> {
    let all = ["src", "reference"].map(|folder| WalkDir::new(Path::new(ROOT).join(folder)));
    let read = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(ROOT).unwrap().to_str().unwrap().to_owned();
        let module = path.strip_suffix(".rs")?.trim_start_matches("src/").trim_end_matches("/mod");
        // `#[path]` gives the sandbox's two back ends one name.
        let module =
            module.replace("sandbox/linux", "sandbox/os").replace("sandbox/portable", "sandbox/os");
        let is_wanted = !["lib", "main"].contains(&module.as_str()) && !module.ends_with("/tests");
        let module = module.split('/').map(str::to_owned).collect();
        is_wanted.then(|| SourceFile { module, text: fs::read_to_string(&file).unwrap(), path })
    };
    all.into_iter().flatten().filter_map(read).collect()
}

/// Each folder on the map, with those that it may import.
fn allowed_imports() -> BTreeMap<String, BTreeSet<String>> {
    let table = MAP.split_once("| folder | job | may import |").unwrap().1;
    let rows = table.lines().skip(2).take_while(|line| line.starts_with('|'));
    let read = |row: &str| {
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        let listed = cells[3].split(", ").filter(|name| !name.is_empty());
        let shared: &[&str] = match cells[1] {
            "reference" | "util" => &[],
            "model" => &["util"],
            _ => &["util", "model"],
        };
        (cells[1].to_owned(), listed.chain(shared.iter().copied()).map(str::to_owned).collect())
    };
    rows.map(read).collect()
}

/// A way from a node back to itself, if there is one.
fn find_cycle(edges: &BTreeMap<String, BTreeSet<String>>) -> Option<Vec<&String>> {
    let mut left: BTreeSet<&String> = edges.keys().collect();
    let next =
        |node: &String, left: &BTreeSet<&String>| edges[node].iter().find(|to| left.contains(to));
    while let Some(&dead_end) = left.iter().find(|node| next(node, &left).is_none()) {
        left.remove(dead_end);
    }
    let mut walk = vec![*left.first()?];
    loop {
        let node = next(walk[walk.len() - 1], &left)?;
        if let Some(start) = walk.iter().position(|seen| *seen == node) {
            return Some(walk.split_off(start));
        }
        walk.push(node);
    }
}

#[test]
fn each_folder_imports_just_what_the_map_allows() {
    let (allowed, mut used) = (allowed_imports(), BTreeMap::<_, BTreeSet<_>>::new());
    for SourceFile { path, module, text } in sources() {
        let folder = &module[0];
        let allowed = allowed.get(folder).unwrap_or_else(|| panic!("{folder} is not on the map"));
        let used = used.entry(folder.clone()).or_default();
        for import in imports::of_file(&module, &text) {
            let target =
                import.first().unwrap_or_else(|| panic!("{path} imports the crate's root"));
            assert!(
                target == folder || allowed.contains(target),
                "{path} imports {}",
                import.join("::")
            );
            used.insert(target.clone());
        }
    }
    for (folder, allowed) in &allowed {
        let used = used.get(folder).unwrap_or_else(|| panic!("{folder} is only on the map"));
        let unused = allowed.difference(used).find(|name| *name != "util" && *name != "model");
        assert_eq!(unused, None, "the map lets {folder} import this, but it does not");
    }
    assert_eq!(find_cycle(&allowed), None);
}

#[test]
fn the_files_of_a_folder_form_no_cycle() {
    let sources = sources();
    let modules: BTreeSet<&[String]> = sources.iter().map(|file| file.module.as_slice()).collect();
    let mut folders: BTreeMap<String, BTreeMap<String, BTreeSet<String>>> = BTreeMap::new();
    for SourceFile { module, text, .. } in &sources {
        for import in imports::of_file(module, text) {
            let mut prefixes = (1..=import.len()).rev().map(|length| &import[..length]);
            let Some(target) = prefixes.find(|prefix| modules.contains(prefix)) else { continue };
            // In the folder that holds both, a subfolder counts as one file.
            let depth = module.iter().zip(target).take_while(|(a, b)| a == b).count();
            let name = |path: &[String]| path.get(depth).cloned().unwrap_or("mod.rs".to_owned());
            if target != module {
                let edges = folders.entry(module[..depth].join("/")).or_default();
                edges.entry(name(module)).or_default().insert(name(target));
            }
        }
    }
    let cycles: Vec<_> =
        folders.iter().filter_map(|(folder, edges)| Some((folder, find_cycle(edges)?))).collect();
    assert!(cycles.is_empty(), "files that import each other: {cycles:?}");
}

#[test]
fn a_cycle_is_found_behind_any_lead_in() {
    let graph = |pairs: &[(&str, &str)]| {
        pairs
            .iter()
            .map(|(from, to)| (from.to_string(), BTreeSet::from([to.to_string()])))
            .collect()
    };
    assert_eq!(find_cycle(&graph(&[("a", "b"), ("b", "c"), ("c", "b")])).unwrap(), ["b", "c"]);
    assert_eq!(find_cycle(&graph(&[("a", "b"), ("b", "c")])), None);
}

#[test]
fn only_the_command_line_prints_and_only_the_sandbox_is_unsafe() {
    let prints = Regex::new(r"\be?print(ln)?!|\bio::std(out|err)\(").unwrap();
    for SourceFile { path, module, text } in sources() {
        assert!(module[0] == "cli" || !prints.is_match(&text), "{path} prints");
        assert!(module[0] == "sandbox" || !text.contains("unsafe_code"), "{path} is unsafe");
        assert!(text.lines().count() <= MOST_LINES, "{path} is too long");
    }
}

#[test]
fn no_two_types_share_a_name() {
    let definition =
        Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes: BTreeMap<String, BTreeSet<RustPath>> = BTreeMap::new();
    // The portable sandbox stands in for the Linux one, under the same names.
    for file in sources().iter().filter(|file| !file.path.ends_with("sandbox/portable.rs")) {
        for found in definition.captures_iter(&file.text) {
            homes.entry(found[1].to_owned()).or_default().insert(file.module.clone());
        }
    }
    homes.retain(|_, modules| modules.len() > 1);
    assert!(homes.is_empty(), "{homes:?}");
}

#[test]
fn every_file_that_the_map_names_exists() {
    let mention = Regex::new(r"`((?:src|tests|reference|\.ci)/[\w./-]*)`").unwrap();
    let paths: Vec<&str> =
        mention.captures_iter(MAP).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        assert!(Path::new(ROOT).join(path).exists(), "{path} is gone");
    }
}
