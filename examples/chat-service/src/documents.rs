//! A tenant's documents, which its administrator keeps and all its users recall.

use axum::{
    Json,
    extract::{Path, Query},
};
use scoped_recall::Page;
use serde_json::{Value, json};
use text_splitter::MarkdownSplitter;

use crate::{auth::Admin, error::Error, shown};

/// Small enough that ten parts fit in a prompt.
const PART_CHARACTERS: usize = 1_000;

pub(crate) async fn list(
    Admin(tenant): Admin,
    Query(page): Query<Page>,
) -> Result<Json<Value>, Error> {
    Ok(shown::page(&tenant.documents(page).await?, shown::episode))
}

pub(crate) async fn replace(
    Admin(tenant): Admin,
    Path(name): Path<String>,
    markdown: String,
) -> Result<Json<Value>, Error> {
    // Splitting a long document would hold up every other request on this thread.
    let parts: Vec<String> = tokio::task::spawn_blocking(move || {
        MarkdownSplitter::new(PART_CHARACTERS).chunks(&markdown).map(str::to_owned).collect()
    })
    .await?;
    if parts.is_empty() {
        return Err(Error::BlankDocument);
    }
    Ok(Json(json!({ "parts": tenant.document(name).replace(parts).await?.len() })))
}

pub(crate) async fn forget(
    Admin(tenant): Admin,
    Path(name): Path<String>,
) -> Result<Json<Value>, Error> {
    Ok(Json(json!({ "erased": tenant.document(name).forget().await? })))
}
