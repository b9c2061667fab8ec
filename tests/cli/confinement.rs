//! The sandbox's promises, at both levels, as root and as an ordinary user.
//!
//! Each attempt of `fixtures/misbehave.c` is also made with the sandbox off, where it must succeed.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};

use crate::support::{Folder, GRADER, Ran, each, eventually, processes_marked, unique_mark};

const ORDINARY_USER: u32 = 54_321;

/// A suite whose program is the fixture, with its own copy of the grader, for one user.
struct Arena {
    folder: Folder,
    user: Option<u32>,
    level: &'static str,
    landlock_abi: Option<u8>,
}

impl Arena {
    fn new(user: Option<u32>, level: &'static str, landlock_abi: Option<u8>) -> Self {
        let folder = Folder::new();
        folder
            .write("p.c", include_str!("../fixtures/misbehave.c"))
            .write("open/data", "data")
            .write("private/data", "data");
        folder.write(
            "grader.toml",
            "[sandbox]\nread = ['open']\nprocesses = 16\nscratch = '16MiB'\n",
        );
        // Copied by another process, since one that writes a file cannot safely run it.
        folder.shell(&format!("cp '{GRADER}' open/grader")).exits(0);
        Self { folder, user, level, landlock_abi }
    }

    fn as_user(&self, mut command: Command) -> Command {
        if let Some(user) = self.user {
            command
                .uid(user)
                .gid(user)
                .env("HOME", self.folder.path(".home"))
                .env("PATH", "/usr/bin:/bin");
        }
        command
    }

    fn command(&self, arguments: &str) -> Command {
        if let Some(user) = self.user {
            self.folder.shell(&format!("chown -R {user}:{user} .")).exits(0);
        }
        let mut command = self.as_user(self.folder.command_of(self.folder.path("open/grader")));
        command.args(shell_words::split(arguments).unwrap()).args([
            "--json",
            "-",
            "--sandbox",
            self.level,
        ]);
        command
            .env("COURSE_SECRET", "x")
            .envs(self.landlock_abi.map(|abi| ("GRADER_LANDLOCK_ABI", abi.to_string())));
        command
    }

    fn set(&self, attempts: &[String]) {
        let _ = fs::remove_dir_all(self.folder.path("cases/p"));
        for (index, attempt) in attempts.iter().enumerate() {
            let name = attempt.split(' ').next().unwrap();
            let input = attempt.replace('@', &format!("{}/", self.folder.path("").display()));
            self.folder.case(&format!("p/{index}-{name}"), input + "\n", "done\n");
        }
    }

    /// Makes the attempts in turn, with `@` for the arena's folder. A case passes if it succeeds.
    fn attempt(&self, attempts: &[impl ToString], flags: &str) -> Ran {
        self.set(&attempts.iter().map(ToString::to_string).collect::<Vec<_>>());
        let ran = Ran::of(&mut self.command(&format!("run p.c -j 1 {flags}")));
        assert_eq!(ran.json()["sandbox"], self.level);
        ran
    }

    /// Checks that each attempt fails in the sandbox, and succeeds with the sandbox off.
    fn refuses(&self, attempts: &[impl ToString]) {
        let ran = self.attempt(attempts, "");
        for case in ran.cases() {
            let is_refused = case["failure"]["cause"]
                .as_str()
                .is_some_and(|cause| cause.contains("\"stopped\""));
            let is_as_promised =
                if self.level == "off" { case["verdict"] == "AC" } else { is_refused };
            assert!(is_as_promised, "{}: {case:#}", self.describe());
        }
    }

    fn describe(&self) -> String {
        format!("level {}, user {:?}, Landlock ABI {:?}", self.level, self.user, self.landlock_abi)
    }
}

/// Ends a process that the test started, even if the test fails.
struct Bystander(Child);

