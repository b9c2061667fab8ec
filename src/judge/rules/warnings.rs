//! The `warnings` rule: what the compiler says about the student's own files.

use std::path::{Path, PathBuf};

use super::check::{RuleBreach, RuleCheck, with_places};
use crate::build::BuildFailure;
use crate::model::{Language, SourceProgram};
use crate::sandbox::Worker;
use crate::util::{files, text};

fn applies_to(language: &Language) -> bool {
    language.warning.regex().is_some()
}

/// The language's `warning_flags` are added unless the staff have chosen warnings themselves.
fn with_warnings(language: &Language, source: &SourceProgram) -> Language {
    let chooses = |word: &String| {
        let is_no_choice = ["-Wl,", "-Wno-", "-Werror"].iter().any(|it| word.starts_with(it));
        (word.starts_with("-W") && !is_no_choice) || word.starts_with("-Xlint")
    };
    let has_chosen = language.compile.0.iter().any(chooses);
    let mut changed = language.with_flags(if has_chosen { &[] } else { &language.warning_flags.0 });
    if !has_chosen {
        changed.compile.0.retain(|word| word != "-Werror");
    }
    // A script's check reads only the main file, which may be the staff's driver.
    if language.is_script() && applies_to(language) {
        let is_own = |name: &&PathBuf| {
            source.code.iter().any(|it| it.path == source.recipes[0].path_of(name))
        };
        let own = source.recipes[0].files().skip(1).filter(is_own);
        changed.compile.0.extend(own.map(|name| format!("./{}", name.display())));
        changed.hello.clear();
    }
    changed
}

pub fn check(rules: &RuleCheck<'_>, worker: &mut Worker<'_>) -> RuleBreach {
    let Some((build, source)) = rules.builds().next() else { return Ok(None) };
    if source.recipes[0].skips_compile {
        return Err("the grader compiles nothing for a test command that has no {exe}".to_owned());
    }
    let built = match rules.build(worker, source.with_language(|it| with_warnings(it, source))) {
        Ok(built) => built,
        // A module with a syntax error has failed the cases that need it.
        Err(failure)
            if source.recipes[0].language.is_script()
                && !matches!(failure, BuildFailure::Broken(_)) =>
        {
            return Ok(None);
        }
        Err(failure) => return Err(failure.to_string()),
    };
    let Some(language) = built.language() else { return Ok(None) };
    let Some(pattern) = language.warning.regex() else {
        return rules.not_applicable(language, applies_to);
    };
    let messages = built.compiler_messages().map_err(|error| error.to_string())?;
    let mut warnings = Vec::new();
    for found in pattern.captures_iter(&messages) {
        let [file, line, said] = ["file", "line", "text"]
            .map(|name| found.name(name).map_or(String::new(), |it| text::visible(it.as_bytes())));
        let name = files::name(Path::new(&file));
        // A build gives a file's ending in lower case, and a Java file the name of its class.
        let is_staffs =
            rules.problem.info.assignment.replaces(name.as_ref()) || file.starts_with("./grader/");
        let is_own = source.code.iter().any(|own| own.name.eq_ignore_ascii_case(&name))
            || (file.starts_with("./") && !is_staffs);
        // The text could quote a hidden header.
        let warning = match build.kind.has_hidden_files {
            true => format!("a warning on line {line}"),
            false => text::clip(format!("{name}:{line}: {said}"), 200),
        };
        warnings.extend((is_own && !warnings.contains(&warning)).then_some(warning));
    }
    let count = text::count(warnings.len(), "warning");
    Ok((!warnings.is_empty()).then(|| with_places(format!("The compiler gives {count}"), warnings)))
}
