//! Looks at a folder in which no cases were found, and drafts a config that fits the files there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::bytes::Regex;
use walkdir::WalkDir;

use crate::config;
use crate::util::{files, text};

const MAX_DEPTH: usize = 6;
const MAX_FILES: usize = 50_000;
const MAX_EXCLUDED: usize = 5;
/// How many files are searched for comments that state the output, and how much of each.
const INLINE_FILES: usize = 2000;
const INLINE_BYTES: usize = 16 << 10;
/// The endings, and the names, that suites give to expected outputs.
const EXPECTED: [&str; 16] = [
    "out", "ans", "ok", "expected", "expect", "exp", "golden", "gold", "stdout", "output",
    "result", "ref", "snap", "good", "right", "check",
];
const DOCUMENTS: [&str; 4] = ["html", "json", "xml", "txt"];
const STDERR: [&str; 2] = ["err", "stderr"];

/// How the inputs with one ending state their output: the key and its value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Convention {
    /// Matches the input's file name, such as `*.awk`.
    name_pattern: String,
    key: &'static str,
    value: String,
}

/// Text to append to an error. It is empty if nothing in `folder` looks like a case.
pub fn config_advice(folder: &Path, root: &Path) -> String {
    let root = if folder.starts_with(root) { root } else { folder };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name();
    let walk = walk.into_iter().filter_entry(|entry| {
        !files::is_ignored_name(entry.file_name()) && !files::is_generated(entry.path())
    });
    let found = walk.flatten().take(MAX_FILES).filter(|entry| entry.file_type().is_file());
    let paths = found.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()));
    let paths: BTreeSet<PathBuf> = paths.filter(|path| path.to_str().is_some()).collect();
    let mut conventions = paired_files(&paths);
    conventions.extend(inline_comments(&paths, root));
    if conventions.is_empty() {
        conventions = paired_documents(&paths);
    }
    // Of two with as many inputs, `max_by_key` takes the later, and `*.in` is the likelier.
    let rank =
        |(how, inputs): &(Convention, Vec<&PathBuf>)| (inputs.len(), how.name_pattern == "*.in");
    let Some((convention, inputs)) = conventions.into_iter().max_by_key(rank) else {
        return String::new();
    };
    // The usual layout needs no config, so whatever is wrong with it lies elsewhere.
    if convention.name_pattern == "*.in"
        && ["{stem}.out", "{stem}.ans"].contains(&&*convention.value)
        && folder != root
    {
        return String::new();
    }
    let (table, count) = draft(&convention, &inputs, &paths);
    let (count, file) = (text::count(count, "case"), text::path(root.join(config::FILE_NAME)));
    format!("\n\nWith these lines in {file}, the files there make {count}:\n\n{table}")
}

fn is_expected(word: &str) -> bool {
    EXPECTED.contains(&word)
}

fn paired_files(paths: &BTreeSet<PathBuf>) -> BTreeMap<Convention, Vec<&PathBuf>> {
    let mut by_stem: BTreeMap<PathBuf, Vec<&PathBuf>> = BTreeMap::new();
    let mut by_name: BTreeMap<String, Vec<&PathBuf>> = BTreeMap::new();
    let can_be_input = |path: &&PathBuf| {
        let extension = files::extension(path);
        !extension.is_empty() && !is_expected(&extension) && !STDERR.contains(&&*extension)
    };
    for path in paths.iter().filter(can_be_input) {
        by_stem.entry(path.with_extension("")).or_default().push(path);
        by_name.entry(files::stem(path)).or_default().push(path);
    }
    let mut conventions: BTreeMap<Convention, Vec<&PathBuf>> = BTreeMap::new();
    let mut add = |input, name_pattern: Option<String>, value: String| {
        let name_pattern = name_pattern.unwrap_or_else(|| same_extension(input));
        let input = paths.get(input);
        conventions
            .entry(Convention { name_pattern, key: "expected", value })
            .or_default()
            .extend(input);
    };
    for path in paths {
        let (stem, folder) = (path.with_extension(""), path.parent().unwrap_or(path));
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        if is_expected(&files::extension(path)) {
            match paths.get(&stem).filter(can_be_input) {
                Some(input) => add(input, None, format!("{{input}}.{ending}")),
                None => {
                    for input in by_stem.get(&stem).into_iter().flatten() {
                        add(input, None, format!("{{stem}}.{ending}"));
                    }
                }
            }
        }
        // As in `sql/a.sql` with `expected/a.out`.
        if is_expected(files::name(folder).trim_end_matches('s')) {
            let is_beside = |input: &&&PathBuf| {
                input.ancestors().skip(1).take(2).any(|it| Some(it) == folder.parent())
                    && input.parent() != Some(folder)
            };
            for input in by_name.get(&files::stem(path)).into_iter().flatten().filter(is_beside) {
                add(input, None, format!("{}/{{case}}.{ending}", folder.display()));
            }
        }
        // As in `a/input.txt` with `a/expected.txt`.
        if is_expected(&files::stem(path)) {
            let stems = ["input", "in"].map(|name| folder.join(name));
            for input in stems.iter().filter_map(|stem| by_stem.get(stem)).flatten() {
                add(
                    input,
                    Some(files::name(input)),
                    format!("{{input_dir}}/{}", files::name(path)),
                );
            }
        }
    }
    conventions
}

