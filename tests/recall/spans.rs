//! What tracing is told.

use std::io::{self, Read, Seek};
use std::sync::Arc;

use scoped_recall::{Embedder, Query, Record};
use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::cache::filled;
use crate::watched::until;
use crate::{at, recalled};

/// Fails with an error that quotes what it was given, as hosted models do.
struct Quoting;

impl Embedder for Quoting {
    type Error = io::Error;

    fn model(&self) -> &str {
        "m"
    }

    async fn embed(&self, texts: &[&str]) -> io::Result<Vec<Vec<f32>>> {
        Err(io::Error::other(texts.concat()))
    }
}

#[tokio::test]
async fn spans_tell_outcomes_and_counts_and_nothing_private() {
    let file = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = || tracing_subscriber::fmt().with_max_level(Level::TRACE);
    // With one subscriber alone, tracing lets another test's thread switch a span off for all.
    let _second = tracing::Dispatch::new(subscriber().with_writer(io::sink).finish());
    let subscriber = subscriber().with_span_events(FmtSpan::CLOSE).with_writer(file.clone());
    let _default = tracing::subscriber::set_default(subscriber.finish());

    let (store, memory) = filled(&[], 0).await;
    let here = at(&memory.with_embedder(Quoting), "secret-tenant/secret-user");
    for number in 0..2 {
        let record = Record::new(format!("secret zebra {number}")).id(format!("secret-{number}"));
        here.remember(record).await.unwrap();
    }
    assert_eq!(recalled(&here, "secret zebra").await.len(), 2);
    here.standing(1).await.unwrap();
    here.recall(Query::new("secret").vector("m", [f32::NAN])).await.unwrap_err();
    let gate = store.gate(|_, _| true);
    let dropped = tokio::spawn(here.recall(Query::new("secret").limit(7)));
    until(|| gate.waiting() == 1).await;
    dropped.abort();
    dropped.await.unwrap_err();

    let mut log = String::new();
    (&*file).rewind().and_then(|()| (&*file).read_to_string(&mut log)).unwrap();
    for expected in [
        r#"recall{depth=2 limit=10 found=2 outcome="ok"}"#,
        r#"standing{depth=2 limit=1 found=1 outcome="ok"}"#,
        r#"recall{depth=2 limit=10 outcome="invalid_input"}"#,
        r#"recall{depth=2 limit=7 outcome="cancelled"}"#,
        r#"load{depth=2 outcome="ok"}"#,
        r#"embed{texts=1 outcome="unavailable"}"#,
        "the embedder failed kind=Unavailable",
    ] {
        assert!(log.contains(expected), "{expected} is not in:\n{log}");
    }
    assert!(!log.contains("secret"), "{log}");
}
