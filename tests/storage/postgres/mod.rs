//! What is particular to the server.

mod appends;
mod connecting;
mod deadlines;
mod durability;
mod migration;
mod pooler;
mod purge;
mod relay;
mod round_trips;
mod schema;
mod tenants;

use std::time::Duration;

use scoped_recall::backend::{Address, Lock, Transaction};
use scoped_recall::*;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::support::*;

/// A deadline that a test means to reach.
const SHORT: Duration = Duration::from_secs(1);

/// Ends a test that would otherwise hang. It is below the store's default deadline.
const STUCK: Duration = Duration::from_secs(25);

async fn count(db: &Database, sql: &str) -> Outcome<i64> {
    Ok(sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut psql(db.url(), "").await?).await?)
}

async fn strings(db: &Database, sql: &str) -> Outcome<Vec<String>> {
    Ok(sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut psql(db.url(), "").await?).await?)
}

/// Waits until `sql` returns a row.
async fn until(db: &Database, sql: &str) -> Outcome {
    let mut observer = psql(db.url(), "").await?;
    let wait = async {
        while sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut observer).await?.is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    };
    tokio::time::timeout(STUCK, wait).await.map_err(|_| format!("never true: {sql}"))?
}

/// Waits until at least so many backends wait for a lock.
async fn until_blocked(db: &Database, backends: usize) -> Outcome {
    let blocked = "SELECT FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock'";
    until(db, &format!("{blocked} HAVING count(*) >= {backends}")).await
}

/// Runs PL/pgSQL whenever a memory is inserted or deleted.
async fn on_write(db: &Database, code: &str) -> Outcome<PgConnection> {
    let trigger = format!(
        "CREATE FUNCTION on_write() RETURNS trigger LANGUAGE plpgsql
         AS $$ BEGIN {code}; RETURN NULL; END $$;
         CREATE TRIGGER on_write AFTER INSERT OR DELETE ON scoped_recall.memories
         FOR EACH ROW EXECUTE FUNCTION on_write()"
    );
    psql(db.url(), &trigger).await
}

/// The transaction of another process that has locked these scopes and does nothing more.
async fn hold(store: &Postgres, scopes: &[String], lock: Lock) -> Outcome<Box<dyn Transaction>> {
    let mut transaction = store.begin().await?;
    for scope in scopes {
        transaction.lock(&Address::of(&path(scope)), lock).await?;
    }
    Ok(transaction)
}

/// A new role without privileges, and a URL that acts as it.
async fn new_role(db: &Database) -> Outcome<(String, String)> {
    let role = format!("role_{}", fastrand::u32(..));
    psql(db.url(), &format!("CREATE ROLE {role}")).await?;
    Ok((format!("{}&options[role]={role}", db.url()), role))
}

fn port(url: &str) -> u16 {
    url.parse::<PgConnectOptions>().unwrap().get_port()
}

fn at_port(url: &str, other: impl std::fmt::Display) -> String {
    url.replace(&format!(":{}/", port(url)), &format!(":{other}/"))
}

#[track_caller]
fn assert_names(error: impl Into<MemoryError>, words: &str) {
    let error = error.into();
    assert!(matches!(error, MemoryError::Store(StoreError::Misconfigured { .. })), "{error:?}");
    assert!(error.to_string().contains(words), "{error}");
}
