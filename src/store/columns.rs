//! What the SQL backends share: the format version, and the fields that take more than a cast.

use std::sync::Arc;

use super::StoreError;
use super::backend::{Address, Detail, Embedding, Origin};

/// The layout of tables and keys that this release writes.
pub(super) const FORMAT: i32 = 1;

pub(super) fn check_format(found: i32) -> Result<(), StoreError> {
    match found {
        FORMAT => Ok(()),
        ..FORMAT => Err(StoreError::damaged(format!("no release writes format {found}"))),
        _ => Err(StoreError::NewerFormat { found, supported: FORMAT }),
    }
}

pub(super) fn vector_bytes(vector: &Embedding) -> Vec<u8> {
    vector.values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(super) fn vector(model: &str, bytes: &[u8]) -> Result<Arc<Embedding>, StoreError> {
    let (values @ [_, ..], []) = bytes.as_chunks() else {
        return Err(StoreError::damaged(format!("a vector is {} bytes long", bytes.len())));
    };
    let values = values.iter().copied().map(f32::from_le_bytes).collect();
    Ok(Arc::new(Embedding { model: model.into(), values }))
}

pub(super) fn detail(episode: Option<&str>, position: i64) -> Detail {
    let part = |name: &str| Detail::Part { document: name.into(), order: position.cast_unsigned() };
    episode.map_or(Detail::FACT, part)
}

pub(super) fn origin(path: &str, id: &str) -> Result<Arc<Origin>, StoreError> {
    Ok(Arc::new(Origin { scope: Address::parse(path)?, id: id.into() }))
}
