use std::sync::Arc;

use anyhow::Result;

use super::console::{Console, print};
use super::flags::{JudgeFlags, SuiteFlags};
use super::status::Status;
use crate::authoring::check::{Review, Severity, Subject};
use crate::authoring::{Toolkit, check_report};
use crate::suite::{LoadedProblems, Problem, ProblemInfo};
use crate::util::Interrupted;
use crate::workspace::{Engine, Stage, Trust, Workspace};

const EXAMPLES: &str = "\
Examples:
  grader check                the whole suite
  grader check -p sum --fix   one problem, after mending how its files are saved";

/// Look for faults in the suite itself, and see which cases catch its known wrong solutions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// First mend the case files that have CRLF, a BOM, UTF-16 or an odd missing final newline
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl CheckArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let request = self.suite.request(&self.judging);
        let workspace = Workspace::open(&request, console)?;
        let selected = workspace.selected()?;
        let mut readings = Readings::of(&workspace, &selected)?;
        let problems = &readings.listed.problems;
        let engine = Engine::start(&workspace, problems, &[], Trust::OneProgram)?;

        let mut reviews = Vec::new();
        for info in &selected {
            let mut findings = Vec::new();
            if let Some(subject) = readings.subject(&workspace, info).filter(|_| self.fix) {
                findings = engine
                    .judge(Stage::Fixing, subject.runs(), |judge| subject.fix(judge))
                    .ok_or(Interrupted)?;
            }
            if !findings.is_empty() {
                readings = Readings::of(&workspace, &selected)?;
            }
            let LoadedProblems { faults, unreadable, .. } = &readings.judged;
            for (severity, messages) in [(Severity::Fault, faults), (Severity::Error, unreadable)] {
                let own = messages.iter().filter(|(id, _)| *id == info.id);
                findings.extend(own.map(|(_, message)| severity.of(message)));
            }
            let mut review = match readings.subject(&workspace, info) {
                Some(subject) => engine
                    .judge(Stage::Checking, subject.runs(), |judge| subject.review(judge))
                    .ok_or(Interrupted)?,
                None if findings.is_empty() => continue,
                None => {
                    findings.push(Severity::NotChecked.of("all else, since no case can be read"));
                    Review { id: info.id.clone(), ..Review::default() }
                }
            };
            review.findings.splice(..0, findings);
            print(check_report::render(&review, console.verbosity, console.stdout_style))?;
            reviews.push(review);
        }
        print(check_report::summary(&reviews))?;
        let findings = reviews.iter().flat_map(|review| &review.findings);
        Ok(match findings.map(|finding| finding.severity).max() {
            Some(Severity::Error) => Status::Trouble,
            Some(Severity::Fault) => Status::Failure,
            _ => Status::Success,
        })
    }
}

/// The suite, read in each of the ways that a [`Subject`] holds it.
struct Readings {
    listed: LoadedProblems,
    judged: LoadedProblems,
    whole: LoadedProblems,
}

impl Readings {
    fn of(workspace: &Workspace<'_>, selected: &[Arc<ProblemInfo>]) -> Result<Self> {
        let patterns = &workspace.request.case_patterns;
        Ok(Self {
            listed: workspace.survey(selected, patterns, false)?,
            judged: workspace.survey(selected, patterns, true)?,
            whole: workspace.survey(selected, &[], false)?,
        })
    }

    /// `None` if the problem has no case to look at.
    fn subject(&self, workspace: &Workspace<'_>, info: &ProblemInfo) -> Option<Subject<'_>> {
        fn find<'a>(survey: &'a LoadedProblems, id: &str) -> Option<&'a Problem> {
            survey.problems.iter().find(|problem| problem.info.id == id)
        }
        let in_words = |error: anyhow::Error| format!("{error:#}");
        let reference = info.solver();
        Some(Subject {
            listed: find(&self.listed, &info.id)?,
            judged: find(&self.judged, &info.id),
            whole: find(&self.whole, &info.id)?,
            reference: reference.map(|name| workspace.program(name).map_err(in_words)),
            toolkit: Toolkit::of(&workspace, info).map_err(in_words),
            solutions: workspace.solutions(info),
            derives_time: info.has_assumed_time && workspace.request.overrides.time.is_none(),
        })
    }
}
