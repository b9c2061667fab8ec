//! What a Polygon checker's or interactor's source asks of the judge. `problem.xml` does not say.

use std::path::Path;

use anyhow::Result;

use super::reading::read_text;
use crate::util::{files, without_comments};

/// The source and the headers beside it that it includes, without testlib itself.
pub struct CheckerSource {
    code: String,
    /// The `testlib.h` beside it is from before checkers took `--group`, and fails on that.
    has_old_testlib: bool,
}

impl CheckerSource {
    pub fn read(program: &Path) -> Result<Self> {
        let mut code = read_text(program)?;
        let is_own_header = |name: &&str| {
            matches!(files::extension(name.as_ref()).as_str(), "h" | "hpp")
                && !name.contains("testlib")
        };
        let headers = code.split('"').filter(is_own_header);
        let headers: String =
            headers.flat_map(|name| read_text(&program.with_file_name(name))).collect();
        code += &headers;
        if matches!(files::extension(program).as_str(), "cpp" | "cc" | "cxx") {
            code = String::from_utf8_lossy(&without_comments(code.as_bytes(), true)).into();
        }
        code.retain(|c| !c.is_whitespace());
        let testlib = read_text(&program.with_file_name("testlib.h"));
        let has_old_testlib = testlib.is_ok_and(|header| !header.contains("checker.setGroup"));
        Ok(Self { code, has_old_testlib })
    }

    fn has_any(&self, pieces: &[&str]) -> bool {
        pieces.iter().any(|piece| self.code.contains(piece))
    }

    pub fn gives_points(&self) -> bool {
        self.has_any(&["quitp(", "quitpi(", "quit(_points", "quitf(_points"])
    }

    /// Whether it reads `--group` or `--testset`. Other checkers may fail on such arguments.
    pub fn reads_group(&self) -> bool {
        let calls = ["checker.group(", "checker.testset(", "getGroup()", "getTestset()"];
        self.has_any(&["--group", "--testset"]) || (!self.has_old_testlib && self.has_any(&calls))
    }
}
