//! Rewriting the tables without their deleted rows.
//!
//! `CLUSTER` rewrites a table as `VACUUM FULL` does. Unlike that, it can run in a transaction, which
//! keeps its settings from outlasting it, and it fails on a table that the role does not own. Both
//! keep each deleted row that some snapshot may still see, so a purge first waits for those to end.

use std::time::Duration;

use sqlx::postgres::PgRow;

use super::database::Database;
use super::decode;
use super::error::{Result, needs_privilege};
use super::statement::Statement;
use crate::store::StoreError;

const TABLES: [&str; 6] = ["memories", "episodes", "heads", "lineage", "origins", "log"];

/// Readers queue behind a rewrite that waits for its lock, so it gives up soon.
const LONGEST_LOCK_WAIT_MS: i32 = 2000;

/// How often to look whether older transactions have ended.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(50);

pub(super) async fn purge(db: &Database) -> Result<()> {
    let purge = async {
        let empty_log =
            "DELETE FROM scoped_recall.log; SELECT pg_current_xact_id()::xid::text::bigint AS xid";
        let xid = decode::last(&run_in_transaction(db, empty_log).await?, "xid")?;
        wait_for_older_snapshots(db, xid).await?;
        for table in TABLES {
            run_in_transaction(db, &format!("CLUSTER scoped_recall.{table} USING {table}_pkey"))
                .await?;
        }
        Ok(())
    };
    purge.await.map_err(needs_privilege(
        "only the owner of the store's tables can purge them",
        "connect as that role",
    ))
}

async fn run_in_transaction(db: &Database, script: &str) -> Result<Vec<PgRow>> {
    let lock_wait = db.timeout_ms().min(LONGEST_LOCK_WAIT_MS);
    let settings = format!("SET LOCAL lock_timeout = {lock_wait}; SET LOCAL statement_timeout = 0");
    let (mut connection, _) = db.begin_write(&settings, None).await?;
    let rows = connection.run(Statement::script(script).long()).await?;
    connection.commit().await?;
    Ok(rows)
}

/// Waits until nothing can see the database as it was before the transaction `xid`.
async fn wait_for_older_snapshots(db: &Database, xid: i64) -> Result<()> {
    // A transaction that writes holds back every new snapshot, whichever database it is in. The
    // snapshot of a plain VACUUM holds back nothing.
    let older = format!(
        "SELECT FROM (
             SELECT backend_xid FROM pg_stat_activity
             UNION ALL SELECT backend_xmin FROM pg_stat_activity
                 WHERE (datname IS NULL OR datname = current_database())
                 AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
             UNION ALL SELECT xmin FROM pg_replication_slots
             UNION ALL SELECT transaction FROM pg_prepared_xacts
         ) horizons (xid)
         WHERE age(xid) >= age('{xid}'::xid)
             - coalesce(current_setting('vacuum_defer_cleanup_age', true)::int, 0)"
    );
    for _ in 0..TRIES {
        if db.start(Statement::script(&older), None).await?.1.is_empty() {
            return Ok(());
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(StoreError::Busy)
}
