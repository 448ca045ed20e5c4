//! The two reads that go through the cache: a recall, and the standing facts.

use std::cell::OnceCell;

use tracing::Span;
use tracing::field::Empty;

use super::background::compute;
use super::query::Query;
use super::snapshot::Snapshot;
use crate::contribution::{HydratedSource, Passage, Untrusted};
use crate::error::MemoryError;
use crate::memory::trace::{operation, traced};
use crate::memory::{Handle, Pending};
use crate::scope::{Path, Version};
use crate::search::{self, Hit};

/// Making this many passages takes about a tenth of a millisecond. More are made on the thread pool.
const INLINE_PASSAGES: usize = 1024;

pub(in crate::memory) fn recall<V: Version>(
    here: Handle<V>,
    query: Query,
) -> Pending<'static, HydratedSource<V>> {
    let (depth, limit) = (here.scope.depth(), query.result_limit());
    let span = operation!("recall", depth, limit, found = Empty);
    traced(span.clone(), async move { Ok(hydrate(best(&here, query).await?, here, &span)) })
}

pub(in crate::memory) fn standing<V: Version>(
    here: Handle<V>,
    limit: usize,
) -> Pending<'static, HydratedSource<V>> {
    let span = operation!("standing", depth = here.scope.depth(), limit, found = Empty);
    traced(span.clone(), async move { Ok(hydrate(newest(&here, limit).await?, here, &span)) })
}

async fn best<V: Version>(here: &Handle<V>, query: Query) -> Result<Vec<Passage>, MemoryError> {
    query.check(here.scope.erased())?;
    let recaller = &here.shared.recaller;
    let mut embedded = None;
    if recaller.vectorizer.has_embedder()
        && let Some(text) = query.text_to_embed(recaller.loader.cache.settings.language)
    {
        embedded = recaller.vectorizer.embed_query(text).await?;
    }
    let snapshot = snapshot(here).await?;
    let is_heavy = query.is_heavy(embedded.is_some(), snapshot.memories());
    let owners = Owners::seen_from(here.scope.erased());
    let rank =
        move || query.run(embedded, &snapshot.visible(), snapshot.now, |hit| passage(&owners, hit));
    Ok(compute(is_heavy, rank).await)
}

async fn newest<V: Version>(here: &Handle<V>, limit: usize) -> Result<Vec<Passage>, MemoryError> {
    let snapshot = snapshot(here).await?;
    let is_heavy = limit.min(snapshot.memories()) > INLINE_PASSAGES;
    let owners = Owners::seen_from(here.scope.erased());
    let newest = move || {
        let hits = search::newest(&snapshot.visible(), limit);
        hits.into_iter().map(|hit| passage(&owners, hit)).collect()
    };
    Ok(compute(is_heavy, newest).await)
}

async fn snapshot<V: Version>(here: &Handle<V>) -> Result<Snapshot, MemoryError> {
    let shared = &here.shared;
    Snapshot::take(&shared.recaller.loader, || shared.now(), &here.scope, &here.address).await
}

fn hydrate<V: Version>(passages: Vec<Passage>, here: Handle<V>, span: &Span) -> HydratedSource<V> {
    span.record("found", passages.len());
    HydratedSource::new(here.scope, passages)
}

/// The paths of a reader's scope and its ancestors.
///
/// Each is made when it is first needed, and then shared. A filter may be shown thousands of
/// passages, and a deep scope may have thousands of ancestors.
struct Owners {
    reader: Path,
    by_distance: Vec<OnceCell<Path>>,
}

impl Owners {
    fn seen_from(reader: &Path) -> Self {
        Self { reader: reader.clone(), by_distance: vec![OnceCell::new(); reader.depth()] }
    }

    fn at(&self, distance: usize) -> &Path {
        let ancestor = || self.reader.truncated(self.reader.depth() - distance);
        self.by_distance[distance].get_or_init(ancestor)
    }
}

/// A memory that was found. Its text is owned by the scope that it is stored in.
fn passage(owners: &Owners, Hit { entry, distance, score }: Hit<'_>) -> Passage {
    let owner = owners.at(distance);
    let mut passage = Passage::new(Untrusted::from(entry.text.clone()).owned_by(owner))
        .with_id(entry.id.clone())
        .with_recorded_at(entry.recorded_at.into())
        .with_position(entry.position)
        .with_distance(distance);
    if let Some(score) = score {
        passage = passage.with_score(score);
    }
    if let Some(role) = entry.role {
        passage = passage.with_role(role);
    }
    if let Some(metadata) = &entry.metadata {
        passage = passage.with_stored_metadata(metadata.clone());
    }
    passage.in_episode(entry.kind, entry.episode.clone().zip(entry.order))
}
