//! What can only be seen from the store's own connections.

use futures_util::FutureExt;
use futures_util::future::join_all;
use rusqlite::Connection;

use super::meter::Meter;
use super::*;
use crate::Memory;
use crate::scope::{Scope, V0};
use crate::store::Edit;
use crate::store::backend::{Lock, Range, Selection};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::test]
async fn every_connection_waits_for_the_disk() -> Outcome {
    const FULL: i32 = 2;
    fn durability(db: &Connection) -> rusqlite::Result<(i32, bool)> {
        db.query_row("SELECT * FROM pragma_synchronous, pragma_fullfsync", [], |row| row.try_into())
    }

    let folder = tempfile::tempdir()?;
    for _ in ["created", "reopened"] {
        let store = Sqlite::open(folder.path().join("memory.db")).await?;
        assert_eq!(store.writer.maintain(|db| Ok(durability(db)?)).await.unwrap(), (FULL, true));
        assert_eq!(store.readers.run(|db| Ok(durability(db)?)).await.unwrap(), (FULL, true));
    }
    Ok(())
}

fn at(path: &str) -> Address {
    Address::parse(path).unwrap()
}

/// Begins a write of one scope's note, and leaves it uncommitted.
async fn stage(
    store: &Sqlite,
    lock: Lock,
    path: &str,
    text: &str,
) -> Result<Box<dyn Transaction>, StoreError> {
    let mut transaction = store.begin().await?;
    transaction.lock(&at(path), lock).await?;
    put(&mut *transaction, path, text).await?;
    Ok(transaction)
}

async fn put(transaction: &mut dyn Transaction, path: &str, text: &str) -> Result<(), StoreError> {
    let scope = at(path);
    let mut edit = Edit::open(transaction, &scope, vec!["note".into()]).await?;
    edit.put(Row::plain("note", text));
    edit.save().await
}

/// Commits `writes` in one group.
async fn commit_together(
    store: &Sqlite,
    writes: Vec<Box<dyn Transaction>>,
) -> Result<Vec<Result<(), StoreError>>, StoreError> {
    let blocker = stage(store, Lock::Root, "blocker", "never committed").await?;
    let commits = join_all(writes.into_iter().map(|write| write.commit()));
    Ok(tokio::join!(biased; commits, async { drop(blocker) }).0)
}

async fn notes(store: &Sqlite) -> Result<String, StoreError> {
    let mut notes = Vec::new();
    for path in ["a", "b", "c"] {
        notes.push(store.get(&at(path), &"note".into()).await?.map_or("-".into(), |row| row.text));
    }
    Ok(notes.join(" "))
}

#[tokio::test]
async fn a_write_that_fills_the_database_fails_alone() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    stage(&store, Lock::Scope, "b", "old").await?.commit().await?;
    store.writer.maintain(|db| Ok(db.pragma_update(None, "max_page_count", 50)?)).await.unwrap();

    let mut writes = Vec::new();
    for (path, text) in [("a", "first"), ("b", &"large".repeat(100_000)), ("c", "last")] {
        writes.push(stage(&store, Lock::Optimistic, path, text).await?);
    }
    let outcomes = commit_together(&store, writes).await?;
    assert!(matches!(outcomes[..], [Ok(()), Err(StoreError::Full(_)), Ok(())]), "{outcomes:?}");
    assert_eq!(notes(&store).await?, "first old last");
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_dropped_or_stalls_holds_back_no_other() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let stalled = stage(&store, Lock::Optimistic, "a", "stalled").await?;
    let dropped = stage(&store, Lock::Optimistic, "b", "dropped").await?;
    let prompt = stage(&store, Lock::Optimistic, "c", "prompt").await?;

    let blocker = stage(&store, Lock::Root, "blocker", "never committed").await?;
    assert!(dropped.commit().now_or_never().is_none(), "it is dropped in the queue");
    drop(blocker);
    prompt.commit().await?;
    assert_eq!(notes(&store).await?, "- - prompt");
    stalled.commit().await?;
    assert_eq!(notes(&store).await?, "stalled - prompt");
    Ok(())
}

