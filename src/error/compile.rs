//! Why a compile fails, or a tool call cannot be held.

use super::{ContractError, ErrorKind, Shown};

/// Why a [`Prompt`](crate::Prompt) did not compile. Each is a fault in the calling program or in
/// one of its sources: nothing that a user writes to memory can cause one.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// A contribution belongs to another scope, or its source failed.
    #[error(transparent)]
    Contract(#[from] ContractError),

    /// Two contributions have one id.
    #[error(
        "two contributions have the id {}: an id names one part of a prompt; fix: rename one",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    DuplicateId {
        /// The id.
        id: String,
    },

    /// The pinned text alone is larger than the budget.
    #[error(
        "pinned text needs {needed} {unit} and the budget is {budget}: pinned text is never \
         dropped or cut; fix: raise the budget, or pin less"
    )]
    #[non_exhaustive]
    PinnedOverBudget {
        /// The size of the pinned text.
        needed: usize,
        /// The budget's limit.
        budget: usize,
        /// `bytes` or `tokens`.
        unit: &'static str,
    },

    /// An offline compile requires a source that is not offline-safe.
    #[error(
        "contribution {} requires a source that is not offline-safe: an offline compile \
         reads no such source; fix: hydrate it first, or declare `.requires_hydration(false)`",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    NotOfflineSafe {
        /// The contribution's id.
        id: String,
    },
}

impl CompileError {
    /// That of a [`Contract`](Self::Contract) error, and otherwise [`ErrorKind::Fault`].
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Contract(error) => error.kind(),
            _ => ErrorKind::Fault,
        }
    }

    /// What a client may be told: no advice to the programmer, and nothing that is not its own.
    #[must_use]
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }
}

/// Why no provider's request could hold a [`ToolCall`](crate::ToolCall).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ToolCallError {
    /// The name is empty, too long, or has a forbidden character.
    #[error("the name of a tool is not 1 to 64 of the characters A-Z a-z 0-9 _ -")]
    InvalidName,

    /// The arguments are not a JSON object.
    #[error("the arguments of a tool call are not a JSON object")]
    InvalidArguments,
}

impl ToolCallError {
    /// Always [`ErrorKind::InvalidInput`].
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        ErrorKind::InvalidInput
    }

    /// What a client may be told: no advice to the programmer, and nothing that is not its own.
    #[must_use]
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }
}
