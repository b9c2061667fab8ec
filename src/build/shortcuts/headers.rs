//! Precompiles the sets of standard headers that a class's sources start with.
//!
//! A source gets a set only if it includes all of it itself, before any other code. So it never
//! sees a name that it did not ask for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::build::compile::{Compilation, Prepare};
use crate::build::sources::Sources;
use crate::model::{Language, Words};
use crate::sandbox::Worker;
use crate::util::{digest, files, without_comments};

const HEAD_BYTES: usize = 8 << 10;
const MAX_SETS: usize = 16;
/// How many of the commonest sets are intersected in pairs, to find what they share.
const MAX_COMMON: usize = 40;
/// What precompiling must save, in the units of [`worth`].
const MIN_GAIN: usize = 60;
/// Other flags, such as a sanitizer's, need their own precompiled header. It is made only once
/// this many programs have asked for it.
const MIN_LATER_USES: usize = 3;
const HEADER: &str = "precompiled.h";
const DEPENDENCIES: &str = "dependencies";

type HeaderSet = BTreeSet<String>;

pub struct HeaderPlan {
    sets: Vec<HeaderSet>,
    /// The first command that asked, and how often each other has asked for each set.
    uses: Mutex<(Option<String>, HashMap<String, usize>)>,
}

/// The standard headers that the text includes before anything else.
fn leading_headers(language: &Language, text: &[u8]) -> HeaderSet {
    // A backslash can join the next line to a comment.
    let head =
        text[..text.len().min(HEAD_BYTES)].split(|&byte| byte == b'\\').next().unwrap_or_default();
    let code =
        String::from_utf8_lossy(&without_comments(head, true)).replace([' ', '\t', '\r'], "");
    let lines = code.split_inclusive('\n').filter(|line| *line != "\n");
    let names = lines.map_while(|line| line.strip_prefix("#include<")?.strip_suffix(">\n"));
    names.map(str::to_owned).take_while(|name| language.precompile.0.contains(name)).collect()
}

/// Roughly the time that a set saves. Headers share much, so the first counts most.
fn worth(set: &HeaderSet) -> usize {
    let of_one = |name: &String| if name == "bits/stdc++.h" { 30 } else { 1 };
    if set.is_empty() { 0 } else { 14 + set.iter().map(of_one).sum::<usize>() }
}

impl HeaderPlan {
    pub fn new(language: &Language, mains: &[PathBuf]) -> Self {
        let texts = mains.iter().flat_map(|main| files::head(main, 1 << 20));
        let distinct = HashMap::<_, _>::from_iter(texts.map(|text| {
            (digest::of_bytes(&text), leading_headers(language, &files::without_bom(text)))
        }));
        Self { sets: choose(distinct.into_values()), uses: Mutex::default() }
    }

    pub fn shortcut(
        &self,
        worker: &mut Worker<'_>,
        plain: Compilation<'_>,
        prepare: Prepare<'_>,
    ) -> Option<(Words, Option<PathBuf>)> {
        let (language, sources) = (&plain.toolchain.language, plain.sources);
        let own = Vec::from_iter(
            sources.compiled.iter().map(|name| leading_headers(language, &sources.files[name])),
        );
        let fitting = self.sets.iter().filter(|set| own.iter().all(|own| set.is_subset(own)));
        let set =
            fitting.max_by_key(|set| worth(set)).filter(|set| self.is_due(plain.command, set))?;
        let text = String::from_iter(set.iter().map(|name| format!("#include <{name}>\n")));
        let header = Sources::single(HEADER, text.into_bytes());
        let folder = prepare(worker, &precompile_command(plain.command), &header)?;
        let command =
            [&plain.command.0[..], &["-include".to_owned(), format!("{{prepared}}/{HEADER}")]]
                .concat();
        (!is_shadowed(&folder, sources)?).then_some((Words(command), Some(folder)))
    }

