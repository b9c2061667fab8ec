//! Completes an attempt that holds only the files which the student changed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::archive;
use super::file_classifier::FileClassifier;
use super::imports::{imports, read_start};
use super::unpack::Unpacker;
use crate::util::{files, text};

/// Copies the `earlier` attempt's other files into `later`: all of them if `later` has no new
/// program, and otherwise those that it imports. So an old program never competes with a renamed
/// one. Archives must still be packed, since each replaces its earlier version whole.
pub fn carry_over(
    earlier: &Path,
    later: &mut Unpacker,
    assignment: &dyn FileClassifier,
) -> io::Result<()> {
    let (old, new) = (names_in(earlier), names_in(&later.folder));
    let mut others = Vec::from_iter(old.difference(&new));

    let mut new_programs =
        Vec::from_iter(new.difference(&old).filter(|name| assignment.may_be_code(name)));
    for old_name in &old {
        if new_programs.is_empty() {
            break;
        }
        let start = read_start(File::open(earlier.join(old_name))?);
        new_programs.retain(|name| {
            assignment.mentions_a_problem(name) || !imports(&start, &files::name(name.as_ref()))
        });
    }
    let mut kept = if new_programs.is_empty() { std::mem::take(&mut others) } else { Vec::new() };
    let mut importers = Vec::from_iter(new.iter().map(|name| later.folder.join(name)));
    while let Some(path) = importers.pop().filter(|_| !others.is_empty()) {
        let start = read_start(File::open(path)?);
        let is_needed = |name: &mut &String| {
            let is_an_answer =
                assignment.mentions_a_problem(name) && !start.contains(&format!("\"{name}\""));
            imports(&start, &files::name(name.as_ref())) && !is_an_answer
        };
        for name in others.extract_if(.., is_needed) {
            importers.push(earlier.join(name));
            kept.push(name);
        }
    }
    if !kept.is_empty() {
        let names = text::list(kept.iter().map(text::visible), 8);
        later.notes.push(format!("kept {names} from an earlier attempt"));
    }
    kept.into_iter().try_for_each(|name| {
        archive::visit_file(&earlier.join(name), name, &mut |name, content| {
            later.add(name, content)
        })
    })
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let files =
        WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned()))
        .collect()
}
