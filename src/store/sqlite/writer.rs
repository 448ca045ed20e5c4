//! The thread that owns the one writing connection, and the queue in front of it.

use std::collections::{HashSet, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::error::{Failure, Result};
use super::member::Member;
use super::{group, wait};
use crate::store::StoreError;

/// How many waiting transactions are considered for one group.
const LOOKAHEAD: usize = 256;

enum Job {
    Transaction(Member),
    /// Work that cannot be done within a transaction.
    Maintenance(Box<dyn FnOnce(&Connection) + Send>),
}

pub(super) struct Writer {
    /// Declared first, so dropped first: the thread ends when its channel closes.
    jobs: Sender<Job>,
    _thread: Joined,
    timeout: Duration,
}

/// Waits for the thread, so that the file is closed once the store is dropped.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // Waking a task can drop it, and with it the store, on that very thread.
        let other = self.0.take().filter(|handle| handle.thread().id() != thread::current().id());
        if let Some(handle) = other {
            // A panic has been printed already, and callers have had it as an error.
            let _ = handle.join();
        }
    }
}

impl Writer {
    pub(super) fn start(db: Connection, timeout: Duration) -> Result<Self> {
        let (jobs, arrivals) = mpsc::channel();
        let thread = thread::Builder::new().name("sqlite-writer".into());
        let thread = thread.spawn(move || serve(&db, &arrivals, timeout));
        Ok(Self { jobs, _thread: Joined(Some(thread.map_err(StoreError::failed)?)), timeout })
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout
    }

    pub(super) fn enqueue(&self, member: Member) -> Result<()> {
        self.jobs.send(Job::Transaction(member)).map_err(|_| stopped())
    }

    /// Runs `work` between two transactions. The deadline is for its turn, and not for the work.
    pub(super) async fn maintain<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((start, started), (finish, finished)) = (oneshot::channel(), oneshot::channel());
        let job = move |db: &Connection| {
            if start.send(()).is_ok() {
                let _ = finish.send(work(db));
            }
        };
        self.jobs.send(Job::Maintenance(Box::new(job))).map_err(|_| stopped())?;
        wait::within(self.timeout, started).await?.map_err(|_| stopped())?;
        finished.await.map_err(|_| stopped())?
    }
}

pub(super) fn stopped() -> Failure {
    StoreError::failed("the thread that writes to the file has stopped").into()
}

fn serve(db: &Connection, arrivals: &Receiver<Job>, timeout: Duration) {
    let mut queue = VecDeque::new();
    while let Some(job) = queue.pop_front().or_else(|| arrivals.recv().ok()) {
        match job {
            Job::Maintenance(work) => work(db),
            Job::Transaction(mut first) => {
                if lock_for(db, &mut first) {
                    queue.extend(arrivals.try_iter());
                    group::run(db, gather(first, &mut queue), timeout);
                }
            }
        }
    }
}

/// Tries for the file's write lock for as long as the caller, who keeps the deadline, still waits.
fn lock_for(db: &Connection, member: &mut Member) -> bool {
    while member.is_awaited() {
        match group::begin(db) {
            Ok(()) => return true,
            Err(failure) if failure.is_busy() => thread::sleep(wait::PAUSE),
            Err(failure) => member.finish(Err(failure)),
        }
    }
    false
}

/// Takes from the queue what can share a commit with `first`. It never waits for more to arrive.
///
/// Writes to one scope keep their order, and nothing overtakes a job that must run alone.
fn gather(first: Member, queue: &mut VecDeque<Job>) -> Vec<Member> {
    let mut scopes: HashSet<_> = first.scope.into_iter().collect();
    let mut members = vec![first];
    if scopes.is_empty() {
        return members;
    }
    let can_share = |job: &&Job| matches!(job, Job::Transaction(member) if member.scope.is_some());
    let candidates = queue.iter().take(LOOKAHEAD).take_while(can_share).count();
    let mut passed_over = Vec::new();
    for job in queue.drain(..candidates) {
        match job {
            Job::Transaction(member) if member.scope.is_some_and(|scope| scopes.insert(scope)) => {
                members.push(member);
            }
            job => passed_over.push(job),
        }
    }
    passed_over.into_iter().rev().for_each(|job| queue.push_front(job));
    members
}
