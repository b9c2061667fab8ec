//! Reads the first fault from a tool's report or from an uncaught exception, and words it.

use std::sync::LazyLock;

use regex::Regex;

use super::marking::ScannedFile;
use crate::judge::frames::{SCANF_OVERFLOW, own_frames};
use crate::judge::source_code::{line_of, read_code};
use crate::model::FaultKind::{
    self, BadPointer, DivisionByZero, Exception, Freed, Null, OutOfRange, Overflow, Recursion,
    Undefined, Unset,
};
use crate::model::{CodeFile, Diagnosis};
use crate::util::text;

const RECURSION: &str = "is part of a recursion that goes too deep, or never ends";
const ENDS_WITH: &str = "ends the program with";
/// With fewer frames of one line, a full stack is no sign of recursion.
const MIN_REPEATS: usize = 3;

/// A sign in the report, its kind, and what the line does. The part in `<>` has values from the
/// report, and is left out for a hidden case.
type FaultSign = (&'static str, FaultKind, &'static str);

#[rustfmt::skip]
const NATIVE: &[FaultSign] = &[
    // These are what the sanitizer's build fills unset variables with.
    (r"runtime error: .*(?:-16843010|4278124286|-72340172838076674|18374403900871474942)\b", Unset, "uses a variable that has not been given a value"),
    (r"runtime error: index (-?\d+) out of bounds for type '[^\[]*\[(\d+)\]", OutOfRange, "uses an index that is outside its array<: the index is $1, and the array has $2 elements>"),
    (r"runtime error: index (-?\d+) out of bounds", OutOfRange, "uses an index that is outside its array<: the index is $1>"),
    (r"runtime error: .*null pointer", Null, "uses a null pointer"),
    (r"runtime error: division by zero|Sanitizer: FPE", DivisionByZero, "divides by zero"),
    (r"runtime error: signed integer overflow: (\S+ \S \S+) cannot be represented in type '([\w ]+)'", Overflow, "computes a number that is too large for its type<: $1 does not fit in `$2`>"),
    (r"runtime error: (?:signed integer overflow|negation of|division of)", Overflow, "computes a number that is too large for its type"),
    (r"runtime error: (?:shift exponent|left shift of)", Overflow, "shifts a negative number, or shifts by more than its type allows"),
    (r"runtime error: variable length array bound .* value (-?\d+)", OutOfRange, "declares an array whose length is not positive<: it is $1>"),
    (r"runtime error: execution reached the end of a value-returning", Undefined, "starts a function that ends without returning a value"),
    (r"runtime error: .*misaligned address", BadPointer, "uses a pointer that is not valid"),
    (r"runtime error: ", Undefined, "does something that the language leaves undefined"),
    (r"Sanitizer: stack-overflow", Recursion, RECURSION),
    (r"Sanitizer: attempting double-free|(?s)Invalid free.*free'd", Freed, "frees memory that has been freed already"),
    (r"Sanitizer: heap-use-after-free|inside a block of size [\d,]+ free'd", Freed, "uses memory that has been freed"),
    (r"Sanitizer: attempting free|Invalid free", BadPointer, "frees memory that was not allocated"),
    (r"Sanitizer: stack-use-after-", Freed, "uses a variable whose life has ended"),
    (SCANF_OVERFLOW, OutOfRange, "lets scanf write past the end of an array. For a string, a width such as %20s needs 21 bytes"),
    (r"Sanitizer: [\w-]*buffer-(?:over|under)flow.*\nWRITE", OutOfRange, "writes outside an array"),
    (r"Sanitizer: [\w-]*buffer-(?:over|under)flow.*\nREAD", OutOfRange, "reads outside an array"),
    (r"bytes (?:after|before) a block of size", OutOfRange, "reads or writes outside an array"),
    (r"Sanitizer: [\w-]+-overlap|Source and destination overlap", Undefined, "copies between pieces of memory that overlap"),
    (r"Assertion '__(?:n|pos) <=? |'std::out_of_range'", OutOfRange, "uses an index or a key that its container does not have"),
    (r"Assertion '!(?:this->)?empty\(\)'", OutOfRange, "takes an element from an empty container"),
    (r"Assertion `.*' failed", Exception, "has an assertion that fails"),
    (r"terminate called after throwing", Exception, "ends the program with an exception that nothing catches"),
    (r"Sanitizer: (?:SEGV|BUS)|Invalid (?:read|write) of size", BadPointer, "reads or writes memory that is not the program's, through a bad pointer or index"),
];

