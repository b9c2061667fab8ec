//! Each later language, in the sandbox: right, wrong, not compiling, crashing and out of memory.

use crate::support::Folder;

const VERDICTS: [&str; 5] = ["AC", "WA", "CE", "RE", "MLE"];

/// `right` has `a + b` in it. The other two take the place of that, to crash and to fill the memory.
fn assert_verdicts(config: &str, file: &str, right: &str, [crash, flood]: [&str; 2]) {
    let folder = Folder::with_sum();
    let sum = ["a + b", "(+ a b)"].into_iter().find(|sum| right.contains(sum)).unwrap();
    let changes = [sum, &sum.replace('+', "-"), ") (\"", crash, flood];
    for (verdict, change) in VERDICTS.iter().zip(changes) {
        folder.write(format!("class/{verdict}/{file}"), right.replace(sum, change));
    }
    let ran = folder
        .write("grader.toml", config)
        .judged("grade class -v --sandbox full --time 5s --memory 64MiB");
    VERDICTS.iter().fold(ran, |ran, verdict| ran.grades(verdict, verdict));
}

#[test]
#[ignore = "needs Mono"]
fn csharp() {
    let right = "using System; using System.Linq;\nclass Sum { static void Main() { var words = Console.ReadLine().Split(); \
        int a = int.Parse(words[0]), b = int.Parse(words[1]); Console.WriteLine(a + b); } }";
    assert_verdicts(
        "",
        "sum.cs",
        right,
        ["words[7]", "Enumerable.Range(0, 100000000).ToList().Count"],
    );
}

#[test]
#[ignore = "needs PyPy"]
fn pypy() {
    let right = "import sys\nassert sys.implementation.name == 'pypy'\na, b = map(int, input().split())\nprint(a + b)";
    assert_verdicts(
        "problems.sum.language = 'pypy'",
        "sum.py",
        right,
        ["a // 0", "len([a] * 50000000)"],
    );
}

#[test]
#[ignore = "needs PyPy"]
fn a_kattis_package_prefers_pypy_unless_the_config_names_python() {
    let folder = Folder::new();
    folder
        .write("cases/which/problem.yaml", "name: Which\n")
        .write("cases/which/data/secret/1.in", "\n")
        .write("cases/which/data/secret/1.ans", "pypy\n")
        .write("which.py", "import sys\nprint(sys.implementation.name)");
    folder.grader("run which.py").exits(0).says("ran under PyPy");
    folder
        .write("grader.toml", "problems.which.language = 'python'")
        .grader("run which.py")
        .exits(1)
        .says("cpython");
}

#[test]
#[ignore = "needs Ruby"]
fn ruby() {
    assert_verdicts(
        "",
        "sum.rb",
        "a, b = gets.split.map(&:to_i)\nputs(a + b)",
        ["a / 0", "Array.new(50_000_000, a).size"],
    );
}

#[test]
#[ignore = "needs Haskell, which CI does not install"]
fn rare_haskell() {
    let right =
        "main = do\n  [a, b] <- map read . words <$> getLine :: IO [Int]\n  print (a + b)\n";
    assert_verdicts(
        "",
        "sum.hs",
        right,
        ["a `div` (b - b)", "let l = [a .. 50000000] in sum (reverse l) + length l"],
    );
}

#[test]
#[ignore = "needs Kotlin, which CI does not install"]
fn rare_kotlin() {
    let right = "fun main() { val (a, b) = readLine()!!.trim().split(\" \").map { it.toInt() }; println(a + b) }";
    assert_verdicts("", "sum.kt", right, ["listOf(a)[b]", "LongArray(50000000).size"]);
}

#[test]
#[ignore = "needs OCaml, which CI does not install"]
fn rare_ocaml() {
    let right = "let () = Scanf.scanf \"%d %d\" (fun a b -> Printf.printf \"%d\\n\" (a + b))";
    assert_verdicts(
        "",
        "my-sum.ml",
        right,
        ["a / (b - b)", "Array.length (Array.make 50000000 (a * b))"],
    );
}

#[test]
#[ignore = "needs R, which CI does not install"]
fn rare_r() {
    let right =
        "v <- scan(file('stdin'), quiet = TRUE)\na <- v[1]\nb <- v[2]\ncat(a + b, '\\n', sep = '')";
    assert_verdicts("", "sum.R", right, ["stop('no')", "sum(runif(50000000))"]);
}

#[test]
#[ignore = "needs Racket, which CI does not install"]
fn rare_racket() {
    let right = "#lang racket\n(define a (read))\n(define b (read))\n(displayln (+ a b))";
    assert_verdicts("", "sum.rkt", right, ["(car a)", "(vector-ref (make-vector 50000000 a) b)"]);
}

#[test]
fn a_config_that_defines_such_a_language_whole_inherits_nothing() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "[languages.kotlin]\nextensions = ['kt']\nrun = 'sh {main}'");
    folder.write("sum.kt", "echo 5").judged("run sum.kt").gives("AC");
}

#[test]
fn a_solution_in_one_that_is_not_installed_is_not_checked() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "problems.sum.solutions = 'solutions'\nlanguages.haskell.compile = 'no-such-ghc {main}'")
        .write("solutions/accepted/sum.hs", "main = print 5")
        .write("solutions/accepted/sum.sh", "echo 5");
    folder.grader("check").exits(0).says("not checked: accepted/sum.hs");
}
