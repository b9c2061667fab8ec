//! Decides which program in a submission answers which problem.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::Files;
use super::code::Code;
use super::inventory::{Item, Listing, Role, role_of};
use super::{Entry, Program, Source, Student, Submission};
use crate::config::Languages;
use crate::suite::{ProblemInfo, words};
use crate::{files, text};

/// Deep enough for a header in `include/lib/`.
const IMPORT_DEPTH: usize = 3;
/// A file with one of these endings is not a program under another name.
const PAPERWORK: [&str; 10] =
    ["md", "txt", "pdf", "doc", "docx", "png", "jpg", "jpeg", "csv", "toml"];

pub struct Chooser<'a> {
    pub languages: &'a Languages,
    /// The whole suite, since a file that is named for one problem is no answer to another.
    pub known: &'a [Arc<ProblemInfo>],
    /// Real paths that belong to the suite, not to a submission that surrounds them.
    pub foreign: &'a [PathBuf],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// The problem's name is a part of the name, as in `ann_minions_final`.
    Loose,
}

/// The one problem that a name stands for.
fn fit<'a>(name: &str, known: &'a [Arc<ProblemInfo>]) -> Option<(&'a Arc<ProblemInfo>, Fit)> {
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

/// The problem that a file or folder is named after.
pub fn problem_named_by<'a>(
    path: &Path,
    known: &'a [Arc<ProblemInfo>],
) -> Option<&'a Arc<ProblemInfo>> {
    let name = if path.is_dir() { files::name(&files::resolve(path)) } else { files::stem(path) };
    fit(&name, known).map(|(problem, _)| problem)
}

/// The file or folder whose name ties an item to a problem.
struct Claim<'a> {
    problem: &'a str,
    fit: Fit,
    by: &'a Path,
    item: &'a Item,
}

