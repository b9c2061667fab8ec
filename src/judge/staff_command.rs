//! Starts one of the staff's commands, such as a linter, among a student's files.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::folder::WorkFolder;
use crate::build::Runnable;
use crate::model::{Language, RunSettings, SourceProgram, Words};
use crate::sandbox::{Launch, RunError, Runner};
use crate::suite::StaffCommand;

/// The program, with the command's tool among those that the sandbox lets it use.
pub fn with_tool(
    program: &SourceProgram,
    command: &StaffCommand,
    skips_compile: bool,
) -> SourceProgram {
    let other_tools = Vec::from_iter(command.tool().map(str::to_owned));
    let mut changed =
        program.with_language(|it| Language { other_tools: other_tools.clone(), ..it.clone() });
    changed.recipes.iter_mut().for_each(|recipe| recipe.skips_compile = skips_compile);
    changed
}

/// A working folder with a copy of the program's build, and its data.
pub fn folder_with_build(runner: &mut Runner, program: &Runnable) -> Result<WorkFolder, RunError> {
    let no_files = || io::Error::other("unit tests need a program's files, and not a command");
    let mut folder = WorkFolder::new(runner.fresh_folder()?);
    folder.copy_tree(program.folder().ok_or_else(no_files)?)?;
    program.data().iter().try_for_each(|file| folder.put_data(file, &[]))?;
    Ok(folder)
}

/// Each of `values` replaces a placeholder. A word that has it is repeated for each value, and so
/// is left out if there is none.
pub fn launch_in(
    folder: &WorkFolder,
    program: &Runnable,
    words: &Words,
    values: &[(&str, Vec<OsString>)],
    settings: &RunSettings,
) -> io::Result<Launch> {
    let mut launch = program.launch_of(words, settings).ok_or(io::ErrorKind::Unsupported)?;
    let fill = |word: OsString| {
        let parts = |(name, values): &(&str, Vec<OsString>)| {
            let (before, after) = word.to_str()?.split_once(name)?;
            Some(Vec::from_iter(
                values
                    .iter()
                    .map(|value| OsString::from_iter([before.as_ref(), &**value, after.as_ref()])),
            ))
        };
        values.iter().find_map(parts).unwrap_or_else(|| vec![word.clone()])
    };
    launch.arguments = launch.arguments.into_iter().flat_map(fill).collect();
    launch.start_in(&folder.path, folder.given_bytes + settings.output_bytes);
    Ok(launch)
}

/// With `./` in front of a name that could pass for a flag.
pub fn as_argument(name: &Path) -> OsString {
    let is_like_a_flag = name.as_os_str().as_encoded_bytes().starts_with(b"-");
    if is_like_a_flag { Path::new(".").join(name).into() } else { name.into() }
}
