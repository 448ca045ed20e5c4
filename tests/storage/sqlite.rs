//! What is particular to the file.

mod upgrade;
mod writers;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};
use std::time::Duration;

use rusqlite::Connection;
use scoped_recall::*;

use crate::support::*;

fn files(db: &Database) -> Outcome<BTreeMap<OsString, Vec<u8>>> {
    let read = |file: std::io::Result<fs::DirEntry>| {
        let file = file?;
        Ok((file.file_name(), fs::read(file.path())?))
    };
    fs::read_dir(db.path().parent().unwrap())?.map(read).collect()
}

fn on_disk(db: &Database, needle: &str) -> Outcome<bool> {
    Ok(files(db)?.values().any(|bytes| contains(bytes, needle)))
}

pub(crate) fn assert_intact(db: &Database) -> Outcome {
    let verdict: String =
        Connection::open(db.path())?.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
    assert_eq!(verdict, "ok");
    Ok(())
}

#[cfg(unix)]
#[tokio::test]
async fn new_files_are_for_their_owner_only() -> Outcome {
    use std::os::unix::fs::PermissionsExt;

    for was_touched in [false, true] {
        let db = Database::sqlite();
        if was_touched {
            fs::File::create(db.path())?.set_permissions(PermissionsExt::from_mode(0o644))?;
        }
        let memory = db.memory().await?;
        memory.at(&scope!("acme")).remember("private").await?;
        let mode = |file: std::io::Result<fs::DirEntry>| {
            Ok(file?.metadata()?.permissions().mode() & 0o777)
        };
        let modes = fs::read_dir(db.path().parent().unwrap())?.map(mode);
        assert_eq!(modes.collect::<Outcome<Vec<_>>>()?, [0o600; 3]);
    }
    Ok(())
}

#[tokio::test]
async fn a_dropped_store_leaves_one_whole_file() -> Outcome {
    let db = Database::sqlite();
    db.memory().await?.at(&scope!("acme")).remember("a note").await?;
    assert_eq!(files(&db)?.into_keys().collect::<Vec<_>>(), ["memory.db"]);
    assert!(on_disk(&db, "a note")?);
    Ok(())
}

async fn refusal(db: &Database) -> Outcome<StoreError> {
    let content =
        || files(db).map(|mut files| (files.remove(&OsString::from("memory.db-shm")), files).1);
    let before = content()?;
    let error = Sqlite::open(db.path()).await.unwrap_err();
    assert!(content()? == before, "{error}, but the files changed");
    assert_eq!(error.kind(), ErrorKind::Fault);
    Ok(error)
}

#[tokio::test]
async fn a_foreign_file_is_refused_and_untouched() -> Outcome {
    let db = Database::sqlite();
    fs::write(db.path(), "my shopping list\n")?;
    assert!(matches!(refusal(&db).await?, StoreError::Foreign { .. }));

    for mode in ["DELETE", "WAL"] {
        let (db, crashed) = (Database::sqlite(), Database::sqlite());
        let other = Connection::open(db.path())?;
        other.execute_batch(&format!("PRAGMA journal_mode = {mode}; CREATE TABLE memories (x)"))?;
        for (name, bytes) in files(&db)? {
            fs::write(crashed.path().with_file_name(name), bytes)?;
        }
        drop(other);
        assert!(matches!(refusal(&db).await?, StoreError::Foreign { .. }));
        assert!(matches!(refusal(&crashed).await?, StoreError::Foreign { .. }));
    }
    Ok(())
}

#[tokio::test]
async fn a_newer_or_damaged_file_is_refused_and_untouched() -> Outcome {
    let (db, whole) = (Database::sqlite(), include_bytes!("fixtures/format-1.sqlite"));
    let altered = async |sql| {
        fs::write(db.path(), whole)?;
        Connection::open(db.path())?.execute_batch(sql)?;
        refusal(&db).await
    };
    assert!(matches!(
        altered("PRAGMA user_version = 3").await?,
        StoreError::NewerFormat { found: 3, supported: 2 }
    ));
    assert!(matches!(altered("DROP TABLE origins").await?, StoreError::Damaged(_)));
    fs::write(db.path(), &whole[..whole.len() / 2])?;
    assert!(matches!(refusal(&db).await?, StoreError::Damaged(_)));
    Ok(())
}

#[tokio::test]
async fn a_damaged_row_is_an_error_and_not_a_gap() -> Outcome {
    let db = Database::sqlite();
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember("note").await?;
    Connection::open(db.path())?
        .execute_batch("UPDATE memories SET model = 'm', vector = x'00'")?;
    assert!(matches!(here.recall("note").await, Err(MemoryError::Store(StoreError::Damaged(_)))));
    Ok(())
}

