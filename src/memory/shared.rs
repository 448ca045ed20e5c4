//! What a memory and its handles have in common, and the steps that every write takes.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::recall::Recaller;
use crate::store::backend::{Address, Lock, Row, Selection, Timestamp, Transaction};
use crate::store::{Edit, RecordId, Store, StoreError};

/// A setting changes a copy of this, through `Arc::make_mut`, so it never reaches earlier clones.
#[derive(Clone)]
pub(super) struct Shared {
    pub(super) store: Arc<dyn Store>,
    pub(super) clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    pub(super) recaller: Recaller,
}

impl Shared {
    pub(super) fn now(&self) -> Timestamp {
        Timestamp::clamped((self.clock)())
    }

    pub(super) async fn begin(
        &self,
        scope: &Address,
        lock: Lock,
    ) -> Result<Box<dyn Transaction>, StoreError> {
        let mut transaction = self.store.begin().await?;
        transaction.lock(scope, lock).await?;
        Ok(transaction)
    }

    /// Changes `selection` of one scope, in a transaction of its own.
    ///
    /// Most writes meet no other, so the first attempt waits for no lock. `change` runs a second
    /// time, under one, if that attempt loses a race.
    pub(super) async fn edit<T>(
        &self,
        scope: &Address,
        selection: Selection,
        change: impl Fn(&mut Edit<'_>) -> T + Sync,
    ) -> Result<T, StoreError> {
        let change = &change;
        let attempt = |lock, selection| async move {
            let mut transaction = self.begin(scope, lock).await?;
            let mut edit = Edit::select(&mut *transaction, scope, selection).await?;
            let answer = change(&mut edit);
            edit.save().await?;
            transaction.commit().await?;
            Ok(answer)
        };
        match attempt(Lock::Optimistic, selection.clone()).await {
            Err(StoreError::Conflict) => {}
            done => return done,
        }
        attempt(Lock::Scope, selection).await
    }

    /// Stores the vector of each of `rows` whose text is still the stored one, and counts those.
    pub(super) async fn attach_vectors(
        &self,
        scope: &Address,
        rows: Vec<Row>,
    ) -> Result<u64, StoreError> {
        let attach = |edit: &mut Edit<'_>| {
            let mut attached = 0;
            for Row { id, text, vector, .. } in &rows {
                if let Some(stored) = edit.get(id).filter(|stored| stored.text == *text) {
                    edit.put(Row { vector: vector.clone(), ..stored.clone() });
                    attached += 1;
                }
            }
            attached
        };
        self.edit(scope, by_ids(rows.iter().map(|row| row.id.clone())), attach).await
    }
}

pub(super) fn by_ids(ids: impl IntoIterator<Item = RecordId>) -> Selection {
    Selection { ids: ids.into_iter().collect(), ..Selection::default() }
}

/// When something that is written at `now` expires. A lifetime too long to count is for ever.
pub(super) fn expiry(now: Timestamp, lifetime: Option<Duration>) -> Option<Timestamp> {
    Timestamp::checked(SystemTime::from(now).checked_add(lifetime?)?)
}

/// Does `work`, which goes through about `bytes`, without holding up the executor.
pub(super) async fn offload<T: Send + 'static>(
    bytes: u64,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    /// Less than this takes under a millisecond, and is not worth the trip to the thread pool.
    const INLINE_BYTES: u64 = 256 << 10;

    if bytes > INLINE_BYTES { blocking::unblock(work).await } else { work() }
}
