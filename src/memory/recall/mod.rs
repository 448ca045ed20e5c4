//! Recall: queries, the cache of indexes, and embedders.

mod cache;
mod embedder;
mod fresh;
mod query;
mod settings;

use std::sync::Arc;

use cache::Cache;
pub use embedder::Embedder;
use embedder::ErasedEmbedder;
use fresh::Snapshot;
pub use query::Query;
use tracing::{Instrument, debug_span};

use super::{Handle, MemoryError, Pending};
use crate::contribution::{HydratedSource, Passage};
use crate::scope::Version;
use crate::search::{self, Hit};
use crate::store::backend::Address;

/// Ranking leaves the executor if the query has more bytes than this, or if it must read more
/// memories one by one. Either takes about a tenth of a millisecond.
const INLINE_RANKING: usize = 2048;

/// What a memory needs in order to recall, beside its store.
#[derive(Clone, Default)]
pub(crate) struct Recaller {
    cache: Arc<Cache>,
    embedder: Option<Arc<dyn ErasedEmbedder>>,
}

impl Recaller {
    /// Drops the index of an erased scope. Those of its descendants go when they are next asked
    /// for or have been idle, since finding them would take a pass over every tenant's.
    pub(crate) fn evict(&self, erased: &Address) {
        self.cache.remove(erased.key());
    }

    /// Drops every cached index, and so the text in it.
    pub(crate) fn clear(&self) {
        self.cache.clear();
    }
}

impl<V: Version> Handle<V> {
    /// The memories of this scope and its ancestors that best match `query`, best first.
    ///
    /// `query` is plain text with no syntax, or a [`Query`]. The result depends only on the memories
    /// that this scope can see, and reflects every write that returned before the call, in any
    /// process. A query that matches nothing recalls nothing.
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let memory = Memory::<V0>::new(InMemory::new());
    /// memory.at(&scope!("acme/alice")).remember("Alice is vegetarian").await?;
    /// memory.at(&scope!("acme/bob")).remember("Bob is vegetarian too").await?;
    ///
    /// let recall = memory.at(&scope!("acme/alice/chat")).recall("a vegetarian dinner?").await?;
    /// let [passage] = recall.passages() else { panic!("Bob's memory is invisible here") };
    /// assert_eq!(passage.text().expose(), "Alice is vegetarian");
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`QueryTooLong`](MemoryError::QueryTooLong), [`QueryVector`](MemoryError::QueryVector), or
    /// the failure of the embedder or the store.
    pub fn recall(&self, query: impl Into<Query>) -> Pending<'_, HydratedSource<V>> {
        let query = query.into();
        let span = debug_span!("recall", depth = self.scope.depth(), limit = query.result_limit());
        Box::pin(self.search(query).instrument(span))
    }

    /// Up to `limit` memories with no query: the nearest scope's first, and within a scope the
    /// newest.
    ///
    /// It suits a profile in layer L1, because it stays the same until a memory changes. So take it
    /// at the principal, where turns are not remembered, and hand it to the session's prompt with
    /// [`for_descendant`](HydratedSource::for_descendant).
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let memory = Memory::<V0>::new(InMemory::new());
    /// let alice = memory.at(&scope!("acme/alice"));
    /// alice.remember("Alice is vegetarian").await?;
    /// memory.at(&scope!("acme")).remember("Acme closes on Fridays").await?;
    ///
    /// let profile = alice.standing(20).await?;
    /// assert_eq!(profile.passages()[0].text().expose(), "Alice is vegetarian");
    /// assert_eq!(profile.passages()[1].distance(), Some(1));
    ///
    /// let for_this_turn = profile.for_descendant(&scope!("acme/alice/s1"))?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub async fn standing(&self, limit: usize) -> Result<HydratedSource<V>, MemoryError> {
        let standing = async {
            let snapshot = Snapshot::take(&self.shared, &self.address).await?;
            let is_heavy = snapshot.memories() > INLINE_RANKING;
            let newest = move || {
                search::newest(&snapshot.visible(), limit).into_iter().map(passage).collect()
            };
            Ok(self.hydrate(run(is_heavy, newest).await))
        };
        standing.instrument(debug_span!("standing", depth = self.scope.depth(), limit)).await
    }

    async fn search(&self, query: Query) -> Result<HydratedSource<V>, MemoryError> {
        query.check()?;
        let recaller = &self.shared.recaller;
        let embedded = match query.text_to_embed(recaller.cache.settings.language) {
            Some(text) => recaller.embed_query(text).await?,
            None => None,
        };
        let snapshot = Snapshot::take(&self.shared, &self.address).await?;
        let is_heavy = query.is_heavy(embedded.is_some(), snapshot.memories());
        let now = self.shared.now();
        let rank = move || query.run(embedded, &snapshot.visible(), now, passage);
        Ok(self.hydrate(run(is_heavy, rank).await))
    }

    fn hydrate(&self, passages: Vec<Passage>) -> HydratedSource<V> {
        HydratedSource::new(self.scope.clone(), passages)
    }
}

/// Heavy work goes to the thread pool. Light work takes less time than the trip.
async fn run<T: Send + 'static>(is_heavy: bool, work: impl FnOnce() -> T + Send + 'static) -> T {
    if is_heavy { blocking::unblock(work).await } else { work() }
}

fn passage(Hit { entry, distance, score }: Hit<'_>) -> Passage {
    let mut passage = Passage::new(entry.text.clone())
        .with_id(entry.id.clone())
        .with_recorded_at(entry.recorded_at.into())
        .with_distance(distance);
    if let Some(score) = score {
        passage = passage.with_score(score);
    }
    if let Some(metadata) = &entry.metadata {
        passage = passage.with_stored_metadata(metadata.clone());
    }
    passage
}
