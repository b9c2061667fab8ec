//! Times `grader solve minions` against simulations over a padded byte array, at the problem's
//! bounds. Run it with `cargo bench --bench minions`.
//!
//! There are two baselines, because a byte array's speed depends on whether the compiler can
//! turn its loop into SIMD code. Both are branch-free and double-buffered. Each runs as a child
//! of this program, so every side pays for process start, parsing and printing.

use std::env;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const GAMES: usize = 100;
const SIDE: usize = 50;
const MINUTES: usize = 1000;
const SEED: u64 = 3804;
const ROUNDS: usize = 21;

const SCALAR_FLAG: &str = "--scalar-baseline";
const SIMD_FLAG: &str = "--simd-baseline";

fn main() -> io::Result<()> {
    let step = match env::args().nth(1).as_deref() {
        Some(SCALAR_FLAG) => byte_array::scalar_step,
        Some(SIMD_FLAG) => byte_array::simd_step,
        _ => return compare(),
    };
    let input = io::read_to_string(io::stdin())?;
    io::stdout().write_all(&byte_array::solve(&input, step))
}

fn compare() -> io::Result<()> {
    let input = random_input();
    let mut grader = Command::new(env!("CARGO_BIN_EXE_grader"));
    grader.args(["solve", "minions"]);
    let mut scalar = Command::new(env::current_exe()?);
    scalar.arg(SCALAR_FLAG);
    let mut simd = Command::new(env::current_exe()?);
    simd.arg(SIMD_FLAG);

    let (_, expected) = run(&mut grader, &input)?;
    let mut contenders = [grader, scalar, simd].map(|command| (command, Vec::new()));
    // Taking turns spreads any other load on the machine over all sides.
    for _ in 0..ROUNDS {
        for (command, times) in &mut contenders {
            let (time, output) = run(command, &input)?;
            assert!(output == expected, "{command:?} printed other grids");
            times.push(time);
        }
    }
    let [grader_ms, scalar_ms, simd_ms] = contenders.map(|(_, times)| median_ms(times));

    let awake = expected.iter().filter(|&&cell| cell == b'1').count() / GAMES;
    println!("{GAMES} games of {SIDE} x {SIDE}, {MINUTES} minutes, one leaver each, seed {SEED}");
    println!("Half are awake at the start, and {awake} a game at the end.");
    println!("The grader skips ahead once a grid repeats; the baselines run every minute.");
    println!("Median wall time of {ROUNDS} interleaved runs, all with the same output:");
    for (name, ms) in [
        ("grader solve minions", grader_ms),
        ("byte array, scalar", scalar_ms),
        ("byte array, SIMD", simd_ms),
    ] {
        println!("  {name:20} {ms:7.1} ms {:6.1} x", ms / grader_ms);
    }
    Ok(())
}

fn run(command: &mut Command, input: &str) -> io::Result<(Duration, Vec<u8>)> {
    let start = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // Both solvers read everything before they print, so this cannot deadlock.
    child.stdin.take().expect("stdin is piped").write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    let time = start.elapsed();
    assert!(output.status.success(), "{command:?}: {}", output.status);
    Ok((time, output.stdout))
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// Each game has one leaver, the fewest allowed, since holes help a grid to die out.
fn random_input() -> String {
    let mut state = SEED;
    // A linear congruential generator with Knuth's constants; only its high bits are random enough.
    let mut below = |bound: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((state >> 32) * bound as u64) >> 32) as usize
    };
    let mut input = format!("{GAMES}\n");
    for _ in 0..GAMES {
        input += &format!("{SIDE} {SIDE} {MINUTES} 1\n");
        for _ in 0..SIDE {
            input.extend((0..SIDE).map(|_| ['0', '1'][below(2)]));
            input.push('\n');
        }
        input += &format!("{} {} {}\n", 1 + below(MINUTES), 1 + below(SIDE), 1 + below(SIDE));
    }
    input
}

