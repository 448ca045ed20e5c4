//! What happens when new rows meet stored ones: replacements, repeats, topics and orders.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::store::backend::{Detail, Episode, Key, Row, Selection, Timestamp};
use crate::store::{Edit, RecordId};

/// Which stored memory a row stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    /// The one with its id, which the caller chose.
    Replace,
    /// None: its id is new.
    Add,
    /// The fact with its text.
    Repeat,
    /// The fact with its text, whose expiry it must not change.
    RepeatByTool,
}

/// Consecutive rows of a batch, which take one read and one write.
#[derive(Clone, Copy)]
pub(super) struct SubBatch<'a> {
    pub(super) rows: &'a [Row],
    pub(super) rules: &'a [Rule],
    pub(super) now: Timestamp,
}

impl SubBatch<'_> {
    pub(super) fn selection(self) -> Selection {
        let mut selection = Selection::default();
        for (row, rule) in self.rows.iter().zip(self.rules) {
            match rule {
                Rule::Replace => selection.ids.push(row.id.clone()),
                Rule::Add => {}
                Rule::Repeat => selection.digests.extend(digest(row)),
                Rule::RepeatByTool => {
                    selection.digests.extend(digest(row));
                    selection.topic = topic(row).cloned();
                }
            }
            selection.episodes.extend(row.detail.episode());
        }
        selection
    }

    /// The episodes that must be read whole before these rows are put.
    ///
    /// An imported row may ask for a particular order. If its episode has already reached that order,
    /// another row may hold it, and only reading the episode can tell.
    pub(super) fn episodes_to_read(self, edit: &Edit<'_>) -> HashSet<Episode> {
        let mut episodes = HashSet::default();
        for row in self.rows {
            let Some(wanted) = episode_order(row) else { continue };
            let holds_it = edit.get(&row.id).and_then(episode_order).as_ref() == Some(&wanted);
            let (episode, order) = wanted;
            if !holds_it && order <= edit.last_order(&episode) {
                episodes.insert(episode);
            }
        }
        episodes
    }

    /// Puts each row into `edit` by its rule, in order. Returns the id that each ends up with, and
    /// whether it is live.
    pub(super) fn put(self, edit: &mut Edit<'_>) -> Vec<(RecordId, bool)> {
        let mut facts = Facts::of(edit, self.now);
        let mut orders = TakenOrders::of(edit, self.rows);
        let mut written = Vec::new();
        for (row, rule) in self.rows.iter().zip(self.rules) {
            let row = match rule {
                Rule::Replace | Rule::Add => orders.make_room(edit, row.clone()),
                Rule::Repeat => facts.merge(edit, row, merge),
                Rule::RepeatByTool => {
                    let merged = facts.merge(edit, row, merge_from_tool);
                    if let Some(topic) = topic(row) {
                        clear_topic(edit, topic, &merged.id);
                    }
                    merged
                }
            };
            let (id, is_live) = (row.id.clone(), row.is_live(self.now));
            facts.note(&row);
            replace(edit, row, self.now);
            orders.note(edit, &id);
            written.push((id, is_live));
        }
        written
    }
}

/// The facts of an edit, by the digest of their text. Several facts can have the same text, after
/// `Handle::edit` or an import.
struct Facts {
    /// Every id that has had each digest.
    ids: HashMap<Key, Vec<RecordId>>,
    now: Timestamp,
}

impl Facts {
    fn of(edit: &Edit<'_>, now: Timestamp) -> Self {
        let mut facts = Self { ids: HashMap::default(), now };
        edit.rows().for_each(|row| facts.note(row));
        facts
    }

    fn note(&mut self, row: &Row) {
        if let Some(digest) = digest(row) {
            self.ids.entry(digest).or_default().push(row.id.clone());
        }
    }

    /// Merges `repeat` with the first live fact that has its text, if there is one. Expired facts
    /// with that text are removed.
    fn merge(&mut self, edit: &mut Edit<'_>, repeat: &Row, merge: fn(&Row, &Row) -> Row) -> Row {
        let wanted = digest(repeat).expect("a repeat is a fact");
        let ids = self.ids.entry(wanted).or_default();
        // Each repeat notes its id again, and a fact may have got another text since it was noted.
        ids.dedup();
        ids.retain(|id| edit.get(id).and_then(digest) == Some(wanted));
        for id in ids.iter() {
            edit.remove_expired(id, self.now);
        }
        match ids.iter().filter_map(|id| edit.get(id)).min_by_key(|row| row.position) {
            Some(first) => merge(first, repeat),
            None => repeat.clone(),
        }
    }
}

