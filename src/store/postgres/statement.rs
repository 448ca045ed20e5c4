//! A statement that owns its arguments, so that it can outlive its caller.

use sqlx::postgres::{PgArguments, PgRow};
use sqlx::{Arguments, AssertSqlSafe, Encode, Executor, PgConnection, Postgres, Type};

/// Starts each [long](Statement::long) statement, so that another connection can find it running.
pub(super) const LONG: &str = "/* scoped-recall: long */";

/// SQL that is made of this crate's own words and of numbers. Everything else is an argument, and
/// so stays out of the logs of the server and of `sqlx`.
#[derive(Clone)]
pub(super) struct Statement {
    sql: String,
    /// `None` for a script.
    arguments: Option<PgArguments>,
}

impl Statement {
    /// Any number of statements without arguments, which are sent in one round trip.
    pub(super) fn script(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), arguments: None }
    }

    /// Calls a function of the schema that returns one value, in a column of the function's name.
    pub(super) fn call(function: &'static str) -> Self {
        Self::prepared(format!("SELECT scoped_recall.{function}()"))
    }

    /// Calls a function of the schema that returns rows.
    pub(super) fn select(columns: &'static str, function: &'static str) -> Self {
        Self::prepared(format!("SELECT {columns} FROM scoped_recall.{function}()"))
    }

    fn prepared(sql: String) -> Self {
        Self { sql, arguments: Some(PgArguments::default()) }
    }

    /// Makes the call depend on a second function.
    pub(super) fn only_if(mut self, function: &'static str) -> Self {
        self.sql += &format!(" WHERE scoped_recall.{function}()");
        self
    }

    /// Passes one more argument to the function that was named last.
    pub(super) fn arg<'t>(mut self, value: impl Encode<'t, Postgres> + Type<Postgres>) -> Self {
        let arguments = self.arguments.get_or_insert_default();
        arguments.add(value).expect("no argument comes near the protocol's limit of 2 GiB");
        self.sql.pop();
        let separator = if self.sql.ends_with('(') { "" } else { ", " };
        self.sql += &format!("{separator}${})", arguments.len());
        self
    }

    /// Marks a statement whose work grows with the data. It has no deadline while it is running.
    pub(super) fn long(mut self) -> Self {
        self.sql.insert_str(0, LONG);
        self
    }

    pub(super) fn is_long(&self) -> bool {
        self.sql.starts_with(LONG)
    }

    pub(super) fn is_script(&self) -> bool {
        self.arguments.is_none()
    }

    /// With `named`, the connection keeps the statement prepared for its next use.
    pub(super) async fn send(self, to: &mut PgConnection, named: bool) -> sqlx::Result<Vec<PgRow>> {
        let sql = AssertSqlSafe(self.sql);
        match self.arguments {
            Some(arguments) => to.fetch_all(sqlx::query_with(sql, arguments).persistent(named)),
            None => to.fetch_all(sqlx::raw_sql(sql)),
        }
        .await
    }
}
