//! A visit to every live memory of many scopes, which holds no lock or snapshot between pages.

use std::collections::VecDeque;
use std::sync::Arc;

use super::erase::outside;
use super::{Shared, limits};
use crate::scope::{Scope, Version};
use crate::store::backend::{Address, Key, Range, Row, Scan, Timestamp};
use crate::store::{RecordId, StoreError};

pub(super) const SCOPES_AT_ONCE: u32 = 1024;
const ROWS_AT_ONCE: u32 = 256;

/// One page of a long read of live rows.
pub(super) fn next_page(range: Range, now: Timestamp, vectors: bool) -> Scan {
    Scan { range, live_at: Some(now), vectors, rows: ROWS_AT_ONCE, bytes: limits::PAGE_BYTES }
}

/// Scopes come by ascending key and rows in the order written, the same on every backend. A memory
/// that exists throughout is met exactly once.
pub(super) struct Walk {
    shared: Arc<Shared>,
    within: Option<Address>,
    is_of_version: fn(&Address) -> bool,
    /// The scopes that are still to be read. The first has been read up to `position`.
    queue: VecDeque<Address>,
    position: u64,
    last_queued: Option<Key>,
    has_more_scopes: bool,
    wants_copies: bool,
    /// The promoted copies that are still to be read, in reverse order.
    copies: Vec<(Address, RecordId)>,
}

impl Walk {
    /// Over `within` and its descendants, or over every scope of version `V`.
    pub(super) fn new<V: Version>(shared: Arc<Shared>, within: Option<Address>) -> Self {
        Self {
            shared,
            within,
            is_of_version: |scope| Scope::<V>::parse(scope.path()).is_ok(),
            queue: VecDeque::new(),
            position: 0,
            last_queued: None,
            has_more_scopes: true,
            wants_copies: false,
            copies: Vec::new(),
        }
    }

    /// Ends with the copies that were promoted out of the subtree.
    pub(super) fn with_copies(self) -> Self {
        Self { wants_copies: true, ..self }
    }

    /// The next rows, at least one, all of one scope.
    pub(super) async fn next(&mut self) -> Result<Option<(Address, Vec<Row>)>, StoreError> {
        while let Some(scope) = self.current_scope().await? {
            let range = Range::Written { after: self.position, kind: None };
            let scan = next_page(range, self.shared.now(), true);
            let page = self.shared.store.scan(&scope, scan).await?;
            match page.rows.last().filter(|_| page.more) {
                Some(last) => self.position = last.position,
                None => {
                    self.queue.pop_front();
                    self.position = 0;
                }
            }
            if !page.rows.is_empty() {
                return Ok(Some((scope, page.rows)));
            }
        }
        self.next_copy().await
    }

    async fn current_scope(&mut self) -> Result<Option<Address>, StoreError> {
        while self.queue.is_empty() && self.has_more_scopes {
            let within = self.within.as_ref();
            let heads = self.shared.store.heads(within, self.last_queued, SCOPES_AT_ONCE).await?;
            self.has_more_scopes = heads.len() == SCOPES_AT_ONCE as usize;
            self.last_queued = heads.last().map(|(scope, _)| scope.key());
            self.queue.extend(heads.into_iter().map(|(scope, _)| scope).filter(self.is_of_version));
        }
        Ok(self.queue.front().cloned())
    }

    async fn next_copy(&mut self) -> Result<Option<(Address, Vec<Row>)>, StoreError> {
        let Some(top) = &self.within else {
            return Ok(None);
        };
        if self.wants_copies {
            self.wants_copies = false;
            self.copies = outside(top, self.shared.store.copies(top.key()).await?);
            self.copies
                .sort_unstable_by(|(a, a_id), (b, b_id)| (b.key(), b_id).cmp(&(a.key(), a_id)));
        }
        while let Some((scope, id)) = self.copies.pop() {
            // Since the copies were listed, an unrelated memory may have been written under this id.
            let is_ours =
                |row: &Row| row.origin.as_ref().is_some_and(|from| top.covers(&from.scope));
            let row = self.shared.store.get(&scope, &id).await?;
            if let Some(row) = row.filter(|row| is_ours(row) && row.is_live(self.shared.now())) {
                return Ok(Some((scope, vec![row])));
            }
        }
        Ok(None)
    }
}
