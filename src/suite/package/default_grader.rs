//! Kattis's default grader, which gives each group of a legacy package a verdict and a score.
//!
//! Students' marks come from the cases' points. `check` uses this to judge a package as
//! problemtools would.

use std::path::PathBuf;

use anyhow::Result;

use super::reading::{Yaml, file_error, unsupported};
use crate::model::Verdict;
use crate::suite::groups::POINTS_EPSILON;
use crate::util::text;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScoreMode {
    #[default]
    Sum,
    Average,
    Min,
    Max,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum VerdictMode {
    #[default]
    WorstError,
    FirstError,
    AlwaysAccept,
}

/// A group's `grader_flags`.
#[derive(Default)]
pub struct GraderFlags {
    pub score_mode: ScoreMode,
    pub verdict_mode: VerdictMode,
    pub ignores_sample: bool,
    pub accepts_if_any: bool,
}

impl GraderFlags {
    pub fn read(yaml: &Yaml) -> Result<Self> {
        let mut flags = Self::default();
        for flag in yaml.words("grader_flags")? {
            match flag.as_str() {
                "sum" => flags.score_mode = ScoreMode::Sum,
                "avg" => flags.score_mode = ScoreMode::Average,
                "min" => flags.score_mode = ScoreMode::Min,
                "max" => flags.score_mode = ScoreMode::Max,
                "worst_error" | "no_errors" => flags.verdict_mode = VerdictMode::WorstError,
                "first_error" => flags.verdict_mode = VerdictMode::FirstError,
                "always_accept" => flags.verdict_mode = VerdictMode::AlwaysAccept,
                "ignore_sample" => flags.ignores_sample = true,
                "accept_if_any_accepted" => flags.accepts_if_any = true,
                _ => return Err(unsupported(&yaml.path, format!("the grader flag `{flag}`"))),
            }
        }
        Ok(flags)
    }

    fn verdict(&self, verdicts: &[Verdict]) -> Verdict {
        use Verdict::{Ac, Error, Mle, Ole, Re, Tle, Wa};
        let found = match self.verdict_mode {
            _ if self.accepts_if_any && verdicts.contains(&Ac) => None,
            VerdictMode::WorstError => {
                [Error, Re, Mle, Tle, Ole, Wa].into_iter().find(|one| verdicts.contains(one))
            }
            VerdictMode::FirstError => verdicts.iter().copied().find(|one| *one != Ac),
            VerdictMode::AlwaysAccept => None,
        };
        found.unwrap_or(Ac)
    }

    fn score(&self, scores: &[f64]) -> f64 {
        let all = scores.iter().copied();
        match self.score_mode {
            ScoreMode::Sum => all.sum(),
            ScoreMode::Average => all.sum::<f64>() / scores.len().max(1) as f64,
            ScoreMode::Min => all.reduce(f64::min).unwrap_or(0.0),
            ScoreMode::Max => all.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

/// Whether a group's first failure ends it.
pub fn stops_early(yaml: &Yaml) -> Result<bool> {
    Ok(yaml.text("on_reject")?.as_deref() != Some("continue"))
}

/// The least and the most that a group may score. `None` if its `range` is malformed.
pub fn range(yaml: &Yaml) -> Option<[f64; 2]> {
    match yaml.words("range").ok()?.as_slice() {
        [] => Some([f64::NEG_INFINITY, f64::INFINITY]),
        [low, high] => {
            Some([low.parse().ok()?, high.parse().ok()?]).filter(|[low, high]| low <= high)
        }
        _ => None,
    }
}

pub struct GradedGroup {
    /// Its folder.
    path: PathBuf,
    flags: GraderFlags,
    stops_early: bool,
    accept_score: f64,
    reject_score: f64,
    range: Option<[f64; 2]>,
    members: Vec<GradedMember>,
}

pub enum GradedMember {
    Case(String),
    Group(GradedGroup),
}

pub struct GroupResult {
    /// Never `PARTIAL`, which Kattis calls accepted.
    pub verdict: Verdict,
    pub score: f64,
    /// Each group whose score is outside its `range`: its folder, and the two in words.
    pub out_of_range: Vec<(PathBuf, String)>,
}

impl GradedGroup {
    pub(super) fn new(yaml: &Yaml, members: Vec<GradedMember>) -> Result<Self> {
        Ok(Self {
            path: yaml.path.with_file_name(""),
            flags: GraderFlags::read(yaml)?,
            stops_early: stops_early(yaml)?,
            accept_score: yaml.number("accept_score")?.unwrap_or(1.0),
            reject_score: yaml.number("reject_score")?.unwrap_or(0.0),
            range: range(yaml),
            members,
        })
    }

    /// An error for each such group, but not for those inside it, which may inherit the `range`.
    pub(super) fn malformed_ranges(&self) -> Vec<String> {
        if self.range.is_none() {
            let cause = "its `range` must be two numbers, the lower first, such as `0 100`";
            return vec![file_error(&self.path, cause).to_string()];
        }
        let within = |member: &GradedMember| match member {
            GradedMember::Case(_) => Vec::new(),
            GradedMember::Group(inner) => inner.malformed_ranges(),
        };
        self.members.iter().flat_map(within).collect()
    }

    /// `result_of` gives a case's verdict, and its score if the validator gives that.
    pub fn grade(&self, result_of: &dyn Fn(&str) -> (Verdict, Option<f64>)) -> GroupResult {
        let (mut verdicts, mut scores, mut out_of_range) = (Vec::new(), Vec::new(), Vec::new());
        for member in &self.members {
            let (verdict, score) = match member {
                GradedMember::Case(name) => match result_of(name) {
                    (Verdict::Ac | Verdict::Partial, score) => {
                        (Verdict::Ac, score.unwrap_or(self.accept_score))
                    }
                    (verdict, _) => (verdict, self.reject_score),
                },
                GradedMember::Group(inner) => {
                    let result = inner.grade(result_of);
                    out_of_range.extend(result.out_of_range);
                    (result.verdict, result.score)
                }
            };
            verdicts.push(verdict);
            scores.push(score);
            if verdict != Verdict::Ac && self.stops_early {
                break;
            }
        }
        let score = self.flags.score(&scores);
        if let Some([low, high]) = self.range
            && !(low - POINTS_EPSILON..=high + POINTS_EPSILON).contains(&score)
        {
            let words = format!("{}, outside the `range` of {low} to {high}", text::number(score));
            out_of_range.push((self.path.clone(), words));
        }
        GroupResult { verdict: self.flags.verdict(&verdicts), score, out_of_range }
    }
}
