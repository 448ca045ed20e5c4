//! Work that does not belong on the caller's task.

use std::future::pending;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle};

/// Runs `work` on the thread pool if it is heavy. Light work takes less time than the trip there.
pub(super) async fn compute<T: Send + 'static>(
    is_heavy: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if is_heavy { blocking::unblock(work).await } else { work() }
}

/// Drives `task` to its end, whatever becomes of the caller.
///
/// A store that is built on Tokio works only inside a runtime, so the task joins the caller's.
/// Callers on any other executor share one background thread.
pub(super) fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    static OWN_RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
        let runtime = Builder::new_current_thread().build();
        let runtime = runtime.expect("a runtime with no I/O asks nothing of the system");
        let handle = runtime.handle().clone();
        let thread = std::thread::Builder::new().name("recall-loader".into());
        // Without the thread, a load is still driven by the recalls that wait for it.
        let _ = thread.spawn(move || runtime.block_on(pending::<()>()));
        handle
    });
    Handle::try_current().unwrap_or_else(|_| OWN_RUNTIME.clone()).spawn(task);
}
