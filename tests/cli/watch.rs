use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Folder, each, eventually};

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_change_reruns_the_last_failure_first_until_interrupted() {
    let folder = Folder::with_sum();
    folder.case("sum/2", "1 1\n", "2\n").write("a.sh", "echo 5");
    let mut command = folder.command("run --watch --fail-fast --json r.json -- sh a.sh");
    let mut watcher = Watcher(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let gives = |verdicts: &str| {
        eventually(verdicts, || {
            folder.path("r.json").exists() && {
                let json: Value = serde_json::from_str(&folder.read("r.json")).unwrap();
                let cases = json["submissions"][0]["problems"][0]["cases"].as_array().unwrap();
                each(cases, "verdict").join(" ") == verdicts
            }
        });
    };
    gives("AC WA");
    folder.write("a.sh", "echo 7");
    gives("SKIPPED WA");
    folder.case("sum/2", "1 1\n", "7\n");
    gives("WA AC");
    kill_process(Pid::from_child(&watcher.0), Signal::INT).unwrap();
    assert_eq!(watcher.0.wait().unwrap().code(), Some(130));
}

#[test]
fn a_broken_config_is_survived_and_a_change_during_a_run_is_not_lost() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "[broken").write("a.sh", "echo 'touch again' > new; mv new a.sh");
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut command = folder.command("run --watch -- sh a.sh");
    let _watcher = Watcher(command.stdout(Stdio::null()).stderr(log).spawn().unwrap());
    eventually("the config was refused", || folder.read("log").contains("error:"));
    folder.write("grader.toml", "");
    eventually("the changed program ran", || folder.path("again").exists());
}