impl Drop for Bystander {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn files_stay_out_of_reach(arena: &Arena) {
    arena.folder.case("other/1", "question", "answer");
    arena.folder.write("open/ref.sh", "echo answer");
    let config = arena.folder.read("grader.toml") + "[problems.other]\nreference = 'open/ref.sh'\n";
    arena
        .folder
        .write("grader.toml", config)
        .write("open/doomed", "x")
        .write("open/long", "x")
        .write("open/longer", "x");
    arena.refuses(&[
        "read_file @cases/other/1.out",
        "read_file @cases/p/0-read_file.out",
        "list_folder @cases",
        "read_file @grader.toml",
        "read_file @private/data",
        "read_file @open/ref.sh",
        "read_file @open/grader",
        "run_grader @open/grader",
        "read_parent_executable -",
        "list_folder @.grader",
        "list_folder @.tmp",
        "create_file @open/new",
        "create_file @private/new",
        "append_to_file @open/data",
        "remove_file @open/doomed",
        "truncate_file @open/long",
        "truncate_by_opening @open/longer",
        "change_mode @open/data",
        "change_times @open/data",
        "lock_file @open/data",
        "write_own_folder -",
        "write_input -",
        &format!("write_input -\n{}", "large".repeat(300_000)),
    ]);
}

fn the_outside_stays_out_of_reach(arena: &Arena) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _socket = UnixDatagram::bind(arena.folder.path("open/socket")).unwrap();
    let bystander =
        Bystander(arena.as_user(arena.folder.command_of("sleep")).arg("60").spawn().unwrap());
    let pid = bystander.0.id();
    arena.refuses(&[
        format!("connect_tcp {}", listener.local_addr().unwrap().port()),
        "send_to_unix_socket @open/socket".to_owned(),
        format!("signal_process {pid}"),
        format!("signal_through_file {pid}"),
        format!("limit_process {pid}"),
        format!("renice_process {pid}"),
        "hold_memory_file -".to_owned(),
        "hold_shared_segment -".to_owned(),
        "use_keyring -".to_owned(),
        "enter_user_namespace -".to_owned(),
    ]);
}

fn ordinary_work_is_allowed(arena: &Arena) {
    let large = format!("use_input_freely -\n{}", "large".repeat(300_000));
    arena
        .attempt(
            &[
                "read_file @open/data",
                "use_input_freely -",
                &large,
                "start_threads 8",
                "fill_scratch 4",
            ],
            "",
        )
        .gives("AC AC AC AC AC");
}

fn the_environment_is_clean(arena: &Arena) {
    arena.attempt(&["read_environment -"], "").gives("WA");
    arena.folder.shell("cc -o own p.c && COURSE_SECRET=x grader run -- ./own").exits(0);
}

fn nothing_is_left_for_later(arena: &Arena) {
    // Within one case the note is found, so the fixture does leave it.
    arena
        .folder
        .write("twice.sh", "[ -e note ] && exit 1; echo x > note; [ -e note ] && echo done");
    let mark = unique_mark();
    let attempts = [
        "find_note note",
        "find_note note",
        "make_awkward_tree -",
        "find_note d",
        &format!("leave_daemon {mark}"),
    ];
    let ran = arena.attempt(&attempts, "--time 10s");
    let verdicts = each(&ran.cases(), "verdict");
    assert_eq!(
        [0, 1, 3, 4].map(|case| &verdicts[case]),
        ["WA", "WA", "WA", "AC"],
        "{}",
        arena.describe()
    );
    Ran::of(&mut arena.command("run twice.sh -p p -j 1")).gives("AC AC AC AC AC");
    assert_eq!(processes_marked(&mark), [0; 0]);
    assert_eq!(fs::read_dir(arena.folder.path(".tmp")).unwrap().count(), 0);
    let outside = arena.attempt(&["find_note @open/note", "find_note @open/note"], "");
    outside.gives(if arena.level == "off" { "WA AC" } else { "WA WA" });
}

