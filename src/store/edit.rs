//! The bookkeeping of a write, done once for all backends: positions, orders, heads and the log.

use foldhash::HashMap;

use super::backend::{
    Address, Detail, Episode, EpisodeHead, Head, LogEntry, Revision, Row, Selection, Timestamp,
    Transaction, Update,
};
use super::{RecordId, StoreError, random};

/// A log reaches back this many changes, or as many as the scope has rows if that is more. Further
/// back, loading the whole scope costs no more than catching up from the log.
const MIN_LOG_REACH: u64 = 1024;

/// Changes to some rows of one scope, which the transaction has locked.
///
/// An edit knows only what it has selected, and takes any other id or episode to be absent. So
/// select the id and the episode of each row that you will put.
pub(crate) struct Edit<'a> {
    transaction: &'a mut dyn Transaction,
    scope: &'a Address,
    /// The head before this edit. `None` if the scope had no rows.
    base: Option<Head>,
    /// The revision's sequence, which each change raises by 1. A new row takes it as its position.
    sequence: u64,
    rows: HashMap<RecordId, EditedRow>,
    episodes: HashMap<Episode, EditedEpisode>,
}

#[derive(Default)]
struct EditedRow {
    /// What the stored row adds to the scope's head.
    stored: Totals,
    /// The row as edited so far. `None` if it was removed.
    present: Option<Row>,
    changed: bool,
}

struct EditedEpisode {
    head: EpisodeHead,
    is_stored: bool,
    changed: bool,
}

impl<'a> Edit<'a> {
    /// Selects the rows named by `ids`.
    pub(crate) async fn open(
        transaction: &'a mut dyn Transaction,
        scope: &'a Address,
        ids: Vec<RecordId>,
    ) -> Result<Self, StoreError> {
        Self::select(transaction, scope, Selection { ids, ..Selection::default() }).await
    }

    /// Reads the scope's head and `selection`, in one call to the store.
    pub(crate) async fn select(
        transaction: &'a mut dyn Transaction,
        scope: &'a Address,
        selection: Selection,
    ) -> Result<Self, StoreError> {
        let (rows, episodes) = Default::default();
        let mut edit = Self { transaction, scope, base: None, sequence: 0, rows, episodes };
        edit.select_more(selection).await?;
        Ok(edit)
    }

    /// Reads a further selection. Call it before the first change.
    pub(crate) async fn select_more(&mut self, mut selection: Selection) -> Result<(), StoreError> {
        remove_repeats(&mut selection.ids);
        remove_repeats(&mut selection.digests);
        remove_repeats(&mut selection.episodes);
        let Some(selected) = self.transaction.select(self.scope, selection).await? else {
            return Ok(());
        };
        self.base = Some(selected.head);
        self.sequence = selected.head.revision.sequence;
        self.rows.extend(selected.rows.into_iter().map(|row| {
            let (id, stored) = (row.id.clone(), Totals::of(&row));
            (id, EditedRow { stored, present: Some(row), changed: false })
        }));
        self.episodes.extend(selected.episodes.into_iter().map(|head| {
            (head.episode.clone(), EditedEpisode { head, is_stored: true, changed: false })
        }));
        Ok(())
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Row> {
        self.rows.get(id)?.present.as_ref()
    }

    /// The rows that were selected or put, and not removed since, in any order.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values().filter_map(|edited| edited.present.as_ref())
    }

    /// No row of `episode` has a higher order. It is 0 for an episode that has not begun.
    pub(crate) fn last_order(&self, episode: &Episode) -> u64 {
        self.episodes.get(episode).map_or(0, |edited| edited.head.last_order)
    }

    /// Adds `row` after all others, or puts it in the place of the row that has its id.
    ///
    /// An order of 0 asks the edit to choose one. The row then keeps the order of the row that it
    /// replaces, if that is of the same episode, or else goes at the end of its episode. Any other
    /// order must be free by the time of saving. Putting a row that is already there changes nothing.
    pub(crate) fn put(&mut self, mut row: Row) {
        let old = self.get(&row.id);
        row.position = old.map_or(self.sequence + 1, |old| old.position);
        if let Some(episode) = row.detail.episode()
            && row.detail.order() == Some(0)
        {
            let old = old.filter(|old| old.detail.episode().as_ref() == Some(&episode));
            let kept = old.and_then(|old| old.detail.order());
            row.set_order(kept.unwrap_or(self.last_order(&episode) + 1));
        }
        if old == Some(&row) {
            return;
        }
        self.count_in_episode(&row);
        self.change(row.id.clone(), Some(row));
    }

    pub(crate) fn remove(&mut self, id: &str) -> Option<Row> {
        let id = self.get(id)?.id.clone();
        self.change(id, None)
    }

    /// Removes the row `id` if it has expired, and says whether it had.
    pub(crate) fn remove_expired(&mut self, id: &str, now: Timestamp) -> bool {
        self.get(id).is_some_and(|row| !row.is_live(now)) && self.remove(id).is_some()
    }

    /// Replaces or removes the row `id`. The old row is taken out of its episode's count, and returned.
    fn change(&mut self, id: RecordId, row: Option<Row>) -> Option<Row> {
        self.sequence += 1;
        let edited = self.rows.entry(id).or_default();
        edited.changed = true;
        let old = std::mem::replace(&mut edited.present, row)?;
        if let Some(episode) = old.detail.episode().and_then(|name| self.episodes.get_mut(&name)) {
            episode.head.rows = episode.head.rows.saturating_sub(1);
            episode.changed = true;
        }
        Some(old)
    }

