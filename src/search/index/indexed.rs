//! What an index keeps of a row.

use std::sync::Arc;

use serde_json::Value;

use crate::search::text::Term;
use crate::store::RecordId;
use crate::store::backend::{Row, Timestamp};

/// An `Arc`'s two counts, and about what an allocator adds to a block.
const ARC_OVERHEAD: usize = 32;

/// One live memory.
pub(crate) struct Indexed {
    pub(crate) id: RecordId,
    pub(crate) text: Arc<str>,
    pub(crate) recorded_at: Timestamp,
    pub(crate) metadata: Option<Arc<Value>>,
    pub(in crate::search) position: u64,
    pub(super) expires_at: Option<Timestamp>,
    pub(super) episode: Option<Term>,
}

impl Indexed {
    pub(super) fn new(row: Row) -> Self {
        Self {
            id: row.id,
            text: row.text,
            recorded_at: row.recorded_at,
            metadata: row.metadata.and_then(|json| serde_json::from_str(&json).ok()),
            position: row.position,
            expires_at: row.expires_at,
            episode: row.detail.episode().map(|episode| Term::of(episode.name)),
        }
    }

    /// What it holds on the heap.
    pub(super) fn bytes(&self) -> usize {
        let metadata = self
            .metadata
            .as_deref()
            .map(|json| ARC_OVERHEAD + size_of::<Value>() + json_bytes(json));
        2 * ARC_OVERHEAD + self.id.len() + self.text.len() + metadata.unwrap_or(0)
    }

    /// How much work it is to index, in bytes of text.
    pub(super) fn effort(&self) -> usize {
        effort(&self.text)
    }
}

/// Even an empty text takes a slot.
pub(super) fn effort(text: &str) -> usize {
    64 + text.len()
}

/// Parsed JSON is many times the size of its text: an object of one field is a B-tree node of eleven.
fn json_bytes(json: &Value) -> usize {
    const FIELD: usize = size_of::<(String, Value)>();
    match json {
        Value::String(text) => text.capacity(),
        Value::Array(items) => {
            items.capacity() * size_of::<Value>() + items.iter().map(json_bytes).sum::<usize>()
        }
        Value::Object(fields) => {
            let room = if fields.is_empty() { 0 } else { (2 * fields.len()).max(11) };
            room * FIELD
                + fields.iter().map(|(key, value)| key.len() + json_bytes(value)).sum::<usize>()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
