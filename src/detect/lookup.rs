//! Finds one problem's program among a submission's files.

use std::collections::BTreeSet;
use std::path::Path;

use super::file_set::FileSet;
use super::gather::CandidateFiles;
use super::inventory::{Item, Role};
use super::main_file::{has_usual_name, is_compiled_to_a_binary};
use super::naming::{Claim, Fit};
use crate::model::{BuildRecipe, SourceProgram};
use crate::util::{files, text};

pub struct Found<'a> {
    pub source: SourceProgram,
    /// The files that it is known to use.
    pub used: FileSet<'a>,
    pub is_a_guess: bool,
    pub notes: Vec<String>,
}

/// `named` is the file that has the problem's name, if one does.
pub fn one_program<'a>(
    around: &CandidateFiles<'a>,
    named: Option<&'a Item>,
) -> Result<Found<'a>, String> {
    let makefile = around.own.makefile().filter(|_| named.is_none_or(is_compiled_to_a_binary));
    let (main, is_a_guess) = match (makefile, named) {
        (Some(makefile), _) => (makefile, false),
        (None, Some(named)) => (driver_of(named, &around.free).unwrap_or(named), false),
        (None, None) => {
            let (main, is_a_guess) = around.own.main_file()?;
            (driver_of(main, &around.free).unwrap_or(main), is_a_guess)
        }
    };
    let (source, used) = around.program(main);
    let is_unexpected =
        is_a_guess || (makefile.is_none() && named.is_some_and(|named| named.path != main.path));
    let notes = is_unexpected
        .then(|| format!("took {} as the program", text::path(&main.path)))
        .into_iter()
        .collect();
    Ok(Found { source, used, is_a_guess, notes })
}

/// The program that uses this file, if the file is only a library.
fn driver_of<'a>(file: &'a Item, free: &FileSet<'a>) -> Option<&'a Item> {
    let peers = free.sources().filtered(|other| {
        other.path != file.path && file.is_runnable() && other.language().id == file.language().id
    });
    if peers.items.is_empty() {
        return None;
    }
    let is_surely_a_library =
        free.has_main(file) == Some(false) || files::stem(&file.path) == "__init__";
    let drivers = match free.has_main(file) {
        _ if is_surely_a_library => peers.starts(),
        Some(_) => return None,
        None => peers.filtered(|peer| has_usual_name(peer) && free.imported_by(peer).0.holds(file)),
    };
    drivers.iter().next().filter(|_| drivers.items.len() == 1)
}

/// `None` if nothing that can run has the problem's name.
pub fn by_name<'a>(
    problem: &str,
    all: &FileSet<'a>,
    unclaimed: &FileSet<'a>,
    claims: &[Claim<'a>],
) -> Option<Result<Found<'a>, String>> {
    let own_claims = || claims.iter().filter(|claim| claim.problem == problem);
    let runnable = || own_claims().filter(|claim| claim.item.is_runnable());
    // A source outranks an executable, which is most likely an old build of it.
    let rank = |claim: &&Claim<'_>| {
        (matches!(claim.item.role, Role::Executable(_)), claim.fit, claim.by.components().count())
    };
    let best = runnable().min_by_key(rank)?;
    let show = |paths: BTreeSet<&Path>| text::list(paths.into_iter().map(text::path), 8);
    let equals: BTreeSet<&Path> =
        runnable().filter(|claim| rank(claim) == rank(&best)).map(|claim| claim.by).collect();
    if equals.len() > 1 && best.fit != Fit::Listed {
        return Some(Err(format!(
            "It is unclear which is the program: {}. Keep one",
            show(equals)
        )));
    }

    let is_chosen = |claim: &&Claim<'_>| claim.by == best.by || claim.fit == Fit::Listed;
    let chosen = FileSet::new(all.root, own_claims().filter(is_chosen).map(|claim| claim.item));
    let is_alone = claims.iter().all(|claim| claim.problem == problem || !claim.item.is_runnable());
    let is_one_file =
        best.by == best.item.path && chosen.filtered(Item::is_runnable).items.len() == 1;
    let free = all.filtered(|item| {
        unclaimed.holds(item) || own_claims().any(|claim| std::ptr::eq(claim.item, item))
    });
    let own = all.filtered(|item| {
        chosen.holds(item) || (is_alone && best.by == best.item.path && unclaimed.holds(item))
    });
    let has_the_folders_name = |item: &&Item| {
        item.is_runnable() && files::stem(&item.path).eq_ignore_ascii_case(&files::name(best.by))
    };
    let named =
        if is_one_file { Some(best.item) } else { chosen.iter().find(has_the_folders_name) };
    let around = CandidateFiles { own, free, all: all.clone() };
    let mut found = match one_program(&around, named) {
        Ok(found) => found,
        unclear => return Some(unclear),
    };

    // One Makefile may build several problems. It is tried first, for the flags that it may give.
    let is_above = |item: &&Item| {
        matches!(item.role, Role::Marker(_)) && best.item.path.starts_with(item.folder())
    };
    if let Some(makefile) = unclaimed
        .iter()
        .find(is_above)
        .filter(|item| !found.used.holds(item) && is_compiled_to_a_binary(best.item))
    {
        found.source.recipes.insert(0, BuildRecipe { is_shared: true, ..around.made_by(makefile) });
    }
    if best.fit == Fit::Loose {
        found.notes.push(format!("took {} for {}", text::path(best.by), text::visible(problem)));
    }
    let is_passed_over = |claim: &&Claim<'_>| {
        !is_chosen(claim)
            && matches!(claim.item.role, Role::Source(_))
            && !found.used.holds(claim.item)
    };
    let passed_over: BTreeSet<&Path> =
        runnable().filter(is_passed_over).map(|claim| claim.by).collect();
    if !passed_over.is_empty() {
        found.notes.push(format!("took {} rather than {}", text::path(best.by), show(passed_over)));
    }
    Some(Ok(found))
}
