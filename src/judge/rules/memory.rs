//! The `memory` rule: runs the cases once more, under AddressSanitizer or Valgrind.
//!
//! That run has far higher limits, and gives no case a verdict.

use std::time::Duration;

use super::check::{RuleBreach, RuleCheck};
use super::memory_report::first_fault;
use crate::build::Runnable;
use crate::config::MemoryTool;
use crate::judge::check::CheckOutcomes;
use crate::judge::instrumented::{self, VALGRIND_PACKAGE, roomier};
use crate::judge::spec::RunSpec;
use crate::model::{Failure, Language, Outcome, Verdict, Words};
use crate::sandbox::Worker;
use crate::suite::Case;
use crate::util::{digest, text};

/// Both tools are told to end with this status after a fault, in case their report is cut off.
const FAULT_STATUS: i32 = 86;
const SANITIZER_OPTIONS: &str =
    "detect_leaks=1:exitcode=86:allocator_may_return_null=1:print_legend=0:color=never";
const VALGRIND: &str = "valgrind -q --vgdb=no --error-exitcode=86 --undef-value-errors=no --leak-check=full --errors-for-leak-kinds=definite,indirect";
/// Both C and C++. A tool that misses this leak does not work here.
const LEAKING_PROGRAM: &str = "#include <stdlib.h>\nstatic void *volatile kept;\nint main(void) {\n  for (int i = 0; i < 9; i++) kept = malloc(9);\n  return 0;\n}\n";

fn with_tool(language: &Language, tool: MemoryTool) -> Language {
    let is_wanted =
        |flag: &&String| tool == MemoryTool::Sanitizer || !flag.starts_with("-fsanitize");
    let mut checked = language
        .with_flags(&Vec::from_iter(language.memory_flags.0.iter().filter(is_wanted).cloned()));
    match tool {
        MemoryTool::Sanitizer => {
            drop(checked.env.insert("ASAN_OPTIONS".to_owned(), SANITIZER_OPTIONS.to_owned()))
        }
        MemoryTool::Valgrind => {
            checked.compile.0.retain(|word| !word.starts_with("-fsanitize"));
            checked.run =
                Words(VALGRIND.split(' ').map(str::to_owned).chain(checked.run.0).collect());
            checked.install = VALGRIND_PACKAGE.to_owned();
        }
    }
    // The leaking program tests the tools in its place.
    checked.hello.clear();
    checked
}

pub fn check(
    rules: &RuleCheck<'_>,
    worker: &mut Worker<'_>,
    tool: Option<MemoryTool>,
) -> RuleBreach {
    for (build, source) in rules.builds() {
        let Some(language) = build.runnable.iter().find_map(Runnable::language) else { continue };
        if !language.is_native() {
            return rules.not_applicable(language, |it| it.is_native());
        } else if source.recipes[0].skips_compile {
            return Err(
                "the grader compiles nothing for a test command that has no {exe}".to_owned()
            );
        }
        let usual =
            if language.markers.is_empty() { MemoryTool::Sanitizer } else { MemoryTool::Valgrind };
        let tool = tool.unwrap_or(usual);
        check_tool(rules, worker, with_tool(language, tool))?;
        let names = Vec::from_iter(rules.problem.info.names());
        let checked =
            instrumented::build(rules.builder, worker, (source, &names), |it| with_tool(it, tool));
        let checked = checked.map_err(|failure| failure.to_string())?;
        let cases = rules.problem.cases.iter().zip(rules.verdicts.iter().copied());
        // A program that was stopped would only be stopped again, and one test stops the others.
        let mut stopped = cases
            .clone()
            .filter(|(_, verdict)| matches!(verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole));
        if build.kind.has_tests
            && stopped.any(|(case, _)| std::ptr::eq(rules.programs.build_for(case), build))
        {
            continue;
        }
        let mut cases = Vec::from_iter(cases.filter(|(case, verdict)| {
            matches!(verdict, Verdict::Ac | Verdict::Partial | Verdict::Wa | Verdict::Re)
                && std::ptr::eq(rules.programs.build_for(case), build)
        }));
        cases.sort_by_key(|(case, verdict)| {
            (case.scoring.is_hidden, build.kind.has_tests && *verdict != Verdict::Re)
        });
        // One run has all the tests in it.
        cases.truncate(if build.kind.has_tests { 1 } else { usize::MAX });
        let cached = rules.cache.and_then(|cache| cache.of(&checked));
        for (case, verdict) in cases {
            let slowdown = if tool == MemoryTool::Valgrind { 100 } else { 30 };
            let time = (case.settings.time * slowdown).max(Duration::from_secs(20));
            let settings = roomier(&case.settings, time);
            let spec =
                RunSpec { program: &checked, settings: &settings, ..rules.programs.spec(case) };
            let mut run =
                || CheckOutcomes::single(check_case(rules, worker, &spec, case, verdict, tool));
            let outcomes = match &cached {
                Some(cached) => cached.reuse_or(&spec, "the memory rule on", &case.name, run).0,
                None => run(),
            };
            match outcomes.combined() {
                Outcome { verdict: Verdict::Error, failure, .. } => {
                    return Err(failure.unwrap_or_default().cause);
                }
                Outcome { failure: Some(fault), .. } => {
                    let place = match case.scoring.is_hidden {
                        _ if build.kind.has_tests => "In the unit tests".to_owned(),
                        true => "On a hidden case".to_owned(),
                        false => format!("On the case {}", text::visible(&case.name)),
                    };
                    return Ok(Some(format!("{place}, the program {}", fault.cause)));
                }
                _ => {}
            }
        }
    }
    Ok(None)
}

