//! Recognising the schema, and creating or migrating it once however many processes start together.

use super::connection::Connection;
use super::database::Database;
use super::decode::last;
use super::error::{Result, needs_privilege, place};
use super::locks::LOCK_CLASS;
use super::statement::Statement;
use crate::store::StoreError;
use crate::store::columns::{LATEST_FORMAT, upgrades};

const OLDEST_SERVER: i32 = 13;

const TABLES: &str = include_str!("sql/tables.sql");

/// The migration to each format, from format 2 on. Each also drops what [`FUNCTIONS`] once made.
const MIGRATIONS: [&str; LATEST_FORMAT as usize - 1] = [include_str!("sql/upgrade-to-2.sql")];

/// Everything that holds no data. It is made afresh after the last migration.
const FUNCTIONS: &str = concat!(
    include_str!("sql/read.sql"),
    include_str!("sql/write.sql"),
    include_str!("sql/view.sql")
);

/// The tables and functions that the store cannot work without.
const REQUIRED: &str = "heads lineage memories episodes origins log enter size named sync changed \
    scan selected latest_episodes heads_within copies expired enter_to_write try_lock \
    wait_for_lock claim apply erase rename";

const OBJECTS: &str = "
    WITH ours AS (SELECT oid FROM pg_namespace WHERE nspname = 'scoped_recall')
    SELECT EXISTS (TABLE ours) AS has_schema, ARRAY(
        SELECT relname::text FROM pg_class WHERE relnamespace = (TABLE ours) UNION ALL
        SELECT proname::text FROM pg_proc WHERE pronamespace = (TABLE ours)
    ) AS objects";

/// Brings the schema to the latest format, in one transaction.
pub(super) async fn prepare(db: &Database) -> Result<()> {
    let (place, timeout) = (place(&db.source.options()), db.timeout_ms());
    let settings = format!(
        "SET LOCAL lock_timeout = {timeout};
         SET LOCAL idle_in_transaction_session_timeout = {timeout};
         SET LOCAL statement_timeout = 0;
         SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout';
         SELECT pg_is_in_recovery() AS is_replica,
                current_setting('server_version_num')::int / 10000 AS version"
    );
    let (mut connection, server) = db.begin(&settings, None).await?;
    if last(&server, "is_replica")? {
        let source = "it is a read replica, where a recall could miss a write or an erase".into();
        return Err(StoreError::CannotOpen { place, source });
    }
    let version: i32 = last(&server, "version")?;
    if version < OLDEST_SERVER {
        let problem = format!("PostgreSQL {version} is older than {OLDEST_SERVER}");
        return Err(StoreError::Misconfigured { problem, fix: "upgrade the server", source: None });
    }

    let inspect = format!("SELECT pg_advisory_xact_lock({LOCK_CLASS}, -1); {OBJECTS}");
    let found = connection.run(Statement::script(inspect)).await?;
    let objects: Vec<String> = last(&found, "objects")?;
    if objects.is_empty() {
        create(&mut connection, last(&found, "has_schema")?).await?;
    } else if objects.iter().any(|object| object == "store_format") {
        bring_up_to_date(&mut connection, &objects).await?;
    } else {
        return Err(StoreError::Foreign { place: format!("the schema scoped_recall of {place}") });
    }
    connection.commit().await
}

async fn create(connection: &mut Connection, has_schema: bool) -> Result<()> {
    // An administrator may have made the schema for a role that could not.
    let schema = if has_schema { "" } else { "CREATE SCHEMA scoped_recall;" };
    let script = format!(
        "{schema} {TABLES} {FUNCTIONS} INSERT INTO scoped_recall.store_format VALUES ({LATEST_FORMAT})"
    );
    connection.run(Statement::script(script)).await.map(drop).map_err(needs_privilege(
        "the role may not create the store's tables",
        "have an administrator run CREATE SCHEMA scoped_recall AUTHORIZATION with its name",
    ))
}

async fn bring_up_to_date(connection: &mut Connection, objects: &[String]) -> Result<()> {
    let format = Statement::script("SELECT version FROM scoped_recall.store_format");
    let pending = upgrades(last(&connection.run(format).await?, "version")?)?;
    if pending.is_empty() {
        return match REQUIRED.split(' ').find(|name| !objects.iter().any(|found| found == name)) {
            Some(name) => Err(StoreError::damaged(format!("scoped_recall.{name} is missing"))),
            None => Ok(()),
        };
    }
    let steps: String = pending.map(|format| MIGRATIONS[format as usize - 2]).collect();
    let script = format!(
        "{steps} {FUNCTIONS} UPDATE scoped_recall.store_format SET version = {LATEST_FORMAT}"
    );
    connection.run(Statement::script(script).long()).await.map(drop).map_err(needs_privilege(
        "the store has an older format, and the role may not alter its tables",
        "open it once as the owner of the tables",
    ))
}
