//! Byte order marks, line endings and legacy encodings.

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub fn has_utf8_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(UTF8_BOM)
}

pub fn has_utf16_bom(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8. Other bytes stay as they are.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].to_vec(),
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    }
}

pub fn without_crlf(bytes: &[u8]) -> Vec<u8> {
    let is_cr_of_crlf = |index: usize| bytes[index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(|&index| !is_cr_of_crlf(index)).map(|index| bytes[index]).collect()
}

/// The legacy encoding that text which is not UTF-8 is most likely in.
pub fn guess_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Deny)
}
