//! How records become rows with ids, and are written in one transaction.

use std::sync::Arc;
use std::time::Duration;

use super::episode::contents;
use super::merge::{Rule, SubBatch};
use super::shared::{expiry, offload};
use super::{Handle, Record, limits};
use crate::error::{MemoryError, RecordError};
use crate::scope::Version;
use crate::store::backend::{Address, Detail, Key, Lock, Row, Timestamp, Transaction};
use crate::store::{Edit, RecordId, StoreError, random, yield_now};

/// A large batch is written at most this many rows at a time, so that other tasks get a turn.
const ROWS_AT_ONCE: usize = 1024;

/// Valid rows on their way to one scope.
pub(super) struct Batch {
    pub(super) rows: Vec<Row>,
    /// One for each row.
    pub(super) rules: Vec<Rule>,
    pub(super) now: Timestamp,
    /// Starts at a random number and counts up, so an id tells nothing about its text or about
    /// other batches.
    next_id: u128,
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
        offload(records.iter().map(Record::estimated_bytes).sum(), move || {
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
        row.detail = Detail::Fact { digest: Some(Key::of_text(&row.text)), topic };
        row.expires_at = expiry(self.now, lifetime);
        Ok(())
    }

    /// Embeds the rows and writes them in one transaction, and returns their ids.
    pub(super) async fn write<V>(mut self, here: &Handle<V>) -> Result<Vec<RecordId>, MemoryError> {
        let Handle { shared, address, .. } = here;
        // Before any lock is taken, since a model may be slow.
        shared.recaller.vectorizer.embed(&mut self.rows).await?;
        let written = match self.sub_batches()[..] {
            [] => Vec::new(),
            [sub_batch] => {
                shared.edit(address, sub_batch.selection(), |edit| sub_batch.put(edit)).await?
            }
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
        for sub_batch in self.sub_batches() {
            let mut edit = Edit::select(transaction, scope, sub_batch.selection()).await?;
            for episode in sub_batch.episodes_to_read(&edit) {
                edit.select_more(contents(episode)).await?;
            }
            written.extend(sub_batch.put(&mut edit));
            edit.save().await?;
            yield_now().await;
        }
        Ok(written)
    }

    /// Splits the rows so that each run ends at `ROWS_AT_ONCE` rows or on reaching `PAGE_BYTES`.
    fn sub_batches(&self) -> Vec<SubBatch<'_>> {
        let (mut sub_batches, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (end, row) in (1..).zip(&self.rows) {
            bytes += row.bytes();
            if end == self.rows.len() || end - start == ROWS_AT_ONCE || bytes >= limits::PAGE_BYTES
            {
                let (rows, rules) = (&self.rows[start..end], &self.rules[start..end]);
                sub_batches.push(SubBatch { rows, rules, now: self.now });
                (start, bytes) = (end, 0);
            }
        }
        sub_batches
    }
}

pub(super) fn hex_id(number: u128) -> RecordId {
    format!("{number:032x}").into()
}
