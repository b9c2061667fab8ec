//! A program's files as its compiler gets them: read once, with their encoding and names corrected.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::error::BuildFailure;
use crate::model::{BuildRecipe, CargoPackage, FileOrigin, Language, Program, SourceProgram};
use crate::util::files::{self, Decoded};
use crate::util::{digest, text};

const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub struct Sources {
    pub main: PathBuf,
    /// For the compiler's command line, with `main` first.
    pub compiled: Vec<PathBuf>,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// What is run in place of `main`.
    pub launcher: Option<PathBuf>,
    pub compiles_c_as_c: bool,
    pub cargo: CargoPackage,
    pub skips_compile: bool,
}

impl Sources {
    /// A file of the grader's own, such as a header to precompile.
    pub fn single(name: &str, content: Vec<u8>) -> Self {
        Self {
            main: name.into(),
            files: BTreeMap::from([(name.into(), content)]),
            ..Self::default()
        }
    }

    pub fn read(source: &BuildRecipe) -> Result<Self, BuildFailure> {
        let mut sources = Self {
            compiles_c_as_c: source.compiles_c_as_c,
            cargo: source.cargo.clone(),
            skips_compile: source.skips_compile,
            ..Self::default()
        };
        let package_folder = source.package_folder.clone().unwrap_or_default();
        let mut bytes_left = MAX_BYTES;
        for (index, name) in source.files().enumerate() {
            let path = source.path_of(name);
            let read = match source.origins.get(name) {
                Some(FileOrigin::Embedded(text)) => Ok(text.as_bytes().to_vec()),
                _ => files::read_within(&path, bytes_left),
            };
            let bytes = read.map_err(|error| {
                BuildFailure::Unclear(if error.kind() == io::ErrorKind::FileTooLarge {
                    format!("The program's files are over the limit of {}", text::size(MAX_BYTES))
                } else {
                    format!("{} cannot be read: {error}", text::path(&path))
                })
            })?;
            bytes_left = bytes_left.saturating_sub(bytes.len() as u64);
            sources.add(
                &source.language,
                &package_folder.join(name),
                bytes,
                index <= source.compiled.len() && !source.skips_compile,
            );
        }
        let (language, main) = (&source.language, &sources.files[&sources.main]);
        let is_asked_for = language.needs_launcher.regex().is_some_and(|one| one.is_match(main));
        if is_asked_for || source.package_folder.is_some() {
            sources.add_launcher(language);
        }
        Ok(sources)
    }

    /// The language's own smallest program.
    pub fn hello(language: &Language) -> Self {
        let by_extension =
            || format!("main.{}", language.extensions.first().map_or("", String::as_str));
        let name = language.markers.first().cloned().unwrap_or_else(by_extension);
        let mut sources = Self::default();
        sources.add(language, name.as_ref(), language.hello.clone().into_bytes(), true);
        sources
    }

    /// The first file added is the main one. Of two that end up with one name, the first stays.
    fn add(&mut self, language: &Language, name: &Path, mut bytes: Vec<u8>, is_compiled: bool) {
        let is_main = self.files.is_empty();
        let is_code = is_main || language.uses(&files::extension(name));
        if is_code {
            bytes = files::without_bom(bytes);
            if let Some(decoded) = decode_by_guess(language, &bytes) {
                bytes = decoded.text.into_owned().into_bytes();
            }
        }
        // Shells and make take a carriage return as part of the line's last word.
        let is_read_by_line =
            language.run.mentions("{interpreter}") || !language.markers.is_empty();
        if (is_code && is_read_by_line) || bytes.starts_with(b"#!") {
            bytes = files::without_crlf(&bytes);
        }
        let renamed = is_compiled.then(|| compiled_name(language, name, &bytes, is_main));
        let mut name = renamed.unwrap_or_else(|| name.to_owned());
        if is_compiled && !is_main && name == self.main && !language.main_file.is_empty() {
            name.set_file_name(format!("other-{}", language.main_file));
        }
        if is_main {
            self.main.clone_from(&name);
        }
        if !self.files.contains_key(&name) {
            self.compiled.extend(is_compiled.then(|| name.clone()));
            self.files.insert(name, bytes);
        }
    }

