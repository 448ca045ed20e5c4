//! Writes that arrive together, and writes that must wait.

use std::fs;
use std::time::Duration;

use futures_timer::Delay;
use futures_util::future::{join_all, try_join_all};
use rusqlite::Connection;
use scoped_recall::*;

use crate::support::*;

const TIMEOUT: Duration = Duration::from_millis(400);

fn hold_the_lock(db: &Database) -> Outcome<Connection> {
    let other = Connection::open(db.path())?;
    other.execute_batch("BEGIN IMMEDIATE")?;
    Ok(other)
}

fn is_busy<T>(outcome: &Result<T, MemoryError>) -> bool {
    matches!(outcome, Err(MemoryError::Store(StoreError::Busy)))
}

fn tenant(memory: &Memory<V0>, number: usize) -> Handle<V0> {
    memory.at(&path(&format!("t{number}")))
}

/// Writes each text to a tenant of its own. All are queued before the first can begin.
async fn write_together(db: &Database, memory: &Memory<V0>, texts: &[&str]) -> Outcome<Vec<bool>> {
    // This opens a connection for reading, so that no write has to wait for one.
    listed(&tenant(memory, 0)).await?;
    let holder = hold_the_lock(db)?;
    let writes = texts.iter().enumerate().map(|(n, text)| tenant(memory, n).remember(*text));
    let release = async {
        Delay::new(Duration::from_millis(50)).await;
        drop(holder);
    };
    let (outcomes, ()) = tokio::join!(biased; join_all(writes), release);
    Ok(outcomes.iter().map(Result::is_ok).collect())
}

/// The write-ahead log has a header of 32 bytes. Each page in it has one of 24, whose second word
/// is not zero if the page ends a commit.
fn commits(db: &Database) -> Outcome<usize> {
    let wal = fs::read(db.path().with_extension("db-wal"))?;
    Ok(wal[32..].chunks(24 + 2048).filter(|frame| frame[4..8] != [0; 4]).count())
}

#[tokio::test]
async fn writes_that_wait_together_share_a_commit() -> Outcome {
    let db = Database::sqlite();
    let memory = db.memory().await?;
    let before = commits(&db)?;
    assert_eq!(write_together(&db, &memory, &["note"; 64]).await?, [true; 64]);
    // It is one, unless this thread is kept from running.
    assert!((1..=8).contains(&(commits(&db)? - before)));

    let elsewhere = db.memory().await?;
    for number in 0..64 {
        assert_eq!(listed(&tenant(&elsewhere, number)).await?, ["note"]);
    }
    Ok(())
}

#[tokio::test]
async fn writes_to_one_scope_keep_their_order() -> Outcome {
    let db = Database::sqlite();
    let memory = db.memory().await?;
    let write = |n: usize| tenant(&memory, n % 10).remember(format!("note {}", n / 10));
    try_join_all((0..30).map(write)).await?;
    for number in 0..10 {
        assert_eq!(listed(&tenant(&memory, number)).await?, ["note 0", "note 1", "note 2"]);
    }
    Ok(())
}

#[tokio::test]
async fn a_write_that_fails_harms_no_other_of_its_commit() -> Outcome {
    // The first ends one statement. The second ends the whole transaction, as a full disk does.
    for failure in ["ABORT", "ROLLBACK"] {
        let db = Database::sqlite();
        let memory = db.memory().await?;
        Connection::open(db.path())?.execute_batch(&format!(
            "CREATE TRIGGER refuse BEFORE INSERT ON memories WHEN new.text = 'bad'
             BEGIN SELECT raise({failure}, 'refused'); END"
        ))?;
        let written = write_together(&db, &memory, &["before", "bad", "after"]).await?;
        assert_eq!(written, [true, false, true], "{failure}");

        assert_eq!(listed(&tenant(&memory, 0)).await?, ["before"]);
        assert_eq!(listed(&tenant(&memory, 2)).await?, ["after"]);
        let scopes = Sqlite::open(db.path()).await?.heads(None, None, 9).await?;
        assert_eq!(scopes.len(), 2, "the head of the failed write is undone");
    }
    Ok(())
}

#[tokio::test]
async fn writes_behind_a_lock_have_one_deadline_each() -> Outcome {
    let db = Database::sqlite();
    let memory = Memory::<V0>::new(Sqlite::options().timeout(TIMEOUT).open(db.path()).await?);
    let holder = hold_the_lock(&db)?;

    // A write whose deadline began only when the one before it gave up would get the lock.
    let writes = join_all([0, 0, 1, 2, 3].map(|n| tenant(&memory, n).remember("late")));
    let release = async {
        Delay::new(TIMEOUT * 19 / 10).await;
        drop(holder);
    };
    let (outcomes, ()) = tokio::join!(biased; writes, release);
    assert!(outcomes.iter().all(is_busy), "{outcomes:?}");

    let here = tenant(&db.memory().await?, 0);
    here.remember("in time").await?;
    assert_eq!(listed(&here).await?, ["in time"]);
    Ok(())
}

#[tokio::test]
async fn the_deadline_ends_a_wait_for_this_process_and_not_its_work() -> Outcome {
    let db = Database::sqlite();
    let store = Sqlite::options().timeout(TIMEOUT).open(db.path()).await?;
    let (memory, other) = (Memory::<V0>::new(store.clone()), backend::Address::parse("other")?);
    let mut long = store.begin().await?;
    long.lock(&other, backend::Lock::Root).await?;
    long.erase(&other).await?;

    assert!(is_busy(&tenant(&memory, 0).remember("late").await));
    assert!(matches!(store.purge().await, Err(StoreError::Busy)));
    Ok(long.commit().await?)
}

#[tokio::test]
async fn opening_and_purging_have_the_deadline_too() -> Outcome {
    let db = Database::sqlite();
    let open = || Sqlite::options().timeout(TIMEOUT).open(db.path());
    let holder = hold_the_lock(&db)?;
    assert!(matches!(open().await, Err(StoreError::Busy)));
    drop(holder);

    let store = open().await?;
    let _holder = hold_the_lock(&db)?;
    assert!(matches!(store.purge().await, Err(StoreError::Busy)));
    Ok(())
}

#[tokio::test]
async fn the_longest_timeout_works() -> Outcome {
    let db = Database::sqlite();
    let memory = Memory::<V0>::new(Sqlite::options().timeout(Duration::MAX).open(db.path()).await?);
    assert_eq!(write_together(&db, &memory, &["note"]).await?, [true]);
    Ok(())
}

#[tokio::test]
async fn a_write_that_waits_for_a_lock_leaves_the_executor_free() -> Outcome {
    let db = Database::sqlite();
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember("first note").await?;
    let other = hold_the_lock(&db)?;

    // The runtime has one thread, so only a free executor can release the lock.
    let meanwhile = async {
        assert_eq!(recalled(&here, "note").await?, ["first note"]);
        Outcome::Ok(other.execute_batch("COMMIT")?)
    };
    let (written, released) = tokio::join!(biased; here.remember("second note"), meanwhile);
    written?;
    released
}
