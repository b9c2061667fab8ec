//! `grader export`: a practice kit that works by itself and gives nothing away.

use std::fs;
use std::os::unix::fs::symlink;

use walkdir::WalkDir;

use crate::support::{Folder, SUM_SH};

/// Exports, and moves the kit away from a suite that is then gone.
fn exported(suite: Folder, flags: &str) -> Folder {
    let elsewhere = Folder::new();
    suite.grader(&format!("export {} {flags}", elsewhere.path("").display())).exits(0);
    elsewhere
}

/// The name and content of all that a kit holds.
fn everything_in(kit: &Folder) -> String {
    let describe = |entry: walkdir::DirEntry| {
        assert!(!entry.path_is_symlink(), "{}", entry.path().display());
        let name = entry.path().strip_prefix(kit.path("")).unwrap().display();
        format!("{name}\n{}\n", fs::read_to_string(entry.path()).unwrap_or_default())
    };
    WalkDir::new(kit.path("")).into_iter().map(Result::unwrap).map(describe).collect()
}

#[test]
fn holds_the_visible_cases_and_nothing_secret() {
    let suite = Folder::new();
    suite.write(
        "grader.toml",
        "# TELLTALE\n[defaults]\ncompare = 'tokens'\n\
         [problems.sum]\nnumber = 7\ntitle = 'Adding'\nfiles = ['q1.*']\n\
         reference = 'TELLTALE.sh'\ngenerator = 'TELLTALE.sh'\nvalidator = 'TELLTALE.sh'\nsolutions = 'known'\n\
         [[problems.sum.generate]]\nname = 'sample/made'\nargs = ['TELLTALE']\n\
         [problems.sum.groups]\nTELLTALE = { hidden = true, points = 60 }\n\
         sample = { points = 10, scoring = 'all' }\n'secret/open' = { hidden = false, points = 5 }\n",
    );
    suite.write("TELLTALE.sh", SUM_SH).write("known/accepted/TELLTALE.sh", SUM_SH);
    suite.write("cases/sum/.generated.toml", "# TELLTALE").write("cases/sum/notes.md", "TELLTALE");
    suite
        .case("sum/sample/1", "2 3\n", " 5")
        .write("cases/sum/sample/1.toml", "time = 3 # TELLTALE");
    suite.case("sum/sample/2", "1 1\n", "3\n").case("sum/secret/open/1", "1 2\n", "3\n");
    suite.case("sum/TELLTALE/1", "0 0\n", "0\n").case("sum/secret/1", "TELLTALE", "TELLTALE");
    suite.case("TELLTALE/secret/1", "", "");
    suite.grader("export kit").exits(0).says("TELLTALE has no visible case").says("3 hidden cases");

    let kit = exported(suite, "");
    let content = everything_in(&kit);
    assert!(!content.contains("TELLTALE"), "{content}");
    assert!(kit.read("cases/.gitattributes").contains("* -text"));
    kit.write("mine/q1.sh", SUM_SH).write("mine/other.sh", "exit 1");
    let json = kit.judged("run mine -p 7").gives("AC WA AC").json();
    assert_eq!(json["problems"][0]["title"], "Adding");
    assert_eq!(json["submissions"][0]["score"], 5.0);
    assert_eq!(json["submissions"][0]["max_score"], 15.0);
}

#[test]
fn keeps_all_that_goes_with_a_case() {
    let suite = Folder::new();
    suite.write("cases/tool/1.out", "hello there\n").write("cases/tool/1.err", "oops\n");
    suite.write("cases/tool/1.toml", "args = ['there']\nenv = { WORD = 'copy' }\nexit = 3");
    suite.write("shared.txt", "hello").write("cases/tool/1.expected/copy", "hello");
    fs::create_dir(suite.path("cases/tool/1.files")).unwrap();
    symlink(suite.path("shared.txt"), suite.path("cases/tool/1.files/given")).unwrap();
    let kit = exported(suite, "");
    assert!(everything_in(&kit).contains("cases/tool/1.files/given\nhello"));
    let tool = "echo $(cat given) $1; cp given $WORD; echo oops >&2; exit 3";
    kit.write("tool.sh", tool).judged("run tool.sh").gives("AC");
    kit.write("tool.sh", tool.replace("oops", "")).judged("run tool.sh").gives("WA");
    kit.write("tool.sh", tool.replace("$WORD", "other")).judged("run tool.sh").gives("WA");
}

