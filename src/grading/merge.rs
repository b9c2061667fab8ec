//! Puts shards together into what one machine would have given.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::model::{
    Outcome, ProblemResult, Results, Rubric, SandboxLevel, Shard, ShardIndex, Subject,
    SubmissionResult, Verdict,
};
use crate::scoring::{apply_doubt, count_passes, score_problem, score_submission};
use crate::store::read_results;
use crate::util::text;
use crate::workspace::{Event, Listener};

struct ShardFile {
    shown: String,
    shard: Shard,
    results: Results,
}

/// Reads one file of results, or the files of all shards.
pub fn read_and_merge(paths: &[PathBuf], listener: &dyn Listener) -> Result<Results> {
    merge(read_all(paths)?, listener)
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Results)>> {
    paths.iter().map(|path| Ok((path.clone(), read_results(path)?))).collect()
}

/// One file that is no shard stands as it is.
pub fn merge(mut files: Vec<(PathBuf, Results)>, listener: &dyn Listener) -> Result<Results> {
    if let [(_, Results { shard: None, .. })] = files.as_slice() {
        return Ok(files.remove(0).1);
    }
    let mut warnings = Vec::new();
    let parts = complete_set(files, &mut warnings)?;
    let first = parts.first().context("there is nothing to merge")?;
    let machines: BTreeSet<_> =
        parts.iter().flat_map(|part| part.results.machines.clone()).collect();
    let mut whole = Results {
        sandbox: parts
            .iter()
            .map(|part| part.results.sandbox)
            .fold(SandboxLevel::Full, SandboxLevel::weaker),
        partial: first.shard.partial,
        machines: machines.into_iter().collect(),
        ..first.results.clone()
    };
    warnings.extend(differences(&parts));
    if whole.subject == Subject::Class {
        whole.submissions = parts.into_iter().flat_map(|part| part.results.submissions).collect();
        sort_students(&mut whole);
    } else {
        join_cases(&mut whole, &parts)?;
    }
    count_passes(&mut whole);
    warnings.iter().for_each(|warning| listener.notify(Event::Warning(warning)));
    Ok(whole)
}

/// Naturally, as a class is read.
pub fn sort_students(results: &mut Results) {
    results.submissions.sort_by(|a, b| {
        let (a, b) = (&a.student.id, &b.student.id);
        alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b))
    });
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
fn complete_set(
    files: Vec<(PathBuf, Results)>,
    warnings: &mut Vec<String>,
) -> Result<Vec<ShardFile>> {
    let mut parts: BTreeMap<u32, ShardFile> = BTreeMap::new();
    for (path, mut results) in files {
        let shown = text::path(&path);
        let shard = results.shard.take().with_context(|| {
            format!("{shown} is not a shard, so it cannot be merged; give only what --shard wrote, without --redact")
        })?;
        let is_in_place = |one: &SubmissionResult| shard.share.has_student(&one.student.id);
        ensure!(
            shard.share.is_valid()
                && (results.subject != Subject::Class
                    || results.submissions.iter().all(is_in_place)),
            damaged(&shown)
        );
        let part = ShardFile { shown, shard, results };
        parts.values().next().map_or(Ok(()), |other| ensure_alike(&part, other))?;
        match parts.get(&part.shard.share.index) {
            Some(earlier) if !verdicts(earlier).eq(verdicts(&part)) => {
                let is_fixed = has_errors(&earlier.results) && !has_errors(&part.results);
                let counted = if is_fixed { "second" } else { "first" };
                warnings.push(format!(
                    "{} and {} are both shard {}, and their verdicts differ; the {counted} counts",
                    earlier.shown, part.shown, part.shard.share
                ));
                if is_fixed {
                    parts.insert(part.shard.share.index, part);
                }
            }
            Some(_) => {}
            None => drop(parts.insert(part.shard.share.index, part)),
        }
    }
    let count = parts.values().next().map_or(0, |part| part.shard.share.count);
    let missing: Vec<String> = (1..=count)
        .filter(|index| !parts.contains_key(index))
        .map(|index| ShardIndex { index, count }.to_string())
        .collect();
    match missing.as_slice() {
        [] => Ok(parts.into_values().collect()),
        [one] => bail!(
            "shard {one} is missing; give its file too, or make it with --shard {one} --json FILE"
        ),
        _ => bail!("shards {} are missing; give all {count} files", text::list(missing, 12)),
    }
}

fn verdicts(part: &ShardFile) -> impl Iterator<Item = (Verdict, Option<f64>)> {
    let cases = part.results.entries().flat_map(|(_, problem)| &problem.cases);
    cases.map(|case| (case.outcome.verdict, case.outcome.credit))
}

