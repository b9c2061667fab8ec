//! Finds every path into the crate that a source file mentions.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// A module or an item, as its names from the crate's root.
pub type RustPath = Vec<String>;

/// The paths in `use` lines, expressions and macros that start with `crate`, `super`, `self` or
/// one of the file's own `mod` declarations. Unit tests are left out.
pub fn of_file(module: &[String], source: &str) -> Vec<RustPath> {
    let mut found = Vec::new();
    scan(module, source.parse().unwrap(), &[], &mut found);
    found
}

fn scan(
    module: &[String],
    stream: TokenStream,
    outer_children: &[String],
    found: &mut Vec<RustPath>,
) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let word = |at: usize| tokens.get(at).map(ToString::to_string).unwrap_or_default();
    let declared =
        (0..tokens.len()).filter(|&at| is_word(&tokens[at], "mod")).map(|at| word(at + 1));
    let children: Vec<String> = declared.chain(outer_children.iter().cloned()).collect();
    let mut at = 0;
    while at < tokens.len() {
        match &tokens[at..] {
            [keyword, name, TokenTree::Group(body), ..] if is_word(keyword, "mod") => {
                if at == 0 || word(at - 1).replace(' ', "") != "[cfg(test)]" {
                    scan(&[module, &[name.to_string()]].concat(), body.stream(), &[], found);
                }
                at += 3;
            }
            [TokenTree::Ident(first), rest @ ..]
                if starts_with_colons(rest)
                    || rest.first().is_some_and(|next| is_word(next, "as")) =>
            {
                let (mut paths, first) = (Vec::new(), first.to_string());
                at += follow(module.to_vec(), &tokens[at..], &mut paths);
                if ["crate", "super", "self"].contains(&first.as_str()) || children.contains(&first)
                {
                    found.extend(paths);
                }
            }
            [TokenTree::Group(group), ..] => {
                scan(module, group.stream(), &children, found);
                at += 1;
            }
            _ => at += 1,
        }
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn starts_with_colons(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), TokenTree::Punct(second), ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':')
}

/// Reads one path, which may branch as in `a::{b, c::d}`. Returns how many tokens it took.
fn follow(mut path: RustPath, tokens: &[TokenTree], found: &mut Vec<RustPath>) -> usize {
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            match name.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            if starts_with_colons(rest) {
                return 3 + follow(path, &rest[2..], found);
            }
            found.push(path);
            1
        }
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let inside: Vec<TokenTree> = group.stream().into_iter().collect();
            for branch in
                inside.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty())
            {
                follow(path.clone(), branch, found);
            }
            1
        }
        _ => {
            found.push(path);
            0
        }
    }
}

#[test]
fn no_spelling_of_an_import_goes_unnoticed() {
    let module = ["judge", "run"].map(str::to_owned);
    for (source, wanted) in [
        ("use crate::{util::{self, text}, cli::Status as S};", "util util::text cli::Status"),
        ("use super::super::cli::*;", "cli"),
        ("use {std::fs, crate::cli};", "cli"),
        ("use crate as root;", ""),
        ("fn f() { println!(\"{}\", super::pool::size()) }", "judge::pool::size"),
        ("fn f() { Vec::<crate::cli::Status>::new() }", "cli::Status"),
        ("mod inner { use super::super::pool; }", "judge::pool"),
        ("mod child; fn f() { child::g(); std::mem::drop(1) }", "judge::run::child::g"),
    ] {
        let found: Vec<String> =
            of_file(&module, source).iter().map(|path| path.join("::")).collect();
        assert_eq!(found, wanted.split(' ').collect::<Vec<_>>(), "{source}");
    }
    let unseen =
        "// crate::cli\nconst A: &str = \"crate::cli\"; #[cfg(test)] mod tests { use crate::cli; }";
    assert_eq!(of_file(&module, unseen), Vec::<RustPath>::new());
}
