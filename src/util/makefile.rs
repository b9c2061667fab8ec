//! Reads enough of a Makefile to tell the rule that builds the program from those that test it.
//!
//! Only plain variables are expanded. Where that leaves a rule unknown, `make` runs as it would by hand.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::text::words;

/// What an executable may be called, if not after its problem.
pub const USUAL_EXECUTABLES: [&str; 4] = ["a.out", "main", "run", "solution"];

const TEST_WORDS: [&str; 7] =
    ["test", "tests", "testing", "unittest", "check", "memcheck", "valgrind"];
/// A rule with such a word in its name does not build the program, unless it links one.
const TASK_WORDS: [&str; 14] = [
    "run",
    "clean",
    "distclean",
    "help",
    "usage",
    "lint",
    "format",
    "style",
    "submit",
    "zip",
    "dist",
    "install",
    "doc",
    "docs",
];
const TEST_TOOLS: [&str; 8] =
    ["diff", "cmp", "valgrind", "pytest", "python", "python3", "sh", "bash"];
const BUILD_GOALS: [&str; 3] = ["all", "build", "compile"];

/// More than any hand-written Makefile, before and after its variables are expanded.
const MAX_BYTES: usize = 128 << 10;
const MAX_VARIABLE_DEPTH: usize = 8;

#[derive(Default)]
struct MakeRule {
    prerequisites: Vec<String>,
    /// The words of its commands.
    commands: Vec<String>,
}

#[derive(Default)]
pub struct Makefile {
    rules: HashMap<String, MakeRule>,
    /// Every target, in the order of the file.
    targets: Vec<String>,
    /// Empty if it is not known, as after an `include`.
    default_goal: String,
}

/// One way to call `make`.
#[derive(Debug, Default, PartialEq)]
pub struct MakeAttempt {
    /// `None` for the default goal.
    pub goal: Option<String>,
    /// A failed test must not stop it, so only the executable shows whether the build worked.
    pub ignores_errors: bool,
}

/// An executable that the Makefile can make, and the goal that makes it.
struct MakeOutput<'a> {
    file: &'a str,
    goal: &'a str,
}

