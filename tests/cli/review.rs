//! The server of `grader review`. The page itself is tested in `tests/browser`.

use crate::reviewing::Reviewing;
use crate::support::{Folder, SUM_SH, eventually};

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder.write("class/ann/sum.sh", SUM_SH).write("class/bob/sum.sh", "echo 1");
    folder
        .write("grader.toml", "[manual.style]\npoints = 10\n")
        .write("roster.csv", "id,Lab\nann,\nbob,\n");
    folder.grader("grade class --sandbox off --gradebook roster.csv --out out").exits(0);
    folder
}

fn start(folder: &Folder) -> Reviewing {
    Reviewing::start(&mut folder.command("review out"))
}

#[test]
fn only_requests_with_the_token_from_this_page_are_answered() {
    let folder = class();
    let review = start(&folder);
    let (host, token) = (format!("Host: {}", review.host), &review.token);
    assert!(
        review.host.starts_with("127.0.0.1:")
            && token.len() >= 32
            && *token != start(&folder).token
    );
    let edit = review.edit("ann", "style", "", "1");
    for (query, headers) in [
        ("", host.clone()),
        ("?token=", host.clone()),
        (&format!("?token={}", &token[1..]), host.clone()),
        (&format!("?token={token}"), "Host: grader.example".to_owned()),
        (&format!("?token={token}"), "Host: 127.0.0.1.example:80".to_owned()),
        (&format!("?token={token}"), format!("{host}\r\nOrigin: http://grader.example")),
        (&format!("?token={token}"), format!("{host}\r\nOrigin: http://127.0.0.1:1")),
        (&format!("?token={token}"), format!("{host}\r\nOrigin: null")),
    ] {
        for (start, body) in [("GET /", ""), ("GET /marks", ""), ("POST /marks", &edit)] {
            let (status, body) = review.send(&format!("{start}{query}"), &headers, body);
            assert!(
                status == 403 && !body.contains("ann"),
                "{start}{query} {headers}: {status} {body}"
            );
        }
    }
    assert!(!folder.path("out/adjustments.csv").exists());
    assert_eq!(review.request("GET", "/../results.json", "").0, 404);
    assert_eq!(review.request("POST", "/marks", "{").0, 400);
    assert_eq!(review.send(&format!("GET /?token={token}"), "Host: localhost:8000", "").0, 200);
}

#[test]
fn a_mark_reaches_every_file_without_a_rerun() {
    let folder = class();
    let review = start(&folder);
    assert_eq!(review.save("ann", "style", "7,5"), 200);
    assert_eq!(review.student("ann")["mark"]["score"], 107.5);
    eventually("the files have the mark", || folder.scores() == "ann=107.5 bob=");
    assert_eq!(review.save("bob", "style", "3"), 200);
    assert!(review.stop().contains("Filled 2 marks"));
    assert_eq!(folder.read("out/gradebook.csv"), "id,Lab\nann,107.5\nbob,3\n");
    assert_eq!(std::fs::read_dir(folder.path("out/history")).unwrap().count(), 1);
}

#[test]
fn rows_and_columns_that_were_typed_elsewhere_are_kept() {
    let folder = class();
    let review = start(&folder);
    let typed =
        b"ID;# marker;Comment\r\nbob;J\xFCrgen M\xFCller;\"Sch\xF6n; aber\r\nzu gro\xDF\"\r\n";
    folder.write("out/adjustments.csv", typed);
    assert_eq!(review.save("ann", "comment", "=1+1 \"ok\" ✓"), 200);
    assert_eq!(review.save("bob", "style", "2"), 200);
    assert_eq!(
        folder.read("out/adjustments.csv"),
        "\u{feff}ID;# marker;Comment;style\nbob;Jürgen Müller;\"Schön; aber\r\nzu groß\";2\nann;;\"'=1+1 \"\"ok\"\" ✓\";\n"
    );
    assert_eq!(review.student("ann")["mark"]["comments"][0], "=1+1 \"ok\" ✓");
    assert_eq!(std::fs::read(folder.path("out/history/1/adjustments.csv")).unwrap(), typed);
}

#[test]
fn a_bad_value_or_a_stale_edit_changes_nothing() {
    let folder = class();
    let review = start(&folder);
    let for_older_work = review.edit("bob", "style", "", "5");
    assert_eq!(review.save("ann", "style", "4"), 200);
    let saved = folder.read("out/adjustments.csv");
    folder.write("class/bob/sum.sh", SUM_SH).grader("grade --out out").exits(0);
    for (edit, status, words) in [
        (review.edit("ann", "style", "4", "11"), 422, "give 0 to 10"),
        (review.edit("ann", "add", "", "much"), 422, "not a number"),
        (review.edit("ann", "style", "", "5"), 409, "somebody else has saved “4”"),
        (review.edit("ann", "id", "", "bob"), 409, "reload"),
        (review.edit("nobody", "style", "", "5"), 409, "reload"),
        (for_older_work, 409, "reload"),
    ] {
        let answer = review.request("POST", "/marks", &edit);
        assert!(answer.0 == status && answer.1.contains(words), "{edit}: {answer:?}");
        assert_eq!(folder.read("out/adjustments.csv"), saved);
    }
    folder.write("out/adjustments.csv", "id,style\ntypo,1\n");
    let (status, body) = review.request("POST", "/marks", &review.edit("ann", "style", "", "1"));
    assert!(status == 500 && body.contains("adjustments.csv:2"), "{body}");
    assert_eq!(folder.read("out/adjustments.csv"), "id,style\ntypo,1\n");
}

#[test]
fn two_reviews_of_one_folder_lose_nothing() {
    let folder = class();
    std::thread::scope(|scope| {
        for (review, id) in [(start(&folder), "ann"), (start(&folder), "bob")] {
            scope.spawn(move || {
                for mark in 1..=10 {
                    let old = if mark == 1 { String::new() } else { (mark - 1).to_string() };
                    assert_eq!(
                        review
                            .request(
                                "POST",
                                "/marks",
                                &review.edit(id, "style", &old, &mark.to_string())
                            )
                            .0,
                        200
                    );
                }
                review.stop()
            });
        }
    });
    assert_eq!(folder.scores(), "ann=110 bob=10");
}

#[test]
fn what_cannot_be_reviewed_is_refused() {
    let folder = class();
    folder.grader("review class").exits(2).says("holds no results.json");
    folder.grader("review out/results.json").exits(2).says("is not a folder");
    let review = start(&folder);
    let port = review.host.rsplit(':').next().unwrap();
    folder.grader(&format!("review out --port {port}")).exits(2).says("give another --port");
}
