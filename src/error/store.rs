//! Why a store failed, and what a caller can do about it.

use super::ErrorKind;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a [`Store`](crate::Store) could not be opened or could not answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another connection held a lock for too long.
    #[error("the database is busy: another connection holds it; try again later")]
    Busy,
    /// The database cannot be reached. A write that was under way may have been committed.
    #[error("the database cannot be reached; try again later")]
    Unreachable(#[source] Cause),
    /// The database ended a statement or a transaction that ran or idled for too long.
    #[error("the database gave up because one of its own time limits passed; try again later")]
    TimedOut(#[source] Cause),
    /// Another write changed what this one had read, so this one changed nothing.
    #[error("another write changed the scope first; try again")]
    Conflict,
    /// The database, or the way to reach it, is not set up as the store needs.
    #[error("{problem}; fix: {fix}")]
    Misconfigured {
        /// What is wrong.
        problem: String,
        /// What an operator can do about it.
        fix: &'static str,
        /// What the database answered, if it was asked.
        source: Option<Cause>,
    },
    /// There is no room for the write, which changed nothing.
    #[error("the database has no room left; fix: free some disk space and try again")]
    Full(#[source] Cause),
    /// The database holds something else.
    #[error(
        "{place} holds data that is not a scoped-recall store, and was left untouched; fix: \
         name one that is new or empty"
    )]
    Foreign {
        /// The file or schema.
        place: String,
    },
    /// A later release wrote the database.
    #[error(
        "the store has format {found}, but this release reads only up to format {supported}, and \
         left it untouched; fix: upgrade scoped-recall"
    )]
    NewerFormat {
        /// The database's format version.
        found: i32,
        /// The latest one that this release knows.
        supported: i32,
    },
    /// The database holds something that no release writes.
    #[error("the store is damaged; fix: restore it from a backup")]
    Damaged(#[source] Cause),
    /// The database cannot be opened as it was named.
    #[error(
        "cannot open {place}; fix: check that it is named correctly and that this user may write there"
    )]
    CannotOpen {
        /// The file or server.
        place: String,
        /// What the system answered.
        source: Cause,
    },
    /// Any other lasting failure.
    #[error("the database failed")]
    Failed(#[source] Cause),
}

impl StoreError {
    /// Whether to try again or to call an operator.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Busy | Self::Unreachable(_) | Self::TimedOut(_) | Self::Conflict => {
                ErrorKind::Unavailable
            }
            Self::Full(_)
            | Self::Misconfigured { .. }
            | Self::Foreign { .. }
            | Self::NewerFormat { .. }
            | Self::Damaged(_)
            | Self::CannotOpen { .. }
            | Self::Failed(_) => ErrorKind::Fault,
        }
    }

    /// What a client may be told. See [`ErrorKind`].
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }

    pub(crate) fn damaged(cause: impl Into<Cause>) -> Self {
        Self::Damaged(cause.into())
    }

    pub(crate) fn failed(cause: impl Into<Cause>) -> Self {
        Self::Failed(cause.into())
    }
}
