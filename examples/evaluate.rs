//! Measures how well and how fast recall answers a file of questions.
//!
//! ```text
//! cargo run --release --features sqlite --example evaluate -- MEMORIES.jsonl QUESTIONS.jsonl
//! cargo run --release --features sqlite,local-embedder --example evaluate -- --model FOLDER MEMORIES.jsonl QUESTIONS.jsonl
//! ```
//!
//! `docs/search.md` describes the files. Each question's top ten goes to standard output, and a
//! summary to standard error.

mod jsonl;

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::{Instant, SystemTime};

use jsonl::{Memories, Result};
use scoped_recall::backend::Timestamp;
use scoped_recall::{AnyScope, Memory, MemoryError, Passage, Query, Scope, Version};
use serde::{Deserialize, Serialize};

const USAGE: &str = "usage: evaluate [--model FOLDER] MEMORIES.jsonl QUESTIONS.jsonl";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `scope`, `query` and `evidence`")]
struct Question {
    #[serde(with = "scoped_recall::trusted_scope")]
    scope: AnyScope,
    query: String,
    /// The ids of the memories that answer it.
    evidence: BTreeSet<String>,
    asked_at: Option<AskedAt>,
}

/// When a question is asked, and in which time zone.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct AskedAt {
    time: SystemTime,
    utc_offset_seconds: i32,
}

impl TryFrom<String> for AskedAt {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let invalid = |error| format!("`asked_at` is not a time in RFC 3339: {error}");
        let time: jiff::Timestamp = text.parse().map_err(invalid)?;
        let offset =
            jiff::fmt::temporal::Pieces::parse(&text).map_err(invalid)?.to_numeric_offset();
        let time = Timestamp::from_micros(time.as_microsecond()).into();
        Ok(Self { time, utc_offset_seconds: offset.map_or(0, |east| east.seconds()) })
    }
}

#[derive(Serialize)]
struct Answer {
    ids: Vec<String>,
    scores: Vec<f32>,
    micros: f64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match jsonl::arguments() {
        Ok((model, files)) if files.len() == 2 => {
            jsonl::exit(evaluate(model.as_deref(), files[0].as_ref(), files[1].as_ref()).await)
        }
        _ => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

async fn evaluate(model: Option<&Path>, memories_file: &Path, questions_file: &Path) -> Result<()> {
    // Before the load, which may be long.
    let questions = jsonl::read::<Question>(questions_file)?;
    let memories = Memories::temporary(model).await?;
    memories.load(memories_file).await?;

    let clock = Arc::new(Mutex::new(None));
    let (v0, v1) = (on_clock(&memories.v0, &clock), on_clock(&memories.v1, &clock));
    let mut out = BufWriter::new(std::io::stdout());
    let mut summary = Summary::default();
    for (line, Question { scope, query, evidence, asked_at }) in questions {
        *clock.lock().unwrap() = asked_at.map(|at| at.time);
        let query =
            Query::new(query).utc_offset_seconds(asked_at.map_or(0, |at| at.utc_offset_seconds));
        let answer = match &scope {
            AnyScope::V0(scope) => ask(&v0, scope, query).await,
            AnyScope::V1(scope) => ask(&v1, scope, query).await,
        };
        let answer = answer.map_err(|error| jsonl::at_line(questions_file, line, error))?;
        writeln!(out, "{}", serde_json::to_string(&answer)?)?;
        summary.add(&answer, &evidence);
    }
    out.flush()?;
    summary.print();
    Ok(())
}

/// `memory`, with a clock that shows the time in `clock` whenever there is one.
fn on_clock<V: Version>(memory: &Memory<V>, clock: &Arc<Mutex<Option<SystemTime>>>) -> Memory<V> {
    let clock = clock.clone();
    memory.clone().with_clock(move || clock.lock().unwrap().unwrap_or_else(SystemTime::now))
}

async fn ask<V: Version>(
    memory: &Memory<V>,
    scope: &Scope<V>,
    query: Query,
) -> std::result::Result<Answer, MemoryError> {
    let start = Instant::now();
    let recall = memory.at(scope).recall(query).await?;
    let micros = start.elapsed().as_nanos() as f64 / 1e3;
    let passages = recall.passages().iter();
    Ok(Answer {
        ids: passages.clone().filter_map(Passage::id).map(str::to_owned).collect(),
        scores: passages.filter_map(Passage::score).collect(),
        micros,
    })
}

#[derive(Default)]
struct Summary {
    /// How many questions have evidence, and the sums of two measures over them.
    judged: usize,
    recall: f64,
    reciprocal_rank: f64,
    micros: Vec<f64>,
}

impl Summary {
    fn add(&mut self, answer: &Answer, evidence: &BTreeSet<String>) {
        self.micros.push(answer.micros);
        if !evidence.is_empty() {
            let found = evidence.iter().filter(|id| answer.ids.contains(id)).count();
            let first = answer.ids.iter().position(|id| evidence.contains(id));
            self.judged += 1;
            self.recall += found as f64 / evidence.len() as f64;
            self.reciprocal_rank += first.map_or(0.0, |before| 1.0 / (before + 1) as f64);
        }
    }

    fn print(self) {
        let Self { judged, recall, reciprocal_rank, mut micros } = self;
        if judged == 0 {
            eprintln!("recall@10 is unknown: no question has evidence");
        } else {
            let mean = |sum: f64| sum / judged as f64;
            eprintln!("recall@10 {:.4} over {judged} questions with evidence", mean(recall));
            eprintln!("MRR@10 {:.4}", mean(reciprocal_rank));
        }
        if !micros.is_empty() {
            micros.sort_by(f64::total_cmp);
            let percentile = |percent: usize| micros[(micros.len() * percent).div_ceil(100) - 1];
            eprintln!("median {:.1} µs, p99 {:.1} µs", percentile(50), percentile(99));
        }
    }
}
