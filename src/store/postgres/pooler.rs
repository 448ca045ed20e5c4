//! Finding out whether prepared statements are safe to keep.
//!
//! A pooler in transaction mode lends another backend to each transaction. A statement's name may
//! mean another client's statement there, which would then run with this one's arguments.

use super::database::Database;
use super::decode::last;
use super::error::Result;
use super::statement::Statement;

/// `sqlx` sends a `DateStyle` when it connects. A pooler opens its backends without one, so the
/// server knows that the value came from the client only if nothing stands between them.
const IS_DIRECT: &str = "SELECT source = 'client' AS yes FROM pg_settings WHERE name = 'DateStyle'";

/// `sqlx` keeps none if its statement cache was turned off, as is usual behind a pooler.
const KEPT_ONE: &str = "SELECT EXISTS (TABLE pg_prepared_statements) AS yes";

pub(super) async fn keeps_statements(db: &Database) -> Result<bool> {
    if !last::<bool>(&db.start(Statement::script(IS_DIRECT), None).await?.1, "yes")? {
        return Ok(false);
    }
    let keeping = Database { keeps_statements: true, ..db.clone() };
    let (mut connection, _) = keeping.begin("", None).await?;
    connection.run(Statement::call("enter").arg(db.timeout_ms())).await?;
    let kept = connection.run(Statement::script(KEPT_ONE)).await?;
    connection.commit().await?;
    last(&kept, "yes")
}
