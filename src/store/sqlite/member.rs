//! One transaction, as the writing thread sees it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::error::Result;
use super::read;
use crate::store::StoreError;
use crate::store::backend::{Key, Revision};

/// Sends its answer to the caller by itself.
pub(super) type Query = Box<dyn FnOnce(&Connection) -> Result<()> + Send>;
/// It may be undone and made again.
pub(super) type Change = Box<dyn Fn(&Connection) -> Result<()> + Send>;

/// What a transaction asks for next. One that is dropped closes its channel instead.
pub(super) enum Step {
    /// With the scope that it reads, if it reads just one.
    Query(Option<Key>, Query),
    Change(Change),
    Commit,
}

/// How far a transaction got.
pub(super) enum Progress {
    /// It asked to commit.
    Complete,
    /// Its caller is gone, or has been told of an error.
    Ended,
    /// Its caller has not sent the next step in time.
    Stalled,
}

pub(super) struct Member {
    /// The scope that it has locked, if it may share a commit.
    pub(super) scope: Option<Key>,
    steps: Receiver<Step>,
    outcome: Option<oneshot::Sender<Result<()>>>,
    // What it takes to start a member of a group again.
    seen: HashMap<Key, Option<Revision>>,
    changes: Vec<Change>,
    is_complete: bool,
}

impl Member {
    pub(super) fn new(
        scope: Option<Key>,
        steps: Receiver<Step>,
        outcome: oneshot::Sender<Result<()>>,
    ) -> Self {
        let (seen, changes) = Default::default();
        Self { scope, steps, outcome: Some(outcome), seen, changes, is_complete: false }
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| !outcome.is_closed())
    }

    pub(super) fn finish(&mut self, result: Result<()>) {
        if let Some(outcome) = self.outcome.take() {
            // The caller may be gone.
            let _ = outcome.send(result);
        }
    }

    /// Answers the first step, which is always a query, and is sent before the member is queued.
    pub(super) fn start(&mut self, db: &Connection) {
        if let Ok(Step::Query(scope, query)) = self.steps.try_recv() {
            self.answer(db, scope, query);
        }
    }

    /// Checks that what it has read still holds, makes its changes so far, and takes further steps.
    /// It waits for each of those for up to `patience`, or else without a limit.
    ///
    /// Unless the answer is [`Progress::Complete`], the caller undoes all of that. After an error
    /// or a stall it may then call this again.
    pub(super) fn run(&mut self, db: &Connection, patience: Option<Duration>) -> Result<Progress> {
        for (&scope, &seen) in &self.seen {
            if revision(db, scope)? != seen {
                return Err(StoreError::Conflict.into());
            }
        }
        self.changes.iter().try_for_each(|change| change(db))?;

        while !self.is_complete {
            if self.outcome.is_none() {
                return Ok(Progress::Ended);
            }
            let step = match patience {
                Some(patience) => self.steps.recv_timeout(patience),
                None => self.steps.recv().map_err(RecvTimeoutError::from),
            };
            match step {
                Ok(Step::Query(scope, query)) => self.answer(db, scope, query),
                Ok(Step::Change(change)) => {
                    let changed = change(db);
                    // Only a member of a group is started again, and an import may be huge.
                    if self.scope.is_some() {
                        self.changes.push(change);
                    }
                    changed?;
                }
                Ok(Step::Commit) => self.is_complete = true,
                Err(RecvTimeoutError::Timeout) => return Ok(Progress::Stalled),
                Err(RecvTimeoutError::Disconnected) => return Ok(Progress::Ended),
            }
        }
        Ok(Progress::Complete)
    }

    /// A query cannot be repeated, so its failure ends the transaction.
    fn answer(&mut self, db: &Connection, scope: Option<Key>, query: Query) {
        if let Err(failure) = self.note(db, scope).and_then(|()| query(db)) {
            self.finish(Err(failure));
        }
    }

    fn note(&mut self, db: &Connection, scope: Option<Key>) -> Result<()> {
        if let Some(scope) = scope.filter(|_| self.scope.is_some())
            && let Entry::Vacant(unseen) = self.seen.entry(scope)
        {
            unseen.insert(revision(db, scope)?);
        }
        Ok(())
    }
}

fn revision(db: &Connection, scope: Key) -> Result<Option<Revision>> {
    Ok(read::head(db, scope)?.map(|(_, head)| head.revision))
}
