//! Layouts that number their cases: `input1.txt` with `output1.txt`, side by side or in `input/`
//! and `output/` (CMS), and `01` with `01.a` (Polygon).

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

pub struct NumberedFile {
    pub is_input: bool,
    /// The path that the case would have as `NAME.in`, without the extension.
    pub stem: PathBuf,
    /// Where the layout keeps the case's expected output.
    pub expected: PathBuf,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn recognise(path: &Path) -> Option<NumberedFile> {
    // A quick check of the last bytes first, since this is called for every file of a suite.
    let bytes = path.as_os_str().as_encoded_bytes();
    if !matches!(bytes, [.., b'x', b't'] | [.., b'a' | b'0'..=b'9']) {
        return None;
    }
    let (name, folder) = (path.file_name()?.to_str()?, path.parent()?);
    if let Some(stem) = name.strip_suffix(".txt") {
        let is_input = stem.starts_with("input");
        let side = if is_input { "input" } else { "output" };
        let suffix = stem.strip_prefix(side)?;
        let number = Some(suffix.trim_start_matches(['_', '-'])).filter(|rest| is_number(rest))?;
        let (parent, outputs) = match folder.parent().filter(|_| folder.ends_with(side)) {
            Some(parent) => (parent, parent.join("output")),
            None => (folder, folder.to_owned()),
        };
        let expected = outputs.join(format!("output{suffix}.txt"));
        return Some(NumberedFile { is_input, stem: parent.join(number), expected });
    }
    let number = Some(name.strip_suffix(".a").unwrap_or(name)).filter(|rest| is_number(rest))?;
    let (is_input, stem) = (number == name, folder.join(number));
    let expected = stem.with_extension("a");
    // A file that has a bare number for a name may be anything, such as a compiled program.
    let is_among_tests = || {
        (folder.ends_with("tests") && number.len() > 1)
            || ["1.a", "01.a", "001.a"].iter().any(|first| folder.join(first).exists())
    };
    let is_case = expected.exists() || (is_among_tests() && !stem.with_extension("in").exists());
    is_case.then_some(NumberedFile { is_input, stem, expected })
}

/// The `input` folder of the CMS layout.
pub fn is_input_folder(folder: &Path) -> bool {
    let is_input = |entry: DirEntry| recognise(&entry.path()).is_some_and(|file| file.is_input);
    folder.ends_with("input") && folder.read_dir().is_ok_and(|all| all.flatten().any(is_input))
}
