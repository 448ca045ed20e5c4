//! The key under which a compiler may cache a contribution's content.

use std::fmt;

use super::{Content, Contribution, Reads, reading::digest};
use crate::scope::Scope;

/// Equal keys mean equal content, and content that both askers may see.
///
/// It holds the id, the sharing, a digest of the authored text or the revision, and for scope-aware
/// content the whole scope. Its text is opaque, and may change between releases.
///
/// ```
/// use scoped_recall::{Contribution, HydratedSource, contribution_id, scope};
///
/// let [acme, globex] = [scope!("acme"), scope!("globex")].map(|tenant| {
///     let recall = HydratedSource::new(&tenant, ["the same words"]);
///     let recalled = Contribution::recalled(contribution_id!("recall"), recall).build();
///     recalled.cache_key(&tenant, 0)
/// });
/// assert_ne!(acme?, globex?);
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CacheKey(String);

impl CacheKey {
    /// The key of `content`, which `contribution` gave when it was [read](Contribution::read) at
    /// `scope`. It is `None` if the content must not be cached.
    ///
    /// It reads nothing, so the key and the content agree even if the source has changed since.
    #[must_use]
    pub fn of<A, W: Reads<A>>(
        contribution: &Contribution<A>,
        scope: &Scope<W>,
        content: &Content<'_>,
    ) -> Option<Self> {
        let (origin, identity) = match content {
            Content::Authored(text) => ("authored", (*text).into()),
            Content::Recalled(reading) => {
                let revision = reading.revision();
                if revision.is_empty() {
                    return None;
                }
                ("recalled", revision)
            }
        };
        let (spec, scopes) = (contribution.spec(), contribution.keyed_scopes(scope.erased()));
        // As JSON, so that no part can run into the next.
        let parts = serde_json::json!([spec.id, spec.sharing, scopes, origin, digest(identity)]);
        Some(Self(parts.to_string()))
    }

    /// The key as text, for a cache outside the process.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CacheKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
