//! The assignments in `examples/course/`.

use crate::support::{Folder, REPOSITORY};

fn course() -> Folder {
    let folder = Folder::new();
    folder
        .shell(&format!("mkdir examples; cp -r '{REPOSITORY}/examples/course' examples"))
        .exits(0);
    folder
}

#[test]
#[ignore = "needs pytest, JUnit and AddressSanitizer"]
fn each_assignment_is_short_and_sound_and_its_kit_passes_the_reference() {
    let folder = course();
    for (name, reference, scores) in [
        ("change", "solution.py", &[("asks-once", 60.0), ("other-wording", 100.0)][..]),
        ("reverse", "solution", &[("correct", 100.0), ("kept-main", 0.0), ("leaks", 70.0)]),
        ("dates", "solution", &[("correct", 100.0), ("every-fourth-year", 40.0)]),
        ("account", "solution", &[("correct", 100.0), ("exits", 50.0)]),
        ("head", "solution.py", &[("always-succeeds", 66.6667), ("correct", 100.0)]),
    ] {
        let home = format!("examples/course/{name}");
        assert!(folder.read(&format!("{home}/grader.toml")).lines().count() <= 10);
        let graded = folder.shell(&format!("cd {home}; grader grade class --json -")).exits(0);
        for (student, score) in scores {
            let given = graded.student(student)["score"].as_f64().unwrap();
            assert!((given - score).abs() < 0.01, "{name}: {student} has {given}");
        }
        let steps =
            format!("grader check && grader export kit && cd kit && grader run ../{reference}");
        folder.shell(&format!("cd {home} && {steps}")).exits(0);
    }
}
