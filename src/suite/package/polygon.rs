//! A Polygon package, as its `problem.xml` describes it.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use roxmltree::{Document, Node};

use super::contents::{Package, PackageCase};
use super::polygon_checker::CheckerSource;
use super::reading::{file_error, read_text, seconds, unsupported};
use crate::config::{Protocol, Settings};
use crate::model::{Dependencies, Size};
use crate::suite::case::{CaseOptions, target_outside};
use crate::suite::checker::Checker;
use crate::util::files;

const FILE_NAME: &str = "problem.xml";

pub fn is_package(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    // An unreadable file counts too, or the cases would be judged without the package's checker.
    path.symlink_metadata().is_ok_and(|found| !found.is_dir())
        && read_text(&path).map_or(true, |content| content.contains("<judging"))
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn descendants<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |inner| inner.has_tag_name(name))
}

fn has(node: &Node, attribute: &str, value: &str) -> bool {
    node.attribute(attribute) == Some(value)
}

fn source_path<'a>(program: Node<'a, 'a>) -> Option<&'a str> {
    child(program, "source")?.attribute("path")
}

struct ProblemXml<'a> {
    folder: &'a Path,
    path: &'a Path,
    root: Node<'a, 'a>,
}

/// Those of a test in the group of this name.
fn dependencies<'a>(testset: Node<'a, 'a>, group: Option<&str>) -> Dependencies {
    let Some(name) = group else { return Dependencies::default() };
    let required = |by| descendants(by, "dependency").filter_map(|it| it.attribute("group"));
    let own = descendants(testset, "group").filter(|group| has(group, "name", name));
    Dependencies {
        requires: own.flat_map(required).map(str::to_owned).collect(),
        member_of: Vec::from_iter(required(testset).find(|it| *it == name).map(str::to_owned)),
    }
}

pub fn read(folder: &Path) -> Result<Package> {
    let path = folder.join(FILE_NAME);
    let content = read_text(&path)?;
    let document = Document::parse(&content)
        .map_err(|error| file_error(&path, format!("{error}; fix its XML")))?;
    ProblemXml { folder, path: &path, root: document.root_element() }.package()
}

impl<'a> ProblemXml<'a> {
    fn package(&self) -> Result<Package> {
        let judging = child(self.root, "judging").ok_or_else(|| self.missing("judging"))?;
        let is_single_pass = judging.attribute("run-count").is_none_or(|count| count == "1");
        ensure!(is_single_pass, unsupported(self.path, "multi-pass problems (`run-count`)"));
        let testset = descendants(judging, "testset").find(|set| has(set, "name", "tests"));
        let testset = testset.ok_or_else(|| self.missing("testset name=\"tests\""))?;
        let file_name = |key| match judging.attribute(key) {
            None | Some("" | "stdin" | "stdout") => Ok(None),
            Some(name) => name.parse().map(Some).map_err(|cause| file_error(self.path, cause)),
        };
        let number = |name| self.number(self.text(testset, name)?);
        let memory = number("memory-limit")? as u64;
        let cause = "<memory-limit> counts bytes; give at least 1048576";
        ensure!(memory >= 1 << 20, file_error(self.path, cause));
        let english = descendants(self.root, "name").find(|name| has(name, "language", "english"));
        let name = english.or_else(|| descendants(self.root, "name").next());
        self.refuse_unsupported_features(judging)?;
        let is_percent = has(&judging, "treat-points-from-checker-as-percent", "true");
        let (checker, reads_group) = self.checker("checker", is_percent)?.unzip();
        let (interactor, interactor_reads_group) = self.checker("interactor", is_percent)?.unzip();
        let feature = "an interactor that asks for the test's group";
        ensure!(interactor_reads_group != Some(true), unsupported(self.path, feature));
        let mut cases = self.cases(testset, reads_group == Some(true))?;
        self.apply_group_points(testset, &mut cases)?;
        self.check_dependencies(testset, is_percent)?;
        let real_folder = files::resolve(self.folder);
        let case_files = cases.iter().flat_map(|case| [&case.input, &case.answer]);
        let sources = descendants(self.root, "validator").filter_map(source_path);
        Ok(Package {
            title: name.and_then(|name| name.attribute("value")).map(str::to_owned),
            settings: Settings {
                time: Some(seconds(self.path, number("time-limit")? / 1000.0)?),
                memory: Some(Size(memory)),
                input_file: file_name("input-file")?,
                output_file: file_name("output-file")?,
                ..Settings::default()
            },
            checker,
            interactor,
            is_scored: cases.iter().any(|case| case.points > 0.0),
            linked: case_files.filter_map(|path| target_outside(path, &real_folder)).collect(),
            cases,
            validators: sources.filter_map(|path| self.file(path).ok()).collect(),
            valid_statuses: &[0],
            ..Package::default()
        })
    }