    fn count_in_episode(&mut self, row: &Row) {
        let Some((episode, order)) = row.detail.episode().zip(row.detail.order()) else {
            return;
        };
        let begun = EpisodeHead {
            episode: episode.clone(),
            // An episode's position must be unique. The row's own position might not be: a row that
            // moves here from another episode may have given its position to that one.
            position: self.sequence + 1,
            rows: 0,
            last_order: order,
            started_at: row.recorded_at,
            updated_at: row.recorded_at,
            expires_at: row.expires_at,
        };
        let begun = EditedEpisode { head: begun, is_stored: false, changed: true };
        let EditedEpisode { head, changed, .. } = self.episodes.entry(episode).or_insert(begun);
        head.rows += 1;
        head.last_order = head.last_order.max(order);
        head.started_at = head.started_at.min(row.recorded_at);
        head.updated_at = head.updated_at.max(row.recorded_at);
        head.expires_at = Row::later_expiry(head.expires_at, row.expires_at);
        *changed = true;
    }

    /// The heads that a store must write or delete.
    fn changed_episodes(&self) -> Vec<EpisodeHead> {
        let mut expiries = HashMap::<_, Vec<_>>::default();
        for row in self.rows() {
            if let Some(episode) = row.detail.episode() {
                expiries.entry(episode).or_default().push(row.expires_at);
            }
        }
        let mut heads = Vec::new();
        for edited in self.episodes.values() {
            let was_begun_and_emptied = !edited.is_stored && edited.head.rows == 0;
            if !edited.changed || was_begun_and_emptied {
                continue;
            }
            let mut head = edited.head.clone();
            // Putting a row can only move an episode's expiry later. If this edit holds all of the
            // episode's rows, the expiry is recomputed, so that removed rows no longer count.
            if let Some(all) = expiries.remove(&head.episode)
                && all.len() as u64 == head.rows
            {
                head.expires_at = all.into_iter().reduce(Row::later_expiry).flatten();
            }
            heads.push(head);
        }
        heads
    }

    /// Hands the changes, if there are any, to the transaction in one call.
    pub(crate) async fn save(self) -> Result<(), StoreError> {
        let episodes = self.changed_episodes();
        let mut totals = self.base.map(Totals::from).unwrap_or_default();
        let (mut ids, mut delete, mut insert) = (Vec::new(), Vec::new(), Vec::new());
        for (id, edited) in self.rows.into_iter().filter(|(_, edited)| edited.changed) {
            let present = edited.present.as_ref().map(Totals::of).unwrap_or_default();
            totals = totals
                .exchange(edited.stored, present)
                .ok_or_else(|| StoreError::damaged("a scope holds more than its head counts"))?;
            if edited.stored.rows > 0 {
                delete.push(id.clone());
            }
            insert.extend(edited.present);
            ids.push(id);
        }
        if ids.is_empty() {
            return Ok(());
        }
        let Totals { rows, bytes, unembedded } = totals;
        if rows == 0 {
            // A scope's path may name a person, so it is deleted along with the last memory.
            return self.transaction.clear(self.scope).await;
        }
        insert.sort_by_cached_key(|row| row.position);

        let revision = Revision { sequence: self.sequence, token: random()? };
        let head = Head { revision, rows, bytes, unembedded };
        let log_floor = self.sequence.saturating_sub(rows.max(MIN_LOG_REACH));
        let log = self.base.map(|head| LogEntry { base: head.revision, ids });
        let log = log.filter(|entry| entry.base.sequence >= log_floor);
        let scope = self.scope.clone();
        self.transaction
            .apply(Update { scope, head, delete, insert, episodes, log, log_floor })
            .await
    }
}

impl Row {
    /// Moves the row within its episode. A fact has no order, and stays as it is.
    pub(crate) fn set_order(&mut self, place: u64) {
        if let Detail::Message { order, .. } | Detail::Part { order, .. } = &mut self.detail {
            *order = place;
        }
    }

    /// The later of two expiries, where `None` is never.
    pub(crate) fn later_expiry(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
        Some(a?.max(b?))
    }
}

/// The counts in a [`Head`], for any number of rows.
#[derive(Clone, Copy, Default)]
struct Totals {
    rows: u64,
    bytes: u64,
    unembedded: u64,
}

impl Totals {
    fn of(row: &Row) -> Self {
        let lacks_vector = row.is_searchable() && row.vector.is_none();
        Self { rows: 1, bytes: row.bytes(), unembedded: lacks_vector.into() }
    }

    /// Subtracts `old` and adds `new`. `None` if `old` is more than these totals.
    fn exchange(self, old: Self, new: Self) -> Option<Self> {
        Some(Self {
            rows: self.rows.checked_sub(old.rows)? + new.rows,
            bytes: self.bytes.checked_sub(old.bytes)? + new.bytes,
            unembedded: self.unembedded.checked_sub(old.unembedded)? + new.unembedded,
        })
    }
}

impl From<Head> for Totals {
    fn from(Head { rows, bytes, unembedded, .. }: Head) -> Self {
        Self { rows, bytes, unembedded }
    }
}

fn remove_repeats<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
