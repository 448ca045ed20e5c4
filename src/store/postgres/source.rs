//! Where connections come from: a URL, or the application's `sqlx` pool.
//!
//! A store that is given a URL does not make a `sqlx` pool of its own. Such a pool pings every
//! connection that returns to it, which doubles the round trips of a recall. That ping has no
//! deadline either, so a server that goes silent would keep the pool's slots for good.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection, PgPool, Postgres};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::error::{Result, classify_connecting};
use super::task::{run_to_completion, wait_for};
use crate::store::StoreError;

/// Firewalls forget idle connections without a word, and a query on one would hang.
const LONGEST_IDLE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(super) enum Source {
    Own(Arc<OwnPool>),
    Application(PgPool),
}

pub(super) struct OwnPool {
    options: Arc<PgConnectOptions>,
    size: u32,
    slots: Arc<Semaphore>,
    /// The most recently used comes last.
    idle: Mutex<Vec<(Instant, PgConnection)>>,
}

/// A connection and its slot in the pool. It is closed unless it is [returned](Self::give_back).
pub(super) enum Lease {
    Own { connection: PgConnection, pool: Arc<OwnPool>, _slot: OwnedSemaphorePermit },
    Application(Borrowed),
}

pub(super) struct Borrowed(Option<PoolConnection<Postgres>>);

impl Source {
    pub(super) fn own(options: PgConnectOptions, size: u32) -> Self {
        let slots = Arc::new(Semaphore::new(size as usize));
        Self::Own(Arc::new(OwnPool {
            options: options.into(),
            size,
            slots,
            idle: Mutex::default(),
        }))
    }

    pub(super) fn size(&self) -> u32 {
        match self {
            Self::Own(pool) => pool.size,
            Self::Application(pool) => pool.options().get_max_connections(),
        }
    }

    pub(super) fn options(&self) -> Arc<PgConnectOptions> {
        match self {
            Self::Own(pool) => pool.options.clone(),
            Self::Application(pool) => pool.connect_options(),
        }
    }

    pub(super) async fn lease(&self, deadline: Duration) -> Result<Lease> {
        match self {
            Self::Own(pool) => pool.lease(deadline).await,
            Self::Application(pool) => match wait_for(deadline, pool.acquire()).await? {
                Ok(connection) => Ok(Lease::Application(Borrowed(Some(connection)))),
                Err(error) => Err(classify_connecting(error, &self.options())),
            },
        }
    }

    /// After one connection was lost, the idle ones are probably lost too.
    pub(super) fn close_idle(&self) {
        if let Self::Own(pool) = self {
            pool.idle().clear();
        }
    }

    /// How many connections may be lost too, and are out of reach of [`close_idle`](Self::close_idle).
    pub(super) fn unchecked_connections(&self) -> u32 {
        match self {
            Self::Own(_) => 0,
            Self::Application(pool) => pool.size(),
        }
    }
}

impl OwnPool {
    async fn lease(self: &Arc<Self>, deadline: Duration) -> Result<Lease> {
        let slot = wait_for(deadline, self.slots.clone().acquire_owned()).await?;
        let slot = slot.map_err(StoreError::failed)?;
        let pool = self.clone();
        if let Some(connection) = self.reuse() {
            return Ok(Lease::Own { connection, pool, _slot: slot });
        }
        // Callers that give up sooner than it takes to connect must still fill the pool.
        let connect = async move {
            let connected = timeout(deadline, pool.options.connect()).await;
            let connected = connected.map_err(|late| StoreError::Unreachable(late.into()))?;
            let connection =
                connected.map_err(|error| classify_connecting(error, &pool.options))?;
            Ok(Lease::Own { connection, pool, _slot: slot })
        };
        run_to_completion(connect, |unclaimed| unclaimed.into_iter().for_each(Lease::give_back))
            .await
    }

    fn reuse(&self) -> Option<PgConnection> {
        let (now, mut idle) = (Instant::now(), self.idle());
        idle.retain(|(since, _)| now.duration_since(*since) < LONGEST_IDLE);
        idle.pop().map(|(_, connection)| connection)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Instant, PgConnection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease {
    pub(super) fn connection(&mut self) -> &mut PgConnection {
        match self {
            Self::Own { connection, .. } => connection,
            Self::Application(Borrowed(held)) => {
                held.as_mut().expect("it is taken only at the end")
            }
        }
    }

    /// For a connection on which the server is idle and in no transaction.
    pub(super) fn give_back(self) {
        match self {
            Self::Own { connection, pool, _slot } => pool.idle().push((Instant::now(), connection)),
            Self::Application(mut borrowed) => drop(borrowed.0.take()),
        }
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        drop(self.0.take().map(PoolConnection::detach));
    }
}
