//! How records become rows: their ids, and what happens when they meet stored ones.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::episode::contents;
use super::shared::{expiry, offload};
use super::{Handle, Record, limits};
use crate::error::{MemoryError, RecordError};
use crate::scope::Version;
use crate::store::backend::{
    Address, Detail, Episode, Key, Lock, Row, Selection, Timestamp, Transaction,
};
use crate::store::{Edit, RecordId, StoreError, random};

/// A large batch is written in steps of at most this many rows, so that other tasks get a turn.
const ROWS_AT_ONCE: usize = 1024;

/// Valid rows on their way to one scope.
pub(super) struct Batch {
    pub(super) rows: Vec<Row>,
    /// One for each row.
    pub(super) rules: Vec<Rule>,
    pub(super) now: Timestamp,
    /// Random, so that ids tell nothing about the text or other writes, and then counted up.
    next_id: u128,
}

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

impl Batch {
    pub(super) fn new(now: Timestamp) -> Result<Self, StoreError> {
        let next_id = u128::from_be_bytes(random()?);
        Ok(Self { rows: Vec::new(), rules: Vec::new(), now, next_id })
    }

    /// Checks that `here` may have each of `records`, and gives it to `push`.
    pub(super) async fn of<V: Version>(
        records: Vec<Record>,
        here: &Handle<V>,
        push: impl Fn(&mut Self, Record) -> Result<(), RecordError> + Send + 'static,
    ) -> Result<Self, MemoryError> {
        let (mut batch, scope) = (Self::new(here.shared.now())?, here.scope.clone());
        offload(records.iter().map(Record::weight).sum(), move || {
            for (index, record) in records.into_iter().enumerate() {
                record.check_owner(&scope)?;
                push(&mut batch, record).map_err(|cause| MemoryError::Batch { index, cause })?;
            }
            Ok(batch)
        })
        .await
    }

    /// Adds a record as `remember` takes it.
    pub(super) fn push(&mut self, record: Record) -> Result<(), RecordError> {
        limits::check_not_blank(&record.text)?;
        self.push_any(record).map(drop)
    }

    /// Adds a record that may be blank, and lends its row for fields that a record does not have.
    pub(super) fn push_any(&mut self, record: Record) -> Result<&mut Row, RecordError> {
        let rule = match (&record.id, &record.episode) {
            (Some(_), _) => Rule::Replace,
            (None, Some(_)) => Rule::Add,
            (None, None) => Rule::Repeat,
        };
        self.next_id = self.next_id.wrapping_add(1);
        let id = record.id.clone().unwrap_or_else(|| hex_id(self.next_id));
        let mut row = record.into_row(id, self.now)?;
        if rule == Rule::Repeat {
            row.detail = Detail::Fact { digest: Some(Key::of_text(&row.text)), topic: None };
        }
        self.rules.push(rule);
        Ok(self.rows.push_mut(row))
    }

    /// Adds a plain text that a model wrote.
    pub(super) fn push_from_tool(
        &mut self,
        record: Record,
        topic: Option<Arc<str>>,
        lifetime: Option<Duration>,
    ) -> Result<(), RecordError> {
        self.push(record)?;
        let last = self.rows.len() - 1;
        self.rules[last] = Rule::RepeatByTool;
        let row = &mut self.rows[last];
        row.detail = Detail::Fact { digest: digest(row), topic };
        row.expires_at = expiry(self.now, lifetime);
        Ok(())
    }

    /// Embeds the rows and writes them in one transaction, and returns their ids.
    pub(super) async fn write<V>(mut self, here: &Handle<V>) -> Result<Vec<RecordId>, MemoryError> {
        let Handle { shared, address, .. } = here;
        // Before any lock is taken, since a model may be slow.
        shared.recaller.vectorizer.embed(&mut self.rows).await?;
        let written = match self.steps()[..] {
            [] => Vec::new(),
            [step] => shared.edit(address, step.selection(), |edit| step.put(edit)).await?,
            _ => {
                let mut transaction = shared.begin(address, Lock::Scope).await?;
                let written = self.stage(&mut *transaction, address).await?;
                transaction.commit().await?;
                written
            }
        };
        Ok(written.into_iter().map(|(id, _)| id).collect())
    }

    /// Writes the rows in order to a locked scope. It returns each one's id, and whether it is live.
    pub(super) async fn stage(
        &self,
        transaction: &mut dyn Transaction,
        scope: &Address,
    ) -> Result<Vec<(RecordId, bool)>, StoreError> {
        let mut written = Vec::with_capacity(self.rows.len());
        for step in self.steps() {
            let mut edit = Edit::select(transaction, scope, step.selection()).await?;
            for episode in step.episodes_to_read(&edit) {
                edit.select_more(contents(episode)).await?;
            }
            written.extend(step.put(&mut edit));
            edit.save().await?;
            yield_now().await;
        }
        Ok(written)
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let (mut steps, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (end, row) in (1..).zip(&self.rows) {
            bytes += row.bytes();
            if end == self.rows.len() || end - start == ROWS_AT_ONCE || bytes >= limits::PAGE_BYTES
            {
                let (rows, rules) = (&self.rows[start..end], &self.rules[start..end]);
                steps.push(Step { rows, rules, now: self.now });
                (start, bytes) = (end, 0);
            }
        }
        steps
    }
}

/// Consecutive rows of a batch, which take one read and one write.
#[derive(Clone, Copy)]
struct Step<'a> {
    rows: &'a [Row],
    rules: &'a [Rule],
    now: Timestamp,
}

impl Step<'_> {
    fn selection(self) -> Selection {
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
    fn episodes_to_read(self, edit: &Edit<'_>) -> HashSet<Episode> {
        let contested = |row: &Row| {
            let wanted = place(row)?;
            let has_it = edit.get(&row.id).and_then(place).as_ref() == Some(&wanted);
            (!has_it && wanted.1 <= edit.last_order(&wanted.0)).then_some(wanted.0)
        };
        self.rows.iter().filter_map(contested).collect()
    }

    fn put(self, edit: &mut Edit<'_>) -> Vec<(RecordId, bool)> {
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

pub(super) fn hex_id(number: u128) -> RecordId {
    format!("{number:032x}").into()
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

/// Lets other tasks run, on any executor. A store in memory never waits, so it would not.
async fn yield_now() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
