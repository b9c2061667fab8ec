//! Makes inputs with a problem's generator, finds one on which a program fails, and shrinks it.

mod error;
mod examples;
mod growth;
mod parallel;
mod remembered;
mod rounds;
mod runner;
mod shortcuts;
mod shrink;
mod temp_case;
mod tools;
mod trial;
mod variants;

pub use self::error::{INPUT_WIDTH, TrialError, TrialResult};
pub use self::examples::{ExampleSearch, example_of};
pub use self::rounds::{DEFAULT_RUNS, Search, SearchOptions, SearchResult};
pub use self::runner::{StressRunner, StressSetup};
pub use self::shrink::Shrinking;
pub use self::temp_case::{TempCase, bytes_of, main_output};
pub use self::tools::{GeneratorCall, NEEDS_CHECKTESTDATA, Tool, Toolkit, Validators, is_ctd};
pub use self::trial::{FailingInput, OUTPUT_BYTES, Trial};
