//! Makes one program of some files: it starts from a named file, from that file's caller, or from
//! a Makefile.

use super::file_kind::FileInfo;
use super::file_set::{FileSet, is_compiled_to_a_binary};
use super::main_file::has_usual_name;
use super::naming::MatchQuality::{self, Exact, Listed, Loose};
use super::recipes::{CandidateFiles, FoundProgram};
use crate::model::{BuildRecipe, Doubt, Fallback, Language, Symptom};
use crate::util::{Makefile, files, text};

const MAX_MAKEFILE_BYTES: usize = 1 << 20;

/// A program, or why it is unclear which files are the program.
pub type Lookup<'a> = Result<FoundProgram<'a>, String>;

/// The file with the problem's name, or those that its `files` list.
pub struct NamedFiles<'a> {
    pub files: FileSet<'a>,
    pub quality: MatchQuality,
}

impl<'a> CandidateFiles<'a> {
    pub fn one_program(&self, named: Option<NamedFiles<'a>>) -> Lookup<'a> {
        let quality = named.as_ref().map(|named| named.quality);
        let among = named.as_ref().map_or(&self.own, |named| &named.files);
        let listed_makefile = among.makefile().filter(|_| quality == Some(Listed));
        let makefile = listed_makefile.or_else(|| self.own.makefile());
        let main = match (among.main_file(), makefile) {
            (Ok(main), _) => main,
            (Err(_), Some(makefile)) => return Ok(self.by_makefile(makefile)),
            // A package with the problem's name may be the library of a program outside it.
            (Err(cause), None) => {
                let first = among.sources().iter().next();
                let first =
                    first.filter(|_| among.sources().iter().all(|one| among.is_library(one)));
                let caller = first.and_then(|first| self.caller_of(first, quality)).ok_or(cause)?;
                return Ok(self.guessed(caller, among.sources()));
            }
        };
        let takes_makefile =
            named.is_none() || listed_makefile.is_some() || is_compiled_to_a_binary(main);
        let (rivals, is_library) = (among.rivals_of(main), among.is_library(main));
        let other = match makefile.filter(|_| takes_makefile) {
            Some(makefile) if !main.is_source() => return Ok(self.by_makefile(makefile)),
            Some(makefile) if !is_library && rivals.is_empty() && self.skips(makefile, main) => {
                return Ok(self.without_makefile(main, makefile));
            }
            Some(makefile) => Some(self.by_makefile(makefile)),
            None => {
                let passed_over = || FileSet::new(self.all.root, rivals.iter().chain([main]));
                self.caller_of(main, quality).map(|caller| self.guessed(caller, passed_over()))
            }
        };
        // The config's commands may link the named file with a main function of the staff's.
        let may_have_a_driver = is_library
            && quality.is_some_and(|quality| quality != Loose)
            && main.language().has_own_commands
            && !main.language().is_script();
        Ok(match other {
            Some(other) if may_have_a_driver => self.program(main).or_else(other, true),
            Some(other) => other,
            None if is_library && quality == Some(Listed) && main.language().has_own_commands => {
                self.program(main)
            }
            None => {
                let mut found = self.guessed(main, rivals);
                found.is_a_guess |= is_library || self.may_only_test_itself(main);
                found
            }
        })
    }

    /// The program that starts from `main`, where it could have started from one of the `rivals`.
    fn guessed(&self, main: &'a FileInfo, rivals: FileSet<'a>) -> FoundProgram<'a> {
        let mut found = self.program(main);
        if !rivals.is_empty() {
            found.notes.push(format!("took {} as the program", text::path(&main.path)));
            (found.rivals, found.is_a_guess) = (rivals, true);
        }
        found
    }

