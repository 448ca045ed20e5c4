//! Rows, the port that keeps them, and its backends.

mod address;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod columns;
#[cfg(feature = "conformance")]
pub mod conformance;
mod detail;
mod edit;
mod format_1;
mod in_memory;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod keyed_semaphore;
mod port;
#[cfg(feature = "postgres")]
mod postgres;
mod revision;
mod row;
mod scan;
#[cfg(feature = "sqlite")]
mod sqlite;
mod time;
mod yielding;

pub(crate) use edit::Edit;
pub use in_memory::InMemory;
pub use port::Store;
#[cfg(feature = "postgres")]
pub use postgres::{Postgres, PostgresOptions};
pub(crate) use revision::random;
pub use row::RecordId;
#[cfg(feature = "sqlite")]
pub use sqlite::{Sqlite, SqliteOptions};
pub(crate) use yielding::yield_now;

pub(crate) use crate::error::StoreError;

pub mod backend {
    //! What the author of a [`Store`](crate::Store) needs. An application needs none of it.

    pub use super::address::{Address, Key};
    pub use super::detail::{Detail, Episode};
    pub use super::port::{Lock, StoreFuture, Transaction};
    pub use super::revision::{Changed, EpisodeHead, Head, LogEntry, Revision, Synced, Update};
    pub use super::row::{Embedding, Origin, Row};
    pub use super::scan::{Range, Scan, Scanned, Selected, Selection};
    pub use super::time::Timestamp;
    #[doc(no_inline)]
    pub use crate::kind::Role;
}
