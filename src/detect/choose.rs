//! Decides which program in a submission answers which problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Code;
use super::file_set::FileSet;
use super::gather::CandidateFiles;
use super::inventory::{Item, Listing, Role, role_of};
use super::lookup::{Found, by_name, one_program};
use super::naming::{Claim, claims};
use crate::config::Languages;
use crate::model::{BuildRecipe, Doubt, Entry, Program, SourceProgram};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// Deep enough for a header in `include/lib/`.
const IMPORT_DEPTH: usize = 3;
/// A file with one of these endings is not a program under another name.
const PAPERWORK: [&str; 10] =
    ["md", "txt", "pdf", "doc", "docx", "png", "jpg", "jpeg", "csv", "toml"];

pub struct Detector<'a> {
    pub languages: &'a Languages,
    /// The whole suite, since a file that is named for one problem is no answer to another.
    pub known: &'a [Arc<ProblemInfo>],
    /// Real paths that belong to the suite, not to a submission that surrounds them.
    pub foreign: &'a [PathBuf],
}

pub struct Choice {
    /// One for each selected problem.
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
}

impl Choice {
    pub fn unclear(cause: &str, selected: &[Arc<ProblemInfo>]) -> Self {
        Self {
            entries: selected.iter().map(|_| Entry::Unclear(cause.to_owned())).collect(),
            notes: Vec::new(),
        }
    }
}

