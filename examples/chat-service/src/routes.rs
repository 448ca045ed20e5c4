//! The routes, and the limits on every request.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    middleware::{self, Next},
    response::Response,
    routing::{get, post, put},
};

use crate::{
    auth::{self, Gate},
    chat, conversations, documents,
    error::Error,
    memories,
    model::Model,
};

const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub(crate) fn router(gate: Gate, model: Option<Model>, deadline: Duration) -> Router {
    let document = put(documents::replace).delete(documents::forget);
    Router::new()
        .route("/conversations", get(conversations::list))
        .route(
            "/conversations/{name}",
            post(chat::turn).get(conversations::read).delete(conversations::forget),
        )
        .route("/facts", get(memories::facts))
        .route("/search", get(memories::search))
        .route("/memories", get(memories::export).delete(memories::erase))
        .route("/memories/{id}", put(memories::edit).delete(memories::forget))
        .route("/documents", get(documents::list))
        .route("/documents/{name}", document.layer(DefaultBodyLimit::max(MAX_DOCUMENT_BYTES)))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(gate), auth::authenticate))
        .layer(middleware::from_fn_with_state(deadline, within_deadline))
        .with_state(model.map(Arc::new))
}

/// Covers the model and the database. A write that is dropped is whole or absent.
async fn within_deadline(
    State(deadline): State<Duration>,
    request: Request,
    next: Next,
) -> Result<Response, Error> {
    tokio::time::timeout(deadline, next.run(request)).await.map_err(|_| Error::Deadline)
}