impl Makefile {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]);
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let mut variables = Variables::of(&text);
        let (mut makefile, mut current) = (Self::default(), Vec::new());
        let mut default_goal = None;
        for line in text.lines() {
            let mut command = line.strip_prefix('\t');
            let line = without_comment(line);
            let (head, inline) = line.split_once(';').unwrap_or((line, ""));
            if command.is_none() && head.split_whitespace().next() == Some("include") {
                default_goal.get_or_insert_default();
            } else if command.is_none() && !ASSIGNMENT.is_match(head) {
                let head = variables.expand(head);
                let Some((targets, needs)) = head.split_once(':') else { continue };
                let is_plain = |target: &&str| !target.starts_with('.') && !target.contains('%');
                current =
                    Vec::from_iter(targets.split_whitespace().filter(is_plain).map(String::from));
                current.truncate(64);
                // `sum: CFLAGS = -O2` sets a variable, and is no rule.
                current.retain(|_| !needs.contains('='));
                default_goal = default_goal.or(current.first().cloned());
                let needs = needs.split([' ', '\t', ':', '|']).filter(|word| !word.is_empty());
                for target in &current {
                    makefile.rule_mut(target).prerequisites.extend(needs.clone().map(String::from));
                }
                command = Some(inline);
            }
            let command = variables.expand(command.unwrap_or_default());
            for target in &current {
                let words = command.split_whitespace().map(|word| word.trim_end_matches(';'));
                let words = words.map(|word| if word == "$@" { target } else { word }.to_owned());
                makefile.rule_mut(target).commands.extend(words);
            }
        }
        let declared = variables.values.get(".DEFAULT_GOAL").cloned();
        let declared = declared.map(|goal| variables.expand(&goal));
        Self { default_goal: declared.or(default_goal).unwrap_or_default(), ..makefile }
    }

    fn rule_mut(&mut self, target: &str) -> &mut MakeRule {
        self.rules.entry(target.to_owned()).or_insert_with(|| {
            self.targets.push(target.to_owned());
            MakeRule::default()
        })
    }

    /// The goal, and all that it depends on.
    fn reach<'a>(&'a self, goal: &'a str) -> HashSet<&'a str> {
        let (mut reached, mut pending) = (HashSet::new(), vec![goal]);
        while let Some(target) = pending.pop() {
            if let Some(rule) = reached.insert(target).then(|| self.rules.get(target)).flatten() {
                pending.extend(rule.prerequisites.iter().map(String::as_str));
            }
        }
        reached
    }

    fn commands(&self, target: &str) -> &[String] {
        self.rules.get(target).map_or(&[], |rule| &rule.commands)
    }

    /// Whether the target is a task such as `test` or `clean`. `names` are the problem's.
    fn is_a_task(&self, target: &str, names: &[&str]) -> bool {
        let links = || self.commands(target).iter().any(|word| word == "-o");
        (has_word(target, &TEST_WORDS) || (has_word(target, &TASK_WORDS) && !links()))
            && may_be_an_executable(target)
            && !is_called(target, names)
    }

    /// Whether making the goal runs nothing but compilers, as far as can be seen.
    fn only_builds(&self, goal: &str, names: &[&str]) -> bool {
        let runs_a_program = |word: &String| {
            let path = word.trim_start_matches(['@', '-']).strip_prefix("./");
            path.is_some_and(|path| !path.contains(".c") && !path.ends_with(".o"))
                || TEST_TOOLS.contains(&word.trim_start_matches(['@', '-']))
        };
        self.reach(goal).into_iter().all(|target| {
            let cleans_first = target == "clean" && target != goal;
            cleans_first
                || !(self.is_a_task(target, names)
                    || self.commands(target).iter().any(runs_a_program))
        })
    }

    fn outputs(&self, names: &[&str]) -> Vec<MakeOutput<'_>> {
        let mut outputs = Vec::new();
        for goal in &self.targets {
            let MakeRule { prerequisites, commands } = &self.rules[goal];
            let linked = commands.windows(2).filter(|pair| pair[0] == "-o").map(|pair| &pair[1]);
            let has_objects = prerequisites.iter().any(|name| name.ends_with(".o"));
            let itself = Some(goal)
                .filter(|_| is_called(goal, names) || (commands.is_empty() && has_objects));
            outputs.extend(linked.chain(itself).map(|file| MakeOutput { file, goal }));
            // Make's own rules turn `sum.c` into `sum`.
            let implied = prerequisites.iter().filter(|name| !self.rules.contains_key(*name));
            outputs.extend(implied.map(|file| MakeOutput { file, goal: file }));
        }
        outputs.retain(|MakeOutput { file, goal }| {
            // A prerequisite such as `1.out` is an expected output.
            let is_an_executable = may_be_an_executable(file)
                && (self.rules.contains_key(*goal) || !file.contains('.'));
            let is_a_word =
                |word: &str| !word.starts_with('-') && !word.contains(['$', '=', ')', '*']);
            is_an_executable && is_a_word(file) && is_a_word(goal)
        });
        outputs
    }

    /// The executable with the problem's name, the only one that is no test, or one with a usual name.
    fn program(&self, names: &[&str]) -> Option<MakeOutput<'_>> {
        let mut outputs = self.outputs(names);
        outputs.retain(|one| is_called(one.file, names) || !has_word(one.file, &TEST_WORDS));
        let is_the_only = outputs.iter().all(|one| one.file == outputs[0].file);
        let usual = |one: &MakeOutput| is_the_only || is_called(one.file, &USUAL_EXECUTABLES);
        outputs.retain(|one| is_called(one.file, names) || usual(one));
        let by_default = self.reach(&self.default_goal);
        outputs.into_iter().min_by_key(|MakeOutput { file, goal }| {
            let is_usual_goal = by_default.contains(goal) || BUILD_GOALS.contains(goal);
            (!is_called(file, names), self.is_a_task(goal, names), file != goal, !is_usual_goal)
        })
    }

    /// The file name of the executable that is the program, if the rules show it.
    pub fn executable(&self, names: &[&str]) -> Option<&str> {
        self.program(names).map(|output| file_name(output.file))
    }

    /// Whether the first attempt makes an executable with the problem's name.
    pub fn makes_named_executable(&self, names: &[&str]) -> bool {
        let is_made = |one: &MakeOutput| self.reach(self.goal(names)).contains(one.goal);
        self.program(names).filter(is_made).is_some_and(|one| is_called(one.file, names))
    }

    /// False if it has nothing but tasks, such as `test` and `clean`.
    pub fn builds_a_program(&self, names: &[&str]) -> bool {
        let is_kept = |goal: &str| {
            !self.commands(goal).iter().any(|word| word.trim_start_matches(['@', '-']) == "rm")
        };
        let is_built = |one: MakeOutput| {
            !self.is_a_task(one.goal, names) || (is_called(one.file, names) && is_kept(one.goal))
        };
        !self.is_a_task(&self.default_goal, names)
            || BUILD_GOALS.iter().any(|goal| self.rules.contains_key(*goal))
            || self.program(names).is_some_and(is_built)
    }

    /// The goal that builds the program and does the least else.
    fn goal(&self, names: &[&str]) -> &str {
        let program = self.program(names);
        let has_own_rule = |one: &&MakeOutput| is_called(one.goal, names);
        let leads_to = |goal, one: &MakeOutput| self.reach(goal).contains(one.goal);
        let default = self.default_goal.as_str();
        if self.only_builds(default, names) {
            let missed =
                program.as_ref().filter(has_own_rule).filter(|one| !leads_to(default, one));
            return missed.filter(|_| !default.is_empty()).map_or(default, |one| one.goal);
        }
        let mut usual = BUILD_GOALS.into_iter().filter(|goal| self.rules.contains_key(*goal));
        let is_enough = |goal: &&'static str| {
            self.only_builds(goal, names) && program.as_ref().is_none_or(|one| leads_to(goal, one))
        };
        let best = usual.clone().find(is_enough).or(program.as_ref().map(|one| one.goal));
        best.or_else(|| usual.next()).unwrap_or(default)
    }

    /// The ways to call `make`, likeliest first. `names` are the problem's.
    pub fn attempts(&self, names: &[&str]) -> Vec<MakeAttempt> {
        let (goal, default) = (self.goal(names), self.default_goal.as_str());
        let attempt = |goal: &str, ignores_errors| MakeAttempt {
            goal: (goal != default).then(|| goal.to_owned()),
            ignores_errors,
        };
        let mut attempts = vec![attempt(goal, false)];
        if !self.only_builds(goal, names) {
            attempts.push(attempt(goal, true));
        }
        // The default goal may prepare something that the program's own rule does not ask for.
        if goal != default && !self.is_a_task(default, names) {
            attempts.push(attempt(default, !self.only_builds(default, names)));
        }
        // The goal may do more than is seen here, such as setting a report in TeX.
        if let Some(own) =
            self.program(names).filter(|one| one.file == one.goal && one.goal != goal)
        {
            attempts.push(attempt(own.goal, false));
        }
        attempts
    }
}

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^ *(?:export +|override +)?([A-Za-z0-9_.-]+)[ \t]*(:*|\?|\+)=(.*)";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Variables {
    values: HashMap<String, String>,
    /// Variables that name each other could otherwise grow without end.
    bytes_left: usize,
}

