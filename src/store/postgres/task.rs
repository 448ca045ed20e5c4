//! Waits with a deadline, and work that goes on when its caller gives up.

use std::pin::Pin;
use std::time::Duration;

use tokio::runtime::Handle;

use super::error::Result;
use crate::store::StoreError;

/// Waits for something that other callers hold.
pub(super) async fn wait_for<T>(deadline: Duration, turn: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(deadline, turn).await.map_err(|_| StoreError::Busy)
}

/// Awaits `work` in the caller's task. If the caller is dropped first, a task of its own finishes
/// the work and passes the result to `unclaimed`.
pub(super) async fn run_to_completion<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
    unclaimed: fn(T),
) -> T {
    let mut guard = Unfinished { work: None, unclaimed };
    let output = guard.work.insert(Box::pin(work)).await;
    guard.work = None;
    output
}

/// Without a runtime, `work` is dropped, which closes its connection.
pub(super) fn in_background(work: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = Handle::try_current() {
        runtime.spawn(work);
    }
}

struct Unfinished<T: Send + 'static> {
    work: Option<Pin<Box<dyn Future<Output = T> + Send>>>,
    unclaimed: fn(T),
}

impl<T: Send + 'static> Drop for Unfinished<T> {
    fn drop(&mut self) {
        if let Some(work) = self.work.take() {
            let unclaimed = self.unclaimed;
            in_background(async move { unclaimed(work.await) });
        }
    }
}
