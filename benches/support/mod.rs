//! Times commands side by side.

#![allow(dead_code, reason = "each benchmark uses its own part of this")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const JOBS: &str = "2";

/// A command to time, and the exit status that shows it did the work.
pub struct Contender {
    pub name: &'static str,
    command: Command,
    status: i32,
    most_rounds: usize,
    seconds: Vec<f64>,
}

impl Contender {
    pub fn new(name: &'static str, folder: &Path, words: &[&dyn AsRef<OsStr>]) -> Self {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(folder).env("XDG_CACHE_HOME", folder.join("cache"));
        // Cargo's library path would slow down every dynamically linked program that is started.
        command.env_remove("LD_LIBRARY_PATH");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { name, command, status: 0, most_rounds: usize::MAX, seconds: Vec::new() }
    }

    /// `arguments` are split at spaces.
    pub fn grader(name: &'static str, folder: &Path, arguments: &str) -> Self {
        let mut contender = Self::new(name, folder, &[&env!("CARGO_BIN_EXE_grader")]);
        contender.command.args(arguments.split(' ')).args(["-j", JOBS]);
        contender
    }

    pub fn exiting_with(self, status: i32) -> Self {
        Self { status, ..self }
    }

    /// For one so slow that more rounds would take minutes.
    pub fn at_most(self, most_rounds: usize) -> Self {
        Self { most_rounds, ..self }
    }

    pub fn run(&mut self) -> f64 {
        let start = Instant::now();
        let status = self.command.status().expect("the contender starts");
        let seconds = start.elapsed().as_secs_f64();
        assert_eq!(status.code(), Some(self.status), "{:?}", self.command);
        seconds
    }

    /// Also returns the peak resident MiB of that one process, without the compilers below it.
    pub fn run_with_own_peak(&mut self) -> (f64, f64) {
        let start = Instant::now();
        let mut child = self.command.spawn().expect("the contender starts");
        let mut peak_kib = 0.0;
        while child.try_wait().expect("it can be waited for").is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let reading = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok()
            });
            peak_kib = reading.unwrap_or(peak_kib);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert_eq!(
            child.wait().expect("it has ended").code(),
            Some(self.status),
            "{:?}",
            self.command
        );
        (start.elapsed().as_secs_f64(), peak_kib / 1024.0)
    }

    pub fn median(&self) -> f64 {
        let mut seconds = self.seconds.clone();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    }

    /// The peak resident memory of its largest process in one more run, if GNU time is installed.
    pub fn peak_mib(&self) -> Option<f64> {
        let report = tempfile::NamedTempFile::new().ok()?;
        let mut timed = Command::new(on_path("time")?);
        timed
            .args(["-f", "%M", "-o"])
            .arg(report.path())
            .arg(self.command.get_program())
            .args(self.command.get_args());
        timed.current_dir(self.command.get_current_dir()?);
        timed.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        timed.stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?;
        Some(fs::read_to_string(report.path()).ok()?.lines().last()?.parse::<f64>().ok()? / 1024.0)
    }
}

/// Runs them in turns, so that other load falls on all alike, and prints each against the first.
pub fn race(title: &str, rounds: usize, contenders: &mut [Contender]) {
    for round in 0..rounds {
        for contender in contenders.iter_mut().filter(|contender| round < contender.most_rounds) {
            let seconds = contender.run();
            contender.seconds.push(seconds);
        }
    }
    println!("\n{title}");
    for contender in contenders.iter() {
        let is_ours = contender.name.starts_with("grader");
        let memory =
            is_ours.then(|| contender.peak_mib()).flatten().map(|mib| format!(", {mib:.1} MiB"));
        println!(
            "  {:26} {:9.4} s {:8.2} x   median of {}{}",
            contender.name,
            contender.median(),
            contender.median() / contenders[0].median(),
            contender.seconds.len(),
            memory.unwrap_or_default()
        );
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// Whether a part of the benchmark was asked for, as in `cargo bench --bench NAME -- PART`.
pub fn is_wanted(part: &str) -> bool {
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|word| word == part)
}

/// Builds these of `programs/` into the folder.
pub fn build<const N: usize>(folder: &Path, names: [&str; N]) -> std::io::Result<()> {
    names
        .iter()
        .try_for_each(|name| build_from(&format!("benches/programs/{name}.c"), &folder.join(name)))
}

/// Statically, so that starting it costs least.
pub fn build_from(source: &str, executable: &Path) -> std::io::Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let built =
        Command::new("cc").args(["-O2", "-static", "-o"]).arg(executable).arg(&source).status()?;
    assert!(built.success(), "a static {} cannot be built", source.display());
    Ok(())
}

/// online-judge-tools, if it is installed, ready to run with its cache below this folder.
pub fn oj(folder: &Path) -> Option<PathBuf> {
    // Without this file oj asks PyPI for a newer version, and the network's time would count.
    let checked = folder.join("cache/online-judge-tools/pypi.json");
    fs::create_dir_all(checked.parent()?).ok()?;
    let entry = r#"{"time": 99999999999, "version": "0"}"#;
    fs::write(
        checked,
        format!(r#"{{"online-judge-tools": {entry}, "online-judge-api-client": {entry}}}"#),
    )
    .ok()?;
    on_path("oj")
}

/// Writes the cases of the problem `sort`, with 1 to `count` numbers in them.
pub fn write_sort_cases(folder: &Path, count: usize) -> std::io::Result<()> {
    let cases = folder.join("cases/sort");
    fs::create_dir_all(&cases)?;
    let lines = |values: &[usize]| String::from_iter(values.iter().map(|it| format!("{it}\n")));
    for size in 1..=count {
        let mut values = Vec::from_iter((1..=size).map(|index| index * 7919 % 1009));
        fs::write(cases.join(format!("{size}.in")), format!("{size}\n{}", lines(&values)))?;
        values.sort_unstable();
        fs::write(cases.join(format!("{size}.out")), lines(&values))?;
    }
    Ok(())
}
