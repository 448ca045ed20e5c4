//! Embedders, and what their failures cost.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use scoped_recall::{
    Embedder, ErrorKind, InMemory, Memory, MemoryError, Record, V0, VectorError, scope,
};

use crate::watched::soon;
use crate::{at, recalled, texts};

/// Tells food from everything else, four texts at a time, until it has no calls left. It refuses
/// a batch that has "poison" in it, and never answers one that has "sloth".
#[derive(Clone)]
struct Topics {
    model: &'static str,
    calls_left: Arc<AtomicUsize>,
    batches: Arc<Mutex<Vec<usize>>>,
}

impl Topics {
    fn new(model: &'static str, calls: usize) -> Self {
        Self { model, calls_left: Arc::new(calls.into()), batches: Arc::default() }
    }

    fn batches(&self) -> Vec<usize> {
        self.batches.lock().unwrap().clone()
    }
}

impl Embedder for Topics {
    type Error = io::Error;

    fn model(&self) -> &str {
        self.model
    }

    async fn embed(&self, texts: &[&str]) -> io::Result<Vec<Vec<f32>>> {
        self.batches.lock().unwrap().push(texts.len());
        let call = self
            .calls_left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        call.map_err(|_| io::Error::other("over quota"))?;
        if texts.iter().any(|text| text.contains("poison")) {
            return Err(io::Error::other("refused"));
        }
        if texts.iter().any(|text| text.contains("sloth")) {
            std::future::pending::<()>().await;
        }
        let is_food = |text: &str| text.contains("tofu") || text.contains("dinner");
        Ok(texts
            .iter()
            .map(|text| vec![f32::from(is_food(text)), f32::from(!is_food(text))])
            .collect())
    }

    fn batch_size(&self) -> usize {
        4
    }
}

/// Gives the same answer to everything.
struct Fixed(Vec<Vec<f32>>);

impl Embedder for Fixed {
    type Error = io::Error;

    fn model(&self) -> &str {
        "fixed"
    }

    async fn embed(&self, _: &[&str]) -> io::Result<Vec<Vec<f32>>> {
        Ok(self.0.clone())
    }
}

/// A memory, and the messages of the errors that its hook is given.
fn hooked(embedder: impl Embedder) -> (Memory<V0>, Arc<Mutex<Vec<String>>>) {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let seen = errors.clone();
    let hook = move |error: &MemoryError| seen.lock().unwrap().push(error.to_string());
    (Memory::new(InMemory::new()).with_embedder(embedder).on_embedder_error(hook), errors)
}

fn tofu(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("tofu {number}"))
}

#[tokio::test]
async fn the_embedder_gets_batches_of_what_needs_a_vector() {
    let topics = Topics::new("m", 99);
    let here = at(&Memory::new(InMemory::new()).with_embedder(topics.clone()), "t");
    let notes = (0..5).map(|number| Record::new(format!("note {number}")));
    let others = ["Loves tofu".into(), Record::new("given").vector("m", [0.0, 1.0])];
    here.remember_all(notes.chain(others)).await.unwrap();
    assert_eq!(recalled(&here, " ").await, [""; 0]);
    assert_eq!(recalled(&here, "dinner").await[0], "Loves tofu");
    assert_eq!(topics.batches(), [4, 2, 1]);
}

#[tokio::test]
async fn an_outage_costs_vectors_and_no_write_or_recall() {
    let topics = Topics::new("m", 0);
    let (memory, errors) = hooked(topics.clone());
    let here = at(&memory, "t");
    here.remember("Loves chess").await.unwrap();
    here.remember_all(tofu(9)).await.unwrap();
    assert_eq!(recalled(&here, "chess").await, ["Loves chess"]);
    assert_eq!(recalled(&here, "dinner").await, [""; 0]);
    // After one batch and the probe, the rest of a write is not tried.
    assert_eq!(topics.batches(), [1, 4, 1, 1, 1]);
    assert_eq!(*errors.lock().unwrap(), ["the embedder failed"; 5]);

    topics.calls_left.store(99, Ordering::Relaxed);
    assert_eq!(memory.reembed().await.unwrap().embedded, 10);
    assert!(recalled(&here, "dinner").await[0].starts_with("tofu"));
}

#[tokio::test]
async fn a_refused_text_costs_only_its_own_vector() {
    let (memory, _) = hooked(Topics::new("m", 99));
    let here = at(&memory, "t");
    here.remember_all(tofu(2).chain(["tofu poison".into()]).chain(tofu(6).skip(2))).await.unwrap();
    assert_eq!(recalled(&here, "dinner").await.len(), 6);
    assert_eq!(recalled(&here, "poison").await, ["tofu poison"]);
}

