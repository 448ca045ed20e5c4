//! Group commit: transactions that wait together share one wait for the disk.
//!
//! The members of a group have locked different scopes. All get the answer to their first query at
//! once, so that their callers work out the changes in parallel. Then each runs in turn, within a
//! savepoint, and one `COMMIT` ends them all.
//!
//! A member that fails or stalls is rolled back to its savepoint, and runs again alone after the
//! commit. So do all of them if the shared transaction is lost, as when one fills the disk. Thus
//! each caller gets the outcome that it would have had by itself.

use std::time::Duration;

use rusqlite::Connection;

use super::error::Result;
use super::member::{Member, Progress};
use super::wait;
use super::write::execute;
use crate::store::StoreError;

/// How long a group waits for one caller's next step. A healthy executor takes microseconds.
const STALL: Duration = Duration::from_millis(100);
/// However short the timeout, a write may be idle for this long before it is ended.
const MIN_IDLE: Duration = Duration::from_secs(1);

/// Takes the file's write lock, or fails at once.
pub(super) fn begin(db: &Connection) -> Result<()> {
    roll_back(db)?;
    execute(db, "BEGIN IMMEDIATE", [])
}

fn roll_back(db: &Connection) -> Result<()> {
    if db.is_autocommit() { Ok(()) } else { execute(db, "ROLLBACK", []) }
}

/// Runs every member to its end. The caller has called [`begin`].
pub(super) fn run(db: &Connection, mut members: Vec<Member>, timeout: Duration) {
    members.iter_mut().for_each(|member| member.start(db));
    if let [member] = &mut members[..] {
        let outcome = run_alone(db, member, timeout);
        return conclude(db, member, outcome);
    }

    match run_together(db, &mut members) {
        Ok(committed) => committed.into_iter().for_each(|member| member.finish(Ok(()))),
        // Each member now finds out whether the failure is its own. The next `begin` rolls back
        // too, and reports it if that fails.
        Err(_) => drop(roll_back(db)),
    }
    for member in members.iter_mut().filter(|member| member.is_awaited()) {
        let outcome =
            wait::retry(timeout, || begin(db)).and_then(|()| run_alone(db, member, timeout));
        conclude(db, member, outcome);
    }
}

/// Returns the members whose changes it has committed.
fn run_together<'a>(db: &Connection, members: &'a mut [Member]) -> Result<Vec<&'a mut Member>> {
    let mut complete = Vec::new();
    for member in members {
        ensure_open(db)?;
        execute(db, "SAVEPOINT member", [])?;
        match member.run(db, Some(STALL)) {
            Ok(Progress::Complete) => complete.push(member),
            _ => execute(db, "ROLLBACK TO member", [])?,
        }
        execute(db, "RELEASE member", [])?;
    }
    execute(db, "COMMIT", [])?;
    Ok(complete)
}

fn run_alone(db: &Connection, member: &mut Member, timeout: Duration) -> Result<()> {
    ensure_open(db)?;
    // A write to one scope waits for nothing between its steps, so one that stays silent is no
    // longer polled. An import may well be waiting for its input.
    let patience = member.scope.map(|_| timeout.max(MIN_IDLE));
    match member.run(db, patience)? {
        Progress::Complete => execute(db, "COMMIT", []),
        Progress::Ended => Ok(()),
        Progress::Stalled => {
            Err(StoreError::TimedOut("the transaction was left idle".into()).into())
        }
    }
}

/// After some errors SQLite rolls back by itself. Each later statement would then commit alone.
fn ensure_open(db: &Connection) -> Result<()> {
    if db.is_autocommit() {
        return Err(StoreError::failed("SQLite has rolled the transaction back").into());
    }
    Ok(())
}

/// The lock is free by the time that the caller hears the outcome.
fn conclude(db: &Connection, member: &mut Member, outcome: Result<()>) {
    let ended = roll_back(db);
    member.finish(outcome.and(ended));
}
