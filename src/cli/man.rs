use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_mangen::Man as Page;
use clap_mangen::roff::{Roff, bold, roman};

use super::console::print;
use super::status::Status;

const EXAMPLES: &str = "\
Examples:
  grader man | man -l -
  mkdir -p ~/.cargo/share/man/man1
  grader man > ~/.cargo/share/man/man1/grader.1";

const FILES_AND_ENVIRONMENT: &str = "\
Files:
  grader.toml      the config: the nearest at or above the current folder
  NAME.in          a case's input, beside its expected output NAME.out or NAME.ans
  NAME.toml        a case's arguments and settings
  .grader/         the cache of builds and outcomes, beside the config
  ~/.cache/grader  the cache, where there is no config or .grader/ cannot be written

Environment:
  NO_COLOR             turns off colour, unless --color always is given
  GRADER_LOG           if debug, shows each command that is run, and why an outcome is reused or not
  TMPDIR               where temporary files go
  XDG_CACHE_HOME       takes the place of ~/.cache
  GITHUB_ACTIONS       if true, run annotates failing cases
  GITHUB_STEP_SUMMARY  a file that --markdown adds to, and never replaces";

/// Print the manual page, with every command and flag, for `man` to show
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ManArgs;

impl ManArgs {
    pub fn execute(&self, grader: Command) -> Result<Status> {
        print(page(grader)?)?;
        Ok(Status::Success)
    }
}

/// clap_mangen makes a page for each command. This joins their parts into one.
fn page(grader: Command) -> io::Result<String> {
    let whole = Page::new(with_short_usage(grader.clone()))
        .title(grader.get_name().to_uppercase())
        // An empty date would be left out, and the next argument taken for it.
        .date(r#""""#)
        .manual("User Commands");
    let mut page = Roff::new().render();
    page += &part(&whole, Page::render_title)?;
    page += &part(&whole, Page::render_name_section)?;
    // Hyphenation would break flags.
    page += ".nh\n.ad l\n";
    page += &part(&whole, Page::render_synopsis_section)?;
    page += ".SH DESCRIPTION\nEach command has a section below, with its own options.\n";
    page += &subsections(&whole)?;

    for command in grader.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{} {}", grader.get_name(), command.get_name());
        page += &Roff::new().control("SH", [name.to_uppercase().as_str()]).to_roff();
        let own =
            Page::new(with_short_usage(command.clone().bin_name(name).disable_help_flag(true)));
        for render in [Page::render_synopsis_section, Page::render_description_section] {
            let section = part(&own, render)?;
            page += ".PP\n";
            page.extend(section.split_inclusive('\n').skip(1));
        }
        page += &subsections(&own)?;
        page += &paragraphs(&after_help(command), |roff, heading| {
            roff.control("PP", []).text([bold(heading)]);
        });
    }
    let closing = format!("{}\n\n{FILES_AND_ENVIRONMENT}", after_help(&grader));
    page += &paragraphs(&closing, |roff, heading| {
        roff.control("SH", [heading.trim_end_matches(':').to_uppercase().as_str()]);
    });
    Ok(page)
}

/// The usage line of `--help`, in place of one that lists every flag.
fn with_short_usage(command: Command) -> Command {
    let usage = command.clone().render_usage().to_string();
    command.override_usage(usage.trim_start_matches("Usage: ").to_owned())
}

fn part(page: &Page, render: fn(&Page, &mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    render(page, &mut bytes)?;
    Ok(without_preamble(&String::from_utf8_lossy(&bytes)))
}

/// Every part starts with the same preamble, which the page needs only once.
fn without_preamble(part: &str) -> String {
    part.replacen(&Roff::new().render(), "", 1)
}

/// The options, with their headings one level down.
fn subsections(page: &Page) -> io::Result<String> {
    let options = part(page, Page::render_options_section)?;
    let lower = |line: &str| match line.strip_prefix(".SH ") {
        Some(heading) => format!(".SS {heading}\n"),
        None => format!("{line}\n"),
    };
    Ok(options.lines().map(lower).collect())
}

/// What `--help` ends with.
fn after_help(command: &Command) -> String {
    command.get_after_help().map(ToString::to_string).unwrap_or_default()
}

/// Headings, each over lines whose layout matters.
fn paragraphs(words: &str, set_heading: fn(&mut Roff, &str)) -> String {
    let mut roff = Roff::new();
    for paragraph in words.split_terminator("\n\n") {
        let mut lines = paragraph.lines().peekable();
        if let Some(heading) = lines.next_if(|line| line.ends_with(':')) {
            set_heading(&mut roff, heading);
        } else {
            roff.control("PP", []);
        }
        roff.control("nf", []);
        for line in lines {
            roff.text([roman(line)]);
        }
        roff.control("fi", []);
    }
    without_preamble(&roff.render())
}
