//! A folder to run the grader in, and ways to check what it did.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub const SUM_C: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
pub const SUM_SH: &str = "read a b; echo $((a + b))\n";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        // Reports show this name. Random letters would now and then spell a word such as `WA`.
        let name = format!(".tmp{}", unique_mark());
        let folder = Self(tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir().unwrap());
        fs::create_dir(folder.path(".tmp")).unwrap();
        folder
    }

    /// With the problem `sum`, whose one case is 2 + 3.
    pub fn with_sum() -> Self {
        let folder = Self::new();
        folder.case("sum/1", "2 3\n", "5\n");
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name).components().collect()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> &Self {
        self.write(format!("cases/{name}.in"), input).write(format!("cases/{name}.out"), expected)
    }

    pub fn zip(&self, name: &str, entries: &[(&str, impl AsRef<[u8]>)]) -> &Self {
        self.write(name, zipped(entries))
    }

    /// The program starts here, and keeps its cache and temporary files here too.
    pub fn command_of(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path(".cache")).env("TMPDIR", self.path(".tmp"));
        command.env_remove("NO_COLOR").env_remove("GITHUB_ACTIONS").env_remove("LD_LIBRARY_PATH");
        command
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.command_of(GRADER);
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn grader(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs with `--json -`, which goes right after the subcommand.
    pub fn judged(&self, arguments: &str) -> Ran {
        let (subcommand, rest) = arguments.split_once(' ').unwrap_or((arguments, ""));
        self.grader(&format!("{subcommand} --json - {rest}"))
    }

    /// Each student's score in `out/grades.csv`, as in "ann=100 bob=".
    pub fn scores(&self) -> String {
        let rows = self.table("out/grades.csv");
        Vec::from_iter(rows[1..].iter().map(|row| format!("{}={}", row[0], row[3]))).join(" ")
    }

    pub fn table(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// The files in an archive, each with its text.
    pub fn unzipped(&self, name: &str) -> BTreeMap<String, String> {
        let mut zip = zip::ZipArchive::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        let count = zip.len();
        let entry = |index| {
            let file = zip.by_index(index).unwrap();
            (
                String::from_utf8(file.name_raw().to_vec()).unwrap(),
                std::io::read_to_string(file).unwrap(),
            )
        };
        (0..count).map(entry).collect()
    }

    /// Runs a line of shell, in which `grader` is the one under test.
    pub fn shell(&self, line: &str) -> Ran {
        let folder = Path::new(GRADER).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        Ran::of(self.command_of("bash").args(["-c", line]).env("PATH", path))
    }
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the grader prints UTF-8");
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.all().contains(words), "{words:?} is not in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.all().contains(words), "{words:?} is in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.all()))
    }

    /// The cases of the first submission's first problem.
    #[track_caller]
    pub fn cases(&self) -> Vec<Value> {
        self.json()["submissions"][0]["problems"][0]["cases"].as_array().unwrap().clone()
    }

    /// Checks those cases' verdicts, given with spaces between.
    #[track_caller]
    pub fn gives(self, verdicts: &str) -> Self {
        assert_eq!(each(&self.cases(), "verdict").join(" "), verdicts, "{}", self.stderr);
        self
    }

    /// Checks a student's verdict on each problem.
    #[track_caller]
    pub fn grades(self, student: &str, verdicts: &str) -> Self {
        let problems = self.student(student)["problems"].as_array().unwrap().clone();
        assert_eq!(
            each(&problems, "verdict").join(" "),
            verdicts,
            "{student} in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn student(&self, id: &str) -> Value {
        let json = self.json();
        let found =
            json["submissions"].as_array().unwrap().iter().find(|student| student["id"] == id);
        found.unwrap_or_else(|| panic!("no student {id} in:\n{}", self.stderr)).clone()
    }
}

/// Results without what differs from one run to the next.
pub fn without_measurements(mut results: Value) -> Value {
    match &mut results {
        Value::Object(fields) => {
            fields.retain(|name, _| {
                !["cpu_ms", "wall_ms", "memory_kib", "reused"].contains(&name.as_str())
            });
            fields.values_mut().for_each(|value| *value = without_measurements(value.take()));
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| *item = without_measurements(item.take()))
        }
        _ => {}
    }
    results
}

/// One text field of each object.
pub fn each(objects: &[Value], field: &str) -> Vec<String> {
    objects.iter().map(|object| object[field].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(15), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The ids of the live processes whose name or command line holds this text.
pub fn processes_marked(mark: &str) -> Vec<i32> {
    let is_marked = |pid: &i32| {
        let read = |file| {
            String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default())
                .into_owned()
        };
        (read("comm").contains(mark) || read("cmdline").contains(mark))
            && !read("stat").contains(") Z ")
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_marked).collect()
}

/// Digits that no other test, and no other run of the tests, uses.
pub fn unique_mark() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{:012}", RandomState::new().hash_one(()) % 1_000_000_000_000)
}

pub fn zipped(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
