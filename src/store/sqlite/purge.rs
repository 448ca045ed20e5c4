//! Removing deleted text from the files.
//!
//! It lingers in free pages, in the slack of live ones, and in the write-ahead log. So the file is
//! rebuilt from its live rows, and the write-ahead log is then cut to nothing.

use std::time::{Duration, Instant};

use futures_timer::Delay;
use rusqlite::Connection;

use super::error::Result;
use super::writer::Writer;
use crate::store::StoreError;

/// How long one checkpoint waits for readers to finish. Writers wait meanwhile.
const CHECKPOINT_WAIT: Duration = Duration::from_millis(100);
/// The time between two tries, in which other writes go ahead.
const PAUSE: Duration = Duration::from_millis(10);

pub(super) async fn purge(writer: &Writer) -> Result<()> {
    // Each step is repeated alone: one that starts over would meet the same lock again.
    for step in [clear_logs, vacuum, checkpoint] {
        let start = Instant::now();
        loop {
            match writer.maintain(step).await {
                Err(failure) if failure.is_busy() && start.elapsed() < writer.timeout() => {
                    Delay::new(PAUSE).await;
                }
                outcome => break outcome?,
            }
        }
    }
    Ok(())
}

fn clear_logs(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM log")?)
}

fn vacuum(db: &Connection) -> Result<()> {
    // The copy that it builds is as large as the live data, which may not fit in memory.
    db.execute_batch("PRAGMA temp_store = FILE")?;
    let rebuilt = db.execute_batch("VACUUM");
    db.execute_batch("PRAGMA temp_store = MEMORY")?;
    Ok(rebuilt?)
}

fn checkpoint(db: &Connection) -> Result<()> {
    db.busy_timeout(CHECKPOINT_WAIT)?;
    let blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    db.busy_timeout(Duration::ZERO)?;
    if blocked? { Err(StoreError::Busy.into()) } else { Ok(()) }
}
