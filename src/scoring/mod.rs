//! Turns outcomes into scores and pass rates. It reads no file and runs nothing.

mod insights;
mod points;
