//! Gives vectors to the memories that were stored without one.

use std::sync::Arc;

use super::vectorizer::is_embeddable;
use crate::error::MemoryError;
use crate::memory::trace::{operation, traced};
use crate::memory::walk::Walk;
use crate::memory::{Pending, Shared};
use crate::scope::{Scope, Version};
use crate::store::RecordId;
use crate::store::backend::{Address, Row};

/// What [`Memory::reembed`](crate::Memory::reembed) has done.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reembedded<V> {
    /// How many memories were given a vector.
    pub embedded: u64,
    /// The memories whose text the embedder refused. Keywords still find them.
    pub skipped: Vec<Skipped<V>>,
}

/// A memory whose text the embedder refused.
#[derive(Debug)]
#[non_exhaustive]
pub struct Skipped<V> {
    /// The scope that it is stored in.
    pub scope: Scope<V>,
    /// Its id there.
    pub id: RecordId,
    /// What the embedder answered.
    pub error: MemoryError,
}

/// Covers `within` and its descendants, or every scope of version `V`.
pub(in crate::memory) fn reembed<V: Version>(
    shared: Arc<Shared>,
    within: Option<Address>,
) -> Pending<'static, Reembedded<V>> {
    let walk = Walk::new::<V>(shared.clone(), within);
    traced(operation!("reembed"), async move { embed_all(&shared, walk).await })
}

/// Embeds the memories of `walk` that have no vector of the embedder's model, and saves each batch.
async fn embed_all<V: Version>(
    shared: &Shared,
    mut walk: Walk,
) -> Result<Reembedded<V>, MemoryError> {
    let vectorizer = &shared.recaller.vectorizer;
    let embedder = vectorizer.embedder().ok_or(MemoryError::NoEmbedder)?;
    let is_done =
        |row: &Row| row.vector.as_ref().is_some_and(|vector| *vector.model == *embedder.model());
    let mut report = Reembedded { embedded: 0, skipped: Vec::new() };
    while let Some((address, mut rows)) = walk.next().await? {
        rows.retain(|row| is_embeddable(row) && !is_done(row));
        for batch in rows.chunks_mut(embedder.batch_size()) {
            let mut asked: Vec<_> = batch.iter_mut().collect();
            let refused = vectorizer.embed_batch(embedder, &mut asked, |_| false).await?;
            for (place, error) in refused {
                let scope = Scope::parse(address.path())?;
                report.skipped.push(Skipped { scope, id: batch[place].id.clone(), error });
            }
            let done: Vec<_> = batch.iter().filter(|row| is_done(row)).cloned().collect();
            if !done.is_empty() {
                report.embedded += shared.attach_vectors(&address, done).await?;
            }
        }
    }
    Ok(report)
}