#[tokio::test]
async fn a_write_never_builds_on_an_old_read() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let (store, other_process) = (Sqlite::open(&path).await?, Sqlite::open(&path).await?);
    let mut writes = Vec::new();
    for (path, text) in [("a", "first"), ("b", "late"), ("c", "last")] {
        writes.push(stage(&store, Lock::Optimistic, path, text).await?);
    }
    stage(&other_process, Lock::Optimistic, "b", "meanwhile").await?.commit().await?;

    let outcomes = commit_together(&store, writes).await?;
    let conflicts = outcomes.iter().map(|outcome| matches!(outcome, Err(StoreError::Conflict)));
    assert_eq!(Vec::from_iter(conflicts), [false, true, false]);
    assert_eq!(notes(&store).await?, "first meanwhile last");
    Ok(())
}

#[tokio::test]
async fn a_write_waits_for_one_locked_transaction_and_not_for_a_queue_of_them() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let running = stage(&store, Lock::Scope, "a", "running").await?;
    let mut queued = Box::pin(stage(&store, Lock::Scope, "a", "queued"));
    assert!((&mut queued).now_or_never().is_none());

    // `queued` is not polled meanwhile, so it would keep the lock if it came first.
    let neighbour = stage(&store, Lock::Optimistic, "b", "neighbour").await?;
    let (neighbour, running) = tokio::join!(biased; neighbour.commit(), running.commit());
    neighbour.and(running)?;
    queued.await?.commit().await?;
    assert_eq!(notes(&store).await?, "queued neighbour -");
    Ok(())
}

#[tokio::test]
async fn a_write_that_changes_nothing_is_checked_too() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let under_way = stage(&store, Lock::Scope, "a", "its caller has given up").await?;

    let here = Memory::<V0>::new(store.clone()).at(&Scope::<V0>::parse("a")?);
    assert_eq!(notes(&store).await?, "- - -");
    let (forgotten, committed) = tokio::join!(biased; here.forget("note"), under_way.commit());
    committed?;
    assert!(forgotten?);
    assert_eq!(notes(&store).await?, "- - -");
    Ok(())
}

#[tokio::test]
async fn a_write_that_keeps_its_turn_holds_up_its_scope_for_one_deadline() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let store = Sqlite::options().timeout(Duration::from_millis(500)).open(path).await?;
    let stalled = stage(&store, Lock::Optimistic, "a", "stalled").await?;
    assert!(matches!(stage(&store, Lock::Optimistic, "a", "next").await, Err(StoreError::Busy)));

    stage(&store, Lock::Optimistic, "a", "later").await?.commit().await?;
    assert!(matches!(stalled.commit().await, Err(StoreError::Conflict)));
    assert_eq!(notes(&store).await?, "later - -");
    Ok(())
}

#[tokio::test]
async fn a_job_that_has_started_outlasts_the_deadline() -> Outcome {
    let (mut reply, receipt) = reply::channel();
    assert!(reply.start());
    let finish = async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        reply.finish(Ok("done"));
    };
    let (outcome, ()) = tokio::join!(receipt.outcome(Duration::ZERO), finish);
    assert_eq!(outcome.unwrap(), "done");

    let (mut reply, receipt) = reply::channel::<()>();
    assert!(receipt.outcome(Duration::ZERO).await.unwrap_err().is_busy());
    assert!(!reply.start(), "its caller was told that nothing has changed");
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_left_idle_is_ended() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let store = Sqlite::options().timeout(Duration::from_secs(1)).open(&path).await?;
    let idle = stage(&store, Lock::Scope, "a", "idle").await?;
    stage(&Sqlite::open(&path).await?, Lock::Scope, "b", "next").await?.commit().await?;
    assert!(matches!(idle.commit().await, Err(StoreError::TimedOut(_))));
    assert_eq!(notes(&store).await?, "- next -");
    Ok(())
}

