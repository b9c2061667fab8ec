//! Where reports go. Every path is checked before the work starts.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::console::{
    Console, eprint, eprint_verbatim, escape_ci_commands, ignore_closed_pipe, print,
};
use crate::model::Results;
use crate::report::annotations::{self, Escapes};
use crate::report::{self, Style, redacted};
use crate::suite::{self, Problem};
use crate::util::{files, text};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports (- means standard output)")]
pub struct ReportFlags {
    /// Write the full results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the scores as CSV, a row for each submission
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write JUnit XML, for a CI system
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one web page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write Markdown, for a CI job's summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write Gradescope's results.json for one submission
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    /// Hide the details of hidden cases, in the reports and on the terminal
    #[arg(long)]
    pub redact: bool,
}

struct ReportFormat {
    flag: &'static str,
    extensions: &'static [&'static str],
    /// How every report of this format starts.
    file_prefix: &'static str,
    /// For a report that goes to a CI log.
    escapes: Escapes,
    render: fn(&Results) -> Result<Vec<u8>>,
}

const JSON: ReportFormat = ReportFormat {
    flag: "--json",
    extensions: &["json"],
    file_prefix: "{\n  \"format\":",
    escapes: Escapes::JSON,
    render: report::json::render,
};

const CSV: ReportFormat = ReportFormat {
    flag: "--csv",
    extensions: &["csv"],
    file_prefix: "id,name,late,score,",
    escapes: Escapes::TEXT,
    render: report::csv::render,
};

const JUNIT: ReportFormat = ReportFormat {
    flag: "--junit",
    extensions: &["xml", "junit"],
    file_prefix: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"grader\"",
    escapes: Escapes::XML,
    render: report::junit::render,
};

const HTML: ReportFormat = ReportFormat {
    flag: "--html",
    extensions: &["html", "htm"],
    file_prefix: report::html::FILE_PREFIX,
    escapes: Escapes::JSON,
    render: report::html::render,
};

const MARKDOWN: ReportFormat = ReportFormat {
    flag: "--markdown",
    extensions: &["md", "markdown"],
    file_prefix: report::markdown::FILE_PREFIX,
    escapes: Escapes::TEXT,
    render: report::markdown::render,
};

const GRADESCOPE: ReportFormat = ReportFormat {
    flag: "--gradescope",
    extensions: &["json"],
    file_prefix: report::gradescope::FILE_PREFIX,
    escapes: Escapes::JSON,
    render: report::gradescope::render,
};

pub struct Reports<'a> {
    wanted: Vec<(&'static ReportFormat, &'a Path)>,
    redact: bool,
}

impl ReportFlags {
    pub fn is_for_students(&self) -> bool {
        self.redact || self.gradescope.is_some()
    }

    fn wanted(&self) -> Vec<(&'static ReportFormat, &Path)> {
        let all = [
            (&JSON, &self.json),
            (&CSV, &self.csv),
            (&JUNIT, &self.junit),
            (&HTML, &self.html),
            (&MARKDOWN, &self.markdown),
            (&GRADESCOPE, &self.gradescope),
        ];
        all.into_iter().filter_map(|(format, path)| Some((format, path.as_deref()?))).collect()
    }

    pub fn real_paths(&self) -> Vec<PathBuf> {
        self.wanted().into_iter().map(|(_, path)| files::resolve(path)).collect()
    }

    /// `inputs` are the files and folders that the command reads.
    pub fn check(&self, inputs: &[impl AsRef<Path>], cases: Option<&Path>) -> Result<Reports<'_>> {
        let wanted = self.wanted();
        for (index, &(format, path)) in wanted.iter().enumerate() {
            let (flag, shown, real) = (format.flag, text::path(path), files::resolve(path));
            for &(ReportFormat { flag: other_flag, .. }, other) in &wanted[..index] {
                let is_same =
                    (is_stdout(other) && is_stdout(path)) || files::resolve(other) == real;
                if is_same && !other.ends_with("dev/null") {
                    bail!("{other_flag} and {flag} both write to {shown}; give each its own file");
                }
            }
            let is_among_cases = cases.is_some_and(|cases| real.starts_with(files::resolve(cases)));
            if is_among_cases && suite::is_case_file(path) {
                bail!("{flag} {shown} would be a case file; choose another name");
            }
            format.check(path, inputs).with_context(|| format!("cannot write {flag} {shown}"))?;
        }
        Ok(Reports { wanted, redact: self.redact })
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

impl ReportFormat {
    /// A step's other commands may write to its summary too, so it is added to, never replaced.
    fn is_job_summary(&self, path: &Path) -> bool {
        self.flag == MARKDOWN.flag
            && std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| path == summary)
    }

