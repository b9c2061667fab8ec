//! What the grader costs on top of starting a program and comparing its output.
//! `cargo bench --bench overhead` runs every part; add `-- tiny`, `many`, `large` or `one` for one.

mod support;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use support::{Contender, JOBS, build, is_wanted, oj, on_path, race};

const FLOOR_FLAG: &str = "--floor";
const SHELL_LOOP: &str = r#"
ls "$2"/*.in | xargs -P "$3" -n 100 sh -c '
  for input; do timeout 2 "$0" < "$input" | cmp -s - "${input%.in}.out" || exit 1; done' "$1""#;

fn main() -> io::Result<ExitCode> {
    if let [_, flag, program, cases] = std::env::args().collect::<Vec<_>>().as_slice()
        && flag == FLOOR_FLAG
    {
        return Ok(ExitCode::from(u8::from(!floor(program, cases.as_ref())?)));
    }
    let folder = tempfile::tempdir()?;
    let bench = Bench(folder.path());
    build(bench.0, ["sum", "lines"])?;
    if on_path("oj").is_none() {
        println!("oj is left out; `pip install online-judge-tools` adds it.");
    }

    bench.write_sums("tiny", 2000)?;
    if is_wanted("tiny") {
        let mut all = bench.contenders("./sum", "tiny", &["full", "basic", "off"], 0);
        all.extend(
            [bench.shell_loop("./sum", "tiny").at_most(3)]
                .into_iter()
                .chain(bench.oj("./sum", "tiny", 1)),
        );
        race("2,000 tiny cases", 11, &mut all);
    }
    if is_wanted("many") {
        bench.write_sums("many", 20_000)?;
        let run = |name, cases| {
            Contender::grader(name, bench.0, &format!("run sum --cases {cases} --sandbox full"))
        };
        race(
            "Ten times the cases",
            5,
            &mut [run("grader, 2,000", "tiny"), run("grader, 20,000", "many")],
        );
    }
    if is_wanted("large") {
        let lines = "1234 6789\n".repeat(10_000_000);
        bench.write_case("large/1", "10000 1\n", &format!("{lines}1\n"))?;
        let mut all = bench.contenders("./lines", "large", &["full"], 0);
        all.extend(
            [bench.shell_loop("./lines", "large")]
                .into_iter()
                .chain(bench.oj("./lines", "large", 1)),
        );
        race("One 100 MB output, passing", 15, &mut all);
        bench.write_case("large/1", "10000 2\n", &format!("{lines}1\n"))?;
        race(
            "The same, wrong in its last line",
            15,
            &mut bench.contenders("./lines", "large", &["full"], 1),
        );
        let spaced = lines.replace(' ', "\t");
        bench.write_case("large/1", "10000 1\n", &format!("{lines}1\n"))?;
        bench.write_case("spaced/1", "10000 1\n", &format!("{spaced}1\n"))?;
        let run = |name, flags| {
            Contender::grader(name, bench.0, &format!("run lines --output-limit 128MiB {flags}"))
        };
        race(
            "100 MB whose spacing differs on every line",
            15,
            &mut [
                run("grader, an exact pass", "--cases large"),
                run("grader, tokens", "--cases spaced --compare tokens"),
            ],
        );
        bench.write_case("large/1", &lines, &lines)?;
        race(
            "100 MB in and out, through cat",
            15,
            &mut bench.contenders("/bin/cat", "large", &["full", "off"], 0),
        );
    }
    if is_wanted("one") {
        bench.write_sums("one", 1)?;
        let ours = Contender::grader("grader, full", bench.0, "run sum --cases one --sandbox full");
        let mut all: Vec<_> = [ours].into_iter().chain(bench.oj("./sum", "one", 11)).collect();
        race("One tiny case, from start to exit", 31, &mut all);
    }
    Ok(ExitCode::SUCCESS)
}

struct Bench<'a>(&'a Path);

impl Bench<'_> {
    fn write_case(&self, name: &str, input: &str, output: &str) -> io::Result<()> {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.0))?;
        fs::write(path.with_extension("in"), input)?;
        fs::write(path.with_extension("out"), output)
    }

    fn write_sums(&self, folder: &str, count: usize) -> io::Result<()> {
        (0..count).try_for_each(|n| {
            self.write_case(&format!("{folder}/{n}"), &format!("{n} 7\n"), &format!("{}\n", n + 7))
        })
    }

    /// The floor, then the grader at each level.
    fn contenders(
        &self,
        program: &str,
        cases: &str,
        levels: &[&str],
        status: i32,
    ) -> Vec<Contender> {
        let own = std::env::current_exe().expect("the benchmark has a path");
        let floor = Contender::new("floor", self.0, &[&own, &FLOOR_FLAG, &program, &cases]);
        let graders = levels.iter().map(|level| {
            let arguments =
                format!("run {program} --cases {cases} --sandbox {level} --output-limit 128MiB");
            Contender::grader(format!("grader, {level}").leak(), self.0, &arguments)
        });
        [floor].into_iter().chain(graders).map(|contender| contender.exiting_with(status)).collect()
    }

    fn shell_loop(&self, program: &str, cases: &str) -> Contender {
        Contender::new(
            "shell loop",
            self.0,
            &[&"sh", &"-c", &SHELL_LOOP, &"sh", &program, &cases, &JOBS],
        )
    }

    fn oj(&self, program: &str, cases: &str, rounds: usize) -> Option<Contender> {
        let words: [&dyn AsRef<_>; 8] =
            [&oj(self.0)?, &"test", &"-c", &program, &"-d", &cases, &"-j", &JOBS];
        Some(Contender::new("oj test", self.0, &words).at_most(rounds))
    }
}

/// The least that any grader must do: start the program on each case, and compare as it prints.
fn floor(program: &str, cases: &Path) -> io::Result<bool> {
    let mut inputs = fs::read_dir(cases)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<PathBuf>>>()?;
    inputs.retain(|path| path.extension().is_some_and(|ending| ending == "in"));
    let next = AtomicUsize::new(0);
    let work = || -> io::Result<bool> {
        let (mut got, mut wanted) = (vec![0; 1 << 16], vec![0; 1 << 16]);
        let mut have_all_passed = true;
        while let Some(input) = inputs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut expected = File::open(input.with_extension("out"))?;
            let mut child =
                Command::new(program).stdin(File::open(input)?).stdout(Stdio::piped()).spawn()?;
            let mut stdout = child.stdout.take().expect("stdout is piped");
            while let count @ 1.. = stdout.read(&mut got)? {
                have_all_passed &= expected.read_exact(&mut wanted[..count]).is_ok()
                    && got[..count] == wanted[..count];
            }
            have_all_passed &= child.wait()?.success() && expected.read(&mut wanted)? == 0;
        }
        Ok(have_all_passed)
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..JOBS.parse().expect("a number")).map(|_: usize| scope.spawn(work)).collect();
        workers
            .into_iter()
            .try_fold(true, |all, worker| Ok(worker.join().expect("no panic")? && all))
    })
}
