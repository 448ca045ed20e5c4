//! The `Document` type, and how a new version of one meets the stored parts.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::merge::{Rule, replace};
use super::trace::{operation, traced};
use super::walk::next_page;
use super::{Handle, Pending, Record, episode, limits};
use crate::error::{MemoryError, RecordError};
use crate::kind::MemoryKind;
use crate::scope::Version;
use crate::store::backend::{Embedding, Episode, Range, Row, Selection, Timestamp};
use crate::store::{Edit, RecordId, StoreError};

/// The parts of one document, from [`Handle::document`].
///
/// A recall in its scope or below finds each part by itself, and can cite the document's name.
/// [`standing`](Handle::standing) shows none of them. Split a long text first, as the
/// `text-splitter` crate does.
///
/// ```
/// use scoped_recall::{InMemory, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let acme = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme")).root();
/// let refunds = acme.document("refunds.md");
///
/// let old = refunds.replace(["Keep the receipt.", "Refunds take 30 days."]).await?;
/// let new = refunds.replace(["Keep the receipt.", "Refunds take 14 days."]).await?;
/// assert_eq!(old[0], new[0]);
/// assert!(acme.get(&old[1]).await?.is_none());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Document<V> {
    here: Handle<V>,
    episode: Episode,
}

impl<V: Version> Document<V> {
    pub(super) fn new(here: Handle<V>, name: &str) -> Self {
        Self { here, episode: Episode { kind: MemoryKind::Part, name: name.into() } }
    }

    /// Makes `parts`, each a text or a [`Record`], the whole document, and returns their ids.
    ///
    /// It is one transaction, so a recall sees the old version or the new one. A part whose text
    /// was there before keeps its id, date and vector, unless its record gives others. So only new
    /// text is embedded, and an unchanged document is not written at all.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Record`] unless the document's name has 1 to 512 bytes, and those of
    /// [`Handle::remember_all`]. It is also a bad record that names another episode, or has the id
    /// of an earlier part.
    pub fn replace(
        &self,
        parts: impl IntoIterator<Item: Into<Record>>,
    ) -> Pending<'static, Vec<RecordId>> {
        let (this, parts) = (self.clone(), Vec::from_iter(parts.into_iter().map(Into::into)));
        let span = operation!("replace", depth = self.here.scope.depth(), records = parts.len());
        traced(span, async move {
            let mut version = this.check(parts).await?;
            this.embed(&mut version.batch.rows).await?;
            let Handle { shared, address, .. } = &this.here;
            Ok(shared.edit(address, version.selection(), |edit| version.put(edit)).await?)
        })
    }

    /// Removes every part, and counts them. Facts that were promoted from them stay.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn forget(&self) -> Pending<'static, u64> {
        let span = operation!("forget_document", depth = self.here.scope.depth());
        traced(span, episode::forget(self.here.clone(), self.episode.clone()))
    }

    async fn check(&self, parts: Vec<Record>) -> Result<NewVersion, MemoryError> {
        let name = self.episode.name.clone();
        limits::check_name("document's name", &name)?;
        let mut ids = HashSet::default();
        for (index, part) in parts.iter().enumerate() {
            if let Some(id) = &part.id
                && !ids.insert(id.clone())
            {
                return Err(MemoryError::Batch { index, cause: RecordError::RepeatedId });
            }
        }
        let is_dated = parts.iter().map(|part| part.recorded_at.is_some()).collect();
        let push = move |batch: &mut Batch, part: Record| match &part.episode {
            Some(other) if *other != name => Err(RecordError::OtherEpisode),
            _ => batch.push(part.episode(&name)),
        };
        let batch = Batch::of(parts, &self.here, push).await?;
        Ok(NewVersion { episode: self.episode.clone(), batch, is_dated })
    }

    /// Gives each row the vector that its text has in the stored document, and embeds new text.
    async fn embed(&self, rows: &mut [Row]) -> Result<(), MemoryError> {
        let vectorizer = &self.here.shared.recaller.vectorizer;
        if !vectorizer.has_embedder() {
            return Ok(());
        }
        let mut vectors = self.stored_vectors().await?;
        let is_new = |row: &&Row| row.vector.is_none() && !vectors.contains_key(&row.text);
        let mut new: Vec<_> = rows.iter().filter(is_new).cloned().collect();
        vectorizer.embed(&mut new).await?;
        vectors.extend(new.into_iter().map(|row| (row.text, row.vector)));
        for row in rows.iter_mut().filter(|row| row.vector.is_none()) {
            row.vector.clone_from(&vectors[&row.text]);
        }
        Ok(())
    }

    async fn stored_vectors(
        &self,
    ) -> Result<HashMap<Arc<str>, Option<Arc<Embedding>>>, StoreError> {
        let Handle { shared, address, .. } = &self.here;
        let (mut vectors, mut before) = (HashMap::default(), None);
        loop {
            let range = Range::Latest { episode: self.episode.clone(), before };
            let page = shared.store.scan(address, next_page(range, shared.now(), true)).await?;
            before = page.rows.last().and_then(|row| row.detail.order());
            vectors.extend(page.rows.into_iter().map(|row| (row.text, row.vector)));
            if !page.more {
                return Ok(vectors);
            }
        }
    }
}

