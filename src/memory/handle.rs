//! The `Handle` type: one scope's view of memory, and the writes that it may make.

use std::fmt;
use std::sync::Arc;

use super::batch::Batch;
use super::merge::revise;
use super::page::SortKey;
use super::shared::by_ids;
use super::trace::{operation, traced};
use super::{
    AppendOnly, Conversation, Document, Entry, EpisodeSummary, Listing, Page, Pending, Query,
    Record, Shared, Tools, episode, limits, recall,
};
use crate::contribution::{HydratedSource, Untrusted};
use crate::kind::MemoryKind;
use crate::scope::{Scope, Version};
use crate::store::backend::{Address, Range, Scan};
use crate::store::{Edit, RecordId};

/// Memory as one scope may use it, from [`Subtree::root`](super::Subtree::root) or
/// [`Subtree::at`](super::Subtree::at).
///
/// A handle recalls from its scope and that scope's ancestors. It gets, lists and changes its own
/// scope only, and nothing widens it. It is cheap to clone, and its futures borrow nothing from it.
///
/// A write is all or nothing, even if its future is dropped. Once it has returned, every read in
/// any process sees it.
///
/// ```
/// use scoped_recall::{InMemory, Memory, Record, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
///
/// // The same text is one memory, and the same id replaces.
/// assert_eq!(alice.remember("Likes tea").await?, alice.remember("Likes tea").await?);
/// alice.remember(Record::new("Works at Initech").id("employer")).await?;
/// alice.remember(Record::new("Works at Hooli").id("employer")).await?;
/// # Ok(()) }
/// ```
pub struct Handle<V> {
    pub(super) shared: Arc<Shared>,
    pub(super) scope: Scope<V>,
    pub(super) address: Address,
}

impl<V: Version> Handle<V> {
    pub(super) fn new(shared: Arc<Shared>, scope: Scope<V>) -> Self {
        Self { shared, address: Address::of(&scope), scope }
    }

    /// The scope that this handle is bound to.
    pub fn scope(&self) -> &Scope<V> {
        &self.scope
    }

