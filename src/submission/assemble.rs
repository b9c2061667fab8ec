//! Works out which files make up one program.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Source;
use super::code::Code;
use super::inventory::{Item, Role};
use crate::config::Language;
use crate::{files, text};

const USUAL_MAIN_NAMES: [&str; 5] = ["main", "__main__", "index", "solution", "run"];
/// A larger file that is no source, such as a video, is left behind.
const LARGEST_DATA_FILE: u64 = 8 << 20;

/// Some of a submission's files.
pub struct Files<'a> {
    pub root: &'a Path,
    pub items: Vec<&'a Item>,
}

impl<'a> Files<'a> {
    pub fn below(&self, folder: &Path) -> Self {
        self.filtered(|item| item.path.starts_with(folder))
    }

    pub fn filtered(&self, is_kept: impl Fn(&Item) -> bool) -> Self {
        Self {
            root: self.root,
            items: self.items.iter().copied().filter(|item| is_kept(item)).collect(),
        }
    }

    fn code<'l>(&self, item: &Item, language: &'l Language) -> Code<'l> {
        Code::read(&self.root.join(&item.path), language)
    }

    /// All these files as one program. `named` is the file that has the problem's name, if one does.
    pub fn as_one_program(
        &self,
        named: Option<&'a Item>,
        notes: &mut Vec<String>,
    ) -> Result<Source, String> {
        let top = self
            .items
            .iter()
            .filter(|item| !matches!(item.role, Role::Executable(_)))
            .find(|i| i.is_runnable());
        let marker = self.items.iter().find(|item| {
            matches!(item.role, Role::Marker(_))
                && top.is_some_and(|top| top.depth() == item.depth())
        });
        // A Makefile beside a script is for running tests, and would build nothing.
        let has_compiled_source = self.items.iter().any(|item| match &item.role {
            Role::Source(language) => language.run.mentions("{exe}"),
            _ => false,
        });
        let has_source = self.items.iter().any(|item| matches!(item.role, Role::Source(_)));
        let main = match marker.filter(|_| has_compiled_source || !has_source) {
            Some(marker) => marker,
            None => self.entry_point(named, notes)?,
        };
        Ok(self.gather(main, true))
    }

    /// One file, with those that it imports from among these.
    pub fn starting_from(&self, main: &'a Item) -> Source {
        self.gather(main, false)
    }

    /// The files that these main files and programs really use. A spare script that only lies in a
    /// program's folder is not among them.
    pub fn needed_by<'s>(
        &self,
        mains: impl Iterator<Item = &'a Item>,
        programs: impl Iterator<Item = &'s Source>,
    ) -> BTreeSet<PathBuf> {
        let paths = |source: &Source, files: Vec<&PathBuf>| -> Vec<PathBuf> {
            let inside = source.folder.strip_prefix(self.root).unwrap_or(Path::new(""));
            files.into_iter().map(|file| inside.join(file)).collect()
        };
        let mut mains: Vec<&Item> = mains.collect();
        let mut needed = BTreeSet::new();
        for program in programs {
            let is_whole_folder = !program.language.markers.is_empty();
            needed.extend(paths(
                program,
                if is_whole_folder {
                    program.files().collect()
                } else {
                    program.compiled.iter().collect()
                },
            ));
            let main = paths(program, vec![&program.main]);
            mains.extend(self.items.iter().find(|item| main.contains(&item.path)));
        }
        for main in mains {
            let source = self.starting_from(main);
            needed.extend(paths(&source, source.files().collect()));
        }
        needed
    }

    fn entry_point(
        &self,
        named: Option<&'a Item>,
        notes: &mut Vec<String>,
    ) -> Result<&'a Item, String> {
        let sources: Vec<(&Item, &Language)> = self
            .items
            .iter()
            .filter_map(|item| match &item.role {
                Role::Source(language) => Some((*item, &**language)),
                _ => None,
            })
            .collect();
        let has_usual_name = |item: &Item| {
            USUAL_MAIN_NAMES.contains(&files::stem(&item.path).to_lowercase().as_str())
        };
        let is_imported_by = |item: &Item, may_import: &dyn Fn(&Item) -> bool| {
            let others =
                sources.iter().filter(|(other, _)| other.path != item.path && may_import(other));
            others
                .into_iter()
                .any(|(other, language)| is_imported(item, &self.code(other, language).imports()))
        };
        let can_start = |item: &Item, may_import: &dyn Fn(&Item) -> bool| match &item.role {
            Role::Source(language) => self
                .code(item, language)
                .has_main()
                .unwrap_or_else(|| !is_imported_by(item, may_import)),
            _ => true,
        };
        if let Some(named) =
            named.filter(|named| sources.len() < 2 || can_start(named, &has_usual_name))
        {
            return Ok(named);
        }

        let all = || sources.iter().map(|(item, _)| *item);
        let mut candidates: Vec<&Item> =
            all().filter(|item| sources.len() < 2 || can_start(item, &|_| true)).collect();
        if candidates.is_empty() {
            // The compiler's complaint about a missing main says more than ours could.
            candidates.extend(named.or_else(|| all().next()));
        }
        if candidates.is_empty() {
            candidates.extend(self.items.iter().filter(|item| item.is_runnable()));
        }
        let usual: Vec<&Item> =
            candidates.iter().copied().filter(|item| has_usual_name(item)).collect();
        let listed = text::list(candidates.iter().map(|item| text::path(&item.path)), 8);
        match (candidates.as_slice(), usual.as_slice()) {
            ([], _) => Err(self.why_nothing_runs()),
            ([only], _) => Ok(only),
            (_, [usual]) => {
                notes.push(format!("took {} as the program, of {listed}", text::path(&usual.path)));
                Ok(usual)
            }
            _ => Err(format!(
                "It is unclear which is the program: {listed}. Keep one, or name it after the problem"
            )),
        }
    }

    pub fn why_nothing_runs(&self) -> String {
        let unusable = self.items.iter().find_map(|item| match &item.role {
            Role::Unusable(what) => Some(format!("{} is {what}", text::path(&item.path))),
            _ => None,
        });
        unusable.unwrap_or_else(|| {
            let names = text::list(self.items.iter().map(|item| text::path(&item.path)), 6);
            format!(
                "No known language fits {names}. Give the file its language's ending, \
                 or add the language under [languages] in grader.toml"
            )
        })
    }

    fn gather(&self, main: &'a Item, takes_all: bool) -> Source {
        let (Role::Source(language) | Role::Marker(language) | Role::Executable(language)) =
            &main.role
        else {
            unreachable!("only a runnable file is chosen as a program's main file");
        };
        let mut source = Source {
            language: Arc::clone(language),
            folder: self.root.to_owned(),
            main: main.path.clone(),
            compiled: Vec::new(),
            others: Vec::new(),
        };
        if !matches!(main.role, Role::Executable(_)) {
            let (imported, imports) = self.imported_by(main, language);
            let mut compiled_names = HashSet::from([main.path.file_name()]);
            for item in self.items.iter().filter(|item| item.path != main.path) {
                let is_imported = imported.contains(&item.path);
                if !(is_imported || (takes_all && self.travels_along(item))) {
                    continue;
                }
                // A second file of one name, deeper down, is an old copy.
                let is_compiled = self.is_compiled(item, language, is_imported, &imports)
                    && (compiled_names.insert(item.path.file_name())
                        || is_imported && language.several_mains);
                if is_compiled { &mut source.compiled } else { &mut source.others }
                    .push(item.path.clone());
            }
        }
        source.rooted_at_its_files(matches!(main.role, Role::Marker(_)))
    }

    fn travels_along(&self, item: &Item) -> bool {
        match item.role {
            Role::Source(_) | Role::Marker(_) => true,
            Role::Other => self
                .root
                .join(&item.path)
                .metadata()
                .is_ok_and(|file| file.len() <= LARGEST_DATA_FILE),
            Role::Executable(_) | Role::Unusable(_) | Role::Artifact => false,
        }
    }

    fn is_compiled(
        &self,
        item: &Item,
        language: &Language,
        is_imported: bool,
        imports: &[String],
    ) -> bool {
        let is_included_whole =
            imports.iter().any(|import| files::name(import.as_ref()) == files::name(&item.path));
        let takes_several =
            ["{sources}", "{siblings}"].iter().any(|list| language.compile.mentions(list));
        if !takes_several || !language.compiles(&files::ending(&item.path)) || is_included_whole {
            return false;
        }
        let code = self.code(item, language);
        !code.is_unit_test()
            && (code.has_main() != Some(true) || (is_imported && language.several_mains))
    }

    /// The files that `main` imports, directly or not, and the text of all those imports.
    fn imported_by(&self, main: &'a Item, language: &Language) -> (BTreeSet<PathBuf>, Vec<String>) {
        let (mut found, mut all_imports) = (BTreeSet::new(), Vec::new());
        let is_usable = |item: &Item| {
            matches!(item.role, Role::Source(_) | Role::Other)
                && language.uses(&files::ending(&item.path))
        };
        let mut unseen = self.filtered(|item| item.path != main.path && is_usable(item)).items;
        let mut pending = vec![main];
        while let Some(importer) = pending.pop().filter(|_| !unseen.is_empty() || !found.is_empty())
        {
            let imports = self.code(importer, language).imports();
            for item in unseen.extract_if(.., |item| is_imported(item, &imports)) {
                found.insert(item.path.clone());
                pending.push(item);
            }
            all_imports.extend(imports);
        }
        (found, all_imports)
    }
}

