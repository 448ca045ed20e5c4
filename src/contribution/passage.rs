//! One piece of recalled text, with its provenance.

use std::{fmt, sync::Arc, time::SystemTime};

use serde_json::Value;

use super::{Date, Metadata, Untrusted};
use crate::{
    kind::{MemoryKind, Role},
    scope::{AnyScope, Path},
};

/// One piece of recalled text, with what is known of where it came from.
///
/// A prompt shows the text, its date and who said it. A [cited](crate::Builder::cited) one also shows a number,
/// and the name of its document.
///
/// ```
/// use std::time::SystemTime;
/// use scoped_recall::Passage;
///
/// let passage = Passage::new("Alice is vegetarian").with_id("diet").with_recorded_at(SystemTime::now());
/// assert_eq!(passage.id(), Some("diet"));
/// assert_eq!(passage.text().expose(), "Alice is vegetarian");
/// ```
#[derive(Clone, PartialEq)]
pub struct Passage {
    text: Untrusted,
    id: Option<Arc<str>>,
    recorded_at: Option<SystemTime>,
    score: Option<f32>,
    distance: Option<usize>,
    metadata: Option<Metadata>,
    kind: MemoryKind,
    /// The name of its conversation or document, and its place there.
    episode: Option<(Arc<str>, u64)>,
    role: Option<Role>,
    /// Its place in its scope's order of writing, which orders passages of one instant.
    position: u64,
}

impl Passage {
    /// A passage with no provenance.
    pub fn new(text: impl Into<Untrusted>) -> Self {
        let text = text.into();
        Self {
            text,
            id: None,
            recorded_at: None,
            score: None,
            distance: None,
            metadata: None,
            kind: MemoryKind::Fact,
            episode: None,
            role: None,
            position: 0,
        }
    }

    /// Sets the id of the memory that it came from.
    #[must_use]
    pub fn with_id(self, id: impl Into<Arc<str>>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Sets when it was recorded.
    #[must_use]
    pub fn with_recorded_at(self, time: SystemTime) -> Self {
        Self { recorded_at: Some(time), ..self }
    }

    /// Sets how well it matched.
    #[must_use]
    pub fn with_score(self, score: f32) -> Self {
        Self { score: Some(score), ..self }
    }

    /// Sets how many levels above the recalling scope it lives.
    #[must_use]
    pub fn with_distance(self, distance: usize) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// Sets its metadata.
    #[must_use]
    pub fn with_metadata(self, metadata: impl Into<Arc<Value>>) -> Self {
        Self { metadata: Some(Metadata::Parsed(metadata.into())), ..self }
    }

    /// Makes it the part of a document that stands at `order`. A prompt keeps a document's parts in
    /// their order.
    #[must_use]
    pub fn in_document(self, name: impl Into<Arc<str>>, order: u64) -> Self {
        Self { kind: MemoryKind::Part, episode: Some((name.into(), order)), ..self }
    }

    /// Makes it the message of a conversation that stands at `order`.
    #[must_use]
    pub fn in_conversation(self, name: impl Into<Arc<str>>, order: u64) -> Self {
        Self { kind: MemoryKind::Message, episode: Some((name.into(), order)), ..self }
    }

    /// Sets who said it. A prompt shows that, so that the model can tell its own earlier claims from
    /// the user's words.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Puts a message in its conversation, or a part in its document. `episode` is the name of that,
    /// and the passage's order there. A fact is in neither, and is returned as it is.
    #[cfg(feature = "memory")]
    pub(crate) fn in_episode(
        self,
        kind: MemoryKind,
        episode: Option<(impl Into<Arc<str>>, u64)>,
    ) -> Self {
        match (kind, episode) {
            (MemoryKind::Message, Some((name, order))) => self.in_conversation(name, order),
            (MemoryKind::Part, Some((name, order))) => self.in_document(name, order),
            _ => self,
        }
    }

    #[cfg(feature = "memory")]
    pub(crate) fn with_stored_metadata(self, json: Arc<str>) -> Self {
        Self { metadata: Some(Metadata::stored(json)), ..self }
    }

    #[cfg(feature = "memory")]
    pub(crate) fn with_position(self, position: u64) -> Self {
        Self { position, ..self }
    }

    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn owned_by(self, owner: &Path) -> Self {
        Self { text: self.text.owned_by(owner), ..self }
    }

    /// The text.
    #[must_use]
    #[inline]
    pub fn text(&self) -> &Untrusted {
        &self.text
    }

    /// The id of the memory that it came from.
    #[must_use]
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// When it was recorded.
    #[must_use]
    pub fn recorded_at(&self) -> Option<SystemTime> {
        self.recorded_at
    }

    /// The day on which it was recorded, in days since 1970-01-01, UTC.
    #[must_use]
    pub fn day(&self) -> Option<i64> {
        self.recorded_at.map(|time| Date::of(time, 0).days_since_1970)
    }

    /// How well it matched. Scores compare only within one recall.
    #[must_use]
    pub fn score(&self) -> Option<f32> {
        self.score
    }

    /// How many levels above the recalling scope it lives: 0 is that scope itself.
    #[must_use]
    pub fn distance(&self) -> Option<usize> {
        self.distance
    }

    /// The metadata that was stored with it.
    ///
    /// # Escape hatch
    /// It is plain JSON with no owner, and a user may have set it. Keep it out of prompts, and do not
    /// filter on it to decide who may see a memory: that is what scopes are for.
    #[must_use]
    pub fn metadata(&self) -> Option<&Value> {
        self.metadata.as_ref()?.value()
    }

    /// Whether it is a fact, a message of a conversation or a part of a document.
    #[must_use]
    pub fn kind(&self) -> MemoryKind {
        self.kind
    }

    /// Who said it, if it is a message.
    #[must_use]
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// The name of its conversation or document.
    #[must_use]
    pub fn episode(&self) -> Option<&str> {
        self.episode.as_ref().map(|(name, _)| &**name)
    }

    /// Its place in its conversation or document: a later one has a higher number.
    #[must_use]
    pub fn order(&self) -> Option<u64> {
        self.episode.as_ref().map(|&(_, order)| order)
    }

    /// The scope that owns its text: the one that it is stored in, or else that of the first
    /// [`HydratedSource`](crate::HydratedSource) that held it.
    #[must_use]
    pub fn scope(&self) -> Option<AnyScope> {
        self.text.owner().cloned().map(AnyScope::from_path)
    }
}

impl<T: Into<Untrusted>> From<T> for Passage {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl From<&Self> for Passage {
    fn from(passage: &Self) -> Self {
        passage.clone()
    }
}

/// Leaves out the id, the episode and the metadata, which may be as private as the text.
impl fmt::Debug for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Passage")
            .field("text", &self.text)
            .field("kind", &self.kind)
            .field("recorded_at", &self.recorded_at())
            .field("score", &self.score)
            .field("distance", &self.distance)
            .finish_non_exhaustive()
    }
}