#[rustfmt::skip]
const UNCAUGHT: &[FaultSign] = &[
    (r"Index (-?\d+) out of bounds for length (\d+)", OutOfRange, "uses an index that is out of range<: the index is $1, and the length is $2>"),
    (r"^IndexError: pop from|^EmptyStackException", OutOfRange, "takes an element that is not there"),
    (r"^IndexError: .*index out of range|^\w*IndexOutOfBoundsException", OutOfRange, "uses an index that is out of range"),
    (r"^ZeroDivisionError|^ArithmeticException: / by zero|^RangeError: Division by zero", DivisionByZero, "divides by zero"),
    (r"^RecursionError|^StackOverflowError|^RangeError: Maximum call stack", Recursion, RECURSION),
    (r"^NullPointerException", Null, "uses a value that is `null`"),
    (r"^(?:Type|Attribute)Error: (?:'NoneType'|unsupported operand.*'NoneType')", Null, "uses a value that is `None`"),
    (r"^TypeError: Cannot (?:read|set) propert.* of (?:null|undefined)", Null, "uses a value that is `null` or `undefined`"),
    (r"^UnboundLocalError|^ReferenceError: .* before initialization", Unset, "reads a variable before it is given a value"),
];
/// A program can name an exception as it likes, so only these are told from a hidden case.
const USUAL_EXCEPTIONS: &str = "ValueError TypeError KeyError NameError AttributeError EOFError AssertionError \
    IndexError OverflowError StopIteration ReferenceError RangeError SyntaxError NumberFormatException \
    InputMismatchException NoSuchElementException ClassCastException NegativeArraySizeException \
    IllegalArgumentException ConcurrentModificationException";

pub struct FoundFault<'a> {
    pub kind: FaultKind,
    file: &'a CodeFile,
    line: usize,
    /// Completes "Line 12 ...", for a hidden case and for a visible one.
    what: [String; 2],
    /// Whether the line itself has the variable that is unset.
    pub names_variable: bool,
}

fn pattern(sign: &str) -> Regex {
    Regex::new(sign).expect("the pattern is valid")
}

/// Also returns where the sign is.
fn first_sign(
    signs: &[FaultSign],
    patterns: &[Regex],
    report: &str,
) -> Option<(usize, FaultKind, [String; 2])> {
    let (found, (_, kind, what)) =
        patterns.iter().zip(signs).find_map(|(sign, row)| Some((sign.captures(report)?, row)))?;
    let (plain, values) = what.trim_end_matches('>').split_once('<').unwrap_or((what, ""));
    let mut full = plain.to_owned();
    found.expand(values, &mut full);
    Some((found.get_match().start(), *kind, [plain.to_owned(), full]))
}

