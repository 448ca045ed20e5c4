//! How the writing thread and a caller agree on whether a job runs.
//!
//! A caller that answers `Busy` promises that nothing has changed. So either the thread starts the
//! job or the caller withdraws it, and never both.

use std::time::Duration;

use tokio::sync::oneshot;

use super::error::{Failure, Result};
use super::wait;
use crate::store::StoreError;

pub(super) fn channel<T>() -> (Reply<T>, Receipt<T>) {
    let ((start, started), (finish, finished)) = (oneshot::channel(), oneshot::channel());
    (Reply { start: Some(start), finish }, Receipt { started, finished })
}

/// The thread's end.
pub(super) struct Reply<T> {
    start: Option<oneshot::Sender<()>>,
    finish: oneshot::Sender<Result<T>>,
}

impl<T> Reply<T> {
    pub(super) fn is_awaited(&self) -> bool {
        !self.finish.is_closed()
    }

    /// Whether the job may run. If so, its caller now waits for the outcome with no deadline.
    pub(super) fn start(&mut self) -> bool {
        self.start.take().is_some_and(|start| start.send(()).is_ok())
    }

    pub(super) fn finish(self, outcome: Result<T>) {
        // The caller may be gone.
        let _ = self.finish.send(outcome);
    }
}

/// The caller's end. To drop it withdraws a job that has not started.
pub(super) struct Receipt<T> {
    started: oneshot::Receiver<()>,
    finished: oneshot::Receiver<Result<T>>,
}

impl<T> Receipt<T> {
    /// The job's outcome, or [`StoreError::Busy`] if it has not started within `timeout`.
    pub(super) async fn outcome(mut self, timeout: Duration) -> Result<T> {
        let outcome = match wait::within(timeout, &mut self.finished).await {
            Ok(outcome) => outcome,
            Err(busy) => {
                self.started.close();
                self.started.try_recv().map_err(|_| busy)?;
                self.finished.await
            }
        };
        outcome.map_err(|_| stopped())?
    }
}

pub(super) fn stopped() -> Failure {
    StoreError::failed("the thread that writes to the file has stopped").into()
}
