use proptest::prelude::*;

use super::declarations::{FirstUse, scan};
use crate::reference::testing::{joined, seeded};

fn unset_in(body: &str) -> Vec<(String, FirstUse)> {
    let code =
        format!("int global;\nstruct point {{ int x, y; }};\nint f(int a, int b) {{\n{body}\n}}\n");
    scan(code.as_bytes()).variables.into_iter().map(|it| (it.name, it.first_use)).collect()
}

#[test]
fn only_locals_without_a_value_are_found() {
    for (body, names) in [
        ("int i, j = g(1, 2), *p, s[N + 1], t[2] = {1, 2};", "i p s"),
        ("struct point p; unsigned long long n; node *next;", "p n next"),
        ("for (int i; i < a; i++) { char c; }", "i c"),
        ("std::array<int, 3> cells; std::vector<std::pair<int, int>> v; std::string s;", "cells"),
        ("static int calls; typedef int number; struct later; return a; goto end;", ""),
        ("if (a) b++; else b; delete p; cin >> a; cout << b; a = b ? a : a * b; std::endl;", ""),
        ("for (auto &v : all) g(v); int h(int); point q(1, 2), r{1};", ""),
        ("#define LOCAL int \\\n hidden;\nenum { A, B };", ""),
    ] {
        assert_eq!(
            Vec::from_iter(unset_in(body).into_iter().map(|it| it.0)).join(" "),
            names,
            "{body}"
        );
    }
}

#[test]
fn a_variable_counts_as_set_only_where_that_is_plain() {
    for (uses, first_use) in [
        ("n = a + 1;", FirstUse::Set),
        ("for (n = 0; n < a; n++) {}", FirstUse::Set),
        ("std::cin >> a >> n;", FirstUse::Set),
        ("scanf(f, &a, &n);", FirstUse::Scanned),
        ("n = n + a;", FirstUse::Other),
        ("n += a;", FirstUse::Other),
        ("if (a) n = 1;", FirstUse::Other),
        ("while (a) { n = 1; }", FirstUse::Other),
        ("g(&n);", FirstUse::Other),
        ("a = b >> n;", FirstUse::Other),
    ] {
        assert_eq!(unset_in(&format!("int n; {uses}")), [("n".to_owned(), first_use)], "{uses}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn each_variable_of_any_text_is_on_its_line(
        code in joined(&["int ", "for", "a", " b", "(", ")", "{", "}", "){", "[", "]", ";", ",", "*", "<", ">>", "::", "=", "\n", "#if\n", "é"], 40),
    ) {
        let text = String::from_utf8_lossy(code.as_ref()).into_owned();
        for variable in scan(text.as_bytes()).variables {
            prop_assert!(text.lines().nth(variable.line - 1).unwrap().contains(&variable.name));
        }
    }
}
