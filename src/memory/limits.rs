//! The largest input that is accepted.

use std::io;

use serde_json::Value;

use crate::error::{RecordError, VectorError};

/// Of a memory's text, of a message's tool calls, and of a query.
pub(super) const TEXT_BYTES: usize = 1 << 20;
/// Of an id, an episode or a model's name.
pub(super) const NAME_BYTES: usize = 512;
pub(super) const METADATA_BYTES: usize = 64 << 10;
/// JSON parsers refuse deep nesting, and what is written must be readable again.
pub(super) const METADATA_DEPTH: usize = 64;
/// With features that any crate in a build may turn on, `serde_json` writes such a key and then
/// cannot read it back.
pub(super) const RESERVED_KEYS: &str = "$serde_json::private::";
pub(super) const VECTOR_VALUES: usize = 1 << 16;
pub(super) const PAGE_ENTRIES: usize = 1000;
/// One read or write of many rows ends with the row that reaches this size.
pub(super) const PAGE_BYTES: u64 = 4 << 20;
/// Of an imported order. Every JSON parser reads it exactly, and later rows can still count up.
pub(super) const ORDER: u64 = 1 << 53;
/// Room for a record at every other limit, with each character escaped.
pub(super) const LINE_BYTES: u64 = 16 << 20;

pub(super) fn check_text(text: &str) -> Result<(), RecordError> {
    match text.len() {
        ..=TEXT_BYTES => Ok(()),
        bytes => Err(RecordError::TextTooLong { bytes, limit: TEXT_BYTES }),
    }
}

pub(super) fn check_not_blank(text: &str) -> Result<(), RecordError> {
    if text.trim().is_empty() { Err(RecordError::BlankText) } else { Ok(()) }
}

pub(super) fn check_tools(json: &str) -> Result<(), RecordError> {
    match json.len() {
        ..=TEXT_BYTES => Ok(()),
        bytes => Err(RecordError::ToolCallsTooLong { bytes, limit: TEXT_BYTES }),
    }
}

pub(super) fn check_name(field: &'static str, name: &str) -> Result<(), RecordError> {
    match name.len() {
        0 => Err(RecordError::EmptyName { field }),
        1..=NAME_BYTES => Ok(()),
        bytes => Err(RecordError::NameTooLong { field, bytes, limit: NAME_BYTES }),
    }
}

pub(super) fn check_metadata(metadata: &Value) -> Result<(), RecordError> {
    check_readable(metadata, METADATA_DEPTH)?;
    serde_json::to_writer(LimitedSink(METADATA_BYTES), metadata)
        .map_err(|_| RecordError::MetadataTooLarge { limit: METADATA_BYTES })
}

pub(super) fn check_vector(values: &[f32]) -> Result<(), VectorError> {
    match values.len() {
        0 => Err(VectorError::Empty),
        1..=VECTOR_VALUES => match values.iter().position(|value| !value.is_finite()) {
            Some(index) => Err(VectorError::NotFinite { index }),
            None => Ok(()),
        },
        values => Err(VectorError::TooLong { values, limit: VECTOR_VALUES }),
    }
}

fn check_readable(value: &Value, levels: usize) -> Result<(), RecordError> {
    let check_inner = |inner| check_readable(inner, levels - 1);
    match value {
        Value::Array(_) | Value::Object(_) if levels == 0 => {
            Err(RecordError::MetadataTooDeep { limit: METADATA_DEPTH })
        }
        Value::Object(fields) if fields.keys().any(|key| key.starts_with(RESERVED_KEYS)) => {
            Err(RecordError::MetadataReservedKey { prefix: RESERVED_KEYS })
        }
        Value::Object(fields) => fields.values().try_for_each(check_inner),
        Value::Array(items) => items.iter().try_for_each(check_inner),
        _ => Ok(()),
    }
}

/// A writer that keeps nothing, and fails once it has been given too much.
struct LimitedSink(usize);

impl io::Write for LimitedSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
