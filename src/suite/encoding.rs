//! Finds case files whose encoding or line endings would fail a correct program.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::case::Case;
use super::problem::Problem;
use crate::model::CompareMode;
use crate::util::{files, text};

/// For the `.gitattributes` of a cases folder.
pub const GIT_ATTRIBUTES: &str =
    "# Output is compared byte for byte, so git must not change line endings.\n* -text\n";
const BLOCK_BYTES: usize = 64 << 10;

/// How much of each file to look at.
#[derive(Clone, Copy, PartialEq)]
pub enum ScanDepth {
    /// An editor saves a whole file one way, so its start is enough for a warning.
    Start,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EncodingFlaw {
    Utf16,
    Bom,
    Crlf,
    /// The file has CRs and no LF. Beside LFs, a CR more likely redraws a line on purpose.
    Cr {
        is_one_line: bool,
    },
    /// Counts only if the other files, or the reference's output, end in a newline.
    NoFinalNewline,
}

impl EncodingFlaw {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Utf16 => "UTF-16, as PowerShell's > writes",
            Self::Bom => "a byte order mark (BOM) at the start",
            Self::Crlf => "Windows line endings (CRLF)",
            Self::Cr { .. } => "old Mac line endings (CR)",
            Self::NoFinalNewline => "no newline at the end",
        }
    }

    /// Whether a correct program still passes when the case's expected output has this flaw.
    pub fn is_forgiven_in_output(self, problem: &Problem, case: &Case) -> bool {
        let comparison = &case.settings.comparison;
        let ignores_line_endings = match comparison.mode {
            CompareMode::Exact | CompareMode::Wildcards => false,
            CompareMode::Json | CompareMode::Numbers => true,
            // Only an LF ends a line there.
            CompareMode::Lines if self == (Self::Cr { is_one_line: false }) => false,
            CompareMode::Lines | CompareMode::Tokens => !comparison.exact_spacing,
        };
        let has_checker = problem.checker.is_some() && !case.options.skips_checker;
        let is_judged_by_a_program = has_checker || problem.info.interactor.is_some();
        let is_about_newlines = matches!(self, Self::Crlf | Self::Cr { .. } | Self::NoFinalNewline);
        is_about_newlines && (ignores_line_endings || is_judged_by_a_program)
    }
}

/// Converts UTF-16 to UTF-8 and line endings to LF, and drops a BOM. Also returns which of those it
/// found. `None` for a binary file.
pub fn as_plain_text(bytes: &[u8]) -> Option<(Vec<u8>, Vec<EncodingFlaw>)> {
    let (mut plain, mut flaws) = if is_utf16(bytes) {
        let files::Decoded { text, is_malformed, .. } = files::decode(bytes);
        // Almost any bytes decode to something, but real text has a digit, a space or a newline.
        if is_malformed || !(text.is_empty() || text.bytes().any(|byte| byte.is_ascii())) {
            return None;
        }
        (text.into_owned().into_bytes(), vec![EncodingFlaw::Utf16])
    } else {
        let flaws = files::has_utf8_bom(bytes).then_some(EncodingFlaw::Bom).into_iter().collect();
        (files::without_bom(bytes.to_vec()), flaws)
    };
    if is_binary(&plain) {
        return None;
    }
    if has_crlf(&plain) {
        flaws.push(EncodingFlaw::Crlf);
    }
    // Text that was converted twice ends its lines in CR CR LF.
    while has_crlf(&plain) {
        plain = files::without_crlf(&plain);
    }
    if has_only_cr(&plain) {
        flaws.push(EncodingFlaw::Cr { is_one_line: !plain.trim_ascii_end().contains(&b'\r') });
        plain.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Some((plain, flaws))
}

fn has_only_cr(bytes: &[u8]) -> bool {
    memchr::memchr(b'\n', bytes).is_none() && memchr::memchr(b'\r', bytes).is_some()
}

fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

/// Text has no control characters except white space and the ESC that starts a colour code.
fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| matches!(byte, 0..=8 | 0x0E..=0x1A | 0x1C..=0x1F))
}

