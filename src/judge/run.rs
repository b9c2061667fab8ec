//! Runs one program on one case, and collects all that it produced.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{Folder, files_below, open_case_file, open_or_empty};
use super::interaction::{Interaction, Pair, interact};
use super::preparation::BuiltPrograms;
use crate::compare::{Capture, Outputs};
use crate::model::Comparison;
use crate::sandbox::{Captured, Execution, Io, Launch, Limits, RunError, Runner, Stop};
use crate::suite::Case;

/// Something that the program wrote, against the file that says what it should be.
pub struct CapturedOutput {
    /// `None` for the output proper, which the case's `.out` or `.ans` is for.
    pub expected: Option<PathBuf>,
    pub is_expected: bool,
    /// How messages name it, such as "standard error". Empty for standard output.
    pub name: String,
    pub comparison: Comparison,
    /// False for a file that the program should have written, and did not.
    pub exists: bool,
    pub outputs: Outputs,
}

pub struct Run {
    /// The output proper comes first. Empty for an interactive case.
    pub products: Vec<CapturedOutput>,
    /// Standard output, where `output_file` has taken its place.
    pub aside: Vec<u8>,
    pub interaction: Option<Interaction>,
}

pub fn run(
    runner: &mut Runner,
    side: &mut Runner,
    (ready, case, limits): (&BuiltPrograms, &Case, Limits),
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Result<(Execution, Run), RunError> {
    let folder = working_folder(runner, case)?;
    let launch = launch(ready, case, folder.as_ref());
    if let Some(referee) = &ready.interactor {
        let (execution, interaction) = interact(
            Pair { program: runner, interactor: side },
            (&launch, limits),
            referee,
            case,
            is_cancelled,
        )?;
        return Ok((
            execution,
            Run { products: Vec::new(), aside: Vec::new(), interaction: Some(interaction) },
        ));
    }

    let capture = |expected: Option<&PathBuf>| {
        Capture::new(expected.map(|path| open_case_file(path)).transpose()?)
    };
    let (mut output, mut aside) = (capture(case.expected.first())?, Captured::default());
    let mut stderr = case.options.stderr.as_ref().map(|path| capture(Some(path))).transpose()?;
    let input = open_or_empty(case.input.as_ref())?;
    let stdout: &mut dyn Write =
        if case.settings.output_file.is_some() { &mut aside } else { &mut output };
    let io = Io {
        stderr: stderr.as_mut().map(|capture| capture as &mut dyn Write),
        ..Io::new(input, stdout)
    };
    let mut execution = runner.run(&launch, limits, io, is_cancelled)?;

    let mut read_file = |name: &Path, capture: &mut Capture| {
        let Some(file) = folder.as_ref().and_then(|folder| folder.open(name)) else {
            return io::Result::Ok(false);
        };
        if io::copy(&mut File::take(file, limits.output_bytes + 1), capture)? > limits.output_bytes
        {
            execution.stop = Some(Stop::Stdout);
        }
        Ok(true)
    };
    let comparison = case.settings.comparison;
    let (name, exists) = match &case.settings.output_file {
        Some(name) => (format!("the file {name}"), read_file(name.as_ref(), &mut output)?),
        None => (String::new(), true),
    };
    let is_expected = !case.expected.is_empty();
    let mut products = vec![CapturedOutput {
        expected: None,
        is_expected,
        name,
        comparison,
        exists,
        outputs: output.finish(),
    }];
    products.extend(stderr.map(|capture| CapturedOutput {
        expected: case.options.stderr.clone(),
        is_expected: true,
        name: "standard error".to_owned(),
        comparison: Comparison::default(),
        exists: true,
        outputs: capture.finish(),
    }));
    if let Some((wanted, folder)) = case.options.expected_files.as_ref().zip(folder.as_ref()) {
        let listed = files_below(wanted, true)?;
        let is_expected = !listed.is_empty();
        // An empty folder asks `bless` for whatever the program leaves.
        for name in
            if is_expected { listed } else { files_below(&folder.path, false).unwrap_or_default() }
        {
            let expected = wanted.join(&name);
            let mut capture = capture(Some(&expected).filter(|_| is_expected))?;
            let exists = read_file(&name, &mut capture)?;
            let name = format!("the file {}", name.display());
            products.push(CapturedOutput {
                expected: Some(expected),
                is_expected,
                name,
                comparison,
                exists,
                outputs: capture.finish(),
            });
        }
    }
    Ok((execution, Run { products, aside: aside.into_bytes(), interaction: None }))
}

/// Whether the case involves files.
pub fn needs_a_folder(Case { options, settings, .. }: &Case) -> bool {
    options.files.is_some()
        || options.expected_files.is_some()
        || settings.input_file.is_some()
        || settings.output_file.is_some()
}

fn working_folder(runner: &mut Runner, case: &Case) -> Result<Option<Folder>, RunError> {
    let (options, settings) = (&case.options, &case.settings);
    if !needs_a_folder(case) {
        return Ok(None);
    }
    let mut folder = Folder::new(runner.fresh_folder()?);
    if let Some(files) = &options.files {
        folder.copy_tree(files)?;
    }
    if let Some(name) = &settings.input_file {
        folder.put(name, open_or_empty(case.input.as_ref())?)?;
    }
    Ok(Some(folder))
}

fn launch(ready: &BuiltPrograms, case: &Case, folder: Option<&Folder>) -> Arc<Launch> {
    let usual = ready.runnable.launch(&case.settings);
    if folder.is_none() && case.options.args.is_empty() && case.options.env.is_empty() {
        return usual;
    }
    let mut launch = Launch::clone(&usual);
    launch.arguments.extend(case.options.args.iter().map(Into::into));
    launch
        .variables
        .extend(case.options.env.iter().map(|(name, value)| (name.into(), value.into())));
    if let Some(folder) = folder {
        launch.start_in(&folder.path, folder.given_bytes + case.settings.output_bytes);
    }
    Arc::new(launch)
}
