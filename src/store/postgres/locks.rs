//! The advisory locks that order the writers of all processes.
//!
//! This is multiple granularity locking on three levels: a stripe, a root and a scope. A writer
//! takes the levels above its own as shared locks, from the top, and its own as an exclusive one.
//!
//! The server's lock table is small, and an import may meet any number of roots. So the roots are
//! spread over 1,024 stripes, and a transaction that has locked many roots goes on with stripes.

use crate::store::backend::{Address, Key, Lock};

/// Keeps the few fixed locks apart from the application's. The others are 64 bits of a digest.
pub(super) const LOCK_CLASS: i32 = i32::from_be_bytes(*b"ScRe");

const STRIPE_BITS: u32 = 10;

/// The server sizes its lock table for 64 locks a transaction by default, and a root takes two.
const LOCKS_BEFORE_ESCALATION: usize = 32;

pub(super) struct AdvisoryLocks {
    pub(super) shared: Vec<i64>,
    pub(super) exclusive: i64,
}

impl AdvisoryLocks {
    /// `earlier` is how often the transaction has locked something before.
    pub(super) fn new(scope: &Address, lock: Lock, earlier: usize) -> Self {
        let root = word(scope.lineage()[0], 0);
        let stripe = (root.cast_unsigned() >> (64 - STRIPE_BITS)).cast_signed();
        let stripe = (i64::from(LOCK_CLASS) << 32) | stripe;
        let (shared, exclusive) = match lock {
            // Another word of the key, so that a root's lock differs from that of its own scope.
            Lock::Scope | Lock::Optimistic => (vec![stripe, root], word(scope.key(), 1)),
            Lock::Root if earlier < LOCKS_BEFORE_ESCALATION => (vec![stripe], root),
            Lock::Root => (Vec::new(), stripe),
        };
        Self { shared, exclusive }
    }

    /// SQL that answers whether it got the locks, in the column `granted`.
    pub(super) fn request(&self, wait_ms: i32) -> String {
        let Self { shared, exclusive } = self;
        format!(
            "SELECT scoped_recall.wait_for_lock(ARRAY{shared:?}::bigint[], '{exclusive}', {wait_ms})
             AS granted"
        )
    }
}

fn word(key: Key, index: usize) -> i64 {
    i64::from_be_bytes(key.as_bytes().as_chunks().0[index])
}
