//! Helpers for text, files, spreadsheets and digests, which import no other folder.

mod cancel;
mod comments;
pub mod digest;
pub mod files;
pub mod machine;
mod makefile;
pub mod sheet;
mod source_code;
pub mod text;
pub mod time;

pub use self::cancel::{CancelToken, Interrupted, IsCancelled};
pub use self::comments::{CommentSyntax, without_comments};
pub use self::makefile::{MakeAttempt, Makefile, USUAL_EXECUTABLES};
pub use self::source_code::{Shebang, is_mach_o, is_native_executable};
