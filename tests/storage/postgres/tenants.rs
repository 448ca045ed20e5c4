//! One tenant's trouble stays its own.

use futures_util::future::try_join_all;
use sqlx::Executor;
use tokio::time::timeout;

use super::*;

/// Runs `meanwhile` once writes to all of `scopes` are stuck, and then lets it free them.
async fn beside_stuck_writes(
    db: &Database,
    memory: &Memory<V0>,
    scopes: impl Iterator<Item = String>,
    meanwhile: impl Future<Output = Outcome>,
) -> Outcome {
    let stuck = try_join_all(scopes.map(|scope| memory.at(&path(&scope)).remember("stuck")));
    let meanwhile = async {
        until_blocked(db, 2).await?;
        timeout(STUCK, meanwhile).await?
    };
    tokio::try_join!(async { Ok(stuck.await?) }, meanwhile).map(drop)
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn writers_that_wait_for_a_table_hold_up_no_recall() -> Outcome {
    let db = Database::postgres().await;
    let memory = db.memory().await?;
    let here = memory.at(&scope!("acme"));
    here.remember("a note").await?;
    let mut other = psql(db.url(), "BEGIN; LOCK scoped_recall.memories IN EXCLUSIVE MODE").await?;
    let meanwhile = async {
        until_blocked(&db, 8).await?;
        assert_eq!(recalled(&here, "note").await?, ["a note"]);
        Ok(other.execute("COMMIT").await.map(drop)?)
    };
    beside_stuck_writes(&db, &memory, (0..30).map(|n| format!("t{n}")), meanwhile).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn one_tenant_cannot_take_all_the_writers() -> Outcome {
    let db = Database::postgres().await;
    let memory = db.memory().await?;
    let slow = "IF NEW.text = 'stuck' THEN PERFORM pg_advisory_xact_lock_shared(1); END IF";
    let mut gate = on_write(&db, slow).await?;
    gate.execute("SELECT pg_advisory_lock(1)").await?;
    let meanwhile = async {
        until_blocked(&db, 4).await?;
        memory.at(&scope!("other")).remember("a note").await?;
        Ok(gate.execute("SELECT pg_advisory_unlock(1)").await.map(drop)?)
    };
    beside_stuck_writes(&db, &memory, (0..30).map(|n| format!("acme/p{n}")), meanwhile).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_long_import_into_many_tenants_stalls_no_other() -> Outcome {
    let db = Database::postgres().await;
    let memory = db.memory().await?;
    let tenants: Vec<_> = (0..12).map(|n| format!("t{n}")).collect();
    let import = hold(&Postgres::connect(db.url()).await?, &tenants, Lock::Root).await?;

    // Roots whose keys start alike share a lock only in a transaction that holds very many.
    let prefix =
        |root: &str| *Address::of(&path(root)).key().as_bytes().first_chunk::<2>().unwrap();
    let stripe = |root: &str| u16::from_be_bytes(prefix(root)) >> 6;
    let neighbour = (0..).map(|n| format!("n{n}")).find(|root| stripe(root) == stripe("t0"));
    let meanwhile = async {
        for root in ["other", &neighbour.unwrap()] {
            memory.at(&path(root)).remember("a note").await?;
            assert_eq!(memory.erase(&path(root)).await?, 1);
        }
        assert_eq!(count(&db, "SELECT count(*) FROM scoped_recall.memories").await?, 0);
        Ok(import.commit().await?)
    };
    let scopes = (0..36).map(|n| format!("t{}/p{n}", n % 12));
    beside_stuck_writes(&db, &memory, scopes, meanwhile).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn an_import_into_very_many_tenants_excludes_them_all_with_few_locks() -> Outcome {
    let db = Database::postgres().await;
    let tenants: Vec<_> = (0..2000).map(|n| format!("t{n}")).collect();
    let _import = hold(&Postgres::connect(db.url()).await?, &tenants, Lock::Root).await?;
    let locks = "SELECT count(DISTINCT (classid, objid)) FROM pg_locks WHERE locktype = 'advisory'";
    assert!(count(&db, locks).await? <= 1024 + 32);

    let memory = Memory::<V0>::new(Postgres::options().timeout(SHORT).connect(db.url()).await?);
    let write = |scope| memory.at(&path(scope)).remember("a note");
    let (first, last) = tokio::join!(write("t0/alice"), write("t1999/alice"));
    for error in [first.unwrap_err(), last.unwrap_err()] {
        assert!(matches!(error, MemoryError::Store(StoreError::Busy)), "{error:?}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_process_that_freezes_in_mid_write_loses_its_lock() -> Outcome {
    let db = Database::postgres().await;
    let store = Postgres::options().timeout(SHORT).connect(db.url()).await?;
    let frozen = hold(&store, &["acme".into()], Lock::Scope).await?;
    db.memory().await?.at(&scope!("acme")).remember("a note").await?;
    assert_eq!(frozen.commit().await.unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}
