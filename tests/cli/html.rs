//! The HTML report as a file. `.ci/web` tests it in a browser.

use serde_json::Value;

use crate::support::{Folder, SUM_SH};

fn embedded_data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn saved_results_give_the_same_page() {
    let folder = Folder::with_sum();
    folder.write("class/right/sum.sh", SUM_SH).write("class/wrong/sum.sh", "echo 6\n");
    folder.grader("grade class --sandbox off --json results.json --html first.html").exits(0);
    folder.grader("report results.json --html again.html").exits(0);
    let page = folder.read("again.html");
    assert_eq!(embedded_data(&page)["students"][1]["id"], "wrong");
    assert!(page == folder.read("first.html"));
}

#[test]
fn users_text_cannot_leave_the_data() {
    let folder = Folder::with_sum();
    folder.write("class/<b>{{script}}/sum.sh", "echo '</script><!--<i>'\n");
    folder.write("class/right/sum.sh", SUM_SH);
    folder.grader("grade class --sandbox off --html page.html").exits(0);
    let page = folder.read("page.html");
    assert!(!page.contains("<b>") && !page.contains("<i>"));
    assert!(page.contains("default-src 'none'"));
    let data = embedded_data(&page);
    assert_eq!(data["students"][0]["id"], "<b>{{script}}");
    assert!(data["shared"].to_string().contains("</script><!--<i>"));
}

#[test]
fn a_failure_that_many_share_is_stored_once() {
    let folder = Folder::with_sum();
    for student in 1..=5 {
        folder.write(format!("class/student-{student}/sum.sh"), "echo 6; echo grum''ble >&2\n");
    }
    folder.grader("grade class --sandbox off --html page.html").exits(0);
    let page = folder.read("page.html");
    assert_eq!(page.matches("grumble").count(), 1);
    let data = embedded_data(&page);
    let cases = |student: usize| data["students"][student]["entries"][0]["cases"].as_array();
    assert_eq!(cases(0).unwrap(), cases(4).unwrap());
}

#[test]
fn a_redacted_page_holds_nothing_of_a_hidden_case() {
    let folder = Folder::with_sum();
    folder.case("sum/secret/tricky", "classified\n", "0\n").write("sum.sh", "cat\n");
    folder.write("grader.toml", "[problems.sum.groups.secret]\nhidden = true\n");
    folder.grader("run sum.sh --html staff.html").exits(1);
    folder.grader("run sum.sh --redact --html student.html").exits(1);
    let (staff, student) = (folder.read("staff.html"), folder.read("student.html"));
    for secret in ["classified", "tricky"] {
        assert!(staff.contains(secret) && !student.contains(secret), "{secret}");
    }
    assert!(student.contains("hidden case 1"));
}
