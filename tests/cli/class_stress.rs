//! `stress --class` finds what the suite lacks.

use crate::examples::{adder, suite};

#[test]
fn the_fewest_inputs_that_catch_those_with_full_marks_become_cases() {
    let folder = suite();
    folder
        .write("class/ann.sh", adder("[ $x -gt 40 ] && x=0"))
        .write("class/bob.sh", adder("[ $x -gt 9 ] && x=0"))
        .write("class/cat.sh", adder(""))
        .write("class/dan.sh", "echo wrong");
    let stress = "stress --class class --sandbox off --runs 30";
    folder
        .grader(&format!("{stress} --save secret/found"))
        .exits(1)
        .says("caught 2 of the 3 students with full marks, with 1 input")
        .says("fails ann and bob")
        .says("found-1.in");
    folder
        .judged("grade class --sandbox off")
        .grades("ann", "WA")
        .grades("bob", "WA")
        .grades("cat", "AC");
    folder.grader(stress).exits(0).says("no input was found");
    folder.grader(&format!("{stress} --save secret/found")).exits(2).says("never replaces a case");
}

#[test]
fn a_suite_without_a_generator_is_refused() {
    let folder = suite();
    folder.write("grader.toml", "").write("class/ann.sh", adder(""));
    folder
        .grader("stress --class class --sandbox off")
        .exits(2)
        .says("needs a problem with a `generator`");
}
