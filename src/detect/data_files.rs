//! Picks the files that a program finds in its working folder, and gives each its name there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file_kind::{FileInfo, FileKind};
use super::file_set::{FileSet, is_compiled_to_a_binary, is_shell_script};
use crate::config;
use crate::model::{DataFile, Doubt, Symptom};
use crate::util::{files, text};

/// A larger data file, such as a video, is not copied with the program.
pub const MAX_DATA_FILE_BYTES: u64 = 8 << 20;
/// The data is copied anew for each case.
const MAX_DATA_BYTES: u64 = 32 << 20;
const MAX_DATA_FILES: usize = 500;
/// How much of a program's text is searched for the names of files.
const MAX_CODE_BYTES: usize = 1 << 20;

/// Files for people and for tools. A program with no others needs no folder made for each case.
const PAPERWORK_STEMS: [&str; 7] =
    ["readme", "license", "licence", "cargo", "pom", "requirements", "cmakelists"];
const PAPERWORK_NAMES: [&str; 5] =
    ["go.mod", "go.sum", "package.json", "package-lock.json", "pyproject.toml"];
const PAPERWORK_EXTENSIONS: [&str; 7] = ["pdf", "doc", "docx", "iml", "sln", "vcxproj", "mk"];

pub struct DataFiles<'a> {
    pub files: Vec<DataFile>,
    /// Those whose names stand in the program's text.
    pub named: FileSet<'a>,
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
}

impl<'a> DataFiles<'a> {
    /// `used` are the program's files, and `available` those that are no other problem's.
    pub fn of(
        main: &FileInfo,
        used: &FileSet<'a>,
        available: &FileSet<'a>,
        all: &FileSet<'a>,
    ) -> Self {
        let named = FileSet::new(all.root, []);
        let mut data = Self { files: Vec::new(), named, notes: Vec::new(), doubts: Vec::new() };
        let others =
            all.filtered(|item| item.path != main.path && !item.path.ends_with(config::FILE_NAME));
        if others.is_empty() {
            return data;
        }
        let compiled = all.iter().filter(|item| is_compiled_to_a_binary(item));
        let languages: BTreeMap<_, _> =
            compiled.map(|item| (&item.language().id, item.language())).collect();
        let is_header =
            |item: &FileInfo| languages.values().any(|one| one.uses(&files::extension(&item.path)));
        let code = ProgramText::of(&used.filtered(|item| item.is_source() || is_header(item)));
        let is_named = |item: &FileInfo| code.has(&files::name(&item.path));

        // A shell script that starts another source expects the whole program beside it.
        let starts_a_source = is_shell_script(main) && others.sources().iter().any(is_named);
        let wanted = others.filtered(|item| match item.kind {
            FileKind::Source(_) | FileKind::Other if starts_a_source => {
                available.contains(item) || is_named(item)
            }
            FileKind::Source(_) => {
                !used.contains(item) && code.has_quoted(&files::name(&item.path))
            }
            FileKind::Other if is_header(item) => false,
            FileKind::Other if is_paperwork(&item.path) => {
                code.has_quoted(&files::name(&item.path))
            }
            FileKind::Other => available.contains(item) || is_named(item),
            _ => false,
        });
        data.named = wanted.filtered(|item| !item.is_source() && is_named(item));
        let left_out = data.place(main, &wanted, &code);
        if !left_out.is_empty() {
            let cause =
                format!("over the limits for data files, and left out: {}", left_out.names());
            let is_needed = left_out.iter().any(|item| code.has(&files::stem(&item.path)));
            let doubt = || Doubt {
                cause: format!("It may need what is {cause}"),
                symptom: Symptom::NoPoints,
            };
            data.doubts.extend(is_needed.then(doubt));
            data.notes.push(cause);
        }
        let is_above =
            |item: &&FileInfo| !item.path.starts_with(main.folder()) && code.has_above(&item.path);
        let above = data.named.iter().find(is_above);
        if let Some(item) = above {
            let cause =
                format!("It may look for {} above its working folder", text::path(&item.path));
            data.doubts.push(Doubt { cause, symptom: Symptom::NoPoints });
        }
        data
    }