    fn refuse_unsupported_features(&self, judging: Node<'a, 'a>) -> Result<()> {
        let is_included =
            descendants(self.root, "asset").any(|asset| has(&asset, "name", "solution"));
        ensure!(
            !is_included,
            unsupported(self.path, "files that are built with each solution (graders)")
        );
        ensure!(
            descendants(self.root, "scorer").next().is_none(),
            unsupported(self.path, "a scorer")
        );
        for testset in descendants(judging, "testset") {
            let name = testset.attribute("name").unwrap_or_default();
            let mut points = testset.descendants().filter_map(|node| node.attribute("points"));
            let counts = !matches!(name, "tests" | "pretests")
                && points.any(|points| points.parse() != Ok(0.0));
            ensure!(!counts, unsupported(self.path, format!("points in the testset `{name}`")));
        }
        Ok(())
    }

    fn check_dependencies(&self, testset: Node<'a, 'a>, is_percent: bool) -> Result<()> {
        for dependency in descendants(testset, "dependency") {
            let feature = "dependencies between groups, beside a checker that gives points";
            ensure!(!is_percent, unsupported(self.path, feature));
            let name = dependency.attribute("group").unwrap_or_default();
            let exists = descendants(testset, "group").any(|group| has(&group, "name", name))
                || descendants(testset, "test").any(|test| has(&test, "group", name));
            let cause = format!("a group depends on `{name}`, which is no group; correct the name");
            ensure!(exists, file_error(self.path, cause));
        }
        Ok(())
    }

    /// A group's `points` are the sum of its tests', or else the tests have none and share them.
    fn apply_group_points(&self, testset: Node<'a, 'a>, cases: &mut [PackageCase]) -> Result<()> {
        for group in descendants(testset, "group") {
            let name = group.attribute("name").unwrap_or_default();
            let policy = group.attribute("points-policy").unwrap_or("each-test");
            let is_known = matches!(policy, "each-test" | "complete-group");
            ensure!(is_known, unsupported(self.path, format!("the points-policy `{policy}`")));
            let points = group.attribute("points").map_or(Ok(0.0), |points| self.number(points))?;
            let tests = descendants(testset, "test").zip(&mut *cases);
            let members: Vec<_> =
                tests.filter(|(test, _)| has(test, "group", name)).map(|(_, case)| case).collect();
            let (sum, count) =
                (members.iter().map(|case| case.points).sum::<f64>(), members.len() as f64);
            // The tests' points may be rounded to two decimals.
            if points > 0.0 && (sum == 0.0 || (sum - points).abs() > 0.01 * count) {
                let cause = format!(
                    "the group `{name}` has {points} points, but its tests have {sum}; make them agree"
                );
                ensure!(sum == 0.0 && count > 0.0, file_error(self.path, cause));
                members.into_iter().for_each(|case| case.points = points / count);
            }
        }
        Ok(())
    }

    fn missing(&self, element: &str) -> anyhow::Error {
        file_error(self.path, format!("it has no <{element}>; download the package again"))
    }

