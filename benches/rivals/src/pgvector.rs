//! Recall by vector on PostgreSQL, against pgvector's exact scan and its HNSW index.

use std::cell::RefCell;
use std::time::Instant;

use scoped_recall::{Memory, Postgres};
use sqlx::{Connection, PgConnection};

use crate::Result;
use crate::corpus::Corpus;
use crate::database::postgres_url;
use crate::ours::wait;
use crate::vectors::{Vector, Vectors, exhaustive_recall, recall};

const INSERT: &str = "
    INSERT INTO rival_vectors SELECT $1 + n, ($2::real[])[n * 384 + 1 : n * 384 + 384]::vector
    FROM generate_series(0, cardinality($2::real[]) / 384 - 1) n";

/// The vectors have unit length, so the inner product ranks as the cosine does, and is cheaper.
const SEARCH: &str =
    "SELECT id FROM rival_vectors ORDER BY embedding <#> (SELECT $1::real[]::vector) LIMIT 10";

pub(crate) fn exact_and_hnsw(corpus: &Corpus) -> Result {
    let Some(url) = postgres_url() else {
        return Ok(());
    };
    let connect = |settings: &'static str| -> Result<_> {
        let mut db = wait(PgConnection::connect(&url))?;
        wait(sqlx::raw_sql(settings).execute(&mut db))?;
        Ok(RefCell::new(db))
    };
    let db = connect("SET maintenance_work_mem = '1GB'")?;
    let run = |sql: &'static str| wait(sqlx::raw_sql(sql).execute(&mut *db.borrow_mut()));
    if let Err(error) = run("CREATE EXTENSION IF NOT EXISTS vector") {
        println!("pgvector is not measured: {error}");
        return Ok(());
    }
    println!("Recall by vector among 100,000 of 384 values, PostgreSQL");
    let vectors = Vectors::made_up();
    let here = vectors.remember(&Memory::new(wait(Postgres::connect(&url))?), corpus)?;

    let start = Instant::now();
    run("CREATE TABLE rival_vectors (id integer, embedding vector(384))")?;
    for (first, batch) in (0..).step_by(500).zip(vectors.stored.chunks(500)) {
        let insert = sqlx::query(INSERT).bind::<i32>(first).bind(batch.as_flattened());
        wait(insert.execute(&mut *db.borrow_mut()))?;
    }
    let (written, start) = (start.elapsed(), Instant::now());
    run("CREATE INDEX rival_hnsw ON rival_vectors USING hnsw (embedding vector_ip_ops)")?;
    let indexed = start.elapsed();
    run("VACUUM ANALYZE rival_vectors")?;
    let sizes =
        "SELECT pg_table_size('rival_vectors') / 1000000, pg_table_size('rival_hnsw') / 1000000";
    let (table, index): (i64, i64) = wait(sqlx::query_as(sizes).fetch_one(&mut *db.borrow_mut()))?;
    println!(
        "  pgvector: written in {written:.1?}, {table} MB; HNSW built in {indexed:.1?}, {index} MB"
    );

    let searcher = |settings| -> Result<_> {
        let db = connect(settings)?;
        Ok(move |query: &Vector| -> Result<Vec<usize>> {
            let search = sqlx::query_scalar::<_, i32>(SEARCH).bind(&query[..]);
            let ids = wait(search.fetch_all(&mut *db.borrow_mut()))?;
            Ok(ids.into_iter().map(|id| id as usize).collect())
        })
    };
    let exact = searcher("SET enable_indexscan = off; SET jit = off")?;
    let flat_scan = |query: &Vector| Ok(vectors.flat_scan(query));
    vectors.race(&[
        ("scoped-recall", &|query| recall(&here, query, 10), &|query| {
            exhaustive_recall(&here, query)
        }),
        ("pgvector, exact", &exact, &flat_scan),
        ("HNSW, ef_search 40", &searcher("SET hnsw.ef_search = 40")?, &flat_scan),
        ("HNSW, ef_search 200", &searcher("SET hnsw.ef_search = 200")?, &flat_scan),
    ])?;
    run("DROP TABLE rival_vectors")?;
    Ok(())
}
