//! All that is written to the terminal: reports, warnings and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use colored::Color;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use crate::authoring::Printer;
use crate::report::Style;
use crate::report::annotations::{self, Escapes};
use crate::report::terminal::Verbosity;
use crate::util::{CancelToken, text};

#[derive(Clone, Copy, clap::ValueEnum)]
enum ColorChoice {
    Auto,
    Always,
    Never,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Display")]
pub struct ConsoleFlags {
    /// When to use colour. `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Print only the outcome and what needs attention
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Print more detail, and every failure with all its differences
    #[arg(short, long, global = true)]
    verbose: bool,
}

pub struct Console {
    pub verbosity: Verbosity,
    pub stdout_style: Style,
    pub stderr_style: Style,
    pub cancel: CancelToken,
    /// It clears itself when dropped.
    pub bar: Mutex<Option<ProgressBar>>,
    /// The warnings and notes so far, which a shard passes on.
    pub messages: Mutex<Vec<String>>,
}

impl Console {
    pub fn new(flags: &ConsoleFlags) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let style = |is_terminal: bool| {
            Style::new(match flags.color {
                ColorChoice::Auto => is_terminal && !is_set("NO_COLOR") && !is_dumb,
                ColorChoice::Always => true,
                ColorChoice::Never => false,
            })
        };
        let verbosity = match (flags.quiet, flags.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        Self {
            verbosity,
            stdout_style: style(io::stdout().is_terminal()),
            stderr_style: style(io::stderr().is_terminal()),
            cancel: CancelToken::default(),
            bar: Mutex::default(),
            messages: Mutex::default(),
        }
    }

    pub fn error(&self, message: &str) {
        self.labelled("error:", Color::Red, message);
    }

    pub fn warn(&self, message: &str) {
        self.labelled("warning:", Color::Yellow, message);
    }

    pub fn note(&self, message: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.labelled("note:", Color::Cyan, message);
        }
    }

    fn labelled(&self, label: &str, color: Color, message: &str) {
        let label = self.stderr_style.strong(label, color);
        let line = format!("{label} {}\n", text::visible_lines(message));
        self.messages.lock().push(message.to_owned());
        match &*self.bar.lock() {
            Some(bar) => bar.suspend(|| eprint(&line)),
            None => eprint(&line),
        }
    }

    /// Returns the line that the user types, or `None` at the end of standard input.
    pub fn ask(&self, question: &str) -> Result<Option<String>> {
        print(question)?;
        // On a thread of its own, since a read goes on waiting after Ctrl-C.
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(io::stdin().lines().next()));
        let line = loop {
            self.cancel.check()?;
            if let Ok(line) = receiver.recv_timeout(Duration::from_millis(50)) {
                break line.transpose().context("cannot read the answer")?;
            }
        };
        // Only a terminal shows the line break that the user typed.
        if line.is_none() || !io::stdin().is_terminal() {
            print("\n")?;
        }
        Ok(line)
    }

    /// Changes the bar's message, or where there is no bar, prints it.
    pub fn show_status(&self, status: String) {
        let bar = self.bar.lock().clone();
        match bar {
            Some(bar) => bar.set_message(status),
            None => self.note(&status),
        }
    }

    /// A bar shows only on a terminal, and not beside the debug log.
    pub fn start_bar(&self, template: &str, message: &'static str, length: usize) {
        let can_show = io::stderr().is_terminal() && !log::log_enabled!(log::Level::Debug);
        if can_show && self.verbosity > Verbosity::Quiet {
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(length as u64)
                .with_style(style.progress_chars("=> "))
                .with_message(message)
                .with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(200));
            *self.bar.lock() = Some(bar);
        }
    }
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    ignore_closed_pipe(stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()))
        .context("cannot write to standard output")
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn ignore_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    written.or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
}

/// Text that no CI runner will take for a command.
pub fn escape_ci_commands(text: &str, escapes: Escapes) -> String {
    if annotations::is_github_actions() {
        annotations::escape_commands(text, escapes)
    } else {
        text.to_owned()
    }
}

pub fn eprint(text: &str) {
    eprint_verbatim(&escape_ci_commands(text, Escapes::TEXT));
}

pub fn eprint_verbatim(text: &str) {
    // If standard error fails, there is nowhere left to say so.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// With `GRADER_LOG=debug`, says on standard error what is run, and what is reused and why.
pub fn start_log() {
    let level = std::env::var("GRADER_LOG").ok().and_then(|level| level.parse().ok());
    env_logger::Builder::new()
        .filter_module("grader", level.unwrap_or(log::LevelFilter::Off))
        .format(|out, record| {
            let line = escape_ci_commands(&text::visible(record.args().to_string()), Escapes::TEXT);
            writeln!(out, "debug: {line}")
        })
        .init();
}

impl From<&Console> for Printer {
    fn from(console: &Console) -> Self {
        Self { verbosity: console.verbosity, style: console.stdout_style, print }
    }
}