#[tokio::test]
async fn a_silent_embedder_costs_each_call_one_deadline() {
    let topics = Topics::new("m", 99);
    let (memory, errors) = hooked(topics.clone());
    let memory = memory.with_embedder_deadline(Duration::from_millis(5));
    let here = at(&memory, "t");
    soon(here.remember_all(["sloth".to_owned()].into_iter().chain(tofu(8)))).await.unwrap();
    assert_eq!(soon(recalled(&here, "sloth")).await, ["sloth"]);
    assert_eq!((topics.batches(), errors.lock().unwrap().len()), (vec![4, 1], 2));

    let report = soon(memory.reembed()).await.unwrap();
    assert_eq!((report.embedded, report.skipped.len()), (8, 1));
    let error = soon(at(&memory.with_strict_embedder(), "t").recall("sloth")).await.unwrap_err();
    assert!(matches!(error, MemoryError::EmbedderTimeout { .. }));
    assert_eq!(error.kind(), ErrorKind::Unavailable);
}

#[tokio::test]
async fn any_deadline_is_accepted() {
    let (memory, errors) = hooked(Topics::new("m", 99));
    at(&memory.with_embedder_deadline(Duration::MAX), "t").remember("tofu").await.unwrap();
    assert_eq!(errors.lock().unwrap().len(), 0);
}

#[tokio::test]
async fn a_strict_memory_fails_with_a_typed_error_and_changes_nothing() {
    let (memory, errors) = hooked(Topics::new("m", 2));
    let here = at(&memory.with_strict_embedder(), "t");
    here.remember(Record::new("kept").id("0")).await.unwrap();
    let batch = (0..8).map(|id| Record::new("lost").id(id.to_string()));
    for error in
        [here.remember_all(batch).await.unwrap_err(), here.recall("kept").await.unwrap_err()]
    {
        assert!(
            matches!(&error, MemoryError::Embedder { source, .. } if source.to_string() == "over quota")
        );
        assert_eq!(error.kind(), ErrorKind::Unavailable);
    }
    assert_eq!(texts(&here.standing(9).await.unwrap()), ["kept"]);
    assert_eq!(errors.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn an_unusable_answer_is_a_failure_like_any_other() {
    async fn failure(embedder: impl Embedder) -> MemoryError {
        let (memory, errors) = hooked(embedder);
        at(&memory, "t").remember("kept").await.unwrap();
        assert_eq!(errors.lock().unwrap().len(), 1);
        at(&memory.with_strict_embedder(), "t").remember("lost").await.unwrap_err()
    }
    let error = failure(Fixed(vec![])).await;
    assert!(matches!(error, MemoryError::EmbedderCount { texts: 1, vectors: 0, .. }));
    let error = failure(Fixed(vec![vec![]])).await;
    assert!(matches!(error, MemoryError::EmbedderVector(VectorError::Empty)));
    assert_eq!(failure(Topics::new("", 9)).await.kind(), ErrorKind::Fault);
}

#[tokio::test]
async fn reembedding_resumes_after_an_outage() {
    let memory = Memory::new(InMemory::new());
    assert!(matches!(memory.reembed().await, Err(MemoryError::NoEmbedder)));
    let old = memory.clone().with_embedder(Topics::new("old", 99));
    for scope in ["a", "b/c"] {
        at(&old, scope).remember_all(tofu(6)).await.unwrap();
    }
    let before = texts(&at(&memory, "a").standing(9).await.unwrap());

    let new = memory.clone().with_embedder(Topics::new("new", 99));
    assert_eq!(recalled(&at(&new, "a"), "dinner").await.len(), 0);
    assert_eq!(recalled(&at(&new, "a"), "tofu").await.len(), 6);

    let failing = memory.clone().with_embedder(Topics::new("new", 1));
    assert!(matches!(failing.reembed().await, Err(MemoryError::Embedder { .. })));
    assert_eq!(new.reembed().await.unwrap().embedded, 8);
    assert_eq!(new.reembed().await.unwrap().embedded, 0);
    assert_eq!(recalled(&at(&new, "a"), "dinner").await.len(), 6);
    assert_eq!(texts(&at(&memory, "a").standing(9).await.unwrap()), before);
}

#[tokio::test]
async fn reembedding_skips_and_names_what_is_refused() {
    let memory = Memory::new(InMemory::new());
    for scope in ["a", "b/c"] {
        at(&memory, scope).remember(Record::new("poison").id("bad")).await.unwrap();
        at(&memory, scope).remember_all(tofu(6)).await.unwrap();
    }
    let memory = memory.with_embedder(Topics::new("m", 99));
    for embedded in [12, 0] {
        let report = memory.reembed().await.unwrap();
        let mut skipped: Vec<_> =
            report.skipped.iter().map(|it| (it.scope.path(), it.id.as_str())).collect();
        skipped.sort_unstable();
        assert_eq!((report.embedded, skipped), (embedded, vec![("a", "bad"), ("b/c", "bad")]));
    }
}

#[tokio::test]
async fn one_subtree_is_reembedded_alone() {
    let memory = Memory::new(InMemory::new());
    for scope in ["t", "t/u", "t/u/s", "t/v"] {
        at(&memory, scope).remember_all(tofu(2)).await.unwrap();
    }
    let memory = memory.with_embedder(Topics::new("m", 99));
    assert_eq!(memory.subtree(&scope!("t/u")).reembed().await.unwrap().embedded, 4);
    assert_eq!(recalled(&at(&memory, "t/v"), "dinner").await.len(), 0);
    assert_eq!(memory.reembed().await.unwrap().embedded, 4);
}
