//! Reads one scope in pages that together amount to one revision.
//!
//! No transaction spans two pages, so writes go on meanwhile, and the pages alone may mix several
//! revisions. But every row that they got wrong was written after the reading began, so the scope's
//! log names it. Reading those rows again corrects them. This is repeated until what is left is
//! small enough for `sync` to give from one snapshot. Databases call it a fuzzy checkpoint.

use std::sync::Arc;

use foldhash::HashSet;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::stats::Counter;
use crate::search::Changes;
use crate::store::backend::{Address, Head, Range, Revision, Row, Scan, Synced, Timestamp};
use crate::store::{RecordId, Store, StoreError, yield_now};

/// A page takes a few milliseconds, which is how long it can keep others from a connection.
const PAGE_ROWS: u32 = 1024;
const PAGE_BYTES: u64 = 1 << 20;

/// A scope is large if it fills more pages than this.
const SMALL_PAGES: u64 = 8;

/// How often a reading may be outrun by writes and start again, before the store counts as busy.
const RESTARTS: usize = 16;

/// How much of one store all loads together may use. Both queues are first come, first served.
pub(super) struct Permits {
    /// Held for one call to the store. Half of the connections stay free for everything else.
    calls: Semaphore,
    /// Held for the whole load of a large scope. Large loads can take only half of `calls`, so a
    /// small load never queues behind them.
    large_loads: Semaphore,
}

impl Permits {
    pub(super) fn new(connections: usize) -> Self {
        let share = |part: usize| Semaphore::new((connections / part).clamp(1, 1024));
        Self { calls: share(2), large_loads: share(4) }
    }
}

pub(super) struct Reader<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) scope: &'a Address,
    pub(super) permits: &'a Permits,
    pub(super) loads: &'a Counter,
}

/// What has been read so far. Applying `deltas` gives the scope at `revision`. They apply to an empty
/// index if `is_whole`, and otherwise to the index that the caller holds.
pub(super) struct Fetched<'a> {
    pub(super) revision: Revision,
    pub(super) is_whole: bool,
    pub(super) deltas: Deltas,
    /// Kept until the index is built, since that takes the most memory and time.
    pub(super) large_load: Option<SemaphorePermit<'a>>,
}

/// Changes to be made one after another.
#[derive(Default)]
pub(super) struct Deltas(Vec<Delta>);

/// Drops some rows, and then adds some.
struct Delta {
    dropped: Vec<RecordId>,
    rows: Vec<Row>,
}

