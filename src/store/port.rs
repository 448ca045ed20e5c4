//! The two traits that a backend implements.

use std::pin::Pin;

use super::backend::{
    Address, Changed, EpisodeHead, Head, Key, Revision, Row, Scan, Scanned, Selected, Selection,
    Synced, Timestamp, Update,
};
use super::{RecordId, StoreError};
use crate::kind::MemoryKind;

/// What a store's methods return: write `Box::pin(async move { … })`.
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, StoreError>> + Send + 'a>>;

/// Keeps rows by exact scope, and says what changed.
///
/// Applications pass a store to [`Memory::new`](crate::Memory::new) and call none of these methods.
/// Validation, de-duplication, promotion and ranking are written once, above this trait.
///
/// Every read sees all transactions that committed before it began, from any process, and nothing
/// of one that has not. Any future may be dropped at any await. None may block its executor.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a store",
    note = "fix: pass `InMemory::new()`, `Sqlite::open(path).await?` or `Postgres::connect(url).await?`"
)]
pub trait Store: Send + Sync + 'static {
    /// Compares each level of `scope`'s lineage with the revision `held` for it, in one snapshot.
    ///
    /// `held` and the answer have one item for each level, the root first. Every recall makes this
    /// call, and nearly always nothing has changed: make that case fast. [`Synced::choose`] works
    /// out the answer for a level that has rows.
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>>;

    /// One page of the log of exactly `scope`, as [`Changed::since`] makes it from one snapshot.
    ///
    /// The answer is `None` if the scope has no rows, or if its log does not know `held`.
    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>>;

    /// One row of exactly `scope`, expired or not.
    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>>;

    /// One page of the rows of exactly `scope`, from one snapshot.
    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned>;

    /// The first `limit` episodes of one kind in exactly `scope` that have not expired at `now`, by
    /// descending `(updated_at, position)`. With `before`, only those below that pair count.
    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>>;

    /// The first `limit` scopes with rows whose key is above `after`, by ascending key.
    ///
    /// With `within`, only that scope and its descendants count.
    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>>;

    /// Every row, in any scope, whose origin has `key` among its [keys](super::backend::Origin::keys).
    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>>;

    /// Any `limit` rows of any scope that are not live at `now`, or all if there are fewer.
    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>>;

    /// How many reads can run at once. Loading scopes into the cache takes at most half of them.
    fn connections(&self) -> usize;

    /// Starts a transaction.
    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>>;

    /// Empties every change log, and removes what was deleted from the store's files.
    ///
    /// If it cannot do so now, it answers [`StoreError::Busy`].
    fn purge(&self) -> StoreFuture<'_, ()>;
}

/// Changes that take effect together at [`commit`](Self::commit), or never if it is dropped.
///
/// After an error, or a future that was dropped early, the caller drops the transaction. A change
/// may return before it is made, and leave its error to a later call.
pub trait Transaction: Send {
    /// Waits until no other transaction holds a lock that overlaps this one, and keeps it to the
    /// end. A store that runs one transaction at a time needs only the one lock.
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()>;

    /// The head of exactly `scope`, with the rows and episodes that `selection` names.
    ///
    /// The answer is `None` if the scope has no rows at all, and reflects this transaction's own
    /// changes.
    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>>;

    /// Each scope with rows that is `within` or below it, in any order.
    ///
    /// It is called before the transaction changes anything.
    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>>;

    /// Gives the head, rows and episodes of exactly `from` to `to`, and drops its log.
    ///
    /// `from` has rows and `to` has none. The head's revision gets the new `token`. Origins stay
    /// as they are.
    fn rename<'a>(
        &'a mut self,
        from: &'a Address,
        to: &'a Address,
        token: [u8; 16],
    ) -> StoreFuture<'a, ()>;

    /// Every row, in any scope, whose origin has `key` among its [keys](super::backend::Origin::keys).
    ///
    /// It is called before the transaction changes anything.
    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>>;

    /// Carries out `update`.
    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()>;

    /// Deletes exactly `scope`, if it exists: its head, path, rows and log.
    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()>;

    /// Clears `scope` and all its descendants, and counts the rows that they had.
    ///
    /// It is called before the transaction changes anything else.
    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64>;

    /// Makes the changes visible and durable.
    fn commit(self: Box<Self>) -> StoreFuture<'static, ()>;
}

/// How much a [`Transaction`] keeps other writers out of. Readers never wait for a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "a backend must honour every lock")]
pub enum Lock {
    /// The scope itself.
    Scope,
    /// The scope itself, for a caller that can start again. It is the transaction's only lock.
    ///
    /// A store may treat it as `Scope`. Or it may take no lock, and check at the commit that the
    /// scope still has the revision that was selected. Any call may then answer
    /// [`StoreError::Conflict`]: nothing has changed, and the caller starts again with `Scope`.
    Optimistic,
    /// Every scope that has the same root. One transaction may take any number of these.
    Root,
}
