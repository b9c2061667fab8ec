fn main() {
    // `grader init` embeds these folders, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=solutions");
    if std::env::var_os("CARGO_FEATURE_PORTABLE_SANDBOX").is_some() {
        println!("cargo::rustc-cfg=portable_sandbox");
    }
}
