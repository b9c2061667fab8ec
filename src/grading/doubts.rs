//! Whether the right file was judged as the program.

use crate::model::{
    Entry, Failure, MismatchKind, Outcome, ProblemResult, Program, SourceProgram, Symptom, Verdict,
};

pub fn fallback_note(entry: &Entry, result: &ProblemResult) -> Option<String> {
    let Entry::Program(Program::Source(source)) = entry else { return None };
    let (first, taken) = (&source.shown, &source.fallback.as_ref()?.program.shown);
    (result.program.as_ref() == Some(taken))
        .then(|| format!("took {taken} as the program, since {first} does not build without it"))
}

/// The reason for `UNCLEAR`, if the program earns nothing. `has_whole_score` is false if the user
/// picked some cases: failing just those does not suggest that the wrong file was chosen.
pub fn doubt_about(
    source: &SourceProgram,
    outcomes: &[&Outcome],
    has_whole_score: bool,
) -> Option<Failure> {
    let all = |holds: fn(&Outcome) -> bool| outcomes.iter().all(|outcome| holds(outcome));
    let is_silent = all(|one| one.mismatch.is_some_and(|at| at.kind == MismatchKind::NoOutput));
    source.doubts.iter().find_map(|doubt| {
        let (is_seen, symptom) = match doubt.symptom {
            Symptom::CompileError => (all(|one| one.verdict == Verdict::Ce), "does not compile"),
            Symptom::NoOutput => (is_silent, "prints nothing"),
            Symptom::NoPoints if has_whole_score => (
                all(|one| !matches!(one.verdict, Verdict::Skipped | Verdict::Unclear)),
                "earns nothing",
            ),
            Symptom::NoPoints => (
                is_silent || all(|one| matches!(one.verdict, Verdict::Ce | Verdict::Re)),
                "does not work at all",
            ),
        };
        is_seen.then(|| Failure::because(format!("{} {symptom}. {}", source.shown, doubt.cause)))
    })
}