    fn add_launcher(&mut self, language: &Language) {
        let depth = self.main.iter().count() - 1;
        let text = language.launcher.replace("{depth}", &depth.to_string());
        let launcher = self.launcher.insert(self.main.with_added_extension("start"));
        self.files.insert(launcher.clone(), text.into_bytes());
    }

    pub fn digest(&self) -> String {
        let files: Vec<_> =
            self.files.iter().map(|(name, bytes)| (name, blake3::hash(bytes))).collect();
        digest::of(&format!("{:?}", (&self.compiled, self.compiles_c_as_c, &self.cargo, files)))
    }

    /// Whether a file or its name holds these words. Only letters and digits count, since a
    /// compiler may join the strings `"No space" " left"` before it quotes them.
    pub fn contains_text(&self, words: &[u8]) -> bool {
        let squeeze = |bytes: &[u8]| -> Vec<u8> {
            bytes.iter().copied().filter(u8::is_ascii_alphanumeric).collect()
        };
        let has_words = |text| memchr::memmem::find(&squeeze(text), &squeeze(words)).is_some();
        let mut names = self.files.keys().map(|name| name.as_os_str().as_encoded_bytes());
        names.any(has_words) || self.files.values().any(|bytes| has_words(bytes))
    }

    /// Everything gets this mode: it lets a binary run that lost its run bit in a zip.
    pub fn write_to(&self, folder: &Path, mode: u32) -> io::Result<()> {
        for (name, bytes) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            files::write_and_sync(&fs::File::create(&path)?, bytes.as_slice())?;
            for made in path.ancestors().take_while(|made| *made != folder) {
                fs::set_permissions(made, Permissions::from_mode(mode))?;
            }
        }
        Ok(())
    }
}

/// Compilers need an extension in lower case, and Java needs a file named after its class.
fn compiled_name(language: &Language, name: &Path, bytes: &[u8], is_main: bool) -> PathBuf {
    let extension = files::extension(name);
    if is_main && !language.main_file.is_empty() {
        return name.with_file_name(&language.main_file);
    }
    if !language.compiles(&extension) {
        return name.to_owned();
    }
    match declared_name(language, bytes) {
        Some(stem) => name.with_file_name(format!("{stem}.{extension}")),
        None => name.with_extension(extension),
    }
}

/// The name that a source gives itself outside all braces, such as that of Java's public class.
fn declared_name(language: &Language, bytes: &[u8]) -> Option<String> {
    let pattern = language.file_name.regex()?;
    let code = language.comment_syntax().remove_from(bytes, false);
    let (mut depth, mut counted) = (0, 0);
    let outermost = pattern.captures_iter(&code).filter_map(|found| found.get(1)).find(|name| {
        let since = &code[std::mem::replace(&mut counted, name.start())..name.start()];
        depth += since.iter().map(|&b| i64::from(b == b'{') - i64::from(b == b'}')).sum::<i64>();
        depth == 0
    })?;
    String::from_utf8(outermost.as_bytes().to_vec()).ok().filter(|stem| !stem.contains('/'))
}

/// Decodes a source whose compiler needs UTF-8, if it is not that and does not say what it is.
fn decode_by_guess<'a>(language: &Language, bytes: &'a [u8]) -> Option<Decoded<'a>> {
    let decoded = language.needs_utf8.then(|| files::decode(bytes)).filter(|one| one.is_guessed)?;
    let declaration = language.declares_encoding.regex();
    declaration.is_none_or(|pattern| !pattern.is_match(bytes)).then_some(decoded)
}

/// A note for each of the program's sources whose encoding has to be guessed.
pub fn encoding_notes(program: &Program) -> Vec<String> {
    let Program::Source(SourceProgram { recipes, .. }) = program else { return Vec::new() };
    let recipe @ BuildRecipe { language, .. } = &recipes[0];
    let is_code = |name: &&PathBuf| **name == recipe.main || language.uses(&files::extension(name));
    let note = |name: &PathBuf| {
        let bytes = files::read_within(&recipe.path_of(name), MAX_BYTES).ok()?;
        let guess = decode_by_guess(language, &files::without_bom(bytes))?.encoding.name();
        let name = text::path(name);
        Some(format!(
            "{name} is not UTF-8, and was read as {guess}, which is a guess; save it as UTF-8"
        ))
    };
    recipe.files().filter(|_| language.needs_utf8).filter(is_code).filter_map(note).collect()
}
