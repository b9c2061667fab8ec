//! Finds the numbers in a text, and tells whether two are the same.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::modes::are_close_numbers;
use crate::model::Comparison;

static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?").expect("the pattern is valid")
});

/// Where each number is. A minus sign or a point counts only at the start of a word, so `3-4` is 3
/// and 4, and `No.5` is 5.
pub fn find_numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let with_prefix = |start: usize, prefix: &str| {
        let before = text[..start].strip_suffix(prefix.as_bytes())?;
        let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || prefix.as_bytes()[0] == *byte;
        (!before.last().is_some_and(goes_on)).then_some(before.len())
    };
    DIGITS.find_iter(text).map(move |digits| {
        let has_point = digits.as_bytes().contains(&b'.');
        let start =
            with_prefix(digits.start(), ".").filter(|_| !has_point).unwrap_or(digits.start());
        let start = with_prefix(start, "-").or(with_prefix(start, "\u{2212}")).unwrap_or(start);
        start..digits.end()
    })
}

/// One of those numbers with an ASCII sign, and a digit before any point.
pub fn plain_number(written: &[u8]) -> String {
    let written = String::from_utf8_lossy(written);
    let digits = written.trim_start_matches(['-', '\u{2212}']);
    let sign = if digits.len() < written.len() { "-" } else { "" };
    format!("{sign}0{digits}")
}

/// Whether they have exactly the same value, or a tolerance allows their difference.
pub fn is_same_number(expected: &str, actual: &str, comparison: &Comparison) -> bool {
    exact_number(expected).is_some_and(|wanted| Some(wanted) == exact_number(actual))
        || are_close_numbers(expected.as_bytes(), actual.as_bytes(), comparison)
}

/// The sign, the significant digits and the power of ten, so that `1.50` and `15e-1` are equal.
fn exact_number(written: &str) -> Option<(bool, String, i128)> {
    let unsigned = written.strip_prefix('-').unwrap_or(written);
    let number = Some(unsigned).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?;
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let trailing_zeros = digits.len() - digits.trim_end_matches('0').len();
    let power =
        i128::from(exponent.parse::<i64>().ok()?) + trailing_zeros as i128 - fraction.len() as i128;
    Some((unsigned != written, significant.to_owned(), power))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::find_numbers;

    fn found(text: &str) -> Vec<&str> {
        find_numbers(text.as_bytes()).map(|place| &text[place]).collect()
    }

    #[test]
    fn a_sign_or_a_point_counts_only_at_the_start_of_a_word() {
        assert_eq!(
            found("(1.50,-2) 3-4 No.5 -.5 --6 7. 1e-3m"),
            ["1.50", "-2", "3", "4", "5", "-.5", "6", "7", "1e-3"]
        );
    }

    proptest! {
        #![proptest_config(crate::reference::testing::seeded(2000))]

        #[test]
        fn the_words_around_numbers_change_nothing(parts in prop::collection::vec(("[a-z .-]{0,6}[ =(:,]", "-?[0-9]{1,4}([.][0-9]{1,3})?"), 0..6)) {
            let text = String::from_iter(parts.iter().map(|(words, number)| format!("{words}{number} ")));
            prop_assert_eq!(found(&text), Vec::from_iter(parts.iter().map(|(_, number)| number)));
        }
    }
}
