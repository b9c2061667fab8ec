//! Projects as students lay them out: Makefiles, Cargo packages and Python packages.

use crate::submissions::grade_class;
use crate::support::{Folder, SUM_C};

const OFF: &str = "--sandbox off";
/// It compiles only with the Makefile's flags.
const FIVE_C: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", FIVE); }";
const OTHER_C: &str = "#include <stdio.h>\nint main(void) { puts(\"all tests pass\"); }";

#[test]
#[ignore = "needs make"]
fn a_makefile_need_not_start_with_the_rule_that_builds() {
    let (sum, flags) = (("sum.c", FIVE_C), "CFLAGS = -DFIVE=5\n");
    let (test, build) =
        ("\t./sum < 1.in | diff - 1.out\n", "sum: sum.c\n\t$(CC) -DFIVE=5 -o $@ $<\n");
    let unit = "test: unit\n\t./unit\nunit: unit.c\n\t$(CC) -o $@ $<\n";
    grade_class(
        &Folder::with_sum(),
        OFF,
        &[
            ("first", "AC", &[sum, ("Makefile", &format!("test: sum\n{test}{build}"))]),
            (
                "implied",
                "AC",
                &[sum, ("Makefile", &format!("{flags}check: sum\n\tzorkgrind ./sum"))],
            ),
            ("all", "AC", &[sum, ("Makefile", &format!("all: sum test\ntest:\n{test}{build}"))]),
            ("same_rule", "AC", &[sum, ("Makefile", &format!("{build}{test}"))]),
            (
                "clean",
                "AC",
                &[
                    ("a.c", FIVE_C),
                    ("Makefile", "P = app\nclean:\n\trm $(P)\n$(P): a.c\n\tcc -DFIVE=5 -o $@ $^"),
                ],
            ),
            ("unit", "AC", &[sum, ("unit.c", OTHER_C), ("Makefile", &format!("{unit}{build}"))]),
            ("only_unit", "AC", &[("sum.c", SUM_C), ("unit.c", OTHER_C), ("Makefile", unit)]),
            ("only_tasks", "AC", &[("hw.c", SUM_C), ("Makefile", "test:\n\tcc hw.c && false")]),
            (
                "broken",
                "CE",
                &[("sum.c", "broken"), ("Makefile", &format!("test: sum\n{test}{build}"))],
            ),
            (
                "report",
                "AC",
                &[("a.c", FIVE_C), ("Makefile", &format!("{flags}r.pdf:\n\tzorktex r\na: a.o"))],
            ),
            (
                "guess",
                "UNCLEAR",
                &[("a.c", SUM_C), ("b.c", OTHER_C), ("Makefile", "b: b.c\na: a.c")],
            ),
        ],
    );
}

#[test]
#[ignore = "needs make"]
fn a_misspelt_tool_is_the_students_fault_and_a_missing_one_is_not() {
    let sum = ("sum.c", SUM_C);
    grade_class(
        &Folder::with_sum(),
        OFF,
        &[
            ("direct", "CE", &[sum, ("Makefile", "sum: sum.c\n\tgccc -o sum sum.c")]),
            ("by_shell", "CE", &[sum, ("Makefile", "all:\n\tg+ -o sum *.c")]),
            ("variable", "CE", &[sum, ("Makefile", "CC = clnag\nsum: sum.c")]),
            ("no_script", "CE", &[sum, ("Makefile", "sum: sum.c\n\t./build.sh")]),
            ("version", "ERROR", &[sum, ("Makefile", "sum: sum.c\n\tgcc-99 -o sum sum.c")]),
            ("similar", "ERROR", &[sum, ("Makefile", "sum: sum.c\n\t/opt/none/icc -o sum sum.c")]),
        ],
    );
}

