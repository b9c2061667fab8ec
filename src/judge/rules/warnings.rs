//! The `warnings` rule: what the compiler says about the student's own files.

use std::path::Path;

use super::check::{RuleBreach, RuleCheck, with_places};
use crate::build::BuildFailure;
use crate::model::Language;
use crate::sandbox::Worker;
use crate::util::{files, text};

fn applies_to(language: &Language) -> bool {
    language.warning.regex().is_some()
}

/// The language's `warning_flags` are added unless the staff have chosen warnings themselves.
fn with_warnings(language: &Language) -> Language {
    let chooses = |word: &String| {
        (word.starts_with("-W") && !word.starts_with("-Wl,")) || word.starts_with("-Xlint")
    };
    let has_chosen = language.compile.0.iter().any(chooses);
    language.with_flags(if has_chosen { &[] } else { &language.warning_flags.0 })
}

pub fn check(rules: &RuleCheck<'_>, worker: &mut Worker<'_>) -> RuleBreach {
    let Some((build, source)) = rules.builds().next() else { return Ok(None) };
    if source.recipes[0].skips_compile {
        return Err("the grader compiles nothing for a test command that has no {exe}".to_owned());
    }
    let built = rules.build(worker, source.with_language(with_warnings));
    let built = built.map_err(|failure: BuildFailure| failure.to_string())?;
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