mod byte_array {
    use std::{array, mem};

    type Step = fn(awake: &[u8], present: &[u8], stride: usize, next: &mut [u8]);

    pub fn solve(input: &str, step: Step) -> Vec<u8> {
        let mut tokens = input.split_ascii_whitespace();
        let mut output = Vec::new();
        let [games] = numbers(&mut tokens);
        for _ in 0..games {
            play(&mut tokens, step, &mut output);
        }
        output
    }

    fn numbers<'a, const N: usize>(tokens: &mut impl Iterator<Item = &'a str>) -> [usize; N] {
        [(); N].map(|()| tokens.next().and_then(|token| token.parse().ok()).expect("a number"))
    }

    fn play<'a>(tokens: &mut impl Iterator<Item = &'a str>, step: Step, output: &mut Vec<u8>) {
        let [rows, columns, minutes, leaver_count] = numbers(tokens);
        let stride = columns + 2;
        let cells_of = |row: usize| row * stride + 1..=row * stride + columns;
        let mut awake = vec![0; (rows + 2) * stride];
        let (mut next, mut present) = (awake.clone(), awake.clone());
        for (row, digits) in (1..=rows).zip(&mut *tokens) {
            present[cells_of(row)].fill(1);
            for (cell, digit) in awake[cells_of(row)].iter_mut().zip(digits.bytes()) {
                *cell = digit - b'0';
            }
        }
        let mut leavers_by_minute = vec![Vec::new(); minutes];
        for _ in 0..leaver_count {
            let [minute, row, column] = numbers(tokens);
            leavers_by_minute[minute - 1].push(row * stride + column);
        }

        for leavers in leavers_by_minute {
            step(&awake, &present, stride, &mut next);
            mem::swap(&mut awake, &mut next);
            for cell in leavers {
                (awake[cell], present[cell]) = (0, 0);
            }
        }

        for row in 1..=rows {
            let cells = awake[cells_of(row)].iter().zip(&present[cells_of(row)]);
            output.extend(
                cells.map(|(awake, &present)| if present == 1 { b'0' + awake } else { b'X' }),
            );
            output.push(b'\n');
        }
    }

    /// Looks the rule up in a table, which holds the loop to one cell at a time.
    pub fn scalar_step(awake: &[u8], present: &[u8], stride: usize, next: &mut [u8]) {
        static IS_AWAKE_NEXT: [u8; 256] = {
            let mut table = [0; 256];
            table[3] = 1;
            table
        };
        sweep(awake, present, stride, next, |key| IS_AWAKE_NEXT[usize::from(key)]);
    }

    /// Uses byte arithmetic alone, so the compiler handles 16 cells at a time.
    pub fn simd_step(awake: &[u8], present: &[u8], stride: usize, next: &mut [u8]) {
        sweep(awake, present, stride, next, |key| u8::from(key == 3));
    }

    /// One flat loop that adds up each column once. `present` keeps the padding asleep.
    ///
    /// `rule` gets `neighbours | cell`, which is 3 just when the cell will be awake.
    fn sweep(
        awake: &[u8],
        present: &[u8],
        stride: usize,
        next: &mut [u8],
        rule: impl Fn(u8) -> u8,
    ) {
        let first = stride + 1;
        let length = awake.len() - 2 * first;
        // Slices of one length spare the loop its bounds checks.
        let [nw, n, ne, w, centre, e, sw, s, se] =
            array::from_fn(|index| &awake[index / 3 * stride + index % 3..][..length]);
        let (present, next) = (&present[first..][..length], &mut next[first..][..length]);
        let (mut left, mut middle) = (nw[0] + w[0] + sw[0], n[0] + centre[0] + s[0]);
        for i in 0..length {
            let right = ne[i] + e[i] + se[i];
            let neighbours = left + middle + right - centre[i];
            next[i] = rule(neighbours | centre[i]) & present[i];
            (left, middle) = (middle, right);
        }
    }
}
