//! Wording shared by all messages, and the one way that users' bytes become safe to show.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

/// Whether a character has no shape of its own, looks like a space, or reorders its neighbours.
pub fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\r' | '\t'))
        || (c.is_whitespace() && !c.is_ascii())
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{3164}' | '\u{feff}')
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out every control character, invisible character and invalid byte. The result is one
/// line, and cannot disturb a terminal or an XML file.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            // Writing to a string cannot fail.
            let _ = match character {
                '\0' => shown.write_str("\\0"),
                '\n' | '\r' | '\t' => write!(shown, "{}", character.escape_default()),
                c if c.is_ascii_control() => write!(shown, "\\x{:02X}", c as u32),
                c if is_invisible(c) => write!(shown, "<U+{:04X}>", c as u32),
                c => shown.write_char(c),
            };
        }
        shown.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    shown
}

/// Like [`visible`], but keeps line breaks and turns tabs into spaces.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(|line| visible(line.replace('\t', "    "))).collect::<Vec<_>>().join("\n")
}

/// A path as the user would type it from the current folder.
pub fn relative(path: &Path) -> &Path {
    match std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => Path::new("."),
        Some(inside) => inside,
        None => path,
    }
}

pub fn path(path: impl AsRef<Path>) -> String {
    visible(relative(path.as_ref()).as_os_str().as_encoded_bytes())
}

/// A command that a shell reads back as exactly these words.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quote = |word: &OsStr| match word.to_str().filter(|plain| visible(plain) == *plain) {
        // The crate leaves these bare, but bash would expand them.
        Some(plain) if plain.contains(['{', '!', '~']) => {
            format!("'{}'", plain.replace('\'', r"'\''"))
        }
        Some(plain) => shell_words::quote(plain).into_owned(),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

pub fn clip(mut line: String, characters: usize) -> String {
    if let Some((end, _)) = line.char_indices().nth(characters) {
        line.truncate(end);
        line.push('…');
    }
    line
}

/// The first `head` and last `tail` lines, made visible and clipped to `width` characters.
pub fn excerpt(bytes: &[u8], head: usize, tail: usize, width: usize) -> String {
    let lines: Vec<&[u8]> = bytes.trim_ascii_end().split(|&byte| byte == b'\n').collect();
    let show = |line: &&[u8]| {
        let pieces = line[..line.len().min(width * 4 + 4)].split(|&byte| byte == b'\t');
        clip(pieces.map(visible).collect::<Vec<_>>().join("    "), width)
    };
    let shown: Vec<String> = if lines.len() <= head + tail + 1 {
        lines.iter().map(show).collect()
    } else {
        let (first, last) = (lines[..head].iter(), lines[lines.len() - tail..].iter());
        first.map(show).chain(["…".to_owned()]).chain(last.map(show)).collect()
    };
    shown.join("\n")
}

/// "1 line", "4 lines".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// "5 cases: 3 written, 2 removed", without the parts that are zero.
pub fn breakdown(noun: &str, parts: &[(usize, &str)]) -> String {
    let total: usize = parts.iter().map(|(number, _)| number).sum();
    let present = parts.iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = present.map(|(number, what)| format!("{number} {what}")).collect();
    format!("{}: {}", count(total, noun), parts.join(", "))
}

/// "a, b, c and 7 more".
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > most.saturating_add(1) {
        let rest = items.split_off(most).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The known words that `typed` most likely meant: one, unless several are as near.
fn all_nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |word: &'a str| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word);
    let rated: Vec<(f64, &str)> = known.into_iter().map(likeness).collect();
    let best = rated.iter().map(|(likeness, _)| *likeness).fold(0.0, f64::max);
    let close = rated.into_iter().filter(|&(likeness, _)| likeness > 0.8 && likeness == best);
    let mut nearest: Vec<&str> = close.map(|(_, word)| word).collect();
    nearest.dedup();
    nearest
}

pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    all_nearest(typed, known).pop()
}

/// "did you mean `x`?" if one is close, else the choices.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    let quoted = |word: &str| format!("`{}`", visible(word));
    match all_nearest(typed, known.clone()).as_slice() {
        [] => format!("the choices are {}", list(known.into_iter().map(quoted), 24)),
        [one] => format!("did you mean {}?", quoted(one)),
        several => format!("did you mean one of {}?", list(several.iter().copied().map(quoted), 6)),
    }
}

/// At most two decimals, and none that are zero.
pub fn number(value: f64) -> String {
    rounded(value).to_string()
}

/// As in "1 point" or "2.5 points".
pub fn points(value: f64) -> String {
    format!("{} point{}", number(value), if rounded(value) == 1.0 { "" } else { "s" })
}

pub fn rounded(value: f64) -> f64 {
    // The nudge rounds a half up although its binary form falls short, as 1.005 does. Adding zero
    // turns -0 into 0.
    let rounded = (value * 100.0 + 1e-7).round() / 100.0 + 0.0;
    // JSON cannot hold an infinity.
    if rounded.is_finite() { rounded } else { value }
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{} s", number(seconds)),
    }
}

pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit) {
        Some((unit, name)) => format!("{} {name}", number(bytes as f64 / unit as f64)),
        None => count(bytes, "byte"),
    }
}

/// "7.5 / 10", with a question mark for a score that a person must still decide.
pub fn score(score: Option<f64>, most: f64) -> String {
    format!("{} / {}", score.map_or("?".to_owned(), number), number(most))
}

/// A name's runs of letters and digits, in lower case. A capital after a small letter starts a word.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut before = ' ';
    for character in name.chars() {
        if character.is_alphanumeric() {
            if !before.is_alphanumeric() || (before.is_lowercase() && character.is_uppercase()) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.extend(character.to_lowercase());
            }
        }
        before = character;
    }
    words
}
