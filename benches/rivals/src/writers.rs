//! Many tenants that each write single messages durably, against single inserts into a plain table.

use std::sync::Arc;
use std::time::{Duration, Instant};

use scoped_recall::{Memory, Message, Postgres, Sqlite, V0};
use sqlx::postgres::PgPoolOptions;
use tokio::task::JoinSet;

use crate::Result;
use crate::corpus::Corpus;
use crate::database::{at, postgres_url};
use crate::ours::server;
use crate::rows::Plain;
use crate::timing::median_round;

const WRITERS: [usize; 2] = [64, 1];
const ROUNDS: usize = 5;
const WINDOW: Duration = Duration::from_millis(500);

pub(crate) fn many_tenants(corpus: &Corpus) -> Result {
    println!("Single messages written a second, against single inserts into a plain table");
    let (runtime, folder) = (server()?, tempfile::tempdir()?);
    let texts: Arc<[String]> = corpus.turns(0).take(1_000).map(|turn| turn.text).collect();

    let memory = Memory::new(runtime.block_on(Sqlite::open(folder.path().join("memory.db")))?);
    // One thread on one connection is the fastest that SQLite commits single inserts.
    let (mut plain, mut turns) = (Plain::create(folder.path())?, corpus.turns(0).enumerate());
    for writers in WRITERS {
        let rates = median_round(ROUNDS, |_| {
            let ours = runtime.block_on(appends(&memory, writers, &texts))?;
            let (start, mut count) = (Instant::now(), 0.0);
            for (number, turn) in turns.by_ref().take_while(|_| start.elapsed() < WINDOW) {
                plain.load(number % writers, &[turn])?;
                count += 1.0;
            }
            Ok((ours, count / start.elapsed().as_secs_f64()))
        })?;
        report("SQLite", writers, rates);
    }

    let Some(url) = postgres_url() else {
        return Ok(());
    };
    let pool = runtime.block_on(PgPoolOptions::new().test_before_acquire(false).connect(&url))?;
    let memory = Memory::new(runtime.block_on(Postgres::from_pool(pool.clone()))?);
    let run = |sql: &'static str| runtime.block_on(sqlx::raw_sql(sql).execute(&pool));
    run(
        "CREATE TABLE rival_messages (tenant bigint, id bigserial, text text, PRIMARY KEY (tenant, id))",
    )?;
    for writers in WRITERS {
        let insert = |tenant: usize, text: &str| {
            let insert = sqlx::query("INSERT INTO rival_messages (tenant, text) VALUES ($1, $2)");
            let (insert, pool) = (insert.bind(tenant as i64).bind(text.to_owned()), pool.clone());
            async move { Ok(insert.execute(&pool).await.map(drop)?) }
        };
        let rates = median_round(ROUNDS, |_| {
            let ours = runtime.block_on(appends(&memory, writers, &texts))?;
            Ok((ours, runtime.block_on(rate(writers, &texts, insert))?))
        })?;
        report("PostgreSQL", writers, rates);
    }
    run("DROP TABLE rival_messages")?;
    Ok(())
}

fn report(database: &str, writers: usize, (ours, plain): (f64, f64)) {
    println!("  {database}, {writers} at once: {ours:.0} against {plain:.0}, {:.2}x", ours / plain);
}

async fn appends(memory: &Memory<V0>, writers: usize, texts: &[String]) -> Result<f64> {
    let chat = |tenant| Ok(at(memory, &format!("writer-{tenant}/user"))?.conversation("chat"));
    let chats = (0..writers).map(chat).collect::<Result<Vec<_>>>()?;
    let append = |tenant: usize, text: &str| {
        let append = chats[tenant].append([Message::user(text)]);
        async { Ok(append.await.map(drop)?) }
    };
    rate(writers, texts, append).await
}

/// Keeps one write of each tenant under way, each in a task of its own, and counts them a second.
async fn rate<F>(writers: usize, texts: &[String], write: impl Fn(usize, &str) -> F) -> Result<f64>
where
    F: Future<Output = Result> + Send + 'static,
{
    let task = |tenant, number: usize| {
        let write = write(tenant, &texts[number % texts.len()]);
        async move { write.await.map(|()| tenant) }
    };
    let (start, mut count) = (Instant::now(), 0);
    let mut writes: JoinSet<_> = (0..writers).map(|tenant| task(tenant, tenant)).collect();
    while let Some(written) = writes.join_next().await {
        let tenant = written??;
        count += 1;
        if start.elapsed() < WINDOW {
            writes.spawn(task(tenant, count));
        }
    }
    Ok(count as f64 / start.elapsed().as_secs_f64())
}
