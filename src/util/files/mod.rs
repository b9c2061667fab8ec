//! Naming, reading, decoding and writing files.

mod encoding;
mod names;
mod reading;
mod stamp;
mod writing;

pub use self::encoding::*;
pub use self::names::*;
pub use self::reading::*;
pub use self::stamp::Stamp;
pub use self::writing::*;
