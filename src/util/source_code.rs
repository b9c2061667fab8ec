//! What can be told from a program's bytes without a compiler.

use super::files;

/// A script's first line: the interpreter's bare name and its arguments.
pub struct Shebang {
    pub interpreter: String,
    pub arguments: Vec<String>,
}

impl Shebang {
    pub fn of(text: &[u8]) -> Option<Self> {
        let line = text.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
        let mut words = str::from_utf8(line).ok()?.split_whitespace();
        let mut interpreter = words.next().filter(|word| !word.starts_with('['))?;
        if interpreter.ends_with("/env") {
            interpreter = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
        }
        let interpreter = files::name(interpreter.as_ref());
        Some(Self { interpreter, arguments: words.map(str::to_owned).collect() })
    }
}

/// Whether the bytes start a file that this system can execute as it is.
pub fn is_native_executable(head: &[u8]) -> bool {
    if cfg!(target_vendor = "apple") {
        is_mach_o(head)
    } else {
        // Type 1 is an object file, which must be linked first.
        head.starts_with(b"\x7fELF") && head.get(16) != Some(&1)
    }
}

pub fn is_mach_o(head: &[u8]) -> bool {
    let magic_numbers = [b"\xCF\xFA\xED\xFE", b"\xCE\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];
    magic_numbers.iter().any(|magic| head.starts_with(*magic))
}
