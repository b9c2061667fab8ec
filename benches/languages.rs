//! A class in each language, against a shell loop. `cargo bench --bench languages` takes about half an
//! hour on two cores; add `-- java`, say, for one language. `STUDENTS` changes the class's size.

mod support;

use std::path::Path;
use std::{env, fs, io};

use support::{Contender, JOBS, is_wanted};

const CASES: usize = 12;

/// Builds and runs in each student's folder, with the grader's flags, limit and jobs.
const LOOP: &str = r#"
ls -d loop/* | xargs -P "$1" -n 1 sh -c 'cd "$2" && eval "$0" || exit 1
  for input in ../../cases/sort/*.in; do
    timeout 6 $1 < "$input" | cmp -s - "${input%.in}.out" && echo "$input"
  done > passed; true' "$2" "$3""#;

struct ClassLanguage {
    id: &'static str,
    file: &'static str,
    build: &'static str,
    run: &'static str,
    source: fn(usize) -> String,
}

#[rustfmt::skip]
const LANGUAGES: [ClassLanguage; 5] = [
    ClassLanguage { id: "c", file: "sort.c", build: "gcc -std=gnu17 -O2 -pipe sort.c -lm", run: "./a.out", source: c },
    ClassLanguage { id: "cpp", file: "sort.cpp", build: "g++ -std=gnu++20 -O2 -pipe sort.cpp", run: "./a.out", source: cpp },
    ClassLanguage { id: "java", file: "Sort.java", build: "javac Sort.java", run: "java Sort", source: java },
    ClassLanguage { id: "python", file: "sort.py", build: "true", run: "../../python sort.py", source: python },
    ClassLanguage { id: "go", file: "sort.go", build: "go build -o a.out sort.go", run: "./a.out", source: go },
];

fn main() -> io::Result<()> {
    let students = env::var("STUDENTS").ok().and_then(|count| count.parse().ok()).unwrap_or(300);
    println!("{students} students, {CASES} cases each, from an empty cache");
    for language in LANGUAGES.iter().filter(|language| is_wanted(language.id)) {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path();
        write_class(folder, language, students)?;
        let words: [&dyn AsRef<_>; 7] =
            [&"sh", &"-c", &LOOP, &"sh", &JOBS, &language.build, &language.run];
        let shell = Contender::new("shell loop", folder, &words).run();
        let (first, peak_mib) =
            Contender::grader("grader", folder, "grade class --out results").run_with_own_peak();
        let passed = |id| {
            fs::read_to_string(folder.join(format!("loop/{id}/passed")))
                .map(|log| log.lines().count())
        };
        let passed = (0..students).map(passed).sum::<io::Result<usize>>()?;
        let results = fs::read_to_string(folder.join("results/results.json"))?;
        assert!(results.contains(&format!("\"passed_cases\": {passed},")), "the two disagree");
        let milliseconds = |line: &str| {
            line.trim().strip_prefix("\"wall_ms\": ")?.trim_end_matches(',').parse::<f64>().ok()
        };
        let running = results.lines().filter_map(milliseconds).sum::<f64>()
            / 1000.0
            / JOBS.parse::<f64>().map_err(io::Error::other)?;
        println!(
            "  {:7} loop {shell:6.1} s, grader {first:6.1} s, {:.2} x as fast; {:2.0}% of it running; {peak_mib:.0} MiB",
            language.id,
            shell / first,
            100.0 * running / first
        );
    }
    Ok(())
}

fn write_class(folder: &Path, language: &ClassLanguage, students: usize) -> io::Result<()> {
    support::write_sort_cases(folder, CASES)?;
    for own in (0..students)
        .flat_map(|id| ["class", "loop"].map(|side| (id, folder.join(format!("{side}/{id}")))))
    {
        fs::create_dir_all(&own.1)?;
        fs::write(own.1.join(language.file), (language.source)(own.0))?;
    }
    // The grader goes round a version manager's shim, so the loop must too.
    let link = "import os, sys; os.symlink(sys.executable, 'python')";
    if language.id == "python" {
        Contender::new("python", folder, &[&"python3", &"-c", &link]).run();
    }
    Ok(())
}

/// One student in ten leaves the first value out.
fn skipped(student: usize) -> usize {
    usize::from(student % 10 == 3)
}

/// All of `needed`, and each of `others` for one student in three, in an order of the student's own.
fn includes(student: usize, needed: &[&str], others: &[&str]) -> String {
    let draw = |name: &str| blake3::hash(format!("{student} {name}").as_bytes()).as_bytes()[0];
    let mut names =
        Vec::from_iter(needed.iter().chain(others.iter().filter(|name| draw(name) % 3 == 0)));
    names.sort_by_key(|name| draw(name));
    names.iter().map(|name| format!("#include <{name}>\n")).collect()
}

fn c(student: usize) -> String {
    let (headers, first) = (
        includes(student, &["stdio.h", "stdlib.h"], &["string.h", "math.h", "stdbool.h"]),
        skipped(student),
    );
    format!(
        r#"{headers}int student = {student};
static int by_value(const void *a, const void *b) {{ return *(const int *)a - *(const int *)b; }}
int main(void) {{
  int n;
  scanf("%d", &n);
  int *values = malloc(n * sizeof *values);
  for (int i = 0; i < n; i++) scanf("%d", &values[i]);
  qsort(values, n, sizeof *values, by_value);
  for (int i = {first}; i < n; i++) printf("%d\n", values[i]);
}}
"#
    )
}

fn cpp(student: usize) -> String {
    let others = ["string", "map", "set", "cmath", "iomanip", "sstream"];
    let (headers, first) =
        (includes(student, &["iostream", "vector", "algorithm"], &others), skipped(student));
    format!(
        r#"{headers}using namespace std;
int student = {student};
int main() {{
  int n;
  cin >> n;
  vector<int> values(n);
  for (int &value : values) cin >> value;
  sort(values.begin(), values.end());
  for (int i = {first}; i < n; i++) cout << values[i] << endl;
}}
"#
    )
}

fn java(student: usize) -> String {
    let first = skipped(student);
    format!(
        r#"import java.util.*;
public class Sort {{
  static int student = {student};
  public static void main(String[] args) {{
    Scanner in = new Scanner(System.in);
    int n = in.nextInt();
    List<Integer> values = new ArrayList<>();
    for (int i = 0; i < n; i++) values.add(in.nextInt());
    Collections.sort(values);
    for (int i = {first}; i < n; i++) System.out.println(values.get(i));
  }}
}}
"#
    )
}

fn python(student: usize) -> String {
    let first = skipped(student);
    format!(
        "student = {student}\nvalues = [int(input()) for _ in range(int(input()))]\nfor value in sorted(values)[{first}:]:\n    print(value)\n"
    )
}

fn go(student: usize) -> String {
    let first = skipped(student);
    format!(
        r#"package main
import ("fmt"; "sort")
var student = {student}
func main() {{
  var n int
  fmt.Scan(&n)
  values := make([]int, n)
  for i := range values {{ fmt.Scan(&values[i]) }}
  sort.Ints(values)
  for _, value := range values[{first}:] {{ fmt.Println(value) }}
}}
"#
    )
}
