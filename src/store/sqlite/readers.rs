//! Connections for reading, arranged so that two threads rarely want the same one.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_lock::Mutex;
use blocking::unblock;
use rusqlite::Connection;

use super::error::Result;
use super::meter::Meter;
use super::{file, wait, write};
use crate::store::yield_now;

pub(super) struct Readers {
    path: Arc<Path>,
    timeout: Duration,
    /// Each connection is opened on first use.
    slots: Box<[Arc<Mutex<Option<Connection>>>]>,
}

impl Readers {
    pub(super) fn new(path: PathBuf, timeout: Duration) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let slots = (0..(2 * cores).clamp(8, 64)).map(|_| Arc::default()).collect();
        Self { path: path.into(), timeout, slots }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Reads one snapshot on this thread if that is little work, and otherwise on the thread pool.
    /// The usual read takes less time than handing it to another thread.
    pub(super) async fn run_metered<T: Send + 'static>(
        &self,
        read: impl Fn(&Connection, &Meter) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match self.try_inline(&read) {
            Some(answer) => Ok(answer),
            None => self.run(move |db| read(db, &Meter::unlimited())).await,
        }
    }

    /// Like [`run_metered`](Self::run_metered), for a read that callers repeat in a loop, as an
    /// export does. Other tasks get a turn each time.
    pub(super) async fn run_page<T: Send + 'static>(
        &self,
        read: impl Fn(&Connection, &Meter) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        yield_now().await;
        self.run_metered(read).await
    }

    /// Reads one snapshot on this thread, unless that takes waiting or much work, or fails.
    pub(super) fn try_inline<T>(
        &self,
        read: impl FnOnce(&Connection, &Meter) -> Result<T>,
    ) -> Option<T> {
        let slot = self.own_slot_first().find_map(|slot| slot.try_lock())?;
        in_snapshot(slot.as_ref()?, |db| read(db, &Meter::inline())).ok()
    }

    /// Reads one snapshot on the thread pool.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        read: impl Fn(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let free = self.own_slot_first().find_map(|slot| slot.try_lock_arc());
        let mut slot = match free {
            Some(slot) => slot,
            None => {
                wait::within(self.timeout, self.slots[round_robin() % self.len()].lock_arc())
                    .await?
            }
        };
        let (path, timeout) = (self.path.clone(), self.timeout);
        // A reader meets a lock only while another connection recovers or closes the file.
        let attempt = move || {
            // A connection that fails is not put back.
            let db = slot.take().map_or_else(|| file::open_reader(&path), Ok)?;
            let answer = in_snapshot(&db, &read)?;
            *slot = Some(db);
            Ok(answer)
        };
        unblock(move || wait::retry(timeout, attempt)).await
    }

    /// Every slot, starting with the one that this thread prefers.
    fn own_slot_first(&self) -> impl Iterator<Item = &Arc<Mutex<Option<Connection>>>> {
        thread_local!(static OWN: usize = round_robin());
        let (before, from_own) = self.slots.split_at(OWN.with(|own| own % self.slots.len()));
        from_own.iter().chain(before)
    }
}

fn round_robin() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn in_snapshot<T>(db: &Connection, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    write::execute(db, "BEGIN", [])?;
    let answer = read(db);
    let ended = write::execute(db, "ROLLBACK", []);
    answer.and_then(|answer| ended.map(|()| answer))
}
