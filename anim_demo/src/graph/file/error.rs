//! Mistakes in a graph file, and where they are.

use std::fmt;

use ron::error::{Error, Position, SpannedError};

use super::syntax::Leaf;
use crate::{
    graph::{
        limits,
        names::{nearest, quoted},
    },
    limit::PastLimit,
};

/// The parser's own messages can repeat any amount of the file.
const LONGEST_CAUSE: usize = 200;

/// A graph file that could not be read. It displays as one line: `file:line:column: cause`, or
/// `file: cause` if the fault is with the file as a whole.
#[derive(Debug, thiserror::Error)]
pub struct FileError {
    file: String,
    position: Option<Position>,
    cause: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(position) => write!(formatter, "{}:{position}: {}", self.file, self.cause),
            None => write!(formatter, "{}: {}", self.file, self.cause),
        }
    }
}

/// Something that is wrong with a file that parses.
pub(super) struct Mistake<'a> {
    pub at: Option<Leaf<'a>>,
    pub cause: String,
}

impl<'a> Mistake<'a> {
    pub fn at(leaf: Leaf<'a>, cause: impl Into<String>) -> Self {
        Self { at: Some(leaf), cause: cause.into() }
    }
}

impl FileError {
    pub(super) fn whole(file: &str, cause: String) -> Self {
        Self { file: file.into(), position: None, cause }
    }

    pub(super) fn of(file: &str, text: &str, Mistake { at, cause }: Mistake<'_>) -> Self {
        let offset = |leaf: Leaf<'_>| leaf.get_ron().as_ptr().addr() - text.as_ptr().addr();
        let position = at.map(|leaf| position_of(text, token_from(text, offset(leaf))));
        Self { position, ..Self::whole(file, cause) }
    }

    pub(super) fn of_syntax(file: &str, text: &str, error: SpannedError) -> Self {
        let SpannedError { code, span } = error;
        let ends_early = "the file ends early: a bracket, a quote or a comment is not closed";
        let (position, cause) = match code {
            _ if span.end == position_of(text, text.len()) && !is_complete(text) => {
                (span.end, ends_early.into())
            }
            Error::NoSuchStructField { expected, found, .. } => {
                (span.start, unknown("field", &found, expected))
            }
            Error::NoSuchEnumVariant { expected, found, .. } => {
                (span.start, unknown("keyword", &found, expected))
            }
            Error::MissingStructField { field, .. } => {
                (span.end, format!("the field `{field}` is missing from what ends here"))
            }
            Error::DuplicateStructField { field, .. } => {
                (span.start, format!("the field `{field}` is given twice"))
            }
            Error::ExpectedIdentifier => (
                span.end,
                "expected a word with no quotes: a field such as `name`, or a keyword such as `Clip`".into(),
            ),
            Error::SuggestRawIdentifier(_) => {
                (span.start, "expected a field's name before its value, as in `min: 0`".into())
            }
            Error::ExpectedChar | Error::UnexpectedChar('“' | '”' | '‘') => {
                (span.end, "a name goes in plain double quotes, as in \"Walk\"".into())
            }
            Error::ExpectedStringEnd => {
                (span.end, "the file ends early: a quote here or earlier is not closed".into())
            }
            Error::ExpectedDifferentLength { expected, found } => {
                // serde gives the number only within a phrase, which names our own types.
                let needed = expected.split(' ').find(|word| word.parse::<u8>().is_ok()).unwrap_or("more");
                (span.end, format!("these brackets need {needed} values, and have {found}"))
            }
            Error::ExpectedComma => (span.end, "expected a comma or a closing bracket".into()),
            Error::ExceededRecursionLimit => {
                (span.end, format!("this is nested too deeply: {}", PastLimit(limits::TREE_LEVELS)))
            }
            other => {
                let message = other.to_string().replace(char::is_control, " ");
                let mut letters = message.chars().take(LONGEST_CAUSE);
                (span.end, letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect())
            }
        };
        Self { position: Some(position), ..Self::whole(file, cause) }
    }
}

fn unknown(what: &str, found: &str, expected: &[&str]) -> String {
    let closest = nearest(found, expected.iter().copied()).unwrap_or_default();
    let all = expected.join(", ");
    format!("there is no {what} {} here; the nearest is `{closest}`, of {all}", quoted(found))
}

/// Whether the text is one whole RON value, of any type.
fn is_complete(text: &str) -> bool {
    ron::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The offset of the first thing from `offset` on that is neither space nor a comment.
fn token_from(text: &str, offset: usize) -> usize {
    ron::Deserializer::from_str(&text[offset..])
        .map_or(offset, |rest| text.len() - rest.remainder().len())
}

fn position_of(text: &str, offset: usize) -> Position {
    let before = &text[..offset];
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position { line: 1 + before.matches('\n').count(), col: 1 + line.chars().count() }
}
