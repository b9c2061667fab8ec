//! A full disk, a read-only folder and a closed pipe.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::support::{Folder, GRADER, Ran, SUM_C, SUM_SH};

const CONFIG: &str = "[problems.sum]\nreference = 'sum.sh'\ngenerator = 'gen.sh'\n\
    generate = [{ name = 'made', args = '4' }]\n";

/// Each command that writes, with a file that it makes or changes in [`suite`].
const WRITERS: &[(&str, &str)] = &[
    ("run --json old.json --html new.html --sandbox off", "old.json"),
    ("report saved.json --csv old.csv", "old.csv"),
    ("report saved.json --out new", "new/results.json"),
    ("grade class --no-check --out out --gradebook book.csv --sandbox off", "out/gradebook.csv"),
    ("bless wrong.sh --overwrite --sandbox off", "cases/sum/1.out"),
    ("generate --sandbox off", "cases/sum/made.out"),
    ("stress wrong.sh --save found --shrink-runs 20 --sandbox off", "cases/sum/found.out"),
    ("check --fix --sandbox off", "cases/sum/2.in"),
    ("export kit", "kit/grader.toml"),
    ("init demo", "demo/grader.toml"),
];

/// Puts the suite in the folder `s`, so that the temporary files and the cache can be elsewhere.
fn suite() -> Folder {
    let folder = Folder::new();
    for (name, content) in [
        ("grader.toml", CONFIG),
        ("cases/sum/1.in", "2 3\n"),
        ("cases/sum/1.out", "5\n"),
        ("cases/sum/2.in", "\u{feff}0 0\n"),
        ("cases/sum/2.out", "0\n"),
        ("sum.sh", "tr -cd '0-9 \\n' | { read a b; echo $((a + b)); }\n"),
        ("gen.sh", "echo $1 $2\n"),
        ("wrong.sh", "echo 0\n"),
        ("class/ann.sh", "echo 0\n"),
        ("book.csv", "id,Quiz (10 pts)\nann,\n"),
        ("old.json", "{}"),
        ("old.csv", "old"),
    ] {
        folder.write(format!("s/{name}"), content);
    }
    let first = "cd s && grader grade class --no-check --sandbox off --out out --json saved.json";
    folder.shell(first).exits(0);
    folder.write("s/class/ann.sh", "echo 5\n");
    fs::remove_dir_all(folder.path("s/.grader")).unwrap();
    // A cache beside the config would fail to be written before the file under test does.
    std::os::unix::fs::symlink(folder.path(".tmp"), folder.path("s/.grader")).unwrap();
    folder
}

