//! Turns bytes into text. All guessing of encodings happens here.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, EUC_KR, GB18030, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub struct Decoded<'a> {
    /// Without a byte order mark (BOM).
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// False if the bytes have a BOM or are valid UTF-8.
    pub is_guessed: bool,
    /// Whether `text` has U+FFFD in place of bytes that are invalid in the encoding.
    pub is_malformed: bool,
}

/// Goes by a BOM, then by the NUL bytes of UTF-16, then by being valid UTF-8, and else guesses.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let encoding = Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(|| utf16_without_bom(bytes))
        .or_else(|| str::from_utf8(bytes).is_ok().then_some(UTF_8));
    decode_as(encoding.unwrap_or_else(|| guess_encoding(bytes)), bytes)
}

/// Like [`decode`], for text that should contain the words of `hint`, in any letter case. The guess
/// is often wrong for a few characters, so a common code page that gives those words overrules it.
pub fn decode_with_hint<'a>(bytes: &'a [u8], hint: &str) -> Decoded<'a> {
    let fits = |decoded: &Decoded| {
        let text = decoded.text.to_lowercase();
        hint.to_lowercase().split_whitespace().all(|word| word.is_ascii() || text.contains(word))
    };
    let guess = decode(bytes);
    if !guess.is_guessed || !guess.encoding.is_ascii_compatible() || fits(&guess) {
        return guess;
    }
    let common = [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251, GB18030, BIG5, SHIFT_JIS, EUC_KR];
    common.into_iter().map(|encoding| decode_as(encoding, bytes)).find(fits).unwrap_or(guess)
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Decoded<'a> {
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    let is_guessed = encoding != UTF_8 && Encoding::for_bom(bytes).is_none();
    Decoded { text, encoding, is_guessed, is_malformed }
}

/// Recognises mostly ASCII text in UTF-16, where every other byte is NUL. chardetng does not.
pub fn utf16_without_bom(bytes: &[u8]) -> Option<&'static Encoding> {
    let nuls_at = |parity| memchr::memchr_iter(0, bytes).filter(|at| at % 2 == parity).count();
    let is_mostly_nul = |parity| nuls_at(parity) > bytes.len() / 4;
    is_mostly_nul(1).then_some(UTF_16LE).or_else(|| is_mostly_nul(0).then_some(UTF_16BE))
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

pub fn has_utf8_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xEF\xBB\xBF")
}

pub fn has_utf16_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8. Other bytes stay as they are.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].to_vec(),
        Some(_) => decode(&bytes).text.into_owned().into_bytes(),
        None => bytes,
    }
}

pub fn without_crlf(bytes: &[u8]) -> Vec<u8> {
    let is_cr_of_crlf = |index: usize| bytes[index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(|&index| !is_cr_of_crlf(index)).map(|index| bytes[index]).collect()
}