/// `AC` if the run is clean, `WA` with the fault if it is not, or `ERROR`. `usual` is the case's verdict.
fn check_case(
    rules: &RuleCheck<'_>,
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    case: &Case,
    usual: Verdict,
    tool: MemoryTool,
) -> Outcome {
    if spec.given.test.is_some() && tool == MemoryTool::Valgrind {
        return Outcome::error("Valgrind cannot run a test command; use the sanitizer");
    }
    let (Outcome { verdict, failure, .. }, report) =
        match instrumented::run(rules.builder, worker, spec, usual) {
            Ok(ran) => ran,
            Err(error) => return Outcome::error(text::visible(error.to_string())),
        };
    let status = failure.and_then(|failure| failure.exit_status);
    let found = |cause: String| Outcome::failed(Verdict::Wa, Failure::because(cause));
    match (first_fault(&report, rules.code()), verdict) {
        (Some(fault), _) => {
            let label = if fault.is_a_leak() { "allocated at" } else { "at" };
            found(
                fault.what.to_owned()
                    + &fault.place.map(|place| format!("\n{label} {place}")).unwrap_or_default(),
            )
        }
        // It has crashed already, as by endless recursion, and the tool has nothing to add.
        (None, Verdict::Re) if usual == Verdict::Re => Outcome::with_verdict(Verdict::Ac),
        (None, Verdict::Re) if status == Some(FAULT_STATUS) && !is_a_tools_failure(&report) => {
            found("leaks or misuses memory".to_owned())
        }
        (None, Verdict::Ac | Verdict::Partial | Verdict::Wa) if !is_a_tools_failure(&report) => {
            Outcome::with_verdict(Verdict::Ac)
        }
        (None, _) => Outcome::error(format!(
            "the checking run of {} got {verdict}, and did not finish\n{}",
            case.shown(),
            text::excerpt(&report, 6, 3, 200)
        )),
    }
}

fn is_a_tools_failure(report: &[u8]) -> bool {
    ["has encountered a fatal error", "Sanitizer: stack-overflow"]
        .iter()
        .any(|sign| memchr::memmem::find(report, sign.as_bytes()).is_some())
}

/// Fails unless the language, which has the tool in its commands, finds a known leak here.
fn check_tool(
    rules: &RuleCheck<'_>,
    worker: &mut Worker<'_>,
    language: Language,
) -> Result<(), String> {
    rules.builder.check_once(digest::of(&("memory", &language)), || {
        let fix = "install it (on Debian or Ubuntu: apt install valgrind, or libasan8 for gcc), or choose the other `tool`";
        let broken = |details: String| text::visible_lines(&format!("its tool does not find a known leak on this machine; {fix}\n{details}"));
        let report = instrumented::probe(rules.builder, worker, &language, LEAKING_PROGRAM).map_err(broken)?;
        let is_found = first_fault(&report, &[]).is_some_and(|fault| fault.is_a_leak());
        if is_found { Ok(()) } else { Err(broken(text::excerpt(&report, 6, 3, 200))) }
    })
}
