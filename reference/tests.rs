//! Properties that every built-in problem must have.

use std::collections::HashSet;

use proptest::prelude::*;

use super::testing::{mangled, seeded, words};
use super::*;

#[test]
fn every_id_finds_its_own_problem() {
    for builtin in ALL {
        let same_id = ALL.iter().filter(|other| other.id == builtin.id);
        assert_eq!(same_id.count(), 1, "{} is listed twice", builtin.id);
        assert_eq!(find(builtin.id).map(|found| found.id), Some(builtin.id));
    }
}

#[test]
fn an_unknown_id_finds_nothing() {
    assert!(find("gold").is_none());
}

#[test]
fn every_problem_refuses_oversized_input() {
    let input = vec![b'\n'; MAX_INPUT_BYTES + 1];
    for builtin in ALL {
        assert_eq!(
            (builtin.solve)(&input).unwrap_err().to_string(),
            "the input is larger than 32 MiB, more than any built-in problem needs"
        );
    }
}

fn generated(builtin: &Builtin, arguments: &str, seed: u64) -> Vec<u8> {
    (builtin.generate)(&words(arguments), seed).unwrap()
}

fn text(input: &[u8]) -> String {
    String::from_utf8_lossy(input).into_owned()
}

/// Generated inputs that are short enough to try all their variants.
fn short_inputs(builtin: &Builtin, seeds: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..seeds).map(|seed| generated(builtin, "", seed)).filter(|input| input.len() < 400)
}

#[test]
fn generated_inputs_are_valid_varied_and_mostly_tiny() {
    for builtin in ALL {
        let inputs: Vec<_> = (0..1000).map(|seed| generated(builtin, "", seed)).collect();
        for input in &inputs {
            assert_eq!((builtin.validate)(input), Ok(()), "{}", text(input));
        }
        assert!(inputs.iter().collect::<HashSet<_>>().len() > 900);
        assert!(inputs.iter().filter(|input| input.len() < 150).count() > 600);
        assert!(inputs.iter().any(|input| input.len() > 2500));
    }
}

#[test]
fn the_generators_never_change() {
    for (id, pinned) in [("gold-miner", 0x68c9_b51c_290e_b78d), ("minions", 0xb715_013c_8e1b_b2a9)]
    {
        let bytes = (0..1000).flat_map(|seed| generated(find(id).unwrap(), "", seed));
        let digest = bytes.fold(0_u64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        assert_eq!(digest, pinned, "users' generated cases of {id} would all be stale");
    }
}

#[test]
fn each_key_gives_valid_inputs_at_both_its_bounds() {
    for builtin in ALL {
        for key in builtin.keys {
            for (value, seed) in [key.bounds.start(), key.bounds.end()].repeat(3).iter().zip(0..) {
                let argument = format!("{}={value}", key.name);
                let input = generated(builtin, &argument, seed);
                assert_eq!((builtin.validate)(&input), Ok(()), "{argument} {seed}");
            }
        }
    }
}

#[test]
fn every_variant_is_valid_different_and_no_longer() {
    for builtin in ALL {
        for input in short_inputs(builtin, 150) {
            for variant in (builtin.shrink)(&input, 0) {
                let is_sound = (builtin.validate)(&variant).is_ok()
                    && variant != input
                    && variant.len() <= input.len();
                assert!(is_sound, "{}became\n{}", text(&input), text(&variant));
            }
        }
    }
}

#[test]
fn any_path_of_variants_ends_without_repeating_itself() {
    for builtin in ALL {
        let mut random = random::Random::new(0);
        for mut input in short_inputs(builtin, 40) {
            let mut seen = HashSet::new();
            loop {
                let variants = (builtin.shrink)(&input, 0);
                let mut variants: Vec<_> = variants.collect();
                // The later variants make the smallest changes, so they are the likeliest to cycle.
                let timid = variants.split_off(variants.len() / 2);
                if timid.is_empty() {
                    break;
                }
                input = timid[random.below(timid.len())].clone();
                assert!(seen.insert(input.clone()), "{}", text(&input));
            }
            assert!(input.len() <= 18, "{}", text(&input));
        }
    }
}

#[test]
fn skipping_passes_over_exactly_so_many_variants() {
    for builtin in ALL {
        for input in short_inputs(builtin, 10) {
            let all: Vec<_> = (builtin.shrink)(&input, 0).collect();
            for skipped in [1, all.len() / 2, all.len(), usize::MAX] {
                assert!((builtin.shrink)(&input, skipped).eq(all.iter().skip(skipped).cloned()));
            }
        }
    }
}

#[test]
fn the_largest_inputs_shrink_to_the_smallest_in_few_steps() {
    for builtin in ALL {
        let largest = builtin.keys.iter().map(|key| format!("{}={} ", key.name, key.bounds.end()));
        let mut input = generated(builtin, &largest.collect::<String>(), 1);
        let late_variant = (builtin.shrink)(&input, 5000).next().unwrap();
        assert_eq!((builtin.validate)(&late_variant), Ok(()));
        let mut steps = 0;
        while let Some(variant) = (builtin.shrink)(&input, 0).next() {
            input = variant;
            steps += 1;
        }
        assert!(steps < 60 && input.len() <= 18, "{steps} steps to {}", text(&input));
    }
}

fn mangled_inputs() -> impl Strategy<Value = (&'static Builtin, Vec<u8>)> {
    (0..ALL.len(), any::<u64>()).prop_flat_map(|(index, seed)| {
        let builtin = &ALL[index];
        (Just(builtin), mangled(Just(text(&generated(builtin, "rows=1..3 columns=1..4", seed)))))
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn mangled_input_is_judged_consistently((builtin, input) in mangled_inputs()) {
        let is_solved = (builtin.solve)(&input).is_ok();
        match (builtin.validate)(&input) {
            Ok(()) => prop_assert!(is_solved),
            Err(error) => prop_assert!(testing::is_presentable(&Err(error))),
        }
        for variant in (builtin.shrink)(&input, 0).take(3) {
            prop_assert!(is_solved);
            prop_assert_eq!((builtin.validate)(&variant), Ok(()));
        }
    }
}
