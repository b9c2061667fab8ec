//! `grade --slurm`, against the real one-node Slurm that `.ci/slurm` starts.

use std::fs::File;
use std::process::Child;
use std::time::{Duration, Instant};

use crate::shards::class;
use crate::support::{Folder, Ran, without_measurements};

/// Starts grading, with standard error in the file `said`, and returns the job's id too.
fn start(folder: &Folder, flags: &str) -> (Child, String) {
    // Without this, the tests would send jobs to whatever cluster the machine belongs to.
    assert!(std::env::var_os("GRADER_TEST_SLURM").is_some(), "run this through .ci/slurm");
    let said = File::create(folder.path("said")).unwrap();
    let mut command = folder.command(&format!("grade class {flags}"));
    let child = command.stdout(said.try_clone().unwrap()).stderr(said).spawn().unwrap();
    let id = || Some(folder.read("said").split_once("Slurm job ")?.1.split_once(';')?.0.to_owned());
    (child, patiently("a job is submitted", id))
}

/// Jobs wait for each other's cores.
fn patiently<T>(what: &str, look: impl Fn() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn states(folder: &Folder, job: &str) -> String {
    folder.shell(&format!("squeue --noheader --array --format='%i %t' | grep '^{job}'")).stdout
}

fn finish(folder: &Folder, mut child: Child) -> Ran {
    Ran { status: child.wait().unwrap().code(), stdout: String::new(), stderr: folder.read("said") }
}

#[test]
#[ignore = "needs Slurm, through .ci/slurm"]
fn four_shards_of_which_one_is_killed_give_what_a_local_run_does() {
    // No program ends until the gate opens, so the shard cannot finish before it is killed.
    let gate = Folder::new();
    let path = gate.path("").display().to_string();
    let folder = class(&format!("until [ -e {path}/open ]; do sleep 0.05; done"));
    folder.write("grader.toml", format!("sandbox.read = ['{path}']"));
    let fill = "--time 10m --out out --gradebook roster.csv --column Quiz";
    let (child, job) = start(&folder, &format!("--slurm 4 --sbatch-arg=--time=5 {fill}"));
    let victim = format!("{job}_2");
    patiently("shard 2 runs", || states(&folder, &victim).contains(" R").then_some(()));
    folder.shell(&format!("scancel --full --signal=KILL {victim}")).exits(0);
    gate.write("open", "");
    finish(&folder, child)
        .exits(0)
        .says("shard 2/4 ended without results")
        .says("of 4 shards done");

    folder.shell("mv out cluster && rm -r .grader").exits(0);
    folder.grader(&format!("grade class {fill}")).exits(0);
    let results = |name: &str| {
        without_measurements(
            serde_json::from_str(&folder.read(&format!("{name}/results.json"))).unwrap(),
        )
    };
    assert_eq!(results("cluster"), results("out"));
    assert!(folder.read("cluster/gradebook.csv").contains("student1,33.33"));
    folder
        .shell("diff -r -x results.json -x report.html -x .grader-files.json cluster out")
        .exits(0);
}

#[test]
#[ignore = "needs Slurm, through .ci/slurm"]
fn ctrl_c_cancels_the_jobs_and_writes_nothing() {
    let folder = class("sleep 600");
    let (child, job) = start(&folder, "--slurm 6 --time 10m --json all.json");
    let tasks = format!("{job}_");
    patiently("a shard runs", || states(&folder, &tasks).contains(" R").then_some(()));
    folder.shell(&format!("kill -INT {0}; kill -HUP {0}; kill -TERM {0}", child.id()));
    finish(&folder, child).exits(130);
    assert!(states(&folder, &tasks).lines().all(|line| line.ends_with(" CG")));
    patiently("the jobs are gone", || states(&folder, &tasks).is_empty().then_some(()));
    assert!(!folder.path("all.json").exists());
}

#[test]
#[ignore = "needs Slurm, through .ci/slurm"]
fn a_shard_that_fails_twice_ends_the_grading_with_its_own_words() {
    let folder = class("");
    folder.write("grader.toml", "[problems.sum]\nreference = 'class/student1/sum.sh'\n");
    let (child, _) = start(&folder, "--slurm 1 --csv grades.csv");
    finish(&folder, child)
        .exits(2)
        .says("shard 1/1 failed twice")
        .says("does not pass its own cases");
    assert!(!folder.path("grades.csv").exists());
    folder
        .grader("grade class --slurm 2 --sbatch-arg --partition=nowhere")
        .exits(2)
        .says("invalid partition");
}

#[test]
#[ignore = "needs Slurm, through .ci/slurm"]
fn a_shards_log_shows_no_hidden_case_with_redact() {
    let folder = class("");
    folder.case("sum/secret/tricky", "XYLOPHONE\n", "ZITHER\n").write("wrong.sh", "cat");
    folder.write("grader.toml", "problems.sum.reference = 'wrong.sh'");
    let (child, _) = start(&folder, "--slurm 1 --redact");
    finish(&folder, child).exits(2).says("does not pass").never_says("tricky").never_says("ZITHER");
}

#[test]
#[ignore = "needs Slurm, through .ci/slurm"]
fn odd_paths_and_a_failing_squeue_do_no_harm() {
    let folder = class("");
    folder.write("bin/squeue", "#!/bin/sh\nrm \"$0\"; echo timed out >&2; exit 1\n");
    let setup = r"chmod +x bin/squeue; PATH=$PWD/bin:$PATH; mkdir 5%a\ \'b; mv cases class grader.toml 5*; cd 5*; mv ../roster.csv class/roster.tsv";
    let grade = "test $GRADER_TEST_SLURM && grader grade class --slurm 2 --out out --gradebook class/roster.tsv --column Quiz";
    folder.shell(&format!("{setup}; {grade}")).exits(0).says("timed out").says("Filled 12 marks");
}

#[test]
fn without_slurm_the_message_says_so() {
    let folder = class("");
    Ran::of(folder.command("grade class --slurm 2").env("PATH", folder.path("")))
        .exits(2)
        .says("needs `sbatch`")
        .never_says("scancel");
    Ran::of(
        folder.command("grade class --slurm 2 --sbatch-arg=--wait").env("PATH", folder.path("")),
    )
    .exits(2)
    .says("drop --sbatch-arg=--wait");
}

/// Stands in for Slurm's commands, and logs their calls. The array goes to cluster `a`, where task
/// 1 dies, and its second try to `b`. Once both have been asked, the grader is told to stop.
const TWO_CLUSTERS: &str = r#"#!/bin/sh
echo "${0##*/} $*" >> calls
case "${0##*/} $*" in
  sbatch*--array=1-2*) [ -e silent ] && exit 1; echo '7;a' ;;
  sbatch*) echo '8;b' ;;
  squeue*--clusters=a*) printf 'CLUSTER: a\n2 R None\n' ;;
  squeue*) printf 'CLUSTER: b\n1 R None\n'; [ $(grep -c squeue.*=b calls) -lt 2 ] || kill $PPID ;;
  scancel*--clusters=a*) exit 1 ;;
esac
"#;

#[test]
fn each_shard_is_followed_and_cancelled_on_the_cluster_that_took_it() {
    let folder = class("");
    folder.write("bin/sbatch", TWO_CLUSTERS);
    folder.shell("cd bin; chmod +x sbatch; ln -s sbatch squeue; ln -s sbatch scancel").exits(0);
    let grade = "rm -f calls; PATH=$PWD/bin:$PATH grader grade class --slurm 2 --sbatch-arg=-Ma,b";
    let count =
        |call: &str| regex::Regex::new(call).unwrap().find_iter(&folder.read("calls")).count();
    let cancelled = || ["a", "b"].map(|name| count(&format!("scancel .*--clusters={name}\n")));

    folder.shell(grade).exits(130).says("2 running").says("--clusters=a`: scancel failed");
    assert_eq!((count("sbatch"), cancelled()), (2, [1, 1]));
    // Without sbatch's answer, the job could be on either.
    folder.write("silent", "").shell(grade).exits(2);
    assert_eq!(cancelled(), [1, 1]);
}
