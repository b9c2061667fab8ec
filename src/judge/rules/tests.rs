use proptest::prelude::*;
use proptest::sample::select;

use super::names::lines_using;
use crate::config::Config;
use crate::judge::source_code::only_code;
use crate::reference::testing::seeded;

fn uses(language: &str, code: &str, name: &str) -> Vec<usize> {
    static CONFIG: std::sync::LazyLock<Config> =
        std::sync::LazyLock::new(|| Config::without_file().unwrap());
    let pattern = CONFIG.languages.by_id(language).unwrap().comments_and_strings().unwrap();
    lines_using(&only_code(code.as_bytes(), &pattern), name)
}

/// Pieces of each language in which `sort` is not used.
const HARMLESS: [(&str, &[&str]); 7] = [
    (
        "c",
        &[
            "// sort",
            "// a \\\n sort",
            "/* \"\n sort */",
            r#""\" sort""#,
            "'\"'",
            r"'\''",
            "my_sort",
            "sort2",
            "sorté",
        ],
    ),
    ("cpp", &["R\"(\" sort\n)\"", "R\"x()\" sort)x\"", "1'000'000", "u8\"sort\""]),
    (
        "python",
        &[
            "# sort '",
            "'sort'",
            "'\\' sort'",
            "'''\n' sort'''",
            "\"#\" ",
            "f'{{sort}} {x[\"sort\"]} sort'",
            "rb'sort'",
            "a // b",
        ],
    ),
    ("java", &["\"\"\"\n\" sort\"\"\"", "/** sort */", "'\\u0022'", "$sort"]),
    ("javascript", &["`sort ${x} {sort}`", "'sort'", "x = /sort'[/]/", "a / b / c", "// sort"]),
    ("rust", &["r#\"\" sort\"#", "/* /* */ sort */", "&'a str", "\"\nsort\"", "'\\u{22}'"]),
    ("go", &["`\n\" sort`", "'`'", "// sort"]),
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn only_a_real_use_is_found_and_on_its_line(
        (language, pieces) in select(&HARMLESS[..]),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..8),
        place: prop::sample::Index,
    ) {
        let mut lines = Vec::from_iter(picks.iter().map(|pick| *pick.get(pieces)));
        prop_assert_eq!(uses(language, &lines.join("\n"), "sort"), Vec::<usize>::new());
        let at = place.index(lines.len() + 1);
        let number = lines[..at].iter().map(|piece| piece.lines().count()).sum::<usize>() + 1;
        lines.insert(at, "x.sort(y)");
        prop_assert_eq!(uses(language, &lines.join("\n"), "sort"), [number]);
    }
}

#[test]
fn code_inside_a_template_counts() {
    for (language, code) in [
        ("python", "f'a {sort(x)}'"),
        ("javascript", "`a ${sort(x)}`"),
        ("shell", "echo \"$(sort x)\" # sort"),
    ] {
        assert_eq!(uses(language, code, "sort"), [1], "{language}");
    }
}

#[test]
fn a_name_may_have_punctuation_and_spaces() {
    assert_eq!(uses("java", "MyArrays.sort(a);\nArrays /* */\n .sort(a);", "Arrays.sort"), [2]);
    assert_eq!(
        uses("c", "#include <string.h>\n#include \"string.h\"\n\"string.h\"", "string.h"),
        [1, 2]
    );
    assert_eq!(uses("python", "sum = 1\nsum (a)", "sum("), [2]);
    assert_eq!(uses("python", "importos\nimport  os\nimport osx", "import os"), [2]);
}
