//! The values for [`Builder::sharing`](crate::typestate::Builder::sharing): [`Deployment`], and
//! for scope-aware content [`Tenant`] and [`Profile`].
//!
//! Sharing is a statement to a compiler, and grants nothing: under every sharing, the
//! [cache key](crate::Contribution::cache_key) of scope-aware content holds the whole scope.

#[doc(no_inline)]
pub use Scoped::{Profile, Tenant};

/// Shared across the deployment. The default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "the name is the value")]
pub struct Deployment;

/// The sharings that need scope-aware content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a compiler must place every one")]
pub enum Scoped {
    /// Shared within one tenant.
    Tenant,
    /// For one user.
    Profile,
}
