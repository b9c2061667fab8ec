use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;

use super::case::Case;
use super::case_reader::CaseReader;
use super::groups::{Group, share_points};
use super::levels::Levels;
use super::{layout, pairing};
use crate::config::{Config, GroupScoring, Settings};
use crate::reference::testing::{joined, seeded};

/// An input's and an expected output's path, with `#` for the case's number.
const LAYOUTS: &[(&str, &str)] = &[
    ("#.in", "#.out"),
    ("#.IN", "#.Ans"),
    ("input#.txt", "output#.txt"),
    ("input_#.txt", "output_#.txt"),
    ("input/input#.txt", "output/output#.txt"),
    ("#", "#.a"),
];
const JUNK: &[&str] = &["._1.in", "1.in~", ".git/1.in", "__MACOSX/2.out", "README.md", "notes.txt"];
#[rustfmt::skip]
const NAME_PIECES: &[&str] = &[
    "1", "01", "a", "é ", ".in", ".out", ".ans", ".IN", ".a", ".txt", ".toml", ".err", ".files",
    "input", "output", "input1.txt", "output1.txt", "input/", "output/", "tests/", "secret/",
];
const FOLDERS: &[&str] = &["a", "a/b", "ab", "secret", "secret/b"];

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap())?;
    fs::write(path, content)
}

fn discover(folder: &Path) -> Vec<anyhow::Result<Case>> {
    let unset = Settings::default();
    let found = pairing::find(folder).unwrap().cases.into_iter();
    let levels = &Levels::new("p", &Default::default(), &Config::without_file().unwrap()).unwrap();
    let (flags, uses) = (&unset, Default::default());
    let reader = CaseReader { levels, flags, needs_expected: true, has_solver: true, uses };
    let read = |files: pairing::CaseFiles| {
        let keys = levels.keys_of(&files.name, &[], files.settings.as_deref())?;
        reader.read(files, keys, Default::default(), &unset)
    };
    found.map(read).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn cases_in_any_layout_are_found_paired_and_in_order(
        cases in btree_map((select(&["", "sample/", "secret/é b/"][..]), 0..200_u32), select(LAYOUTS), 1..6),
        junk in btree_set(select(JUNK), 0..3),
    ) {
        let home = TempDir::new().unwrap();
        let mut wanted = Vec::new();
        for ((group, number), (input, expected)) in cases {
            let path = |pattern: &str| home.path().join(group).join(pattern.replace('#', &number.to_string()));
            write(&path(input), "")?;
            write(&path(expected), "")?;
            wanted.push((format!("{group}{number}"), Some(path(input)), vec![path(expected)]));
        }
        junk.iter().try_for_each(|name| write(&home.path().join(name), ""))?;
        let found = discover(home.path()).into_iter().map(Result::unwrap);
        prop_assert_eq!(found.map(|case| (case.name, case.input, case.expected.files().to_vec())).collect::<Vec<_>>(), wanted);
    }

    #[test]
    fn among_any_files_each_input_is_in_a_case_or_a_fault(names in vec(joined(NAME_PIECES, 3), 1..9)) {
        let home = TempDir::new().unwrap();
        // A name may clash with an earlier one's folder.
        let written: BTreeSet<_> = names.iter().map(|name| home.path().join(name)).filter(|path| *path != home.path() && write(path, "").is_ok()).collect();
        let found = discover(home.path());
        let (problems, _) = layout::problem_folders(home.path()).unwrap();
        let is_plain = |path: &Path| path.strip_prefix(home.path()).unwrap().iter().all(|part| !crate::util::files::is_ignored_name(part));
        for input in written.iter().filter(|path| crate::util::files::extension(path) == "in" && is_plain(path)) {
            let mentions = found.iter().filter(|case| match case {
                Ok(case) => case.input.as_ref() == Some(input),
                Err(fault) => fault.to_string().replace(',', " ").contains(&format!("{} ", input.display())),
            });
            prop_assert!(mentions.count() >= 1, "{:?}", input);
            prop_assert_eq!(problems.iter().filter(|problem| input.starts_with(&problem.path)).count(), 1);
        }
        let used: Vec<_> = found.iter().flatten().flat_map(|case| case.input.iter().chain(case.expected.files())).collect();
        prop_assert_eq!(used.iter().collect::<BTreeSet<_>>().len(), used.len());
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn shared_points_add_up_and_each_group_gets_its_own(
        folders in vec(option::of(select(FOLDERS)), 1..10),
        tables in btree_map(select(FOLDERS), (option::of(0..70_u8), any::<bool>()), 0..3),
    ) {
        let name = |(n, folder): (usize, &Option<&str>)| folder.map_or(n.to_string(), |folder| format!("{folder}/{n}"));
        let names: Vec<String> = folders.iter().enumerate().map(name).collect();
        let groups: Vec<Group> = tables.iter().map(|(name, &(points, is_all))| Group {
            name: (*name).to_owned(),
            points: points.map(f64::from),
            scoring: if is_all { GroupScoring::All } else { GroupScoring::Each },
            hidden: None,
            requires: Vec::new(),
            location: "grader.toml:1".to_owned(),
        }).collect();
        match share_points((100.0, ""), &groups, &names.iter().map(|name| (name.as_str(), Default::default())).collect::<Vec<_>>()) {
            Err(error) => prop_assert!(error.to_string().starts_with("grader.toml:1: ")),
            Ok(scorings) => {
                let cases = || names.iter().zip(&scorings);
                let sum_below = |folder: &str| cases().filter(|(name, _)| Path::new(name).starts_with(folder)).map(|(_, scoring)| scoring.points).sum::<f64>();
                prop_assert!((sum_below("") - 100.0).abs() < 1e-9);
                for group in groups.iter().filter(|group| group.points.is_some()) {
                    let inner = groups.iter().filter(|inner| Path::new(&inner.name).starts_with(&group.name));
                    prop_assert!((sum_below(&group.name) - inner.filter_map(|inner| inner.points).sum::<f64>()).abs() < 1e-9);
                }
                for (name, scoring) in cases() {
                    let tied = groups.iter().find(|group| group.scoring == GroupScoring::All && Path::new(name).starts_with(&group.name));
                    prop_assert_eq!(scoring.all_or_nothing.as_ref(), tied.map(|group| &group.name));
                    prop_assert_eq!(scoring.is_hidden, name.starts_with("secret/"));
                }
            }
        }
    }
}