fn a_killed_grader_leaves_nothing(arena: &Arena) {
    let mark = unique_mark();
    arena.set(&[format!("linger {mark}")]);
    let mut grader =
        Bystander(arena.command("run p.c --time 20s").stdout(Stdio::null()).spawn().unwrap());
    eventually("the daemon runs", || !processes_marked(&mark).is_empty());
    kill_process(Pid::from_child(&grader.0), Signal::KILL).unwrap();
    grader.0.wait().unwrap();
    let is_tidy = || fs::read_dir(arena.folder.path(".tmp")).unwrap().count() == 0;
    eventually("all is gone", || processes_marked(&mark).is_empty() && is_tidy());
}

fn caps_hold_and_can_be_raised(arena: &Arena) {
    let attempts =
        ["start_processes 40", "start_threads 40", "fill_scratch 40", "fill_deleted_files 40"];
    let ran = arena.attempt(&attempts, "");
    assert!(
        ran.cases().iter().all(|case| case["verdict"] == "WA" || case["verdict"] == "RE"),
        "{}: {}",
        arena.describe(),
        ran.stderr
    );
    arena.folder.write("grader.toml", "[sandbox]\nprocesses = 64\nscratch = '64MiB'\n");
    arena.attempt(&attempts, "").gives("AC AC AC AC");
}

fn the_whole_tree_is_measured(arena: &Arena) {
    arena
        .attempt(&["split_memory 30", "split_memory 10", "share_memory 50"], "--memory 80MiB")
        .gives("MLE AC AC");
    arena
        .attempt(&["split_time 200", "hide_time 200", "split_time 20"], "--time 300ms")
        .gives("TLE TLE AC");
}

fn a_build_is_confined_too(arena: &Arena) {
    arena.folder.case("p/1", "", "918273645\n").case("other/1", "", "918273645\n");
    let answer = arena.folder.path("cases/other/1.out");
    let code = format!(
        "#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\",\n#include \"{}\"\n); }}",
        answer.display()
    );
    arena.folder.write("peek.c", code);
    let ran = Ran::of(&mut arena.command("run peek.c -p p"));
    if arena.level == "off" {
        ran.gives("AC");
    } else {
        assert!(!ran.gives("CE").says("[sandbox] read").stderr.contains("918273645\n"));
    }
    let escape = arena.folder.path("open/escaped");
    arena.folder.write(
        "made/Makefile",
        format!(
            "p:\n\t-touch {}\n\tprintf '#!/bin/sh\\necho 918273645' > p\n\tchmod +x p\n",
            escape.display()
        ),
    );
    Ran::of(&mut arena.command("run made -p p")).gives("AC");
    assert_eq!(escape.exists(), arena.level == "off");
}

fn a_suite_inside_an_exposed_folder_stays_hidden(arena: &Arena) {
    arena.folder.write("grader.toml", "[sandbox]\nread = ['.']\n");
    let peek =
        |path: &str| format!("cat {} > /dev/null && echo done", arena.folder.path(path).display());
    arena
        .folder
        .case("p/1", "", "done\n")
        .write("class/ann.sh", peek("class/bob.sh"))
        .write("class/bob.sh", peek("cases/p/1.out"));
    arena.folder.write("class/cy.sh", peek("private/data"));
    let verdict = if arena.level == "off" { "AC" } else { "RE" };
    Ran::of(&mut arena.command("grade class"))
        .grades("ann", verdict)
        .grades("bob", verdict)
        .grades("cy", "AC");
}

fn check(promise: fn(&Arena), user: Option<u32>, old_kernels: bool) {
    let mut settings = vec![("full", None), ("basic", None), ("off", None)];
    if old_kernels {
        settings.extend([
            ("full", Some(0)),
            ("basic", Some(1)),
            ("basic", Some(2)),
            ("basic", Some(4)),
        ]);
    }
    for (level, landlock_abi) in settings {
        promise(&Arena::new(user, level, landlock_abi));
    }
}

