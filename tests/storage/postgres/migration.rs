//! Opening what earlier releases stored. The fixtures never change.

use std::process::Command;

use futures_util::future::try_join_all;
use scoped_recall::backend::Key;
use sqlx::Executor;

use super::relay::Relay;
use super::*;
use crate::transfer::{assert_reads_format_1, assert_reads_format_2};

const FORMAT_1: &str = include_str!("../fixtures/format-1.sql");

/// One line for each table, column, index, constraint and function.
const CATALOG: &str = "
    WITH ours AS (SELECT * FROM pg_class WHERE relnamespace = 'scoped_recall'::regnamespace)
    SELECT concat_ws(' ', relname, relkind, reloptions, pg_get_indexdef(oid)) FROM ours
    UNION ALL SELECT concat_ws(' ', relname, attnum, attname, atttypid::regtype, attnotnull, atthasdef, attstattarget)
        FROM ours JOIN pg_attribute ON attrelid = ours.oid WHERE attnum > 0 AND relkind = 'r'
    UNION ALL SELECT concat_ws(' ', conname, pg_get_constraintdef(oid)) FROM pg_constraint
        WHERE connamespace = 'scoped_recall'::regnamespace AND contype <> 'n'
    UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'scoped_recall'::regnamespace
    ORDER BY 1";

async fn format_1() -> Outcome<Database> {
    let db = Database::postgres().await;
    psql(db.url(), FORMAT_1).await?;
    Ok(db)
}

