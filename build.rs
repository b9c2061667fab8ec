fn main() {
    // `grader init` embeds this folder, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=cases");
}
