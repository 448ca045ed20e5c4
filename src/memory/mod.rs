//! The handles through which an application remembers, recalls and forgets.
//!
//! Authority narrows from [`Memory`] to [`Subtree`], [`Handle`] and [`Tools`]. Each of these has its
//! public methods in one file, and the work behind them is in modules named for it.

mod append_only;
mod batch;
mod conversation;
mod document;
mod entry;
mod episode;
mod erase;
mod export;
mod handle;
mod history;
mod import;
mod limits;
mod line;
mod merge;
mod page;
mod promote;
mod recall;
mod record;
mod rename;
mod shared;
mod subtree;
mod tools;
mod trace;
mod value;
mod walk;

use std::pin::Pin;

pub use append_only::AppendOnly;
pub use conversation::Conversation;
pub use document::Document;
pub use entry::Entry;
pub use episode::EpisodeSummary;
pub use export::Export;
pub use handle::Handle;
pub use history::History;
pub use page::{Cursor, Listing, Page};
pub use recall::{CacheStats, Embedder, Query, Reembedded, Skipped};
pub use record::Record;
pub use subtree::{ReachesEveryTenant, Subtree, Usage};
pub use tools::{ToolDefinition, Tools};
pub use value::Memory;

use self::shared::Shared;
use crate::error::MemoryError;

/// What an operation returns. It owns all that it needs, so it can be joined or spawned.
///
/// An `impl Future` would carry a method's bounds, and give three errors for one wrong argument.
type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, MemoryError>> + Send + 'a>>;
