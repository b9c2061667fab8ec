//! Text, files and other plumbing that knows nothing about grading.

pub mod files;
pub mod machine;
mod source_code;
pub mod text;

pub use self::source_code::{Shebang, is_mach_o, is_native_executable, without_comments};
