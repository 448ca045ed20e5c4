//! Behind `PgBouncer` in transaction mode, which lends another backend to each transaction.

use futures_util::future::try_join_all;
use sqlx::postgres::PgPoolOptions;

use super::*;

fn pooled(db: &Database) -> String {
    at_port(db.url(), server("POOLER"))
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn statements_keep_their_own_arguments() -> Outcome {
    let db = Database::postgres().await;
    let options = pooled(&db).parse::<PgConnectOptions>()?.extra_float_digits(None);
    let pool = PgPoolOptions::new().connect_with(options).await?;
    let stores = [Postgres::connect(&pooled(&db)).await?, Postgres::from_pool(pool).await?];
    let memories = stores.map(Memory::<V0>::new);

    let tenants = (0..12).map(async |tenant| {
        let scope = path(&format!("t{tenant}"));
        for round in 0..6 {
            let [writer, reader] = [round, round + 1].map(|n| &memories[n % 2]);
            let note = format!("note {round} of {tenant}");
            writer.at(&scope).remember(Record::new(&note).id("note")).await?;
            assert_eq!(recalled(&reader.at(&scope), "note").await?, [&*note]);
            assert_eq!(listed(&reader.at(&scope)).await?, [note]);
            if (tenant + round) % 3 == 0 {
                assert_eq!(reader.erase(&scope).await?, 1);
            }
        }
        Outcome::Ok(())
    });
    try_join_all(tenants).await.map(drop)
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn no_backend_is_left_with_a_setting_a_statement_or_a_lock() -> Outcome {
    let db = Database::postgres().await;
    let memory = Memory::<V0>::new(Postgres::connect(&pooled(&db)).await?);
    let here = memory.at(&scope!("acme"));
    here.remember("a note").await?;
    here.recall("note").await?;
    memory.erase(here.scope()).await?;
    memory.purge().await?;

    // PgBouncer itself sets the time zone and the encoding.
    let left = "BEGIN;
        SELECT name FROM pg_settings WHERE source = 'session' AND name ~ '^[a-z_]+$'
            AND name !~ '^(client_encoding|transaction_)'
        UNION ALL SELECT name FROM pg_prepared_statements
        UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'";
    let options = pooled(&db).parse::<PgConnectOptions>()?.extra_float_digits(None);
    // An open transaction keeps its backend, so these clients meet all four.
    let mut clients = Vec::new();
    for _ in 0..4 {
        let client = clients.push_mut(sqlx::ConnectOptions::connect(&options).await?);
        let left = sqlx::raw_sql(left).fetch_all(client).await?;
        assert!(left.is_empty(), "{left:?}");
    }
    Ok(())
}
