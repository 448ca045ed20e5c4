//! What a user can do with their own memories.

use axum::{
    Json,
    body::Body,
    extract::{Path, Query},
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use futures_util::TryStreamExt;
use scoped_recall::{MemoryKind, Page};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{auth::User, error::Error, shown};

#[derive(Deserialize)]
pub(crate) struct Search {
    q: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edit {
    text: String,
}

pub(crate) async fn facts(
    User(user): User,
    Query(page): Query<Page>,
) -> Result<Json<Value>, Error> {
    Ok(shown::page(&user.root().list_kind(MemoryKind::Fact, page).await?, shown::entry))
}

/// What a turn would recall: the user's facts and messages, and the tenant's documents.
pub(crate) async fn search(
    User(user): User,
    Query(search): Query<Search>,
) -> Result<Json<Value>, Error> {
    let found = user.root().recall(&search.q).await?;
    let items: Vec<_> = found.passages().iter().map(shown::passage).collect();
    Ok(Json(json!({ "items": items })))
}

/// Changes a fact or a message. An id means nothing outside the user's own scope.
pub(crate) async fn edit(
    User(user): User,
    Path(id): Path<String>,
    Json(Edit { text }): Json<Edit>,
) -> Result<StatusCode, Error> {
    Ok(status(user.root().edit(&id, text).await?))
}

pub(crate) async fn forget(User(user): User, Path(id): Path<String>) -> Result<StatusCode, Error> {
    Ok(status(user.root().forget(&id).await?))
}

fn status(found: bool) -> StatusCode {
    if found { StatusCode::NO_CONTENT } else { StatusCode::NOT_FOUND }
}

/// Everything, a page at a time. A failure breaks the response off, so a client cannot take a part
/// for the whole.
pub(crate) async fn export(User(user): User) -> impl IntoResponse {
    let lines = user.export().inspect_err(|error| tracing::error!("export: {error}"));
    ([(CONTENT_TYPE, "application/jsonl")], Body::from_stream(lines))
}

pub(crate) async fn erase(User(user): User) -> Result<Json<Value>, Error> {
    Ok(Json(json!({ "erased": user.erase().await? })))
}
