//! A transaction, and the advisory locks that order it against others.

use async_lock::SemaphoreGuardArc;
use sqlx::query;

use super::connections::{Connections, Lease};
use super::error::Result;
use super::read::{self, MEMORY_COLUMNS, column};
use super::write;
use crate::store::RecordId;
use crate::store::backend::{Address, Head, Key, Lock, Row, StoreFuture, Transaction, Update};

/// Each statement must see what committed before its lock was granted, whatever the database's
/// default isolation, and a commit must reach the disk, whatever its default durability. Index plans
/// are forced because a plan made for an empty table would outlast a whole import.
pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '30s'; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
    SET LOCAL plan_cache_mode = force_generic_plan;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

/// Keeps this store's advisory locks apart from the application's. Scopes use the next class.
pub(super) const LOCK_CLASS: i32 = i32::from_be_bytes(*b"ScRe");

/// The server's lock table is small, and an import may meet any number of roots. So they share
/// 1,024 locks, by the leading bits of their keys, which keeps the order of the keys.
const ROOT_LOCK_BITS: u32 = 10;

pub(super) struct Writer {
    db: Lease,
    _permit: SemaphoreGuardArc,
}

impl Writer {
    pub(super) async fn begin(connections: &Connections) -> Result<Self> {
        let permit = connections.writer_permit().await?;
        Ok(Self { db: connections.start(BEGIN).await?, _permit: permit })
    }
}

fn leading_bits(key: Key) -> u32 {
    let [a, b, c, d, ..] = *key.as_bytes();
    u32::from_be_bytes([a, b, c, d])
}

impl Transaction for Writer {
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()> {
        let root = (leading_bits(scope.lineage()[0]) >> (32 - ROOT_LOCK_BITS)).cast_signed();
        let statement = match lock {
            Lock::Root => query("SELECT pg_advisory_xact_lock($1, $2)").bind(LOCK_CLASS).bind(root),
            // The root always comes first, so two writers cannot deadlock.
            Lock::Scope | Lock::Optimistic => query(
                "WITH root AS MATERIALIZED (SELECT pg_advisory_xact_lock_shared($1, $2))
                 SELECT pg_advisory_xact_lock($1 + 1, $3) FROM root",
            )
            .bind(LOCK_CLASS)
            .bind(root)
            .bind(leading_bits(scope.key()).cast_signed()),
        };
        Box::pin(async { self.db.fetch(statement).await.map(drop) })
    }

    fn read<'a>(
        &'a mut self,
        scope: &'a Address,
        ids: &'a [RecordId],
    ) -> StoreFuture<'a, Option<(Head, Vec<Row>)>> {
        let sql = "SELECT m.*, s.sequence, s.token, s.rows
                   FROM scoped_recall.scopes s LEFT JOIN LATERAL scoped_recall.named(s.scope, $2) m ON true
                   WHERE s.key = $1";
        Box::pin(async move {
            let found = self
                .db
                .fetch(query(sql).bind(scope.key().as_bytes()).bind(read::id_bytes(ids)))
                .await?;
            let Some(first) = found.first() else {
                return Ok(None);
            };
            let head = Head {
                bytes: 0,
                unembedded: 0,
                revision: read::revision(first, MEMORY_COLUMNS)?,
                rows: column::<i64>(first, MEMORY_COLUMNS + 2)?.cast_unsigned(),
            };
            let rows = match column::<Option<i64>>(first, 0)? {
                Some(_) => found.iter().map(read::decode).collect::<Result<_>>()?,
                None => Vec::new(),
            };
            Ok(Some((head, rows)))
        })
    }

    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        let sql = "SELECT (SELECT path FROM scoped_recall.scopes s WHERE s.scope = o.scope), id
                   FROM scoped_recall.origins o WHERE key = $1";
        Box::pin(async move {
            self.db.fetch(query(sql).bind(key.as_bytes())).await?.iter().map(read::place).collect()
        })
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        Box::pin(async move { write::apply(&mut self.db, &update).await })
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        Box::pin(write::clear(&mut self.db, scope.key()))
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        Box::pin(write::erase(&mut self.db, scope.key()))
    }

    fn commit(mut self: Box<Self>) -> StoreFuture<'static, ()> {
        Box::pin(async move {
            self.db.script("COMMIT").await?;
            self.db.release();
            Ok(())
        })
    }
}
