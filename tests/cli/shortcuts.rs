//! Awkward sources get the same verdicts and messages with and without each shortcut.

use crate::support::{Folder, Ran, without_measurements};

/// Each student is named after their verdict. Returns how many builds took a shortcut.
fn assert_same(folder: &Folder) -> usize {
    let grade = |shortcuts: bool| {
        folder
            .write("grader.toml", format!("build.shortcuts = {shortcuts}"))
            .shell("rm -rf .grader");
        Ran::of(folder.command("grade class --json -").env("GRADER_LOG", "debug")).exits(0)
    };
    let (plain, fast) = (grade(false).never_says("took a shortcut"), grade(true));
    let [usual, same] =
        [&plain, &fast].map(|ran| without_measurements(ran.json())["submissions"].take());
    for (usual, same) in usual.as_array().unwrap().iter().zip(same.as_array().unwrap()) {
        // Where javac's stack runs out is chance, and its messages tell.
        assert!(usual == same || usual["id"] == "CE-deep", "{usual}\n{same}");
    }
    for one in fast.json()["submissions"].as_array().unwrap() {
        let verdict = one["id"].as_str().unwrap().split('-').next().unwrap();
        assert_eq!(one["problems"][0]["verdict"], verdict, "{one}");
    }
    fast.all().matches("took a shortcut").count()
}

#[test]
#[ignore = "needs g++ and a sandbox"]
fn precompiled_headers() {
    let folder = Folder::with_sum();
    let add = |name: &str, code: &str| folder.write(format!("class/{name}/sum.cpp"), code);
    for (number, order) in (0..6).zip([["iostream", "map"], ["map", "iostream"]].iter().cycle()) {
        let includes = String::from_iter(order.map(|name| format!("#include <{name}>\n")));
        add(
            &format!("AC-{number}"),
            &format!(
                "{includes}int n{number};\nint main() {{ std::map<int, int> m; std::cout << 5 << '\\n'; }}"
            ),
        );
    }
    let (start, five) =
        ("#include <iostream>\n#include <map>\n", "int main() { std::cout << 5 << '\\n'; }");
    add(
        "AC-own-map",
        &format!(
            "#include <iostream>\nusing namespace std;\nint map[5];\nint first() {{ return map[0]; }}\n{five}"
        ),
    );
    add("CE-missing", &format!("#include <iostream>\nstd::map<int, int> m;\n{five}"));
    add(
        "CE-commented",
        &format!("#include <iostream>\n// \\\n#include <map>\nstd::map<int, int> m;\n{five}"),
    );
    add(
        "RE-macro",
        &format!(
            "#define _GLIBCXX_DEBUG\n{start}int main() {{ std::map<int, int> m; *m.end(); std::cout << \"5\\n\"; }}"
        ),
    );
    add("AC-local", &format!("{start}#include \"bits/stl_tree.h\"\n{five}"))
        .write("class/AC-local/bits/stl_tree.h", "#pragma once\n");
    add("CE-second-file", &format!("{start}#include \"other.h\"\nint n = size();\n{five}"))
        .write("class/CE-second-file/other.h", "int size();")
        .write(
            "class/CE-second-file/other.cpp",
            "#include <iostream>\nint size() { return std::map<int, int>().size(); }",
        );
    assert!(assert_same(&folder) >= 6);
}

#[test]
#[ignore = "needs Java and a sandbox"]
fn a_running_javac() {
    let folder = Folder::with_sum();
    let main = |value: &str| {
        format!(
            "public class Main {{ public static void main(String[] a) {{ System.out.println({value}); }} }}\n"
        )
    };
    let helper = |value: u8| format!("class Helper {{ static final int VALUE = {value}; }}\n");
    folder
        .write("class/AC-1/Main.java", main("Helper.VALUE"))
        .write("class/AC-1/Helper.java", helper(5))
        .write("class/AC-package/lab/Main.java", format!("package lab;\n{}", main("5")))
        .write("class/CE-borrows/Main.java", main("Helper.VALUE + 0"))
        .write(
            "class/CE-deep/Main.java",
            main(&format!("{}5{}", "(".repeat(9000), ")".repeat(9000))),
        )
        .write("class/WA-clash/Main.java", main("Helper.VALUE") + &helper(6));
    assert!(assert_same(&folder) >= 3);
}

#[test]
#[ignore = "needs Go, Python and a sandbox"]
fn go_and_python() {
    let folder = Folder::with_sum();
    let go = |name: &str, imports: &str, body: &str| {
        folder.write(
            format!("class/{name}/sum.go"),
            format!("package main\nimport ({imports})\nfunc main() {{ {body} }}\n"),
        )
    };
    go("AC-usual", r#""fmt"; "sort""#, "sort.Ints(nil); fmt.Println(5)");
    go("AC-rare", r#""fmt"; "path""#, r#"fmt.Println(path.Base("a/5"))"#);
    go("CE-unused", r#""fmt"; "sort""#, "fmt.Println(5)");
    go("CE-internal", r#""fmt"; _ "internal/bytealg""#, "fmt.Println(5)");
    folder
        .write("class/AC-python/sum.py", "print(5)")
        .write("class/AC-warned/sum.py", "a = 5\nprint(a if a is not 4 else 0)")
        .write("class/CE-python/sum.py", "print(5)\nreturn")
        .write("class/CE-nested/sum.py", format!("print(5)\nx = {}1", "lambda:".repeat(1100)));
    // The two that do not compile have each language's own first program built, too.
    assert_eq!(assert_same(&folder), 4);
}
