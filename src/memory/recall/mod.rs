//! Recall: queries, the cache of indexes, and embedders.
//!
//! A recall takes a [`snapshot`] of the scopes that it can see and ranks their memories. The
//! snapshot is made of immutable indexes from the [`cache`], which a [`loader`] reads from the store
//! when they are missing or far behind.

mod answer;
mod background;
mod cache;
mod embedder;
mod loader;
mod query;
mod reader;
mod recaller;
mod reembed;
mod scope_index;
mod snapshot;
mod stats;
mod vectorizer;

pub(super) use answer::{recall, standing};
pub use embedder::Embedder;
pub use query::Query;
pub(super) use recaller::Recaller;
pub(super) use reembed::reembed;
pub use reembed::{Reembedded, Skipped};
pub use stats::CacheStats;
