//! Grading a whole class. `cargo bench --bench class` runs both parts; add `-- feedback` or `-- scale`
//! for one. They take about eight minutes on two cores.

mod support;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use support::{Contender, is_wanted};

const CASES: usize = 30;
const GRADE: &str = "grade class.zip --out results";

const SORT_CONFIG: &str = "problems.sort = { reference = 'reference.cpp', generator = 'generator.c', validator = 'validator.c' }\n";
const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
  srand(atoi(words[count - 1]));
  int n = 1 + rand() % 30;
  for (printf("%d\n", n); n > 0; n--) printf("%d\n", rand() % 1009);
}"#;
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
  int n, value;
  if (scanf("%d", &n) != 1 || n < 1) return 1;
  while (scanf("%d", &value) == 1) n--;
  return n != 0;
}"#;

fn main() -> io::Result<()> {
    if is_wanted("feedback") {
        feedback()?;
    }
    if is_wanted("scale") {
        println!("\nShell scripts, a fifth of them wrong, 30 cases each");
        let script = |student: usize| {
            format!(
                "#!/bin/sh\n# {student}\nread n\nexec sort -n{}\n",
                if student.is_multiple_of(5) { "r" } else { "" }
            )
        };
        for students in [300, 3000] {
            let folder = tempfile::tempdir()?;
            write_class(folder.path(), students, "sh", script)?;
            let (seconds, peak_mib) =
                Contender::grader("grader", folder.path(), GRADE).run_with_own_peak();
            let page = fs::metadata(folder.path().join("results/report.html"))?.len();
            println!(
                "  {students} students: {seconds:.1} s, {peak_mib:.1} MiB, a page of {} kB",
                page / 1000
            );
        }
    }
    Ok(())
}

/// The same class twice, with a reference, a generator and a validator, each time from a cold cache.
fn feedback() -> io::Result<()> {
    println!("\n300 C++ submissions, without and with `example` and `diagnose`");
    let mut times = Vec::new();
    for is_on in [false, true] {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path();
        write_class(folder, 300, "cpp", cpp_source)?;
        fs::write(
            folder.join("grader.toml"),
            format!("{SORT_CONFIG}feedback = {{ example = {is_on}, diagnose = {is_on} }}"),
        )?;
        fs::write(folder.join("reference.cpp"), cpp_source(1001))?;
        fs::write(folder.join("generator.c"), GENERATOR)?;
        fs::write(folder.join("validator.c"), VALIDATOR)?;
        let mut grader = Contender::grader("grader", folder, GRADE);
        let first = grader.run();
        let again = (0..9).map(|_| grader.run()).fold(f64::INFINITY, f64::min);
        let examples =
            fs::read_to_string(folder.join("results/results.json"))?.matches("\"got\":").count();
        println!(
            "  keys {is_on}: {first:.1} s, and {again:.3} s again at best; {examples} examples"
        );
        fs::write(folder.join("cases/sort/3.in"), "2\n9\n8\n")?;
        fs::write(folder.join("cases/sort/3.out"), "8\n9\n")?;
        println!("    after one case is edited: {:.2} s", grader.run());
        times.push((first, again));
    }
    println!(
        "  {:.2} x as long, and {:.2} x again",
        times[1].0 / times[0].0,
        times[1].1 / times[0].1
    );
    Ok(())
}

/// Half use `bits/stdc++.h`, one in ten is wrong, and one in a hundred loops for ever on one case.
fn cpp_source(student: usize) -> String {
    let headers = if student.is_multiple_of(2) {
        "#include <bits/stdc++.h>"
    } else {
        "#include <algorithm>\n#include <iostream>\n#include <vector>"
    };
    let looping_size = if student % 100 == 7 { 20 } else { 0 };
    let unsorted = usize::from(student % 10 == 3);
    format!(
        "{headers}\nvolatile int student = {student};\nint main() {{\n  int n;\n  std::cin >> n;\n  while (n == {looping_size}) student = 0;\n  \
         std::vector<int> values(n);\n  for (int &value : values) std::cin >> value;\n  std::sort(values.begin() + {unsorted}, values.end());\n  \
         for (int value : values) std::cout << value << '\\n';\n}}\n"
    )
}

/// Writes the cases, the sources, and the sources again as a Canvas download.
fn write_class(
    folder: &Path,
    students: usize,
    ending: &str,
    source: impl Fn(usize) -> String,
) -> io::Result<()> {
    support::write_sort_cases(folder, CASES)?;
    fs::create_dir_all(folder.join("sources"))?;
    let mut zip = zip::ZipWriter::new(File::create(folder.join("class.zip"))?);
    for id in 0..students {
        fs::write(folder.join(format!("sources/{id}.{ending}")), source(id))?;
        zip.start_file(
            format!("example_{id}_1_sort.{ending}"),
            zip::write::SimpleFileOptions::default(),
        )?;
        zip.write_all(source(id).as_bytes())?;
    }
    zip.finish()?;
    Ok(())
}
