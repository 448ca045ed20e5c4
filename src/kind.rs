//! The three kinds of memory, and the three speakers of a conversation.

/// What a memory is: a fact, a message of a conversation, or a part of a document.
///
/// A recall finds all three. A standing profile holds facts only.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::exhaustive_enums, reason = "a store must keep every kind")]
pub enum MemoryKind {
    /// A statement that stands alone.
    Fact,
    /// A message of a conversation.
    Message,
    /// A part of a document.
    Part,
}

/// Who said a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::exhaustive_enums, reason = "a store must keep every role")]
pub enum Role {
    /// The user.
    User,
    /// The model.
    Assistant,
    /// A tool that the model called.
    Tool,
}
