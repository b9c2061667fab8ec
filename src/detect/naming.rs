//! Which problem a file or folder is named after.

use std::path::Path;
use std::sync::Arc;

use super::inventory::Item;
use crate::suite::ProblemInfo;
use crate::util::files;
use crate::util::text::words;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The problem's `files` name it.
    Listed,
    Exact,
    /// The problem's name is a part of the name, as in `ann_minions_final`.
    Loose,
}

/// What ties a file to a problem.
pub struct Claim<'a> {
    pub problem: &'a str,
    pub fit: Fit,
    /// The file itself, or a folder that it is in.
    pub by: &'a Path,
    pub item: &'a Item,
}

/// The one problem that a name stands for.
pub fn fit<'a>(name: &str, known: &'a [Arc<ProblemInfo>]) -> Option<(&'a Arc<ProblemInfo>, Fit)> {
    let only = |is_it: &dyn Fn(&ProblemInfo) -> bool| {
        let mut found = known.iter().filter(|problem| is_it(problem));
        found.next().filter(|_| found.next().is_none())
    };
    let parts = words(name);
    let holds = |wanted: &str| {
        let wanted = words(wanted).concat();
        // A short name such as `a` or `1` turns up in too many others.
        wanted.len() > 1
            && (1..=parts.len())
                .any(|length| parts.windows(length).any(|run| run.concat() == wanted))
    };
    let exact =
        only(&|problem| problem.id == name).or_else(|| only(&|problem| problem.is_called(name)));
    exact
        .map(|problem| (problem, Fit::Exact))
        .or_else(|| Some((only(&|p| p.names().any(holds))?, Fit::Loose)))
}

/// The problem that a whole submission is named after. A folder's name must fit exactly, since
/// `ann-minions-homework` may well hold other problems too.
pub fn problem_named_by<'a>(
    path: &Path,
    known: &'a [Arc<ProblemInfo>],
) -> Option<&'a Arc<ProblemInfo>> {
    if path.is_dir() {
        return fit(&files::name(&files::resolve(path)), known)
            .filter(|(_, fit)| *fit == Fit::Exact)
            .map(|(problem, _)| problem);
    }
    let listing = known.iter().find(|problem| problem.owns_file(files::name(path).as_ref()));
    listing.or_else(|| by_own_name(path, known).map(|(problem, _)| problem))
}

fn by_own_name<'a>(
    file: &Path,
    known: &'a [Arc<ProblemInfo>],
) -> Option<(&'a Arc<ProblemInfo>, Fit)> {
    // The compiler chose that name, and did not mean problem A.
    fit(&files::stem(file), known).filter(|_| !file.ends_with("a.out") && !file.ends_with("a.exe"))
}

/// Several problems' `files` may list one file. Otherwise a file has at most one claim.
pub fn claims<'a>(item: &'a Item, known: &'a [Arc<ProblemInfo>]) -> Vec<Claim<'a>> {
    let claim = |((problem, fit), by): ((&'a Arc<ProblemInfo>, Fit), &'a Path)| Claim {
        problem: &problem.id,
        fit,
        by,
        item,
    };
    let listing = known.iter().filter(|problem| problem.owns_file(&item.path));
    let listed: Vec<_> =
        listing.map(|problem| claim(((problem, Fit::Listed), &item.path))).collect();
    if !listed.is_empty() {
        return listed;
    }
    let folders: Vec<&Path> = item.folder().ancestors().collect();
    let outermost_first =
        folders.into_iter().rev().filter_map(|by| Some((fit(&files::name(by), known)?, by)));
    let by_folder = outermost_first.min_by_key(|((_, fit), _)| *fit);
    let by_file = by_own_name(&item.path, known).map(|found| (found, item.path.as_path()));
    let best = match (by_folder, by_file) {
        (Some(((of_folder, _), _)), Some(((of_file, Fit::Exact), _)))
            if of_folder.id != of_file.id =>
        {
            by_file
        }
        (Some(((_, Fit::Loose), _)), Some(_)) => by_file,
        _ => by_folder.or(by_file),
    };
    best.map(claim).into_iter().collect()
}

/// Whether the file has exactly a problem's name, or a problem's `files` list it.
pub fn is_problem_file(file: &Path, known: &[Arc<ProblemInfo>]) -> bool {
    fit(&files::stem(file), known).is_some_and(|(_, fit)| fit == Fit::Exact)
        || known.iter().any(|problem| problem.owns_file(file))
}
