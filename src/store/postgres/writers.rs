//! Admission control for writes, so that they starve neither recalls nor each other.
//!
//! A write queues in this process, without a connection, for three things in turn: its scope, one
//! of its tenant's permits, and one of the permits of all writers. A tenant is a root scope.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::store::backend::{Address, Lock};
use crate::store::keyed_semaphore::{KeyedSemaphore, acquire};

pub(super) struct Writers {
    scopes: KeyedSemaphore,
    tenants: KeyedSemaphore,
    all: Arc<Semaphore>,
    lock_waiters: Arc<Semaphore>,
}

/// A write's place within its scope and its tenant.
#[derive(Clone, Default)]
pub(super) struct TenantPermit {
    _held: Arc<[OwnedSemaphorePermit]>,
}

/// The right to use a connection for a write.
pub(super) struct WritePermit {
    _tenant: TenantPermit,
    _writer: OwnedSemaphorePermit,
}

impl Writers {
    /// A quarter of the connections are left to reads. One tenant gets half of the rest, and so do
    /// all the writes that wait for a lock.
    pub(super) fn new(connections: u32) -> Self {
        let all = connections.saturating_sub((connections / 4).max(1)).max(1);
        let half = (all / 2).max(1);
        Self {
            scopes: KeyedSemaphore::new(1),
            tenants: KeyedSemaphore::new(half),
            all: Arc::new(Semaphore::new(all as usize)),
            lock_waiters: Arc::new(Semaphore::new(half as usize)),
        }
    }

    pub(super) async fn enter_tenant(&self, scope: &Address, lock: Lock) -> TenantPermit {
        let (tenants, root) = (&self.tenants, scope.lineage()[0]);
        let held: Arc<[_]> = match lock {
            // With all the permits, an erase also comes after each write whose caller gave up.
            Lock::Root => [tenants.acquire(root, tenants.permits).await].into(),
            Lock::Scope | Lock::Optimistic => {
                [self.scopes.acquire(scope.key(), 1).await, tenants.acquire(root, 1).await].into()
            }
        };
        TenantPermit { _held: held }
    }

    pub(super) async fn admit(&self, tenant: TenantPermit) -> WritePermit {
        WritePermit { _tenant: tenant, _writer: acquire(self.all.clone(), 1).await }
    }

    /// The right to keep a connection waiting for a lock, unless too many others have it.
    pub(super) fn try_wait_for_lock(&self) -> Option<OwnedSemaphorePermit> {
        self.lock_waiters.clone().try_acquire_owned().ok()
    }
}
