//! Finds the local variables of C and C++ that are declared without a value.
//!
//! It reads tokens and knows no types, so it proves nothing. It only tells which programs are worth
//! a run under Valgrind, and lets Valgrind say which variable an unset value came from.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A statement with one of these at its start declares nothing, or nothing that is unset.
const NOT_TYPES: &str = "return goto else do case default delete throw new typedef using static \
    extern register thread_local namespace sizeof if for while switch co_return co_yield not and or";
const TAGS: [&str; 4] = ["struct", "class", "union", "enum"];
/// These make unset memory that no local declaration shows.
const OTHER_SOURCES: [&str; 7] =
    ["malloc", "realloc", "alloca", "new", "reserve", "struct", "class"];
const BEFORE_A_BLOCK: [&str; 8] = [")", "]", "else", "do", "try", "const", "noexcept", "override"];
const COUNTER_TYPES: [&str; 5] = ["int", "long", "unsigned", "char", "size_t"];

pub struct Variable {
    pub name: String,
    pub line: usize,
    pub is_array: bool,
    /// It has a built-in type such as `int`, and is neither a pointer nor an array.
    pub is_scalar: bool,
    pub first_use: FirstUse,
    /// Where code can be put in that makes it unset afresh.
    pub mark: Option<MarkPlace>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FirstUse {
    /// It is plainly given a value, or never used.
    Set,
    /// `scanf` gives it a value, unless that fails.
    Scanned,
    Other,
}

pub enum MarkPlace {
    /// After the `;`. `x * y;` may be a product, so the name that must be a type comes with it.
    Statement { offset: usize, pointee: Option<String> },
    /// After the name, in the head of a `for`.
    Initializer { offset: usize },
}

#[derive(Default)]
pub struct Declarations {
    pub variables: Vec<Variable>,
    pub has_other_sources: bool,
}

#[derive(Clone, Copy)]
struct CodeToken<'a> {
    text: &'a str,
    end: usize,
    line: usize,
    /// How many braces are open.
    depth: usize,
    /// Inside an `#if`, where the compiler may skip it.
    is_conditional: bool,
}

/// `code` has spaces in place of comments and strings.
pub fn scan(code: &[u8]) -> Declarations {
    let tokens = tokenize(code);
    let has_other_sources = tokens.iter().any(|token| OTHER_SOURCES.contains(&token.text));
    // For each open bracket, whether it holds statements.
    let (mut open, mut variables) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let before = tokens[index - 1].text;
        let starts_statement = open.last() == Some(&true) && [";", "{", "}"].contains(&before);
        let is_in_for = before == "(" && index > 1 && tokens[index - 2].text == "for";
        if starts_statement || is_in_for {
            let mut parser = DeclarationParser { tokens: &tokens, at: index, is_in_for };
            variables.extend(parser.declaration().into_iter().flatten());
        }
        match token.text {
            "{" => open.push(starts_statement || BEFORE_A_BLOCK.contains(&before)),
            "(" | "[" => open.push(false),
            "}" | ")" | "]" => drop(open.pop()),
            _ => {}
        }
    }
    Declarations { variables, has_other_sources }
}

fn tokenize(code: &[u8]) -> Vec<CodeToken<'_>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let forms =
            r"(?m-u)^[ \t]*#(?:\\\r?\n|[^\n])*|\n|[\w$\x80-\xff]+|::|>>|<<|->|[-=!<>+*/%&|^]=|\S";
        Regex::new(forms).expect("the pattern is valid")
    });
    let (mut tokens, mut line, mut depth, mut conditions) = (Vec::new(), 1, 0_usize, 0_usize);
    for found in PATTERN.find_iter(code) {
        let text = str::from_utf8(found.as_bytes()).unwrap_or("?");
        line += text.matches('\n').count();
        match text.trim_start().strip_prefix('#').map(str::trim_start) {
            Some(directive) if directive.starts_with("if") => conditions += 1,
            Some(directive) if directive.starts_with("endif") => {
                conditions = conditions.saturating_sub(1)
            }
            None if text != "\n" => {
                depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
                tokens.push(CodeToken {
                    text,
                    end: found.end(),
                    line,
                    depth,
                    is_conditional: conditions > 0,
                });
            }
            _ => {}
        }
    }
    tokens
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

struct DeclarationParser<'a> {
    tokens: &'a [CodeToken<'a>],
    at: usize,
    is_in_for: bool,
}

