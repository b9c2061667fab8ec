//! How many inputs a second `grader stress` tries, against `oj generate-input --hack-actual`.

mod support;

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use support::{Contender, JOBS, build, oj};

const OUR_INPUTS: usize = 10_000;
const THEIR_INPUTS: usize = 500;
const ROUNDS: usize = 5;

fn main() -> io::Result<()> {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    build(folder, ["sum", "pair"])?;
    std::fs::write(
        folder.join("grader.toml"),
        "[problems.sum]\nreference = 'sum'\ngenerator = 'pair'\n",
    )?;

    let ours = |level: &str| {
        let arguments = format!("stress sum --runs {OUR_INPUTS} --sandbox {level}");
        Ok(OUR_INPUTS as f64 / Contender::grader("grader", folder, &arguments).run())
    };
    let (full, off) = (|| ours("full"), || ours("off"));
    let mut contenders: Vec<(&str, &dyn Fn() -> io::Result<f64>)> =
        vec![("grader, full", &full), ("grader, off", &off)];
    let found = oj(folder);
    let theirs =
        |flags: &[&str]| hack_rate(found.as_deref().unwrap_or("oj".as_ref()), folder, flags);
    let (serial, parallel) = (|| theirs(&[]), || theirs(&["-j", JOBS]));
    match found {
        Some(_) => contenders
            .extend([("oj", &serial as &dyn Fn() -> _), ("oj, with as many jobs", &parallel)]),
        None => println!("oj is left out; `pip install online-judge-tools` adds it."),
    }

    let mut rates = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for ((_, rate), rates) in contenders.iter().zip(&mut rates) {
            rates.push(rate()?);
        }
    }
    rates.iter_mut().for_each(|rates| rates.sort_by(f64::total_cmp));
    println!("Inputs a second, the median of {ROUNDS}, and how many times as many the first tries");
    for ((name, _), own) in contenders.iter().zip(&rates) {
        println!(
            "  {name:22} {:7.0} {:6.1} x",
            own[ROUNDS / 2],
            rates[0][ROUNDS / 2] / own[ROUNDS / 2]
        );
    }
    Ok(())
}

/// oj goes on until it finds a failure, so its log is timed, from the first attempt on.
fn hack_rate(oj: &Path, folder: &Path, flags: &[&str]) -> io::Result<f64> {
    let mut command = Command::new(oj);
    command
        .args(["generate-input", "./pair", "--hack-expected", "./sum", "--hack-actual", "./sum"])
        .args(flags);
    command
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env_remove("LD_LIBRARY_PATH");
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let log =
        BufReader::new(child.stdout.take().expect("stdout is piped")).lines().map_while(Result::ok);
    let mut attempts = log.filter(|line| line.ends_with("-th attempt")).map(|_| Instant::now());
    let times = attempts.next().zip(attempts.nth(THEIR_INPUTS - 1));
    child.kill()?;
    child.wait()?;
    let (first, last) = times.expect("oj makes its attempts");
    Ok(THEIR_INPUTS as f64 / (last - first).as_secs_f64())
}
