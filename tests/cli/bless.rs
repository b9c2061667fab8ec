use crate::support::{Folder, SUM_SH};

fn suite() -> Folder {
    let folder = Folder::new();
    folder.write("grader.toml", "[problems.sum]\nreference = 'ref.sh'").write("ref.sh", SUM_SH);
    folder
        .write("cases/sum/new.in", "1 1\n")
        .write("cases/sum/stale.in", "2 3\n")
        .write("cases/sum/stale.ans", "6\n");
    folder
}

#[test]
fn a_failed_run_damages_nothing() {
    let folder = suite();
    for (command, cause) in [
        ("sh -c 'echo 9; exit 1'", "exit status 1"),
        ("yes", "printed more"),
        ("sh -c 'echo 9; sleep 20'", "wall clock"),
    ] {
        folder
            .grader(&format!("bless --overwrite --time 100ms --output-limit 1MiB -- {command}"))
            .exits(2)
            .says(cause);
        assert_eq!(std::fs::read_dir(folder.path("cases/sum")).unwrap().count(), 3);
        assert_eq!(folder.read("cases/sum/stale.ans"), "6\n");
    }
}

#[test]
fn long_and_empty_outputs_are_written_whole() {
    let folder = Folder::new();
    let start = "same\n".repeat(100_000);
    let long = format!("{start}{}", "new\n".repeat(200_000));
    folder.case("p/long", &long, start + "old\n").write("cases/p/empty.in", "");
    folder.grader("bless --overwrite -- cat").exits(0);
    assert!(folder.read("cases/p/long.out") == long);
    assert_eq!(folder.read("cases/p/empty.out"), "");
}
