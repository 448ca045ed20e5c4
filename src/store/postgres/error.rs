//! The errors of `sqlx` and of the server, as a [`StoreError`].

use std::io::ErrorKind::{InvalidData, NotFound, PermissionDenied};

use sqlx::Error;
use sqlx::postgres::{PgConnectOptions, PgDatabaseError, PgSeverity};

use super::url::uses_socket;
use crate::store::StoreError;

pub(super) type Result<T> = std::result::Result<T, StoreError>;

const INSUFFICIENT_PRIVILEGE: &str = "42501";
const READ_ONLY: &str = "25006";

/// Not a `From` impl, which would tie every backend's error type to one version of `sqlx`.
pub(super) fn classify(error: Error) -> StoreError {
    match (&error, sql_state(&error)) {
        (Error::Io(_), _)
        // Shutting down, crashed, starting, idle for too long, out of connections, or a standby.
        | (_, "57P01" | "57P02" | "57P03" | "57P05" | "53300" | READ_ONLY) => {
            StoreError::Unreachable(error.into())
        }
        (_, connection_exception) if connection_exception.starts_with("08") => {
            StoreError::Unreachable(error.into())
        }
        // A serialization failure, a deadlock, or a lock that was not granted in time.
        (Error::PoolTimedOut, _) | (_, "40001" | "40P01" | "55P03") => StoreError::Busy,
        // The time limits of a statement, of an idle transaction and of a whole transaction.
        (_, "57014" | "25P03" | "25P04") => StoreError::TimedOut(error.into()),
        (_, "53100") => StoreError::Full(error.into()),
        (_, INSUFFICIENT_PRIVILEGE) => misconfigured(
            "the role lacks a privilege",
            "grant it USAGE on the schema scoped_recall, and SELECT, INSERT, UPDATE and DELETE on \
             all its tables",
            error,
        ),
        // Corrupt data or index, or a missing table, column or function.
        (Error::ColumnDecode { .. }, _) | (_, "XX001" | "XX002" | "42P01" | "42703" | "42883") => {
            StoreError::damaged(error)
        }
        _ => StoreError::failed(error),
    }
}

/// Like [`classify`], for a failure to connect.
pub(super) fn classify_connecting(error: Error, to: &PgConnectOptions) -> StoreError {
    let place = place(to);
    let io_kind = if let Error::Io(cause) = &error { Some(cause.kind()) } else { None };
    let (problem, fix) = match (&error, io_kind, sql_state(&error)) {
        (_, _, "28P01") => (
            format!("the password or user name for {place} is wrong"),
            "correct it, and percent-encode any of @ : / ? # % in a URL",
        ),
        (_, _, "28000") => (
            format!("the role may not log in to {place} from here"),
            "check that it exists and has LOGIN, and that pg_hba.conf admits it",
        ),
        (_, _, "3D000") => (format!("{place} does not exist"), "create it, or correct its name"),
        (_, _, INSUFFICIENT_PRIVILEGE) => {
            (format!("the role may not connect to {place}"), "grant it CONNECT on the database")
        }
        (Error::Tls(_), ..) => (
            format!("no TLS connection could be made to {place}"),
            "enable the feature `postgres-aws-lc-rs` or `postgres-ring`, and TLS on the server; on \
             a network that you trust, add sslmode=disable to the URL",
        ),
        (_, Some(InvalidData), _) => (
            format!("the certificate of {place} was not accepted"),
            "use the host name that is in it, and name its authority with sslrootcert=FILE",
        ),
        // A missing socket is a server that is down. Over TCP, a missing file is a setting.
        (_, Some(NotFound | PermissionDenied), _) if !uses_socket(to) => (
            format!("a certificate or key for {place} cannot be read"),
            "check the files that sslrootcert, sslcert and sslkey name",
        ),
        _ => return classify(error),
    };
    misconfigured(problem, fix, error)
}

/// Words a missing privilege for an action that the usual grants do not cover.
pub(super) fn needs_privilege(
    problem: &'static str,
    fix: &'static str,
) -> impl Fn(StoreError) -> StoreError {
    move |error| match error {
        StoreError::Misconfigured { source, .. } => {
            StoreError::Misconfigured { problem: problem.into(), fix, source }
        }
        other => other,
    }
}

/// Whether the server refused only the statement, and the connection is still worth keeping.
pub(super) fn spares_connection(error: &Error) -> bool {
    from_server(error).is_some_and(|error| {
        // A new connection may reach the primary again.
        error.severity() == PgSeverity::Error && error.code() != READ_ONLY
    })
}

/// The database, for messages.
pub(super) fn place(to: &PgConnectOptions) -> String {
    let database = to.get_database().unwrap_or(to.get_username());
    format!("the database {database:?} at {}:{}", to.get_host(), to.get_port())
}

fn misconfigured(problem: impl Into<String>, fix: &'static str, cause: Error) -> StoreError {
    StoreError::Misconfigured { problem: problem.into(), fix, source: Some(cause.into()) }
}

fn from_server(error: &Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

fn sql_state(error: &Error) -> &str {
    from_server(error).map_or("", PgDatabaseError::code)
}
