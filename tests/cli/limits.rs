//! Time, memory and output limits, crashes, and their fairness under load.

use crate::support::{Folder, Ran};

fn judged_c(code: &str, flags: &str) -> Ran {
    let headers = ["stdio", "stdlib", "string", "time", "unistd"]
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    Folder::with_sum().write("sum.c", headers + code).judged(&format!("run sum.c {flags}"))
}

#[test]
fn endless_output_is_stopped_on_either_stream() {
    let folder = Folder::with_sum();
    folder.judged("run -- yes").exits(1).gives("OLE").says("64 MiB");
    folder.judged("run -- sh -c 'yes >&2'").exits(1).gives("OLE").says("standard error");
}

#[test]
fn output_of_exactly_the_limit_passes_and_one_more_byte_does_not() {
    let folder = Folder::with_sum();
    folder.judged("run --output-limit 2B -- echo 5").gives("AC");
    folder.judged("run --output-limit 2B -- echo 55").gives("OLE");
}

#[test]
fn a_large_input_neither_deadlocks_nor_breaks_a_pipe() {
    let big = "0123456789\n".repeat(200_000);
    let folder = Folder::new();
    folder
        .case("p/1", &big, &big)
        .case("p/2", &big, "hi\n")
        .write("cat.sh", "cat /dev/stdin")
        .write("hi.sh", "echo hi");
    folder.judged("run cat.sh").gives("AC WA");
    folder.judged("run hi.sh").gives("WA AC");
}

#[test]
fn waiting_meets_the_wall_clock_and_what_was_printed_is_shown() {
    let ran = Folder::with_sum().judged("run --time 100ms -- sh -c 'echo a; sleep 30'");
    ran.exits(1).gives("TLE").says("waiting, not computing").says("printed: a");
}

#[test]
fn memory_over_the_limit_is_mle_even_if_the_program_then_crashes() {
    let code = "static char big[800 << 20];\nint main(void) { for (size_t i = 0; i < sizeof big; i += 4096) ((volatile char *)big)[i] = 1; abort(); }";
    judged_c(code, "--memory 512MiB --time 20s").gives("MLE").says("512 MiB");
}

#[test]
fn memory_that_is_reserved_but_untouched_is_free() {
    let code = "static volatile char big[800 << 20];\nint main(void) { big[9] = 5; printf(\"%d\\n\", big[9]); }";
    judged_c(code, "--memory 64MiB").gives("AC");
}

#[test]
fn a_memory_reading_is_the_programs_own() {
    let kib = |mib: u32| {
        let code = format!(
            "int main(void) {{ volatile char *p = malloc({mib} << 20); for (int i = 0; i < {mib} << 20; i += 4096) p[i] = 1; puts(\"5\"); }}"
        );
        judged_c(&code, "").gives("AC").cases()[0]["memory_kib"].as_u64().unwrap()
    };
    assert!((100 << 10..104 << 10).contains(&kib(100)));
    // The floor is the part of the helper's code that is mapped: in a debug build, 14 to 25 MiB.
    assert!(kib(0) < 40 << 10);
    judged_c("int main(void) { puts(\"5\"); }", "--memory 2500KiB").gives("AC");
}

#[test]
fn the_stack_may_grow_to_the_memory_limit() {
    let code = "int down(int n) { volatile char pad[100]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 5; }\n\
                int main(void) { printf(\"%d\\n\", down(1000000)); }";
    judged_c(code, "").gives("AC");
}

#[test]
fn a_crash_is_explained_and_outranks_the_right_output() {
    for (crash, signal, cause) in [
        ("*(volatile int *)8 = 1;", "SIGSEGV", "array index"),
        ("abort();", "SIGABRT", "assert"),
        #[cfg(target_arch = "x86_64")]
        ("volatile int zero = 0, seven = 7; return seven / zero;", "SIGFPE", "division by zero"),
        ("return 3;", "exit status 3", "return 0"),
    ] {
        judged_c(&format!("int main(void) {{ puts(\"5\"); {crash} }}"), "")
            .exits(1)
            .gives("RE")
            .says(signal)
            .says(cause);
    }
}

/// A command that notes each start in the file `starts`, and then spins for the time in its input.
fn spinner() -> Folder {
    let folder = Folder::new();
    let code = "#include <stdio.h>\n#include <time.h>\nint main(void) { long ms; scanf(\"%ld\", &ms);\n\
        FILE *log = fopen(\"starts\", \"a\"); fputs(\"x\", log); fclose(log);\n\
        while (clock() < ms * (CLOCKS_PER_SEC / 1000)) {} puts(\"5\"); }";
    folder.write("spin.c", code).shell("cc -o spin spin.c").exits(0);
    folder
}

#[test]
fn a_program_just_over_the_limit_runs_once_more() {
    let folder = spinner();
    folder
        .case("p/1", "440", "5\n")
        .judged("run --time 400ms -- ./spin")
        .gives("TLE")
        .says("only a little too slow");
    assert_eq!(folder.read("starts"), "xx");
}

#[test]
#[cfg(not(portable_sandbox))]
fn an_endless_loop_is_stopped_at_its_margin_and_runs_only_once() {
    let folder = spinner();
    let ran = folder.case("p/1", "20000", "5\n").judged("run --time 200ms -- ./spin").gives("TLE");
    assert!(
        (250.0..1000.0).contains(&ran.cases()[0]["cpu_ms"].as_f64().unwrap()),
        "{}",
        ran.stdout
    );
    assert_eq!(folder.read("starts"), "x");
}

#[test]
#[cfg(not(portable_sandbox))]
fn waiting_for_a_core_costs_nobody_a_case() {
    let folder = spinner();
    for number in 0..16 {
        folder.case(&format!("p/{number}"), "200", "5\n");
    }
    // On one core the sixteen need 3.2 s, and the wall clock allows each 1.75 s.
    let pin =
        "taskset -c \"$(grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*' | head -n 1)\"";
    folder
        .shell(&format!("{pin} grader run --time 250ms -j 16 -- ./spin"))
        .exits(0)
        .says("16 of 16");
    assert!(folder.read("starts").len() > 16);
}
