//! The application's own data about a memory.

use std::sync::Arc;
#[cfg(feature = "memory")]
use std::sync::OnceLock;

use serde_json::Value;

/// JSON that is parsed when it is first read. Parsed JSON is many times the size of its text, and
/// most recalls never look at it.
#[derive(Clone)]
pub(crate) enum Metadata {
    Parsed(Arc<Value>),
    #[cfg(feature = "memory")]
    Stored(Arc<str>, OnceLock<Option<Arc<Value>>>),
}

impl Metadata {
    #[cfg(feature = "memory")]
    pub(crate) fn stored(json: Arc<str>) -> Self {
        Self::Stored(json, OnceLock::new())
    }

    /// `None` only if the stored text is not JSON, which no release writes.
    pub(crate) fn value(&self) -> Option<&Value> {
        match self {
            Self::Parsed(value) => Some(value),
            #[cfg(feature = "memory")]
            Self::Stored(json, parsed) => {
                parsed.get_or_init(|| serde_json::from_str(json).ok().map(Arc::new)).as_deref()
            }
        }
    }
}

impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}