/// An import names a file by its stem, so `util.h` brings `util.c`, or a package by its folder.
fn is_imported(item: &Item, imports: &[String]) -> bool {
    let stem = files::stem(&item.path);
    let name = if matches!(stem.as_str(), "__init__" | "mod" | "index") {
        files::name(item.folder())
    } else {
        stem
    };
    let names_it = |import: &String| {
        let mut words = import.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        files::stem(import.as_ref()) == name || words.any(|word| word == name)
    };
    !name.is_empty() && imports.iter().any(names_it)
}

impl Source {
    /// Drops the folders that wrap the program, so that the same files always build the same way.
    fn rooted_at_its_files(mut self, starts_beside_main: bool) -> Self {
        let is_shared = |folder: &&Path| {
            starts_beside_main || self.files().all(|file| file.starts_with(folder))
        };
        let shared =
            self.main.ancestors().skip(1).find(is_shared).unwrap_or(Path::new("")).to_owned();
        for list in [&mut self.compiled, &mut self.others] {
            *list = list
                .iter()
                .filter_map(|file| Some(file.strip_prefix(&shared).ok()?.to_owned()))
                .collect();
        }
        self.main = self.main.strip_prefix(&shared).unwrap_or(&self.main).to_owned();
        self.folder.push(shared);
        self
    }
}
