//! Times scoped-recall beside its rivals, through the public API and with default settings.
//!
//! ```text
//! cargo run --release -p rivals -- [CASE…] [MEMORIES.jsonl QUESTIONS.jsonl]
//! ```
//!
//! With no case it runs them all, and with no files it makes up a corpus. PostgreSQL is measured if
//! `SCOPED_RECALL_POSTGRES_URL` names an empty database that the cases may fill.

mod corpus;
mod database;
#[cfg(feature = "local-embedder")]
mod embedding;
mod footprint;
mod growth;
mod heap;
mod operations;
mod ours;
mod pgvector;
mod postgres;
mod round_trips;
mod rows;
mod stress;
mod tantivy;
mod timing;
mod turn;
mod vectors;
mod warm;
mod writers;

use corpus::Corpus;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Case = fn(&Corpus) -> Result;

const CASES: &[(&str, Case)] = &[
    ("tenants", warm::many_scopes),
    ("large", warm::one_scope),
    ("threads", warm::two_threads),
    ("neighbours", warm::other_tenants),
    ("write", warm::after_a_write),
    ("postgres", postgres::warm_recall),
    ("first", rows::first_recall),
    ("load", rows::batch_load),
    ("memory", footprint::per_scope),
    ("budget", footprint::against_the_budget),
    ("growth", growth::tenfold),
    ("typo", warm::with_a_typo),
    #[cfg(feature = "local-embedder")]
    ("embed", embedding::one_query),
    ("stress", stress::beside_a_troubled_tenant),
    ("busy", stress::within_a_busy_tenant),
    ("turn", turn::warm_turn),
    ("operations", operations::small_and_large),
    ("writers", writers::many_tenants),
    ("vectors", vectors::against_a_flat_scan),
    ("pgvector", pgvector::exact_and_hnsw),
];

fn main() -> Result {
    let is_case = |name: &String| CASES.iter().any(|(case, _)| case == name);
    let (chosen, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(is_case);
    let corpus = match &files[..] {
        [] => Corpus::made_up(),
        [memories, questions] => Corpus::read(memories, questions)?,
        _ => {
            return Err(format!(
                "give two files or none, and cases among {:?}",
                Vec::from_iter(CASES.iter().map(|case| case.0))
            )
            .into());
        }
    };
    for (name, case) in CASES {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            case(&corpus)?;
        }
    }
    Ok(())
}
