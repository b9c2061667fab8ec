//! The commands that build a Cargo package's library and then its program, with `rustc` alone.

use crate::model::Words;

pub fn library_file(name: &str) -> String {
    format!("lib{name}.rlib")
}

/// The language's own command, made to build a library.
pub fn library_command(compile: &Words, name: &str) -> Words {
    let (mut words, mut is_a_crate_name) = (Vec::new(), false);
    for word in &compile.0 {
        if !is_a_crate_name && !word.starts_with("--crate-name") {
            words.push(word.replace("{exe}", &library_file(name)));
        }
        is_a_crate_name = word == "--crate-name";
    }
    words.extend(["--crate-type=rlib".to_owned(), format!("--crate-name={name}")]);
    Words(words)
}

/// The language's own command, with the library added.
pub fn program_command(compile: &Words, name: &str) -> Words {
    let library = format!("--extern={name}={}", library_file(name));
    Words(compile.0.iter().cloned().chain([library]).collect())
}
