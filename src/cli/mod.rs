//! The command line: one file for each command, the parts that they share, and the exit statuses.

mod bless;
mod cache;
mod check;
mod completions;
mod console;
mod doctor;
mod events;
mod export;
mod flags;
mod generate;
mod grade;
mod init;
mod man;
mod new;
mod out;
#[cfg(test)]
mod reference_pages;
mod report;
mod reports;
mod review;
mod run;
mod schema;
mod signals;
mod solve;
mod status;
mod stress;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

pub use self::console::Console;
use self::console::ConsoleFlags;
use self::status::Status;
use crate::sandbox::lift_ulimits;
use crate::util::{Interrupted, text};

const CLOSING_HELP: &str = "\
To start:
  grader run homework.c                        test your program, in a course's kit
  grader new lab-1                             make a problem
  grader grade submissions.zip --out results   grade a class
  grader bless -- ./my-tool                    record what a tool prints for each tests/NAME.in

Exit status:
  0    success. `grade` and `report` give 0 however the students did
  1    something was found: a failing case, a fault in the suite, or a file that is out of date
  2    bad usage, a suite that cannot be read, or a case that could not be judged
  130  interrupted";

/// Runs programs on a folder of cases, compares their output exactly and explains every failure.
#[derive(Parser)]
#[command(name = "grader", version, after_help = CLOSING_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: ConsoleFlags,
}

#[derive(Subcommand)]
enum Command {
    Run(run::RunArgs),
    Grade(Box<grade::GradeArgs>),
    Report(report::ReportArgs),
    Review(review::ReviewArgs),
    Bless(bless::BlessArgs),
    Generate(generate::GenerateArgs),
    Stress(stress::StressArgs),
    Check(check::CheckArgs),
    Export(export::ExportArgs),
    Solve(solve::SolveArgs),
    New(new::NewArgs),
    Init(init::InitArgs),
    Doctor(doctor::DoctorArgs),
    Cache(cache::CacheArgs),
    Completions(completions::CompletionsArgs),
    Man(man::ManArgs),
    Schema(schema::SchemaArgs),
}

/// A stray word is most likely a program to run, or a part of a command.
fn with_command_tip(mut error: clap::Error) -> clap::Error {
    let is_a_stray_word = error.kind() == ErrorKind::InvalidSubcommand
        || (error.kind() == ErrorKind::UnknownArgument
            && error
                .get(ContextKind::InvalidArg)
                .is_some_and(|it| !it.to_string().starts_with('-')));
    if !is_a_stray_word {
        return error;
    }
    let (cli, words) = (Cli::command(), || std::env::args_os().skip(1));
    let chosen = words().find_map(|word| cli.find_subcommand(word));
    let file = words().find(|word| Path::new(word).is_file());
    let takes_a_command = |one: &&clap::Command| one.get_arguments().any(clap::Arg::is_last_set);
    let chosen = chosen.filter(takes_a_command).map(clap::Command::get_name);
    let tips = [
        file.map(|file| {
            format!("to give one program: grader {} {}", chosen.unwrap_or("run"), text::path(file))
        }),
        chosen.map(|name| {
            format!("to run a command, put -- before it: grader {name} -- python3 tool.py")
        }),
    ];
    let tips = Vec::from_iter(tips.into_iter().flatten().map(Into::into));
    if !tips.is_empty() {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
    }
    error
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| with_command_tip(error).exit());
    let console = Console::new(&cli.console);
    console::start_log();
    let outcome = lift_ulimits().and_then(|()| match cli.command {
        Command::Run(command) => command.execute(&console),
        Command::Grade(command) => command.execute(&console),
        Command::Report(command) => command.execute(&console),
        Command::Review(command) => command.execute(&console),
        Command::Bless(command) => command.execute(&console),
        Command::Generate(command) => command.execute(&console),
        Command::Stress(command) => command.execute(&console),
        Command::Check(command) => command.execute(&console),
        Command::Export(command) => command.execute(&console),
        Command::Solve(command) => command.execute(),
        Command::New(command) => command.execute(&console),
        Command::Init(command) => command.execute(&console),
        Command::Doctor(command) => command.execute(&console),
        Command::Cache(command) => command.execute(&console),
        Command::Completions(command) => command.execute(Cli::command()),
        Command::Man(command) => command.execute(Cli::command()),
        Command::Schema(command) => command.execute(),
    });
    let status = outcome.unwrap_or_else(|error| {
        console.error(&format!("{error:#}"));
        if error.is::<Interrupted>() { Status::Interrupted } else { Status::Error }
    });
    ExitCode::from(status as u8)
}