    /// Stores a text or a [`Record`] in this scope, and returns its id.
    ///
    /// A record with an id replaces the memory of that id, and takes its place in the order. With
    /// no id and no episode, the same text is one fact, which keeps the later date and expiry.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Record`](crate::MemoryError::Record) if it is blank or breaks a limit,
    /// [`ContractError::ForeignText`](crate::ContractError::ForeignText) if its text was read from
    /// a scope that does not cover this one, or the failure of the store.
    pub fn remember(&self, record: impl Into<Record>) -> Pending<'static, RecordId> {
        let (here, record) = (self.clone(), record.into());
        traced(operation!("remember", depth = self.scope.depth(), records = 1), async move {
            record.check_owner(&here.scope)?;
            let mut batch = Batch::new(here.shared.now())?;
            batch.push(record)?;
            Ok(batch.write(&here).await?.swap_remove(0))
        })
    }

    /// Stores all the records or none, and returns their ids in the same order.
    ///
    /// The result is that of calling [`remember`](Self::remember) for each, with one commit.
    ///
    /// # Errors
    ///
    /// Those of [`remember`](Self::remember), with [`MemoryError::Batch`](crate::MemoryError::Batch)
    /// for a bad record.
    pub fn remember_all(
        &self,
        records: impl IntoIterator<Item: Into<Record>>,
    ) -> Pending<'static, Vec<RecordId>> {
        // Collected at once, so that the future is `Send` whatever the iterator is.
        let (here, records) = (self.clone(), Vec::from_iter(records.into_iter().map(Into::into)));
        let span = operation!("remember", depth = self.scope.depth(), records = records.len());
        traced(
            span,
            async move { Batch::of(records, &here, Batch::push).await?.write(&here).await },
        )
    }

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
    /// [`QueryTooLong`](crate::MemoryError::QueryTooLong),
    /// [`QueryVector`](crate::MemoryError::QueryVector), or the failure of the store.
    pub fn recall(&self, query: impl Into<Query>) -> Pending<'static, HydratedSource<V>> {
        recall::recall(self.clone(), query.into())
    }

    /// Up to `limit` facts with no query: the nearest scope's first, and within a scope the newest.
    ///
    /// It leaves out conversations and documents, so it stays the same until a fact changes, and
    /// suits a profile in layer L1. One that was taken at the principal is handed to a session's
    /// prompt with [`for_descendant`](HydratedSource::for_descendant).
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
    pub fn standing(&self, limit: usize) -> Pending<'static, HydratedSource<V>> {
        recall::standing(self.clone(), limit)
    }

    /// The memory `id` of this scope itself, unless it has expired.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn get(&self, id: &str) -> Pending<'static, Option<Entry>> {
        let (Self { shared, scope, address }, id) = (self.clone(), id.into());
        traced(operation!("get", depth = scope.depth()), async move {
            let row = shared.store.get(&address, &id).await?;
            Ok(row.filter(|row| row.is_live(shared.now())).map(|row| Entry::new(row, &scope)))
        })
    }

    /// A page of this scope's own memories that have not expired, in the order first written.
    ///
    /// Whatever is written between pages, a memory that exists throughout is listed exactly once.
    /// A page of very long texts ends early, after about 4 MiB, so follow `next` until it is `None`.
    /// For the scopes below too, use [`Subtree::export`](super::Subtree::export).
    ///
    /// # Errors
    ///
    /// A bad [`Page`], or the failure of the store.
    pub fn list(&self, page: Page) -> Pending<'static, Listing> {
        self.list_entries(None, page)
    }

    /// Like [`list`](Self::list), but of one kind: the facts, say, for a user to review.
    ///
    /// # Errors
    ///
    /// A bad [`Page`], or the failure of the store.
    pub fn list_kind(&self, kind: MemoryKind, page: Page) -> Pending<'static, Listing> {
        self.list_entries(Some(kind), page)
    }

    fn list_entries(&self, kind: Option<MemoryKind>, page: Page) -> Pending<'static, Listing> {
        let Self { shared, scope, address } = self.clone();
        traced(operation!("list", depth = scope.depth()), async move {
            let (rows, after) = page.open(SortKey::position)?;
            let range = Range::Written { after: after.unwrap_or(0), kind };
            let live_at = Some(shared.now());
            let scan = Scan { range, live_at, vectors: false, rows, bytes: limits::PAGE_BYTES };
            let page = shared.store.scan(&address, scan).await?;
            let last = page.rows.last().filter(|_| page.more);
            let next = last.map(|row| SortKey::Position(row.position).into());
            let entries = page.rows.into_iter().map(|row| Entry::new(row, &scope)).collect();
            Ok(Listing { entries, next })
        })
    }

    /// Replaces the text of the memory `id` in this scope, and says whether there was one.
    ///
    /// It keeps its id, dates, episode, metadata and origin. Its old vector and a tool's topic go.
    /// Copies that were promoted from it keep the old text until it is promoted again.
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
    /// let id = alice.remember("Lives in Gent").await?;
    ///
    /// assert!(alice.edit(&id, "Lives in Ghent").await?);
    /// assert!(!alice.edit("no such id", "Lives in Ghent").await?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`remember`](Self::remember).
    pub fn edit(&self, id: &str, text: impl Into<Untrusted>) -> Pending<'static, bool> {
        let (here, id, record) = (self.clone(), RecordId::from(id), Record::from(&text.into()));
        traced(operation!("edit", depth = self.scope.depth()), async move {
            record.check_owner(&here.scope)?;
            limits::check_not_blank(&record.text)?;
            let now = here.shared.now();
            let mut new = [record.into_row(id.clone(), now)?];
            here.shared.recaller.vectorizer.embed(&mut new).await?;
            let change = |edit: &mut Edit<'_>| revise(edit, &new[0], now);
            Ok(here.shared.edit(&here.address, by_ids([id]), change).await?)
        })
    }

    /// Removes the memory `id` from this scope, and says whether there was one.
    ///
    /// Copies that were promoted from it stay. To delete a user, with every session and copy, use
    /// [`Subtree::erase`](super::Subtree::erase).
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn forget(&self, id: &str) -> Pending<'static, bool> {
        let (Self { shared, scope, address }, id) = (self.clone(), RecordId::from(id));
        traced(operation!("forget", depth = scope.depth()), async move {
            let removed = shared.edit(&address, by_ids([id.clone()]), |edit| edit.remove(&id));
            Ok(removed.await?.is_some_and(|row| row.is_live(shared.now())))
        })
    }

    /// The conversation `name` of this scope, which begins with its first message. This does no I/O.
    ///
    /// This scope and its descendants recall it. So open it at the user if their later
    /// conversations should, and at a session if nothing else should.
    pub fn conversation(&self, name: impl AsRef<str>) -> Conversation<V> {
        Conversation::new(self.clone(), name.as_ref())
    }

    /// A page of this scope's own conversations, the one with the latest message first.
    ///
    /// A conversation that gets a message between two pages moves to the front, and may be missed.
    ///
    /// # Errors
    ///
    /// A bad [`Page`], or the failure of the store.
    pub fn conversations(&self, page: Page) -> Pending<'static, Listing<EpisodeSummary>> {
        let span = operation!("conversations", depth = self.scope.depth());
        traced(span, episode::list(self.clone(), MemoryKind::Message, page))
    }

    /// The document `name` of this scope, which begins with its first part. This does no I/O.
    pub fn document(&self, name: impl AsRef<str>) -> Document<V> {
        Document::new(self.clone(), name.as_ref())
    }

    /// A page of this scope's own documents, the one with the newest part first.
    ///
    /// # Errors
    ///
    /// A bad [`Page`], or the failure of the store.
    pub fn documents(&self, page: Page) -> Pending<'static, Listing<EpisodeSummary>> {
        let span = operation!("documents", depth = self.scope.depth());
        traced(span, episode::list(self.clone(), MemoryKind::Part, page))
    }

    /// An empty set of tools for a model, bound to this scope. Name each one that it may call.
    pub fn tools(&self) -> Tools<V> {
        Tools::new(self.clone())
    }

    /// A handle on the same scope that can only add text, for a tool of your own.
    pub fn append_only(&self) -> AppendOnly<V> {
        AppendOnly::new(self.clone())
    }
}

impl<V> Clone for Handle<V> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            scope: self.scope.clone(),
            address: self.address.clone(),
        }
    }
}

impl<V> fmt::Debug for Handle<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.scope).finish()
    }
}
