//! A large header that is compiled once for all the sources that start by including it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::sources::Sources;
use crate::model::{BuildRecipe, Language, Program, SourceProgram, Words};
use crate::util::{files, without_comments};

/// Precompiling costs about as much as it saves on this many sources.
const MIN_SOURCES: usize = 4;
/// GCC searches these folders before its own, and takes a header's `.gch` where it is valid.
pub const SEARCH_VARIABLE: &str = "CPLUS_INCLUDE_PATH";

const WRAPPER: &str = "wrapper.h";

/// The ids of the languages in which enough distinct programs start with the header.
pub fn worthwhile_languages<'a>(programs: impl Iterator<Item = &'a Program>) -> HashSet<String> {
    let mut users: HashMap<&String, HashSet<Vec<u8>>> = HashMap::new();
    for program in programs {
        let Program::Source(SourceProgram { recipes, .. }) = program else { continue };
        let recipe @ BuildRecipe { language, main, .. } = &recipes[0];
        let distinct = users.entry(&language.id).or_default();
        if !language.precompile.is_empty() && distinct.len() < MIN_SOURCES {
            let head = files::head(&recipe.path_of(main), 1 << 20).unwrap_or_default();
            let text = files::without_bom(head);
            distinct.extend(Some(text).filter(|text| starts_with_header(language, text)));
        }
    }
    users.retain(|_, distinct| distinct.len() >= MIN_SOURCES);
    users.into_keys().cloned().collect()
}

/// The include must come first, since a macro or a pragma could change what the header means.
pub fn starts_with_header(language: &Language, text: &[u8]) -> bool {
    if language.precompile.is_empty() {
        return false;
    }
    let code = without_comments(&text[..text.len().min(8 << 10)], true);
    let first_line = code.trim_ascii_start().iter().take_while(|&&byte| byte != b'\n');
    let squeezed = first_line.filter(|byte| !byte.is_ascii_whitespace());
    squeezed.eq(format!("#include<{}>", language.precompile).as_bytes())
}

/// The language's own command, with the header in place of the sources.
pub fn command(language: &Language) -> Words {
    let replace = |word: &String| match word.as_str() {
        "{sources}" | "{main}" | "{siblings}" => vec!["-xc++-header".into(), WRAPPER.into()],
        "{exe}" => vec![format!("{}.gch", language.precompile)],
        flag if flag.starts_with("-l") || flag.starts_with("-I.") => Vec::new(),
        flag if flag.contains("{header_dirs}") => Vec::new(),
        _ => vec![word.clone()],
    };
    Words(language.compile.0.iter().flat_map(replace).collect())
}

/// No student's file is among these, so none can alter what another is built from.
pub fn files(language: &Language) -> Sources {
    let header = &language.precompile;
    let files = BTreeMap::from([
        (PathBuf::from(WRAPPER), format!("#include <{header}>\n").into_bytes()),
        // Serves a second include of the header, and any build that cannot use the `.gch`.
        (Path::new(header).to_owned(), format!("#include_next <{header}>\n").into_bytes()),
    ]);
    Sources { main: WRAPPER.into(), files, ..Sources::default() }
}