#[test]
fn brings_the_checker_with_its_headers_and_says_so() {
    let suite = Folder::with_sum();
    suite.write(
        "grader.toml",
        "[defaults]\nchecker = { program = 'tools/any.c', protocol = 'simple' }",
    );
    suite.write("tools/any.c", "#include \"yes.h\"\nint main(void) { return YES; }\n");
    suite.write("tools/yes.h", "#define YES 0\n").write("tools/unrelated.c", "int main(void) {}");
    suite.case("sum/2", "1 1\n", "2\n").write("cases/sum/2.toml", "compare = 'exact'");
    suite.grader("export kit").exits(0).says("nothing secret is in tools/any.c and tools/yes.h");
    let kit = exported(suite, "");
    assert!(!everything_in(&kit).contains("unrelated"));
    kit.write("sum.sh", "echo 0").judged("run sum.sh").gives("AC WA");
}

#[test]
fn refuses_a_checker_that_is_built_with_the_reference() {
    let suite = Folder::with_sum();
    suite.write(
        "grader.toml",
        "[problems.sum]\nreference = 'sum.c'\nchecker = { program = 'any.c', protocol = 'simple' }",
    );
    suite.write("any.c", "#include \"answer.h\"\n").write("sum.c", "int main(void) {}");
    symlink("sum.c", suite.path("answer.h")).unwrap();
    suite.grader("export kit").exits(2).says("is built with answer.h, which is a reference");
    assert!(!suite.path("kit").exists());
}

#[test]
fn brings_languages_and_what_they_read_unless_that_is_secret() {
    let suite = Folder::with_sum();
    suite.write("lib/driver.sh", "read a b; . \"$1\"\n").write(
        "grader.toml",
        "[sandbox]\nread = ['lib']\n[problems.sum]\nreference = 'answer.body'\n\
         [languages.body]\nextensions = ['body']\nrun = 'sh {config_dir}/lib/driver.sh {dir}/sum.body'\n",
    );
    suite.write("answer.body", "echo $((a + b))\n");
    symlink("../answer.body", suite.path("lib/link")).unwrap();
    suite.grader("export kit").exits(2).says("lib/link is a reference");
    fs::remove_file(suite.path("lib/link")).unwrap();
    exported(suite, "").write("sum.body", "echo $((a + b))\n").judged("run sum.body").gives("AC");
}

#[test]
fn turns_a_package_into_plain_cases() {
    let package = |yaml: &str| {
        let suite = Folder::new();
        suite.write("sum/problem.yaml", yaml).write("sum/.timelimit", "1.5");
        suite.write("sum/data/sample/1.in", "2 3\n").write("sum/data/sample/1.ans", "Five 5.0\n");
        suite.write("sum/data/secret/TELLTALE.in", "").write("sum/data/secret/TELLTALE.ans", "");
        suite.write("sum/submissions/accepted/TELLTALE.sh", "");
        suite.write(
            "sum/output_validators/ask.sh",
            "cat $1; read got; [ $got = $4 ] && exit 42; exit 43",
        );
        suite
    };
    for (yaml, right, wrong) in [
        ("validator_flags: float_tolerance 0.1", "echo five  5.01", "echo five 6"),
        ("validator_flags: space_change_sensitive", "echo five 5.0", "echo 'five  5.0'"),
        ("validation: custom interactive\nvalidator_flags: 5", SUM_SH, "read a; echo 6"),
    ] {
        let kit = exported(package(yaml), "--cases sum");
        assert!(!everything_in(&kit).contains("TELLTALE"));
        assert!(kit.read("grader.toml").contains("time = \"1.5s\""));
        kit.write("sum.sh", right).judged("run sum.sh").gives("AC");
        kit.write("sum.sh", wrong).judged("run sum.sh").gives("WA");
    }
    let suite = package("validator_flags: space_change_sensitive float_tolerance 0.1");
    suite.grader("export new/kit --cases sum").exits(2).says("cannot say how the case sample/1");
    assert!(!suite.path("new").exists());
}

