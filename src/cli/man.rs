use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_mangen::Man as Page;
use clap_mangen::roff::{Roff, bold, roman};

use super::Status;
use super::console::print;

const EXAMPLES: &str = "\
Examples:
  grader man | man -l -
  grader man > ~/.local/share/man/man1/grader.1";

/// Print the manual page, with every command and flag, for `man` to show
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Man;

impl Man {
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
    page += &closing_words(&grader);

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
        page += &closing_words(command);
    }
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

/// Each part comes with the same one, which the page needs only once.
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

/// What `--help` ends with: headings, each over lines whose layout matters.
fn closing_words(command: &Command) -> String {
    let words = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    for paragraph in words.split_terminator("\n\n") {
        let mut lines = paragraph.lines().peekable();
        roff.control("PP", []);
        if let Some(heading) = lines.next_if(|line| line.ends_with(':')) {
            roff.text([bold(heading)]);
        }
        roff.control("nf", []);
        for line in lines {
            roff.text([roman(line)]);
        }
        roff.control("fi", []);
    }
    without_preamble(&roff.render())
}
