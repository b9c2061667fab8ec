//! The cache keeps to its size.

use std::process::Stdio;

use crate::support::{Folder, Ran, eventually};

/// A right program of 300 KiB.
fn add(folder: &Folder, name: &str) {
    folder.write(format!("{name}/sum.sh"), format!("echo 5\n#{}\n", name.repeat(300 << 10)));
}

fn is_cached(folder: &Folder, name: &str) -> bool {
    let ran = Ran::of(
        folder.command(&format!("run {name}/sum.sh --sandbox off")).env("GRADER_LOG", "debug"),
    );
    ran.exits(0).all().contains("sum.sh: reused")
}

#[test]
fn what_was_used_longest_ago_goes_first() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "build.cache_size = '800KiB'");
    ["a", "b", "c"].iter().for_each(|name| add(&folder, name));
    assert_eq!(
        ["a", "b", "a", "c", "a", "c", "b"].map(|name| is_cached(&folder, name)),
        [false, false, true, false, true, true, false]
    );
    folder.grader("cache info").exits(0).says("may hold 800 KiB").says("builds   2");
    folder.grader("cache clean").exits(0).says("Removed 6");
    folder.grader("cache info").says("holds 0 bytes");
}

#[test]
fn nothing_is_removed_while_another_grader_runs() {
    let folder = Folder::with_sum();
    let (started, go) = (folder.path("started"), folder.path("go"));
    let waits = format!(
        "touch '{}'; for i in $(seq 600); do [ -e '{}' ] || sleep 0.1; done; cat \"$(dirname \"$0\")/sum.sh\" >/dev/null && echo 5",
        started.display(),
        go.display()
    );
    folder.write("grader.toml", "build.cache_size = '1KiB'").write("slow/sum.sh", waits);
    let mut first = folder
        .command("run slow/sum.sh --sandbox off --time 60")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the first program starts", || started.exists());
    add(&folder, "a");
    assert!(!is_cached(&folder, "a") && is_cached(&folder, "a"));
    folder.grader("cache clean").exits(2).says("another grader is using");
    folder.write("go", "");
    assert!(first.wait().unwrap().success());
    folder.grader("cache info").says("holds 0 bytes");
}
