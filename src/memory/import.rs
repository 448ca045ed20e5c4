//! Memories in, from JSON Lines.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::io::{BufRead, BufReader, Read};

use blocking::unblock;
use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::limits::LINE_BYTES;
use super::{Shared, line};
use crate::error::{ImportError, MemoryError};
use crate::scope::Version;
use crate::store::backend::{Address, Lock, Timestamp};

/// How much of the input is held at once.
const CHUNK_BYTES: usize = 2 << 20;

impl Shared {
    pub(super) async fn import<V: Version>(
        &self,
        reader: impl Read + Send + 'static,
    ) -> Result<u64, MemoryError> {
        let now = self.now();
        let mut input = Input { reader: BufReader::new(reader), lines: 0 };
        let mut transaction = None;
        let (mut locked_roots, mut live) = (HashSet::default(), HashSet::default());
        loop {
            let chunk;
            (chunk, input) = unblock(move || (input.chunk::<V>(now), input)).await;
            let chunk = chunk?;
            if chunk.is_empty() {
                break;
            }
            // The transaction begins only now, so a short input is read and checked before any lock
            // is taken.
            let transaction = match &mut transaction {
                Some(begun) => begun,
                None => transaction.insert(self.store.begin().await?),
            };
            for (scope, batch) in chunk {
                if locked_roots.insert(scope.root()) {
                    transaction.lock(&scope, Lock::Root).await?;
                }
                for (id, is_live) in batch.stage(&mut **transaction, &scope).await? {
                    if is_live {
                        live.insert((scope.key(), id));
                    } else {
                        live.remove(&(scope.key(), id));
                    }
                }
            }
        }
        if let Some(transaction) = transaction {
            transaction.commit().await?;
        }
        Ok(live.len() as u64)
    }
}

struct Input<R> {
    reader: BufReader<R>,
    lines: u64,
}

impl<R: Read> Input<R> {
    /// The next records, by scope. It is empty only at the end.
    fn chunk<V: Version>(&mut self, now: Timestamp) -> Result<Vec<(Address, Batch)>, MemoryError> {
        let mut batches = HashMap::default();
        let (mut bytes, mut held) = (Vec::new(), 0);
        while held < CHUNK_BYTES && self.read_line(&mut bytes)? {
            let Some(parsed) = line::parse::<V>(&bytes).map_err(|cause| self.refuse(cause))? else {
                continue;
            };
            let batch = match batches.entry(parsed.scope.clone()) {
                Occupied(batch) => batch.into_mut(),
                Vacant(slot) => slot.insert(Batch::new(now)?),
            };
            parsed.push_to(batch).map_err(|cause| self.refuse(cause.into()))?;
            held += bytes.len();
        }
        // Roots are locked in this order, so two imports of one chunk each cannot deadlock. Longer
        // imports can, and the database then ends one of them as busy.
        let mut batches: Vec<_> = batches.into_iter().collect();
        batches.sort_unstable_by_key(|(scope, _)| scope.root());
        Ok(batches)
    }

    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<bool, MemoryError> {
        bytes.clear();
        self.lines += 1;
        let read = self.reader.by_ref().take(LINE_BYTES + 1).read_until(b'\n', bytes);
        match read.map_err(MemoryError::Io)? as u64 {
            0 => Ok(false),
            1..=LINE_BYTES => Ok(true),
            _ => Err(self.refuse(ImportError::TooLong { limit: LINE_BYTES })),
        }
    }

    fn refuse(&self, cause: ImportError) -> MemoryError {
        MemoryError::Import { line: self.lines, cause }
    }
}
