//! A Polygon package, as its `problem.xml` describes it.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use roxmltree::{Document, Node};

use super::{Entry, Package, fault, read_text, seconds, unsupported};
use crate::config::{Protocol, Settings};
use crate::model::Size;
use crate::suite::checker::Checker;
use crate::util::files;

const FILE_NAME: &str = "problem.xml";

pub fn is_package(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    // One that cannot be read must be reported, or its cases would be judged without its checker.
    path.symlink_metadata().is_ok_and(|found| !found.is_dir())
        && read_text(&path).map_or(true, |content| content.contains("<judging"))
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn all<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |inner| inner.has_tag_name(name))
}

struct Description<'a> {
    folder: &'a Path,
    path: &'a Path,
    root: Node<'a, 'a>,
}

pub fn read(folder: &Path) -> Result<Package> {
    let path = folder.join(FILE_NAME);
    let content = read_text(&path)?;
    let document = Document::parse(&content)
        .map_err(|error| fault(&path, format!("{error}; mend its XML")))?;
    Description { folder, path: &path, root: document.root_element() }.package()
}

impl<'a> Description<'a> {
    fn package(&self) -> Result<Package> {
        let judging = child(self.root, "judging").ok_or_else(|| self.lacks("judging"))?;
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return Err(unsupported(self.path, "multi-pass problems (`run-count`)"));
        }
        let testset = all(judging, "testset").find(|set| set.attribute("name") == Some("tests"));
        let testset = testset.ok_or_else(|| self.lacks("testset name=\"tests\""))?;
        let file_name = |key| {
            let name =
                judging.attribute(key).filter(|name| !["", "stdin", "stdout"].contains(name));
            name.map(|name| name.parse().map_err(|cause: String| fault(self.path, cause)))
                .transpose()
        };
        let number = |name| self.number(self.text(testset, name)?);
        let memory = number("memory-limit")? as u64;
        if memory < 1 << 20 {
            return Err(fault(self.path, "<memory-limit> counts bytes; give at least 1048576"));
        }
        let english =
            all(self.root, "name").find(|name| name.attribute("language") == Some("english"));
        let name = english.or_else(|| all(self.root, "name").next());
        let cases = self.cases(testset)?;
        let real_folder = files::resolve(self.folder);
        let case_files = cases.iter().flat_map(|case| [&case.input, &case.answer]);
        Ok(Package {
            title: name.and_then(|name| name.attribute("value")).map(str::to_owned),
            settings: Settings {
                time: Some(seconds(self.path, number("time-limit")? / 1000.0)?),
                memory: Some(Size(memory)),
                input_file: file_name("input-file")?,
                output_file: file_name("output-file")?,
                ..Settings::default()
            },
            checker: self.referee("checker")?,
            interactor: self.referee("interactor")?,
            is_scored: cases.iter().any(|case| case.points > 0.0),
            linked: case_files
                .filter_map(|path| path.canonicalize().ok())
                .filter(|path| !path.starts_with(&real_folder))
                .collect(),
            cases,
            validators: all(self.root, "validator")
                .filter_map(|validator| {
                    self.file(child(validator, "source")?.attribute("path")?).ok()
                })
                .collect(),
            ..Package::default()
        })
    }

    fn lacks(&self, element: &str) -> anyhow::Error {
        fault(self.path, format!("it has no <{element}>; download the package again"))
    }

    fn text(&self, node: Node<'a, 'a>, name: &str) -> Result<&'a str> {
        child(node, name)
            .and_then(|found| found.text())
            .map(str::trim)
            .ok_or_else(|| self.lacks(name))
    }

    fn number(&self, written: &str) -> Result<f64> {
        let number =
            written.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.ok_or_else(|| fault(self.path, format!("`{written}` must be a number, 0 or more")))
    }

    fn file(&self, written: &str) -> Result<PathBuf> {
        if !Path::new(written).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(fault(self.path, format!("`{written}` must be a path inside the package")));
        }
        Ok(self.folder.join(written))
    }

    /// Fills in a pattern such as `tests/%02d.a`.
    fn numbered_file(&self, pattern: &str, number: usize) -> Result<PathBuf> {
        let filled = pattern.split_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            let width = usize::from(if width.is_empty() { 0 } else { width.parse::<u8>().ok()? });
            Some(format!("{before}{number:0width$}{after}"))
        });
        self.file(
            &filled.ok_or_else(|| unsupported(self.path, format!("the pattern `{pattern}`")))?,
        )
    }

    fn cases(&self, testset: Node<'a, 'a>) -> Result<Vec<Entry>> {
        if all(testset, "dependency").next().is_some() {
            return Err(unsupported(self.path, "dependencies between groups"));
        }
        let tests: Vec<Node> = all(testset, "test").collect();
        let count = self.number(self.text(testset, "test-count")?)? as usize;
        let is_complete = |name: &&str| {
            all(testset, "group").any(|group| {
                group.attribute("name") == Some(name)
                    && group.attribute("points-policy") == Some("complete-group")
            })
        };
        let case = |index: usize| {
            let attribute = |key| tests.get(index).and_then(|test| test.attribute(key));
            let file = |pattern| self.numbered_file(self.text(testset, pattern)?, index + 1);
            let input = file("input-path-pattern")?;
            if !input.is_file() {
                let cause = "this test is missing; download the full package, or run its doall.sh";
                return Err(fault(&input, cause));
            }
            Ok(Entry {
                name: format!("{:02}", index + 1),
                input,
                answer: file("answer-path-pattern")?,
                is_hidden: attribute("sample") != Some("true"),
                points: attribute("points").map_or(Ok(0.0), |points| self.number(points))?,
                all_or_nothing: attribute("group").filter(is_complete).map(str::to_owned),
                validator_args: attribute("group")
                    .map(|group| (None, vec!["--group".to_owned(), group.to_owned()]))
                    .into_iter()
                    .collect(),
                ..Entry::default()
            })
        };
        (0..count).map(case).collect()
    }

    fn referee(&self, role: &str) -> Result<Option<Checker>> {
        let Some(asset) = child(self.root, "assets").and_then(|assets| child(assets, role)) else {
            return Ok(None);
        };
        if let Some(kind) = asset.attribute("type").filter(|kind| *kind != "testlib") {
            return Err(unsupported(self.path, format!("a {role} of the type `{kind}`")));
        }
        let source = child(asset, "source").and_then(|source| source.attribute("path"));
        let program = self.file(source.ok_or_else(|| self.lacks("source path=..."))?)?;
        // The package does not say whether such a score is in points or in percent.
        if read_text(&program)?.contains("quitp(") {
            return Err(unsupported(&program, format!("a Polygon {role} that gives points")));
        }
        let protocol = Protocol::Testlib;
        Ok(Some(Checker { program, protocol, args: Vec::new(), time: None, max_points: None }))
    }
}
