//! Asks the embedder for vectors, and decides what its failures cost.

use std::sync::Arc;
use std::time::Duration;

use futures_timer::Delay;
use futures_util::future::{Either, select};
use tracing::warn;

use super::embedder::{Embedder, ErasedEmbedder, Texts};
use crate::error::MemoryError;
use crate::memory::trace::{operation, traced};
use crate::store::backend::{Embedding, Row};

/// A text that every working model accepts.
const PROBE: &str = "hello";

/// A user waits for a query's vector, and loses little without it. A batch takes longer to make.
const QUERY_DEADLINE: Duration = Duration::from_secs(3);
const BATCH_DEADLINE: Duration = Duration::from_secs(10);

/// A longer deadline is as good as none, and could overflow the timer's clock.
const LONGEST_DEADLINE: Duration = Duration::from_secs(365 * 86_400);

type Hook = dyn Fn(&MemoryError) + Send + Sync;

/// The embedder, if there is one, and its settings.
#[derive(Clone, Default)]
pub(in crate::memory) struct Vectorizer {
    embedder: Option<Arc<dyn ErasedEmbedder>>,
    /// Replaces both default deadlines.
    pub(in crate::memory) deadline: Option<Duration>,
    pub(in crate::memory) is_strict: bool,
    pub(in crate::memory) on_error: Option<Arc<Hook>>,
}

impl Vectorizer {
    pub(in crate::memory) fn set_embedder(&mut self, embedder: impl Embedder) {
        self.embedder = Some(Arc::new(embedder));
    }

    pub(in crate::memory) fn has_embedder(&self) -> bool {
        self.embedder.is_some()
    }

    pub(super) fn embedder(&self) -> Option<&dyn ErasedEmbedder> {
        self.embedder.as_deref()
    }

    /// Gives a vector to each of `rows` that should have one, as far as the embedder can.
    pub(in crate::memory) async fn embed(&self, rows: &mut [Row]) -> Result<(), MemoryError> {
        let Some(embedder) = self.embedder() else {
            return Ok(());
        };
        let mut rows: Vec<_> =
            rows.iter_mut().filter(|row| row.vector.is_none() && is_embeddable(row)).collect();
        // Bisecting a failed batch saves the good texts in it. That is of no use if any failure fails
        // the write or there is only one text, and after a timeout it would keep the write waiting.
        let is_lone = rows.len() == 1;
        let is_final = |error: &MemoryError| {
            self.is_strict || is_lone || matches!(error, MemoryError::EmbedderTimeout { .. })
        };
        for batch in rows.chunks_mut(embedder.batch_size()) {
            if let Err(error) = self.embed_batch(embedder, batch, is_final).await {
                return if self.is_strict { Err(error) } else { Ok(()) };
            }
        }
        Ok(())
    }

    pub(super) async fn embed_query(&self, text: &str) -> Result<Option<Embedding>, MemoryError> {
        let Some(embedder) = self.embedder() else {
            return Ok(None);
        };
        match self.call(embedder, Texts::Queries, &[text]).await {
            Ok(mut vectors) => Ok(vectors.pop()),
            Err(error) if self.is_strict => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Gives a vector to every row whose text the embedder accepts, and returns the index and error
    /// of each other row. It fails if the embedder is down, or if `is_final` holds for an error.
    ///
    /// A model refuses a whole batch for one text, so a batch that fails is bisected. Few clients can
    /// say whether a text or an outage was the cause, so a harmless text is tried to find out.
    pub(super) async fn embed_batch(
        &self,
        embedder: &dyn ErasedEmbedder,
        rows: &mut [&mut Row],
        is_final: impl Fn(&MemoryError) -> bool,
    ) -> Result<Vec<(usize, MemoryError)>, MemoryError> {
        let (mut parts, mut refused) = (Vec::new(), Vec::new());
        parts.push(0..rows.len());
        while let Some(part) = parts.pop() {
            let texts: Vec<_> = rows[part.clone()].iter().map(|row| &*row.text).collect();
            match self.call(embedder, Texts::Memories, &texts).await {
                Ok(vectors) => {
                    for (row, vector) in rows[part].iter_mut().zip(vectors) {
                        row.vector = Some(Arc::new(vector));
                    }
                }
                Err(error) if is_final(&error) => return Err(error),
                Err(error) => {
                    self.call(embedder, Texts::Memories, &[PROBE]).await?;
                    if part.len() == 1 {
                        refused.push((part.start, error));
                    } else {
                        let middle = part.start.midpoint(part.end);
                        parts.extend([middle..part.end, part.start..middle]);
                    }
                }
            }
        }
        Ok(refused)
    }

    /// One call within the deadline. A failure is traced and goes to the hook.
    async fn call(
        &self,
        embedder: &dyn ErasedEmbedder,
        kind: Texts,
        texts: &[&str],
    ) -> Result<Vec<Embedding>, MemoryError> {
        let deadline = self.deadline.unwrap_or(match kind {
            Texts::Queries => QUERY_DEADLINE,
            Texts::Memories => BATCH_DEADLINE,
        });
        let timer = Delay::new(deadline.min(LONGEST_DEADLINE));
        let within_deadline = async {
            match select(embedder.embed(kind, texts), timer).await {
                Either::Left((answer, _)) => answer,
                Either::Right(_) => Err(MemoryError::EmbedderTimeout { deadline }),
            }
        };
        let answer = traced(operation!("embed", texts = texts.len()), within_deadline).await;
        if let Err(error) = &answer {
            // The error's own message has no text in it. Its cause may quote some, so it stays out.
            warn!(kind = ?error.kind(), texts = texts.len(), "{error}");
            if let Some(hook) = &self.on_error {
                hook(error);
            }
        }
        answer
    }
}

/// Whether a row should have a vector. Hosted models refuse blank text, which format 1 could store.
pub(super) fn is_embeddable(row: &Row) -> bool {
    row.is_searchable() && !row.text.trim().is_empty()
}
