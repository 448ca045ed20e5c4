//! Removing erased text from the data files.

use sqlx::Executor;

use super::*;

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_purge_clears_the_data_files_or_says_why_not() -> Outcome {
    let db = Database::postgres().await;
    let on_disk = async || -> Outcome<bool> {
        psql(db.url(), "CHECKPOINT").await?;
        let search =
            "SELECT count(*) FROM pg_database, concat('base/', oid) folder, pg_ls_dir(folder) file
                      WHERE datname = current_database()
                        AND position('DOOMED' IN pg_read_binary_file(folder || '/' || file)) > 0";
        Ok(count(&db, search).await? > 0)
    };
    let memory = db.memory().await?;
    for scope in ["acme/DOOMED/s1", "acme/DOOMED/s2"] {
        let record = |n| {
            Record::new(format!("DOOMED {n}")).id(format!("DOOMED {n}")).metadata("DOOMED".into())
        };
        memory.at(&path(scope)).remember_all((0..50).map(record)).await?;
        memory.at(&path(scope)).remember(record(50)).await?;
        memory.at(&path(scope)).conversation("DOOMED").append([Message::user("DOOMED")]).await?;
        memory.promote(&path(scope), "DOOMED 1", &scope!("acme")).await?;
    }
    psql(db.url(), "ANALYZE").await?;
    let mut reader = psql(db.url(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await?;
    memory.erase(&scope!("acme/DOOMED")).await?;
    assert!(matches!(memory.purge().await, Err(MemoryError::Store(StoreError::Busy))));
    reader.execute("COMMIT").await?;

    memory.at(&scope!("acme")).remember("kept").await?;
    assert!(on_disk().await?);
    memory.purge().await?;
    assert!(!on_disk().await?);
    assert_eq!(listed(&memory.at(&scope!("acme"))).await?, ["kept"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_purge_succeeds_beside_a_plain_vacuum_of_another_table() -> Outcome {
    let db = Database::postgres().await;
    let memory = db.memory().await?;
    memory.at(&scope!("acme")).remember("a note").await?;
    psql(db.url(), "CREATE TABLE other AS SELECT generate_series(1, 100000)").await?;
    let mut slow = psql(db.url(), "SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1").await?;

    let purge = async {
        until(&db, "SELECT FROM pg_stat_progress_vacuum WHERE relid = 'other'::regclass").await?;
        memory.erase(&scope!("acme")).await?;
        Ok(memory.purge().await?)
    };
    tokio::select! {
        purged = purge => purged,
        _ = slow.execute("VACUUM other") => Err("the vacuum ended first".into()),
    }
}
