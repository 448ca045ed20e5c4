//! Waiting with a deadline, on a thread or in a task.

use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use futures_timer::Delay;
use futures_util::future::{Either, select};

use super::error::Result;
use crate::store::StoreError;

/// The time between two tries for a lock that another connection holds.
const PAUSE: Duration = Duration::from_millis(1);

/// Blocks the thread and repeats `attempt` while the file is busy, for up to `timeout`.
///
/// SQLite's own busy handler is not called for every lock. It also backs off to 100 ms, which lets
/// one busy process starve the others.
pub(super) fn retry<T>(timeout: Duration, attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    retry_while(|| start.elapsed() < timeout, attempt)
}

/// Like [`retry`], for as long as `has_time`.
pub(super) fn retry_while<T>(
    has_time: impl Fn() -> bool,
    mut attempt: impl FnMut() -> Result<T>,
) -> Result<T> {
    loop {
        match attempt() {
            Err(failure) if failure.is_busy() && has_time() => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// Awaits `turn`, or answers [`StoreError::Busy`] after `timeout`.
pub(super) async fn within<T>(timeout: Duration, turn: impl Future<Output = T>) -> Result<T> {
    // Starting a timer wakes another thread, so it is started only if there is a wait.
    let deadline = async { Delay::new(timeout).await };
    match select(pin!(turn), pin!(deadline)).await {
        Either::Left((output, _)) => Ok(output),
        Either::Right(_) => Err(StoreError::Busy.into()),
    }
}
