//! Building programs, in each language and each form.

use std::fs;

use crate::support::{Folder, Ran, SUM_C, SUM_SH};

const SUM_JAVA: &str = "public class Adder { public static void main(String[] args) {\n\
    java.util.Scanner in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }";

pub const PROGRAMS: [(&str, &str); 8] = [
    ("a.c", SUM_C),
    (
        "a.cpp",
        "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }",
    ),
    ("a.py", "print(sum(map(int, input().split())))"),
    ("a.java", SUM_JAVA),
    (
        "a.rs",
        "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\n\
        println!(\"{}\", text.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }",
    ),
    (
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }",
    ),
    (
        "a.js",
        "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number); console.log(a + b);",
    ),
    ("a.sh", SUM_SH),
];

fn judged(file: &str, code: impl AsRef<[u8]>) -> Ran {
    Folder::with_sum().write(file, code).judged(&format!("run './{file}'"))
}

#[test]
#[ignore = "needs every built-in language, user namespaces and Landlock"]
fn every_language_builds_and_runs_at_every_level_whatever_the_file_is_called() {
    let folder = Folder::with_sum();
    for (file, code) in PROGRAMS {
        folder.write(
            format!("class/{file}/-o {}", file.to_uppercase()),
            format!("\u{feff}{}", code.replace('\n', "\r\n")),
        );
    }
    for level in ["full", "basic", "off"] {
        let ran = folder.judged(&format!("grade class -v --sandbox {level}"));
        PROGRAMS.iter().fold(ran, |ran, (file, _)| ran.grades(file, "AC"));
    }
}

#[test]
#[ignore = "needs every built-in language"]
fn in_every_language_bad_syntax_is_ce_and_a_million_calls_fit_the_stack() {
    let folder = Folder::with_sum();
    let deep = [
        (
            "a.py",
            "import sys\nsys.setrecursionlimit(10**7)\ndef d(n): return d(n - 1) + 0 if n else 5\nprint(d(10**6))",
        ),
        (
            "a.java",
            "class A { static int d(int n) { return n > 0 ? d(n - 1) + 0 : 5; } public static void main(String[] x) { System.out.println(d(1000000)); } }",
        ),
        ("a.js", "const d = n => n ? d(n - 1) + 0 : 5; console.log(d(1e6));"),
    ];
    for (file, code) in deep {
        folder.write(format!("class/deep-{file}/{file}"), code);
    }
    let compiled = PROGRAMS.iter().map(|(file, _)| file).filter(|file| **file != "a.sh");
    for file in compiled.clone() {
        folder.write(format!("class/{file}/{file}"), "this is ( not a program");
    }
    let ran = compiled
        .fold(folder.judged("grade class --sandbox off"), |ran, file| ran.grades(file, "CE"));
    deep.iter().fold(ran, |ran, (file, _)| ran.grades(&format!("deep-{file}"), "AC"));
}

#[test]
#[ignore = "needs Java"]
fn java_finds_its_entry_point_and_prints_utf8_in_any_locale() {
    let folder = Folder::new();
    let code = "package hw1;\n// public class Old\nclass Helper { public static class Inner {} }\n\
        public class Foo { static class Node {} public static void main(String[] a) { System.out.println(\"你好\"); } }";
    folder.case("p/1", "", "你好\n").write("p.java", code);
    Ran::of(folder.command("run p.java --json - --memory 256MiB").env("LC_ALL", "C")).gives("AC");
}

#[test]
#[ignore = "needs Java"]
fn java_takes_helpers_leaves_unit_tests_and_reports_a_full_heap_as_mle() {
    let folder = Folder::with_sum();
    folder.write("sum/src/App.java", "public class App { public static void main(String[] a) { System.out.println(new Five().value); } }");
    folder
        .write("sum/src/Parts.java", "class Five { int value = 5; }")
        .write("sum/AppTest.java", "import org.junit.Test;\nclass AppTest {}");
    folder.judged("run sum").gives("AC");
    judged("a.java", "class A { public static void main(String[] a) { System.out.println(new long[200_000_000].length); } }").gives("MLE");
    judged("a.java", "class A {}").gives("CE").says("main");
}

