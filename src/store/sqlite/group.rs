//! Group commit: writes that wait together share one wait for the disk.
//!
//! Each write arrives whole, so the thread never waits for a caller. If any of them fails, the group
//! is rolled back and each runs again alone. Thus every caller gets the outcome that it would have
//! had by itself. A savepoint for each would copy every page that it changes, and would still not
//! survive a full disk.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::error::Result;
use super::reply::Reply;
use super::{read, write};
use crate::store::StoreError;
use crate::store::backend::{Address, Revision, Update};

/// A change to one scope, which is made only if the scope is still as its writer read it.
pub(super) struct Write {
    pub(super) scope: Address,
    /// `None` if the scope had no rows.
    pub(super) expected: Option<Revision>,
    pub(super) change: Change,
}

pub(super) enum Change {
    /// Only the check is made.
    None,
    Apply(Box<Update>),
    Clear,
}

/// A write whose caller waits for it to be committed.
pub(super) struct Commit {
    pub(super) write: Write,
    pub(super) reply: Reply<()>,
}

/// Commits `group`, and tells each caller the outcome. The transaction has begun.
pub(super) fn commit(db: &Connection, mut group: Vec<Commit>, timeout: Duration) {
    group.retain_mut(|commit| commit.reply.start());
    let outcomes = group.iter().map(|commit| attempt(db, &commit.write));
    if let Ok(outcomes) = write::commit_if_ok(db, outcomes.collect::<Result<Vec<_>>>()) {
        for (commit, outcome) in group.into_iter().zip(outcomes) {
            commit.reply.finish(outcome);
        }
        return;
    }
    let failed_at = Instant::now();
    for commit in group {
        let outcome = commit_alone(db, &commit, || failed_at.elapsed() < timeout);
        commit.reply.finish(outcome);
    }
}

fn commit_alone(db: &Connection, commit: &Commit, has_time: impl Fn() -> bool) -> Result<()> {
    write::begin_while(db, || commit.reply.is_awaited() && has_time())?;
    // The lock was free for a moment. A caller who has left may have erased the scope since.
    let outcome = if commit.reply.is_awaited() { attempt(db, &commit.write) } else { Ok(Ok(())) };
    write::commit_if_ok(db, outcome)?
}

/// The inner error is a conflict, which has changed nothing. After the outer one, roll back.
fn attempt(db: &Connection, Write { scope, expected, change }: &Write) -> Result<Result<()>> {
    let (number, head) = read::head(db, scope.key())?.unzip();
    if head.map(|head| head.revision) != *expected {
        return Ok(Err(StoreError::Conflict.into()));
    }
    match change {
        Change::None => Ok(Ok(())),
        Change::Apply(update) => write::apply(db, number, update).map(Ok),
        Change::Clear => write::clear(db, scope).map(Ok),
    }
}
