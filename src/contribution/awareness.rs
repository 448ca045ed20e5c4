//! Whether content knows whose it is, and where that lets it go.

use super::seal::{Ours, Sealed};
use crate::scope::{Path, Scope, Version};

/// The [`Awareness`] of content that is the same for every tenant.
///
/// # Escape hatch
/// All that a source of this awareness answers is served to every tenant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a marker with no values")]
pub enum Blind {}

/// What content knows about scopes: nothing ([`Blind`]), or those of [`V0`](crate::V0) or of
/// [`V1`](crate::V1).
#[diagnostic::on_unimplemented(
    message = "awareness is `Blind`, `V0` or `V1`, and `{Self}` is none of them",
    label = "not an awareness",
    note = "why: it decides whether a source is told the scope, and whether its cache key holds one",
    note = "fix: write `type Awareness = Blind;` if every tenant gets the same answer, and otherwise name your scopes' version",
    note = "see: scoped_recall::guide::ch5_sharing"
)]
pub trait Awareness: Ours + Sized + 'static {
    #[doc(hidden)]
    const SCOPE_AWARE: bool;
    /// What a request tells such a source about the scope.
    #[doc(hidden)]
    fn tell(scope: &Path) -> Option<Scope<Self>>;
}

#[diagnostic::do_not_recommend]
impl Awareness for Blind {
    const SCOPE_AWARE: bool = false;
    fn tell(_: &Path) -> Option<Scope<Self>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<V: Version> Awareness for V {
    const SCOPE_AWARE: bool = true;
    fn tell(scope: &Path) -> Option<Scope<V>> {
        Some(Scope::from_path(scope.clone()))
    }
}

/// The rule that only a scope-aware source is told the scope.
#[diagnostic::on_unimplemented(
    message = "a scope-blind source is never told the scope",
    label = "this source's `Awareness` is `{Self}`",
    note = "why: its answer is cached under one key for all tenants, so it must not depend on who asks",
    note = "fix: declare `type Awareness = V0;` (or `V1`), and take a `SourceRequest<V0>`",
    note = "see: scoped_recall::guide::ch5_sharing"
)]
pub trait ScopeAware: Awareness {}

#[diagnostic::do_not_recommend]
impl<V: Version> ScopeAware for V {}

/// The rule that a prompt of version `V` takes content that is [`Blind`] or of version `V`.
#[diagnostic::on_unimplemented(
    message = "scope versions never share visibility, and `{Self}` content is not known to fit a `{V}` prompt",
    label = "this needs a `{V}` contribution, or a scope-blind one",
    note = "why: the versions are separate trees, so nothing made for a scope in one belongs in the other's prompt",
    note = "fix: make the contribution and the prompt from the same scope; generic code takes one `V: Version` for both, and a source of `Awareness = V`",
    note = "see: scoped_recall::guide::ch2_versions"
)]
pub trait FitsIn<V>: Sealed<V> + Ours {}

#[diagnostic::do_not_recommend]
impl<V: Version> FitsIn<V> for V {}
#[diagnostic::do_not_recommend]
impl<V: Version> FitsIn<V> for Blind {}

/// [`FitsIn`], seen from the scope's side: a scope reads content that is [`Blind`] or of its own
/// version.
#[diagnostic::on_unimplemented(
    message = "scope versions never share visibility: a `{Self}` scope was used where `{A}` is required",
    label = "this contribution reads only at `{A}` scopes",
    note = "why: the versions are separate trees, so nothing made for a scope in one can be read in the other",
    note = "fix: read the contribution at the scope that it was made for",
    note = "see: scoped_recall::guide::ch2_versions"
)]
pub trait Reads<A>: Sealed<A> {}

#[diagnostic::do_not_recommend]
impl<V: Version, A: FitsIn<V>> Reads<A> for V {}