impl Chooser<'_> {
    fn listing(&self) -> Listing<'_> {
        Listing { languages: self.languages, foreign: self.foreign }
    }

    /// A file or folder that is known to be one program.
    pub fn program(&self, path: &Path) -> Result<Source, String> {
        if path.is_dir() {
            let items = self.listing().list(path, usize::MAX, &|_| true)?;
            if items.is_empty() {
                return Err(format!("{} holds no program", text::path(path)));
            }
            return Files { root: path, items: items.iter().collect() }
                .as_one_program(None, &mut Vec::new());
        }
        // Its surroundings only matter for what it imports, so a huge or unreadable folder is fine.
        let root =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let main = Item {
            path: path.file_name().unwrap_or_default().into(),
            role: role_of(path, self.languages),
        };
        let neighbours = match &main.role {
            Role::Marker(_) => return self.program(root),
            Role::Source(language) if !Code::read(path, language).imports().is_empty() => {
                let list =
                    |depth| self.listing().list(root, depth, &|ending| language.uses(ending));
                list(IMPORT_DEPTH).or_else(|_| list(1)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        if !main.is_runnable() {
            return Err(Files { root, items: vec![&main] }.why_nothing_runs());
        }
        Ok(Files { root, items: neighbours.iter().collect() }.starting_from(&main))
    }

    /// A student's whole submission, when it is one file among other students' files.
    pub fn lone_file(&self, id: String, path: &Path, selected: &[Arc<ProblemInfo>]) -> Submission {
        let item = Item {
            path: path.file_name().unwrap_or_default().into(),
            role: role_of(path, self.languages),
        };
        self.choose(id, path, path.parent().unwrap_or(path), &[item], selected)
    }

    pub fn folder(&self, id: String, path: &Path, selected: &[Arc<ProblemInfo>]) -> Submission {
        match self.listing().list(path, usize::MAX, &|_| true) {
            Ok(items) => self.choose(id, path, path, &items, selected),
            Err(cause) => {
                let entries = selected.iter().map(|_| Entry::Unclear(cause.clone())).collect();
                Submission {
                    student: Student::called(id),
                    path: Some(path.to_owned()),
                    entries,
                    notes: Vec::new(),
                }
            }
        }
    }

    fn choose(
        &self,
        id: String,
        path: &Path,
        root: &Path,
        items: &[Item],
        selected: &[Arc<ProblemInfo>],
    ) -> Submission {
        let all = Files { root, items: items.iter().collect() };
        let claims: Vec<Claim<'_>> = items.iter().filter_map(|item| self.claim(item)).collect();
        let mut notes = Vec::new();
        let mut found: Vec<Option<Result<Source, String>>> = selected
            .iter()
            .map(|problem| by_name(&problem.id, &all, &claims, &mut notes))
            .collect();

        let is_claimed = |item: &Item| claims.iter().any(|claim| claim.item.path == item.path);
        let unclaimed = all.filtered(|item| !is_claimed(item));
        let strays_now = |found: &[Option<Result<Source, String>>]| {
            let named = claims.iter().map(|claim| claim.item).filter(|item| item.is_runnable());
            let used = all.needed_by(named, found.iter().flatten().flatten());
            let is_all_there_is = used.is_empty() && claims.is_empty();
            unclaimed.filtered(|item| {
                !used.contains(&item.path) && (is_all_there_is || self.may_be_a_program(item))
            })
        };
        let mut strays = strays_now(&found);
        if let [open @ None] = found.as_mut_slice()
            && strays.items.iter().any(|item| item.is_runnable())
        {
            *open = Some(unclaimed.as_one_program(None, &mut notes));
            strays = strays_now(&found);
        }

        let listed = text::list(strays.items.iter().map(|item| text::path(&item.path)), 8);
        if !listed.is_empty() && found.iter().all(|found| matches!(found, Some(Ok(_)))) {
            notes.push(format!("matched no problem, and did not run: {listed}"));
        }
        let entry = |(found, problem): (Option<Result<Source, String>>, &Arc<ProblemInfo>)| {
            match found {
                Some(Ok(source)) => Entry::Program(Program::Source(source)),
                Some(Err(cause)) => Entry::Unclear(cause),
                None if listed.is_empty() => Entry::Missing,
                None if !strays.items.iter().any(|item| item.is_runnable()) => {
                    Entry::Unclear(strays.why_nothing_runs())
                }
                None => Entry::Unclear(format!(
                    "No file is named after {}, but {listed} may be meant for it. Rename the file, or pick the one problem with -p",
                    text::visible(&problem.id)
                )),
            }
        };
        let entries = found.into_iter().zip(selected).map(entry).collect();
        Submission { student: Student::called(id), path: Some(path.to_owned()), entries, notes }
    }

    /// Whether a file that no problem claims could be an answer under a wrong name.
    fn may_be_a_program(&self, item: &Item) -> bool {
        let ending = files::ending(&item.path);
        match item.role {
            Role::Source(_) | Role::Unusable(_) => true,
            Role::Other => {
                let is_known = PAPERWORK.contains(&ending.as_str())
                    || self.languages.iter().any(|l| l.uses(&ending));
                !ending.is_empty() && !is_known
            }
            Role::Marker(_) | Role::Executable(_) | Role::Artifact => false,
        }
    }

    /// A file's own exact name outranks its folders', of which the outermost counts.
    fn claim<'i>(&'i self, item: &'i Item) -> Option<Claim<'i>> {
        let folders: Vec<&Path> = item.folder().ancestors().collect();
        let by_folders = folders
            .into_iter()
            .rev()
            .filter_map(|by| Some((fit(&files::name(by), self.known)?, by)));
        let by_file =
            fit(&files::stem(&item.path), self.known).map(|found| (found, item.path.as_path()));
        let by_folder = by_folders.min_by_key(|((_, fit), _)| *fit);
        let ((problem, fit), by) = match (by_folder, by_file) {
            (Some(((of_folder, _), _)), Some(file @ ((of_file, Fit::Exact), _)))
                if of_folder.id != of_file.id =>
            {
                file
            }
            (Some(((_, Fit::Loose), _)), Some(file)) => file,
            _ => by_folder.or(by_file)?,
        };
        Some(Claim { problem: &problem.id, fit, by, item })
    }
}

/// `None` if nothing has the problem's name.
fn by_name(
    problem: &str,
    all: &Files<'_>,
    claims: &[Claim<'_>],
    notes: &mut Vec<String>,
) -> Option<Result<Source, String>> {
    let own: Vec<&Claim<'_>> = claims.iter().filter(|claim| claim.problem == problem).collect();
    // A source outranks an executable, which is most likely an old build of it.
    let rank = |claim: &Claim<'_>| {
        (matches!(claim.item.role, Role::Executable(_)), claim.fit, claim.by.components().count())
    };
    let runnable = || own.iter().copied().filter(|claim| claim.item.is_runnable());
    let Some(best) = runnable().min_by_key(|claim| rank(claim)) else {
        let named = all.filtered(|item| own.iter().any(|claim| claim.item.path == item.path));
        return (!own.is_empty()).then(|| Err(named.why_nothing_runs()));
    };
    let show = |paths: BTreeSet<&Path>| text::list(paths.into_iter().map(text::path), 8);
    let rivals: BTreeSet<&Path> =
        runnable().filter(|claim| rank(claim) == rank(best)).map(|claim| claim.by).collect();
    if rivals.len() > 1 {
        return Some(Err(format!(
            "It is unclear which is the program: {}. Keep one",
            show(rivals)
        )));
    }

    let is_for_another = |item: &Item| {
        claims.iter().any(|claim| claim.item.path == item.path && claim.problem != problem)
    };
    let is_a_rival =
        |item: &Item| runnable().any(|claim| claim.item.path == item.path && claim.by != best.by);
    let usable = all.filtered(|item| !is_for_another(item));
    let source = if best.by != best.item.path {
        let is_named = |item: &&Item| {
            item.is_runnable()
                && files::stem(&item.path).eq_ignore_ascii_case(&files::name(best.by))
        };
        let inside = usable.below(best.by);
        inside.as_one_program(inside.items.iter().copied().find(is_named), notes)
    } else if claims.iter().all(|claim| claim.problem == problem) {
        let imported = usable.needed_by([best.item].into_iter(), [].into_iter());
        let is_kept = |item: &Item| !is_a_rival(item) || imported.contains(&item.path);
        usable.filtered(is_kept).as_one_program(Some(best.item), notes)
    } else {
        // Beside another problem's files, only imports tell whose a helper file is.
        Ok(all.starting_from(best.item))
    };

    if best.fit == Fit::Loose {
        notes.push(format!("took {} for {}", text::path(best.by), text::visible(problem)));
    }
    let used = all.needed_by([].into_iter(), source.iter());
    let is_passed_over = |claim: &&Claim<'_>| {
        claim.by != best.by
            && matches!(claim.item.role, Role::Source(_))
            && !used.contains(&claim.item.path)
    };
    let passed_over: BTreeSet<&Path> =
        runnable().filter(is_passed_over).map(|claim| claim.by).collect();
    if !passed_over.is_empty() {
        notes.push(format!("took {} rather than {}", text::path(best.by), show(passed_over)));
    }
    Some(source)
}
