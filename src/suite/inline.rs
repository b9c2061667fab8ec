//! Reads what a case says about itself on the lines of its input, as in `print 1; // expect: 1`.

use std::ops::Range;

use crate::config::InlineTable;
use crate::model::{ExitRule, LineRegex, Placeholder};
use crate::util::files;

/// What the patterns found. Each is `None` if no line matched.
#[derive(Default)]
pub struct InlineValues {
    pub stdout: Option<Vec<u8>>,
    pub stderr: Option<Vec<u8>>,
    pub args: Option<Vec<String>>,
    pub shell: Option<String>,
    pub exit: Option<ExitRule>,
    /// The input without the expected outputs and exit status, so that a submission cannot copy them.
    pub without_answers: Option<Vec<u8>>,
}

/// The number of each line that matches, and where in `source` its value is.
fn find(pattern: Option<&LineRegex>, source: &[u8]) -> Vec<(usize, Range<usize>)> {
    let Some(LineRegex(regex)) = pattern else { return Vec::new() };
    let mut start = if files::has_utf8_bom(source) { 3 } else { 0 };
    let mut found = Vec::new();
    for (line, number) in source[start..].split_inclusive(|&byte| byte == b'\n').zip(1..) {
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        if let Some(groups) = regex.captures(content.strip_suffix(b"\r").unwrap_or(content)) {
            let group = groups.iter().skip(1).flatten().next().map(|group| group.range());
            let end = groups.get_match().end();
            let value = group.unwrap_or(end..end);
            found.push((number, start + value.start..start + value.end));
        }
        start += line.len();
    }
    found
}

/// The values that the pattern finds, each as a line.
fn lines(pattern: Option<&LineRegex>, source: &[u8]) -> Option<Vec<u8>> {
    let found = find(pattern, source);
    let lines = found.iter().flat_map(|(_, value)| [&source[value.clone()], b"\n"]);
    (!found.is_empty()).then(|| lines.flatten().copied().collect())
}

/// The error has the number of the line at fault.
pub fn read(table: &InlineTable, source: &[u8]) -> Result<InlineValues, (usize, String)> {
    let texts = |pattern: &Option<LineRegex>| {
        let text_of = |(number, value): (usize, Range<usize>)| {
            let value = str::from_utf8(&source[value]);
            let value =
                value.map_err(|_| (number, "this line is not UTF-8; convert it".to_owned()))?;
            let value = replaced(value.trim(), table);
            Placeholder::check_spelling(&value).map_err(|cause| (number, cause))?;
            Ok((number, value))
        };
        find(pattern.as_ref(), source).into_iter().map(text_of).collect::<Result<Vec<_>, _>>()
    };
    let mut found = InlineValues {
        stdout: lines(table.stdout.as_ref(), source),
        stderr: lines(table.stderr.as_ref(), source),
        without_answers: without_answers(table, source),
        ..InlineValues::default()
    };
    for (number, line) in texts(&table.args)? {
        let words = shell_words::split(&line);
        let words = words.map_err(|error| (number, format!("the arguments have a {error}")))?;
        found.args.get_or_insert_default().extend(words);
    }
    for (number, written) in texts(&table.exit)? {
        let rule: ExitRule = written.parse().map_err(|cause| (number, cause))?;
        if let Some(other) = found.exit.replace(rule.clone()).filter(|other| *other != rule) {
            return Err((number, format!("an earlier line gives exit status {other}; keep one")));
        }
    }
    let is_marked = |(marker, _): &&(LineRegex, _)| !find(Some(marker), source).is_empty();
    found.exit = found.exit.or_else(|| Some(table.exit_if.iter().find(is_marked)?.1.clone()));
    found.shell = joined_commands(texts(&table.shell)?.into_iter().map(|(_, line)| line));
    Ok(found)
}

/// Applies `replace` in one pass, and to the longest text first, so that `%s` leaves `%src` whole.
fn replaced(mut rest: &str, table: &InlineTable) -> String {
    let mut result = String::new();
    while let Some(next) = rest.chars().next() {
        let pair = table.replace.iter().rfind(|(from, _)| rest.starts_with(*from));
        let length = pair.map_or(next.len_utf8(), |(from, _)| from.len());
        result += pair.map_or(&rest[..length], |(_, to)| to);
        rest = &rest[length..];
    }
    result
}

/// Each line must succeed before the next runs. One that ends in `\` goes on in the next.
fn joined_commands(lines: impl Iterator<Item = String>) -> Option<String> {
    let mut commands: Vec<String> = Vec::new();
    for line in lines.filter(|line| !line.is_empty()) {
        match commands.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.replace_range(last.len() - 1.., &format!(" {line}")),
            None => commands.push(line),
        }
    }
    if commands.len() < 2 {
        return commands.pop();
    }
    // The braces keep a `;` or a comment in one line from hiding the failure of another.
    Some(Vec::from_iter(commands.iter().map(|line| format!("{{ {line}\n}}"))).join(" && "))
}

pub fn without_answers(table: &InlineTable, source: &[u8]) -> Option<Vec<u8>> {
    let patterns = [&table.stdout, &table.stderr, &table.exit].into_iter();
    let patterns = patterns.flatten().chain(table.exit_if.iter().map(|(marker, _)| marker));
    let answers = Vec::from_iter(patterns.flat_map(|pattern| find(Some(pattern), source)));
    let mut is_kept = vec![true; source.len()];
    answers.iter().for_each(|(_, value)| is_kept[value.clone()].fill(false));
    let kept = source.iter().zip(is_kept).filter_map(|(byte, is_kept)| is_kept.then_some(*byte));
    (!answers.is_empty()).then(|| kept.collect())
}

/// The source with each line of `output` in place of the value that the pattern finds for it.
/// `None` if their numbers differ, or if the pattern would not find the new values again.
pub fn with_inline_output(source: &[u8], pattern: &LineRegex, output: &[u8]) -> Option<Vec<u8>> {
    let (mut edited, mut end) = (Vec::new(), 0);
    let new_values = output.split(|&byte| byte == b'\n');
    for ((_, old), new) in find(Some(pattern), source).into_iter().zip(new_values) {
        edited.extend([&source[end..old.start], new].concat());
        end = old.end;
    }
    edited.extend(&source[end..]);
    (lines(Some(pattern), &edited)? == output).then_some(edited)
}