#[test]
fn names_are_arguments_never_shell_text_or_flags() {
    for file in ["a b.c", "-o.c", "@x.c", "$(touch x);{exe}.c", "SUM.C"] {
        judged(file, SUM_C).gives("AC");
    }
}

#[test]
fn scripts_run_despite_crlf_and_a_missing_ending() {
    judged("sum.sh", "#!/bin/sh\r\nread a b\r\necho $((a + b))\r\n").gives("AC");
    judged("sum", "#!/usr/bin/env bash\r\necho 5\r\n").gives("AC");
    judged("sum", "#!/usr/bin/awk -f\r\n{ print $1 + $2 }\r\n").gives("AC");
    judged("sum", "#!/usr/bin/zork\n").exits(2).gives("ERROR").says("`zork` is not installed");
}

#[test]
fn a_binary_that_lost_its_run_bit_runs_and_is_left_as_it_was() {
    let folder = Folder::with_sum();
    folder.write("sum.c", SUM_C).shell("cc -o sum sum.c && chmod 644 sum").exits(0);
    folder.judged("run sum").gives("AC");
    folder.shell("test -x sum").exits(1);
}

#[test]
fn a_foreign_binary_is_named_and_its_source_is_used_if_there() {
    let folder = Folder::with_sum();
    folder.write("ann/sum.exe", b"MZ\x90\0").write("bob/sum", b"\xCF\xFA\xED\xFE\0");
    folder.grader("run ann/sum.exe").exits(2).says("a Windows program");
    folder.judged("run bob").exits(2).gives("UNCLEAR").says("a macOS program");
    folder.write("ann/sum.c", SUM_C).judged("run ann").gives("AC");
}

#[test]
#[cfg(not(portable_sandbox))]
fn a_compiler_has_limits_of_its_own() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "[build]\nmemory = '256MiB'")
        .write("sum.c", "#include \"/dev/zero\"\n");
    // The cap on address space bounds the compiler even if the grader fails to.
    folder
        .shell("ulimit -v 4000000; grader run sum.c --json -")
        .exits(1)
        .gives("CE")
        .says("256 MiB of memory");
}

#[test]
fn a_missing_or_broken_compiler_is_an_error_never_a_zero() {
    let folder = Folder::with_sum();
    folder.write("sum.c", SUM_C);
    Ran::of(folder.command("run sum.c --json -").env("PATH", folder.path("")))
        .exits(2)
        .gives("ERROR")
        .says("install gcc");
    folder.write("grader.toml", "[languages.c]\ncompile = 'gcc -std=c1234 -o {exe} {sources}'");
    let ran = folder.judged("run sum.c").exits(2).gives("ERROR").says("c1234");
    assert!(ran.student("sum")["score"].is_null());
    folder
        .write("grader.toml", "[languages.c]\nrun = 'false {exe}'")
        .judged("run sum.c")
        .exits(2)
        .gives("ERROR");
}

#[test]
fn a_build_is_reused_until_its_source_flags_compiler_or_headers_change() {
    let folder = Folder::with_sum();
    let wrapper = "#!/bin/sh\nif [ \"$1\" = --version ]; then cat version; else printf x >> LOG; exec gcc \"$@\"; fi\n";
    folder
        .write("wrapper", wrapper.replace("LOG", &folder.path("log").display().to_string()))
        .write("version", "1");
    folder.shell("mkdir bin && install wrapper bin/mycc").exits(0);
    let configure = |flags: &str| {
        folder.write("grader.toml", format!("[languages.c]\ncompile = 'bin/mycc {flags} -I{{config_dir}}/lib -o {{exe}} {{sources}}'"));
    };
    let builds = || {
        folder.judged("grade class --sandbox off").grades("ann", "AC").grades("bob", "AC");
        folder.read("log").len()
    };
    configure("-O1");
    folder
        .write("lib/course.h", "")
        .write("class/ann/sum.c", SUM_C)
        .write("class/bob/sum.c", SUM_C);
    assert_eq!([builds(), builds()], [1, 1]);
    configure("-O2");
    assert_eq!(builds(), 2);
    folder.write("version", "2");
    assert_eq!(builds(), 3);
    folder.write("lib/course.h", "\n");
    assert_eq!(builds(), 4);
    folder.write("class/bob/sum.c", format!("{SUM_C}\n"));
    assert_eq!(builds(), 5);
    fs::remove_dir_all(folder.path(".grader")).unwrap();
    assert_eq!(builds(), 7);
}

