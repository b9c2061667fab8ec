//! Tells a misspelt tool in a student's Makefile from a real one that this machine lacks.

use std::path::Path;

use regex::bytes::Regex;

use super::sources::Sources;
use crate::util::files;

/// How make, dash and bash name a command that they cannot find.
const NOT_FOUND: &str = r"(?m)^\S*(?:make|sh)\S*: (?:(?:line )?\d+: )?(\S+): (?:[Cc]ommand not found|not found|No such file or directory)";

/// What Makefiles often call. A name that is one slip away from one of these is misspelt.
const COMMON_TOOLS: &str =
    "gcc g++ c++ clang clang++ gfortran rustc javac make mkdir echo touch chmod strip";
/// Too short to tell a slip from another tool, unless a letter is doubled.
const SHORT_TOOLS: &str = "cc rm cp mv ar ld";
/// Real tools that are one slip away from a common one.
const SIMILAR_TOOLS: &str = "acc bcc dcc fcc hcc icc kcc lcc ncc occ pcc scc tcc ucc xcc zcc gdc ghc gcj gcl \
    gmc gpc gsc h++ d++ flang slang clangd lfortran java javap javah javacc bmake cmake dmake gmake \
    imake nmake omake pmake qmake smake wmake xmake rake cake jake mako";

const JOINED_FLAGS: [&str; 5] = ["-o", "-o2", "-c", "-g", "-wall"];

/// Whether the build failed only for commands that no installation could supply.
pub fn lacks_only_misspelt_tools(output: &[u8], sources: &Sources) -> bool {
    let Ok(pattern) = Regex::new(NOT_FOUND) else { return false };
    let names = pattern.captures_iter(output).map(|found| found.extract::<1>().1[0]);
    let is_own_mistake = |name: &[u8]| {
        let Ok(path) = str::from_utf8(name).map(Path::new) else { return false };
        // `./build.sh` was not handed in. If it was, the missing tool is on its `#!` line.
        let own = path.strip_prefix(".").ok();
        let is_absent =
            own.is_some_and(|own| !sources.files.keys().any(|file| file.ends_with(own)));
        let tool = files::name(path);
        is_absent
            || (is_misspelt(&tool)
                && sources.contains_text(name)
                && files::find_on_path(&tool).is_none())
    };
    let mut names = names.peekable();
    names.peek().is_some() && names.all(is_own_mistake)
}

fn is_misspelt(name: &str) -> bool {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '.');
    let mut real =
        [COMMON_TOOLS, SHORT_TOOLS, SIMILAR_TOOLS].into_iter().flat_map(str::split_whitespace);
    if real.any(|tool| tool == unversioned) {
        return false;
    }
    let name = name.to_lowercase();
    let undoubled = |word: &str| {
        let mut letters = Vec::from_iter(word.chars());
        letters.dedup();
        letters
    };
    // `gcc-o` and `gcc-Wall` lack a space.
    let has_a_flag =
        |tool: &str| name.strip_prefix(tool).is_some_and(|flag| JOINED_FLAGS.contains(&flag));
    let is_near = |tool: &str| strsim::osa_distance(&name, tool) <= 1 || has_a_flag(tool);
    let mut all = COMMON_TOOLS.split(' ').chain(SHORT_TOOLS.split(' '));
    name == "gpp"
        || COMMON_TOOLS.split(' ').any(is_near)
        || all.any(|tool| undoubled(tool) == undoubled(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_of_the_fingers_is_misspelt_and_a_real_or_unknown_tool_is_not() {
        for name in ["gccc", "gc", "GCC", "cgc", "g+", "g++++", "clnag", "mkdri", "rmm", "gcc-Wall"]
        {
            assert!(is_misspelt(name), "{name}");
        }
        for name in
            ["gcc", "gcc9", "g++-14", "clang", "tcc", "ghc", "cmake", "nvcc", "bc", "zorkcc"]
        {
            assert!(!is_misspelt(name), "{name}");
        }
    }
}
