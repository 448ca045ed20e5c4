//! A contribution that is checked and read, and ready to be laid out.

use std::fmt;

use super::parts::Placement;
use crate::{
    contribution::{CacheKey, Content, Contribution, Declaration, Passage, Reading, View},
    error::CompileError,
    scope::{Scope, Version},
};

/// One contribution of a [resolved](crate::Prompt::resolve) prompt: checked against the prompt's
/// scope, and read once.
pub struct Resolved<'a, V> {
    contribution: &'a Contribution<V>,
    scope: &'a Scope<V>,
    content: Content<'a>,
    skipped_offline: bool,
}

impl<'a, V: Version> Resolved<'a, V> {
    pub(super) fn read(
        contribution: &'a Contribution<V>,
        scope: &'a Scope<V>,
        turn: u64,
        offline: bool,
    ) -> Result<Self, CompileError> {
        let skipped_offline =
            offline && matches!(contribution.view(), View::Recalled { offline_safe: false, .. });
        let content = if skipped_offline {
            // Called only for its error: it refuses a contribution that was handed down to another
            // scope, and does so without reading the source.
            contribution.for_descendant(scope, scope)?;
            if contribution.spec().requires_hydration {
                return Err(CompileError::NotOfflineSafe {
                    id: contribution.id().as_str().to_owned(),
                });
            }
            Content::Recalled(Reading::new(Vec::<Passage>::new()))
        } else {
            contribution.read(scope, turn)?
        };
        Ok(Self { contribution, scope, content, skipped_offline })
    }

    /// Its id and every setting.
    #[must_use]
    pub fn spec(&self) -> &'a Declaration {
        self.contribution.spec()
    }

    /// Where in a request it belongs.
    #[must_use]
    pub fn placement(&self) -> Placement {
        Placement::of(self.contribution.view())
    }

    /// Its instructions or its passages.
    #[must_use]
    pub fn content(&self) -> &Content<'a> {
        &self.content
    }

    /// The key under which [`content`](Self::content) may be cached, or `None` if it must not be.
    #[must_use]
    pub fn cache_key(&self) -> Option<CacheKey> {
        CacheKey::of(self.contribution, self.scope, &self.content)
    }

    /// Whether an [offline](crate::Prompt::offline) prompt left its source unread. It then has no
    /// passages.
    #[must_use]
    pub fn skipped_offline(&self) -> bool {
        self.skipped_offline
    }
}

/// Leaves out the content.
impl<V> fmt::Debug for Resolved<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolved").field("spec", self.contribution.spec()).finish_non_exhaustive()
    }
}
