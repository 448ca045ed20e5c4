//! Giving other tasks a turn, on any executor.

use std::future::poll_fn;
use std::task::Poll;

/// Returns to the executor once. Without this, a loop whose futures are always ready would keep its
/// thread until it ends.
pub(crate) async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if has_yielded {
            return Poll::Ready(());
        }
        has_yielded = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
