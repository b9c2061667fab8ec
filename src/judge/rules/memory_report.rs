//! Reads the reports of AddressSanitizer and Valgrind.

use regex::bytes::Regex;

use crate::judge::frames::{SCANF_OVERFLOW, own_frames};
use crate::judge::source_code::{quoted_line, read_code};
use crate::model::CodeFile;

/// What a report has for each kind of fault, and what that means.
const FAULTS: [(&str, &str); 10] = [
    // The sanitizer goes by the width, even where the input is shorter.
    (
        SCANF_OVERFLOW,
        "lets scanf write past the end of its buffer. For a string, a width such as %20s needs 21 bytes",
    ),
    (
        r"Sanitizer: heap-use-after-free|inside a block of size [\d,]+ free'd",
        "uses or frees memory that it has freed",
    ),
    (
        r"Sanitizer: (?:attempting double-free|attempting free|bad-free)|Invalid free",
        "frees memory twice, or memory that it did not allocate",
    ),
    (
        r"Sanitizer: (?:alloc-dealloc|new-delete-type)-mismatch|Mismatched free",
        "releases memory in a way that does not match how it was allocated",
    ),
    (
        r"Sanitizer: heap-buffer-overflow|bytes (?:after|before) a block of size",
        "reads or writes outside a block that it allocated",
    ),
    (
        r"Sanitizer: (?:dynamic-stack|stack|global)-buffer-(?:over|under)flow",
        "reads or writes outside an array",
    ),
    (r"Sanitizer: stack-use-after-", "uses a variable whose life has ended"),
    (
        r"Sanitizer: [\w-]+-overlap|Source and destination overlap",
        "copies between blocks that overlap",
    ),
    (
        r"ERROR: AddressSanitizer: (?:SEGV|BUS|unknown-crash|negative-size|container-overflow|use-after-poison)|Invalid (?:read|write) of size",
        "uses memory that is not its own",
    ),
    (
        r"LeakSanitizer: detected memory leaks|are (?:definitely|indirectly) lost in loss record",
        LEAK,
    ),
];
const LEAK: &str = "leaks memory";

pub struct MemoryFault {
    /// Completes "The program ...".
    pub what: &'static str,
    /// The first line of the student's in the report's stack, with its code.
    pub place: Option<String>,
}

impl MemoryFault {
    pub fn is_a_leak(&self) -> bool {
        self.what == LEAK
    }
}

/// The first fault in the report. Nothing is taken from its text but a number, since the program
/// can write any text there, such as a hidden input.
pub fn first_fault(report: &[u8], code: &[CodeFile]) -> Option<MemoryFault> {
    // Valgrind puts an empty line between two faults.
    let separator = Regex::new(r"(?m)^==\d+== $").expect("the pattern is valid");
    separator.split(report).find_map(|part| {
        let find = |sign| Regex::new(sign).expect("the pattern is valid").find(part);
        let (found, what) = FAULTS.iter().find_map(|(sign, what)| Some((find(sign)?, *what)))?;
        let is_valgrind = !found.as_bytes().windows(9).any(|it| it == b"Sanitizer");
        Some(MemoryFault {
            what,
            place: first_place(&part[if is_valgrind { 0 } else { found.start() }..], code),
        })
    })
}

fn first_place(stack: &[u8], code: &[CodeFile]) -> Option<String> {
    own_frames(&String::from_utf8_lossy(stack), code)
        .find_map(|(file, line)| quoted_line(file, &read_code(file).ok()?, line))
}
