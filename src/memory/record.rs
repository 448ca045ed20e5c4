//! Something to remember.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::limits;
use crate::contribution::Untrusted;
use crate::error::{ContractError, RecordError};
use crate::scope::{Path, Scope};
use crate::store::RecordId;
use crate::store::backend::{Detail, Embedding, Row, Timestamp};

/// Something to remember: text, and whatever else is known about it.
///
/// A plain string is a record too. Limits are checked when it is written.
///
/// Whoever writes a record's JSON chooses its id, dates and metadata, and so can replace a memory or
/// backdate one. From a client's request, take only the text.
///
/// ```
/// use std::time::{Duration, SystemTime};
/// use scoped_recall::Record;
///
/// let fact = Record::new("Alice works at Initech").id("employer");
/// let passing = Record::new("Alice is in Lisbon this week")
///     .expires_at(SystemTime::now() + Duration::from_secs(7 * 86_400))
///     .metadata(serde_json::json!({ "source": "calendar" }));
///
/// // In JSON the keys are the methods' names, and only `text` is required.
/// let read: Record = serde_json::from_str(r#"{"id":"employer","text":"Alice works at Initech"}"#)?;
/// assert_eq!(read, fact);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use = "a record is not stored until it is given to `remember`"]
pub struct Record {
    pub(super) text: Arc<str>,
    /// The scope that the text was read from, if it was.
    #[serde(skip)]
    pub(super) owner: Option<Path>,
    pub(super) id: Option<RecordId>,
    pub(super) episode: Option<Arc<str>>,
    #[serde(default, deserialize_with = "rfc_3339")]
    pub(super) recorded_at: Option<SystemTime>,
    #[serde(default, deserialize_with = "rfc_3339")]
    pub(super) expires_at: Option<SystemTime>,
    pub(super) metadata: Option<Arc<Value>>,
    pub(super) vector: Option<Arc<Embedding>>,
}

fn rfc_3339<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SystemTime>, D::Error> {
    Ok(Option::<Timestamp>::deserialize(deserializer)?.map(Into::into))
}

impl Record {
    /// A record of `text`, which must not be blank and may be up to 1 MiB long.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self {
            text: text.as_ref().into(),
            owner: None,
            id: None,
            episode: None,
            recorded_at: None,
            expires_at: None,
            metadata: None,
            vector: None,
        }
    }

    /// Names the memory, in up to 512 bytes. It replaces any of that name in the same scope.
    pub fn id(mut self, id: impl AsRef<str>) -> Self {
        self.id = Some(id.as_ref().into());
        self
    }

    /// Makes it the next part of the [`Document`](super::Document) of this name, of up to 512 bytes.
    ///
    /// The parts of a document keep their order, and may repeat each other. This only ever adds to
    /// a document: to store a new version, use [`Document::replace`](super::Document::replace).
    pub fn episode(mut self, episode: impl AsRef<str>) -> Self {
        self.episode = Some(episode.as_ref().into());
        self
    }

    /// Says when it happened, to the microsecond. The default is the time of writing.
    pub fn recorded_at(mut self, time: impl Into<SystemTime>) -> Self {
        self.recorded_at = Some(time.into());
        self
    }

    /// Hides it from every read from `time` on. By default it never expires.
    pub fn expires_at(mut self, time: impl Into<SystemTime>) -> Self {
        self.expires_at = Some(time.into());
        self
    }

    /// Attaches up to 64 KiB of the application's own JSON, which has no meaning to this library.
    pub fn metadata(mut self, metadata: Value) -> Self {
        self.metadata = (!metadata.is_null()).then(|| Arc::new(metadata));
        self
    }

    /// Attaches a vector of the text that the application has made itself with `model`.
    pub fn vector(mut self, model: impl AsRef<str>, values: impl Into<Box<[f32]>>) -> Self {
        let vector = Embedding { model: model.as_ref().into(), values: values.into() };
        self.vector = Some(Arc::new(vector));
        self
    }

    /// Checks that the text may be written at `scope`.
    pub(super) fn check_owner<V>(&self, scope: &Scope<V>) -> Result<(), ContractError> {
        match &self.owner {
            Some(owner) => owner.require_text_visible_at(scope.erased()),
            None => Ok(()),
        }
    }

    /// About how many bytes must be read to check it.
    pub(super) fn estimated_bytes(&self) -> u64 {
        let values = self.vector.as_ref().map_or(0, |vector| size_of_val(&*vector.values));
        // A guess, since the size of metadata is not known until it has been serialized.
        let metadata = if self.metadata.is_some() { limits::METADATA_BYTES / 8 } else { 0 };
        (size_of::<Row>() + self.text.len() + values + metadata) as u64
    }

    /// Checks every limit. The row has no position or order yet.
    pub(super) fn into_row(self, id: RecordId, now: Timestamp) -> Result<Row, RecordError> {
        let Self { text, owner: _, id: named, episode, recorded_at, expires_at, metadata, vector } =
            self;
        limits::check_text(&text)?;
        if let Some(id) = &named {
            limits::check_name("id", id)?;
        }
        if let Some(episode) = &episode {
            limits::check_name("episode", episode)?;
        }
        if let Some(metadata) = &metadata {
            limits::check_metadata(metadata)?;
        }
        if let Some(vector) = &vector {
            limits::check_name("model", &vector.model)?;
            limits::check_vector(&vector.values).map_err(RecordError::Vector)?;
        }
        let stamp = |field, time: Option<SystemTime>| {
            let error = RecordError::TimeOutOfRange { field, range: Timestamp::RANGE_IN_WORDS };
            let stamp = |time| Timestamp::checked(time).ok_or(error);
            time.map(stamp).transpose()
        };
        Ok(Row {
            id,
            position: 0,
            text,
            recorded_at: stamp("recorded_at", recorded_at)?.unwrap_or(now),
            expires_at: stamp("expires_at", expires_at)?,
            detail: episode.map_or(Detail::FACT, |document| Detail::Part { document, order: 0 }),
            metadata: metadata.map(|json| json.to_string().into()),
            vector,
            origin: None,
        })
    }
}

impl From<&str> for Record {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// It comes back as [`Untrusted`], so this needs no `expose`. Text that has an owner keeps it, and
/// can be written only in that scope and below.
impl From<&Untrusted> for Record {
    fn from(text: &Untrusted) -> Self {
        Self { owner: text.owner().cloned(), ..Self::new(text.expose()) }
    }
}

impl From<&String> for Record {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Record {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("text", &format_args!("<{} bytes>", self.text.len()))
            .finish_non_exhaustive()
    }
}