#[test]
fn a_language_can_be_added_in_the_config() {
    let folder = Folder::with_sum();
    folder
        .write("sum.awk", "{ print $1 + $2 }")
        .grader("run sum.awk")
        .exits(2)
        .says("No known language");
    folder.write(
        "grader.toml",
        "[languages.awk]\nextensions = ['.AWK']\nrun = ['awk', '-f', '{main}']",
    );
    folder.judged("run sum.awk").gives("AC");
}

#[test]
fn a_toolchain_behind_a_shim_in_a_private_home_is_found() {
    let folder = Folder::with_sum();
    let real = folder.path("home/.kit/v1");
    folder.write(
        "home/.kit/v1/bin/kit",
        format!("#!/bin/sh\n[ \"$1\" = home ] && echo {0} || cat {0}/lib/five\n", real.display()),
    );
    folder
        .write("home/.kit/v1/lib/five", "5\n")
        .write("home/shims/kit", format!("#!/bin/sh\nexec {}/bin/kit \"$@\"\n", real.display()));
    folder
        .write(
            "grader.toml",
            "[languages.kit]\nextensions = ['kit']\nrun = 'kit {main}'\nhome = '{tool} home'",
        )
        .write("sum.kit", "");
    folder.shell("chmod +x home/shims/kit home/.kit/v1/bin/kit; chmod 700 home; HOME=$PWD/home PATH=$PWD/home/shims:$PATH grader run sum.kit").exits(0);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_builds_its_folder_afresh() {
    let folder = Folder::with_sum();
    folder.write(
        "sum/Makefile",
        "all: adder\r\nadder: a.o\r\n\t$(CC) -o $@ $^\r\na.o: CFLAGS = -DFIVE=5\r\n",
    );
    folder
        .write("sum/a.c", "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", FIVE); }")
        .write("sum/a.o", "stale");
    folder.shell("cp /bin/false sum/adder").exits(0);
    folder.judged("run sum").gives("AC");
    folder
        .write("sum/Makefile", "all:\n\t$(CC) -DFIVE=1 -o one a.c\n\t$(CC) -DFIVE=2 -o two a.c\n");
    folder.judged("run sum").gives("UNCLEAR").says("one and two");
}

#[test]
#[ignore = "needs g++"]
fn a_c_helper_links_to_cpp_with_or_without_extern_c() {
    let folder = Folder::with_sum();
    let main =
        "int add(int, int);\n#include <cstdio>\nint main() { printf(\"%d\\n\", add(2, 3)); }";
    for (student, linkage, helper) in [
        ("as_c", "extern \"C\" ", "int add(int a, int new) { return a + new; }"),
        ("as_cpp", "", "int add(int a, int b) { return a + b; }"),
        ("broken", "extern \"C\" ", "int add(int a, int b) { return oops; }"),
    ] {
        folder.write(format!("class/{student}/sum.cpp"), format!("{linkage}{main}"));
        folder.write(format!("class/{student}/add.c"), helper);
    }
    let ran = folder.judged("grade class --sandbox off");
    ran.grades("as_c", "AC").grades("as_cpp", "AC").grades("broken", "CE");
}

#[test]
#[ignore = "needs Python"]
fn a_python_package_may_use_relative_imports() {
    let folder = Folder::with_sum();
    let main = "from . import BASE\nfrom .parts.adder import add\nif __name__ == '__main__': print(BASE + add())\n";
    for (student, main) in [("ann", main), ("bo", &format!("{main})"))] {
        folder.write(format!("class/{student}/sum/__main__.py"), main);
        folder.write(format!("class/{student}/sum/__init__.py"), "BASE = 1\n");
        folder.write(
            format!("class/{student}/sum/parts/adder.py"),
            "from .. import BASE\ndef add(): return BASE + 3\n",
        );
    }
    folder
        .write("class/cy/__main__.py", "from .five import FIVE\nprint(FIVE)\n")
        .write("class/cy/five.py", "FIVE = 5\n");
    folder
        .judged("grade class --sandbox off")
        .grades("ann", "AC")
        .grades("bo", "CE")
        .grades("cy", "AC");
}
