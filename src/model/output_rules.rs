//! What a suite can say about an output, besides giving a file to compare it with.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// One text, or a list of them.
#[derive(Clone, Debug, Serialize)]
pub struct OneOrMore<T>(pub Vec<T>);

impl<T> Default for OneOrMore<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> OneOrMore<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMoreVisitor(PhantomData)).map(Self)
    }
}

struct OneOrMoreVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMoreVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string or a list of strings")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(text.into_deserializer()).map(|only| vec![only])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        let all = Vec::deserialize(SeqAccessDeserializer::new(list))?;
        if all.is_empty() { Err(A::Error::custom("the list is empty; fill it")) } else { Ok(all) }
    }
}

/// A regular expression of the suite's, in which `^` and `$` match at each line. The regex crate
/// never backtracks, so no pattern takes exponential time.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct LineRegex(pub Arc<Regex>);

impl TryFrom<String> for LineRegex {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let built = RegexBuilder::new(&source).multi_line(true).crlf(true).build();
        built.map(|regex| Self(Arc::new(regex))).map_err(|error| {
            // The lines before the last draw the pattern, which the config's line shows already.
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{source}` is not a regular expression: {cause}")
        })
    }
}

impl Serialize for LineRegex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

/// The `extract` key, which follows `ignore_case`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Extract {
    pattern: LineRegex,
    #[serde(skip)]
    in_any_case: Arc<OnceLock<Regex>>,
}

impl Extract {
    pub fn regex(&self, ignore_case: bool) -> &Regex {
        let LineRegex(plain) = &self.pattern;
        let folded = || {
            LineRegex::try_from(format!("(?i){plain}"))
                .map_or(Regex::clone(plain), |it| Regex::clone(&it.0))
        };
        if ignore_case { self.in_any_case.get_or_init(folded) } else { plain }
    }
}

/// A regular expression, and what replaces each of its matches in an output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "ScrubPair")]
pub struct Scrub(pub LineRegex, pub String);

#[derive(Deserialize)]
#[serde(expecting = "a pair inside the list, as in scrub = [['\\d+ ms', \"[TIME]\"]]")]
struct ScrubPair(LineRegex, String);

impl TryFrom<ScrubPair> for Scrub {
    type Error = String;

    /// The regex crate would silently put nothing in place of a group that does not exist.
    fn try_from(ScrubPair(regex, replacement): ScrubPair) -> Result<Self, String> {
        let is_group = |name: &str| match name.parse::<usize>() {
            Ok(number) => number < regex.0.captures_len(),
            Err(_) => regex.0.capture_names().flatten().any(|known| known == name),
        };
        for rest in replacement.replace("$$", "").split('$').skip(1) {
            let mut words = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let braced = rest.strip_prefix('{').and_then(|inner| Some(inner.split_once('}')?.0));
            let name = braced.or(words.next()).unwrap_or_default();
            if !name.is_empty() && !is_group(name) {
                let fix = "write ${1} for the first group, and $$ for a dollar sign";
                return Err(format!("the pattern has no group `{name}`; {fix}"));
            }
        }
        Ok(Self(regex, replacement))
    }
}

/// What an output must hold, and what it must not.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(extend("minProperties" = 1))]
pub struct TextRule {
    /// Texts that must all be there.
    #[serde(skip_serializing_if = "OneOrMore::is_empty")]
    pub contains: OneOrMore<String>,
    /// Texts that must not be there.
    #[serde(skip_serializing_if = "OneOrMore::is_empty")]
    pub lacks: OneOrMore<String>,
    /// Regular expressions that must each match somewhere.
    #[serde(skip_serializing_if = "OneOrMore::is_empty")]
    pub matches: OneOrMore<LineRegex>,
}

/// How standard output or error is judged, in place of an expected file.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StreamRule {
    Ignore,
    /// Standard error goes into standard output.
    Merge,
    #[serde(untagged)]
    Text(Arc<TextRule>),
}

/// Any [`StreamRule`] but `Merge`.
#[derive(Clone, Debug)]
pub struct StdoutRule(pub StreamRule);

impl<'de> Deserialize<'de> for StreamRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StreamRuleVisitor { may_merge: true })
    }
}

impl<'de> Deserialize<'de> for StdoutRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StreamRuleVisitor { may_merge: false }).map(Self)
    }
}

struct StreamRuleVisitor {
    may_merge: bool,
}

impl<'de> Visitor<'de> for StreamRuleVisitor {
    type Value = StreamRule;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let merge = if self.may_merge { "\"merge\", " } else { "" };
        write!(formatter, "{merge}\"ignore\" or a table such as {{ contains = \"text\" }}")
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<StreamRule, E> {
        match word.to_lowercase().as_str() {
            "ignore" => Ok(StreamRule::Ignore),
            "merge" if self.may_merge => Ok(StreamRule::Merge),
            _ => Err(E::invalid_value(serde::de::Unexpected::Str(word), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<StreamRule, A::Error> {
        let rule = TextRule::deserialize(MapAccessDeserializer::new(table))?;
        if rule.contains.is_empty() && rule.lacks.is_empty() && rule.matches.is_empty() {
            let fix = "give `contains`, `lacks` or `matches`, or write \"ignore\"";
            return Err(A::Error::custom(format!("the table checks nothing; {fix}")));
        }
        if rule.contains.0.iter().chain(&rule.lacks.0).any(String::is_empty) {
            let fix = "to ask for no output at all, write { matches = '\\A\\z' }";
            return Err(A::Error::custom(format!("every output contains the empty text; {fix}")));
        }
        Ok(StreamRule::Text(Arc::new(rule)))
    }
}
