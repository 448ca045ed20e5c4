//! A restored backup repeats sequence numbers that a cache may already hold.

use scoped_recall::*;

use crate::support::*;

#[tokio::test]
async fn sqlite_serves_nothing_that_a_restore_undid() -> Outcome {
    let db = Database::sqlite();
    let operator =
        async |sql: String| Ok(rusqlite::Connection::open(db.path())?.execute_batch(&sql)?);
    restore_under_a_warm_cache(&db, operator, "INSERT INTO #").await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_serves_nothing_that_a_restore_undid() -> Outcome {
    let db = Database::postgres().await;
    let operator = async |sql| {
        psql(db.url(), &format!("SET search_path = scoped_recall; {sql}")).await.map(drop)
    };
    restore_under_a_warm_cache(&db, operator, "INSERT INTO # OVERRIDING SYSTEM VALUE").await
}

async fn restore_under_a_warm_cache(
    db: &Database,
    operator: impl AsyncFn(String) -> Outcome,
    insert: &str,
) -> Outcome {
    let for_each_table = |sql: &str| {
        operator(
            ["heads", "lineage", "memories", "episodes", "origins", "log"]
                .map(|table| sql.replace('#', table))
                .concat(),
        )
    };
    let restore = format!("DELETE FROM #; {insert} SELECT * FROM saved_#;");
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember(Record::new("note before").id("note")).await?;
    for_each_table("CREATE TABLE saved_# AS SELECT * FROM #;").await?;

    // The cached sequence number is then ahead of the head, equal to it, and in the log.
    for writes_since_restore in 0..3 {
        here.remember(Record::new("note undone").id("note")).await?;
        assert_eq!(recalled(&here, "note").await?, ["note undone"]);
        for_each_table(&restore).await?;
        for write in 0..writes_since_restore {
            here.remember(format!("other {write}")).await?;
        }
        assert_eq!(recalled(&here, "note").await?, ["note before"]);
        for_each_table(&restore).await?;
    }
    Ok(())
}
