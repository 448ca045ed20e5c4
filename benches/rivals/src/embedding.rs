//! How long the built-in embedder takes for one text.

use scoped_recall::{Embedder, LocalEmbedder};

use crate::Result;
use crate::corpus::Corpus;
use crate::ours::wait;
use crate::timing::Times;

pub(crate) fn one_query(corpus: &Corpus) -> Result {
    let Ok(folder) = std::env::var("SCOPED_RECALL_MODEL") else {
        println!(
            "The embedder is not measured: SCOPED_RECALL_MODEL does not name a model's folder"
        );
        return Ok(());
    };
    let model = LocalEmbedder::load(folder)?;
    let (mut queries, mut memories) = (Times::default(), Times::default());
    for ((_, question), turn) in corpus.mixed_questions(300).into_iter().zip(corpus.turns(0)) {
        queries.time(|| Ok(wait(model.embed_queries(&[question]))?))?;
        memories.time(|| Ok(wait(model.embed(&[&turn.text]))?))?;
    }
    println!("Embedding on one thread\n  a query: {queries}\n  a memory: {memories}");
    Ok(())
}