    fn is_due(&self, command: &Words, set: &HeaderSet) -> bool {
        let (first, others) = &mut *self.uses.lock();
        let uses = others.entry(digest::of(&(command, set))).or_default();
        *uses += 1;
        *first.get_or_insert(digest::of(command)) == digest::of(command) || *uses >= MIN_LATER_USES
    }
}

/// Keeps adding the set that saves most.
fn choose(sources: impl Iterator<Item = HeaderSet>) -> Vec<HeaderSet> {
    let mut counts: BTreeMap<HeaderSet, usize> = BTreeMap::new();
    sources.for_each(|set| *counts.entry(set).or_default() += 1);
    let mut common = Vec::from_iter(counts.keys());
    common.sort_by_key(|set| std::cmp::Reverse(counts[*set]));
    common.truncate(MAX_COMMON);
    let candidates = BTreeSet::from_iter(
        common.iter().flat_map(|one| common.iter().map(move |other| *one & *other)),
    );
    let (mut chosen, mut saved) = (Vec::new(), vec![0; counts.len()]);
    while chosen.len() < MAX_SETS {
        let gain = |set: &HeaderSet| {
            let users = counts.iter().zip(&saved).filter(|((own, _), _)| set.is_subset(own));
            let (count, gain) = users.fold((0, 0), |(all, sum), ((_, count), saved)| {
                (all + count, sum + count * worth(set).saturating_sub(*saved))
            });
            if count > 2 { gain } else { 0 }
        };
        let Some(best) =
            candidates.iter().max_by_key(|set| gain(set)).filter(|set| gain(set) >= MIN_GAIN)
        else {
            break;
        };
        for (_, saved) in counts.keys().zip(&mut saved).filter(|(own, _)| best.is_subset(own)) {
            *saved = worth(best).max(*saved);
        }
        chosen.push(best.clone());
    }
    chosen
}

/// The same command, with the header in place of the sources.
fn precompile_command(command: &Words) -> Words {
    let output = format!("{HEADER}.gch");
    let replace = |word| match word {
        "{sources}" | "{main}" | "{siblings}" => {
            vec!["-xc++-header", HEADER, "-MD", "-MF", DEPENDENCIES]
        }
        "{exe}" => vec![output.as_str()],
        flag if flag.starts_with("-l") || flag.contains("{header_dirs}") => Vec::new(),
        _ => vec![word],
    };
    Words::of(command.0.iter().map(String::as_str).flat_map(replace))
}

/// Whether one of the program's files has the name of a header that the set uses, and so might
/// take its place.
fn is_shadowed(prepared: &Path, sources: &Sources) -> Option<bool> {
    let list = std::fs::read_to_string(prepared.join(DEPENDENCIES)).ok()?;
    let used =
        BTreeSet::from_iter(list.split_whitespace().filter_map(|path| path.rsplit('/').next()));
    Some(sources.files.keys().any(|name| used.contains(files::name(name).as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(names: &str) -> HeaderSet {
        names.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn only_standard_headers_before_all_else_count() {
        let language = Language { precompile: Words::of(["map", "set"]), ..Language::default() };
        for (text, headers) in [
            ("/* a\n b */\r\n# include <set> // c\r\n\n#include<map>\n", "map set"),
            ("#include <set>\n#define map 1\n#include <map>\n", "set"),
            ("#include <set>\n#include <own.h>\n#include <map>\n", "set"),
            ("#include <set>\n// and \\\n#include <map>\n", "set"),
            ("/*\n#include <map>\n", ""),
        ] {
            assert_eq!(leading_headers(&language, text.as_bytes()), set(headers), "{text}");
        }
    }

    #[test]
    fn a_set_is_chosen_if_enough_sources_share_it() {
        let class = |rows: &[(&str, usize)]| {
            choose(rows.iter().flat_map(|(names, count)| vec![set(names); *count]))
        };
        assert_eq!(class(&[("a b", 2), ("a c", 2), ("d", 1)]), [set("a")]);
        assert_eq!(class(&[("a b c", 40), ("a", 5)]), [set("a b c"), set("a")]);
        assert!(class(&[("bits/stdc++.h", 2), ("", 50)]).is_empty());
    }
}