#[tokio::test]
async fn a_path_that_cannot_be_a_store_is_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    for path in [folder.path().join("missing/memory.db"), folder.path().into(), "".into()] {
        let error = Sqlite::open(&path).await.unwrap_err();
        assert!(
            matches!(&error, StoreError::CannotOpen { place, .. } if place.contains(&format!("{path:?}"))),
            "{error}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_name_for_no_file_points_to_the_in_memory_store() {
    for name in [":memory:", "file::memory:", "file:db?mode=memory&cache=shared", "sqlite::memory:"]
    {
        let error = Sqlite::open(name).await.unwrap_err().to_string();
        assert!(error.contains("`InMemory::new()`"), "{error}");
        assert!(!std::path::Path::new(name).exists());
    }
}

#[tokio::test]
async fn no_byte_of_erased_text_survives_a_purge() -> Outcome {
    for seed in 0..5 {
        let (db, clock, mut random) =
            (Database::sqlite(), Clock::default(), fastrand::Rng::with_seed(seed));
        let memory = clock.drive(db.memory().await?);
        let (doomed, bob) = (memory.at(&scope!("acme/DOOMED/s1")), memory.at(&scope!("acme/bob")));
        for round in 0..20 {
            let text =
                |word: &str| word.repeat(fastrand::Rng::with_seed(seed + round).usize(1..900));
            let id = doomed.remember(Record::new(text("DOOMED")).metadata("DOOMED".into())).await?;
            memory.promote(doomed.scope(), &id, &scope!("acme")).await?;
            bob.remember_all((0..random.u8(1..9)).map(|n| text(&format!("kept{n}")))).await?;
            bob.remember(Record::new(text("DOOMED")).id("replaced")).await?;
        }
        bob.remember_all([Record::new("kept").id("replaced"), Record::new("DOOMED").id("DOOMED")])
            .await?;
        bob.remember(Record::new("DOOMED").expires_at(second(1))).await?;
        bob.forget("DOOMED").await?;
        let kept = recalled(&bob, "kept").await?;

        clock.set(1);
        memory.erase(&scope!("acme/DOOMED")).await?;
        assert!(on_disk(&db, "DOOMED")?);
        memory.purge().await?;
        assert!(!on_disk(&db, "DOOMED")?, "seed {seed}");
        assert_eq!(recalled(&bob, "kept").await?, kept);
    }
    Ok(())
}

#[tokio::test]
async fn a_purge_that_a_reader_holds_back_says_so() -> Outcome {
    let db = Database::sqlite();
    let memory = db.memory().await?;
    let impatient = Sqlite::options().timeout(Duration::from_millis(300)).open(db.path()).await?;
    memory.at(&scope!("acme")).remember("DOOMED").await?;
    let reader = Connection::open(db.path())?;
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT count(*) FROM memories")?;
    memory.erase(&scope!("acme")).await?;

    assert!(matches!(impatient.purge().await, Err(StoreError::Busy)));
    reader.execute_batch("ROLLBACK")?;
    memory.purge().await?;
    assert!(!on_disk(&db, "DOOMED")?);
    Ok(())
}

#[tokio::test]
async fn a_purge_succeeds_while_another_connection_keeps_writing() -> Outcome {
    let db = Database::sqlite();
    let (memory, other) = (db.memory().await?, db.memory().await?.at(&scope!("other")));
    // A rewrite of this size makes the other connection's next commit start a checkpoint.
    let filler = (0..60).map(|n| format!("{n}{}", "x".repeat(100_000)));
    memory.at(&scope!("kept")).remember_all(filler).await?;

    let purges = async {
        for _ in 0..5 {
            memory.at(&scope!("acme")).remember("DOOMED").await?;
            memory.erase(&scope!("acme")).await?;
            memory.purge().await?;
        }
        Outcome::Ok(())
    };
    let writes = async {
        for note in 0.. {
            other.remember(format!("note {note}")).await?;
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Outcome::Ok(())
    };
    tokio::select! { done = purges => done?, failed = writes => failed? }
    assert!(!on_disk(&db, "DOOMED")?);
    Ok(())
}

#[test]
fn no_runtime_is_needed() -> Outcome {
    struct Unpark(std::thread::Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let mut turn = pin!(async {
        let db = Database::sqlite();
        let here = db.memory().await?.at(&scope!("acme"));
        here.remember("a note").await?;
        assert_eq!(recalled(&here, "note").await?, ["a note"]);
        Ok(())
    });
    let waker = Arc::new(Unpark(std::thread::current())).into();
    loop {
        match turn.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => std::thread::park(),
        }
    }
}
