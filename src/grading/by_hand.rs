//! A shell line that builds a student's program and gives it an input, with no grader and no case file.

use std::path::PathBuf;

use crate::judge::BuiltPrograms;
use crate::model::{SourceProgram, Words};
use crate::suite::{Case, ProblemInfo, StdinSource};
use crate::util::text;

const MAX_INPUT_BYTES: usize = 300;
const EXECUTABLE: &str = "./a.out";

pub struct ByHand {
    pub compile: String,
    run: String,
    /// An interpreter only checks the syntax beforehand.
    is_compiled: bool,
}

impl ByHand {
    /// `None` if the program needs files that the student may not have, or a special way to start.
    pub fn of(
        source: &SourceProgram,
        built: Option<&BuiltPrograms>,
        problem: &ProblemInfo,
    ) -> Option<Self> {
        let ([recipe], assignment) = (&source.recipes[..], &problem.assignment) else {
            return None;
        };
        let has_staff_parts =
            assignment.staff_files().next().is_some() || problem.interactor.is_some();
        let language = &recipe.language;
        let is_special = recipe.package_folder.is_some()
            || recipe.compiles_c_as_c
            || !language.markers.is_empty();
        if has_staff_parts || is_special || !recipe.origins.is_empty() {
            return None;
        }
        let built = built.map(BuiltPrograms::runnable);
        let keeps_its_name =
            |name| built.and_then(|it| it.folder()).is_some_and(|it| it.join(name).exists());
        // The build renames a Java file after its class.
        if language.file_name.regex().is_some() && !recipe.files().all(keeps_its_name) {
            return None;
        }
        let name = |path: &PathBuf| {
            let name = path.to_string_lossy();
            if name.starts_with('-') { format!("./{name}") } else { name.into_owned() }
        };
        let fill = |words: &Words| {
            let mut filled = Vec::new();
            for word in words.0.iter().filter(|word| !is_needless(word, words)) {
                match word.as_str() {
                    "{exe}" => filled.push(EXECUTABLE.to_owned()),
                    "{dir}" => filled.push(".".to_owned()),
                    "{main}" => filled.push(name(&recipe.main)),
                    "{main_class}" => filled.push(built?.main_class()?),
                    "{sources}" | "{siblings}" => {
                        filled.extend([&recipe.main].into_iter().chain(&recipe.compiled).map(name))
                    }
                    _ if word.contains('{') => return None,
                    _ => filled.push(word.clone()),
                }
            }
            Some(filled)
        };
        let compile =
            shell_line([fill(&language.compile)?, assignment.compile_flags.clone()].concat());
        let is_compiled = !compile.is_empty() && !language.run.mentions("{main}");
        Some(Self { compile, run: shell_line(fill(&language.run)?), is_compiled })
    }

    /// Whether all that the program gets is its arguments and its standard input.
    pub fn is_plain(case: &Case) -> bool {
        let Case { options, settings, .. } = case;
        let has_files = options.files.is_some()
            || options.invocation.is_some()
            || settings.input_file.is_some();
        let has_usual_input =
            matches!(options.stdin, StdinSource::Usual) && options.input_without_answers.is_none();
        !has_files
            && has_usual_input
            && options.env.is_empty()
            && options.test.is_none()
            && case.keys.typing.is_none()
    }

    pub fn for_case(&self, case: &Case) -> Option<String> {
        let input = case.input_content().filter(|_| Self::is_plain(case))?;
        self.for_input(&input.head(MAX_INPUT_BYTES + 1).ok()?, &case.options.args)
    }

    /// `None` unless the input is a short text.
    pub fn for_input(&self, input: &[u8], args: &[String]) -> Option<String> {
        let input = str::from_utf8(input).ok().filter(|input| input.len() <= MAX_INPUT_BYTES)?;
        let escapes = [("\\", r"\\"), ("%", "%%"), ("\n", r"\n"), ("\r", r"\r"), ("\t", r"\t")];
        let format = escapes
            .iter()
            .fold(input.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped));
        if format.contains(text::is_invisible) {
            return None;
        }
        let end_of_flags = if format.starts_with('-') { "-- " } else { "" };
        let run = [self.run.clone(), shell_line(args)].join(" ");
        let run = format!("printf {end_of_flags}{} | {}", shell_line([format]), run.trim_end());
        Some(if self.is_compiled { format!("{} && {run}", self.compile) } else { run })
    }
}

/// Whether the word only suits the command to the sandbox and its limits.
fn is_needless(word: &str, command: &Words) -> bool {
    let tunes_java = command.tool().is_some_and(|tool| tool.starts_with("java"))
        && ["-J", "-X", "-D"].iter().any(|it| word.starts_with(it));
    tunes_java
        || ["-pipe", "-I."].contains(&word)
        || ["{header_dirs}", "_mib}", "_kib}"].iter().any(|it| word.contains(it))
}

/// Flags such as `-std=gnu17` stay bare, as a student would type them.
fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = |word: &str| match word.starts_with('-')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-=+_".contains(c))
    {
        true => word.to_owned(),
        false => text::command_line([word]),
    };
    Vec::from_iter(words.into_iter().map(|word| quoted(word.as_ref()))).join(" ")
}
