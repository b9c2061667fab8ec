//! Gives each program its diagnosis, from the cache if it is there.

use super::judged::JudgedProgram;
use crate::judge::Diagnoser;
use crate::util::Interrupted;
use crate::workspace::{Engine, Stage};

const HOW: &str = "diagnose";

/// Returns notes for staff, such as on a missing tool.
pub fn add_diagnoses(
    engine: &Engine<'_>,
    judged: &mut [JudgedProgram<'_>],
) -> Result<Vec<String>, Interrupted> {
    let mut due = Vec::new();
    for program in judged {
        match (program.saved(HOW), program.source()) {
            (Some(saved), _) => program.result.findings = saved,
            (None, source) => due.extend(source.map(|source| (program, source))),
        }
    }
    if due.is_empty() {
        return Ok(Vec::new());
    }
    let found = engine.run_stage(Stage::Diagnosing, due.len(), |judge| {
        judge.for_each(due.len(), |worker, index| {
            let (program, source) = &due[index];
            let mut diagnoser = Diagnoser {
                builder: judge.builder,
                programs: &program.built,
                problem: program.problem,
                source,
                outcomes: &Vec::from_iter(program.result.cases.iter().map(|case| &case.outcome)),
                notes: Vec::new(),
            };
            let findings = diagnoser.run(worker);
            // With a note, more may be found once the machine has been put right.
            if diagnoser.notes.is_empty() && !judge.session.is_interrupted() {
                program.save(HOW, &findings);
            }
            (judge.on_case_done)();
            (findings, diagnoser.notes)
        })
    })?;
    let mut all_notes = Vec::new();
    for ((program, _), (findings, notes)) in due.into_iter().zip(found) {
        program.result.findings = findings;
        all_notes.extend(notes);
    }
    Ok(all_notes)
}