/// Merges a fact with the application's repeat of it. The result has no topic, so no tool can replace
/// it any more.
fn merge(old: &Row, repeat: &Row) -> Row {
    Row {
        recorded_at: old.recorded_at.max(repeat.recorded_at),
        expires_at: Row::later_expiry(old.expires_at, repeat.expires_at),
        detail: repeat.detail.clone(),
        metadata: repeat.metadata.clone().or_else(|| old.metadata.clone()),
        vector: repeat.vector.clone().or_else(|| old.vector.clone()),
        ..old.clone()
    }
}

/// Merges a fact with a tool's repeat of it, and keeps its expiry.
///
/// The fact takes the repeat's topic only if it has a topic already. One without may be the
/// application's, and giving it a topic would let a tool replace it.
fn merge_from_tool(old: &Row, repeat: &Row) -> Row {
    let refiled = topic(old).is_some() && topic(repeat).is_some();
    let detail = if refiled { repeat.detail.clone() } else { old.detail.clone() };
    Row { expires_at: old.expires_at, detail, ..merge(old, repeat) }
}

/// Removes the facts under `name`, but for `kept`.
fn clear_topic(edit: &mut Edit<'_>, name: &Arc<str>, kept: &RecordId) {
    let outdated = edit.rows().filter(|row| topic(row) == Some(name) && row.id != *kept);
    for id in outdated.map(|row| row.id.clone()).collect::<Vec<_>>() {
        edit.remove(&id);
    }
}

/// Which row has each order of each episode. Only an imported row asks for an order.
struct TakenOrders(HashMap<(Episode, u64), RecordId>);

impl TakenOrders {
    /// The orders that the rows of `edit` hold. A row of `incoming` that asks for an order frees its
    /// present one, so that two rows can swap.
    fn of(edit: &Edit<'_>, incoming: &[Row]) -> Self {
        let moving: HashSet<_> =
            incoming.iter().filter(|row| episode_order(row).is_some()).map(|row| &row.id).collect();
        let staying = edit.rows().filter(|row| !moving.contains(&row.id));
        Self(staying.filter_map(|row| Some((episode_order(row)?, row.id.clone()))).collect())
    }

    /// Sends `row` to the end of its episode if another row has the order that it asks for.
    fn make_room(&self, edit: &Edit<'_>, mut row: Row) -> Row {
        if let Some(wanted) = episode_order(&row)
            && self.0.get(&wanted).is_some_and(|holder| *holder != row.id)
        {
            row.set_order(edit.last_order(&wanted.0) + 1);
        }
        row
    }

    fn note(&mut self, edit: &Edit<'_>, id: &RecordId) {
        if let Some(taken) = edit.get(id).and_then(episode_order) {
            self.0.insert(taken, id.clone());
        }
    }
}

/// Puts `row` in the place of the row that has its id. If that one has expired, it is removed first,
/// so `row` gets a new position. The result is then the same whether or not a sweep has run.
pub(super) fn replace(edit: &mut Edit<'_>, row: Row, now: Timestamp) {
    edit.remove_expired(&row.id, now);
    edit.put(row);
}

/// Gives the text and vector of `new` to the live row that has its id, and says whether one has.
pub(super) fn revise(edit: &mut Edit<'_>, new: &Row, now: Timestamp) -> bool {
    let Some(old) = edit.get(&new.id).filter(|old| old.is_live(now)) else {
        return false;
    };
    let mut row = Row { text: new.text.clone(), ..old.clone() };
    if old.text != new.text {
        row.vector = new.vector.clone().filter(|_| row.is_searchable());
    }
    if let Detail::Fact { digest, .. } = row.detail {
        row.detail = Detail::Fact { digest: digest.map(|_| Key::of_text(&row.text)), topic: None };
    }
    edit.put(row);
    true
}

fn digest(row: &Row) -> Option<Key> {
    if let Detail::Fact { digest, .. } = row.detail { digest } else { None }
}

fn topic(row: &Row) -> Option<&Arc<str>> {
    if let Detail::Fact { topic, .. } = &row.detail { topic.as_ref() } else { None }
}

/// A row's episode and order, once it has been given an order.
fn episode_order(row: &Row) -> Option<(Episode, u64)> {
    row.detail.episode().zip(row.detail.order().filter(|&order| order > 0))
}
