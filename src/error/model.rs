//! The errors of the local embedder.

use std::error::Error;
use std::io;
use std::path::PathBuf;

use super::ErrorKind;

type Cause = Box<dyn Error + Send + Sync>;

/// Why a `LocalEmbedder` could not load or run its model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A file of the model could not be read.
    #[error(
        "the model's file {path:?} cannot be read ({cause}); fix: give the folder that this command downloads: \
         curl -fL --create-dirs -o 'all-MiniLM-L6-v2/#1' \
         'https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/{{tokenizer.json,onnx/model_quantized.onnx}}'"
    )]
    #[non_exhaustive]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the operating system said. It is no `source`, so that a printed chain of errors ends
        /// with the command.
        cause: io::Error,
    },
    /// A file is cut short, or is not a tokenizer or a sentence model.
    #[error("the file {path:?} is not a usable part of a sentence model; fix: download it again")]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        source: Cause,
    },
    /// The model failed on a text.
    #[error("the model failed on a text")]
    Failed(#[source] Cause),
}

impl ModelError {
    /// Always [`Fault`](ErrorKind::Fault): no client can cause or mend it.
    pub fn kind(&self) -> ErrorKind {
        ErrorKind::Fault
    }

    /// What a client may be told of it.
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }
}
