fn main() {
    // `grader init` embeds these folders, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=solutions");
}
