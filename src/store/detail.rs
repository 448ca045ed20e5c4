//! What a row holds because of its kind.

use std::fmt;
use std::sync::Arc;

use super::backend::Key;
use crate::kind::{MemoryKind, Role};

/// A row's kind, with the fields that only that kind has.
#[derive(Clone, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "a backend that drops a new kind must not compile")]
pub enum Detail {
    /// A statement that stands alone.
    Fact {
        /// The [digest](Key::of_text) of its text, if a repeat of that text is the same memory.
        digest: Option<Key>,
        /// What a model's tool filed it under.
        topic: Option<Arc<str>>,
    },
    /// A message of a conversation.
    Message {
        /// The conversation's name.
        conversation: Arc<str>,
        /// Its place in the conversation: unique there, above 0 and below 2⁶³.
        order: u64,
        /// Who said it.
        role: Role,
        /// The tool calls that it makes, or the call that it answers, as opaque JSON text.
        tools: Option<Arc<str>>,
    },
    /// A part of a document.
    Part {
        /// The document's name.
        document: Arc<str>,
        /// Its place in the document: unique there, above 0 and below 2⁶³.
        order: u64,
    },
}

impl Detail {
    /// A fact that only its id identifies.
    pub const FACT: Self = Self::Fact { digest: None, topic: None };

    /// Which of the three kinds it is.
    pub fn kind(&self) -> MemoryKind {
        match self {
            Self::Fact { .. } => MemoryKind::Fact,
            Self::Message { .. } => MemoryKind::Message,
            Self::Part { .. } => MemoryKind::Part,
        }
    }

    /// The conversation or document that the row belongs to.
    pub fn episode(&self) -> Option<Episode> {
        match self {
            Self::Fact { .. } => None,
            Self::Message { conversation: name, .. } | Self::Part { document: name, .. } => {
                Some(Episode { kind: self.kind(), name: name.clone() })
            }
        }
    }

    /// The row's place in its episode.
    pub fn order(&self) -> Option<u64> {
        match self {
            Self::Fact { .. } => None,
            Self::Message { order, .. } | Self::Part { order, .. } => Some(*order),
        }
    }
}

/// Shows the kind alone, since names, topics and tool calls may all be a user's words.
impl fmt::Debug for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

/// A conversation or a document within one scope. One of each may have the same name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Episode {
    /// The kind of its rows, which is never [`MemoryKind::Fact`].
    pub kind: MemoryKind,
    /// Its name.
    pub name: Arc<str>,
}

/// Shows the kind alone, as [`Detail`] does.
impl fmt::Debug for Episode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Episode").field("kind", &self.kind).finish_non_exhaustive()
    }
}
