//! The `--out` folder and saved results.

mod results_file;
