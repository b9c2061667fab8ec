//! What a failure's explanation takes from the sources in the program's build folder.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::folder::files_below;
use super::frames::{frame, is_path_of};
use crate::build::Runnable;
use crate::util::{files, text, without_comments};

const MAX_SOURCE_BYTES: usize = 1 << 20;
/// The first and the last lines of standard error that are shown, and their width.
const STDERR: (usize, usize, usize) = (6, 3, 200);
const OWN_FRAMES: usize = 2;

fn files_of(program: &Runnable) -> Vec<PathBuf> {
    program.folder().and_then(|folder| files_below(folder, true).ok()).unwrap_or_default()
}

/// The code of a C or C++ program, without its comments.
fn native_code(program: &Runnable) -> Option<Vec<u8>> {
    let folder =
        program.folder().filter(|_| program.language().is_some_and(|it| it.is_native()))?;
    let is_source = |name: &PathBuf| ["c", "cc", "cpp", "cxx"].contains(&&*files::extension(name));
    let texts = files_of(program)
        .into_iter()
        .filter(is_source)
        .flat_map(|name| files::head(&folder.join(name), MAX_SOURCE_BYTES));
    Some(texts.flat_map(|text| without_comments(&text, true)).collect())
}

fn pattern(form: &str) -> Regex {
    Regex::new(form).expect("the pattern is valid")
}

/// For a program whose output is right, and whose exit status is not.
pub fn exit_hint(program: &Runnable) -> String {
    static ENDS_WELL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)\bmain\s*\(.*\b(?:return|exit)[\s(]*(?:0|EXIT_SUCCESS)\b"));
    let is_alone = program
        .language()
        .is_some_and(|it| it.run.tool().is_none() && !it.compile.asks_for_a_sanitizer());
    match native_code(program) {
        Some(code) if is_alone && !ENDS_WELL.is_match(&code) => {
            "Its output was right. End `main` with `return 0`."
        }
        _ => "Its output was right, but it must also end with exit status 0.",
    }
    .to_owned()
}

/// Contest programs often use files unless the judge's macro is defined.
pub fn online_judge_hint(program: &Runnable) -> Option<String> {
    static GUARD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"#\s*ifndef\s+ONLINE_JUDGE\b([^#]*)"));
    static FREOPEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\bfreopen\s*\(\s*"([^"]+)"[^;]*\bstd(in|out)\b"#));
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\s*define\s+ONLINE_JUDGE\b"));
    program
        .language()
        .filter(|it| it.markers.is_empty() && !it.compile.mentions("ONLINE_JUDGE"))?;
    let code = native_code(program).filter(|code| !DEFINITION.is_match(code))?;
    let found = GUARD
        .captures_iter(&code)
        .find_map(|guarded| FREOPEN.captures(guarded.get(1)?.as_bytes()))?;
    let (verb, stream) = if &found[2] == b"in" { ("reads", "input") } else { ("writes", "output") };
    Some(format!(
        "The program {verb} {} in place of standard {stream}, because ONLINE_JUDGE is not defined. \
         Staff can define it with compile_flags = \"-DONLINE_JUDGE\" in grader.toml.",
        text::clip(text::visible(&found[1]), 60)
    ))
}

/// The start and the end of standard error, and between them the program's own first stack frames.
pub fn stderr_excerpt(stderr: &[u8], program: &Runnable) -> String {
    let (head, tail, width) = STDERR;
    let (excerpt, whole) = (
        text::excerpt(stderr, head, tail, width),
        String::from_utf8_lossy(stderr.trim_ascii_end()),
    );
    let lines = Vec::from_iter(whole.split('\n'));
    let Some(middle) = lines.get(head..lines.len().saturating_sub(tail)).filter(|it| it.len() > 1)
    else {
        return excerpt;
    };
    let names = Vec::from_iter(files_of(program).iter().map(|path| files::name(path)));
    let is_own = |line: &&&str| {
        frame(line).is_some_and(|(path, _)| names.iter().any(|name| is_path_of(path, name)))
    };
    if lines[..head].iter().any(|line| is_own(&line)) {
        return excerpt;
    }
    let own = middle
        .iter()
        .filter(is_own)
        .take(OWN_FRAMES)
        .map(|line| text::excerpt(line.as_bytes(), 1, 0, width) + "\n…\n");
    excerpt.replacen("\n…\n", &format!("\n…\n{}", String::from_iter(own)), 1)
}
