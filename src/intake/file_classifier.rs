//! What reading a download needs to know about the assignment.

use std::path::Path;

pub trait FileClassifier {
    /// Whether the file has exactly a problem's name, or a problem's `files` list it.
    fn is_problem_file(&self, name: &str) -> bool;

    /// Like [`Self::is_problem_file`], but a part of the name will do, as in `ann_sum_final.c`.
    fn mentions_a_problem(&self, name: &str) -> bool;

    /// Whether the name is a source's, a header's, a Makefile's or an archive's, or has no extension.
    fn may_be_code(&self, name: &str) -> bool;

    fn is_program(&self, path: &Path) -> bool;

    /// Whether the path belongs to the suite, and so to no student.
    fn is_suite_path(&self, path: &Path) -> bool;
}
