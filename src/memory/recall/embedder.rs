//! The application's embedding model.

use std::error::Error;
use std::pin::Pin;
use std::sync::Arc;

use crate::error::MemoryError;
use crate::memory::limits;
use crate::store::backend::Embedding;

/// A model that turns texts into vectors, for
/// [`Memory::with_embedder`](crate::Memory::with_embedder).
///
/// No lock is held while it runs. If it fails or misses its deadline, a recall goes by keywords
/// alone and a memory is stored with no vector, unless the memory is
/// [strict](crate::Memory::with_strict_embedder). After a failure it may be given the word "hello",
/// which tells a text that it refuses from an outage.
///
/// ```
/// use std::convert::Infallible;
/// use scoped_recall::{Embedder, InMemory, Memory, V0, scope};
///
/// /// Stands in for a client of a real model.
/// struct Topics;
///
/// impl Embedder for Topics {
///     type Error = Infallible;
///
///     fn model(&self) -> &str {
///         "topics-1"
///     }
///
///     async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Infallible> {
///         let is_food = |text: &str| text.contains("tofu") || text.contains("dinner");
///         Ok(texts.iter().map(|text| if is_food(text) { vec![1.0, 0.0] } else { vec![0.0, 1.0] }).collect())
///     }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).with_embedder(Topics).at(&scope!("acme/alice"));
/// alice.remember_all(["Loves tofu", "Plays chess"]).await?;
/// assert_eq!(alice.recall("dinner ideas").await?.passages()[0].text().expose(), "Loves tofu");
/// # Ok(()) }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an embedder",
    note = "fix: wrap the model's client in a type of your own, and implement `Embedder` for it"
)]
pub trait Embedder: Send + Sync + 'static {
    /// Why the model gave no answer.
    type Error: Into<Box<dyn Error + Send + Sync>>;

    /// The name that is stored with each vector, of 1 to 512 bytes.
    ///
    /// Vectors of different names are never compared, so change it whenever the model changes.
    fn model(&self) -> &str;

    /// One vector for each of `texts`, in order and of any length. No text is blank.
    ///
    /// A model that computes in this process should do so off the executor.
    fn embed(
        &self,
        texts: &[&str],
    ) -> impl Future<Output = Result<Vec<Vec<f32>>, Self::Error>> + Send;

    /// The same for queries, for a model that treats them differently.
    fn embed_queries(
        &self,
        queries: &[&str],
    ) -> impl Future<Output = Result<Vec<Vec<f32>>, Self::Error>> + Send {
        self.embed(queries)
    }

    /// The most texts that one call is given. The default is 64.
    fn batch_size(&self) -> usize {
        64
    }

    /// Whether the same call may work later, which decides the error's
    /// [`kind`](MemoryError::kind). By default it may.
    fn is_transient(&self, _error: &Self::Error) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub(super) enum Texts {
    Memories,
    Queries,
}

type Embedded<'a> = Pin<Box<dyn Future<Output = Result<Vec<Embedding>, MemoryError>> + Send + 'a>>;

/// An [`Embedder`] of any type, whose answers are checked.
pub(super) trait ErasedEmbedder: Send + Sync {
    fn model(&self) -> &str;
    fn batch_size(&self) -> usize;
    fn embed<'a>(&'a self, kind: Texts, texts: &'a [&'a str]) -> Embedded<'a>;
}

impl<E: Embedder> ErasedEmbedder for E {
    fn model(&self) -> &str {
        Embedder::model(self)
    }

    fn batch_size(&self) -> usize {
        Embedder::batch_size(self).max(1)
    }

    fn embed<'a>(&'a self, kind: Texts, texts: &'a [&'a str]) -> Embedded<'a> {
        Box::pin(async move {
            let model: Arc<str> = Embedder::model(self).into();
            limits::check_name("embedder's model", &model).map_err(|error| {
                MemoryError::Embedder { transient: false, source: error.into() }
            })?;
            let answer = match kind {
                Texts::Memories => Embedder::embed(self, texts).await,
                Texts::Queries => self.embed_queries(texts).await,
            };
            let failed = |error| MemoryError::Embedder {
                transient: self.is_transient(&error),
                source: error.into(),
            };
            let vectors = answer.map_err(failed)?;
            if vectors.len() != texts.len() {
                return Err(MemoryError::EmbedderCount {
                    texts: texts.len(),
                    vectors: vectors.len(),
                });
            }
            let checked = vectors.into_iter().map(|values| {
                limits::check_vector(&values).map_err(MemoryError::EmbedderVector)?;
                Ok(Embedding { model: model.clone(), values: values.into() })
            });
            checked.collect()
        })
    }
}
