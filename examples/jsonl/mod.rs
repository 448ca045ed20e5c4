//! Files of JSON Lines, and the memories of both scope versions that they fill.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use scoped_recall::{AnyScope, Memory, MemoryError, Record, Sqlite, V0, V1, Version};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The memories of both scope versions, in one temporary SQLite file.
pub(crate) struct Memories {
    pub(crate) v0: Memory<V0>,
    pub(crate) v1: Memory<V1>,
    _folder: TempDir,
}

/// A row of a memories file: `scope`, and the keys of a [`Record`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `scope` and `text`")]
struct Row {
    #[serde(with = "scoped_recall::trusted_scope")]
    scope: AnyScope,
    #[serde(flatten)]
    record: Record,
}

impl Memories {
    /// `model` is the folder of a sentence model, for recall by meaning.
    pub(crate) async fn temporary(model: Option<&Path>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let store = Sqlite::open(folder.path().join("memory.db")).await?;
        let (v0, v1) = (open(store.clone(), model)?, open(store, model)?);
        Ok(Self { v0, v1, _folder: folder })
    }

    /// Remembers every row of the file, in batches of one scope.
    pub(crate) async fn load(&self, path: &Path) -> Result<()> {
        let rows = read::<Row>(path)?;
        let total = rows.len();
        let mut by_scope = BTreeMap::<_, Vec<_>>::new();
        for (line, row) in rows {
            by_scope.entry(row.scope.to_string()).or_default().push((line, row));
        }

        let (mut loaded, mut reported) = (0, Instant::now());
        for batch in by_scope.values().flat_map(|rows| rows.chunks(1_000)) {
            let records = batch.iter().map(|(_, row)| row.record.clone());
            let written = match &batch[0].1.scope {
                AnyScope::V0(scope) => self.v0.at(scope).remember_all(records).await,
                AnyScope::V1(scope) => self.v1.at(scope).remember_all(records).await,
            };
            if let Err(MemoryError::Batch { index, cause, .. }) = written {
                return Err(at_line(path, batch[index].0, cause));
            }
            loaded += written?.len();
            if reported.elapsed() > Duration::from_secs(1) {
                eprintln!("loaded {loaded} of {total} memories");
                reported = Instant::now();
            }
        }
        Ok(())
    }
}

fn open<V: Version>(store: Sqlite, model: Option<&Path>) -> Result<Memory<V>> {
    let memory = Memory::new(store);
    match model {
        None => Ok(memory),
        #[cfg(feature = "local-embedder")]
        Some(folder) => Ok(memory.with_embedder(scoped_recall::LocalEmbedder::load(folder)?)),
        #[cfg(not(feature = "local-embedder"))]
        Some(_) => Err("--model needs `--features sqlite,local-embedder`".into()),
    }
}

/// The folder after `--model`, and the program's other arguments.
pub(crate) fn arguments() -> Result<(Option<PathBuf>, Vec<OsString>)> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let Some(at) = arguments.iter().position(|argument| argument == "--model") else {
        return Ok((None, arguments));
    };
    let folder = arguments.get(at + 1).ok_or("--model needs a folder")?.into();
    arguments.drain(at..=at + 1);
    Ok((Some(folder), arguments))
}

/// Every row of a file, with its line number.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<(usize, T)>> {
    let file =
        File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
    let mut rows = Vec::new();
    for (text, line) in BufReader::new(file).lines().zip(1..) {
        let text = text.map_err(|error| at_line(path, line, error))?;
        let json = text.trim_start_matches('\u{feff}');
        if !json.trim().is_empty() {
            // The parser sees one line at a time, so its own line number would mislead.
            let cause = |error: serde_json::Error| {
                error.to_string().replace(" at line 1 column ", " at column ")
            };
            rows.push((
                line,
                serde_json::from_str(json).map_err(|error| at_line(path, line, cause(error)))?,
            ));
        }
    }
    Ok(rows)
}

pub(crate) fn at_line(path: &Path, line: usize, cause: impl Display) -> Box<dyn Error> {
    format!("{}:{line}: {cause}", path.display()).into()
}

/// Ends a program, printing its error and each cause.
pub(crate) fn exit(result: Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    let causes = std::iter::successors(Some(&*error), |&error| error.source());
    eprintln!("error: {}", causes.map(ToString::to_string).collect::<Vec<_>>().join(": "));
    ExitCode::FAILURE
}