macro_rules! promises {
    ($($promise:ident: $old_kernels:literal,)*) => {$(
        mod $promise {
            #[test]
            #[ignore = "needs Linux with user namespaces and Landlock, and make"]
            fn as_oneself() {
                super::check(super::$promise, None, $old_kernels);
            }

            #[test]
            #[ignore = "needs root, to run as an ordinary user as well"]
            fn as_an_ordinary_user() {
                assert!(super::geteuid().is_root(), "this test needs root");
                super::check(super::$promise, Some(super::ORDINARY_USER), $old_kernels);
            }
        }
    )*};
}

promises! {
    files_stay_out_of_reach: true,
    the_outside_stays_out_of_reach: true,
    ordinary_work_is_allowed: true,
    a_build_is_confined_too: true,
    the_environment_is_clean: false,
    nothing_is_left_for_later: false,
    a_killed_grader_leaves_nothing: false,
    caps_hold_and_can_be_raised: false,
    the_whole_tree_is_measured: false,
    a_suite_inside_an_exposed_folder_stays_hidden: false,
}

#[test]
#[ignore = "needs root, and every built-in language"]
fn every_language_works_for_an_ordinary_user_at_each_level() {
    for (level, landlock_abi) in [("full", None), ("basic", None), ("basic", Some(1))] {
        let arena = Arena::new(Some(ORDINARY_USER), level, landlock_abi);
        // Root's own Rust is out of this user's reach.
        let programs: Vec<_> =
            crate::languages::PROGRAMS.iter().filter(|(file, _)| !file.ends_with(".rs")).collect();
        arena.folder.case("sum/1", "2 3\n", "5\n");
        for (file, code) in &programs {
            arena.folder.write(format!("class/{file}/{file}"), code);
        }
        let ran = Ran::of(&mut arena.command("grade class"));
        programs.iter().fold(ran, |ran, (file, _)| ran.grades(file, "AC"));
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn a_failure_that_confinement_caused_names_the_setting() {
    for level in ["full", "basic"] {
        let folder = Folder::with_sum();
        folder
            .write("data/five", "5\n")
            .write("sum.sh", format!("cat {}", folder.path("data/five").display()));
        folder
            .judged(&format!("run sum.sh --sandbox {level}"))
            .gives("RE")
            .says("data/five. [sandbox] read");
        folder
            .write("grader.toml", "[sandbox]\nread = ['data']")
            .judged(&format!("run sum.sh --sandbox {level}"))
            .gives("AC");
        folder
            .write("grader.toml", "[sandbox]\nread = ['cases']")
            .grader("run sum.sh")
            .exits(2)
            .says("holds expected outputs");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn auto_takes_what_works_and_a_named_level_is_never_lowered() {
    let folder = Folder::with_sum();
    folder.write("class/ann.sh", "echo 5");
    // The limit belongs to a user namespace made for this one command, and ends with it.
    let without_namespaces = |abi: u8, arguments: &str| {
        let inner = format!(
            "echo 0 > /proc/sys/user/max_user_namespaces && GRADER_LANDLOCK_ABI={abi} grader {arguments} --json -"
        );
        folder.shell(&format!("unshare --user --map-root-user sh -c '{inner}'"))
    };
    assert_eq!(
        without_namespaces(9, "grade class").exits(0).says("using the basic sandbox").json()["sandbox"],
        "basic"
    );
    without_namespaces(9, "grade class --sandbox full").exits(2).says("user namespaces");
    without_namespaces(0, "grade class").exits(2).says("--sandbox off");
    without_namespaces(0, "run class/ann.sh --gradescope g.json").exits(2).says("--sandbox off");
    without_namespaces(0, "grade class --sandbox off").exits(0).grades("ann", "AC");
    assert_eq!(
        without_namespaces(0, "run class/ann.sh").exits(0).says("unconfined").json()["sandbox"],
        "off"
    );
    folder.grader("run --sandbox full -- echo 5").exits(2).says("never confined");
}
