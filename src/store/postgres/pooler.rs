//! Finding out whether prepared statements are safe to keep.
//!
//! A pooler in transaction mode lends another backend to each transaction. A statement's name may
//! mean another client's statement there, which would then run with this one's arguments.

use super::connection::Database;
use super::decode::last;
use super::error::Result;
use super::statement::Statement;

/// `sqlx` sends its `DateStyle` when it connects. The server records that the value came from the
/// client only if no pooler stands between them, because a pooler's backends are older than its
/// clients.
pub(super) async fn is_absent(db: &Database) -> Result<bool> {
    let ask = "SELECT source = 'client' AS is_direct FROM pg_settings WHERE name = 'DateStyle'";
    last(&db.start(Statement::script(ask), None).await?.1, "is_direct")
}
