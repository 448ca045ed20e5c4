//! Warm recall on PostgreSQL, against its own full-text search.

use std::cell::RefCell;

use scoped_recall::{Memory, Postgres, V0};
use sqlx::{Connection, PgConnection};

use crate::Result;
use crate::corpus::Corpus;
use crate::database::postgres_url;
use crate::ours::{self, TENANTS, wait};
use crate::timing::race;

/// Any of the question's words may match, as in recall. `plainto_tsquery` alone would ask for all.
const SEARCH: &str = "
    SELECT id, text FROM rival_memories, CAST(replace(plainto_tsquery('english', $2)::text, '&', '|') AS tsquery) query
    WHERE scope = $1 AND words @@ query ORDER BY ts_rank(words, query) DESC LIMIT 10";

/// The planner may do best with either, so each gets its own race.
const INDEXES: [(&str, &str); 2] = [
    (
        "a GIN index of scope and words",
        "CREATE INDEX rival_index ON rival_memories USING gin (scope, words)",
    ),
    ("a B-tree of scope", "CREATE INDEX rival_index ON rival_memories (scope)"),
];

pub(crate) fn warm_recall(corpus: &Corpus) -> Result {
    let Some(url) = postgres_url() else {
        return Ok(());
    };
    let memory = Memory::<V0>::new(wait(Postgres::connect(&url))?);
    // A bare connection spares the rival a pool's checks.
    let db = RefCell::new(wait(PgConnection::connect(&url))?);
    let run = |sql: &'static str| wait(sqlx::raw_sql(sql).execute(&mut *db.borrow_mut()));
    run("CREATE EXTENSION IF NOT EXISTS btree_gin; SET maintenance_work_mem = '512MB';
         DROP TABLE IF EXISTS rival_memories;
         CREATE TABLE rival_memories (scope text, id text, text text,
             words tsvector GENERATED ALWAYS AS (to_tsvector('english', text)) STORED)")?;
    for tenant in 0..TENANTS {
        let turns = corpus.tenant(tenant);
        ours::load(&memory, tenant, &turns)?;
        let (ids, texts): (Vec<_>, Vec<_>) =
            turns.into_iter().map(|turn| (turn.id, turn.text)).unzip();
        let insert = sqlx::query(
            "INSERT INTO rival_memories SELECT $1, * FROM unnest($2::text[], $3::text[])",
        );
        wait(insert.bind(tenant.to_string()).bind(ids).bind(texts).execute(&mut *db.borrow_mut()))?;
    }

    let recall = |tenant, question: &str| ours::recall(&memory, tenant, question);
    let search = |tenant: usize, question: &str| {
        let search = sqlx::query_as(SEARCH).bind(tenant.to_string()).bind(question);
        let rows: Vec<(String, String)> = wait(search.fetch_all(&mut *db.borrow_mut()))?;
        Ok(rows.iter().map(|(_, text)| text.len()).sum())
    };
    let round_trip =
        |_, _: &str| Ok(wait(sqlx::query("SELECT 1").execute(&mut *db.borrow_mut())).map(|_| 0)?);
    for (name, index) in INDEXES {
        run(index)?;
        run("VACUUM ANALYZE")?;
        race(
            "Warm recall on PostgreSQL, 1,000 scopes",
            &corpus.questions(TENANTS, 4_000),
            &[
                ("scoped-recall", &recall),
                (&format!("full-text search with {name}"), &search),
                ("SELECT 1", &round_trip),
            ],
        )?;
        run("DROP INDEX rival_index")?;
    }
    run("DROP TABLE rival_memories")?;
    Ok(())
}
