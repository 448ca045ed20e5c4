//! Spans that say how a call ended. They hold depths and counts, and never text, ids or paths.

use tracing::{Instrument, Span};

use super::Pending;
use crate::error::{ErrorKind, MemoryError};

/// The span of one call, with an `outcome` for [`traced`] to fill in.
macro_rules! operation {
    ($name:literal $(, $($fields:tt)+)?) => {
        tracing::debug_span!($name, outcome = tracing::field::Empty $(, $($fields)+)?)
    };
}
pub(super) use operation;

/// Runs `work` in `span`, and records its `outcome`: `ok`, `cancelled` or the error's kind.
pub(super) fn traced<'a, T>(
    span: Span,
    work: impl Future<Output = Result<T, MemoryError>> + Send + 'a,
) -> Pending<'a, T> {
    let mut guard = OutcomeGuard { span: span.clone(), outcome: "cancelled" };
    Box::pin(async move {
        let result = work.instrument(span).await;
        guard.set(result.as_ref().err().map(MemoryError::kind));
        result
    })
}

/// Records the outcome when it is dropped, which also happens if the call is given up.
struct OutcomeGuard {
    span: Span,
    outcome: &'static str,
}

impl OutcomeGuard {
    fn set(&mut self, error: Option<ErrorKind>) {
        self.outcome = match error {
            None => "ok",
            Some(ErrorKind::InvalidInput) => "invalid_input",
            Some(ErrorKind::Forbidden) => "forbidden",
            Some(ErrorKind::Unavailable) => "unavailable",
            Some(ErrorKind::Fault) => "fault",
        };
    }
}

impl Drop for OutcomeGuard {
    fn drop(&mut self) {
        self.span.record("outcome", self.outcome);
    }
}