impl Detector<'_> {
    pub(super) fn listing(&self) -> Listing<'_> {
        Listing { languages: self.languages, foreign: self.foreign }
    }

    /// The files that make up a submission, each with its path inside it.
    pub fn files_of(&self, path: &Path) -> Vec<(PathBuf, PathBuf)> {
        if !path.is_dir() {
            return Vec::from_iter(
                path.is_file().then(|| (path.to_owned(), files::name(path).into())),
            );
        }
        let items = self.listing().list(path, usize::MAX, &|_| true).unwrap_or_default();
        let is_ordinary = |item: &Item| {
            path.join(&item.path).is_file()
                && !(matches!(item.role, Role::Unusable(_)) && path.join(&item.path).is_symlink())
        };
        items
            .into_iter()
            .filter(is_ordinary)
            .map(|item| (path.join(&item.path), item.path))
            .collect()
    }

    fn item(&self, file: &Path) -> Item {
        Item {
            path: file.file_name().unwrap_or_default().into(),
            role: role_of(file, self.languages),
        }
    }

    /// A file or folder that is known to be one program.
    pub fn program(&self, path: &Path) -> Result<SourceProgram, String> {
        if path.is_dir() {
            let items = self.listing().list(path, usize::MAX, &|_| true)?;
            if items.is_empty() {
                return Err(format!("{} holds no program", text::path(path)));
            }
            let all = FileSet::new(path, &items);
            return Ok(one_program(
                &CandidateFiles { own: all.clone(), free: all.clone(), all },
                None,
            )?
            .source);
        }
        let root =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let main = self.item(path);
        // Its surroundings only matter for what it imports, so a huge or unreadable folder is fine.
        let list =
            |depth| self.listing().list(root, depth, &|extension| main.language().uses(extension));
        let mut takes_siblings = false;
        let neighbours = match &main.role {
            Role::Marker(_) => return self.program(root),
            Role::Source(language) if language.compile.mentions("{siblings}") => {
                takes_siblings = true;
                list(1).unwrap_or_default()
            }
            Role::Source(language) if !Code::read(path, language).imports().is_empty() => {
                list(IMPORT_DEPTH).or_else(|_| list(1)).unwrap_or_default()
            }
            Role::Source(_) | Role::Executable(_) => Vec::new(),
            _ => return Err(FileSet::new(root, [&main]).why_nothing_runs()),
        };
        let all = FileSet::new(root, &neighbours);
        let around = CandidateFiles {
            own: FileSet::new(root, []),
            free: all.filtered(|_| takes_siblings),
            all,
        };
        Ok(self.with_capital_c(around.program(&main).0))
    }

    /// Like [`Self::program`], but a folder may also build and run itself with scripts.
    pub fn referee(&self, path: &Path) -> Result<SourceProgram, String> {
        let script = ["build", "run"].into_iter().find(|name| path.join(name).is_file());
        let Some((script, language)) = script.zip(self.languages.by_id("build-script")) else {
            return self.program(path);
        };
        let others = self
            .files_of(path)
            .into_iter()
            .map(|(_, inside)| inside)
            .filter(|file| file != Path::new(script))
            .collect();
        let recipe = BuildRecipe {
            language: Arc::clone(language),
            folder: path.to_owned(),
            main: script.into(),
            compiled: Vec::new(),
            others,
            is_shared: false,
            compiles_separately: false,
        };
        Ok(SourceProgram { shown: text::path(path), recipes: vec![recipe], doubt: None })
    }

    /// A folder, or one file that lies among other students' files.
    pub fn submission(&self, path: &Path, selected: &[Arc<ProblemInfo>]) -> Choice {
        if !path.is_dir() {
            return self.choose(
                &FileSet::new(path.parent().unwrap_or(path), [&self.item(path)]),
                selected,
            );
        }
        match self.listing().list(path, usize::MAX, &|_| true) {
            Ok(items) => self.choose(&FileSet::new(path, &items), selected),
            Err(cause) => Choice::unclear(&cause, selected),
        }
    }

    fn choose<'f>(&'f self, all: &FileSet<'f>, selected: &[Arc<ProblemInfo>]) -> Choice {
        let claims: Vec<Claim<'f>> = all.iter().flat_map(|item| claims(item, self.known)).collect();
        let unclaimed =
            all.filtered(|item| !claims.iter().any(|claim| std::ptr::eq(claim.item, item)));
        let mut found: Vec<_> = self
            .known
            .iter()
            .map(|problem| by_name(&problem.id, all, &unclaimed, &claims))
            .collect();
        let slot = |problem: &ProblemInfo| {
            self.known.iter().position(|known| known.id == problem.id).unwrap_or(0)
        };

        // What may be an answer, under a name that no problem has.
        let strays_of = |found: &[Option<Result<Found<'f>, String>>]| {
            let is_used =
                |item: &Item| found.iter().flatten().flatten().any(|found| found.used.holds(item));
            let is_named = |item: &Item| claims.iter().any(|claim| claim.by == item.path);
            let is_all_there_is = claims.is_empty() && found.iter().all(Option::is_none);
            let is_a_stray = |item: &Item| {
                unclaimed.holds(item)
                    || (matches!(item.role, Role::Source(_)) && all.has_main(item) != Some(false))
            };
            all.filtered(|item| {
                !is_used(item)
                    && !is_named(item)
                    && is_a_stray(item)
                    && (is_all_there_is || self.may_be_a_program(item))
            })
        };
        let mut strays = strays_of(&found);
        if let [only] = selected
            && found[slot(only)].is_none()
            && strays.iter().any(|item| item.is_runnable() && unclaimed.holds(item))
        {
            let own = unclaimed
                .filtered(|item| strays.holds(item) || !matches!(item.role, Role::Source(_)));
            found[slot(only)] = Some(one_program(
                &CandidateFiles { own, free: unclaimed.clone(), all: all.clone() },
                None,
            ));
            strays = strays_of(&found);
        }

        let mut notes = Vec::new();
        let entry = |problem: &Arc<ProblemInfo>| match found[slot(problem)].take() {
            Some(Ok(found)) => {
                notes.extend(found.notes);
                let doubt = doubt_about(&strays.sources(), all, found.is_a_guess);
                Entry::Program(Program::Source(SourceProgram {
                    doubt,
                    ..self.with_capital_c(found.source)
                }))
            }
            Some(Err(cause)) => Entry::Unclear(cause),
            None => without_a_program(problem, &strays, &claims),
        };
        let entries: Vec<Entry> = selected.iter().map(entry).collect();
        if !strays.items.is_empty()
            && !entries.iter().any(|entry| matches!(entry, Entry::Unclear(_)))
        {
            notes.push(format!("matched no problem, and did not run: {}", strays.names()));
        }
        let is_paperwork = |item: &Item| {
            matches!(item.role, Role::Other)
                && PAPERWORK.contains(&files::extension(&item.path).as_str())
        };
        let paperwork = unclaimed.filtered(|item| is_paperwork(item) && !strays.holds(item));
        if !paperwork.items.is_empty() {
            notes.push(format!("not a program: {}", paperwork.names()));
        }
        Choice { entries, notes }
    }

    fn may_be_a_program(&self, item: &Item) -> bool {
        let extension = files::extension(&item.path);
        match item.role {
            Role::Source(_) | Role::Unusable(_) => true,
            Role::Other => {
                let is_known = PAPERWORK.contains(&extension.as_str())
                    || self.languages.iter().any(|l| l.uses(&extension));
                !extension.is_empty() && !is_known
            }
            Role::Marker(_) | Role::Executable(_) | Role::Artifact => false,
        }
    }

    /// `.C` is C to a Windows user and C++ to a Unix one.
    fn with_capital_c(&self, mut source: SourceProgram) -> SourceProgram {
        let first = &source.recipes[0];
        if let Some(language) = self
            .languages
            .by_extension("cpp")
            .filter(|_| first.main.extension() == Some("C".as_ref()))
        {
            source.recipes.push(BuildRecipe { language: Arc::clone(language), ..first.clone() });
        }
        source
    }
}

fn without_a_program(problem: &ProblemInfo, strays: &FileSet<'_>, claims: &[Claim<'_>]) -> Entry {
    let named = FileSet::new(
        strays.root,
        claims.iter().filter(|claim| claim.problem == problem.id).map(|claim| claim.item),
    );
    if strays.iter().any(Item::is_runnable) {
        Entry::Unclear(format!(
            "No program is named after {}, but {} may be meant for it. Rename the file, list it in the problem's `files`, or pick the one problem with -p",
            text::visible(&problem.id),
            strays.names()
        ))
    } else {
        [&named, strays]
            .into_iter()
            .find(|files| !files.items.is_empty())
            .map_or(Entry::Missing, |files| Entry::Unclear(files.why_nothing_runs()))
    }
}

fn doubt_about(unused: &FileSet<'_>, all: &FileSet<'_>, is_a_guess: bool) -> Option<Doubt> {
    if ["Cargo.toml", "src/lib.rs"]
        .iter()
        .all(|name| all.iter().any(|item| item.path.ends_with(name)))
    {
        return Some(Doubt {
            cause: "It is a Cargo project with a library, which rustc alone cannot build"
                .to_owned(),
            is_a_guess: true,
        });
    }
    (!unused.items.is_empty())
        .then(|| Doubt { cause: format!("The real program may be {}", unused.names()), is_a_guess })
}