fn contents(folder: &Folder, name: &str) -> BTreeMap<PathBuf, String> {
    let root = folder.path(name);
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let read = |path: PathBuf| {
        (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(path).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(|file| read(file.into_path())).collect()
}

/// Runs a script whose mounts nobody else sees. In it, `disk FOLDER OPTIONS` mounts a small disk,
/// and `fill FOLDER` uses its room up.
fn with_own_mounts(folder: &Folder, script: &str) -> Ran {
    let tools = r#"set -e
        grader() { "$0" "$@"; }
        disk() { mkdir -p "$1"; mount -t tmpfs -o "$2" none "$1"; }
        fill() { head -c 8M /dev/zero > "$1/filler" 2> /dev/null || :; }
    "#;
    let script = format!("{tools}{script}");
    Ran::of(folder.command_of("unshare").args(["-rm", "sh", "-c", &script, GRADER]))
}

#[test]
fn a_closed_pipe_is_no_error_and_stops_no_file_from_being_written() {
    for (command, written) in WRITERS {
        let (usual, folder) = (suite(), suite());
        let status = usual.shell(&format!("cd s; grader {command}")).status;
        assert!(matches!(status, Some(0 | 1)), "{command}");
        let (path, before) = (folder.path("s").join(written), contents(&folder, "s"));
        let (_, closed) = std::io::pipe().unwrap();
        let mut grader = folder.command(command);
        grader.current_dir(folder.path("s")).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(grader.status().unwrap().code(), status, "{command}");
        assert_ne!(Some(&fs::read_to_string(path).unwrap()), before.get(&PathBuf::from(written)));
    }
}

#[test]
fn a_report_to_a_closed_pipe_is_no_error_by_any_name() {
    let folder = suite();
    for command in
        ["report s/saved.json --json -", "report s/saved.json --json /dev/fd/1", "--help"]
    {
        let (_, closed) = std::io::pipe().unwrap();
        Ran::of(folder.command(command).stdout(closed)).exits(0).never_says("error");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error_after_the_files_are_written() {
    for (command, written) in WRITERS {
        let folder = suite();
        let before = contents(&folder, "s").remove(&PathBuf::from(written));
        let mut grader = folder.command(command);
        let full = File::options().write(true).open("/dev/full").unwrap();
        let ran = Ran::of(grader.current_dir(folder.path("s")).stdout(full));
        ran.exits(2).says("cannot write to standard output: No space left");
        assert_ne!(Some(folder.read(&format!("s/{written}"))), before, "{command}");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces, and unshare"]
fn a_full_or_read_only_folder_is_an_error_that_changes_no_file() {
    let folder = suite();
    let before = contents(&folder, "s");
    for (trouble, cause) in
        [("fill d", "No space left"), ("mount -o bind,ro d/s d/s", "Read-only file system")]
    {
        for (command, _) in WRITERS {
            let script = format!(
                "disk d size=1m; cp -R s d; {trouble}
                status=0; (cd d/s; grader {command}) || status=$?
                rm -rf after; cp -R d/s after; exit $status"
            );
            with_own_mounts(&folder, &script).exits(2).says(cause);
            let after = contents(&folder, "after");
            let changed = |name: &&PathBuf| before.get(*name) != after.get(*name);
            let changed: Vec<_> = before.keys().chain(after.keys()).filter(changed).collect();
            // An empty file, such as the lock, needs no room.
            let is_harmless = |name: &&PathBuf| {
                !before.contains_key(*name)
                    && after[*name].is_empty()
                    && name.ends_with(".grader-lock")
            };
            assert!(changed.iter().all(is_harmless), "{command} changed {changed:?}");
        }
    }
}

/// Correct programs that need disk space to build, to run, and to write their answer to a file.
fn class_that_needs_room() -> Folder {
    let folder = Folder::with_sum();
    let hoard = "head -c 200000 /dev/zero > hoard || { rm hoard; exit 1; }\n";
    folder.write("grader.toml", "").write("class/built.c", SUM_C);
    folder.write("class/hoarder.sh", format!("{hoard}{SUM_SH}"));
    folder.write("class/careless.sh", "echo 5 > kept; cat kept\n");
    folder
}

#[test]
#[ignore = "needs Linux with user namespaces, and unshare"]
fn a_full_disk_is_never_a_students_failure_and_is_not_remembered() {
    let grade = "grader grade class --sandbox off --json -";
    for place in [".tmp", ".grader"] {
        // First no space, then enough for a source file but not for the compiled program.
        for (options, spare) in [("size=1m", 0), ("size=1m", 8), ("size=99m,nr_inodes=8", 0)] {
            let folder = class_that_needs_room();
            let fill = if options == "size=1m" { "fill" } else { ":" };
            let script = format!(
                "disk {place} {options}; : > {place}/.gitignore; head -c {spare}K /dev/zero > {place}/spare
                {fill} {place}; rm {place}/spare; {grade} > during.json || :
                mount -o remount,size=200m,nr_inodes=9999 {place}; {grade}"
            );
            let after = with_own_mounts(&folder, &script).exits(0);
            after.grades("built", "AC").grades("hoarder", "AC").grades("careless", "AC");
            let during: serde_json::Value =
                serde_json::from_str(&folder.read("during.json")).unwrap();
            let verdicts: Vec<_> = during["submissions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["problems"][0]["verdict"].as_str().unwrap())
                .collect();
            assert!(
                verdicts.iter().all(|verdict| matches!(*verdict, "AC" | "ERROR")),
                "{place} {options} {spare}: {during}"
            );
            assert!(verdicts.contains(&"ERROR"), "{place} {options} {spare}");
            assert!(during.to_string().contains(place), "{during}");
        }
    }
}

#[test]
#[ignore = "needs Linux with user namespaces, and unshare"]
fn an_output_file_that_a_full_disk_cut_short_is_neither_judged_nor_blessed() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "defaults.output_file = 'answer'");
    folder.write("sum.sh", "echo 5 > answer; exit 0\n").write("cases/sum/2.in", "4 1\n");
    let on_a_full_disk = |command| {
        let script = format!("disk .tmp size=1m; fill .tmp; grader {command} --sandbox off");
        with_own_mounts(&folder, &script).exits(2).says("set TMPDIR to another folder")
    };
    on_a_full_disk("bless sum.sh");
    assert!(!folder.path("cases/sum/2.out").exists());
    folder.write("cases/sum/2.out", "5\n");
    on_a_full_disk("run sum.sh --json -").gives("ERROR ERROR");
    folder.write("sum.c", SUM_C);
    on_a_full_disk("run sum.c");
    folder.zip("class.zip", &[("ann.sh", SUM_SH)]);
    let script = "disk .tmp size=1m; fill .tmp; grader grade class.zip --sandbox off";
    with_own_mounts(&folder, script).exits(2).says("make room in TMPDIR");
}

#[test]
#[ignore = "needs Linux with user namespaces, and unshare"]
fn a_read_only_cache_is_passed_over_and_a_read_only_tmpdir_is_named() {
    let folder = class_that_needs_room();
    let grade = "grader grade class --sandbox off --json -";
    with_own_mounts(&folder, &format!("disk .grader ro; {grade}")).exits(0).grades("built", "AC");
    with_own_mounts(&folder, &format!("disk .tmp ro; {grade}")).exits(2).says("set TMPDIR");
}

#[test]
#[ignore = "needs Linux with user namespaces, and unshare"]
fn a_disk_that_states_no_size_is_not_taken_for_a_full_one() {
    let folder = Folder::with_sum();
    folder.write("class/ann.c", "int main(").write("class/bo.sh", "echo 0\n");
    let script = "disk .tmp size=0,nr_inodes=0; grader grade class --sandbox off --json -";
    with_own_mounts(&folder, script).exits(0).grades("ann", "CE").grades("bo", "WA");
}
