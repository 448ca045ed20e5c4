//! The difference between a scope that the program has checked and one that a client claims.

use std::ops::Deref;

use super::{Never, Scope, StatedScope, Version};
use crate::error::ContractError;

/// The rule that only a [`Scope`] is acted on, and never a [`StatedScope`] or a string.
///
/// Whatever dereferences to a scope is one too: a reference, an `Arc`, or a type of your own.
#[diagnostic::on_unimplemented(
    message = "only a checked `Scope` is acted on, and `{Self}` is not one",
    label = "nothing has checked that the caller may use this scope",
    note = "why: a scope that a client states is only a claim, and it may name any tenant",
    note = "fix: check it against the authenticated scope: `Composition::unbound().turn_within(&authenticated, Some(&stated))?`",
    note = "see: scoped_recall::guide::ch3_turn_scope"
)]
pub trait CheckedScope: seal::Checked {
    /// The scope's version.
    type Version;
    #[doc(hidden)]
    fn as_scope(&self) -> &Scope<Self::Version>;
}

#[diagnostic::do_not_recommend]
impl<V> CheckedScope for Scope<V> {
    type Version = V;
    fn as_scope(&self) -> &Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Deref<Target: CheckedScope>> CheckedScope for T {
    type Version = <T::Target as CheckedScope>::Version;
    fn as_scope(&self) -> &Scope<Self::Version> {
        self.deref().as_scope()
    }
}

/// The rule that an authenticated scope is narrowed by a [`Scope`] or a [`StatedScope`].
#[diagnostic::on_unimplemented(
    message = "a subtree is narrowed by a `Scope` or a `StatedScope`, and `{Self}` is neither",
    label = "not a scope",
    note = "why: text becomes a scope only when it is checked, so that no id can forge a level",
    note = "fix: for a path that a client sent, write `&StatedScope::from(path)`",
    note = "see: scoped_recall::guide::ch8_authority"
)]
pub trait Narrows<V>: seal::Candidate<V> {
    /// The version of a `Scope`. A `StatedScope` is read as one of version `V`.
    type Version;
    /// This scope, if `authenticated` covers it.
    #[doc(hidden)]
    fn within(&self, authenticated: &Scope<V>) -> Result<Scope<V>, ContractError>;
}

// For either version, so that it is the caller's `SameVersion` bound that refuses the wrong one.
#[diagnostic::do_not_recommend]
impl<V: Version, W> Narrows<V> for Scope<W> {
    type Version = W;
    fn within(&self, authenticated: &Scope<V>) -> Result<Scope<V>, ContractError> {
        self.erased().require_inside_authenticated(authenticated.erased())?;
        Ok(Scope::from_path(self.erased().clone()))
    }
}

#[diagnostic::do_not_recommend]
impl<V: Version> Narrows<V> for StatedScope {
    type Version = V;
    fn within(&self, authenticated: &Scope<V>) -> Result<Scope<V>, ContractError> {
        self.check::<V>()?.within(authenticated)
    }
}

#[diagnostic::do_not_recommend]
impl<V, T: Deref<Target: Narrows<V>>> Narrows<V> for T {
    type Version = <T::Target as Narrows<V>>::Version;
    fn within(&self, authenticated: &Scope<V>) -> Result<Scope<V>, ContractError> {
        self.deref().within(authenticated)
    }
}

/// The rule that a [`Scope`] is never deserialized. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "a scope from outside is only a claim, so a `Scope` is never deserialized",
    label = "whoever writes this data could name any tenant",
    note = "why: a `Scope` is trusted wherever it goes, so one from a request body would read another user's memory",
    note = "fix: make the field a `StatedScope`, and check it with `Composition::unbound().turn_within(&authenticated, Some(&stated))?`",
    note = "or, if only your own code writes this data: `#[serde(with = \"scoped_recall::trusted_scope\")]`",
    note = "see: scoped_recall::guide::ch7_outside_data"
)]
pub trait FromOutside: Never {}

mod seal {
    use std::ops::Deref;

    use super::{Scope, StatedScope};

    pub trait Checked {}
    impl<V> Checked for Scope<V> {}
    impl<T: Deref<Target: Checked>> Checked for T {}

    pub trait Candidate<V> {}
    impl<V, W> Candidate<V> for Scope<W> {}
    impl<V> Candidate<V> for StatedScope {}
    impl<V, T: Deref<Target: Candidate<V>>> Candidate<V> for T {}
}