/// A message that lists the flawed files by cause and says how to fix them, if there are any.
pub fn encoding_faults(problems: &[Problem], depth: ScanDepth) -> Result<Option<String>> {
    encoding_faults_of(problems.iter().flat_map(Problem::with_each_case), depth)
}

/// Like [`encoding_faults`], for only some of the cases.
pub fn encoding_faults_of<'a>(
    cases: impl Iterator<Item = (&'a Problem, &'a Case)>,
    depth: ScanDepth,
) -> Result<Option<String>> {
    let mut block = vec![0; BLOCK_BYTES];
    let mut found = Vec::new();
    for (problem, case) in cases.filter(|(_, case)| !case.is_skipped()) {
        let expected = [&case.expected, &case.options.stderr].map(|it| it.files().first());
        for path in case.input.iter().chain(expected.into_iter().flatten()) {
            let flaw = first_flaw(path, depth, &mut block)
                .with_context(|| format!("cannot read {}", text::path(path)))?;
            let Some(flaw) = flaw else { continue };
            if !(flaw.is_forgiven_in_output(problem, case) && case.expected.files().contains(path))
            {
                found.push((flaw, path));
            }
        }
    }
    if found.is_empty() {
        return Ok(None);
    }
    let mut message =
        "some case files are saved in a way that a correct program can fail on:".to_owned();
    let cr = EncodingFlaw::Cr { is_one_line: false };
    for cause in
        [EncodingFlaw::Crlf, cr, EncodingFlaw::Bom, EncodingFlaw::Utf16].map(EncodingFlaw::cause)
    {
        let alike = found.iter().filter(|(flaw, _)| flaw.cause() == cause);
        let paths = text::list(alike.map(|(_, path)| text::path(path)), 6);
        if !paths.is_empty() {
            message += &format!("\n  {cause}: {paths}");
        }
    }
    message += "\n  Save them as UTF-8 without a BOM and with LF line endings, as `grader check --fix` and `dos2unix` do.";
    Ok(Some(message))
}

fn first_flaw(path: &Path, depth: ScanDepth, block: &mut [u8]) -> io::Result<Option<EncodingFlaw>> {
    let mut file = File::open(path)?;
    let mut length = file.read(block)?;
    if is_utf16(&block[..length]) {
        return Ok(Some(EncodingFlaw::Utf16));
    }
    if files::has_utf8_bom(&block[..length]) {
        return Ok(Some(EncodingFlaw::Bom));
    }
    let mut has_lf = false;
    loop {
        has_lf = has_lf || block[..length].contains(&b'\n');
        // Only the whole file shows whether it has no LF at all.
        if !has_lf && has_only_cr(&block[..length]) {
            let flaws = as_plain_text(&std::fs::read(path)?).map(|(_, flaws)| flaws);
            return Ok(flaws.and_then(|flaws| flaws.first().copied()));
        }
        if has_crlf(&block[..length]) {
            return Ok(Some(EncodingFlaw::Crlf).filter(|_| !is_binary(&block[..length])));
        }
        if depth == ScanDepth::Start || length == 0 {
            return Ok(None);
        }
        // Carry the last byte over, since a CRLF can straddle two blocks.
        block[0] = block[length - 1];
        let count = file.read(&mut block[1..])?;
        length = if count == 0 { 0 } else { count + 1 };
    }
}

/// Without a BOM only ASCII text counts, since binary data can have NULs in the same places.
fn is_utf16(bytes: &[u8]) -> bool {
    let is_text = |c: char| c.is_ascii_graphic() || c.is_ascii_whitespace();
    let may_be = bytes.len() >= 4 && files::utf16_without_bom(bytes).is_some();
    files::has_utf16_bom(bytes) || (may_be && files::decode(bytes).text.chars().all(is_text))
}
