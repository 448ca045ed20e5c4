//! The file: creating it and connecting to it.

use std::fs::OpenOptions;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::error::{Failure, Result, place};
use super::{format, wait};
use crate::store::StoreError;
use crate::store::columns::LATEST_FORMAT;

/// The size at which the write-ahead log is moved into the file. Writers wait meanwhile.
const CHECKPOINT_BYTES: u32 = 32 << 20;

/// Opens, creates or upgrades the store. Returns its absolute path and the connection for writing.
pub(super) fn open(path: &Path, timeout: Duration) -> Result<(PathBuf, Connection)> {
    refuse_special_name(path)?;
    // Being absolute, the path outlives a change of directory.
    let path =
        create(path).and_then(|()| path::absolute(path)).map_err(|e| cannot_open(path, e))?;
    let db = connect(&path)?;
    let found = wait::retry(timeout, || format::inspect(&db, &path));
    let found = found.inspect_err(|_| keep_wal(&db, &path))?;
    #[cfg(unix)]
    if found.is_none() {
        restrict_to_owner(&path).map_err(|error| cannot_open(&path, error))?;
    }
    wait::retry(timeout, || configure_writer(&db, &path))?;
    if found != Some(LATEST_FORMAT) {
        wait::retry(timeout, || Ok(db.execute_batch("BEGIN IMMEDIATE")?))?;
        format::migrate(&db, &path)?;
        db.execute_batch("COMMIT")?;
    }
    Ok((path, db))
}

/// A further connection to a file that [`open`] has accepted.
pub(super) fn open_reader(path: &Path) -> Result<Connection> {
    let db = connect(path)?;
    // Whichever connection closes last moves the write-ahead log into the file.
    make_durable(&db)?;
    Ok(db)
}

/// Elsewhere these names mean a database in memory or a URI. Here they would become files.
fn refuse_special_name(path: &Path) -> Result<()> {
    let name = path.to_string_lossy();
    if name != ":memory:" && !name.starts_with("file:") && !name.starts_with("sqlite:") {
        return Ok(());
    }
    let problem = format!("{path:?} is not the path of a file");
    let fix = "give a plain path, or use `InMemory::new()` for a store without a file";
    Err(StoreError::Misconfigured { problem, fix, source: None }.into())
}

/// SQLite would create the file readable by all. It gives its other files this one's mode.
fn create(path: &Path) -> io::Result<()> {
    // Closing any descriptor of a file drops all the process's locks on it, so no other thread may
    // connect between the creation and the close.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();

    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// For an empty file that something else made. Once it is a store, its mode is the operator's.
#[cfg(unix)]
fn restrict_to_owner(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o600))
}

/// The connection has no busy handler: it fails at once where it would wait. See [`wait::retry`].
fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags).map_err(|e| cannot_open(path, e))?;
    db.set_prepared_statement_cache_capacity(64);
    // Otherwise SQLite compiles a statement anew whenever a value is bound that might change its plan.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.busy_timeout(Duration::ZERO)?;
    Ok(db)
}

fn make_durable(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?)
}

fn configure_writer(db: &Connection, path: &Path) -> Result<()> {
    make_durable(db)?;
    // A commit logs each page that it changed, whole, and a short message changes about six. So half
    // the usual size is half the work. A file that has tables already keeps its own.
    db.pragma_update(None, "page_size", 2048)?;
    // With a write-ahead log, readers and the writer never wait for each other.
    let mode: String = db.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    if mode != "wal" {
        return Err(cannot_open(path, io::Error::other("it cannot have a write-ahead log here")));
    }
    // A checkpoint copies a page once, however often it was logged. So a longer log is less work.
    let page_size: u32 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
    db.pragma_update(None, "wal_autocheckpoint", CHECKPOINT_BYTES / page_size)?;
    Ok(db.execute_batch(
        "-- Otherwise the log stays as large as the largest import.
         PRAGMA journal_size_limit = 67108864;
         -- A statement journal keeps copies of pages, which must not go to the system's temporary folder.
         PRAGMA temp_store = MEMORY;
         -- Up to 32 MiB. In the default of 2, a large write spills the same pages again and again.
         PRAGMA cache_size = -32768;",
    )?)
}

fn cannot_open(path: &Path, cause: impl std::error::Error + Send + Sync + 'static) -> Failure {
    StoreError::CannotOpen { place: place(path), source: cause.into() }.into()
}

/// Stops a connection to a refused file from moving someone else's log into it as it closes.
fn keep_wal(db: &Connection, path: &Path) {
    let mut wal = path.as_os_str().to_owned();
    wal.push("-wal");
    if Path::new(&wal).metadata().is_ok_and(|wal| wal.len() > 0) {
        // The refusal is the error worth reporting.
        let _ = db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
    }
}
