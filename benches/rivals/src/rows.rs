//! Loading and first recalls, against the same rows in a plain SQLite table.

use std::path::Path;

use rusqlite::Connection;

use crate::Result;
use crate::corpus::{Corpus, Turn};
use crate::ours::{self, Ours};
use crate::timing::Times;

/// The sizes of a scope, and how many of each are timed.
const SIZES: [(usize, usize); 3] = [(20, 300), (600, 200), (100_000, 5)];

/// An id, a text, an episode and a time.
type Row = (String, String, Option<String>, i64);

/// One table with one index, as durable as ours.
pub(crate) struct Plain(Connection);

impl Plain {
    pub(crate) fn create(folder: &Path) -> Result<Self> {
        let db = Connection::open(folder.join("plain.db"))?;
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
             CREATE TABLE memories (scope TEXT, id TEXT, text TEXT, episode TEXT, recorded_at INTEGER);
             CREATE UNIQUE INDEX by_id ON memories (scope, id);",
        )?;
        Ok(Self(db))
    }

    pub(crate) fn load(&mut self, tenant: usize, turns: &[Turn]) -> Result {
        let (scope, transaction) = (ours::home(tenant)?, self.0.transaction()?);
        let mut insert =
            transaction.prepare_cached("INSERT INTO memories VALUES (?, ?, ?, ?, ?)")?;
        for Turn { id, text, episode, recorded_at, .. } in turns {
            insert.execute((scope.path(), id, text, episode, recorded_at.cast_signed()))?;
        }
        drop(insert);
        Ok(transaction.commit()?)
    }

    fn read(&self, tenant: usize) -> Result<Vec<Row>> {
        let mut select = self.0.prepare_cached(
            "SELECT id, text, episode, recorded_at FROM memories WHERE scope = ?",
        )?;
        let rows = select.query_map([ours::home(tenant)?.path()], |row| row.try_into())?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }
}

/// Both databases with the same scopes, and how long each took to load them.
fn load_both(corpus: &Corpus, size: usize, tenants: usize) -> Result<(Ours, Plain, [Times; 2])> {
    let ours = Ours::empty()?;
    let mut plain = Plain::create(ours.folder.path())?;
    let (mut our_times, mut plain_times) = (Times::default(), Times::default());
    for tenant in 0..tenants {
        let turns: Vec<_> = corpus.turns(tenant).take(size).collect();
        our_times.time(|| ours::load(&ours.memory, tenant, &turns))?;
        plain_times.time(|| plain.load(tenant, &turns))?;
    }
    Ok((ours, plain, [our_times, plain_times]))
}

fn report(size: usize, [ours, plain]: &[Times; 2]) {
    println!(
        "  {size} memories: {ours}; plain {plain}; {:.2}x the time",
        ours.median() / plain.median()
    );
}

pub(crate) fn batch_load(corpus: &Corpus) -> Result {
    println!("A batch, against plain inserts");
    for (size, tenants) in SIZES {
        report(size, &load_both(corpus, size, tenants)?.2);
    }
    Ok(())
}

pub(crate) fn first_recall(corpus: &Corpus) -> Result {
    println!("First recall, against reading the rows");
    for (size, tenants) in SIZES {
        let (ours, plain, _) = load_both(corpus, size, tenants)?;
        let mut times = <[Times; 2]>::default();
        for (tenant, (_, question)) in corpus.mixed_questions(tenants).into_iter().enumerate() {
            times[0].time(|| ours.recall(tenant, question))?;
            times[1].time(|| plain.read(tenant))?;
        }
        report(size, &times);
    }
    Ok(())
}
