//! A limit inherited from the shell is lifted, or gives `ERROR` with its name.

use crate::support::{Folder, Ran};

/// Uses a little more of the resource that its input names than the tests' limits allow.
const NEEDY: &str = r#"#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static void *rest(void *unused) { pause(); return unused; }
static int down(int n) { volatile char pad[999]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 0; }
int main(void) {
    int flag = getchar(), failed = 0;
    pthread_t thread;
    for (int i = 0; i < 40 && (flag == 'v' || flag == 'd' || flag == 'u'); i++)
        failed |= pthread_create(&thread, NULL, rest, NULL);
    for (int i = 0; i < 200 && flag == 'n'; i++) failed |= open("/dev/null", O_RDONLY) < 0;
    if (flag == 'f') failed = ftruncate(creat("big", 0644), 8 << 20);
    if (flag == 's') failed = down(20000);
    while (flag == 't' && clock() < CLOCKS_PER_SEC * 11 / 10) {}
    puts(failed ? "0" : "5");
}"#;

const LIMITS: [(char, u32); 7] =
    [('v', 4_000_000), ('d', 4_000_000), ('n', 100), ('f', 4000), ('s', 8192), ('t', 1), ('u', 30)];

/// Root may be able to raise a hard limit, so it first gives up that right.
fn grade_under(folder: &Folder, ulimit: &str) -> Ran {
    let is_root = rustix::process::geteuid().is_root();
    let prefix = if is_root { "setpriv --bounding-set -sys_resource" } else { "" };
    let grade = format!("ulimit {ulimit}; exec grader grade class --time 5s -j 1 --json -");
    folder.shell(&format!("{prefix} bash -c '{grade}'"))
}

#[test]
fn soft_limits_are_lifted() {
    let folder = Folder::new();
    folder.write("needy.c", NEEDY);
    for (flag, _) in LIMITS {
        folder.case(&format!("p/{flag}"), flag.to_string(), "5\n");
    }
    let all = LIMITS.map(|(flag, value)| format!("-S{flag} {value}")).join(" ");
    let ran = folder.shell(&format!("ulimit {all}; exec grader run needy.c --time 5s --json -"));
    ran.gives("AC AC AC AC AC AC AC").never_says("ulimit");
}

#[test]
#[ignore = "needs Linux with user namespaces or Landlock, and setpriv"]
fn a_failure_under_a_hard_limit_is_an_error_that_names_it_and_is_not_cached() {
    let folder = Folder::new();
    folder.write("grader.toml", "").write("class/ann.c", NEEDY);
    for (flag, value) in LIMITS {
        folder.case("p/1", flag.to_string(), "5\n");
        let ran = grade_under(&folder, &format!("-{flag} {value}")).exits(2);
        let name = format!("`ulimit -{flag}`");
        // An ordinary user with many processes cannot even start a helper.
        if flag == 'u' && ran.stdout.is_empty() {
            ran.says(&name);
        } else {
            let student = ran.grades("ann", "ERROR").student("ann");
            assert!(student["score"].is_null() && student.to_string().contains(&name), "{student}");
        }
        folder.judged("grade class --time 5s").grades("ann", "AC");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces or Landlock, and setpriv"]
fn a_build_that_fails_under_a_hard_limit_is_no_compile_error() {
    let folder = Folder::with_sum();
    let large = "#include <stdio.h>\nchar table[2 << 20] = {5};\nint main(void) { printf(\"%d\\n\", *table); }";
    folder.write("grader.toml", "").write("class/ann.c", large);
    let student = grade_under(&folder, "-f 1000").exits(2).grades("ann", "ERROR").student("ann");
    assert!(student.to_string().contains("`ulimit -f`"), "{student}");
    folder.judged("grade class").grades("ann", "AC");
}

#[test]
#[ignore = "needs Linux with user namespaces or Landlock, and setpriv"]
fn a_hard_limit_above_the_graders_own_changes_nothing() {
    let folder = Folder::with_sum();
    folder.write("class/ann.sh", "echo 0").write("class/bo.c", "int main(");
    let ran = grade_under(&folder, "-t 3600 -n 1024 -f 4000000 -s 1000000 -c 0").exits(0);
    ran.grades("ann", "WA").grades("bo", "CE").never_says("ulimit");
}

#[test]
#[ignore = "needs setpriv"]
fn too_few_open_files_for_the_grader_itself_are_named() {
    grade_under(&Folder::with_sum(), "-n 12").exits(2).says("`ulimit -n` holds open files to 12");
}
