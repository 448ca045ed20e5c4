//! What the SQL backends share: the format version, and the fields that take more than a cast.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::StoreError;
use super::backend::{Address, Detail, Embedding, Key, Origin, Role};
use crate::kind::MemoryKind;

/// The layout of tables and keys that this release writes.
pub(super) const LATEST_FORMAT: i32 = 2;

/// The formats that a store in format `found` must go through, in order, to be up to date.
pub(super) fn upgrades(found: i32) -> Result<RangeInclusive<i32>, StoreError> {
    match found {
        1..=LATEST_FORMAT => Ok(found + 1..=LATEST_FORMAT),
        ..1 => Err(StoreError::damaged(format!("no release writes format {found}"))),
        _ => Err(StoreError::NewerFormat { found, supported: LATEST_FORMAT }),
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

/// A [`Detail`] as flat columns. What its kind does not have is NULL.
#[derive(Default)]
pub(super) struct DetailColumns<'a> {
    /// From [`kind_code`].
    pub(super) kind: i16,
    pub(super) episode: Option<&'a str>,
    pub(super) order: Option<i64>,
    /// 0 for the user, 1 for the assistant and 2 for a tool.
    pub(super) role: Option<i16>,
    pub(super) tools: Option<&'a str>,
    pub(super) digest: Option<[u8; 32]>,
    pub(super) topic: Option<&'a str>,
}

impl<'a> DetailColumns<'a> {
    pub(super) fn of(detail: &'a Detail) -> Self {
        let (kind, order) = (kind_code(detail.kind()), detail.order().map(u64::cast_signed));
        let common = Self { kind, order, ..Self::default() };
        match detail {
            Detail::Fact { digest, topic } => Self {
                digest: digest.map(|key| *key.as_bytes()),
                topic: topic.as_deref(),
                ..common
            },
            Detail::Message { conversation, role, tools, .. } => Self {
                episode: Some(conversation),
                role: Some(match role {
                    Role::User => 0,
                    Role::Assistant => 1,
                    Role::Tool => 2,
                }),
                tools: tools.as_deref(),
                ..common
            },
            Detail::Part { document, .. } => Self { episode: Some(document), ..common },
        }
    }

    pub(super) fn into_detail(self) -> Result<Detail, StoreError> {
        let damaged = || StoreError::damaged("a memory's columns do not fit its kind");
        let name = || self.episode.map(Arc::from).ok_or_else(damaged);
        let order = || self.order.map(i64::cast_unsigned).ok_or_else(damaged);
        Ok(match kind(self.kind)? {
            MemoryKind::Fact => Detail::Fact {
                digest: self.digest.map(Key::from_bytes),
                topic: self.topic.map(Arc::from),
            },
            MemoryKind::Message => Detail::Message {
                conversation: name()?,
                order: order()?,
                role: match self.role {
                    Some(0) => Role::User,
                    Some(1) => Role::Assistant,
                    Some(2) => Role::Tool,
                    _ => return Err(damaged()),
                },
                tools: self.tools.map(Arc::from),
            },
            MemoryKind::Part => Detail::Part { document: name()?, order: order()? },
        })
    }
}

pub(super) fn kind_code(kind: MemoryKind) -> i16 {
    match kind {
        MemoryKind::Fact => 0,
        MemoryKind::Message => 1,
        MemoryKind::Part => 2,
    }
}

pub(super) fn kind(code: i16) -> Result<MemoryKind, StoreError> {
    match code {
        0 => Ok(MemoryKind::Fact),
        1 => Ok(MemoryKind::Message),
        2 => Ok(MemoryKind::Part),
        _ => Err(StoreError::damaged(format!("no kind of memory has the code {code}"))),
    }
}

pub(super) fn origin(path: &str, id: &str) -> Result<Arc<Origin>, StoreError> {
    Ok(Arc::new(Origin { scope: Address::parse(path)?, id: id.into() }))
}
