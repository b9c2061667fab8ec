//! How many inputs a second `grader stress` tries, against `oj generate-input --hack-actual`.

mod support;

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use support::{JOBS, build, build_from, oj};

const GRADER: &str = env!("CARGO_BIN_EXE_grader");
const OUR_INPUTS: usize = 10_000;
const THEIR_INPUTS: usize = 500;
const ROUNDS: usize = 5;
const CONFIG: &str = "
[problems.sum]
reference = 'sum'
generator = 'pair'
[problems.minions]
reference = 'builtin:minions'
generator = 'builtin:minions'
";

type Rate<'a> = Box<dyn Fn() -> io::Result<f64> + 'a>;

fn main() -> io::Result<()> {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    build(folder, ["sum", "pair"])?;
    build_from("examples/class/correct-c/3804.c", &folder.join("minions"))?;
    std::fs::write(folder.join("grader.toml"), CONFIG)?;
    let oj = oj(folder);
    if oj.is_none() {
        println!("oj is left out; `pip install online-judge-tools` adds it.");
    }

    let solve = shell_words::join([GRADER, "solve", "minions"]);
    for (title, program, generator, reference) in [
        ("A built-in problem", "./minions", format!("{solve} --generate"), solve.as_str()),
        ("Three programs of the setter's", "./sum", "./pair".to_owned(), "./sum"),
    ] {
        let words =
            ["generate-input", &generator, "--hack-expected", reference, "--hack-actual", program];
        let mut contenders: Vec<(&str, Rate<'_>)> =
            vec![("grader, full", Box::new(|| stress_rate(folder, program)))];
        if program == "./sum" {
            contenders.push(("floor", Box::new(|| floor_rate(folder))));
        }
        if let Some(oj) = &oj {
            contenders.push(("oj", Box::new(|| hack_rate(oj, folder, &words))));
            contenders.push((
                "oj, with as many jobs",
                Box::new(|| hack_rate(oj, folder, &[&words[..], &["-j", JOBS]].concat())),
            ));
        }
        compare(title, &contenders)?;
    }
    Ok(())
}

fn compare(title: &str, contenders: &[(&str, Rate<'_>)]) -> io::Result<()> {
    let mut rates = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for ((_, rate), rates) in contenders.iter().zip(&mut rates) {
            rates.push(rate()?);
        }
    }
    rates.iter_mut().for_each(|rates| rates.sort_by(f64::total_cmp));
    println!("\n{title}: inputs a second, the median of {ROUNDS}, and the grader's as a multiple");
    for ((name, _), own) in contenders.iter().zip(&rates) {
        println!(
            "  {name:22} {:7.0} {:6.1} x",
            own[ROUNDS / 2],
            rates[0][ROUNDS / 2] / own[ROUNDS / 2]
        );
    }
    Ok(())
}

fn command(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("XDG_CACHE_HOME", folder.join("cache"));
    command.env_remove("LD_LIBRARY_PATH").stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

/// From start to exit. An input that repeats an earlier one is not run, and does not count.
fn stress_rate(folder: &Path, program: &str) -> io::Result<f64> {
    let start = Instant::now();
    let output = command(GRADER, folder)
        .args([
            "stress",
            program,
            "--sandbox",
            "full",
            "-j",
            JOBS,
            "--runs",
            &OUR_INPUTS.to_string(),
        ])
        .output()?;
    let said = String::from_utf8_lossy(&output.stdout);
    let tried = said
        .strip_prefix("No failure on ")
        .and_then(|rest| rest.split(' ').next()?.parse::<f64>().ok());
    Ok(tried.expect("the program is right") / start.elapsed().as_secs_f64())
}

/// Only starting the three programs and comparing, with no limits and no sandbox.
fn floor_rate(folder: &Path) -> io::Result<f64> {
    let jobs: usize = JOBS.parse().expect("a number");
    let run = |name: &str, input: &[u8]| {
        let mut child =
            Command::new(folder.join(name)).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().expect("stdin is piped").write_all(input)?;
        child.wait_with_output().map(|output| output.stdout)
    };
    let work = || {
        for _ in 0..OUR_INPUTS / jobs {
            let input = run("pair", b"").expect("it runs");
            assert_eq!(run("sum", &input).expect("it runs"), run("sum", &input).expect("it runs"));
        }
    };
    let start = Instant::now();
    std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
    Ok(OUR_INPUTS as f64 / start.elapsed().as_secs_f64())
}

/// oj goes on until it finds a failure, so its log is timed, from the first attempt on.
fn hack_rate(oj: &Path, folder: &Path, words: &[&str]) -> io::Result<f64> {
    let mut child = command(oj, folder).args(words).stderr(Stdio::null()).spawn()?;
    let log =
        BufReader::new(child.stdout.take().expect("stdout is piped")).lines().map_while(Result::ok);
    let mut attempts = log.filter(|line| line.ends_with("-th attempt")).map(|_| Instant::now());
    let times = attempts.next().zip(attempts.nth(THEIR_INPUTS - 1));
    child.kill()?;
    child.wait()?;
    let (first, last) = times.expect("oj makes its attempts");
    Ok(THEIR_INPUTS as f64 / (last - first).as_secs_f64())
}