    fn check(&self, path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
        if is_stdout(path) || files::is_special(path) || self.is_job_summary(path) {
            return Ok(());
        }
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        ensure!(!is_folder, "it is a folder; give a file's name");
        let real = files::resolve(path);
        if real.exists() {
            let start = files::head(&real, self.file_prefix.len())?;
            let is_ours = start == self.file_prefix.as_bytes();
            if !is_ours && inputs.iter().any(|one| real.starts_with(files::resolve(one.as_ref()))) {
                bail!("it is one of the inputs; give the report a name of its own");
            }
            let has_our_extension = self.extensions.contains(&files::extension(&real).as_str());
            ensure!(
                is_ours || has_our_extension || (start.is_empty() && !is_source_like(&real)),
                "it exists and is not such a report; remove it, or give a name that ends in .{}",
                self.extensions[0]
            );
        }
        Ok(files::check_writable(&real)?)
    }
}

/// An empty file that `mktemp` made has no extension, or a random one.
fn is_source_like(path: &Path) -> bool {
    (1..=4).contains(&files::extension(path).len())
}

impl Reports<'_> {
    /// Writes every report even if one fails, and then the one for the terminal.
    pub fn deliver(&self, results: &Results, console: &Console) -> Result<()> {
        let results = if self.redact { &redacted(results) } else { results };
        let outcome = self.write(results);
        self.say(console, |style| report::terminal::render(results, console.verbosity, style))?;
        outcome
    }

    /// Marks failing cases under GitHub Actions, whose runner reads standard error too.
    pub fn annotate(&self, results: &Results, problems: &[Problem]) {
        if annotations::is_github_actions() {
            let root = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into());
            let root = files::resolve(Path::new(&root));
            eprint_verbatim(&annotations::render(results, problems, &root, self.redact));
        }
    }

    /// Fails if a report would replace this file, although it has a report's form.
    pub fn refuse_to_replace(&self, input: &Path) -> Result<()> {
        for (ReportFormat { flag, .. }, path) in &self.wanted {
            let (shown, is_other) = (text::path(path), files::resolve(path) != input);
            ensure!(is_other, "{flag} {shown} is the input; give the report a name of its own");
        }
        Ok(())
    }

    /// Prints text for people, where it cannot mix with a report on standard output.
    pub fn say(&self, console: &Console, render: impl FnOnce(Style) -> String) -> Result<()> {
        if self.wanted.iter().any(|(_, path)| is_stdout(path)) {
            eprint(&render(console.stderr_style));
            return Ok(());
        }
        print(escape_ci_commands(&render(console.stdout_style), Escapes::TEXT))
    }

    pub fn write(&self, results: &Results) -> Result<()> {
        let write = |&(format, path): &(&ReportFormat, &Path)| {
            let bytes = (format.render)(results)?;
            let for_a_log = || escape_ci_commands(&String::from_utf8_lossy(&bytes), format.escapes);
            let outcome = match path {
                _ if is_stdout(path) => return print(for_a_log()),
                _ if files::is_special(path) => ignore_closed_pipe(fs::write(path, for_a_log())),
                _ if format.is_job_summary(path) => files::append(path, &bytes),
                _ => files::write_atomically(path, bytes.as_slice()),
            };
            outcome.with_context(|| format!("cannot write {} {}", format.flag, text::path(path)))
        };
        let outcomes: Vec<Result<()>> = self.wanted.iter().map(write).collect();
        outcomes.into_iter().collect()
    }
}

/// Returns `message`, or for students a version without file names, which would reveal hidden
/// cases.
pub fn case_file_faults(message: &str, is_for_students: bool) -> &str {
    let nameless =
        "some case files have CRLF or CR, a BOM or UTF-16; run without --redact to see which";
    if is_for_students { nameless } else { message }
}
