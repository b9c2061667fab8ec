//! Adds to a program what runs its tests: one of the grader's own runners, or the staff's command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use crate::config::Framework;
use crate::judge::staff_command::{as_argument, with_tool};
use crate::model::{BuildRecipe, FileOrigin, Language, SourceProgram, Words};
use crate::suite::{StaffFile, TestRunner, TestSuite};
use crate::util::{files, text, without_comments};

const PYTHON_RUNNER: (&str, &str) = (".grader/run_tests.py", include_str!("runners/run_tests.py"));
const JAVA_REPORT: (&str, &str) = ("grader/Report.java", include_str!("runners/Report.java"));
const MAX_SOURCE_BYTES: usize = 4 << 20;

struct JUnitVersion {
    runner: (&'static str, &'static str),
    /// Their manifests name the other jars.
    jars: &'static [&'static str],
    package: &'static str,
}

const JUNIT_4: JUnitVersion = JUnitVersion {
    runner: ("grader/JUnit4Runner.java", include_str!("runners/JUnit4Runner.java")),
    jars: &["junit4", "hamcrest-core"],
    package: "junit4",
};
const JUNIT_5: JUnitVersion = JUnitVersion {
    runner: ("grader/JUnit5Runner.java", include_str!("runners/JUnit5Runner.java")),
    jars: &[
        "junit-jupiter-api",
        "junit-jupiter-params",
        "junit-jupiter-engine",
        "junit-vintage-engine",
        "junit-platform-launcher",
        "junit-platform-engine",
        "junit-platform-commons",
        "opentest4j",
        "apiguardian-api",
        "univocity-parsers",
        "junit4",
        "hamcrest-core",
    ],
    package: "junit5",
};

/// The error says what the machine or the suite lacks.
pub fn with_runner(mut program: SourceProgram, tests: &TestSuite) -> Result<SourceProgram, String> {
    program.fallback = None;
    let framework = match &tests.runner {
        TestRunner::Framework(framework) => *framework,
        TestRunner::Command(command) => {
            let needs_build =
                ["{exe}", "{dir}", "{main_class}"].iter().any(|it| command.words.mentions(it));
            let skips_compile = !needs_build && !program.recipes[0].language.is_script();
            return Ok(with_tool(&program, command, skips_compile));
        }
    };
    let extension = if framework == Framework::Junit { "java" } else { "py" };
    for recipe in &mut program.recipes {
        if !recipe.language.compiles(extension) {
            let name = format!("{framework:?}").to_lowercase();
            return Err(format!(
                "{name} cannot test {} programs; set the problem's `language`",
                recipe.language.name
            ));
        } else if framework == Framework::Junit {
            add_junit(recipe, tests)?;
        } else {
            let runner = embed(recipe, PYTHON_RUNNER);
            recipe.others.push(runner);
        }
    }
    Ok(program)
}

fn embed(recipe: &mut BuildRecipe, (name, text): (&str, &'static str)) -> PathBuf {
    recipe.compiled.retain(|own| own != name);
    recipe.others.retain(|own| own != name);
    recipe.origins.insert(name.into(), FileOrigin::Embedded(text.into()));
    name.into()
}

fn code_of(file: &StaffFile) -> Vec<u8> {
    without_comments(&files::head(&file.path, MAX_SOURCE_BYTES).unwrap_or_default(), false)
}

fn add_junit(recipe: &mut BuildRecipe, tests: &TestSuite) -> Result<(), String> {
    let is_for_5 = |file| memchr::memmem::find(&code_of(file), b"org.junit.jupiter").is_some();
    let version = if tests.files.iter().any(is_for_5) { JUNIT_5 } else { JUNIT_4 };
    let mut jars = Vec::from_iter(tests.classpath.iter().map(|jar| jar.path.clone()));
    if jars.is_empty() {
        jars.extend(version.jars.iter().map(|name| format!("/usr/share/java/{name}.jar").into()));
        if !jars[0].is_file() {
            return Err(format!(
                "JUnit is not installed, as there is no {}: install it (on Debian or Ubuntu: apt install {}), or name its jar files in `tests.classpath`",
                text::path(&jars[0]),
                version.package
            ));
        }
        jars.retain(|jar| jar.is_file());
    }
    let jars = Vec::from_iter(jars.iter().map(|jar| jar.to_string_lossy().into_owned()));
    let mut language = Language::clone(&recipe.language);
    // They go first, so that no student's class can stand in for one of JUnit's.
    for Words(words) in [&mut language.compile, &mut language.run] {
        match words
            .iter()
            .position(|word| word == "-cp" || word == "-classpath")
            .filter(|at| at + 1 < words.len())
        {
            Some(at) => words[at + 1].insert_str(0, &(jars.join(":") + ":")),
            None => drop(words.splice(1..1, ["-cp".to_owned(), jars.join(":") + ":."])),
        }
    }
    language.read.extend(jars);
    recipe.language = Arc::new(language);
    let [runner, report] = [version.runner, JAVA_REPORT].map(|file| embed(recipe, file));
    let start = std::mem::replace(&mut recipe.main, runner);
    recipe.compiled.insert(0, report);
    recipe.compiled.extend(recipe.language.compiles(&files::extension(&start)).then_some(start));
    Ok(())
}

/// The command for a run, with `{report}`, `{files}` and `{test}` still to be filled in.
pub fn command(tests: &TestSuite, language: &Language) -> Words {
    let arguments = ["{report}", "{files}", "--", "{test}"].map(str::to_owned);
    let mut words = match &tests.runner {
        TestRunner::Command(command) => return command.words.clone(),
        TestRunner::Framework(Framework::Junit) => language.run.0.clone(),
        TestRunner::Framework(python) => {
            let tool = language.run.0[0].clone();
            vec![tool, PYTHON_RUNNER.0.to_owned(), format!("{python:?}").to_lowercase()]
        }
    };
    words.extend(arguments);
    Words(words)
}

/// The values of `{files}`: the test files, or for JUnit their classes.
pub fn test_files(tests: &TestSuite, are_hidden: bool) -> Vec<OsString> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bpackage\s+([\w.]+)\s*;").expect("the pattern is valid"));
    let class = |file: &StaffFile| {
        let code = code_of(file);
        let package =
            PACKAGE.captures(&code).map(|found| format!("{}.", String::from_utf8_lossy(&found[1])));
        OsString::from(package.unwrap_or_default() + &files::stem(&file.name))
    };
    let own = tests.files.iter().filter(|file| file.is_hidden == are_hidden);
    let has_ending = |name: &Path, ending| files::extension(name) == ending;
    match tests.framework() {
        Some(Framework::Junit) => {
            own.filter(|file| has_ending(&file.name, "java")).map(class).collect()
        }
        Some(_) => own
            .filter(|file| has_ending(&file.name, "py"))
            .map(|file| as_argument(&file.name))
            .collect(),
        None => own.map(|file| as_argument(&file.name)).collect(),
    }
}