impl<'a> Reader<'a> {
    /// Reads what it takes to bring the revision `held` up to date, given the store's `answer` about
    /// it. `None` if the scope has no rows.
    ///
    /// It returns rows only after `sync` has answered `Unchanged` or `Delta`, since until then they
    /// may mix revisions. While the answer is `Stale`, it catches up from the log, or reads the whole
    /// scope if it cannot, and asks again.
    pub(super) async fn read(
        &self,
        held: Option<Revision>,
        mut answer: Synced,
    ) -> Result<Option<Fetched<'a>>, StoreError> {
        let mut fetched = held.map(|revision| Fetched::new(revision, false));
        let mut restarts = 0;
        loop {
            let (head, caught_up) = match (answer, fetched) {
                (Synced::Absent, _) => return Ok(None),
                (Synced::Unchanged, Some(fetched)) => return Ok(Some(fetched)),
                (Synced::Delta { revision, changed, rows }, Some(mut fetched)) => {
                    fetched.push(revision, changed, rows);
                    return Ok(Some(fetched));
                }
                (Synced::Stale(head), Some(fetched)) => (head, self.catch_up(fetched, head).await?),
                (Synced::Stale(head), None) => (head, None),
                _ => return Err(invalid_sync_answer()),
            };
            let next = match caught_up {
                Some(fetched) => fetched,
                None if restarts == RESTARTS => return Err(StoreError::Busy),
                None => {
                    restarts += 1;
                    self.read_whole(head).await?
                }
            };
            answer = self.sync(next.revision).await?;
            fetched = Some(next);
        }
    }

    /// How the scope differs from the revision `held`.
    pub(super) async fn sync(&self, held: Revision) -> Result<Synced, StoreError> {
        let mut levels = vec![None; self.scope.lineage().len() - 1];
        levels.push(Some(held));
        let _call = self.permits.calls.acquire().await;
        self.store.sync(self.scope, &levels).await?.pop().ok_or_else(invalid_sync_answer)
    }

    async fn read_whole(&self, head: Head) -> Result<Fetched<'a>, StoreError> {
        let mut fetched = Fetched::new(head.revision, true);
        if head.rows > SMALL_PAGES * u64::from(PAGE_ROWS) || head.bytes > SMALL_PAGES * PAGE_BYTES {
            fetched.large_load = self.permits.large_loads.acquire().await.ok();
        }
        self.loads.increment();
        let rows = self.pages(|after| Range::Written { after, kind: None }).await?;
        fetched.push(head.revision, Vec::new(), rows);
        Ok(fetched)
    }

    /// Reads the rows that the next page of the log names. `None` if the log no longer reaches back
    /// far enough, or if writes come so fast that the reading would grow without end.
    async fn catch_up(
        &self,
        mut fetched: Fetched<'a>,
        head: Head,
    ) -> Result<Option<Fetched<'a>>, StoreError> {
        let reread: usize = fetched.deltas.0.iter().map(|delta| delta.dropped.len().max(1)).sum();
        if reread as u64 > 4 * head.rows.max(PAGE_ROWS.into()) {
            return Ok(None);
        }
        let call = self.permits.calls.acquire().await;
        let Some(changed) = self.store.changed(self.scope, fetched.revision).await? else {
            return Ok(None);
        };
        drop(call);
        let mut rows = Vec::new();
        for ids in changed.ids.chunks(PAGE_ROWS as usize) {
            let ids = Arc::<[RecordId]>::from(ids);
            rows.extend(self.pages(|after| Range::Named { ids: ids.clone(), after }).await?);
        }
        fetched.push(changed.revision, changed.ids, rows);
        Ok(Some(fetched))
    }

    /// Reads every row of a range, a page at a time. `range` is given the position of the last row
    /// read so far, or 0, and returns the rest of the range.
    async fn pages(&self, range: impl Fn(u64) -> Range) -> Result<Vec<Row>, StoreError> {
        let mut rows = Vec::<Row>::new();
        loop {
            let scan = Scan {
                range: range(rows.last().map_or(0, |row| row.position)),
                live_at: None,
                vectors: true,
                rows: PAGE_ROWS,
                bytes: PAGE_BYTES,
            };
            let call = self.permits.calls.acquire().await;
            let page = self.store.scan(self.scope, scan).await?;
            drop(call);
            let is_last = !page.more || page.rows.is_empty();
            rows.extend(page.rows);
            if is_last {
                return Ok(rows);
            }
            // A store that never has to wait would keep the executor for the whole scope.
            yield_now().await;
        }
    }
}

impl Fetched<'_> {
    fn new(revision: Revision, is_whole: bool) -> Self {
        Self { revision, is_whole, deltas: Deltas::default(), large_load: None }
    }

    fn push(&mut self, revision: Revision, dropped: Vec<RecordId>, rows: Vec<Row>) {
        self.revision = revision;
        self.deltas.0.push(Delta { dropped, rows });
    }
}

impl Deltas {
    /// Whether they add more than `limit` bytes of text. It stops counting there, since it runs on
    /// the executor and a scope may have millions of rows.
    pub(super) fn exceed(&self, limit: usize) -> bool {
        let mut bytes = 0;
        for row in self.0.iter().flat_map(|delta| &delta.rows) {
            bytes += 1 + row.text.len();
            if bytes > limit {
                return true;
            }
        }
        false
    }

    /// The one change that they amount to. It goes from the last delta to the first, and keeps a row
    /// unless a later delta drops it.
    pub(super) fn into_changes(self, now: Timestamp) -> Changes {
        let (mut dropped, mut rows) = (HashSet::default(), Vec::new());
        for mut delta in self.0.into_iter().rev() {
            delta.rows.retain(|row| !dropped.contains(&row.id));
            delta.rows.append(&mut rows);
            rows = delta.rows;
            dropped.extend(delta.dropped);
        }
        rows.sort_unstable_by_key(|row| row.position);
        Changes { dropped: dropped.into_iter().collect(), rows, now }
    }
}

/// The error for a store that breaks the port's rules.
pub(super) fn invalid_sync_answer() -> StoreError {
    StoreError::Failed("its answer to `sync` does not fit the revisions that it was given".into())
}
