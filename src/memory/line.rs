//! One line of the export format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ImportError, Record, limits};
use crate::scope::{Scope, Version};
use crate::store::RecordId;
use crate::store::backend::{Address, Embedding, Origin, Row, Timestamp};

/// A [`Record`] with its scope and origin. Its keys are spelled out because `#[serde(flatten)]`
/// would cost an error its column, and round a vector's values twice.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    scope: String,
    id: Option<RecordId>,
    text: Arc<str>,
    recorded_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    episode: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Arc<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vector: Option<Arc<Embedding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<LineOrigin>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LineOrigin {
    scope: String,
    id: RecordId,
}

/// The line for `row`, with its newline.
pub(super) fn write(scope: &Address, row: Row) -> serde_json::Result<String> {
    let Row { id, position: _, text, recorded_at, expires_at, detail, metadata, vector, origin } =
        row;
    let episode = detail.episode().map(|episode| episode.name);
    let metadata = metadata.map(|json| serde_json::from_str(&json)).transpose()?;
    let line = Line {
        scope: scope.path().to_owned(),
        id: Some(id),
        text,
        recorded_at: Some(recorded_at),
        expires_at,
        episode,
        metadata,
        vector,
        origin: origin.map(|origin| LineOrigin {
            scope: origin.scope.path().to_owned(),
            id: origin.id.clone(),
        }),
    };
    Ok(serde_json::to_string(&line)? + "\n")
}

/// What a line asks to be written.
pub(super) struct Parsed {
    pub(super) scope: Address,
    pub(super) record: Record,
    pub(super) origin: Option<Arc<Origin>>,
}

/// `None` for a blank line.
pub(super) fn parse<V: Version>(bytes: &[u8]) -> Result<Option<Parsed>, ImportError> {
    let json = str::from_utf8(bytes).map_err(|_| ImportError::NotUtf8)?;
    // On any line, since files get concatenated.
    let json = json.trim_start_matches('\u{feff}').trim_end();
    match json.trim_start().bytes().next() {
        None => return Ok(None),
        Some(b'{') => {}
        // The parser's own message would quote the line.
        Some(_) => return Err(ImportError::NotAnObject),
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    let Line { scope, id, text, recorded_at, expires_at, episode, metadata, vector, origin } =
        Line::deserialize(&mut parser).map_err(json_error)?;
    parser.end().map_err(|_| ImportError::NotAnObject)?;
    if metadata.is_some()
        && let Some(number) = bare_words(json).find(|word| is_rounded(word))
    {
        return Err(ImportError::InexactNumber { number: number.to_owned() });
    }

    let scope = Address::of(&Scope::<V>::parse(&scope)?);
    let origin = origin.map(|origin| {
        limits::check_name("origin's id", &origin.id)?;
        let origin =
            Origin { scope: Address::of(&Scope::<V>::parse(&origin.scope)?), id: origin.id };
        let possible = id.is_some() && scope.is_above(&origin.scope);
        possible.then(|| Arc::new(origin)).ok_or(ImportError::Origin)
    });
    let origin = origin.transpose()?;
    let (recorded_at, expires_at) = (recorded_at.map(Into::into), expires_at.map(Into::into));
    let record = Record { text, id, episode, recorded_at, expires_at, metadata, vector };
    Ok(Some(Parsed { scope, record, origin }))
}

/// The numbers, booleans and nulls of valid JSON, as they are spelled.
fn bare_words(json: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    json.split(move |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        quoted || !(c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

/// Whether `word` is a whole number that the parser has silently replaced by a nearby float.
fn is_rounded(word: &str) -> bool {
    let whole = word.strip_suffix(".0").unwrap_or(word);
    whole.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        && word.parse::<i64>().is_err()
        && word.parse::<u64>().is_err()
        && word.parse::<f64>().is_ok_and(|float| format!("{float:.0}") != whole)
}

fn json_error(error: serde_json::Error) -> ImportError {
    const LONGEST: usize = 300;

    let message = error.to_string();
    // The parser saw one line, so its line number is always 1.
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    // It quotes an unknown key whole and unescaped.
    let message =
        message[..message.floor_char_boundary(LONGEST)].replace(char::is_control, "\u{fffd}");
    ImportError::Json { message, column: error.column() }
}