    /// Which executable is the program is a guess, if none has the problem's name and several
    /// sources have a main function.
    fn by_makefile(&self, makefile: &'a FileInfo) -> FoundProgram<'a> {
        let mut found = self.program(makefile);
        let rules = Makefile::parse(&self.bytes_of(makefile));
        let mains = found.used.filtered(|item| {
            is_compiled_to_a_binary(item) && self.all.has_main(item) == Some(true)
        });
        if mains.items.len() > 1 && !rules.makes_named_executable(&self.names) {
            let name = text::path(&makefile.path);
            found.notes.push(format!(
                "took what {name} builds as the program, although {} have a main function",
                mains.names()
            ));
            (found.rivals, found.is_a_guess) = (mains, true);
        }
        found
    }

    /// Whether the Makefile only has tasks such as `test`, or builds other programs than `main`.
    fn skips(&self, makefile: &FileInfo, main: &FileInfo) -> bool {
        if makefile.language().id != "make" {
            return false;
        }
        let (text, rules) = (self.all.text_of(makefile), Makefile::parse(&self.bytes_of(makefile)));
        let is_named = |item: &FileInfo| text.has_word(&files::stem(&item.path));
        let names_another =
            || self.all.iter().any(|item| is_named(item) && self.all.has_main(item) == Some(true));
        let has_wildcards = ["wildcard", "shell", "include"].iter().any(|word| text.has_word(word));
        !rules.builds_a_program(&self.names)
            || (!is_named(main) && !has_wildcards && names_another())
    }

    fn without_makefile(&self, main: &'a FileInfo, makefile: &'a FileInfo) -> FoundProgram<'a> {
        let mut last_resort = self.program(makefile);
        (last_resort.rivals, last_resort.is_a_guess) = (FileSet::new(self.all.root, [main]), true);
        self.program(main).or_else(last_resort, false)
    }

    fn bytes_of(&self, makefile: &FileInfo) -> Vec<u8> {
        files::head(&self.all.root.join(&makefile.path), MAX_MAKEFILE_BYTES).unwrap_or_default()
    }

    /// The other sources in the file's language.
    fn peers_of(&self, file: &FileInfo) -> FileSet<'a> {
        self.available.sources().filtered(|other| {
            other.path != file.path && file.is_source() && other.language().id == file.language().id
        })
    }

    fn importers_of(&self, file: &'a FileInfo, peers: &FileSet<'a>) -> FileSet<'a> {
        peers.filtered(|peer| {
            !peers.is_library(peer)
                && !peers.looks_like_a_test(peer)
                && self.available.imported_by(peer).0.contains(file)
        })
    }

    /// The one program that uses `file`, such as `main.c` for `sum.c`. A file with an exact name
    /// gives way to it only if it can do nothing by itself.
    fn caller_of(&self, file: &'a FileInfo, quality: Option<MatchQuality>) -> Option<&'a FileInfo> {
        let peers = self.peers_of(file);
        if peers.is_empty() {
            return None;
        }
        // No build shows whether a script needs a caller, so a declaration is taken at its word.
        let language = file.language();
        let is_declared =
            quality == Some(Listed) || (quality == Some(Exact) && runs_a_driver(language));
        let callers = match peers.has_main(file) {
            _ if is_declared && language.is_script() => return None,
            Some(true) => return None,
            Some(false) => peers.entry_points(),
            None if files::stem(&file.path) == "__init__" => peers.entry_points(),
            None if peers.is_library(file) => self.importers_of(file, &peers),
            None if quality.is_some_and(|quality| quality != Loose) => return None,
            None => self.importers_of(file, &peers.filtered(has_usual_name)),
        };
        // `src/bin/sum.rs` is a likelier caller of `src/sum.rs` than `src/main.rs` is.
        callers.preferring(|one| one.path.file_name() == file.path.file_name()).only_or_usual()
    }

    /// Whether a script is imported by another, and is a part of a package or leaves the input to it.
    fn may_only_test_itself(&self, file: &'a FileInfo) -> bool {
        let peers = self.peers_of(file);
        if peers.is_empty() || peers.has_main(file).is_some() {
            return false;
        }
        let reads = |item| self.all.text_of(item).may_read_input();
        let is_in_a_package = self.all.find(&file.folder().join("__init__.py")).is_some();
        let is_a_likelier_start = |peer: &'a FileInfo| {
            (reads(peer) && !reads(file)) || (is_in_a_package && peer.depth() < file.depth())
        };
        !self.importers_of(file, &peers.filtered(is_a_likelier_start)).is_empty()
    }
}

impl FoundProgram<'_> {
    /// Has `other` judged if this program does not build.
    fn or_else(mut self, other: Self, reports_failure: bool) -> Self {
        let Self { source: mut program, used, rivals, is_a_guess, .. } = other;
        let BuildRecipe { folder, main, .. } = &program.recipes[0];
        program.shown = text::path(folder.strip_prefix(used.root).unwrap_or(folder).join(main));
        if is_a_guess {
            let cause = format!("The real program may be {}", rivals.names());
            program.doubts.push(Doubt { cause, symptom: Symptom::NoPoints });
        }
        self.used.items.extend(used.items);
        self.source.fallback = Some(Box::new(Fallback { program, reports_failure }));
        self
    }
}

/// Whether the run command names a script of the staff's, as in `python3 driver.py {main}`.
fn runs_a_driver(language: &Language) -> bool {
    language.run.0.iter().any(|word| language.compiles(&files::extension(word.as_ref())))
}