fn has_errors(results: &Results) -> bool {
    results.has(|verdict| verdict == Verdict::Error)
}

fn ensure_alike(part: &ShardFile, other: &ShardFile) -> Result<()> {
    let (own, theirs) = (&part.shard, &other.shard);
    let difference = if own.share.count != theirs.share.count {
        format!("is shard {}, not one of {} like", own.share, theirs.share.count)
    } else if own.suite != theirs.suite || own.fail_fast != theirs.fail_fast {
        "is from a different suite (its cases, settings, flags or grader version) than".to_owned()
    } else if own.programs != theirs.programs || part.results.subject != other.results.subject {
        format!(
            "is from a different {} than",
            if part.results.subject == Subject::Class { "class" } else { "program" }
        )
    } else {
        return Ok(());
    };
    bail!(
        "{} {difference} {}; run all shards with the same command and files",
        part.shown,
        other.shown
    )
}

fn differences(parts: &[ShardFile]) -> Vec<String> {
    let describe = |what: &str, consequence: &str, of: &dyn Fn(&Results) -> Option<String>| {
        let mut shards: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for part in parts {
            shards
                .entry(text::visible(of(&part.results)?))
                .or_default()
                .push(part.shard.share.index.to_string());
        }
        let each =
            shards.iter().map(|(value, indices)| format!("{value} ({})", text::list(indices, 4)));
        (shards.len() > 1)
            .then(|| format!("the shards ran {what}: {}; {consequence}", text::list(each, 6)))
    };
    let cpus = describe(
        "on different CPUs",
        "a program near the time limit may pass on one and fail on another",
        &|results| Some(results.machines.first()?.cpu.clone()),
    );
    let hosts = describe("on different hosts", "they should have the same compilers", &|results| {
        Some(results.machines.first()?.host.clone())
    });
    let levels = describe("in different sandboxes", "the results name the weakest", &|results| {
        Some(results.sandbox.to_string())
    });
    let troubled = parts.iter().filter(|part| has_errors(&part.results)).map(|part| {
        let host = part
            .results
            .machines
            .first()
            .map(|machine| format!(" on {}", text::visible(&machine.host)));
        format!("shard {}{}", part.shard.share, host.unwrap_or_default())
    });
    let errors = Some(text::list(troubled, 6))
        .filter(|list| !list.is_empty())
        .map(|list| format!("there is an ERROR in {list}"));
    [hosts, cpus, levels, errors].into_iter().flatten().collect()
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
    let cases: HashMap<&str, _> = pieces
        .iter()
        .flat_map(|piece| piece.cases.iter().map(move |case| (case.name.as_str(), (case, *piece))))
        .collect();
    let ran = pieces.iter().find(|piece| piece.verdict != Verdict::Skipped);
    let first = ran.or(pieces.first()).with_context(|| damaged("a file"))?;
    let is_unanimous = |of: fn(&ProblemResult) -> Option<&String>| {
        pieces.iter().all(|piece| piece.verdict == Verdict::Skipped || of(piece) == of(first))
    };
    let failure = first
        .failure
        .clone()
        .filter(|_| !*is_skipping && is_unanimous(|piece| Some(&piece.failure.as_ref()?.cause)));

    let mut outcomes = Vec::new();
    for listed in &rubric.cases {
        let owner =
            || parts.iter().find(|part| part.shard.share.has_case(&rubric.id, &listed.name));
        let (case, piece) = cases
            .get(listed.name.as_str())
            .with_context(|| damaged(owner().map_or("a file", |part| &part.shown)))?;
        let mut outcome = match &failure {
            Some(_) => Outcome::not_run(first.verdict),
            None if *is_skipping => Outcome::not_run(Verdict::Skipped),
            None => case.outcome.clone(),
        };
        // A build that failed on one machine only is a matter of that machine's cases.
        if failure.is_none() && outcome.verdict.is_failure() && outcome.failure.is_none() {
            outcome.failure = piece.failure.clone().map(Box::new);
        }
        *is_skipping |= fail_fast && outcome.verdict.is_failure();
        outcomes.push((outcome, case.reused));
    }
    let has_skipped = outcomes.iter().any(|(outcome, _)| outcome.verdict == Verdict::Skipped);
    let doubt = first
        .doubt
        .clone()
        .filter(|_| !has_skipped && is_unanimous(|piece| Some(&piece.doubt.as_ref()?.cause)));
    let mut whole = ProblemResult {
        program: first.program.clone(),
        language: first.language.clone(),
        failure,
        doubt,
        ..score_problem(rubric.clone(), outcomes)
    };
    apply_doubt(&mut whole);
    Ok(whole)
}
