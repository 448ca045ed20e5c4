//! Several processes on one database, and processes that die.
//!
//! A worker is this test binary, started again for the first test below with `WORKER` set.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use futures_util::future::try_join_all;
use scoped_recall::*;

use crate::support::*;

const WORKER: &str = "SCOPED_RECALL_TEST_WORKER";
const BATCH: usize = 3;
/// How many scopes a worker writes to at once.
const CROWD: usize = 8;

#[tokio::test]
async fn sqlite_shows_a_write_to_the_next_recall_elsewhere() -> Outcome {
    match std::env::var(WORKER) {
        Ok(database) => serve(&database).await,
        Err(_) => writes_cross_processes(&Database::sqlite()).await,
    }
}

#[tokio::test]
async fn sqlite_is_created_and_written_by_four_processes_at_once() -> Outcome {
    four_at_once(&Database::sqlite()).await
}

#[tokio::test]
async fn sqlite_survives_killed_writers() -> Outcome {
    kill_writers(&Database::sqlite(), 15).await.map(drop)
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_shows_a_write_to_the_next_recall_elsewhere() -> Outcome {
    writes_cross_processes(&Database::postgres().await).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_is_created_and_written_by_four_processes_at_once() -> Outcome {
    four_at_once(&Database::postgres().await).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn postgres_survives_killed_writers() -> Outcome {
    kill_writers(&Database::postgres().await, 15).await.map(drop)
}

#[tokio::test]
#[ignore = "takes minutes, and needs a server"]
async fn long_form_1000_kills() -> Outcome {
    println!("SQLite: {} acknowledged batches", kill_writers(&Database::sqlite(), 1000).await?);
    println!(
        "PostgreSQL: {} acknowledged batches",
        kill_writers(&Database::postgres().await, 1000).await?
    );
    Ok(())
}

async fn writes_cross_processes(db: &Database) -> Outcome {
    let (here, mut worker) =
        (db.memory().await?.at(&scope!("acme/alice/s1")), Worker::start(db, "")?);
    for round in 0..20 {
        // After an erase, the rewritten scope has the very sequence number that is cached here.
        if round % 4 != 3 {
            worker.ask("erase acme")?;
        }
        assert_eq!(worker.ask(&format!("note acme/alice {round}"))?, "ok");
        assert_eq!(recalled(&here, "note").await?, [format!("note {round}")]);
    }
    worker.ask("erase acme/alice")?;
    assert_eq!(recalled(&here, "note").await?, NOTHING);
    Ok(())
}

async fn four_at_once(db: &Database) -> Outcome {
    let mut workers = (0..4).map(|_| Worker::start(db, "")).collect::<Outcome<Vec<_>>>()?;
    for batch in 0..25 {
        for worker in &mut workers {
            worker.send(&format!("batch acme {batch}-{}", worker.process.id()))?;
        }
    }
    for worker in &mut workers {
        assert_eq!(worker.answers().take(25).collect::<Vec<_>>(), ["ok"; 25]);
    }
    assert_eq!(listed(&db.memory().await?.at(&scope!("acme"))).await?.len(), 4 * 25 * BATCH);
    Ok(())
}

/// Counts the batches that were acknowledged.
async fn kill_writers(db: &Database, kills: usize) -> Outcome<usize> {
    let (mut random, mut total) = (fastrand::Rng::with_seed(5), 0);
    for kill in 0..kills {
        let scope = path(&format!("acme/p{kill}"));
        let mut worker = Worker::start(db, "")?;
        (0..500).try_for_each(|batch| worker.send(&format!("batch {scope} {batch}")))?;
        // A third die as they start, open or recover the database, and the rest as they write.
        let mut answers: Vec<_> = worker.answers().take(kill % 3).collect();
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        worker.process.kill()?;
        answers.extend(worker.answers());
        assert!(answers.iter().all(|answer| answer == "ok"), "{answers:?}");

        let here = db.memory().await?.at(&scope);
        here.remember("the next write").await?;
        let stored = listed(&here).await?;
        let whole = |batches| {
            (0..batches)
                .flat_map(|batch: usize| batch_of(&batch.to_string()))
                .chain(["the next write".into()])
        };
        let batches = answers.len();
        assert!(whole(batches).eq(stored.clone()) || whole(batches + 1).eq(stored), "kill {kill}");
        total += batches;
    }
    if let Database::Sqlite(_) = db {
        crate::sqlite::assert_intact(db)?;
    }
    Ok(total)
}

#[tokio::test]
async fn sqlite_survives_a_kill_during_shared_commits() -> Outcome {
    let (db, mut random) = (Database::sqlite(), fastrand::Rng::with_seed(6));
    for kill in 0..8 {
        let mut worker = Worker::start(&db, "")?;
        (0..500).try_for_each(|round| worker.send(&format!("crowd t{kill} {round}")))?;
        let mut answers: Vec<_> = worker.answers().take(1).collect();
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        worker.process.kill()?;
        answers.extend(worker.answers());
        assert!(answers.iter().all(|answer| answer == "ok"), "{answers:?}");

        let memory = db.memory().await?;
        for user in 0..CROWD {
            let stored = listed(&memory.at(&path(&format!("t{kill}/u{user}")))).await?.len();
            let whole = [answers.len() * BATCH, (answers.len() + 1) * BATCH];
            assert!(whole.contains(&stored), "{stored} memories after kill {kill}");
        }
    }
    crate::sqlite::assert_intact(&db)
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn sqlite_purges_through_the_folder_that_it_is_told() -> Outcome {
    let (db, scratch) = (Database::sqlite(), tempfile::tempdir()?);
    // A copy that fits the page cache never reaches a file.
    let texts = (0..40).map(|n| format!("{n}{}", "x".repeat(1_000_000)));
    db.memory().await?.at(&scope!("acme")).remember_all(texts).await?;

    let mut worker = Worker::start(&db, &format!("export SQLITE_TMPDIR={:?};", scratch.path()))?;
    (0..10).try_for_each(|_| worker.send("purge acme"))?;
    drop(worker.process.stdin.take());
    // The copy has no name, so only the worker's open files show where it is.
    let (open_files, scratch) =
        (format!("/proc/{}/fd", worker.process.id()), scratch.path().canonicalize()?);
    while worker.is_running()? {
        let mut targets =
            std::fs::read_dir(&open_files)?.filter_map(|fd| fd.ok()?.path().read_link().ok());
        if targets.any(|target| target.starts_with(&scratch)) {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Err("no purge used the folder".into())
}

#[tokio::test]
async fn sqlite_is_backed_up_while_another_process_writes() -> Outcome {
    let (db, copy) = (Database::sqlite(), Database::sqlite());
    let mut worker = Worker::start(&db, "")?;
    (0..2000).try_for_each(|batch| worker.send(&format!("batch acme {batch}")))?;
    assert_eq!(worker.answers().take(20).count(), 20);

    rusqlite::Connection::open(db.path())?.execute("VACUUM INTO ?", [copy.path().to_str()])?;
    let stored = listed(&copy.memory().await?.at(&scope!("acme"))).await?.len();
    assert!(stored >= 20 * BATCH && stored % BATCH == 0, "{stored}");
    crate::sqlite::assert_intact(&copy)
}

#[cfg(unix)]
#[tokio::test]
async fn sqlite_survives_a_file_that_cannot_grow() -> Outcome {
    let db = Database::sqlite();
    let mut worker = Worker::start(&db, "trap '' XFSZ; ulimit -f 1000;")?;
    let mut batches = 0;
    let refusal = loop {
        match worker.ask(&format!("batch acme {batches}"))? {
            answer if answer == "ok" => batches += 1,
            refusal => break refusal,
        }
    };
    assert!(batches > 0 && refusal == "Fault", "{refusal} after {batches} batches");
    assert_eq!(worker.ask("count acme")?, (batches * BATCH).to_string());

    let here = db.memory().await?.at(&scope!("acme"));
    here.remember("there is room here").await?;
    assert_eq!(listed(&here).await?.len(), batches * BATCH + 1);
    crate::sqlite::assert_intact(&db)
}

fn batch_of(name: &str) -> Vec<String> {
    (0..BATCH).map(|part| format!("{name} {part} {}", "filler ".repeat(200))).collect()
}

async fn serve(database: &str) -> Outcome {
    let memory = match database.starts_with("postgres://") {
        true => Memory::<V0>::new(Postgres::connect(database).await?),
        false => Memory::new(Sqlite::open(database).await?),
    };
    for line in std::io::stdin().lines() {
        let line = line?;
        let words: Vec<_> = line.split(' ').collect();
        let here = memory.at(&path(words[1]));
        let done = match words[0] {
            "note" => {
                here.remember(Record::new(format!("note {}", words[2])).id("note")).await.map(drop)
            }
            "batch" => here.remember_all(batch_of(words[2])).await.map(drop),
            "crowd" => {
                let write = |n| {
                    memory.at(&path(&format!("{}/u{n}", words[1]))).remember_all(batch_of(words[2]))
                };
                try_join_all((0..CROWD).map(write)).await.map(drop)
            }
            "purge" => memory.purge().await.map(drop),
            "erase" => memory.erase(here.scope()).await.map(drop),
            _ => {
                println!("answer: {}", listed(&here).await?.len());
                continue;
            }
        };
        println!(
            "answer: {}",
            done.map_or_else(|error| format!("{:?}", error.kind()), |()| "ok".into())
        );
    }
    Ok(())
}

pub(crate) struct Worker {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    /// `limits` are shell commands to run first.
    pub(crate) fn start(db: &Database, limits: &str) -> Outcome<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        if !limits.is_empty() {
            command = Command::new("sh");
            command
                .args(["-c", &format!("{limits} exec \"$0\" \"$@\"")])
                .arg(std::env::current_exe()?);
        }
        match db {
            Database::Postgres(url) => command.env(WORKER, url),
            _ => command.env(WORKER, db.path()),
        };
        command.args([
            "--exact",
            "processes::sqlite_shows_a_write_to_the_next_recall_elsewhere",
            "--no-capture",
        ]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        Ok(Self { process, output })
    }

    fn send(&mut self, request: &str) -> Outcome {
        Ok(self.process.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes())?)
    }

    fn answers(&mut self) -> impl Iterator<Item = String> {
        self.output
            .by_ref()
            .filter_map(|line| Some(line.unwrap().split_once("answer: ")?.1.to_owned()))
    }

    pub(crate) fn is_running(&mut self) -> Outcome<bool> {
        Ok(self.process.try_wait()?.is_none())
    }

    pub(crate) fn ask(&mut self, request: &str) -> Outcome<String> {
        self.send(request)?;
        Ok(self.answers().next().ok_or("the worker ended")?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
