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
pub(super) struct Step<'a> {
    pub(super) rows: &'a [Row],
    pub(super) rules: &'a [Rule],
    pub(super) now: Timestamp,
}

impl Step<'_> {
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

    /// The episodes in which an imported row asks for an order that an unselected row may have.
    pub(super) fn episodes_to_read(self, edit: &Edit<'_>) -> HashSet<Episode> {
        let contested = |row: &Row| {
            let wanted = place(row)?;
            let has_it = edit.get(&row.id).and_then(place).as_ref() == Some(&wanted);
            (!has_it && wanted.1 <= edit.last_order(&wanted.0)).then_some(wanted.0)
        };
        self.rows.iter().filter_map(contested).collect()
    }

    /// Returns each row's id, and whether it is live.
    pub(super) fn put(self, edit: &mut Edit<'_>) -> Vec<(RecordId, bool)> {
        let mut facts = Facts::of(edit, self.now);
        let mut places = Places::of(edit, self.rows);
        let put = |(row, rule): (&Row, &Rule)| {
            let row = match rule {
                Rule::Replace | Rule::Add => places.make_room(edit, row.clone()),
                Rule::Repeat => facts.merge(edit, row, merge),
                Rule::RepeatByTool => {
                    let merged = facts.merge(edit, row, merge_from_tool);
                    clear_topic(edit, topic(row), &merged.id);
                    merged
                }
            };
            let (id, is_live) = (row.id.clone(), row.is_live(self.now));
            facts.note(&row);
            replace(edit, row, self.now);
            places.note(edit, &id);
            (id, is_live)
        };
        self.rows.iter().zip(self.rules).map(put).collect()
    }
}

/// The facts of an edit by the digest of their text. An edit or an import can give two one text.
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

    /// `repeat` merged with the first live fact of its text, if there is one. Expired ones go.
    fn merge(&mut self, edit: &mut Edit<'_>, repeat: &Row, merge: fn(&Row, &Row) -> Row) -> Row {
        let ids = self.ids.entry(digest(repeat).expect("a repeat is a fact")).or_default();
        ids.dedup();
        ids.retain(|id| {
            edit.get(id).and_then(digest) == digest(repeat) && !edit.remove_expired(id, self.now)
        });
        let first = ids.iter().filter_map(|id| edit.get(id)).min_by_key(|row| row.position);
        first.map_or_else(|| repeat.clone(), |old| merge(old, repeat))
    }
}

/// The one fact that a text and its repeat make. It is the application's now, so it has no topic.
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

/// A fact with no topic may be the application's. A topic would let a tool replace it, so it gets none.
fn merge_from_tool(old: &Row, repeat: &Row) -> Row {
    let refiled = topic(old).is_some() && topic(repeat).is_some();
    let detail = if refiled { &repeat.detail } else { &old.detail }.clone();
    Row { expires_at: old.expires_at, detail, ..merge(old, repeat) }
}

/// Removes the facts under `name`, but for `kept`.
fn clear_topic(edit: &mut Edit<'_>, name: Option<&Arc<str>>, kept: &RecordId) {
    let outdated =
        edit.rows().filter(|row| name.is_some() && topic(row) == name && row.id != *kept);
    for id in outdated.map(|row| row.id.clone()).collect::<Vec<_>>() {
        edit.remove(&id);
    }
}

/// Which row has each order of each episode. Only an imported row asks for an order.
struct Places(HashMap<(Episode, u64), RecordId>);

impl Places {
    /// Those of `incoming` that ask for an order give up their present one, so that they can swap.
    fn of(edit: &Edit<'_>, incoming: &[Row]) -> Self {
        let moving: HashSet<_> =
            incoming.iter().filter(|row| place(row).is_some()).map(|row| &row.id).collect();
        let staying = edit.rows().filter(|row| !moving.contains(&row.id));
        Self(staying.filter_map(|row| Some((place(row)?, row.id.clone()))).collect())
    }

    /// Sends `row` to the end of its episode if another row has the order that it asks for.
    fn make_room(&self, edit: &Edit<'_>, mut row: Row) -> Row {
        if let Some(wanted) = place(&row)
            && self.0.get(&wanted).is_some_and(|holder| *holder != row.id)
        {
            row.set_order(edit.last_order(&wanted.0) + 1);
        }
        row
    }

    fn note(&mut self, edit: &Edit<'_>, id: &RecordId) {
        self.0.extend(edit.get(id).and_then(place).map(|place| (place, id.clone())));
    }
}

/// An expired row passes on nothing, not even its position, so a sweep never changes a result.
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
fn place(row: &Row) -> Option<(Episode, u64)> {
    row.detail.episode().zip(row.detail.order().filter(|&order| order > 0))
}
