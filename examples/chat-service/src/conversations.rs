//! A user's conversations.

use axum::{
    Json,
    extract::{Path, Query},
};
use scoped_recall::{Budget, Page};
use serde_json::{Value, json};

use crate::{auth::User, error::Error, shown};

const SHOWN_BYTES: usize = 1 << 20;

pub(crate) async fn list(User(user): User, Query(page): Query<Page>) -> Result<Json<Value>, Error> {
    Ok(shown::page(&user.root().conversations(page).await?, shown::episode))
}

/// The latest messages. An export has them all.
pub(crate) async fn read(User(user): User, Path(name): Path<String>) -> Result<Json<Value>, Error> {
    let history = user.root().conversation(name).history(Budget::bytes(SHOWN_BYTES)).await?;
    Ok(Json(json!({ "messages": *history })))
}

pub(crate) async fn forget(
    User(user): User,
    Path(name): Path<String>,
) -> Result<Json<Value>, Error> {
    Ok(Json(json!({ "erased": user.root().conversation(name).forget().await? })))
}
