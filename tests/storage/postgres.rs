//! What is particular to the server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::try_join_all;
use scoped_recall::*;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Executor};

use crate::support::*;

async fn count(db: &Database, sql: &str) -> Outcome<i64> {
    Ok(sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut psql(db.url(), "").await?).await?)
}

#[tokio::test]
async fn a_bad_url_is_refused_without_its_password() {
    for url in [
        "",
        "memory.db",
        "mysql://me:hunter2@127.0.0.1/db",
        "postgres://me:hunter2@127.0.0.1:port/db",
    ] {
        let error = Postgres::connect(url).await.unwrap_err();
        assert!(matches!(error, StoreError::CannotOpen { .. }), "{error}");
        assert!(!format!("{error} {error:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn a_server_that_hangs_up_or_is_down_is_a_passing_outage() -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("postgres://me@{}/db?sslmode=disable", listener.local_addr()?);
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_eq!(Postgres::connect(&url).await.unwrap_err().kind(), ErrorKind::Unavailable);

    let no_socket = tempfile::tempdir()?;
    let url = format!("postgres:///db?host={}", no_socket.path().display());
    assert_eq!(Postgres::connect(&url).await.unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn format_1_opens() -> Outcome {
    let db = Database::postgres().await;
    psql(db.url(), include_str!("fixtures/format-1.sql")).await?;
    crate::transfer::assert_reads_format_1(&db).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn many_starts_make_one_schema_and_touch_no_other() -> Outcome {
    let db = Database::postgres().await;
    psql(db.url(), "CREATE TABLE memories (x int)").await?;
    try_join_all((0..16).map(|_| Postgres::connect(db.url()))).await?;
    assert_eq!(count(&db, "SELECT count(*) FROM scoped_recall.store_format").await?, 1);
    assert_eq!(
        count(&db, "SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace")
            .await?,
        1
    );
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_foreign_newer_or_damaged_schema_is_refused_and_untouched() -> Outcome {
    let refusal = async |sql: &str| -> Outcome<_> {
        let db = Database::postgres().await;
        db.memory().await?;
        psql(db.url(), sql).await?;
        let objects = "SELECT (SELECT count(*) FROM pg_class) + (SELECT count(*) FROM pg_proc)";
        let before = count(&db, objects).await?;
        let error = Postgres::connect(db.url()).await.unwrap_err();
        assert_eq!(count(&db, objects).await?, before);
        Ok(error)
    };
    let foreign =
        "DROP SCHEMA scoped_recall CASCADE; CREATE SCHEMA scoped_recall CREATE TABLE notes (x int)";
    assert!(matches!(refusal(foreign).await?, StoreError::Foreign { .. }));
    let newer = refusal("UPDATE scoped_recall.store_format SET version = 3").await?;
    assert!(matches!(newer, StoreError::NewerFormat { found: 3, supported: 2 }));
    assert!(matches!(refusal("DROP TABLE scoped_recall.origins").await?, StoreError::Damaged(_)));
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn tls_works_and_verifies_the_server() -> Outcome {
    let db = Database::postgres().await;
    let untrusted = db.url().replace("127.0.0.1", "localhost").replace("=disable", "=verify-full");
    let authority = format!("&sslrootcert={}", server("CERT"));
    for refused in [
        untrusted.clone(),
        format!("{untrusted}{authority}.missing"),
        // The certificate is for another name.
        untrusted.replace("localhost", "127.0.0.1") + &authority,
    ] {
        let error = Postgres::connect(&refused).await.unwrap_err();
        assert!(matches!(error, StoreError::CannotOpen { .. }), "{error:?}");
    }

    let store = Postgres::connect(&(untrusted + &authority)).await?;
    let here = Memory::<V0>::new(store).at(&scope!("acme"));
    here.remember("a note").await?;
    let encrypted = "SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                     WHERE ssl AND datname = current_database()";
    assert_eq!(count(&db, encrypted).await?, 1);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_recall_is_one_round_trip() -> Outcome {
    let db = Database::postgres().await;
    let port = db.url().parse::<PgConnectOptions>()?.get_port();
    let (relay, requests) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(AtomicUsize::new(0)));
    let url = db.url().replace(&format!(":{port}/"), &format!(":{}/", relay.local_addr()?.port()));
    let counter = requests.clone();
    std::thread::spawn(move || -> Outcome {
        let (mut client, mut server) =
            (relay.accept()?.0, TcpStream::connect(("127.0.0.1", port))?);
        let (mut to_client, mut from_server) = (client.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || std::io::copy(&mut from_server, &mut to_client));
        let mut request = [0; 1 << 16];
        while let length @ 1.. = client.read(&mut request)? {
            counter.fetch_add(1, Ordering::SeqCst);
            server.write_all(&request[..length])?;
        }
        Ok(())
    });
    let here = Memory::<V0>::new(Postgres::connect(&url).await?).at(&scope!("acme/alice/s1"));
    here.recall("prepares the statement").await?;

    let (before, writer) =
        (requests.load(Ordering::SeqCst), db.memory().await?.at(&scope!("acme/alice")));
    for notes in 1..=5 {
        writer.remember(format!("note {notes}")).await?;
        for _ in ["changed", "unchanged"] {
            assert_eq!(recalled(&here, "note").await?.len(), notes);
        }
    }
    assert_eq!(requests.load(Ordering::SeqCst) - before, 10);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn writers_that_wait_for_a_lock_hold_up_no_recall() -> Outcome {
    let db = Database::postgres().await;
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember("first note").await?;
    let mut other = psql(db.url(), "BEGIN; LOCK scoped_recall.memories IN EXCLUSIVE MODE").await?;
    let meanwhile = async {
        assert_eq!(recalled(&here, "note").await?, ["first note"]);
        Outcome::Ok(other.execute("COMMIT").await?)
    };
    let writers = try_join_all((0..30).map(|n| here.remember(format!("note {n}"))));
    let (written, released) = tokio::join!(biased; writers, meanwhile);
    assert_eq!(written?.len(), 30);
    released.map(drop)
}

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
    let fill = "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER no_room AFTER INSERT ON scoped_recall.memories EXECUTE FUNCTION no_room()";
    psql(db.url(), fill).await?;
    let error = here.remember(Record::new("new").id("note")).await.unwrap_err();
    assert!(matches!(error, MemoryError::Store(StoreError::Full(_))), "{error:?}");

    psql(db.url(), "DROP FUNCTION no_room CASCADE").await?;
    here.remember("next").await?;
    assert_eq!(listed(&here).await?, ["old", "next"]);
    Ok(())
}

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
        memory.promote(&path(scope), "DOOMED 1", &scope!("acme")).await?;
    }
    psql(db.url(), "ANALYZE").await?;
    let mut reader = psql(db.url(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await?;
    memory.erase(&scope!("acme/DOOMED")).await?;
    assert!(matches!(memory.purge().await, Err(MemoryError::Store(StoreError::Busy))));
    reader.execute("COMMIT").await?;

    let role = format!("guest_{}", fastrand::u32(..));
    psql(db.url(), &format!("CREATE ROLE {role} IN ROLE pg_read_all_data, pg_write_all_data"))
        .await?;
    let guest =
        Memory::<V0>::new(Postgres::connect(&format!("{}&options[role]={role}", db.url())).await?);
    guest.at(&scope!("acme")).remember("kept").await?;
    assert_eq!(guest.purge().await.unwrap_err().kind(), ErrorKind::Fault);

    assert!(on_disk().await?);
    memory.purge().await?;
    assert!(!on_disk().await?);
    assert_eq!(listed(&memory.at(&scope!("acme"))).await?, ["kept"]);
    Ok(())
}
