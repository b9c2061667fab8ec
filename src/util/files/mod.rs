//! What every layer needs of files.

mod commands;
mod encoding;
mod names;
mod reading;
mod stamp;
mod writing;

pub use self::commands::{find_command, is_executable, user_path};
pub use self::encoding::{
    Decoded, decode, decode_with_hint, has_utf8_bom, has_utf16_bom, utf16_without_bom, without_bom,
    without_crlf,
};
pub use self::names::{
    GENERATED_NAMES, archive_stem, extension, is_generated, is_ignored_name, name, resolve,
    safe_name, stem,
};
pub use self::reading::{
    digest, drain_within, ensure_known_format, have_same_bytes, head, holds, is_special, is_taken,
    read_within,
};
pub use self::stamp::Stamp;
pub use self::writing::{
    PendingFile, check_writable, fill, temp_file_beside, update, write_atomically,
};
