//! A sentence model in the ONNX format, run by rten.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use rten::{ModelOptions, RunOptions, ThreadPool, Value};
use sha2::{Digest, Sha256};
use tokenizers::{Tokenizer, TruncationParams};

use crate::error::ModelError;

type Cause = Box<dyn Error + Send + Sync>;

const TOKENIZER_FILE: &str = "tokenizer.json";
const NETWORK_FILE: &str = "onnx/model_quantized.onnx";

/// The most tokens that the authors of all-MiniLM-L6-v2 give it.
const MOST_TOKENS: usize = 256;
/// The tokenizer reads a whole text before it truncates the tokens. So a long text is first cut to
/// this many bytes, which is ample for [`MOST_TOKENS`].
const MOST_BYTES: usize = 32 * MOST_TOKENS;

pub(super) struct Model {
    /// Made from a digest of the files, so that it changes whenever the vectors would.
    pub(super) name: String,
    tokenizer: Tokenizer,
    network: rten::Model,
}

impl Model {
    pub(super) fn load(folder: &Path) -> Result<Self, ModelError> {
        let read = |file| {
            let path = folder.join(file);
            std::fs::read(&path).map_err(|cause| ModelError::Unreadable { path, cause })
        };
        let invalid = |file| move |source| ModelError::Invalid { path: folder.join(file), source };
        let (tokenizer, network) = (read(TOKENIZER_FILE)?, read(NETWORK_FILE)?);
        let digest = Sha256::new().chain_update(&tokenizer).chain_update(&network).finalize();
        let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();

        let tokenizer = load_tokenizer(&tokenizer).map_err(invalid(TOKENIZER_FILE))?;
        let network = ModelOptions::with_all_ops().prepack_weights(true).load(network);
        let network = network.map_err(Cause::from).map_err(invalid(NETWORK_FILE))?;
        let model = Self { name: format!("local-{digest}"), tokenizer, network };
        // A model with other inputs or outputs should fail at start-up, and not on a user's text.
        model.vector("trial").map_err(invalid(NETWORK_FILE))?;
        Ok(model)
    }

    /// Mean pooling: the mean of the last hidden layer over the tokens of `text`.
    ///
    /// Texts are never batched. A quantised model scales its values by the whole batch, so one text
    /// would sway the vector of another.
    pub(super) fn vector(&self, text: &str) -> Result<Vec<f32>, Cause> {
        thread_local! {
            /// Running several texts at once, each on one thread, gets more out of the cores than
            /// spreading one text over them all.
            static ONE_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
        }
        let tokens =
            self.tokenizer.encode_fast(&text[..text.floor_char_boundary(MOST_BYTES)], true)?;
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", tokens.get_ids()),
            ("attention_mask", tokens.get_attention_mask()),
            ("token_type_ids", tokens.get_type_ids()),
        ] {
            // Not every model takes all three.
            if let Some(input) = self.network.find_node(name) {
                let values: Vec<_> = values.iter().map(|value| value.cast_signed()).collect();
                inputs.push((input, Value::from_shape([1, tokens.len()], values)?.into()));
            }
        }
        let output = self.network.node_id("last_hidden_state")?;
        let options = RunOptions::default().with_thread_pool(Some(ONE_THREAD.with(Arc::clone)));
        let [states] = self.network.run_n(inputs, [output], Some(options))?;
        let ([_, count, width], states) = states.into_shape_vec::<f32, 3>()?;
        let mean = |at| states.iter().skip(at).step_by(width).sum::<f32>() / count as f32;
        Ok((0..width).map(mean).collect())
    }
}

fn load_tokenizer(json: &[u8]) -> Result<Tokenizer, Cause> {
    let mut tokenizer = Tokenizer::from_bytes(json)?;
    let truncation = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}