    fn text(&self, node: Node<'a, 'a>, name: &str) -> Result<&'a str> {
        let text = child(node, name).and_then(|found| found.text());
        text.map(str::trim).ok_or_else(|| self.missing(name))
    }

    fn number(&self, written: &str) -> Result<f64> {
        let number = written.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        let cause = format!("`{written}` must be a number, 0 or more");
        number.ok_or_else(|| file_error(self.path, cause))
    }

    fn file(&self, written: &str) -> Result<PathBuf> {
        let is_name = |part| matches!(part, Component::Normal(_));
        let cause = format!("`{written}` must be a path inside the package");
        ensure!(Path::new(written).components().all(is_name), file_error(self.path, cause));
        Ok(self.folder.join(written))
    }

    /// Fills in a pattern such as `tests/%02d.a`.
    fn numbered_file(&self, pattern: &str, number: usize) -> Result<PathBuf> {
        let filled = pattern.split_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            let width = usize::from(if width.is_empty() { 0 } else { width.parse::<u8>().ok()? });
            Some(format!("{before}{number:0width$}{after}"))
        });
        let unknown = || unsupported(self.path, format!("the pattern `{pattern}`"));
        self.file(&filled.ok_or_else(unknown)?)
    }

    fn cases(&self, testset: Node<'a, 'a>, checker_reads_group: bool) -> Result<Vec<PackageCase>> {
        let tests: Vec<Node> = descendants(testset, "test").collect();
        let count = self.number(self.text(testset, "test-count")?)? as usize;
        let cause = "it lists more tests than its <test-count>; download the package again";
        ensure!(tests.len() <= count, file_error(self.path, cause));
        let is_complete = |name: &&str| {
            let mut groups = descendants(testset, "group").filter(|group| has(group, "name", name));
            groups.any(|group| has(&group, "points-policy", "complete-group"))
        };
        let case = |index: usize| {
            let attribute = |key| tests.get(index).and_then(|test| test.attribute(key));
            let file = |pattern| self.numbered_file(self.text(testset, pattern)?, index + 1);
            let input = file("input-path-pattern")?;
            let cause = "this test is missing; download the full package, or run its doall.sh";
            ensure!(input.is_file(), file_error(&input, cause));
            let group = attribute("group").into_iter().flat_map(|group| ["--group", group]);
            let validator_args = vec![(None, group.clone().map(str::to_owned).collect())];
            let place = ["--testset", "tests"].into_iter().chain(group);
            let checker_args = place.filter(|_| checker_reads_group).map(str::to_owned).collect();
            Ok(PackageCase {
                name: format!("{:02}", index + 1),
                input,
                answer: file("answer-path-pattern")?,
                is_hidden: attribute("sample") != Some("true"),
                points: attribute("points").map_or(Ok(0.0), |points| self.number(points))?,
                all_or_nothing: attribute("group").filter(is_complete).map(str::to_owned),
                dependencies: dependencies(testset, attribute("group")),
                options: CaseOptions { validator_args, checker_args, ..CaseOptions::default() },
                ..PackageCase::default()
            })
        };
        (0..count).map(case).collect()
    }

    /// Also returns whether it reads the test's group.
    fn checker(&self, role: &str, is_percent: bool) -> Result<Option<(Checker, bool)>> {
        let asset = child(self.root, "assets").and_then(|assets| child(assets, role));
        let Some(asset) = asset else { return Ok(None) };
        if let Some(kind) = asset.attribute("type").filter(|kind| *kind != "testlib") {
            return Err(unsupported(self.path, format!("a {role} of the type `{kind}`")));
        }
        let source = source_path(asset);
        let program = self.file(source.ok_or_else(|| self.missing("source path=..."))?)?;
        let source = CheckerSource::read(&program)?;
        // Judges disagree on what such a score means.
        let feature = format!("a Polygon {role} that gives points, unless they are a percentage");
        ensure!(is_percent || !source.gives_points(), unsupported(&program, feature));
        let max_points = is_percent.then_some(100.0);
        let checker = Checker { max_points, ..Checker::new(program, Protocol::Testlib) };
        Ok(Some((checker, source.reads_group())))
    }
}
