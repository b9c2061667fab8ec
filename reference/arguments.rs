//! Parses a generator's `key=value` arguments. The seed picks the sizes that they leave out.

use std::ops::RangeInclusive;

use super::input::quote;
use super::random::Random;

/// A size that an argument may set, such as `rows` in `rows=1..5`.
#[derive(Debug)]
pub struct GeneratorKey {
    pub name: &'static str,
    pub bounds: RangeInclusive<usize>,
}

/// A range for each key, in the order of the keys.
pub type SizeRanges<const KEYS: usize> = [RangeInclusive<usize>; KEYS];

/// Why a generator refuses its arguments.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{argument} {fault}; the keys, each with its widest range, are {keys}")]
pub struct ArgumentError {
    argument: String,
    fault: &'static str,
    keys: String,
}

/// Lists the keys with their bounds, as in `rows=1..50 pigs=0..9`.
pub fn describe(keys: &[GeneratorKey]) -> String {
    let widest = |GeneratorKey { name, bounds }: &GeneratorKey| {
        format!("{name}={}..{}", bounds.start(), bounds.end())
    };
    keys.iter().map(widest).collect::<Vec<_>>().join(" ")
}

/// Picks one of the weighted `choices`, then overrides the ranges that `arguments` set.
pub fn size_ranges<const KEYS: usize>(
    arguments: &[String],
    keys: &[GeneratorKey; KEYS],
    choices: &[(usize, SizeRanges<KEYS>)],
    random: &mut Random,
) -> Result<SizeRanges<KEYS>, ArgumentError> {
    let mut size_ranges = random.weighted(choices).clone();
    let mut given = [false; KEYS];
    for argument in arguments {
        let error =
            |fault| ArgumentError { argument: quote(argument), fault, keys: describe(keys) };
        let (name, value) = argument.split_once('=').ok_or_else(|| error("is not key=value"))?;
        let index = keys.iter().position(|key| key.name == name);
        let index = index.ok_or_else(|| error("has an unknown key"))?;
        if std::mem::replace(&mut given[index], true) {
            return Err(error("repeats a key"));
        }
        size_ranges[index] = range(value, &keys[index].bounds).map_err(error)?;
    }
    Ok(size_ranges)
}

fn range(
    value: &str,
    bounds: &RangeInclusive<usize>,
) -> Result<RangeInclusive<usize>, &'static str> {
    let (least, most) = value.split_once("..").unwrap_or((value, value));
    match (least.parse(), most.parse()) {
        (Ok(least), Ok(most)) if least > most => Err("has a range that runs backwards"),
        (Ok(least), Ok(most)) if bounds.contains(&least) && bounds.contains(&most) => {
            Ok(least..=most)
        }
        (Ok(_), Ok(_)) => Err("is out of bounds"),
        _ => Err("needs a whole number or a range such as 1..5"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::words;
    use super::*;

    fn ranges_for(arguments: &str) -> Result<SizeRanges<2>, String> {
        let keys = [
            GeneratorKey { name: "rows", bounds: 1..=50 },
            GeneratorKey { name: "pigs", bounds: 0..=9 },
        ];
        size_ranges(&words(arguments), &keys, &[(1, [1..=3, 0..=1])], &mut Random::new(0))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn arguments_replace_only_their_own_ranges() {
        assert_eq!(ranges_for(""), Ok([1..=3, 0..=1]));
        assert_eq!(ranges_for("rows=50"), Ok([50..=50, 0..=1]));
        assert_eq!(ranges_for("pigs=2..9 rows=7"), Ok([7..=7, 2..=9]));
    }

    #[test]
    fn a_bad_argument_is_explained_with_the_keys() {
        for (argument, fault) in [
            ("50", "is not key=value"),
            ("row=5", "has an unknown key"),
            ("pigs=2", "repeats a key"),
            ("rows=0", "is out of bounds"),
            ("rows=1..51", "is out of bounds"),
            ("rows=5..4", "has a range that runs backwards"),
            ("rows=1..", "needs a whole number or a range such as 1..5"),
        ] {
            assert_eq!(
                ranges_for(&format!("pigs=1 {argument}")).unwrap_err(),
                format!(
                    "\"{argument}\" {fault}; \
                     the keys, each with its widest range, are rows=1..50 pigs=0..9"
                )
            );
        }
    }
}
