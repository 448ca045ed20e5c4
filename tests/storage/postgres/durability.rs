//! Crashes and a full disk.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::try_join_all;

use super::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_crash_under_load_loses_no_acknowledged_write() -> Outcome {
    let db = Database::postgres().await;
    // A server that would acknowledge commits early, if it were allowed to.
    let url = db.url().to_owned() + "&options[synchronous_commit]=off";
    let memory = Memory::<V0>::new(Postgres::connect(&url).await?);
    let pool =
        sqlx::postgres::PgPoolOptions::new().test_before_acquire(false).connect(&url).await?;
    let bystanders = [db.memory().await?, Memory::new(Postgres::from_pool(pool).await?)];
    let stop = Arc::new(AtomicBool::new(false));

    let writers = try_join_all((0..8).map(|task| {
        let (here, stop) = (memory.at(&path(&format!("acme/p{task}"))), stop.clone());
        tokio::spawn(async move {
            let (mut acknowledged, mut failures) = (Vec::new(), 0);
            while !stop.load(Ordering::Relaxed) {
                match here.remember(Record::new("note").episode("e")).await {
                    Ok(id) => acknowledged.push(id),
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::Unavailable, "{error:?}");
                        failures += 1;
                        tokio::time::sleep(Duration::from_millis(10)).await;
                    }
                }
            }
            (here, acknowledged, failures)
        })
    }));
    for _ in 0..2 {
        let written = "SELECT count(*) FROM scoped_recall.memories";
        let wanted = count(&db, written).await? + 50;
        while count(&db, written).await? < wanted {}
        assert!(Command::new(server("RESTART")).status()?.success());
    }
    stop.store(true, Ordering::Relaxed);

    for (here, acknowledged, failures) in writers.await? {
        assert!(failures > 0);
        here.remember("the next write").await?;
        let stored = entries(&here).await?;
        assert!(acknowledged.iter().all(|id| stored.iter().any(|entry| entry.id() == id)));
    }
    for idle in bystanders {
        assert_eq!(recalled(&idle.at(&scope!("acme/p0")), "next").await?, ["the next write"]);
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_full_disk_is_a_typed_error_that_changes_nothing() -> Outcome {
    let db = Database::postgres().await;
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember(Record::new("old").id("note")).await?;
    on_write(&db, "RAISE disk_full").await?;
    let error = here.remember(Record::new("new").id("note")).await.unwrap_err();
    assert!(matches!(error, MemoryError::Store(StoreError::Full(_))), "{error:?}");

    psql(db.url(), "DROP FUNCTION on_write CASCADE").await?;
    here.remember("next").await?;
    assert_eq!(listed(&here).await?, ["old", "next"]);
    Ok(())
}
