//! One line of the export format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::batch::Batch;
use super::{Record, limits};
use crate::chat::{Message, Role};
use crate::error::{ContractError, ImportError, RecordError, field};
use crate::scope::{Composition, Path, Scope, StatedScope, Version};
use crate::store::RecordId;
use crate::store::backend::{Address, Detail, Embedding, Key, Origin, Row, Timestamp};

/// A [`Record`] with all else that is stored. Its keys are spelled out because `#[serde(flatten)]`
/// would cost an error its column, and round a vector's values twice.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    scope: StatedScope,
    id: Option<RecordId>,
    text: Arc<str>,
    recorded_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    /// Whether a repeat of the text is this same fact, although the line has an id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    merge_repeats: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    episode: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<u64>,
    /// With a role, the episode is a conversation. Without one, it is a document.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<Value>,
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
    scope: StatedScope,
    id: RecordId,
}

/// The line for `row`, with its newline.
pub(super) fn write(scope: &Address, row: Row) -> serde_json::Result<String> {
    let Row { id, position: _, text, recorded_at, expires_at, detail, metadata, vector, origin } =
        row;
    let origin = origin
        .map(|origin| LineOrigin { scope: origin.scope.path().into(), id: origin.id.clone() });
    let mut line = Line {
        scope: scope.path().into(),
        id: Some(id),
        text,
        recorded_at: Some(recorded_at),
        expires_at,
        merge_repeats: false,
        topic: None,
        episode: detail.episode().map(|episode| episode.name),
        order: detail.order(),
        role: None,
        tools: None,
        metadata: metadata.map(|json| serde_json::from_str(&json)).transpose()?,
        vector,
        origin,
    };
    match detail {
        Detail::Fact { digest, topic } => {
            (line.merge_repeats, line.topic) = (digest.is_some(), topic)
        }
        Detail::Message { role, tools, .. } => {
            line.role = Some(role);
            line.tools = tools.map(|json| serde_json::from_str(&json)).transpose()?;
        }
        Detail::Part { .. } => {}
    }
    Ok(serde_json::to_string(&line)? + "\n")
}

/// What a line asks to be written.
pub(super) struct Parsed {
    pub(super) scope: Address,
    record: Record,
    detail: Detail,
    origin: Option<Arc<Origin>>,
}

impl Parsed {
    pub(super) fn push_to(self, batch: &mut Batch) -> Result<(), RecordError> {
        // A line with an id may come from an export of format 1, which allowed blank text.
        if self.record.id.is_none() && !matches!(self.detail, Detail::Message { .. }) {
            limits::check_not_blank(&self.record.text)?;
        }
        let row = batch.push_any(self.record)?;
        (row.detail, row.origin) = (self.detail, self.origin);
        Ok(())
    }
}

/// `None` for a blank line.
pub(super) fn parse<V: Version>(bytes: &[u8]) -> Result<Option<Parsed>, ImportError> {
    let Some(line) = read(bytes)? else {
        return Ok(None);
    };
    let scope = checked::<V>(&line.scope)?;
    let detail = line.detail(scope.erased())?;
    let scope = Address::of(&scope);
    let origin = line.origin::<V>(&scope)?;
    let Line { id, text, recorded_at, expires_at, episode, metadata, vector, .. } = line;
    let (recorded_at, expires_at) = (recorded_at.map(Into::into), expires_at.map(Into::into));
    let record =
        Record { text, owner: None, id, episode, recorded_at, expires_at, metadata, vector };
    Ok(Some(Parsed { scope, record, detail, origin }))
}

/// An operator supplies the input, so a line may name any scope.
fn checked<V: Version>(stated: &StatedScope) -> Result<Scope<V>, ContractError> {
    Composition::<V>::unbound().turn_unchecked(Some(stated))
}

fn read(bytes: &[u8]) -> Result<Option<Line>, ImportError> {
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
    let line = Line::deserialize(&mut parser).map_err(json_error)?;
    parser.end().map_err(|_| ImportError::NotAnObject)?;
    if line.metadata.is_some()
        && let Some(number) = first_rounded_number(json)
    {
        return Err(ImportError::InexactNumber { number: field(number) });
    }
    Ok(Some(line))
}

impl Line {
    fn detail(&self, scope: &Path) -> Result<Detail, ImportError> {
        let (is_fact, is_message) = (self.episode.is_none(), self.role.is_some());
        let misplaced = [
            ("order", self.order.is_some() && is_fact),
            ("role", is_message && is_fact),
            ("tools", self.tools.is_some() && !is_message),
            ("topic", self.topic.is_some() && !is_fact),
            ("merge_repeats", self.merge_repeats && !is_fact),
        ];
        if let Some(&(key, _)) = misplaced.iter().find(|(_, is_misplaced)| *is_misplaced) {
            return Err(ImportError::MisplacedKey { key });
        }
        if self.order.is_some_and(|order| !(1..=limits::ORDER).contains(&order)) {
            return Err(ImportError::OrderOutOfRange { limit: limits::ORDER });
        }
        let order = self.order.unwrap_or(0);
        match (self.episode.clone(), self.role) {
            (None, _) => self.fact(),
            (Some(document), None) => Ok(Detail::Part { document, order }),
            (Some(conversation), Some(role)) => {
                let tools = self.tools.as_ref().map(Value::to_string);
                let message = Message::from_stored(role, "", tools.as_deref(), scope);
                let (_, _, tools) = message.as_ref().map_err(|_| ImportError::Tools)?.to_stored();
                if let Some(tools) = &tools {
                    limits::check_tools(tools)?;
                }
                let tools = tools.map(Into::into);
                Ok(Detail::Message { conversation, order, role, tools })
            }
        }
    }

    fn fact(&self) -> Result<Detail, ImportError> {
        if let Some(topic) = &self.topic {
            limits::check_name("topic", topic)?;
        }
        Ok(match &self.id {
            // Format 1 said by its id whether a fact merges with its repeats.
            Some(id) if !self.merge_repeats && self.topic.is_none() => {
                Detail::of_format_1(id, &self.text, None, 0)
            }
            _ => Detail::Fact { digest: Some(Key::of_text(&self.text)), topic: self.topic.clone() },
        })
    }

    fn origin<V: Version>(&self, scope: &Address) -> Result<Option<Arc<Origin>>, ImportError> {
        let Some(LineOrigin { scope: stated, id }) = &self.origin else {
            return Ok(None);
        };
        limits::check_name("origin's id", id)?;
        let origin = Origin { scope: Address::of(&checked::<V>(stated)?), id: id.clone() };
        // Only the root is checked. An origin starts below its copy, but a rename may have moved it
        // anywhere under the same root.
        if self.id.is_none() || origin.scope.root() != scope.root() {
            return Err(ImportError::Origin);
        }
        Ok(Some(Arc::new(origin)))
    }
}

/// The first number in `object` that [`is_rounded`], as it is spelled there.
///
/// `object` must be a valid JSON object. Outside its strings, each run of letters, digits and `+-.`
/// is then a number, a boolean or a null, and some other character follows it.
fn first_rounded_number(object: &str) -> Option<&str> {
    let (mut in_string, mut escaped, mut word_start) = (false, false, 0);
    for (at, character) in object.char_indices() {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => in_string = !in_string,
            _ => {}
        }
        if in_string || !(character.is_ascii_alphanumeric() || "+-.".contains(character)) {
            let word = &object[word_start..at];
            if is_rounded(word) {
                return Some(word);
            }
            word_start = at + character.len_utf8();
        }
    }
    None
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
