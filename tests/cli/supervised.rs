//! Sockets, locks, modes and threads work on what is a program's own, and reach nothing else.

use std::fs;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use crate::support::{Folder, GRADER, Ran, each, unique_mark};

/// The prefixes for a command that run it as the tests' user and, if that is root, as another.
pub fn users() -> Vec<&'static str> {
    let ordinary = "chown -R 54321:54321 . && HOME=$PWD/.home PATH=/usr/bin:/bin \
        setpriv --reuid 54321 --regid 54321 --clear-groups";
    let is_root = rustix::process::geteuid().is_root();
    [""].into_iter().chain(is_root.then_some(ordinary)).collect()
}

/// A folder with its own copy of the grader, which any user can run.
pub fn with_own_grader() -> Folder {
    let folder = Folder::new();
    folder.shell(&format!("cp '{GRADER}' grader")).exits(0);
    folder
}

fn with_fixture() -> Folder {
    let folder = with_own_grader();
    folder.write("p.c", include_str!("../fixtures/supervised.c")).write("open/data", "data");
    folder.write("grader.toml", "sandbox.read = ['open']").shell("cc -o p p.c").exits(0);
    folder
}

/// Runs the fixture once for each line, with `@` for the folder. Returns "done" or "stopped" for each.
fn call(folder: &Folder, prefix: &str, level: &str, lines: &[&str]) -> (Vec<&'static str>, Ran) {
    let _ = fs::remove_dir_all(folder.path("cases"));
    for (index, line) in lines.iter().enumerate() {
        let line = line.replace('@', &format!("{}/", folder.path("").display()));
        folder.case(&format!("p/{index}"), line + "\n", "done\n");
    }
    let flags = format!("-j 1 --time 10s --sandbox {level} --json -");
    let ran = folder.shell(&format!("{prefix} ./grader run ./p {flags}"));
    let outcome = |verdict: &String| match verdict.as_str() {
        "AC" => "done",
        "WA" => "stopped",
        _ => panic!("{prefix} {level}: {}", ran.all()),
    };
    (each(&ran.cases(), "verdict").iter().map(outcome).collect(), ran)
}

