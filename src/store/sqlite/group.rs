//! Group commit: writes that wait together share one wait for the disk.
//!
//! Each write arrives whole, so the thread never waits for a caller. If any of them fails, the group
//! is rolled back and each runs again alone. Thus every caller gets the outcome that it would have
//! had by itself. A savepoint for each would copy every page that it changes, and would still not
//! survive a full disk.

use std::slice;
use std::time::Duration;

use rusqlite::Connection;

use super::error::Result;
use super::reply::Reply;
use super::{read, wait, write};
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
    match run(db, &group) {
        Ok(outcomes) => {
            group.into_iter().zip(outcomes).for_each(|(commit, it)| commit.reply.finish(it));
        }
        Err(_) => {
            for commit in group {
                let begun = wait::retry(timeout, || write::begin(db));
                let outcomes = begun.and_then(|()| run(db, slice::from_ref(&commit)));
                commit.reply.finish(outcomes.and_then(|mut only| only.remove(0)));
            }
        }
    }
}

/// Makes the writes and ends the transaction. An inner error is a conflict, which changed nothing.
fn run(db: &Connection, group: &[Commit]) -> Result<Vec<Result<()>>> {
    write::commit_if_ok(db, group.iter().map(|commit| attempt(db, &commit.write)).collect())
}

fn attempt(db: &Connection, Write { scope, expected, change }: &Write) -> Result<Result<()>> {
    let (number, head) = read::head(db, scope.key())?.unzip();
    if head.map(|head| head.revision) != *expected {
        return Ok(Err(StoreError::Conflict.into()));
    }
    match change {
        Change::Apply(update) => write::apply(db, number, update).map(Ok),
        Change::Clear => write::clear(db, scope).map(Ok),
    }
}
