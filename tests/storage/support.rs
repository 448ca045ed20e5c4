//! Throw-away databases, and shorthands for reading them.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use scoped_recall::*;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use crate::observed::Observer;

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Makes three tests of each `async fn(Database) -> Outcome`.
macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {$(
        on_every_backend!(mod $test runs super::$test);
    )+};
    (mod $name:ident runs $test:expr) => {
        mod $name {
            use $crate::support::{Database, Outcome};

            #[tokio::test]
            async fn in_memory() -> Outcome {
                $test(Database::in_memory()).await
            }

            #[tokio::test]
            async fn sqlite() -> Outcome {
                $test(Database::sqlite()).await
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/postgres"]
            async fn postgres() -> Outcome {
                $test(Database::postgres().await).await
            }
        }
    };
}

/// Makes six tests of each `async fn<V: Named>(Database) -> Outcome`.
macro_rules! in_both_versions {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            on_every_backend!(mod v0 runs super::super::$test::<scoped_recall::V0>);
            on_every_backend!(mod v1 runs super::super::$test::<scoped_recall::V1>);
        }
    )+};
}

/// A scope version whose scopes a test can name by a plain path, such as `acme/alice`.
pub(crate) trait Named: Version {
    fn named(path: &str) -> Scope<Self>;
}

impl Named for V0 {
    fn named(ids: &str) -> Scope<Self> {
        path(ids)
    }
}

impl Named for V1 {
    fn named(ids: &str) -> Scope<Self> {
        Scope::from_levels(["org", "user", "chat"].into_iter().zip(ids.split('/'))).unwrap()
    }
}

pub(crate) enum Database {
    InMemory(InMemory),
    Sqlite(TempDir),
    Postgres(String),
}

impl Database {
    pub(crate) fn in_memory() -> Self {
        Self::InMemory(InMemory::new())
    }

    pub(crate) fn sqlite() -> Self {
        Self::Sqlite(TempDir::new().unwrap())
    }

    /// A new database on the throw-away server.
    pub(crate) async fn postgres() -> Self {
        let (server, name) = (server("URL"), format!("test_{}", fastrand::u64(..)));
        psql(&server, &format!("CREATE DATABASE {name}")).await.unwrap();
        Self::Postgres(server.replace("/postgres?", &format!("/{name}?")))
    }

    pub(crate) fn path(&self) -> PathBuf {
        let Self::Sqlite(folder) = self else { panic!("only SQLite has a path") };
        folder.path().join("memory.db")
    }

    pub(crate) fn url(&self) -> &str {
        let Self::Postgres(url) = self else { panic!("only PostgreSQL has a URL") };
        url
    }

    /// A memory with connections and a cache of its own, as another process would have.
    pub(crate) async fn open<V: Version>(&self) -> Outcome<Memory<V>> {
        Ok(match self {
            Self::InMemory(_) => self.observed().await?.0,
            Self::Sqlite(_) => Memory::new(Sqlite::open(self.path()).await?),
            Self::Postgres(url) => Memory::new(Postgres::connect(url).await?),
        })
    }

    /// Like [`open`](Self::open), with a record of what the store is asked.
    pub(crate) async fn observed<V: Version>(&self) -> Outcome<(Memory<V>, Observer)> {
        let observer = Observer::default();
        let memory = match self {
            Self::InMemory(store) => Memory::new(observer.watch(store.clone())),
            Self::Sqlite(_) => Memory::new(observer.watch(Sqlite::open(self.path()).await?)),
            Self::Postgres(url) => Memory::new(observer.watch(Postgres::connect(url).await?)),
        };
        Ok((memory, observer))
    }

    pub(crate) async fn memory(&self) -> Outcome<Memory<V0>> {
        self.open().await
    }
}

impl Drop for Database {
    // Left to pile up, databases make every checkpoint and recovery slower.
    fn drop(&mut self) {
        let Self::Postgres(url) = self else { return };
        let options: PgConnectOptions = url.parse().unwrap();
        let sql = format!("DROP DATABASE {} WITH (FORCE)", options.get_database().unwrap());
        let remove = move || {
            tokio::runtime::Runtime::new().unwrap().block_on(psql(&server("URL"), &sql)).map(drop)
        };
        if let Ok(Err(error)) = std::thread::spawn(remove).join() {
            eprintln!("the test's database stays: {error}");
        }
    }
}

