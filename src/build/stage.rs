//! A program's files as its compiler will see them: read once, mended and named.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::BuildFailure;
use crate::model::{BuildRecipe, Language};
use crate::util::{files, text, without_comments};

const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct Staged {
    pub main: PathBuf,
    /// For the compiler's command line, with `main` first.
    pub compiled: Vec<PathBuf>,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// What is run in place of `main`.
    pub launcher: Option<PathBuf>,
    /// As in the recipe.
    pub compiles_separately: bool,
}

impl Staged {
    pub fn read(source: &BuildRecipe) -> Result<Self, BuildFailure> {
        let mut staged =
            Self { compiles_separately: source.compiles_separately, ..Self::default() };
        let mut room = MOST_BYTES;
        for (index, name) in source.files().enumerate() {
            let path = source.folder.join(name);
            let bytes = files::read_within(&path, room).map_err(|error| {
                BuildFailure::Unclear(if error.kind() == io::ErrorKind::FileTooLarge {
                    format!("The program's files are over the limit of {}", text::size(MOST_BYTES))
                } else {
                    format!("{} cannot be read: {error}", text::path(&path))
                })
            })?;
            room -= bytes.len() as u64;
            staged.add(&source.language, name, bytes, index <= source.compiled.len());
        }
        Ok(staged)
    }

    /// The language's own smallest program.
    pub fn hello(language: &Language) -> Self {
        let by_extension =
            || format!("main.{}", language.extensions.first().map_or("", String::as_str));
        let name = language.markers.first().cloned().unwrap_or_else(by_extension);
        let mut staged = Self::default();
        staged.add(language, name.as_ref(), language.hello.clone().into_bytes(), true);
        staged
    }

    /// The first file added is the main one. Of two that end up with one name, the first stays.
    fn add(&mut self, language: &Language, name: &Path, mut bytes: Vec<u8>, is_compiled: bool) {
        let is_main = self.files.is_empty();
        let is_code = is_main || language.uses(&files::extension(name));
        if is_code {
            bytes = files::without_bom(bytes);
            // Python's own declaration of an encoding stands in the first lines.
            let declares_encoding =
                memchr::memmem::find(&bytes[..bytes.len().min(200)], b"coding").is_some();
            if language.needs_utf8 && !declares_encoding && str::from_utf8(&bytes).is_err() {
                bytes = files::guess_encoding(&bytes).decode(&bytes).0.into_owned().into_bytes();
            }
        }
        // Shells and make take a carriage return as part of the line's last word.
        let is_read_by_line =
            language.run.mentions("{interpreter}") || !language.markers.is_empty();
        if (is_code && is_read_by_line) || bytes.starts_with(b"#!") {
            bytes = files::without_crlf(&bytes);
        }
        let mut name = if is_compiled {
            compiled_name(language, name, &bytes, is_main)
        } else {
            name.to_owned()
        };
        if is_compiled && !is_main && name == self.main && !language.main_file.is_empty() {
            name.set_file_name(format!("other-{}", language.main_file));
        }
        if is_main {
            self.main.clone_from(&name);
            if language.needs_launcher.regex().is_some_and(|pattern| pattern.is_match(&bytes)) {
                let launcher = self.launcher.insert(name.with_added_extension("start"));
                self.files.insert(launcher.clone(), language.launcher.clone().into_bytes());
            }
        }
        if !self.files.contains_key(&name) {
            self.compiled.extend(is_compiled.then(|| name.clone()));
            self.files.insert(name, bytes);
        }
    }

    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        hasher.update(format!("{:?}{}", self.compiled, self.compiles_separately).as_bytes());
        for (name, bytes) in &self.files {
            hasher.update(format!("{name:?}{}", bytes.len()).as_bytes()).update(bytes);
        }
    }

    /// Everything gets this mode: it lets a binary run that lost its run bit in a zip.
    pub fn write_to(&self, folder: &Path, mode: u32) -> io::Result<()> {
        for (name, bytes) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            files::fill(&fs::File::create(&path)?, bytes.as_slice())?;
            for made in path.ancestors().take_while(|made| *made != folder) {
                fs::set_permissions(made, Permissions::from_mode(mode))?;
            }
        }
        Ok(())
    }
}

/// Compilers go by a file's name: its ending must be in lower case, and Java's must match its class.
fn compiled_name(language: &Language, name: &Path, bytes: &[u8], is_main: bool) -> PathBuf {
    let extension = files::extension(name);
    if is_main && !language.main_file.is_empty() {
        return name.with_file_name(&language.main_file);
    }
    if !language.compiles(&extension) {
        return name.to_owned();
    }
    let declared = language.file_name.regex().and_then(|pattern| {
        let code = without_comments(bytes, false);
        let (mut depth, mut counted) = (0, 0);
        let mut depth_at = |end: usize| {
            let since = &code[std::mem::replace(&mut counted, end)..end];
            depth +=
                since.iter().map(|&b| i64::from(b == b'{') - i64::from(b == b'}')).sum::<i64>();
            depth
        };
        let outermost = pattern
            .captures_iter(&code)
            .filter_map(|found| found.get(1))
            .find(|found| depth_at(found.start()) == 0)?;
        String::from_utf8(outermost.as_bytes().to_vec()).ok().filter(|stem| !stem.contains('/'))
    });
    match declared {
        Some(stem) => name.with_file_name(format!("{stem}.{extension}")),
        None => name.with_extension(extension),
    }
}
