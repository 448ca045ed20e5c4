//! The bookkeeping of a write, done once for all backends: positions, revisions and the log.

use foldhash::HashMap;

use super::backend::{Address, Head, LogEntry, Revision, Row, Timestamp, Transaction, Update};
use super::{RecordId, StoreError, random};

/// A log reaches back this many changes, or as many as the scope has rows if that is more. Further
/// back, loading the whole scope is no dearer than catching up.
const MIN_LOG_REACH: u64 = 1024;

/// Changes to some rows of one scope, which the transaction has locked.
pub(crate) struct Edit<'a> {
    transaction: &'a mut dyn Transaction,
    scope: &'a Address,
    base: Option<Head>,
    sequence: u64,
    slots: HashMap<RecordId, Slot>,
}

#[derive(Default)]
struct Slot {
    row: Option<Row>,
    stored: bool,
    changed: bool,
}

impl<'a> Edit<'a> {
    /// Reads the rows named by `ids`. Other ids count as free until they are [loaded](Self::load).
    pub(crate) async fn open(
        transaction: &'a mut dyn Transaction,
        scope: &'a Address,
        ids: Vec<RecordId>,
    ) -> Result<Self, StoreError> {
        let mut edit =
            Self { transaction, scope, base: None, sequence: 0, slots: HashMap::default() };
        edit.load(ids).await?;
        edit.sequence = edit.base.map_or(0, |head| head.revision.sequence);
        Ok(edit)
    }

    /// Reads further rows.
    pub(crate) async fn load(&mut self, mut ids: Vec<RecordId>) -> Result<(), StoreError> {
        self.slots.reserve(ids.len());
        ids.retain(|id| {
            let known = self.slots.len();
            self.slots.entry(id.clone()).or_default();
            self.slots.len() > known
        });
        if let Some((head, rows)) = self.transaction.read(self.scope, &ids).await? {
            self.base = Some(head);
            for row in rows {
                self.slots
                    .insert(row.id.clone(), Slot { row: Some(row), stored: true, changed: false });
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Row> {
        self.slots.get(id)?.row.as_ref()
    }

    /// Adds `row` after all others, or puts it in the place of the row that has its id.
    pub(crate) fn put(&mut self, mut row: Row) {
        let slot = self.slots.entry(row.id.clone()).or_default();
        row.position = slot.row.as_ref().map_or(self.sequence + 1, |old| old.position);
        self.sequence += 1;
        slot.row = Some(row);
        slot.changed = true;
    }

    pub(crate) fn remove(&mut self, id: &str) -> Option<Row> {
        let slot = self.slots.get_mut(id)?;
        let row = slot.row.take()?;
        self.sequence += 1;
        slot.changed = true;
        Some(row)
    }

    /// Removes the row `id` if it has expired, and says whether it had.
    pub(crate) fn remove_expired(&mut self, id: &str, now: Timestamp) -> bool {
        self.get(id).is_some_and(|row| !row.is_live(now)) && self.remove(id).is_some()
    }

    /// Hands the changes, if there are any, to the transaction.
    pub(crate) async fn save(self) -> Result<(), StoreError> {
        let (mut ids, mut delete, mut insert) = (Vec::new(), Vec::new(), Vec::new());
        for (id, slot) in self.slots.into_iter().filter(|(_, slot)| slot.changed) {
            delete.extend(slot.stored.then(|| id.clone()));
            insert.extend(slot.row);
            ids.push(id);
        }
        if ids.is_empty() {
            return Ok(());
        }
        insert.sort_by_cached_key(|row| row.position);

        let before = self.base.map_or(0, |head| head.rows);
        let rows = (before + insert.len() as u64)
            .checked_sub(delete.len() as u64)
            .ok_or_else(|| StoreError::damaged("a scope has more rows than its head counts"))?;
        if rows == 0 {
            // A path names a person, so it goes with the last memory.
            return self.transaction.clear(self.scope).await;
        }

        let head = Head {
            revision: Revision { sequence: self.sequence, token: random()? },
            rows,
            bytes: 0,
            unembedded: 0,
        };
        let log_floor = self.sequence.saturating_sub(rows.max(MIN_LOG_REACH));
        let log = self.base.map(|head| LogEntry { base: head.revision, ids });
        let log = log.filter(|entry| entry.base.sequence >= log_floor);
        let update = Update {
            scope: self.scope.clone(),
            head,
            delete,
            insert,
            episodes: Vec::new(),
            log,
            log_floor,
        };
        self.transaction.apply(update).await
    }
}
