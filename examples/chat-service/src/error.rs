//! How a failure becomes a response.

use std::time::Duration;

use axum::{
    http::{
        StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use scoped_recall::{CompileError, ErrorKind, MemoryError};
use tokio::task::JoinError;

use crate::{chat::MAX_MESSAGE_BYTES, model::ModelError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("send a known token as `Authorization: Bearer TOKEN`")]
    NoToken,
    #[error("only the tenant's administrator keeps its documents")]
    NotAdmin,
    /// With how long the user must wait.
    #[error("too many requests")]
    TooManyRequests(Duration),
    #[error("the message is blank, or longer than {MAX_MESSAGE_BYTES} bytes")]
    BadMessage,
    #[error("the document is blank")]
    BlankDocument,
    #[error("the request took too long")]
    Deadline,
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error(transparent)]
    Compile(#[from] CompileError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Panic(#[from] JoinError),
}

impl Error {
    fn status(&self) -> StatusCode {
        match self {
            Self::NoToken => StatusCode::UNAUTHORIZED,
            Self::NotAdmin => StatusCode::FORBIDDEN,
            Self::TooManyRequests(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::BadMessage | Self::BlankDocument => StatusCode::BAD_REQUEST,
            Self::Deadline => StatusCode::GATEWAY_TIMEOUT,
            Self::Model(_) => StatusCode::BAD_GATEWAY,
            // The client has no say in which contributions a prompt has.
            Self::Compile(_) | Self::Panic(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Memory(error) => match error.kind() {
                ErrorKind::InvalidInput => StatusCode::BAD_REQUEST,
                ErrorKind::Forbidden => StatusCode::FORBIDDEN,
                ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            },
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = self.status();
        match self {
            // The cause may name a host or a file, so it is for the operator alone.
            _ if status.is_server_error() => {
                tracing::error!(%status, "{:#}", anyhow::Error::new(self));
                (status, status.to_string()).into_response()
            }
            Self::NoToken => {
                (status, [(WWW_AUTHENTICATE, "Bearer")], self.to_string()).into_response()
            }
            Self::TooManyRequests(wait) => {
                (status, [(RETRY_AFTER, wait.as_secs() + 1)], self.to_string()).into_response()
            }
            Self::Memory(error) => (status, error.client_message()).into_response(),
            _ => (status, self.to_string()).into_response(),
        }
    }
}
