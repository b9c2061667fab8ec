use std::collections::BTreeMap;

use clap::{Arg, Command, CommandFactory};

use super::{assert_is_current, choice, row, sentence, table_head};
use crate::cli::Cli;

const START: &str = "# Commands and flags

`grader COMMAND --help` prints the same. [Running](commands.md) has the details that several commands share.
";

fn spelling(arg: &Arg) -> String {
    let usual = [arg.get_id().as_str().to_uppercase().into()];
    let value = &arg.get_value_names().unwrap_or(&usual)[0];
    let short = arg.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
    match arg.get_long() {
        Some(long) if arg.get_action().takes_values() => format!("{short}`--{long} {value}`"),
        Some(long) => format!("{short}`--{long}`"),
        None if arg.is_last_set() => format!("`-- {value}...`"),
        None => format!("`{value}`"),
    }
}

fn meaning(arg: &Arg) -> String {
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let (help, default) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut meaning = if help.is_empty() { String::new() } else { sentence(help) };
    if let Some(default) = default.strip_suffix(']') {
        meaning += &format!(" Default: {default}.");
    }
    if !arg.get_action().takes_values() {
        return meaning;
    }
    let defaults = arg.get_default_values().iter();
    meaning.extend(defaults.map(|value| format!(" Default: `{}`.", value.display())));
    for value in arg.get_possible_values() {
        let name = value.get_name();
        meaning += &value.get_help().map_or(format!("<br>`{name}`"), |help| choice(name, help));
    }
    meaning
}

/// The rows for a command's arguments, by the heading that `--help` has them under.
fn rows(command: &Command) -> BTreeMap<Option<&str>, Vec<String>> {
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
        rows.entry(arg.get_help_heading()).or_default().push(row(&[&spelling(arg), &meaning(arg)]));
    }
    rows
}

fn title(heading: &str) -> &str {
    heading.split(" (").next().unwrap_or(heading)
}

fn anchor(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

#[test]
fn the_page_of_flags_is_current() {
    let grader = Cli::command();
    let flag_table = |rows: &[String]| table_head(&["argument", "meaning"]) + &rows.concat();
    let (mut index, mut sections) = (table_head(&["command", "job"]), String::new());
    // The fullest form of each group of flags, which is that of the first command to have it.
    let mut shared: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for command in grader.get_subcommands() {
        let name = format!("grader {}", command.get_name());
        let about = sentence(command.get_about().unwrap());
        index += &row(&[&format!("[`{name}`](#{})", anchor(&name)), &about]);
        sections += &format!("\n## {name}\n\n{about}\n");
        let mut links = Vec::new();
        for (heading, own) in rows(command) {
            let Some(heading) = heading else {
                sections += &flag_table(&own);
                continue;
            };
            let all = shared.entry(heading).or_insert(own.clone());
            assert!(own.iter().all(|row| all.contains(row)), "{name} has other flags in {heading}");
            let part = if own.len() < all.len() { "most of " } else { "" };
            links.push(format!("{part}[{}](#{})", title(heading), anchor(title(heading))));
        }
        if !links.is_empty() {
            sections += &format!("\nShared flags: {}.\n", links.join(", "));
        }
        if let Some(examples) = command.get_after_help() {
            sections += &format!("\n```text\n{}\n```\n", examples.to_string().trim_end());
        }
    }
    sections += "\n## Shared flags\n\nEvery command takes those under [Display](#display).\n";
    shared.extend(rows(&grader).into_iter().filter_map(|(heading, own)| Some((heading?, own))));
    for (heading, rows) in shared {
        sections += &format!("\n### {}\n", title(heading));
        if let Some((_, remark)) = heading.split_once(" (") {
            sections += &format!("\nAs a file, {}\n", sentence(remark.trim_end_matches(')')));
        }
        sections += &flag_table(&rows);
    }
    assert_is_current("flags.md", &format!("{START}{index}{sections}"));
}
