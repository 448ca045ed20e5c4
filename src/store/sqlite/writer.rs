//! The thread that owns the one writing connection, and the queue in front of it.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rusqlite::Connection;

use super::error::Result;
use super::group::{self, Commit, Write};
use super::reply::{self, Reply, stopped};
use super::write;
use crate::store::StoreError;

/// The most writes in one commit. If one of them fails, each of the others needs a commit of its own.
const LARGEST_GROUP: usize = 256;

/// Work that has the connection to itself.
type Exclusive = Box<dyn FnOnce(&Connection) + Send>;

enum Job {
    Commit(Box<Commit>),
    Exclusive(Exclusive),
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

    /// Commits `write` together with the others that are waiting.
    pub(super) async fn commit(&self, write: Write, timeout: Duration) -> Result<()> {
        self.submit(timeout, |reply| Job::Commit(Box::new(Commit { write, reply }))).await
    }

    /// Runs `work` between two transactions. The deadline is for its turn, and not for the work.
    pub(super) async fn maintain<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.exclusively(|db, mut reply| {
            if reply.start() {
                reply.finish(work(db));
            }
        })
        .await
    }

    /// Gives `job` the connection, and returns when it replies. It may keep the connection for longer.
    pub(super) async fn exclusively<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Connection, Reply<T>) + Send + 'static,
    ) -> Result<T> {
        self.submit(self.timeout, |reply| Job::Exclusive(Box::new(|db| job(db, reply)))).await
    }

    async fn submit<T>(&self, timeout: Duration, job: impl FnOnce(Reply<T>) -> Job) -> Result<T> {
        let (reply, receipt) = reply::channel();
        self.jobs.send(job(reply)).map_err(|_| stopped())?;
        receipt.outcome(timeout).await
    }
}

/// Groups and exclusive jobs take turns, so a queue of the one kind cannot hold up the other. A group
/// is whatever has arrived: the thread never waits for more.
fn serve(db: &Connection, arrivals: &Receiver<Job>, timeout: Duration) {
    let mut queue = Queue::default();
    loop {
        if queue.commits.is_empty() && queue.exclusive.is_empty() {
            let Ok(job) = arrivals.recv() else { return };
            queue.extend([job]);
        }
        queue.extend(arrivals.try_iter());

        if let Some(first) = queue.commits.pop_front() {
            match write::begin_while(db, || first.reply.is_awaited()) {
                Ok(()) => {
                    queue.extend(arrivals.try_iter());
                    let others = queue.commits.drain(..queue.commits.len().min(LARGEST_GROUP - 1));
                    group::commit(db, [first].into_iter().chain(others).collect(), timeout);
                }
                Err(failure) => first.reply.finish(Err(failure)),
            }
        }
        if let Some(job) = queue.exclusive.pop_front() {
            job(db);
        }
    }
}

#[derive(Default)]
struct Queue {
    commits: VecDeque<Commit>,
    exclusive: VecDeque<Exclusive>,
}

impl Extend<Job> for Queue {
    fn extend<I: IntoIterator<Item = Job>>(&mut self, jobs: I) {
        for job in jobs {
            match job {
                Job::Commit(commit) => self.commits.push_back(*commit),
                Job::Exclusive(job) => self.exclusive.push_back(job),
            }
        }
    }
}
