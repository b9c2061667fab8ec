//! Which problem a file or folder is named after.

use std::path::Path;
use std::sync::Arc;

use super::file_kind::FileInfo;
use crate::suite::ProblemInfo;
use crate::util::files;
use crate::util::text::words;

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchQuality {
    /// A pattern in the problem's `files` matches it.
    Listed,
    Exact,
    /// The problem's name is a part of the name, as in `ann_minions_final`.
    Loose,
}

/// A file that is matched to a problem by name.
pub struct NameMatch<'a> {
    pub problem: &'a str,
    pub quality: MatchQuality,
    /// The path that has the problem's name: the file itself, or a folder that it is in.
    pub by: &'a Path,
    pub item: &'a FileInfo,
}

type ProblemMatch<'a> = (&'a Arc<ProblemInfo>, MatchQuality);

/// The problem that a name stands for, unless there are none or several.
fn match_name<'a>(name: &str, problems: &'a [Arc<ProblemInfo>]) -> Option<ProblemMatch<'a>> {
    let only = |is_it: &dyn Fn(&ProblemInfo) -> bool| {
        let mut found = problems.iter().filter(|problem| is_it(problem));
        found.next().filter(|_| found.next().is_none())
    };
    let parts = words(name);
    let is_in_name = |wanted: &str| {
        let wanted = words(wanted).concat();
        // A short name such as `a` or `1` turns up in too many others.
        wanted.len() > 1
            && (1..=parts.len())
                .any(|length| parts.windows(length).any(|run| run.concat() == wanted))
    };
    let exact =
        only(&|problem| problem.id == name).or_else(|| only(&|problem| problem.is_called(name)));
    let loose = || only(&|problem| problem.names().any(is_in_name)).zip(Some(MatchQuality::Loose));
    exact.zip(Some(MatchQuality::Exact)).or_else(loose)
}

/// The problem that a whole submission is named after. A folder's name must fit exactly, since
/// `ann-minions-homework` may well hold other problems too.
pub fn problem_named_by<'a>(
    path: &Path,
    problems: &'a [Arc<ProblemInfo>],
) -> Option<&'a Arc<ProblemInfo>> {
    if path.is_dir() {
        let (problem, quality) = match_name(&files::name(&files::resolve(path)), problems)?;
        return (quality == MatchQuality::Exact).then_some(problem);
    }
    let listing = problems.iter().find(|problem| problem.owns_file(files::name(path).as_ref()));
    listing.or_else(|| match_file_name(path, problems).map(|(problem, _)| problem))
}

fn match_file_name<'a>(file: &Path, problems: &'a [Arc<ProblemInfo>]) -> Option<ProblemMatch<'a>> {
    // `a.out` is the compiler's default name, and does not mean problem A.
    match_name(&files::stem(file), problems)
        .filter(|_| !file.ends_with("a.out") && !file.ends_with("a.exe"))
}

/// A file has at most one match, unless the `files` of several problems list it.
pub fn matches_of_file<'a>(
    item: &'a FileInfo,
    problems: &'a [Arc<ProblemInfo>],
) -> Vec<NameMatch<'a>> {
    let to_match = |((problem, quality), by): (ProblemMatch<'a>, &'a Path)| NameMatch {
        problem: &problem.id,
        quality,
        by,
        item,
    };
    let listing = problems.iter().filter(|problem| problem.owns_file(&item.path));
    let listed: Vec<_> =
        listing.map(|problem| to_match(((problem, MatchQuality::Listed), &item.path))).collect();
    if !listed.is_empty() {
        return listed;
    }
    let folders: Vec<&Path> = item.folder().ancestors().collect();
    let outermost_first = folders
        .into_iter()
        .rev()
        .filter_map(|by| Some((match_name(&files::name(by), problems)?, by)));
    let by_folder = outermost_first.min_by_key(|((_, quality), _)| *quality);
    let by_file = match_file_name(&item.path, problems).map(|found| (found, item.path.as_path()));
    // The folder's name wins, unless it fits only loosely or the file has another problem's name.
    let best = match (by_folder, by_file) {
        (Some(((of_folder, _), _)), Some(((of_file, MatchQuality::Exact), _)))
            if of_folder.id != of_file.id =>
        {
            by_file
        }
        (Some(((_, MatchQuality::Loose), _)), Some(_)) => by_file,
        _ => by_folder.or(by_file),
    };
    best.map(to_match).into_iter().collect()
}

/// Whether the file has exactly a problem's name, or a problem's `files` list it.
pub fn is_problem_file(file: &Path, problems: &[Arc<ProblemInfo>]) -> bool {
    match_name(&files::stem(file), problems)
        .is_some_and(|(_, quality)| quality == MatchQuality::Exact)
        || problems.iter().any(|problem| problem.owns_file(file))
}
