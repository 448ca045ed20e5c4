//! Files that earlier releases wrote. The fixtures never change.
//!
//! Release 0.1 wrote `format-1-edited.sqlite` to `acme`. It remembered "repeated" three times and
//! edited the first two under their ids, and then wrote a blank text and two episodes.

use std::fs;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::types::Value;
use scoped_recall::backend::{Address, EpisodeHead, Timestamp};
use scoped_recall::*;

use super::assert_intact;
use crate::processes::Worker;
use crate::support::*;

const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.sqlite");
const FORMAT_1_EDITED: &[u8] = include_bytes!("../fixtures/format-1-edited.sqlite");

fn copy_of(fixture: &[u8]) -> Outcome<Database> {
    let db = Database::sqlite();
    fs::write(db.path(), fixture)?;
    Ok(db)
}

fn query(db: &Database, sql: &str) -> Outcome<Vec<Vec<Value>>> {
    let connection = Connection::open(db.path())?;
    let mut statement = connection.prepare(sql)?;
    let columns = statement.column_count();
    let rows = statement.query_map([], |row| (0..columns).map(|at| row.get(at)).collect())?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn format(db: &Database) -> Outcome<i32> {
    Ok(Connection::open(db.path())?.query_row("PRAGMA user_version", [], |row| row.get(0))?)
}

/// Every value that format 1 has, in either format.
fn contents(db: &Database) -> Outcome<Vec<Vec<Vec<Value>>>> {
    let heads = if format(db)? == 1 { "scopes" } else { "heads" };
    let queries = [
        &format!("SELECT scope, key, sequence, token, rows, path FROM {heads} ORDER BY scope"),
        "SELECT scope, id, position, recorded_at, expires_at, episode, text, metadata, model,
                vector, origin_path, origin_id FROM memories ORDER BY scope, id",
        "SELECT * FROM lineage ORDER BY 1, 2",
        "SELECT * FROM origins ORDER BY 1, 2, 3",
        "SELECT * FROM log ORDER BY 1, 2",
    ];
    queries.into_iter().map(|sql| query(db, sql)).collect()
}

#[tokio::test]
async fn format_1_opens() -> Outcome {
    crate::transfer::assert_reads_format_1(&copy_of(FORMAT_1)?).await
}

#[tokio::test]
async fn format_2_opens() -> Outcome {
    let db = copy_of(include_bytes!("../fixtures/format-2.sqlite"))?;
    crate::transfer::assert_reads_format_2(&db).await
}

#[tokio::test]
async fn an_upgrade_keeps_every_value_and_gives_the_tables_of_a_new_file() -> Outcome {
    let (new, tables) = (Database::sqlite(), "SELECT name, sql FROM sqlite_schema ORDER BY name");
    new.memory().await?;
    for fixture in [FORMAT_1, FORMAT_1_EDITED] {
        let db = copy_of(fixture)?;
        let before = contents(&db)?;
        db.memory().await?;
        assert_eq!(format(&db)?, 2);
        assert_eq!(contents(&db)?, before);
        assert_eq!(query(&db, tables)?, query(&new, tables)?);
        assert_intact(&db)?;
    }
    Ok(())
}

#[tokio::test]
async fn an_upgrade_works_out_heads_and_episodes() -> Outcome {
    let db = copy_of(FORMAT_1_EDITED)?;
    let (store, acme) = (Sqlite::open(db.path()).await?, Address::parse("acme")?);
    let head = store.heads(None, None, 1).await?[0].1;
    assert_eq!((head.rows, head.bytes, head.unembedded), (8, 31 + 4 * 3 + 4, 6));

    let now = Timestamp::from_micros(0);
    let seconds = |time: Timestamp| time.as_micros() / 1_000_000;
    let summary = |head: EpisodeHead| {
        let times = [head.started_at, head.updated_at].map(seconds);
        let counts = [head.position, head.rows, head.last_order];
        (head.episode.name, counts, times, head.expires_at.map(seconds))
    };
    let documents = store.episodes(&acme, MemoryKind::Part, now, None, 9).await?;
    assert_eq!(
        documents.into_iter().map(summary).collect::<Vec<_>>(),
        [
            ("expiring".into(), [7, 2, 9], [20, 30], Some(50_000_000_000)),
            ("mixed".into(), [8, 2, 10], [10, 10], None)
        ]
    );
    Ok(())
}

#[tokio::test]
async fn only_a_fact_that_was_named_by_its_text_merges_with_a_repeat() -> Outcome {
    let db = copy_of(FORMAT_1_EDITED)?;
    let here = db.memory().await?.at(&scope!("acme"));
    assert_eq!(here.remember("repeated").await?.as_str(), "be00d8cb8caba9dc26f3c52ecbbdb248");
    assert_ne!(here.remember("edited once").await?.as_str(), "dd13795d0e0b52c84e793c55a3754654");
    Ok(())
}

#[tokio::test]
async fn four_processes_upgrade_one_file_at_once() -> Outcome {
    let db = copy_of(FORMAT_1)?;
    // While this is held, each of them finds format 1 and then waits.
    let holder = Connection::open(db.path())?;
    holder.execute_batch("BEGIN IMMEDIATE")?;
    let mut workers = (0..4).map(|_| Worker::start(&db, "")).collect::<Outcome<Vec<_>>>()?;
    std::thread::sleep(Duration::from_millis(300));
    drop(holder);
    for worker in &mut workers {
        assert_eq!(worker.ask("count acme/alice")?, "2");
    }
    crate::transfer::assert_reads_format_1(&db).await
}

#[tokio::test]
async fn an_upgrade_that_is_killed_halfway_changes_nothing() -> Outcome {
    // A worker may finish before it is killed, if this process is not scheduled in time.
    for _ in 0..5 {
        let db = copy_of(FORMAT_1_EDITED)?;
        // More than the writer's page cache holds, so that the upgrade writes before it commits.
        Connection::open(db.path())?.execute_batch(
            "PRAGMA journal_mode = DELETE; PRAGMA page_size = 4096; VACUUM;
             PRAGMA journal_mode = WAL;
             WITH RECURSIVE numbers (n) AS (SELECT 11 UNION ALL SELECT n + 1 FROM numbers LIMIT 800)
             INSERT INTO memories (scope, id, position, recorded_at, text)
             SELECT 1, 'n' || n, n, 0, hex(randomblob(30000)) FROM numbers;
             UPDATE scopes SET rows = rows + 800, sequence = sequence + 800",
        )?;
        let before = contents(&db)?;

        let (mut worker, wal) = (Worker::start(&db, "")?, db.path().with_extension("db-wal"));
        while !wal.metadata().is_ok_and(|wal| wal.len() > 1 << 20) {
            assert!(worker.is_running()?);
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(worker);
        assert!(contents(&db)? == before);
        if format(&db)? == 1 {
            assert_intact(&db)?;
            db.memory().await?;
            assert!(format(&db)? == 2 && contents(&db)? == before);
            return Ok(());
        }
    }
    Err("no upgrade was killed before its commit".into())
}

/// The first statement of each read and write of release 0.1, and its insert.
const RELEASED_STATEMENTS: [&str; 7] = [
    "SELECT scope, sequence, token, rows FROM scopes WHERE key = x'00'",
    "SELECT id FROM memories WHERE scope = (SELECT scope FROM scopes WHERE key = x'00')",
    "SELECT path FROM scopes WHERE key > x'' ORDER BY key LIMIT 1",
    "SELECT path FROM lineage JOIN scopes USING (key) WHERE ancestor = x'00'",
    "SELECT path, id FROM memories CROSS JOIN scopes USING (scope) WHERE expires_at <= 0",
    "SELECT path, id FROM origins JOIN scopes USING (scope) WHERE origins.key = x'00'",
    "INSERT INTO memories (scope, id, position, recorded_at, expires_at, episode, text,
                           metadata, model, vector, origin_path, origin_id)
     VALUES (1, 'late', 99, 0, NULL, NULL, 'late', NULL, NULL, NULL, NULL, NULL)",
];

#[tokio::test]
async fn a_released_process_that_is_still_running_fails() -> Outcome {
    let db = copy_of(FORMAT_1)?;
    let released = Connection::open(db.path())?;
    // As there, the statements are prepared once and kept.
    let run = |sql| {
        let _rolled_back = released.unchecked_transaction()?;
        released.prepare_cached(sql)?.exists([])
    };
    for sql in RELEASED_STATEMENTS {
        run(sql)?;
    }
    db.memory().await?;
    for sql in RELEASED_STATEMENTS {
        let error = run(sql).unwrap_err().to_string();
        assert!(error.contains("no such table: scopes") || error.contains("NOT NULL"), "{error}");
    }
    Ok(())
}