#[tokio::test]
async fn only_a_small_read_runs_on_the_executor() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let here = Memory::<V0>::new(store.clone()).at(&Scope::<V0>::parse("acme")?);
    here.remember("first").await?;
    let many = (0..1000).map(|n| n.to_string()).collect();
    let cases = [
        (vec![], true),
        (vec!["one".into()], true),
        (many, false),
        (vec!["x".repeat(1 << 19)], false),
    ];
    for (texts, is_inline) in cases {
        let held = [Some(store.heads(None, None, 1).await?[0].1.revision)];
        here.remember_all(texts).await?;
        let answer = store.sync(&at("acme"), &held).await?;
        let inline =
            store.readers.try_inline(|db, meter| sync::sync(db, &at("acme"), &held, meter));
        assert_eq!(inline, is_inline.then_some(answer));

        let (key, after) = (at("acme").key(), held[0].map_or(0, |held| held.sequence));
        let range = Range::Written { after, kind: None };
        let scan = Scan { range, live_at: None, vectors: true, rows: 1000, bytes: 1 << 20 };
        let page = store.readers.try_inline(|db, meter| rows::scan(db, key, &scan, meter));
        assert_eq!(page.is_some(), is_inline);

        let ids = store.scan(&at("acme"), scan).await?.rows.into_iter().map(|row| row.id).collect();
        let selection = Selection { ids, ..Selection::default() };
        let found = store.readers.try_inline(|db, meter| rows::select(db, key, &selection, meter));
        assert_eq!(found.is_some(), is_inline);
    }
    Ok(())
}

/// How much this thread has read (`rchar: `) or written (`wchar: `).
#[cfg(target_os = "linux")]
fn io_bytes(counter: &str) -> u64 {
    let counters = std::fs::read_to_string("/proc/thread-self/io").unwrap();
    counters.lines().find_map(|line| line.strip_prefix(counter)).unwrap().parse().unwrap()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_page_reads_little_of_a_large_scope() -> Outcome {
    use crate::store::backend::{Detail, Episode};

    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let (scope, mut transaction) = (at("acme"), store.begin().await?);
    let mut edit = Edit::open(&mut *transaction, &scope, Vec::new()).await?;
    for number in 1..=12_000 {
        let name = number.to_string();
        let detail = match number % 3 {
            0 => Detail::Fact { digest: Some(Key::of_text(&name)), topic: Some((&*name).into()) },
            1 => Detail::Part { document: "long".into(), order: number },
            _ => Detail::Part { document: format!("{name:0100}").into(), order: 1 },
        };
        edit.put(Row { detail, ..Row::plain(&name, &"text ".repeat(30)) });
    }
    edit.save().await?;
    transaction.commit().await?;

    let reads = store.writer.maintain(move |db| {
        db.execute_batch("PRAGMA shrink_memory")?;
        let (key, before) = (scope.key(), io_bytes("rchar: "));
        for range in [
            Range::Written { after: 5000, kind: None },
            Range::Written { after: 0, kind: Some(MemoryKind::Message) },
            Range::Latest {
                episode: Episode { kind: MemoryKind::Part, name: "long".into() },
                before: Some(5000),
            },
        ] {
            rows::scan(
                db,
                key,
                &Scan { range, live_at: None, vectors: true, rows: 5, bytes: 9999 },
                &Meter::unlimited(),
            )?;
        }
        let (digests, topic) = (vec![Key::of_text("3")], Some("6".into()));
        rows::select(
            db,
            key,
            &Selection { digests, topic, ..Selection::default() },
            &Meter::unlimited(),
        )?;
        let epoch = Timestamp::from_micros(0);
        read::episodes(db, key, MemoryKind::Part, epoch, Some((epoch, 5000)), 5)?;
        Ok(io_bytes("rchar: ") - before)
    });
    let pages = reads.await.unwrap() / 2048;
    assert!((5..70).contains(&pages), "{pages} pages of over 2,000 were read");
    Ok(())
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_erase_that_outgrows_the_page_cache_writes_each_page_about_once() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let mut transaction = store.begin().await?;
    for number in 0..3000 {
        put(&mut *transaction, &format!("acme/u{}/s{number}", number / 10), "note").await?;
    }
    transaction.commit().await?;

    let erase = store.writer.maintain(|db| {
        let pages: u32 = db.query_row("PRAGMA page_count", [], |row| row.get(0))?;
        db.pragma_update(None, "cache_size", pages / 4)?;
        let before = io_bytes("wchar: ");
        write::begin(db)?;
        write::erase(db, at("acme").key())?;
        db.execute_batch("COMMIT")?;
        Ok((io_bytes("wchar: ") - before, u64::from(pages) * 2048))
    });
    let (written, size) = erase.await.unwrap();
    assert!(written < 3 * size, "{written} bytes were written to erase {size}");
    assert_eq!(store.heads(None, None, 1).await?, []);
    Ok(())
}