/// As in `a.md` with `a.html`. Such pairs are common outside suites too, so it takes three.
fn paired_documents(paths: &BTreeSet<PathBuf>) -> BTreeMap<Convention, Vec<&PathBuf>> {
    let mut conventions: BTreeMap<Convention, Vec<&PathBuf>> = BTreeMap::new();
    for input in paths.iter().filter(|path| path.extension().is_some()) {
        // Of two documents, the later in the list is the input.
        let mut endings = DOCUMENTS.iter().take_while(|ending| **ending != files::extension(input));
        if let Some(ending) = endings.find(|ending| paths.contains(&input.with_extension(ending))) {
            let (name_pattern, value) = (same_extension(input), format!("{{stem}}.{ending}"));
            let convention = Convention { name_pattern, key: "expected", value };
            conventions.entry(convention).or_default().push(input);
        }
    }
    conventions.retain(|_, inputs| inputs.len() >= 3);
    conventions
}

fn same_extension(path: &Path) -> String {
    format!("*.{}", path.extension().unwrap_or_default().display())
}

fn inline_comments<'a>(
    paths: &'a BTreeSet<PathBuf>,
    root: &Path,
) -> BTreeMap<Convention, Vec<&'a PathBuf>> {
    let comment =
        Regex::new(r"(?i)(?://|#|--|;) ?(?:expect|expected|output|prints):").expect("it is valid");
    let mut conventions: BTreeMap<Convention, Vec<&PathBuf>> = BTreeMap::new();
    let is_source = |path: &&PathBuf| !matches!(&*files::extension(path), "" | "md" | "toml");
    for path in paths.iter().filter(is_source).take(INLINE_FILES) {
        let head = files::head(&root.join(path), INLINE_BYTES).unwrap_or_default();
        let Some(found) = comment.find(&head) else { continue };
        let value = format!("{} ?(.*)", String::from_utf8_lossy(found.as_bytes()));
        let convention =
            Convention { name_pattern: same_extension(path), key: "inline.stdout", value };
        conventions.entry(convention).or_default().push(path);
    }
    // One such comment is more likely a note to a reader.
    conventions.retain(|_, inputs| inputs.len() > 1);
    conventions
}

/// The table, and how many cases it makes.
fn draft(how: &Convention, inputs: &[&PathBuf], paths: &BTreeSet<PathBuf>) -> (String, usize) {
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let fits = |path: &Path| [same_extension(path), files::name(path)].contains(&how.name_pattern);
    // A stray pair elsewhere in the project does not widen the pattern.
    let count_in = |folder: &Path| inputs.iter().filter(|input| input.starts_with(folder)).count();
    let holds_most = |folder: &&Path| count_in(folder) * 10 >= inputs.len() * 9;
    let folder =
        inputs[inputs.len() / 2].ancestors().skip(1).find(holds_most).unwrap_or(Path::new(""));
    let inputs = Vec::from_iter(inputs.iter().copied().filter(|input| input.starts_with(folder)));
    let is_deep = inputs.iter().any(|input| folder_of(input) != folder);
    let is_in_reach =
        |path: &Path| if is_deep { path.starts_with(folder) } else { folder_of(path) == folder };
    let matched = Vec::from_iter(paths.iter().filter(|path| fits(path) && is_in_reach(path)));
    let is_paired = |path: &PathBuf| how.key != "expected" || inputs.contains(&path);
    let unpaired = Vec::from_iter(matched.iter().filter(|path| !is_paired(path)));

    let quoted = |path: &Path| toml::Value::from(path.to_string_lossy().into_owned()).to_string();
    let words = text::words(&files::name(folder)).join("-");
    let id = if words.is_empty() || !words.is_ascii() { "tests" } else { &words };
    let escaped = PathBuf::from(globset::escape(&folder.to_string_lossy()));
    let pattern = escaped.join(if is_deep { "**" } else { "" }).join(&how.name_pattern);
    let mut lines = vec![format!("[problems.{id}]"), format!("inputs = {}", quoted(&pattern))];
    let mut count = matched.len();
    if (1..=MAX_EXCLUDED).contains(&unpaired.len()) {
        count -= unpaired.len();
        let list = Vec::from_iter(unpaired.iter().map(|path| quoted(path))).join(", ");
        lines.push(format!("exclude = [{list}]  # no expected output"));
    } else if !unpaired.is_empty() {
        let lacking = text::count(unpaired.len(), "input");
        lines.push(format!(
            "# {lacking} have no expected output: `exclude` them, or run `grader bless`"
        ));
    }
    lines.push(format!("{} = {}", how.key, quoted(how.value.as_ref())));
    let has_beside = |ending: &str| {
        let beside =
            |input: &&PathBuf| Some(input.with_extension(ending)).filter(|it| it != *input);
        inputs.iter().filter_map(beside).any(|path| paths.contains(&path))
    };
    for (key, ending) in [("stdin", "in"), ("stdin", "stdin"), ("expected_stderr", "stderr")] {
        if has_beside(ending) && !lines.iter().any(|line| line.starts_with(key)) {
            lines.push(format!("{key} = \"{{stem}}.{ending}\""));
        }
    }
    lines.push("# command = \"./your-program {input}\"".to_owned());
    (lines.join("\n"), count)
}
