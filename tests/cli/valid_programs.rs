//! Correct programs pass in the sandbox, and staff hear of those that it may have failed.

use crate::supervised::{users, with_own_grader};
use crate::support::{Folder, SUM_C};

/// Grades the folder `class` on a case whose answer is 5, and checks that every student passes.
fn all_pass(folder: &Folder, user: &str, level: &str) {
    folder.case("sum/1", "2 3\n", "5\n");
    let flags = format!("--time 10s --sandbox {level} --json -");
    let results = folder.shell(&format!("{user} ./grader grade class {flags}")).exits(0).json();
    for student in results["submissions"].as_array().unwrap() {
        assert_eq!(student["score"], 100.0, "at {level}, after `{user}`: {student:#}");
    }
}

const THREADS: &str = "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n\
    static void *add(void *pair) { *(int *)pair += ((int *)pair)[1]; return pair; }\n\
    int main(void) { int *pair = malloc(8); pthread_t thread; scanf(\"%d %d\", pair, pair + 1);\n\
    pthread_create(&thread, NULL, add, pair); pthread_join(thread, NULL); printf(\"%d\\n\", *pair); free(pair); }\n";
const LEAKS: &str = "#include <stdio.h>\n#include <stdlib.h>\n\
    int main(void) { for (int i = 0; i < 9; i++) *(volatile char *)malloc(9) = 1; puts(\"5\"); }\n";

