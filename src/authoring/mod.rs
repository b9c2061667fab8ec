//! Makes cases and tests them: generating, stress testing and checking. It prints nothing.
#![allow(dead_code, unused_imports)]

mod tools;

pub use self::tools::{Toolkit, Validators};
