//! Puts shards together into what one machine would have given.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::model::{
    Outcome, ProblemResult, Results, Rubric, SandboxLevel, Shard, ShardIndex, Standing, Subject,
    SubmissionResult, Verdict,
};
use crate::scoring::{apply_doubt, apply_rules, score_problem, score_submission, update_summaries};
use crate::store::read_results;
use crate::util::text;
use crate::workspace::{Event, Listener};

type ResultFiles = Vec<(PathBuf, Results)>;

struct ShardFile {
    shown: String,
    shard: Shard,
    results: Results,
}

/// Reads one file of results, or the files of all shards.
pub fn read_and_merge(paths: &[PathBuf], listener: &dyn Listener) -> Result<Results> {
    merge(read_all(paths)?, listener)
}

pub fn read_all(paths: &[PathBuf]) -> Result<ResultFiles> {
    paths.iter().map(|path| Ok((path.clone(), read_results(path)?))).collect()
}

/// A single file that is not a shard is returned unchanged.
pub fn merge(mut files: ResultFiles, listener: &dyn Listener) -> Result<Results> {
    if let [(_, Results { shard: None, .. })] = files.as_slice() {
        return Ok(files.remove(0).1);
    }
    let mut warnings = Vec::new();
    let parts = complete_set(files, &mut warnings)?;
    let first = parts.first().context("there is nothing to merge")?;
    let machines = BTreeSet::from_iter(parts.iter().flat_map(|part| part.results.machines.clone()));
    let levels = parts.iter().map(|part| part.results.sandbox);
    let mut whole = Results {
        sandbox: levels.fold(SandboxLevel::Full, SandboxLevel::weaker),
        partial: first.shard.partial,
        machines: machines.into_iter().collect(),
        ..first.results.clone()
    };
    warnings.extend(differences(&parts));
    whole.add_notes(parts.iter().flat_map(|part| part.results.notes.clone()));
    if whole.subject == Subject::Class {
        whole.submissions = parts.into_iter().flat_map(|part| part.results.submissions).collect();
        whole.sort_students();
    } else {
        join_cases(&mut whole, &parts)?;
    }
    update_summaries(&mut whole);
    warnings.iter().for_each(|warning| listener.notify(Event::Warning(warning)));
    Ok(whole)
}

fn join_cases(whole: &mut Results, parts: &[ShardFile]) -> Result<()> {
    let Shard { rubrics, fail_fast, .. } = &parts[0].shard;
    let (mut problems, mut is_skipping) = (Vec::new(), false);
    whole.problems.clear();
    for rubric in rubrics {
        let mut summaries = parts.iter().flat_map(|part| &part.results.problems);
        whole.problems.extend(summaries.find(|summary| summary.id == rubric.id).cloned());
        problems.push(join_problem(rubric, parts, *fail_fast, &mut is_skipping)?);
    }
    let one = parts[0].results.submissions.first().with_context(|| damaged(&parts[0].shown))?;
    whole.submissions = vec![score_submission(one.student.clone(), one.notes.clone(), problems)];
    whole.partial |= whole.has_skipped_cases();
    Ok(())
}

fn damaged(shown: &str) -> String {
    format!("{shown} is damaged, as it does not hold what its shard should; run that shard again")
}

/// Each shard once, in order.
fn complete_set(files: ResultFiles, warnings: &mut Vec<String>) -> Result<Vec<ShardFile>> {
    let mut parts: BTreeMap<u32, ShardFile> = BTreeMap::new();
    for (path, mut results) in files {
        let shown = text::path(&path);
        let Some(shard) = results.shard.take() else {
            let fix = "give only what --shard wrote, without --redact";
            bail!("{shown} is not a shard, so it cannot be merged; {fix}");
        };
        let (position, is_class) = (shard.position, results.subject == Subject::Class);
        let belongs = |one: &SubmissionResult| !is_class || position.has_student(&one.student.id);
        ensure!(position.is_valid() && results.submissions.iter().all(belongs), damaged(&shown));
        let part = ShardFile { shown, shard, results };
        parts.values().next().map_or(Ok(()), |other| ensure_alike(&part, other))?;
        if parts.get(&position.index).is_none_or(|earlier| replaces(&part, earlier, warnings)) {
            parts.insert(position.index, part);
        }
    }
    let count = parts.values().next().map_or(0, |part| part.shard.position.count);
    let absent = (1..=count).filter(|index| !parts.contains_key(index));
    let missing: Vec<_> = absent.map(|index| ShardIndex { index, count }.to_string()).collect();
    match missing.as_slice() {
        [] => Ok(parts.into_values().collect()),
        [one] => bail!(
            "shard {one} is missing; give its file too, or make it with --shard {one} --json FILE"
        ),
        _ => bail!("shards {} are missing; give all {count} files", text::list(missing, 12)),
    }
}

/// Of two files for one shard, whether to use the later: only if the earlier has an `ERROR` and the
/// later has none. Warns if their verdicts differ.
fn replaces(later: &ShardFile, earlier: &ShardFile, warnings: &mut Vec<String>) -> bool {
    let verdict = |outcome: &Outcome| (outcome.verdict, outcome.credit);
    if earlier.results.outcomes().map(verdict).eq(later.results.outcomes().map(verdict)) {
        return false;
    }
    let is_fixed = earlier.results.has_errors() && !later.results.has_errors();
    let counted = if is_fixed { "second" } else { "first" };
    warnings.push(format!(
        "{} and {} are both shard {}, and their verdicts differ; the {counted} counts",
        earlier.shown, later.shown, later.shard.position
    ));
    is_fixed
}

