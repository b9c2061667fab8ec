//! Finds case files that were saved in a way that a correct program would fail on.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::Problem;
use crate::config::CompareMode;
use crate::{files, text};

const BLOCK_BYTES: usize = 64 << 10;

/// How much of each file to look at.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// An editor saves a whole file one way, so its start is enough for a warning.
    Start,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Utf16,
    Bom,
    Crlf,
}

impl Fault {
    fn cause(self) -> &'static str {
        match self {
            Self::Utf16 => "UTF-16, as PowerShell's > writes",
            Self::Bom => "a byte order mark (BOM) at the start",
            Self::Crlf => "Windows line endings (CRLF)",
        }
    }
}

/// One message that names the files, the causes and the mend.
pub fn encoding_faults(problems: &[Problem], depth: Depth) -> Result<Option<String>> {
    let mut block = vec![0; BLOCK_BYTES];
    let mut found = Vec::new();
    for (problem, case) in
        problems.iter().flat_map(|problem| problem.cases.iter().map(move |case| (problem, case)))
    {
        let is_byte_for_byte = case.rules.comparison.mode == CompareMode::Exact
            && problem.checker.is_none()
            && problem.info.interactor.is_none();
        for path in case.input.iter().chain(case.expected.first()).chain(&case.script.stderr) {
            let fault = inspect(path, depth, &mut block)
                .with_context(|| format!("cannot read {}", text::path(path)))?;
            let is_forgiven = |fault: &Fault| {
                *fault == Fault::Crlf && !is_byte_for_byte && case.expected.contains(path)
            };
            found.extend(fault.filter(|fault| !is_forgiven(fault)).map(|fault| (fault, path)));
        }
    }
    if found.is_empty() {
        return Ok(None);
    }
    let mut message =
        "some case files are saved in a way that a correct program can fail on:".to_owned();
    for fault in [Fault::Crlf, Fault::Bom, Fault::Utf16] {
        let paths = found.iter().filter(|(its, _)| *its == fault).map(|(_, path)| text::path(path));
        let paths = text::list(paths, 6);
        if !paths.is_empty() {
            message += &format!("\n  {}: {paths}", fault.cause());
        }
    }
    Ok(Some(
        message
            + "\n  Save them as UTF-8 without a BOM and with LF line endings, as `dos2unix FILE...` does.",
    ))
}

fn inspect(path: &Path, depth: Depth, block: &mut [u8]) -> io::Result<Option<Fault>> {
    let mut file = File::open(path)?;
    let mut length = file.read(block)?;
    if files::has_utf16_bom(&block[..length]) || is_ascii_in_utf16(&block[..length]) {
        return Ok(Some(Fault::Utf16));
    }
    if files::has_utf8_bom(&block[..length]) {
        return Ok(Some(Fault::Bom));
    }
    loop {
        if memchr::memmem::find(&block[..length], b"\r\n").is_some() {
            return Ok(Some(Fault::Crlf));
        }
        if depth == Depth::Start || length == 0 {
            return Ok(None);
        }
        // The last byte stays, since a CRLF can straddle two blocks.
        block[0] = block[length - 1];
        length = match file.read(&mut block[1..])? {
            0 => 0,
            count => count + 1,
        };
    }
}

/// Recognises UTF-16 without a byte order mark by the zero byte that each character has.
fn is_ascii_in_utf16(bytes: &[u8]) -> bool {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let has_zeros_at =
        |zero: usize| bytes.chunks_exact(2).all(|pair| pair[zero] == 0 && is_text(pair[1 - zero]));
    bytes.len() >= 4 && bytes.len().is_multiple_of(2) && (has_zeros_at(0) || has_zeros_at(1))
}