impl<'a> FoundFault<'a> {
    /// `frames` has the innermost first.
    fn new(kind: FaultKind, what: [String; 2], frames: Vec<(&'a CodeFile, usize)>) -> Option<Self> {
        let repeats = |(file, line): &&(&CodeFile, usize)| {
            frames.iter().filter(|other| std::ptr::eq(other.0, *file) && other.1 == *line).count()
        };
        let (file, line) = *match kind {
            Recursion => {
                frames.iter().rev().max_by_key(repeats).filter(|it| repeats(it) >= MIN_REPEATS)?
            }
            _ => frames.first()?,
        };
        Some(Self { kind, file, line, what, names_variable: false })
    }

    /// From the report of a sanitizer or of Valgrind, each of which stops at the first fault.
    pub fn in_report(
        report: &str,
        code: &'a [CodeFile],
        scanned: &[ScannedFile<'a>],
    ) -> Option<Self> {
        static SIGNS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| NATIVE.iter().map(|row| pattern(row.0)).collect());
        static UNSET: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^==\d+== .*uninitialised (?:value|byte)"));
        if let Some(found) = UNSET.find(report) {
            return Self::unset(&report[found.start()..], code, scanned);
        }
        let (at, kind, what) = first_sign(NATIVE, &SIGNS, report)?;
        // Valgrind says what an address is only after the stack.
        let start = report.find("== Invalid ").unwrap_or(at).min(at);
        let stack = &report[report[..start].rfind('\n').unwrap_or(0)..];
        // Further stacks say where the memory was allocated or freed.
        let stack = ["is located ", "==  Address "]
            .iter()
            .fold(stack, |stack, end| stack.split(end).next().unwrap_or(stack));
        Self::new(kind, what, own_frames(stack, code).collect())
    }

    fn unset(report: &str, code: &'a [CodeFile], scanned: &[ScannedFile<'a>]) -> Option<Self> {
        let (stack, origin) =
            report.split_once("Uninitialised value was created").unwrap_or((report, ""));
        let stack = stack.split("==  Address ").next().unwrap_or(stack);
        let origin_line = own_frames(origin, code).next();
        let variable = origin_line.and_then(|(file, line)| {
            Some((file, scanned.iter().find(|it| std::ptr::eq(it.file, file))?.variable_of(line)?))
        });
        let mut names_variable = false;
        let ((file, line), what) = match (own_frames(stack, code).next(), variable) {
            (Some(place @ (file, line)), Some((home, variable))) => {
                let (name, text) = (&variable.name, line_of(&read_code(file).ok()?, line)?);
                let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_';
                names_variable = text.split(|c| !is_in_a_word(c)).any(|word| word == name);
                let (part, it) =
                    if variable.is_array { ("a part of ", "that part") } else { ("", "it") };
                let of_file = if std::ptr::eq(file, home) {
                    String::new()
                } else {
                    format!(" of {}", home.name)
                };
                let what = match names_variable {
                    true => format!("reads {part}`{name}` before {it} is given a value"),
                    false => format!(
                        "depends on {part}`{name}`, which was read before {it} was given a value"
                    ),
                };
                let by_value = format!(r"scanf\s*\([^()]*,\s*{}\s*[,)]", regex::escape(name));
                let what = match variable.is_scalar && pattern(&by_value).is_match(&text) {
                    true => format!("gives `{name}` to scanf without `&`. Write `&{name}`"),
                    false => format!(
                        "{what}. `{name}` is declared on line {}{of_file}, with no starting value",
                        variable.line
                    ),
                };
                (place, what)
            }
            // Output is buffered, so it may be written after `main` has ended.
            (None, Some((file, variable))) => (
                (file, variable.line),
                format!("declares `{}`, which is read before it is given a value", variable.name),
            ),
            (place, None) => {
                let allocated = origin_line.filter(|_| origin.starts_with(" by a heap"));
                let memory = allocated.map_or("a value".to_owned(), |(_, line)| {
                    format!("memory, allocated on line {line},")
                });
                (place?, format!("depends on {memory} that was never set"))
            }
        };
        Some(Self { kind: Unset, file, line, what: [what.clone(), what], names_variable })
    }

    /// From what Python, Java or Node prints for an exception that nothing caught.
    pub fn in_trace(stderr: &str, code: &'a [CodeFile]) -> Option<Self> {
        static SIGNS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| UNCAUGHT.iter().map(|row| pattern(row.0)).collect());
        static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?m)^(?:Exception in thread "[^"]*" )?(?:[\w$]+\.)*((\w*(?:Error|Exception|Iteration))(?::.*| \[.*)?)$"#,
            )
        });
        let (message, frames) = match stderr.rfind("Traceback (most recent call last)") {
            Some(start) => {
                let mut frames = Vec::from_iter(own_frames(&stderr[start..], code));
                frames.reverse();
                (MESSAGE.captures(&stderr[start..]), frames)
            }
            None => {
                let start = stderr.rfind("Exception in thread \"").unwrap_or(0);
                let message = MESSAGE.captures(&stderr[start..])?;
                let frames =
                    own_frames(&stderr[start + message.get_match().end()..], code).collect();
                (Some(message), frames)
            }
        };
        let (message, name) = message.map_or(("", ""), |found| {
            let (_, [message, name]) = found.extract();
            (message, name)
        });
        let (kind, what) = first_sign(UNCAUGHT, &SIGNS, message)
            .map(|(_, kind, what)| (kind, what))
            .unwrap_or_else(|| {
                let unknown = "an exception that nothing catches";
                let name = if USUAL_EXCEPTIONS.split(' ').any(|usual| usual == name) {
                    name
                } else {
                    unknown
                };
                let message = if message.is_empty() {
                    unknown.to_owned()
                } else {
                    text::clip(message.to_owned(), 160)
                };
                (Exception, [format!("{ENDS_WITH} {name}"), format!("{ENDS_WITH} {message}")])
            });
        Self::new(kind, what, frames)
    }

    /// `case` is the name of a visible case.
    pub fn diagnosis(&self, case: Option<&str>) -> Option<Diagnosis> {
        let Self { kind, file, line, what, .. } = self;
        Some(Diagnosis {
            kind: *kind,
            cause: text::visible(format!("Line {line} {}", what[usize::from(case.is_some())])),
            file: text::visible(&file.name),
            line: *line,
            code: line_of(&read_code(file).ok()?, *line)?,
            case: case.map(str::to_owned),
        })
    }
}