async fn snapshot(db: &Database) -> Outcome<Vec<String>> {
    let rows = "SELECT m::text FROM scoped_recall.memories m ORDER BY 1";
    Ok([strings(db, CATALOG).await?, strings(db, rows).await?].concat())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn format_2_opens_whole_and_is_like_a_new_store() -> Outcome {
    let (db, new) = (Database::postgres().await, Database::postgres().await);
    psql(db.url(), include_str!("../fixtures/format-2.sql")).await?;
    tokio::try_join!(db.memory(), new.memory())?;
    // This fails if the SQL is changed without a new format, which existing stores would miss.
    assert_eq!(strings(&db, CATALOG).await?, strings(&new, CATALOG).await?);
    assert_reads_format_2(&db).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn format_1_opens_whole_and_becomes_like_a_new_store() -> Outcome {
    let (db, new) = (format_1().await?, Database::postgres().await);
    // A publication refuses to update a table that has no key yet.
    psql(db.url(), "CREATE PUBLICATION everything FOR ALL TABLES").await?;
    let (migrated, imported) = (db.memory().await?, new.memory().await?);
    assert_eq!(strings(&db, CATALOG).await?, strings(&new, CATALOG).await?);

    let export = include_str!("../fixtures/format-1.jsonl").lines();
    let v0: Vec<_> = export.filter(|line| !line.contains("memory-scope")).collect();
    import(&imported, v0.join("\n")).await?;
    let counts = async |memory: &Memory<V0>| -> Outcome<_> {
        let documents = memory.at(&scope!("acme/alice/s1")).documents(Page::default()).await?;
        let summary = |of: &EpisodeSummary| {
            (of.name().to_owned(), of.count(), of.started_at(), of.updated_at())
        };
        let documents: Vec<_> = documents.entries.iter().map(summary).collect();
        Ok((memory.subtree(&scope!("acme")).usage().await?, documents))
    };
    assert_eq!(counts(&migrated).await?, counts(&imported).await?);
    assert_reads_format_1(&db).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_text_whose_first_id_was_taken_is_still_one_memory() -> Outcome {
    let db = format_1().await?;
    let id_of = |text: &str| format!("{:?}", Key::of_text(text))[..32].to_owned();
    let second_id = id_of(&(id_of("likes tea") + "likes tea"));
    let insert = format!(
        "INSERT INTO scoped_recall.memories (scope, position, recorded_at, id, text)
         VALUES (3, 2, 0, '{}', 'edited'), (3, 3, 0, '{second_id}', 'likes tea');
         UPDATE scoped_recall.scopes SET sequence = 3, rows = 3 WHERE scope = 3",
        id_of("likes tea")
    );
    psql(db.url(), &insert).await?;
    let here = db.memory().await?.at(&scope!("acme"));
    assert_eq!(here.remember("likes tea").await?, &*second_id);
    assert_eq!(listed(&here).await?, ["The printer jams", "edited", "likes tea"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_migration_that_is_killed_halfway_changes_nothing() -> Outcome {
    let db = format_1().await?;
    let before = snapshot(&db).await?;
    // By the time that it creates a table, a migration has changed most of the others.
    let pause = "
        CREATE FUNCTION pause() RETURNS event_trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock(1); END';
        CREATE EVENT TRIGGER pause ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION pause()";
    psql(db.url(), pause).await?;

    for victim in ["client", "server"] {
        let (relay, gate) =
            (Relay::to(db.url())?, psql(db.url(), "SELECT pg_advisory_lock(1)").await?);
        let kill = async {
            until_blocked(&db, 1).await?;
            match victim {
                "client" => relay.cut(),
                _ => assert!(Command::new(server("RESTART")).status()?.success()),
            }
            Outcome::Ok(())
        };
        let (opened, killed) = tokio::join!(Postgres::connect(&relay.url), kill);
        killed?;
        assert_eq!(opened.unwrap_err().kind(), ErrorKind::Unavailable);
        drop(gate);
        assert_eq!(snapshot(&db).await?, before, "after the {victim} died");
    }
    assert_reads_format_1(&db).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn many_starts_migrate_once() -> Outcome {
    let db = format_1().await?;
    let mut reader = psql(db.url(), "BEGIN; TABLE scoped_recall.memories").await?;
    let all_have_started = async {
        until_blocked(&db, 8).await?;
        Outcome::Ok(reader.execute("COMMIT").await?)
    };
    tokio::try_join!(try_join_all((0..8).map(|_| db.memory())), all_have_started)?;
    assert_reads_format_1(&db).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_role_that_may_not_alter_tables_is_told_to_open_once_as_the_owner() -> Outcome {
    let db = Database::postgres().await;
    let ((owners_url, owner), (url, role)) = (new_role(&db).await?, new_role(&db).await?);
    let database = &strings(&db, "SELECT current_database()::text").await?[0];
    let set_up = format!(
        "GRANT CREATE ON DATABASE {database} TO {owner}; SET ROLE {owner}; {FORMAT_1};
         GRANT USAGE ON SCHEMA scoped_recall TO {role};
         GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA scoped_recall TO {role}"
    );
    psql(db.url(), &set_up).await?;
    let before = snapshot(&db).await?;
    assert_names(Postgres::connect(&url).await.unwrap_err(), "open it once as the owner");
    assert_eq!(snapshot(&db).await?, before);

    // After a superuser has migrated, the role needs no new grant and the owner owns everything.
    db.memory().await?;
    let here = Memory::<V0>::new(Postgres::connect(&url).await?).at(&scope!("acme"));
    here.conversation("c").append([Message::user("pelican")]).await?;
    assert_eq!(recalled(&here, "pelican").await?, ["pelican"]);
    Ok(Memory::<V0>::new(Postgres::connect(&owners_url).await?).purge().await?)
}

/// How each call of version 0.1 first touches the tables: recall, list, export, get and sweep, then
/// every write, and erase and promote. The one argument is a scope's key.
const RELEASED: [&str; 7] = [
    "SELECT (memory).*, level, answer, sequence, token, changed FROM scoped_recall.sync(ARRAY[$1], '{NULL}', '{NULL}')",
    "SELECT * FROM scoped_recall.list($1, 0, 0, 10)",
    "SELECT * FROM scoped_recall.paths($1, '', 10)",
    "SELECT * FROM scoped_recall.memories
     WHERE scope = (SELECT scope FROM scoped_recall.scopes WHERE key = $1) AND id = 'copy'",
    "SELECT (SELECT path FROM scoped_recall.scopes s WHERE s.scope = m.scope), id
     FROM scoped_recall.memories m WHERE expires_at > 0 AND $1 IS NOT NULL",
    "SELECT m.*, s.sequence, s.token, s.rows
     FROM scoped_recall.scopes s LEFT JOIN LATERAL scoped_recall.named(s.scope, '{copy}') m ON true
     WHERE s.key = $1",
    "SELECT (SELECT path FROM scoped_recall.scopes s WHERE s.scope = o.scope), id
     FROM scoped_recall.origins o WHERE key = $1",
];

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_released_process_finishes_its_write_and_then_fails_every_call() -> Outcome {
    let db = format_1().await?;
    let key = *Address::of(&path("acme")).key().as_bytes();
    let mut released = psql(db.url(), "BEGIN").await?;
    for call in RELEASED {
        assert!(!sqlx::query(call).bind(key).fetch_all(&mut released).await?.is_empty(), "{call}");
    }

    let finish_write = async {
        until_blocked(&db, 1).await?;
        let write = "
            UPDATE scoped_recall.scopes SET sequence = 2, rows = 2 WHERE scope = 3;
            INSERT INTO scoped_recall.memories VALUES (3, 2, 0, NULL, 'late', 'notes', 'just in time');
            COMMIT";
        Outcome::Ok(released.execute(write).await?)
    };
    let (memory, _) = tokio::try_join!(db.memory(), finish_write)?;
    let late = memory.at(&scope!("acme")).get("late").await?.ok_or("the write was lost")?;
    assert_eq!((late.kind(), late.episode()), (MemoryKind::Part, Some("notes")));

    for call in RELEASED {
        assert!(sqlx::query(call).bind(key).fetch_all(&mut released).await.is_err(), "{call}");
    }
    let insert = "INSERT INTO scoped_recall.memories VALUES (3, 9, 0, NULL, 'old', NULL, 'old')";
    assert!(released.execute(insert).await.is_err());
    Ok(())
}