fn add_with_makefile(folder: &Folder, student: &str, sanitizer: &str, code: &str) {
    let makefile = format!("sum: sum.c\n\tcc -g -pthread -fsanitize={sanitizer} -o sum sum.c\n");
    folder.write(format!("class/{student}/Makefile"), makefile);
    folder.write(format!("class/{student}/sum.c"), code);
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, make and gcc's sanitizers"]
fn sanitizer_builds_pass_at_every_level() {
    let folder = with_own_grader();
    for sanitizer in ["address,undefined", "leak", "thread"] {
        add_with_makefile(&folder, &sanitizer[..4], sanitizer, THREADS);
    }
    add_with_makefile(&folder, "untidy", "address", LEAKS);
    let compile = "compile = 'cc -x c -fsanitize=address -o {exe} {main}'";
    folder.write(
        "grader.toml",
        format!("[languages.z]\nextensions = ['z']\nrun = '{{exe}}'\n{compile}"),
    );
    folder.write("class/configured/sum.z", SUM_C);
    for level in ["full", "basic", "off"] {
        all_pass(&folder, "", level);
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, and gcc's sanitizers"]
fn a_leak_check_that_is_asked_for_works_in_the_sandbox() {
    let folder = Folder::with_sum();
    let config = "[languages.c]\ncompile = 'cc -fsanitize=address -o {exe} {sources}'\n\
        env = { ASAN_OPTIONS = 'detect_leaks=1' }";
    folder.write("grader.toml", config).write("class/tidy.c", THREADS).write("class/not.c", LEAKS);
    for level in ["full", "basic"] {
        let ran = folder.judged(&format!("grade class --sandbox {level}"));
        ran.grades("tidy", "AC").grades("not", "RE").says("detected memory leaks");
    }
}

const POOL: &str = "import multiprocessing
if __name__ == '__main__':
    context = multiprocessing.get_context('METHOD')
    with context.Manager() as manager, context.Pool(2) as pool:
        print(sum(manager.list(pool.map(int, input().split()))))
";

const SQLITE: &str = "import os, sqlite3
def connect():
    database = sqlite3.connect('sum.db', timeout=20, isolation_level=None)
    database.execute('pragma journal_mode = MODE')
    return database
connect().execute('create table total as select 0 as n').connection.close()
for number in input().split():
    if os.fork() == 0:
        first, second = connect(), connect()
        for _ in range(10 * int(number)):
            first.execute('begin immediate')
            [(total,)] = second.execute('select n from total')
            first.execute('update total set n = ?', [total + 1])
            first.execute('commit')
        os._exit(0)
os.wait(), os.wait()
print(connect().execute('select n / 10 from total').fetchone()[0])
";

const WHOAMI: &str = "import getpass, grp, os, pwd, subprocess
user = pwd.getpwuid(os.getuid())
printed = subprocess.check_output('whoami', text=True).strip()
assert {user.pw_name, getpass.getuser(), grp.getgrgid(os.getgid()).gr_name, printed} == {'student'}
assert user.pw_dir == os.environ['HOME'] and len(pwd.getpwall()) == 1
print(5)
";

const COPIES: &str = "import os, shutil, subprocess, tempfile
os.sched_setaffinity(os.getpid(), os.sched_getaffinity(0))
with tempfile.TemporaryDirectory() as folder:
    with open(folder + '/script', 'w') as script:
        script.write('#!/bin/sh\\necho 5')
    os.chmod(script.name, 0o755)
    subprocess.run(shutil.copy2(script.name, './copy'))
";

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, Python and setpriv"]
fn python_may_use_processes_sqlite_and_its_user_name() {
    for user in users() {
        let folder = with_own_grader();
        for mode in ["delete", "wal"] {
            folder.write(format!("class/{mode}.py"), SQLITE.replace("MODE", mode));
        }
        all_pass(folder.write("class/copies.py", COPIES), user, "basic");
        for method in ["fork", "spawn", "forkserver"] {
            folder.write(format!("class/{method}.py"), POOL.replace("METHOD", method));
        }
        all_pass(folder.write("class/whoami.py", WHOAMI), user, "full");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces, Java, make and OpenMP"]
fn java_knows_its_user_and_openmp_may_pin_its_threads() {
    let folder = with_own_grader();
    let java = "public class Sum { public static void main(String[] words) {\n\
        System.out.println(System.getProperty(\"user.name\").equals(\"student\") ? 5 : 0); } }";
    let parallel = "#include <stdio.h>\nint main(void) { int sum = 0;\n\
        #pragma omp parallel num_threads(5) reduction(+: sum)\nsum++;\nprintf(\"%d\\n\", sum); }";
    folder.write("class/ann/Sum.java", java).write("class/bo/sum.c", parallel);
    folder.write("class/bo/Makefile", "sum: sum.c\n\tcc -fopenmp -o sum sum.c\n");
    folder.write("grader.toml", "languages.make.env = { OMP_PROC_BIND = 'true' }");
    all_pass(&folder, "", "full");
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn staff_are_told_who_failed_after_a_refusal_and_of_nobody_else() {
    let folder = Folder::with_sum();
    let socket = |ending| {
        let start = "#include <stdio.h>\n#include <sys/socket.h>\nint main(void) {";
        format!("{start} int is_open = socket(AF_INET, SOCK_STREAM, 0) >= 0; {ending} }}")
    };
    let data = folder.write("data/five", "5\n").path("data/five");
    folder
        .write("class/silent.c", socket("puts(is_open ? \"5\" : \"0\");"))
        .write("class/passes.c", socket("puts(\"5\");"))
        .write("class/reader.sh", format!("cat {}", data.display()))
        .write("class/mode.sh", ": > plain; ./plain")
        .write("class/lost.sh", "cat /Users/lost/five")
        .write("class/quotes.sh", "echo 'socket: Operation not permitted' >&2; echo 0");
    let notes = [
        "refused a network or a socket to 1 program that then failed: silent (sum).",
        "refused a file outside the scratch folder to 1 program that then failed: reader (sum).",
    ];
    // The second time at a level, the outcomes are reused.
    for level in ["full", "full", "basic"] {
        let said = folder.grader(&format!("grade class -q --out out --sandbox {level}")).all();
        let again = folder.grader("report out/results.json").all();
        for text in [said, again, folder.read("out/report.html")] {
            assert!(notes.iter().all(|note| text.contains(note)), "{text}");
            assert_eq!(text.matches("that then failed").count(), 2, "{text}");
        }
    }
    folder.judged("report out/results.json --redact").never_says("\"refused\"");
    folder.grader("grade class --sandbox off").never_says("that then failed");
}

#[test]
#[ignore = "needs Linux with user namespaces"]
fn a_program_that_met_a_cap_is_named_too() {
    let folder = Folder::with_sum();
    let threads = "#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>\n\
        static void *rest(void *unused) { pause(); return unused; }\n\
        int main(void) { pthread_t id; for (int i = 0; i < 9; i++)\n\
        if (pthread_create(&id, NULL, rest, NULL)) return perror(\"thread\"), 1; puts(\"5\"); }";
    folder.write("grader.toml", "[sandbox]\nprocesses = 4\nscratch = '1MiB'");
    folder.write("class/threads.c", threads).write("class/says.sh", "echo cannot fork; exit 1");
    folder.write("class/files.sh", "for n in 1 2; do head -c 700K /dev/zero > $n; done 2>&-");
    folder
        .grader("grade class --sandbox full")
        .says("more processes or threads to 1 program that then failed: threads (sum).")
        .says("more room for files to 1 program that then failed: files (sum).");
}
