//! What can only be seen from the store's own connections.

use rusqlite::Connection;

use super::*;
use crate::Memory;
use crate::scope::{Scope, V0};
use crate::store::Edit;
use crate::store::backend::Lock;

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
async fn stage(store: &Sqlite, path: &str, text: &str) -> Result<Box<dyn Transaction>, StoreError> {
    let mut transaction = store.begin().await?;
    transaction.lock(&at(path), Lock::Scope).await?;
    put(&mut *transaction, path, text).await?;
    Ok(transaction)
}

async fn put(transaction: &mut dyn Transaction, path: &str, text: &str) -> Result<(), StoreError> {
    let scope = at(path);
    let mut edit = Edit::open(transaction, &scope, vec!["note".into()]).await?;
    edit.put(Row::plain("note", text));
    edit.save().await
}

/// Stages a note in each of the scopes `a`, `b` and `c`, all in one group.
async fn group(store: &Sqlite, texts: [&str; 3]) -> Result<[Box<dyn Transaction>; 3], StoreError> {
    let mut blocker = store.begin().await?;
    blocker.scopes(&at("a")).await?;
    let (a, b, c, ()) = tokio::join!(
        biased;
        stage(store, "a", texts[0]),
        stage(store, "b", texts[1]),
        stage(store, "c", texts[2]),
        async { drop(blocker) },
    );
    Ok([a?, b?, c?])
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
    stage(&store, "b", "old").await?.commit().await?;
    store.writer.maintain(|db| Ok(db.pragma_update(None, "max_page_count", 50)?)).await.unwrap();

    let [a, b, c] = group(&store, ["first", &"large".repeat(100_000), "last"]).await?;
    let outcomes = tokio::join!(a.commit(), b.commit(), c.commit());
    assert!(matches!(outcomes, (Ok(()), Err(StoreError::Full(_)), Ok(()))), "{outcomes:?}");
    assert_eq!(notes(&store).await?, "first old last");
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_dropped_or_stalls_holds_back_no_other() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let [stalled, dropped, prompt] = group(&store, ["stalled", "dropped", "prompt"]).await?;
    drop(dropped);
    prompt.commit().await?;
    assert_eq!(notes(&store).await?, "- - prompt");
    stalled.commit().await?;
    assert_eq!(notes(&store).await?, "stalled - prompt");
    Ok(())
}

#[tokio::test]
async fn a_write_that_starts_again_never_builds_on_an_old_read() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let [mut a, b, c] = group(&store, ["a", "late", "c"]).await?;
    c.commit().await?;
    // This stands for another process that gets the file before `b` has it again.
    put(&mut *a, "b", "meanwhile").await?;
    a.commit().await?;
    assert!(matches!(b.commit().await, Err(StoreError::Conflict)));
    assert_eq!(notes(&store).await?, "a meanwhile c");
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_left_idle_is_ended() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let store = Sqlite::options().timeout(Duration::from_secs(1)).open(&path).await?;
    let idle = stage(&store, "a", "idle").await?;
    stage(&Sqlite::open(&path).await?, "b", "next").await?.commit().await?;
    assert!(matches!(idle.commit().await, Err(StoreError::TimedOut(_))));
    assert_eq!(notes(&store).await?, "- next -");
    Ok(())
}

#[tokio::test]
async fn only_a_small_sync_runs_on_the_executor() -> Outcome {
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
        assert_eq!(store.sync_inline(&at("acme"), &held), is_inline.then_some(answer));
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
    use crate::store::backend::{Detail, Episode, Range, Selection};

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
            )?;
        }
        let (digests, topic) = (vec![Key::of_text("3")], Some("6".into()));
        rows::select(db, key, &Selection { digests, topic, ..Selection::default() })?;
        let epoch = Timestamp::from_micros(0);
        read::episodes(db, key, MemoryKind::Part, epoch, Some((epoch, 5000)), 5)?;
        Ok(io_bytes("rchar: ") - before)
    });
    let pages = reads.await.unwrap() / 4096;
    assert!((5..50).contains(&pages), "{pages} pages of over 1,000 were read");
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
        super::group::begin(db)?;
        write::erase(db, at("acme").key())?;
        db.execute_batch("COMMIT")?;
        Ok((io_bytes("wchar: ") - before, u64::from(pages) * 4096))
    });
    let (written, size) = erase.await.unwrap();
    assert!(written < 3 * size, "{written} bytes were written to erase {size}");
    assert_eq!(store.heads(None, None, 1).await?, []);
    Ok(())
}
