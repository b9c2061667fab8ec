//! Nothing outlives its case or the grader.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{Folder, Ran, eventually, processes_marked, unique_mark};

/// A script that starts a sleeper with a mark that no other process has, then does `rest`.
fn with_sleeper(rest: &str) -> (Folder, String) {
    let (folder, mark) = (Folder::with_sum(), unique_mark());
    folder.write("sum.sh", format!("sleep 25.{mark} &\n{rest}\n"));
    (folder, mark)
}

fn is_tidy(folder: &Folder) -> bool {
    fs::read_dir(folder.path(".tmp")).unwrap().next().is_none()
}

#[test]
fn a_case_ends_with_its_main_process_or_at_its_limit_and_takes_the_rest_along() {
    for target in ["sum.sh", "-- sh sum.sh"] {
        for (rest, verdict) in [("echo 5", "AC"), ("wait", "TLE")] {
            let (folder, mark) = with_sleeper(rest);
            folder.judged(&format!("run --time 100ms {target}")).gives(verdict);
            eventually("the sleeper is gone", || processes_marked(&mark).is_empty());
            assert!(is_tidy(&folder));
        }
    }
}

#[test]
fn nothing_is_left_when_the_grader_is_interrupted_or_killed() {
    for target in ["sum.sh", "-- sh sum.sh"] {
        for (signal, status) in
            [(Signal::INT, Some(130)), (Signal::TERM, Some(130)), (Signal::KILL, None)]
        {
            let (folder, mark) = with_sleeper("wait");
            let mut command =
                folder.command(&format!("run --time 20s --json results.json {target}"));
            let grader = command
                .process_group(0)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            eventually("the case runs", || !processes_marked(&mark).is_empty());
            kill_process_group(Pid::from_child(&grader), signal).unwrap();
            assert_eq!(Ran::from(grader.wait_with_output().unwrap()).status, status);
            eventually("all is gone", || processes_marked(&mark).is_empty() && is_tidy(&folder));
            assert!(!folder.path("results.json").exists());
        }
    }
}

#[test]
#[cfg(not(portable_sandbox))]
fn a_dead_helper_is_replaced_and_its_case_retried_before_it_is_an_error() {
    let (folder, mark) = (Folder::new(), unique_mark());
    // An unconfined program's parent is the helper that this test's grader started.
    folder.case("p/1", "[ -e once ] || { touch once; kill -9 $PPID; sleep 5; }; echo 5", "5\n");
    folder.case("p/2", format!("sleep 25.{mark} & kill -9 $PPID; wait"), "5\n");
    folder.case("p/3", "kill -STOP $PPID", "5\n").case("p/4", "echo 5", "5\n");
    let ran = folder.judged("run -j 1 -- sh").exits(2).gives("AC ERROR ERROR AC").says("helper");
    assert!(ran.student("command")["score"].is_null());
    assert!(processes_marked(&mark).is_empty() && is_tidy(&folder));
}
