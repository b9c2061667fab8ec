//! The built-in problems, one folder each. Nothing here depends on the rest of the grader.

mod input;
#[cfg(test)]
mod testing;

pub use input::{InputError, MAX_INPUT_BYTES};

/// A problem whose reference solution is part of the grader.
#[derive(Debug)]
pub struct Builtin {
    /// The name used in `grader solve ID` and `reference = "builtin:ID"`.
    pub id: &'static str,
    /// Turns a whole input into the whole expected output.
    pub solve: fn(&[u8]) -> Result<Vec<u8>, InputError>,
}

macro_rules! register {
    ($($id:literal => $module:ident,)+) => {
        $(mod $module;)+

        /// Every built-in problem.
        pub const ALL: &[Builtin] = &[$(Builtin { id: $id, solve: $module::solve }),+];
    };
}

register! {
    "gold-miner" => gold_miner,
    "minions" => minions,
}

/// The built-in problem with exactly this id.
pub fn find(id: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.id == id)
}

#[cfg(test)]
mod tests {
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
}