/// Leaves out the name, which a user may have chosen.
impl<V> fmt::Debug for Document<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("scope", &self.here.scope).finish_non_exhaustive()
    }
}

/// The checked parts that are to replace a document.
struct NewVersion {
    episode: Episode,
    batch: Batch,
    /// For each part, whether its record gave a date.
    is_dated: Vec<bool>,
}

impl NewVersion {
    fn selection(&self) -> Selection {
        let ids = self.named().cloned().collect();
        Selection {
            ids,
            episodes: vec![self.episode.clone()],
            ..episode::contents(self.episode.clone())
        }
    }

    /// The ids that records gave.
    fn named(&self) -> impl Iterator<Item = &RecordId> {
        let parts = self.batch.rows.iter().zip(&self.batch.rules);
        parts.filter(|(_, rule)| **rule == Rule::Replace).map(|(row, _)| &row.id)
    }

    fn put(&self, edit: &mut Edit<'_>) -> Vec<RecordId> {
        let is_part = |row: &&Row| row.detail.episode().as_ref() == Some(&self.episode);
        let mut stored: Vec<_> = edit.rows().filter(is_part).collect();
        stored.sort_unstable_by_key(|row| row.detail.order());
        let rows = self.merge(&stored, self.batch.now);

        let ids: Vec<_> = rows.iter().map(|row| row.id.clone()).collect();
        let kept: HashSet<_> = ids.iter().collect();
        let gone = stored.iter().map(|row| &row.id).filter(|id| !kept.contains(id));
        for id in gone.cloned().collect::<Vec<_>>() {
            edit.remove(&id);
        }
        for row in rows {
            replace(edit, row, self.batch.now);
        }
        ids
    }

    /// The rows of the new version. `stored` is the old version, in order.
    ///
    /// A new part inherits from a live old part that has the same text: the one with its id if its
    /// record gave an id, and otherwise the first that is still unmatched. No old part is matched
    /// twice, so the ids stay distinct.
    fn merge(&self, stored: &[&Row], now: Timestamp) -> Vec<Row> {
        let named: HashSet<_> = self.named().collect();
        let (mut by_id, mut by_text) = (HashMap::default(), HashMap::<_, VecDeque<_>>::default());
        for &old in stored.iter().filter(|old| old.is_live(now)) {
            if named.contains(&old.id) {
                by_id.insert(&old.id, old);
            } else {
                by_text.entry(&old.text).or_default().push_back(old);
            }
        }
        let (mut rows, mut order) = (Vec::new(), 0);
        for (new, &is_dated) in self.batch.rows.iter().zip(&self.is_dated) {
            let old = if named.contains(&new.id) {
                by_id.remove(&new.id).filter(|old| old.text == new.text)
            } else {
                by_text.get_mut(&new.text).and_then(VecDeque::pop_front)
            };
            let mut row = new.clone();
            if let Some(old) = old {
                row.id = old.id.clone();
                row.vector = row.vector.or_else(|| old.vector.clone());
                row.recorded_at = if is_dated { new.recorded_at } else { old.recorded_at };
            }
            // Orders only have to rise, so a part keeps its own where it can, and is not rewritten.
            order = old.and_then(|old| old.detail.order()).unwrap_or(0).max(order + 1);
            row.set_order(order);
            rows.push(row);
        }
        rows
    }
}
