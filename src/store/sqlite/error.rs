//! SQLite's errors as a [`StoreError`]. A `From` impl would make `rusqlite` part of the public API.

use std::path::Path;

use rusqlite::{Error, ErrorCode};

use crate::store::StoreError;
use crate::store::backend::StoreFuture;

pub(super) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(super) struct Failure(StoreError);

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self(error)
    }
}

impl From<Failure> for StoreError {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use ErrorCode::{DatabaseBusy, DatabaseCorrupt, DatabaseLocked, DiskFull};
        use ErrorCode::{FileLockingProtocolFailed, NotADatabase};

        Self(match (error.sqlite_error_code(), &error) {
            (Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed), _) => {
                StoreError::Busy
            }
            (Some(DiskFull), _) => StoreError::Full(error.into()),
            (Some(DatabaseCorrupt | NotADatabase), _)
            | (_, Error::FromSqlConversionFailure(..) | Error::InvalidColumnType(..)) => {
                StoreError::damaged(error)
            }
            _ => StoreError::failed(error),
        })
    }
}

impl From<rusqlite::types::FromSqlError> for Failure {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self(StoreError::damaged(error))
    }
}

impl Failure {
    pub(super) fn is_busy(&self) -> bool {
        matches!(self.0, StoreError::Busy)
    }
}

/// Turns this module's future into the port's.
pub(super) fn boxed<'a, T>(
    work: impl Future<Output = Result<T>> + Send + 'a,
) -> StoreFuture<'a, T> {
    Box::pin(async { Ok(work.await?) })
}

/// How an error names the file.
pub(super) fn place(path: &Path) -> String {
    format!("the file {path:?}")
}