fn ensure_alike(part: &ShardFile, other: &ShardFile) -> Result<()> {
    let (own, theirs) = (&part.shard, &other.shard);
    let difference = if own.position.count != theirs.position.count {
        format!("is shard {}, not one of {} like", own.position, theirs.position.count)
    } else if own.suite != theirs.suite || own.fail_fast != theirs.fail_fast {
        "is from a different suite (its cases, settings, flags or grader version) than".to_owned()
    } else if own.programs != theirs.programs || part.results.subject != other.results.subject {
        let subject = if part.results.subject == Subject::Class { "class" } else { "program" };
        format!("is from a different {subject} than")
    } else {
        return Ok(());
    };
    let (one, other) = (&part.shown, &other.shown);
    bail!("{one} {difference} {other}; run all shards with the same command and files")
}

/// Warnings about shards that ran under different conditions, or that have errors.
fn differences(parts: &[ShardFile]) -> Vec<String> {
    let describe = |what: &str, of: fn(&Results) -> Option<String>, advice: &str| {
        let mut shards: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for part in parts {
            let value = text::visible(of(&part.results)?);
            shards.entry(value).or_default().push(part.shard.position.index.to_string());
        }
        let each = shards.iter().map(|(value, own)| format!("{value} ({})", text::list(own, 4)));
        let each = text::list(each, 6);
        (shards.len() > 1).then(|| format!("the shards ran {what}: {each}; {advice}"))
    };
    let host = |results: &Results| Some(results.machines.first()?.host.clone());
    let cpu = |results: &Results| Some(results.machines.first()?.cpu.clone());
    let level = |results: &Results| Some(results.sandbox.to_string());
    let near_the_limit = "a program near the time limit may pass on one and fail on another";
    let troubled = parts.iter().filter(|part| part.results.has_errors()).map(|part| {
        let host = host(&part.results).map(|host| format!(" on {}", text::visible(host)));
        format!("shard {}{}", part.shard.position, host.unwrap_or_default())
    });
    let troubled = text::list(troubled, 6);
    let warnings = [
        describe("on different hosts", host, "they should have the same compilers"),
        describe("on different CPUs", cpu, near_the_limit),
        describe("in different sandboxes", level, "the results name the weakest"),
        (!troubled.is_empty()).then(|| format!("there is an ERROR in {troubled}")),
    ];
    warnings.into_iter().flatten().collect()
}

/// `is_skipping` says that `fail_fast` has met its failure, here or in an earlier problem.
fn join_problem(
    rubric: &Rubric,
    parts: &[ShardFile],
    fail_fast: bool,
    is_skipping: &mut bool,
) -> Result<ProblemResult> {
    let all = parts.iter().flat_map(|part| part.results.entries()).map(|(_, piece)| piece);
    let pieces: Vec<&ProblemResult> = all.filter(|piece| piece.id == rubric.id).collect();
    let mut cases = HashMap::new();
    for piece in &pieces {
        cases.extend(piece.cases.iter().map(|case| (&case.name, (case, piece))));
    }
    let ran = pieces.iter().find(|piece| piece.verdict != Verdict::Skipped);
    let first = ran.or(pieces.first()).with_context(|| damaged("a file"))?;
    let is_unanimous = |of: fn(&ProblemResult) -> Option<&String>| {
        pieces.iter().all(|piece| piece.verdict == Verdict::Skipped || of(piece) == of(first))
    };
    let has_failed = !*is_skipping && is_unanimous(|piece| Some(&piece.failure.as_ref()?.cause));
    let failure = first.failure.clone().filter(|_| has_failed);

    let mut outcomes = Vec::new();
    for listed in &rubric.cases {
        let Some((case, piece)) = cases.get(&listed.name) else {
            let owner =
                parts.iter().find(|one| one.shard.position.has_case(&rubric.id, &listed.name));
            bail!(damaged(owner.map_or("a file", |part| &part.shown)));
        };
        let mut outcome = match &failure {
            Some(_) => Outcome::with_verdict(first.verdict),
            None if *is_skipping => Outcome::with_verdict(Verdict::Skipped),
            None => case.outcome.clone(),
        };
        // If the build failed on only one machine, that machine's cases show why.
        if failure.is_none() && outcome.verdict.is_failure() && outcome.failure.is_none() {
            outcome.failure = piece.failure.clone().map(Box::new);
        }
        *is_skipping |= fail_fast && Standing::of(&listed.labels, &outcome).fails_the_run();
        outcomes.push((outcome, case.reused));
    }
    let mut counted =
        rubric.cases.iter().zip(&outcomes).filter(|(case, _)| case.labels.skip.is_none());
    let has_skipped = counted.any(|(_, (outcome, _))| outcome.verdict == Verdict::Skipped);
    let is_in_doubt = !has_skipped && is_unanimous(|piece| Some(&piece.doubt.as_ref()?.cause));
    let mut whole = ProblemResult {
        program: first.program.clone(),
        language: first.language.clone(),
        failure,
        doubt: first.doubt.clone().filter(|_| is_in_doubt),
        ..score_problem(rubric.clone(), outcomes)
    };
    // Each shard has checked the rules on its own cases.
    let mut deductions = Vec::from_iter(pieces.iter().flat_map(|piece| piece.deductions.clone()));
    deductions.sort_by_key(|deduction| deduction.rule);
    deductions.dedup_by_key(|deduction| deduction.rule);
    apply_rules(&mut whole, Ok(deductions));
    apply_doubt(&mut whole);
    Ok(whole)
}
