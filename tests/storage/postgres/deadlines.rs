//! Callers that give up, servers that go silent, and the server's own limits.

use futures_util::future::join_all;
use sqlx::Executor;
use sqlx::postgres::PgPoolOptions;
use tokio::time::timeout;

use super::relay::Relay;
use super::*;

const LOCK_TABLES: &str = "BEGIN; LOCK scoped_recall.memories, scoped_recall.lineage";

/// Waves of callers that each give up soon.
async fn give_up_on(memory: &Memory<V0>) {
    for _ in 0..8 {
        let callers = (0..20).map(async |n| {
            let here = memory.at(&path(&format!("acme/p{n}")));
            let call = async {
                match n % 4 {
                    0 => here.remember("a note").await.map(drop),
                    1 => here.list(Page::default()).await.map(drop),
                    2 => here.forget("note").await.map(drop),
                    _ => memory.erase(here.scope()).await.map(drop),
                }
            };
            let _ = timeout(Duration::from_millis(100), call).await;
        });
        join_all(callers).await;
    }
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn callers_that_give_up_never_open_more_connections_than_the_pool_has() -> Outcome {
    let db = Database::postgres().await;
    let other = Postgres::connect(db.url()).await?;
    for borrows in [false, true] {
        let relay = Relay::to(db.url())?;
        let memory = Memory::<V0>::new(if borrows {
            // The pool itself drops a connection if a caller gives up during its ping.
            let pool = PgPoolOptions::new().max_connections(4).test_before_acquire(false);
            let pool = pool.connect(&relay.url).await?;
            join_all((0..4).map(|_| pool.acquire())).await;
            Postgres::from_pool(pool).await?
        } else {
            Postgres::options().connections(4).connect(&relay.url).await?
        });

        let mut tables = psql(db.url(), LOCK_TABLES).await?;
        give_up_on(&memory).await;
        until_blocked(&db, 4).await?;
        tables.execute("COMMIT").await?;

        let root = hold(&other, &["acme".into()], Lock::Root).await?;
        give_up_on(&memory).await;
        root.commit().await?;

        memory.at(&scope!("acme")).remember("the next write").await?;
        assert_eq!(relay.connections(), 4);
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn the_server_itself_ends_a_wait_for_a_lock_at_the_deadline() -> Outcome {
    let db = Database::postgres().await;
    let relay = Relay::to(db.url())?;
    let store = Postgres::options().timeout(SHORT).connect(&relay.url).await?;
    let here = Memory::<V0>::new(store).at(&scope!("acme"));
    let is_busy = |error| matches!(error, MemoryError::Store(StoreError::Busy));

    // The connection has prepared nothing yet, so even its parsing must wait for no table.
    let mut tables = psql(db.url(), LOCK_TABLES).await?;
    assert!(is_busy(here.list(Page::default()).await.unwrap_err()));
    assert!(is_busy(here.remember("a note").await.unwrap_err()));
    tables.execute("COMMIT").await?;
    here.remember("the next write").await?;
    assert_eq!(relay.connections(), 1);

    let _root = hold(&Postgres::connect(db.url()).await?, &["acme".into()], Lock::Root).await?;
    assert!(is_busy(here.remember("a note").await.unwrap_err()));
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_silent_server_fails_each_call_at_the_deadline() -> Outcome {
    let db = Database::postgres().await;
    let relay = Relay::to(db.url())?;
    let options = Postgres::options().timeout(SHORT);
    let store = options.clone().connect(&relay.url).await?;
    let here = Memory::<V0>::new(store.clone()).at(&scope!("acme"));
    here.remember("a note").await?;
    let mut erase = hold(&store, &["other".into()], Lock::Root).await?;
    here.recall("note").await?;

    relay.set_silent(true);
    let other = Address::of(&path("other"));
    let calls = async {
        tokio::join!(
            here.recall("note"),
            here.remember("another"),
            erase.erase(&other),
            options.connect(&relay.url),
        )
    };
    let (recall, write, erase, open) = timeout(STUCK, calls).await?;
    assert_eq!(recall.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(write.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(erase.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(open.unwrap_err().kind(), ErrorKind::Unavailable);

    relay.set_silent(false);
    assert_eq!(recalled(&here, "note").await?, ["a note"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn an_erase_outlasts_every_deadline_while_the_server_works_on_it() -> Outcome {
    let db = Database::postgres().await;
    db.memory().await?.at(&scope!("acme")).remember("a note").await?;
    on_write(&db, "PERFORM pg_sleep(2.5)").await?;
    let url = format!("{}&options[statement_timeout]=1s", db.url());
    let memory = Memory::<V0>::new(Postgres::options().timeout(SHORT).connect(&url).await?);
    assert_eq!(memory.erase(&scope!("acme")).await?, 1);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_time_limit_of_the_server_is_named_and_worth_another_try() -> Outcome {
    let db = Database::postgres().await;
    db.memory().await?;
    on_write(&db, "PERFORM pg_sleep(60)").await?;
    let limits = "SELECT name FROM pg_settings
                  WHERE name IN ('statement_timeout', 'transaction_timeout')";
    for limit in strings(&db, limits).await? {
        let store = Postgres::connect(&format!("{}&options[{limit}]=1s", db.url())).await?;
        let error = Memory::<V0>::new(store).at(&scope!("acme")).remember("x").await.unwrap_err();
        assert!(matches!(error, MemoryError::Store(StoreError::TimedOut(_))), "{error:?}");
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(format!("{error:?}").contains(&limit.replace('_', " ")), "{error:?}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_large_scope_loads_in_pages_and_needs_no_temporary_file() -> Outcome {
    let db = Database::postgres().await;
    let filler = "-".repeat(1500);
    let records = (0..4000).map(|n| format!("note {n} {filler}"));
    db.memory().await?.at(&scope!("acme")).remember_all(records).await?;

    let relay = Relay::to(&format!("{}&options[temp_file_limit]=0", db.url()))?;
    let here = Memory::<V0>::new(Postgres::connect(&relay.url).await?).at(&scope!("acme"));
    here.get("prepares the statement of a page").await?;
    let sync = 2;
    assert!(relay.round_trips(here.recall("3999")).await? >= sync + 4);
    assert_eq!(recalled(&here, "3999").await?, [format!("note 3999 {filler}")]);
    Ok(())
}