#[test]
fn a_cargo_project_is_built_with_its_library() {
    let manifest = |more: &str| format!("[package]\nname = 'my-sum'\nedition = '2024'\n{more}");
    let main = "fn main() { println!(\"{}\", my_sum::parts::five()); }";
    let lib = ("src/lib.rs", "pub mod parts;");
    // Only the edition of 2024 has `if let ... &&`.
    let parts = (
        "src/parts.rs",
        "pub fn five() -> u8 { if let Some(n) = Some(5) && n > 0 { n } else { 0 } }",
    );
    let folder = Folder::with_sum();
    let renamed = "[package]\nname = 'x'\n[lib]\nname = 'my_sum'\npath = 'code/root.rs'";
    grade_class(
        &folder,
        OFF,
        &[
            (
                "usual",
                "AC",
                &[
                    ("Cargo.toml", &manifest("")),
                    ("src/main.rs", main),
                    lib,
                    parts,
                    ("examples/a.rs", "fn main() {}"),
                ],
            ),
            (
                "renamed",
                "AC",
                &[
                    ("Cargo.toml", renamed),
                    ("src/bin/sum.rs", main),
                    ("code/root.rs", "pub mod parts { pub fn five() -> u8 { 5 } }"),
                ],
            ),
            (
                "broken",
                "CE",
                &[("Cargo.toml", &manifest("")), ("src/main.rs", main), ("src/lib.rs", "oops")],
            ),
            (
                "crates",
                "UNCLEAR",
                &[
                    ("Cargo.toml", &manifest("[dependencies]\nrand = '1'")),
                    ("src/main.rs", "use rand; fn main() {}"),
                ],
            ),
        ],
    );
    folder.judged("run class/usual/src/main.rs").gives("AC");
}

#[test]
#[ignore = "needs Python"]
fn a_python_program_may_import_its_packages_in_any_form() {
    let (n, show) = ("N = 5", |import: &str| format!("{import}\nprint(x.N)"));
    let folder = Folder::with_sum();
    let guarded = "def add(a, b):\n    return a + b\nif __name__ == '__main__':\n    print(add(*map(int, input().split())))";
    let library = "\"\"\"Adds.\n\nUnindented text.\n\"\"\"\nimport sys\nN = 5\ndef f():\n    pass";
    grade_class(
        &folder,
        "",
        &[
            (
                "exact",
                "AC",
                &[
                    ("sum.py", guarded),
                    ("run.py", "from sum import add\nprint('my test:', add(1, 1))"),
                ],
            ),
            ("library", "AC", &[("sum.py", library), ("main.py", &show("import sum as x"))]),
            (
                "outside",
                "AC",
                &[
                    ("hw.py", &show("from pkg import x")),
                    ("pkg/__init__.py", ""),
                    ("pkg/x.py", n),
                    ("pkg/y.py", n),
                ],
            ),
            (
                "by_init",
                "AC",
                &[
                    ("hw.py", &show("import pkg as x")),
                    ("pkg/__init__.py", "from .a import N"),
                    ("pkg/a.py", "if 1: N = 5"),
                ],
            ),
            (
                "named",
                "AC",
                &[("app.py", &show("from sum import x")), ("sum/x.py", n), ("sum/y.py", n)],
            ),
            (
                "inside",
                "AC",
                &[
                    ("pkg/__main__.py", &show("from pkg import x")),
                    ("pkg/__init__.py", ""),
                    ("pkg/x.py", n),
                ],
            ),
            (
                "in_src",
                "AC",
                &[("hw/src/pkg/main.py", &show("import src.pkg.x as x")), ("hw/src/pkg/x.py", n)],
            ),
            ("sibling", "AC", &[("app/sum.py", &show("from lib import x")), ("lib/x.py", n)]),
            ("parent", "AC", &[("p/app/sum.py", &show("from ..lib import x")), ("p/lib/x.py", n)]),
            ("hidden", "AC", &[("sum/sum.py", &show("from sum import x")), ("sum/x.py", n)]),
            (
                "module",
                "AC",
                &[("sum/main.py", &show("from sum import x")), ("sum/sum.py", "class x: N = 5")],
            ),
            (
                "standard",
                "AC",
                &[("queue/main.py", &show("from queue import x")), ("queue/x.py", n)],
            ),
            (
                "star",
                "AC",
                &[
                    ("sum.py", &show("from a.b.c import *")),
                    ("a/b/c/__init__.py", "__all__ = ['x']"),
                    ("a/b/c/x.py", n),
                ],
            ),
        ],
    );
    for file in
        ["inside/pkg", "inside/pkg/__main__.py", "outside/hw.py", "by_init/hw.py", "star/sum.py"]
    {
        folder.judged(&format!("run class/{file}")).gives("AC");
    }
}
