//! Turns a gradebook's file into bytes in which ASCII stands for itself, and back.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use encoding_rs::{BIG5, EUC_KR, GB18030, SHIFT_JIS, UTF_16BE, UTF_16LE};
use encoding_rs::{WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use crate::util::files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Never converted. No such code page uses a separator, quote or line break in a character.
    Legacy,
}

impl Encoding {
    /// A byte order mark stays, as UTF-8's, so that it is written back.
    pub fn open(bytes: Vec<u8>) -> Result<(Self, Vec<u8>)> {
        const FIX: &str = "save it as CSV from the spreadsheet, and give that file";
        let is_workbook =
            bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0");
        ensure!(!is_workbook, "it is a workbook (.xlsx, .xls or .ods) or an archive; {FIX}");
        let zeros_from = |first| bytes.iter().skip(first).step_by(2).filter(|&&b| b == 0).count();
        let encoding = match bytes[..] {
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ if zeros_from(1) > bytes.len() / 4 => Self::Utf16Le,
            _ if zeros_from(0) > bytes.len() / 4 => Self::Utf16Be,
            _ if files::has_utf8_bom(&bytes) || str::from_utf8(&bytes).is_ok() => Self::Utf8,
            _ => Self::Legacy,
        };
        let bytes = match encoding {
            Self::Utf8 | Self::Legacy => bytes,
            Self::Utf16Le | Self::Utf16Be => {
                let utf16 = if encoding == Self::Utf16Le { UTF_16LE } else { UTF_16BE };
                let text = utf16.decode_without_bom_handling_and_without_replacement(&bytes);
                text.with_context(|| format!("its UTF-16 is damaged; {FIX}"))?.as_bytes().to_vec()
            }
        };
        if let Some(zero) = memchr::memchr(0, &bytes) {
            let line = memchr::memchr_iter(b'\n', &bytes[..zero]).count() + 1;
            anyhow::bail!("line {line} has a zero byte, so it is not UTF-8 or UTF-16 text; {FIX}");
        }
        Ok((encoding, bytes))
    }

    pub fn save(self, bytes: Vec<u8>) -> Vec<u8> {
        let unit_bytes = match self {
            Self::Utf8 | Self::Legacy => return bytes,
            Self::Utf16Le => u16::to_le_bytes,
            Self::Utf16Be => u16::to_be_bytes,
        };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(unit_bytes).collect()
    }

    pub fn text(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Legacy => WINDOWS_1252.decode_without_bom_handling(bytes).0,
            _ => String::from_utf8_lossy(bytes),
        }
    }

    /// Everything that `text` may have been, since a legacy file does not name its code page.
    pub fn readings(self, text: &str) -> Vec<String> {
        if self != Self::Legacy {
            return vec![text.to_owned()];
        }
        let bytes = WINDOWS_1252.encode(text).0;
        [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251, GB18030, BIG5, SHIFT_JIS, EUC_KR]
            .iter()
            .filter_map(|page| page.decode_without_bom_handling_and_without_replacement(&bytes))
            .map(Cow::into_owned)
            .collect()
    }
}