#[track_caller]
fn assert_all(folder: &Folder, prefix: &str, level: &str, lines: &[&str], wanted: &str) {
    for (line, outcome) in lines.iter().zip(call(folder, prefix, level, lines).0) {
        assert_eq!(outcome, wanted, "{line}, at {level}, after `{prefix}`");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, and setpriv"]
fn a_program_may_lock_change_and_connect_to_what_is_its_own() {
    let everywhere = [
        "share_range -",
        "count_under_lock posix",
        "count_under_lock ofd",
        "count_under_lock flock",
        "change_own -",
        "pin_own -",
    ];
    for user in users() {
        let folder = with_fixture();
        for level in ["full", "basic", "off"] {
            assert_all(&folder, user, level, &everywhere, "done");
        }
        // With a folder under the host's /tmp exposed, the sandbox's /tmp would be read-only.
        folder.write("grader.toml", "");
        assert_all(&folder, user, "basic", &["use_tmpfile -"], "done");
        let at_full = ["serve own", "serve /tmp/own", "serve %own", "use_mkstemp /tmp/XXXXXX"];
        assert_all(&folder, user, "full", &at_full, "done");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, make and setpriv"]
fn modes_can_be_set_in_a_build_and_on_a_cases_files() {
    let makefile = "p:\n\tchmod +x Makefile; echo 'cp script p' > step; chmod +x step; ./step\n";
    let script = "#!/bin/sh\nchmod 600 given && touch -d @7 given && stat -c '%a %Y' given\n";
    // Docker's root lacks these capabilities.
    let in_docker = "setpriv --bounding-set -sys_ptrace,-dac_read_search,-sys_admin";
    let is_root = rustix::process::geteuid().is_root();
    let at_both = users().into_iter().flat_map(|user| [(user, "full"), (user, "basic")]);
    for (user, level) in at_both.chain(is_root.then_some((in_docker, "basic"))) {
        let folder = with_own_grader();
        folder.write("made/Makefile", makefile).write("made/script", script);
        folder.write("grader.toml", "defaults.input_file = 'given'").case("p/1", "", "600 7\n");
        folder.shell(&format!("{user} ./grader run made --sandbox {level} --json -")).gives("AC");
    }
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock, and setpriv"]
fn the_same_calls_reach_nothing_outside() {
    for user in users() {
        let (folder, name) = (with_fixture(), unique_mark());
        let _named = UnixListener::bind(folder.path("open/socket")).unwrap();
        fs::set_permissions(folder.path("open/socket"), PermissionsExt::from_mode(0o777)).unwrap();
        let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap());
        // The bystander ends when its input is closed.
        let mut bystander = folder.command_of("bash");
        let become_cat = user.replace("setpriv", "exec setpriv") + " cat";
        bystander.args(["-c", &become_cat]).stdin(std::process::Stdio::piped());
        let mut bystander = bystander.spawn().unwrap();
        let lines = [
            "send_a_byte @open/socket",
            "connect_through_link @open/socket",
            &format!("send_a_byte %{name}"),
            "lock_target @open/data",
            "lock_target /dev/null",
            "change_through_link @open/data",
            "change_through_hard_link @open/data",
            &format!("reach_process {}", bystander.id()),
        ];
        let confined = [&lines[..], &["race @open/data", "reach_helper -"]].concat();
        for (abi, level) in [(9, "full"), (0, "full"), (9, "basic"), (1, "basic")] {
            let prefix = format!("export GRADER_LANDLOCK_ABI={abi}; {user}");
            assert_all(&folder, &prefix, level, &confined, "stopped");
        }
        assert_all(&folder, user, "basic", &[&format!("serve %{name}-2")], "stopped");
        assert_all(&folder, user, "off", &lines, "done");
        drop(bystander.stdin.take());
        bystander.wait().unwrap();
    }
}

#[test]
#[ignore = "needs Linux with user namespaces, and setpriv"]
fn no_socket_is_left_for_a_later_case_and_no_lock_is_listed() {
    for user in users() {
        let lines =
            ["park_socket %note", "list_sockets note", "send_a_byte %note", "list_locks OFDLCK"];
        let (outcomes, _) = call(&with_fixture(), user, "full", &lines);
        assert_eq!(outcomes, ["done", "stopped", "stopped", "stopped"]);
    }
}

/// Runs its arguments under a seccomp listener, as WSL and some container engines do.
const WITH_A_LISTENER: &str = "#include <linux/filter.h>\n#include <linux/seccomp.h>\n\
    #include <sys/prctl.h>\n#include <sys/syscall.h>\n#include <unistd.h>\n\
    int main(int count, char **words) {\n\
      struct sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);\n\
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);\n\
      dup(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &(struct sock_fprog){1, &allow}));\n\
      return execv(words[1], words + 1); }";

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn without_a_supervisor_its_calls_are_refused() {
    let folder = with_fixture();
    let _named = UnixListener::bind(folder.path("open/socket")).unwrap();
    folder.write("listen.c", WITH_A_LISTENER).shell("cc -o listen listen.c").exits(0);
    let lines = [
        "send_a_byte @open/socket",
        "lock_target @open/data",
        "change_through_link @open/data",
        "share_range -",
        "reach_helper -",
    ];
    for level in ["full", "basic"] {
        assert_all(&folder, "./listen", level, &lines, "stopped");
    }
    call(&folder, "./listen", "full", &["share_range -"]).1.says("no seccomp listener");
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn a_refusal_is_recorded_for_its_own_case_although_the_program_prints_no_error() {
    let folder = with_fixture();
    let lines = [
        "open_network_socket -",
        "list_sockets no-such-name",
        "lock_target @open/data",
        "reach_helper -",
    ];
    let refused = |level, lines: &[&str]| {
        let cases = call(&folder, "", level, lines).1.cases();
        cases.iter().map(|case| case["failure"]["refused"].to_string()).collect::<Vec<_>>()
    };
    for level in ["full", "basic"] {
        let wanted = [r#"["network"]"#, "null", r#"["file_locks"]"#, r#"["other_processes"]"#];
        assert_eq!(refused(level, &lines), wanted);
    }
    assert_eq!(refused("basic", &["use_mkstemp /tmp/XXXXXX"]), [r#"["temporary_folder"]"#]);
}