impl<'a> DeclarationParser<'a> {
    fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn peek(&self) -> &'a str {
        self.text_at(self.at)
    }

    /// `None` if the statement is no declaration.
    fn declaration(&mut self) -> Option<Vec<Variable>> {
        let (words, is_template) = self.type_words()?;
        let last = *words.last()?;
        let has_constructor = (is_template && !words.contains(&"array"))
            || last == "string"
            || last.ends_with("stream");
        let pointee = (words.len() == 1 && !is_template && self.peek() == "*").then_some(last);
        let mut unset = Vec::new();
        loop {
            let start = self.at;
            while ["*", "&", "const"].contains(&self.peek()) {
                self.at += 1;
            }
            let name = Some(self.at).filter(|_| is_name(self.peek()))?;
            self.at += 1;
            while self.peek() == "[" {
                self.at += 1;
                self.skip_to(&["]"])?;
                self.at += 1;
            }
            match self.peek() {
                "," | ";" if has_constructor && name == start => {}
                "," | ";" => unset.push(name),
                "=" | "(" | "{" => self.skip_to(&[",", ";"])?,
                _ => return None,
            }
            self.at += 1;
            if self.text_at(self.at - 1) == ";" {
                break;
            }
        }
        let end = self.tokens[self.at - 1];
        let variable = |index: usize| {
            let (token, is_array) = (self.tokens[index], self.text_at(index + 1) == "[");
            let mark = match self.is_in_for {
                _ if end.is_conditional => None,
                true => (!is_array && COUNTER_TYPES.contains(&last))
                    .then_some(MarkPlace::Initializer { offset: token.end }),
                false => Some(MarkPlace::Statement {
                    offset: end.end,
                    pointee: pointee.map(str::to_owned),
                }),
            };
            Variable {
                name: token.text.to_owned(),
                line: token.line,
                is_array,
                is_scalar: !is_array
                    && !["*", "const"].contains(&self.text_at(index - 1))
                    && (COUNTER_TYPES.contains(&last)
                        || ["short", "float", "double"].contains(&last)),
                first_use: self.first_use(index),
                mark,
            }
        };
        Some(unset.into_iter().map(variable).collect())
    }

    /// Reads up to the first declarator. Also says whether the type has template arguments.
    fn type_words(&mut self) -> Option<(Vec<&'a str>, bool)> {
        let (mut words, mut is_template) = (Vec::new(), false);
        while is_name(self.peek()) {
            let (word, next) = (self.peek(), self.text_at(self.at + 1));
            if NOT_TYPES.split(' ').any(|other| other == word) {
                return None;
            } else if !is_name(next) && !["::", "<", "*", "&"].contains(&next) {
                break;
            }
            words.push(word);
            self.at += 1 + usize::from(next == "::");
            if next == "<" {
                is_template = true;
                self.skip_template_arguments()?;
            }
        }
        let is_a_type = self.text_at(self.at - 1) != "::" && !TAGS.contains(words.last()?);
        is_a_type.then_some((words, is_template))
    }

    fn skip_template_arguments(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            depth += match self.peek() {
                "<" => 1,
                ">" => -1,
                ">>" => -2,
                "" | ";" | "{" | "}" => return None,
                _ => 0,
            };
            self.at += 1;
            if depth <= 0 {
                return (depth == 0).then_some(());
            }
        }
    }

    /// Stops at the first of these that is outside of brackets.
    fn skip_to(&mut self, ends: &[&str]) -> Option<()> {
        let mut depth = 0_usize;
        while depth > 0 || !ends.contains(&self.peek()) {
            match self.peek() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.checked_sub(1)?,
                "" => return None,
                _ => {}
            }
            self.at += 1;
        }
        Some(())
    }

    fn first_use(&self, declared: usize) -> FirstUse {
        let own = self.tokens[declared];
        let mut in_scope =
            (declared + 1..self.tokens.len()).take_while(|&at| self.tokens[at].depth >= own.depth);
        let Some(at) = in_scope.find(|&at| self.text_at(at) == own.text) else {
            return FirstUse::Set;
        };
        let is_inside = |token: &&CodeToken<'_>| ![";", "{", "}"].contains(&token.text);
        let mut earlier = self.tokens[..at].iter().rev().take_while(is_inside);
        let mut later = self.tokens[at + 1..].iter().take_while(is_inside);
        let (before, after) = (self.text_at(at - 1), self.text_at(at + 1));
        let is_first =
            [";", "{", "}"].contains(&before) || (before == "(" && self.text_at(at - 2) == "for");
        let is_assigned = is_first && after == "=" && self.tokens[at].depth == own.depth;
        match before {
            _ if ["[", "."].contains(&after) || self.text_at(declared + 1) == "[" => {
                FirstUse::Other
            }
            _ if is_assigned && later.all(|token| token.text != own.text) => FirstUse::Set,
            ">>" if earlier.any(|token| token.text == "cin") => FirstUse::Set,
            "&" if earlier.any(|token| token.text.ends_with("scanf")) => FirstUse::Scanned,
            _ => FirstUse::Other,
        }
    }
}
