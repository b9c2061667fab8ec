//! What the property tests share.

use std::fmt::Debug;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::input::InputError;

/// A fixed seed, so that a failure repeats on every machine with no regression file.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Valid texts in which a few short runs of bytes are replaced.
pub fn spliced(
    valid: impl Strategy<Value = impl AsRef<[u8]> + Debug>,
    replacement: impl Strategy<Value = impl AsRef<[u8]> + Debug>,
    edits: Range<usize>,
) -> impl Strategy<Value = Vec<u8>> {
    let edits = vec((any::<Index>(), 0..4_usize, replacement), edits);
    (valid, edits).prop_map(|(text, edits)| {
        let mut bytes = text.as_ref().to_vec();
        for (position, length, replacement) in edits {
            let start = position.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), replacement.as_ref().to_vec());
        }
        bytes
    })
}

/// Up to `most` of the pieces, in any order.
pub fn joined(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}

/// A problem's valid inputs, with a few typos in each.
pub fn mangled(valid: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let plausible_byte = select(&b"0123456789-+ \r\n\0_CDGPSVX"[..]);
    let replacement = prop_oneof![
        3 => vec(plausible_byte, 0..3),
        1 => vec(any::<u8>(), 0..4),
        1 => any::<u64>().prop_map(|huge| huge.to_string().into_bytes()),
    ];
    spliced(valid, replacement, 1..4)
}

/// Whether `result` is whole lines of output, or a short printable message that names a line.
pub fn is_presentable(result: &Result<Vec<u8>, InputError>) -> bool {
    match result {
        Ok(output) => output.is_ascii() && output.ends_with(b"\n"),
        Err(error) => {
            let message = error.to_string();
            message.starts_with("line ")
                && message.len() < 1000
                && !message.contains(char::is_control)
        }
    }
}

pub fn words(arguments: &str) -> Vec<String> {
    arguments.split_whitespace().map(str::to_owned).collect()
}