#[test]
fn a_built_in_reference_stays() {
    let suite = Folder::new();
    suite.grader("init").exits(0);
    exported(suite, "").grader("run").exits(0).says("minions").says("1 / 1");
}

#[test]
fn writes_only_into_a_new_place_and_only_if_there_is_something_to_give() {
    let suite = Folder::with_sum();
    suite.write("old/mine.txt", "mine");
    suite.grader("export old").exits(2).says("old is not empty");
    suite.grader("export old/mine.txt").exits(2).says("give a new or empty folder");
    assert_eq!(fs::read_dir(suite.path("old")).unwrap().count(), 1);
    assert_eq!(suite.read("old/mine.txt"), "mine");
    suite.grader("export cases/kit").exits(2).says("holds the suite's cases");
    suite.grader("export absent/../cases/kit").exits(2).says("does not exist");
    suite.case("exam/secret/1", "", "");
    suite.grader("export kit -p exam").exits(2).says("every case is hidden");
    assert!(!suite.path("kit").exists() && !suite.path("cases/kit").exists());
}

#[test]
fn refuses_a_link_from_a_visible_case_to_a_secret() {
    for (link, target, secret) in [
        ("sample/1.files", "../secret", "part of a hidden case"),
        ("sample/1.err", "../secret/1.out", "part of a hidden case"),
        ("sample/1.expected/x", "../../../../sum.sh", "a reference"),
        ("open", "secret", "part of a hidden case"),
    ] {
        let suite = Folder::new();
        suite.write("grader.toml", "[problems.sum]\nreference = 'sum.sh'").write("sum.sh", SUM_SH);
        suite.case("sum/sample/1", "2 3\n", "5\n").case("sum/secret/1", "1 1\n", "2\n");
        let link = suite.path("cases/sum").join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(target, link).unwrap();
        suite.grader("export kit").exits(2).says(&format!("which is {secret}; replace the link"));
        assert!(!suite.path("kit").exists());
    }
}

#[test]
fn a_hidden_case_may_share_with_a_visible_one() {
    let suite = Folder::new();
    suite.case("sum/sample/1", "2 3\n", "5\n").case("sum/secret/copy", "2 3\n", "5\n");
    suite.write("common/table", "shared");
    for (link, target) in [
        ("secret/1.in", "../sample/1.in"),
        ("secret/1.out", "../sample/1.out"),
        ("secret/samples", "../sample"),
        ("secret/1.files", "../../../common"),
        ("sample/1.files", "../../../common"),
    ] {
        symlink(target, suite.path("cases/sum").join(link)).unwrap();
    }
    let kit = exported(suite, "");
    assert_eq!(kit.read("cases/sum/sample/1.in"), "2 3\n");
    assert_eq!(kit.read("cases/sum/sample/1.files/table"), "shared");
}

#[test]
fn a_config_that_is_not_read_still_hides_its_groups() {
    let suite = Folder::with_sum();
    suite.case("sum/private/1", "1 1\n", "2\n");
    suite.write("grader.toml", "[problems.sum.groups.private]\nhidden = true");
    for cases in ["cases", "cases/sum", "cases/sum/private"] {
        let ran = suite.grader(&format!("export kit --cases {cases}"));
        ran.exits(2).says("grader.toml hides cases/sum/private/1.in");
    }
    suite.grader("export kit --cases cases --case 1").exits(0).says("grader.toml is not read");
    suite.grader("export other --cases cases --config grader.toml").exits(0).says("1 hidden case");
}

#[test]
fn leaves_hidden_files_out_of_a_readable_folder_unless_they_are_named() {
    let suite = Folder::with_sum();
    suite.write("grader.toml", "format = 1\n[sandbox]\nread = ['lib', 'lib/.needed']");
    suite.write("lib/a.h", "header").write("lib/.needed", "needed");
    suite.write("lib/.env", "TELLTALE").write("lib/deep/.git/config", "TELLTALE");
    suite.grader("export kit").exits(0).says("backup files: lib/.env and lib/deep/.git;");
    let kit = exported(suite, "");
    assert!(!everything_in(&kit).contains("TELLTALE"));
    assert_eq!([kit.read("lib/a.h"), kit.read("lib/.needed")], ["header", "needed"]);
    assert!(kit.read("grader.toml").contains("format = 1"));
}
