use crate::support::{Folder, Ran, SUM_SH};

#[test]
fn a_job_summary_is_added_to_and_output_cannot_close_its_fence() {
    let folder = Folder::with_sum();
    folder.write("summary", "earlier\n").write("a.sh", "echo '```<b>'");
    let mut command = folder.command("run --markdown summary -- sh a.sh");
    Ran::of(command.env("GITHUB_STEP_SUMMARY", "summary")).exits(1);
    let page = folder.read("summary");
    assert!(page.starts_with("earlier\n") && page.contains("````text\n"), "{page}");
}

#[test]
fn the_only_workflow_commands_are_our_annotations() {
    let folder = Folder::with_sum();
    folder.case("sum/secret/x", "", "1\n");
    folder.write("a.sh", "printf 'a\\n::warning::b\\n##[error]c\\n' >&2; exit 1");
    let mut command = folder.command("run --redact --junit - -- sh a.sh");
    let ran = Ran::of(command.env("GITHUB_ACTIONS", "true").env_remove("GITHUB_WORKSPACE"));
    let ran = ran.says("::error file=cases/sum/1.out,").never_says("##[").never_says("secret/x");
    assert_eq!(ran.all().lines().filter(|line| line.trim().starts_with("::")).count(), 2);
    assert!(roxmltree::Document::parse(&ran.stdout).is_ok());
}

#[test]
fn an_annotation_is_on_the_file_that_differs() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/1.err", "old\n").write("a.sh", format!("echo new >&2\n{SUM_SH}"));
    let mut command = folder.command("run -- sh a.sh");
    Ran::of(command.env("GITHUB_ACTIONS", "true").env_remove("GITHUB_WORKSPACE"))
        .says("::error file=cases/sum/1.err,");
}

#[test]
fn gradescope_gets_the_score_and_no_hidden_name() {
    let folder = Folder::with_sum();
    folder.case("sum/secret/tricky", "1 1\n", "3\n").write("a.sh", SUM_SH);
    let report = folder.grader("run -q --gradescope - -- sh a.sh").exits(1).json();
    assert_eq!((&report["score"], &report["tests"][0]["score"]), (&50.0.into(), &50.0.into()));
    assert!(!report.to_string().contains("tricky"));
}

#[test]
fn gradescope_gets_no_score_for_an_unclear_submission() {
    let folder = Folder::with_sum();
    folder.write("class/ann.zip", "corrupt");
    let report = folder.grader("grade class --sandbox off --gradescope -").json();
    assert!(!report.to_string().contains("\"score\""), "{report}");
}

#[test]
fn gradescope_takes_one_student_and_shows_a_compile_error_once() {
    let folder = Folder::with_sum();
    folder.case("sum/2", "1 1\n", "2\n");
    folder.write("class/ann/sum.c", "broken").write("class/bob/sum.c", "broken");
    folder
        .grader("grade class --sandbox off --gradescope g.json")
        .exits(2)
        .says("report --student");
    folder.grader("grade class --sandbox off --json r.json").exits(0);
    let report = folder.grader("report r.json --student ann --gradescope -").exits(0).json();
    assert_eq!(report["score"], 0.0);
    assert_eq!(report.to_string().matches("compiler:").count(), 1);
}