impl Variables {
    fn of(text: &str) -> Self {
        let mut values: HashMap<String, String> = HashMap::new();
        for found in text.lines().filter_map(|line| ASSIGNMENT.captures(without_comment(line))) {
            let value = values.entry(found[1].to_owned()).or_default();
            match &found[2] {
                "+" => value.extend([" ", found[3].trim()]),
                "?" if !value.is_empty() => {}
                _ => found[3].trim().clone_into(value),
            }
        }
        Self { values, bytes_left: MAX_BYTES }
    }

    fn expand(&mut self, text: &str) -> String {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$[({]([A-Za-z0-9_.-]+)[)}]").expect("the pattern is valid")
        });
        let mut text = text.to_owned();
        for _ in 0..MAX_VARIABLE_DEPTH {
            let value = |found: &Captures| {
                let value = self.values.get(&found[1]).filter(|it| it.len() <= self.bytes_left);
                self.bytes_left -= value.map_or(0, String::len);
                value.map_or(&found[0], String::as_str).to_owned()
            };
            text = REFERENCE.replace_all(&text, value).into_owned();
        }
        text
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn may_be_an_executable(path: &str) -> bool {
    !file_name(path).contains('.') || path.ends_with(".out") || path.ends_with(".exe")
}

fn has_word(target: &str, any: &[&str]) -> bool {
    let is_one = |word: &String| any.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
    words(file_name(target)).iter().any(is_one)
}

/// Letter case and punctuation are ignored.
fn is_called(path: &str, names: &[&str]) -> bool {
    let name = words(file_name(path)).concat();
    !name.is_empty() && names.iter().any(|other| words(other).concat() == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempts(text: &str) -> String {
        let show = |MakeAttempt { goal, ignores_errors }| {
            format!(
                "{}{}",
                goal.unwrap_or("default".into()),
                if ignores_errors { " -i" } else { "" }
            )
        };
        let all = Makefile::parse(text.as_bytes()).attempts(&["sum"]);
        Vec::from_iter(all.into_iter().map(show)).join(", ")
    }

    #[test]
    fn the_goal_builds_the_program_and_runs_no_tests() {
        for (text, wanted) in [
            ("", "default"),
            ("all: clean sum\nclean:\n\trm -f *.o\nsum: sum.c\n\tcc -o $@ $<", "default, sum"),
            ("all:\n\tcc sum.c\ndebug:\n\tcc -DDEBUG -o sum sum.c", "default"),
            ("include rules.mk\ntest: sum\n\t./sum", "default, sum"),
            (".DEFAULT_GOAL := all\ntest: sum\n\t./sum\nall: sum", "default, sum"),
            ("test: sum\n\t./sum < 1.in", "sum"),
            ("help:\n\t@echo hi\nall: app\napp: a.o b.o", "all, app"),
            (
                "B = bin\nT := $(B)/app # it\nrun: $(T)\n\t$(T)\n$(T): a.c\n\tcc $^ \\\n -o $@",
                "bin/app",
            ),
            ("all: sum test\ntest:\n\tfalse", "sum, default -i"),
            ("demo: demo.c\n\tcc -o demo demo.c\nsum: sum.o", "sum, default"),
            ("sum: sum.c\n\tcc -o sum sum.c\n\t./sum < 1.in", "default, default -i"),
        ] {
            assert_eq!(attempts(text), wanted, "{text}");
        }
    }

    #[test]
    fn variables_that_name_each_other_do_not_grow_without_end() {
        let text = format!("A = {}\n{}", "$(A) ".repeat(500), "$(A): $(A)\n".repeat(20));
        assert_eq!(attempts(&text), "default");
    }
}