    /// Names each file as seen from the main file's folder and from each above it, since the student
    /// may have started the program in any of them. Returns the files that are over a limit.
    fn place(&mut self, main: &FileInfo, wanted: &FileSet<'a>, code: &ProgramText) -> FileSet<'a> {
        let mut places = Vec::new();
        for item in wanted.iter() {
            let folders = main.folder().ancestors().enumerate();
            let names =
                folders.filter_map(|(up, folder)| Some((up, item.path.strip_prefix(folder).ok()?)));
            for (index, (up, name)) in names.enumerate() {
                // A second copy is made only for a program that names the folder, such as `src`.
                if index == 0
                    || name.iter().next().is_some_and(|top| code.has_folder(&top.to_string_lossy()))
                {
                    places.push((!self.named.contains(item), up, name, item));
                }
            }
        }
        places.sort_by_key(|&(is_unnamed, up, ..)| (is_unnamed, up));
        let (mut placed, mut left_out) =
            (BTreeMap::<PathBuf, DataFile>::new(), FileSet::new(wanted.root, []));
        let mut bytes_left = MAX_DATA_BYTES;
        for (_, _, name, item) in places {
            let path = wanted.root.join(&item.path);
            let bytes = path.metadata().map_or(0, |file| file.len());
            if placed.contains_key(name) || left_out.contains(item) {
                continue;
            } else if bytes > MAX_DATA_FILE_BYTES.min(bytes_left) || placed.len() == MAX_DATA_FILES
            {
                left_out.items.push(item);
            } else {
                bytes_left -= bytes;
                placed.insert(
                    name.to_owned(),
                    DataFile {
                        name: name.to_owned(),
                        path,
                        is_script: item.is_source(),
                        is_provided: false,
                    },
                );
            }
        }
        self.files = placed.into_values().collect();
        left_out
    }
}

fn is_paperwork(path: &Path) -> bool {
    PAPERWORK_STEMS.contains(&files::stem(path).to_lowercase().as_str())
        || PAPERWORK_NAMES.contains(&files::name(path).as_str())
        || PAPERWORK_EXTENSIONS.contains(&files::extension(path).as_str())
}

/// The text of a program's sources.
struct ProgramText(String);

impl ProgramText {
    fn of(sources: &FileSet<'_>) -> Self {
        let mut bytes = Vec::new();
        for item in sources.iter() {
            let head = files::head(&sources.root.join(&item.path), MAX_CODE_BYTES - bytes.len());
            bytes.extend(head.unwrap_or_default());
        }
        Self(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn has(&self, text: &str) -> bool {
        memchr::memmem::find(self.0.as_bytes(), text.as_bytes()).is_some()
    }

    fn has_quoted(&self, name: &str) -> bool {
        self.has(&format!("{name}\"")) || self.has(&format!("{name}'"))
    }

    fn has_folder(&self, name: &str) -> bool {
        self.has(&format!("{name}/")) || self.has_quoted(name)
    }

    /// Whether it has `../` before some part of the path.
    fn has_above(&self, path: &Path) -> bool {
        path.iter().any(|part| self.has(&format!("../{}", part.to_string_lossy())))
    }
}

/// The relative paths among a source's string literals.
pub fn quoted_paths(source: &Path) -> Vec<PathBuf> {
    let text = files::head(source, MAX_CODE_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let quoted = text.lines().flat_map(|line| line.split(['"', '\'']).skip(1));
    let paths = quoted.map(|word| word.trim_start_matches("./")).filter(|word| !word.is_empty());
    let is_plain = |path: &&Path| path.is_relative() && !path.iter().any(files::is_ignored_name);
    let mut paths = Vec::from_iter(paths.map(Path::new).filter(is_plain).map(PathBuf::from));
    paths.sort();
    paths.dedup();
    paths
}