/// A setting from `.ci/postgres`.
pub(crate) fn server(setting: &str) -> String {
    std::env::var(format!("SCOPED_RECALL_POSTGRES_{setting}"))
        .expect("run this test through .ci/postgres")
}

/// Runs SQL on a connection of its own, and returns that.
pub(crate) async fn psql(url: &str, sql: &str) -> Outcome<PgConnection> {
    let mut connection = PgConnection::connect(url).await?;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
    Ok(connection)
}

/// A clock that moves only when it is told to, in seconds since the epoch.
#[derive(Clone, Default)]
pub(crate) struct Clock(Arc<AtomicU64>);

impl Clock {
    pub(crate) fn drive<V: Version>(&self, memory: Memory<V>) -> Memory<V> {
        let seconds = self.0.clone();
        memory.with_clock(move || second(seconds.load(Ordering::Relaxed)))
    }

    pub(crate) fn set(&self, seconds: u64) {
        self.0.store(seconds, Ordering::Relaxed);
    }
}

/// An embedder whose one value is a text's length, and which notes the texts that it is given.
#[derive(Clone, Default)]
pub(crate) struct Lengths(Arc<Mutex<Vec<String>>>);

impl Lengths {
    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Embedder for Lengths {
    type Error = std::convert::Infallible;

    fn model(&self) -> &str {
        "lengths"
    }

    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Self::Error> {
        self.0.lock().unwrap().extend(texts.iter().map(|&text| text.to_owned()));
        Ok(texts.iter().map(|text| vec![text.len() as f32]).collect())
    }
}

pub(crate) fn turn(question: &str, answer: &str) -> [Message; 2] {
    [Message::user(question), Message::assistant(answer)]
}

/// Every message of a conversation.
pub(crate) async fn whole<V: Version>(here: &Handle<V>, name: &str) -> Outcome<History> {
    Ok(here.conversation(name).history(Budget::bytes(usize::MAX)).await?)
}

pub(crate) fn second(seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds)
}

pub(crate) fn path(path: &str) -> Scope<V0> {
    Scope::parse(path).unwrap()
}

pub(crate) fn text(entry: &Entry) -> &str {
    entry.text().expose()
}

pub(crate) async fn entries<V: Version>(here: &Handle<V>) -> Outcome<Vec<Entry>> {
    let (mut entries, mut after) = (Vec::new(), None);
    loop {
        let listing = here.list(Page::new(1000).after(after)).await?;
        entries.extend(listing.entries);
        after = listing.next;
        if after.is_none() {
            return Ok(entries);
        }
    }
}

/// The texts of a scope's own memories, in order.
pub(crate) async fn listed<V: Version>(here: &Handle<V>) -> Outcome<Vec<String>> {
    Ok(entries(here).await?.iter().map(|entry| text(entry).to_owned()).collect())
}

pub(crate) async fn recalled<V: Version>(
    here: &Handle<V>,
    query: impl Into<Query>,
) -> Outcome<Vec<String>> {
    Ok(ranking(here, query).await?.into_iter().map(|(text, _)| text).collect())
}

/// Each passage's text, and all else about it down to the bits of its score.
pub(crate) async fn ranking<V: Version>(
    here: &Handle<V>,
    query: impl Into<Query>,
) -> Outcome<Vec<(String, String)>> {
    Ok(passages(&here.recall(query.into()).await?))
}

pub(crate) fn passages<V: Version>(recall: &HydratedSource<V>) -> Vec<(String, String)> {
    let describe = |p: &Passage| {
        format!(
            "{:?}",
            (p.id(), p.recorded_at(), p.distance(), p.score().map(f32::to_bits), p.metadata())
        )
    };
    recall
        .passages()
        .iter()
        .map(|passage| (passage.text().expose().to_owned(), describe(passage)))
        .collect()
}

pub(crate) async fn lines(export: Export) -> Outcome<String> {
    Ok(String::from_utf8(export.write_to(Vec::new()).await?)?)
}

pub(crate) async fn import<V: Version>(
    memory: &Memory<V>,
    input: impl Into<Vec<u8>>,
) -> Result<u64, MemoryError> {
    memory.import(Cursor::new(input.into())).await
}

pub(crate) fn contains(bytes: &[u8], needle: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(needle)
}

pub(crate) const NOTHING: [&str; 0] = [];
