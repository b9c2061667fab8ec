//! Which problem a file or folder is named after.

use std::path::Path;
use std::sync::Arc;

use self::MatchQuality::{Exact, Listed, Loose};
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
    pub problem: &'a Arc<ProblemInfo>,
    pub quality: MatchQuality,
    /// The path that has the problem's name: the file itself, or a folder that it is in.
    pub by: &'a Path,
    pub item: &'a FileInfo,
}

type Problems = [Arc<ProblemInfo>];
type ProblemMatch<'a> = (&'a Arc<ProblemInfo>, MatchQuality);

/// The problem that a name stands for, unless there are none or several.
fn match_name<'a>(name: &str, problems: &'a Problems) -> Option<ProblemMatch<'a>> {
    let only = |is_it: &dyn Fn(&ProblemInfo) -> bool| {
        let mut found = problems.iter().filter(|problem| is_it(problem));
        found.next().filter(|_| found.next().is_none())
    };
    let parts = words(name);
    let is_in_name = |wanted: &str| {
        let wanted = words(wanted).concat();
        let mut runs = (1..=parts.len()).flat_map(|length| parts.windows(length));
        // A short name such as `a` or `1` turns up in too many others.
        wanted.len() > 1 && runs.any(|run| run.concat() == wanted)
    };
    let exact = only(&|problem| problem.id == name);
    let exact = exact.or_else(|| only(&|problem| problem.is_called(name))).zip(Some(Exact));
    exact.or_else(|| only(&|problem| problem.names().any(is_in_name)).zip(Some(Loose)))
}

/// The problem that a whole submission is named after. A folder's name must fit exactly, since
/// `ann-minions-homework` may well hold other problems too.
pub fn problem_named_by<'a>(path: &Path, problems: &'a Problems) -> Option<&'a Arc<ProblemInfo>> {
    if path.is_dir() {
        let (problem, quality) = match_name(&files::name(&files::resolve(path)), problems)?;
        return (quality == Exact).then_some(problem);
    }
    let listing = problems.iter().find(|problem| problem.owns_file(files::name(path).as_ref()));
    listing.or_else(|| match_file_name(path, problems).map(|(problem, _)| problem))
}

fn match_file_name<'a>(file: &Path, problems: &'a Problems) -> Option<ProblemMatch<'a>> {
    // `a.out` is the compiler's default name, and does not mean problem A.
    let is_default_name = file.ends_with("a.out") || file.ends_with("a.exe");
    match_name(&files::stem(file), problems).filter(|_| !is_default_name)
}

/// A file has at most one match, unless the `files` of several problems list it.
pub fn matches_of_file<'a>(item: &'a FileInfo, problems: &'a Problems) -> Vec<NameMatch<'a>> {
    let to_match = |by: &'a Path, (problem, quality)| NameMatch { problem, quality, by, item };
    let listing = problems.iter().filter(|problem| problem.owns_file(&item.path));
    let listed: Vec<_> = listing.map(|problem| to_match(&item.path, (problem, Listed))).collect();
    if !listed.is_empty() {
        return listed;
    }
    let match_folder = |by| Some(to_match(by, match_name(&files::name(by), problems)?));
    let by_folders = item.folder().ancestors().filter_map(match_folder);
    // Of the folders that fit equally well, the outermost is taken.
    let by_folder = by_folders.min_by_key(|found| (found.quality, found.by.iter().count()));
    let by_file = match_file_name(&item.path, problems).map(|found| to_match(&item.path, found));
    // The folder's name wins, unless it fits only loosely or the file has another problem's name.
    match (by_folder, by_file) {
        (Some(folder), Some(file)) => {
            let names_another = file.quality == Exact && file.problem.id != folder.problem.id;
            vec![if folder.quality == Loose || names_another { file } else { folder }]
        }
        (folder, file) => Vec::from_iter(folder.or(file)),
    }
}

/// The problem that a folder around the file has exactly the name of.
pub fn problem_of_folder<'a>(
    item: &FileInfo,
    problems: &'a Problems,
) -> Option<&'a Arc<ProblemInfo>> {
    let mut named =
        item.folder().iter().filter_map(|name| match_name(&name.to_string_lossy(), problems));
    named.find(|(_, quality)| *quality == Exact).map(|(problem, _)| problem)
}

/// Whether the file has exactly a problem's name, or a problem's `files` list it.
pub fn is_problem_file(file: &Path, problems: &Problems) -> bool {
    match_name(&files::stem(file), problems).is_some_and(|(_, quality)| quality == Exact)
        || problems.iter().any(|problem| problem.owns_file(file))
}
