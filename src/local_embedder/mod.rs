//! An embedder that runs a sentence model on the CPU.

mod model;

use std::fmt;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use async_lock::Semaphore;
use futures_util::{StreamExt, TryStreamExt, stream};
use model::Model;

use crate::error::ModelError;
use crate::memory::Embedder;

/// An [`Embedder`] that runs a sentence model in this process, with no server and no network.
///
/// It loads a folder with `tokenizer.json` and `onnx/model_quantized.onnx`. This downloads
/// all-MiniLM-L6-v2, a model of 23 MB for English:
///
/// ```sh
/// curl -fL --create-dirs -o 'all-MiniLM-L6-v2/#1' 'https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/{tokenizer.json,onnx/model_quantized.onnx}'
/// ```
///
/// ```no_run
/// use scoped_recall::{InMemory, LocalEmbedder, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let embedder = LocalEmbedder::load("all-MiniLM-L6-v2")?;
/// let alice = Memory::<V0>::new(InMemory::new()).with_embedder(embedder).at(&scope!("acme/alice"));
/// alice.remember_all(["Alice is vegetarian", "Alice drives a Volvo"]).await?;
///
/// let recall = alice.recall("What should I cook?").await?;
/// assert_eq!(recall.passages()[0].text().expose(), "Alice is vegetarian");
/// # Ok(()) }
/// ```
///
/// A text's vector is the mean over its first 256 tokens, and depends on that text alone. The model
/// runs off the executor, on at most one thread for each core. Clones share it.
#[derive(Clone)]
pub struct LocalEmbedder {
    model: Arc<Model>,
    cores: usize,
    idle_cores: Arc<Semaphore>,
}

impl LocalEmbedder {
    /// Loads the model in `folder`. This blocks, so call it at start-up.
    ///
    /// # Errors
    ///
    /// [`Unreadable`](ModelError::Unreadable) or [`Invalid`](ModelError::Invalid), with the file.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, ModelError> {
        let model = Arc::new(Model::load(folder.as_ref())?);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self { model, cores, idle_cores: Arc::new(Semaphore::new(cores)) })
    }

    /// A core is acquired for each text and not for each batch, so that a query can run between the
    /// texts of a large write.
    async fn vector(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        let core = self.idle_cores.acquire_arc().await;
        let (model, text) = (self.model.clone(), text.to_owned());
        blocking::unblock(move || {
            // The work goes on if its caller is dropped, so it must keep the permit.
            let _core = core;
            model.vector(&text).map_err(ModelError::Failed)
        })
        .await
    }
}

impl Embedder for LocalEmbedder {
    type Error = ModelError;

    /// `local-` and a digest of the model's files.
    fn model(&self) -> &str {
        &self.model.name
    }

    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let vectors: Vec<_> = texts.iter().map(|text| self.vector(text)).collect();
        stream::iter(vectors).buffered(self.cores).try_collect().await
    }

    /// Small, so that a call meets its deadline on a busy machine. Batches gain nothing here.
    fn batch_size(&self) -> usize {
        2 * self.cores
    }

    fn is_transient(&self, _: &ModelError) -> bool {
        false
    }
}

impl fmt::Debug for LocalEmbedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalEmbedder").field(&self.model.name).finish()
    }
}
