//! Which scope a turn acts on.

use std::sync::Arc;

use super::{CheckedScope, SameVersion, Scope, StatedScope, V1, Version};
use crate::error::ContractError;

/// Decides each turn's scope, always in the one version that the application was set up with.
///
/// | the scope comes from | call |
/// |---|---|
/// | a client | [`turn_within`](Composition::turn_within) |
/// | a service that has already authenticated it | [`turn_unchecked`](Composition::turn_unchecked) |
/// | your own code | [`turn`](Composition::turn), [`turn_typed`](Composition::turn_typed) |
///
/// ```
/// use scoped_recall::{Composition, StatedScope, V0, scope};
///
/// let composition = Composition::<V0>::unbound();
/// let authenticated = scope!("acme/alice");
///
/// let own = StatedScope::from("acme/alice/s1");
/// assert_eq!(composition.turn_within(&authenticated, Some(&own))?, scope!("acme/alice/s1"));
///
/// let foreign = StatedScope::from("acme/bob/s1");
/// assert!(composition.turn_within(&authenticated, Some(&foreign)).is_err());
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Composition<V> {
    bound: Option<Scope<V>>,
}

impl<V: Version> Composition<V> {
    /// A composition with a default: in [`turn_unchecked`](Self::turn_unchecked), a turn that states no
    /// scope acts on `bound`.
    ///
    /// `bound` is only a default, and restricts nothing. A stated or authenticated scope wins over it.
    #[must_use]
    pub fn new(bound: Scope<V>) -> Self {
        Self { bound: Some(bound) }
    }

    /// A composition for many tenants, which has no scope to fall back on.
    #[must_use]
    pub const fn unbound() -> Self {
        Self { bound: None }
    }

    /// The scope of a turn for a client: the one that it states, or else `authenticated`.
    ///
    /// # Errors
    /// If the stated scope is malformed, empty or of the other version, or if `authenticated`
    /// does not cover it.
    pub fn turn_within<W: SameVersion<V>, S: CheckedScope<Version = W>>(
        &self,
        authenticated: &S,
        stated: Option<&StatedScope>,
    ) -> Result<Scope<V>, ContractError> {
        let Some(stated) = stated else {
            return Ok(authenticated.as_scope().retag());
        };
        let stated = stated.check::<V>()?;
        stated.erased().require_inside_authenticated(authenticated.as_scope().erased())?;
        Ok(stated)
    }

    /// The scope of a turn for a trusted caller: the one that it states, or else the bound one.
    ///
    /// # Escape hatch
    /// The stated scope is taken as **already authenticated**, whichever tenant it names. For
    /// anything that a client sends, use [`turn_within`](Composition::turn_within).
    ///
    /// # Errors
    /// If the stated scope is malformed, empty or of the other version, or if there is none and
    /// the composition is [`unbound`](Composition::unbound).
    pub fn turn_unchecked(&self, stated: Option<&StatedScope>) -> Result<Scope<V>, ContractError> {
        match stated {
            Some(stated) => stated.check(),
            None => self.bound.clone().ok_or(ContractError::NoScopeStated),
        }
    }

    /// The scope of a turn that states a [`Scope`]. It wins, and must be of this version.
    #[must_use]
    pub fn turn<W: SameVersion<V>, S: CheckedScope<Version = W>>(&self, stated: &S) -> Scope<V> {
        stated.as_scope().retag()
    }

    /// The scope of a turn that states a [`TypedScope`], with every kind and id kept. `V1` only.
    ///
    /// # Errors
    /// As for [`Scope::from_levels`].
    pub fn turn_typed(&self, stated: &(impl TypedScope + ?Sized)) -> Result<Scope<V>, ContractError>
    where
        V: TakesTypedScope,
    {
        let native = Scope::from_levels(stated.levels())?;
        Ok(Scope::from_path(native.erased().clone()))
    }
}

/// Your own identity type, as the levels of a `V1` scope.
///
/// ```
/// use scoped_recall::{Composition, TypedScope, V1, scope};
///
/// struct Member {
///     org: String,
///     user: u64,
/// }
///
/// impl TypedScope for Member {
///     fn levels(&self) -> Vec<(&str, String)> {
///         vec![("org", self.org.clone()), ("user", self.user.to_string())]
///     }
/// }
///
/// let member = Member { org: "acme".into(), user: 7 };
/// let turn = Composition::<V1>::unbound().turn_typed(&member)?;
/// assert_eq!(turn, scope!("org" => "acme", "user" => "7"));
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "a typed scope names the kind of each level, and `{Self}` does not",
    label = "this does not implement `TypedScope`",
    note = "why: with ids alone, team 7 and user 7 would be one scope",
    note = "fix: implement `TypedScope` for your type; for a `Scope`, call `turn`; for a client's text, call `turn_within`",
    note = "see: scoped_recall::guide::ch3_turn_scope"
)]
pub trait TypedScope {
    /// Each level's `(kind, id)`, root first.
    fn levels(&self) -> Vec<(&str, String)>;
}

macro_rules! forward_typed_scope {
    ($($pointer:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: TypedScope + ?Sized> TypedScope for $pointer {
            fn levels(&self) -> Vec<(&str, String)> {
                T::levels(self)
            }
        }
    )+};
}
forward_typed_scope!(&T, Box<T>, Arc<T>);

/// The rule that only a `V1` composition takes a [`TypedScope`].
#[diagnostic::on_unimplemented(
    message = "a typed scope needs a `V1` composition, and this one is `{Self}`",
    label = "only a `V1` composition takes a typed scope",
    note = "why: a `V0` scope keeps no kinds, so team 7 and user 7 would become one scope",
    note = "fix: use `Composition::<V1>::unbound()`, or build a `V0` scope with `Scope::positional(tenant).principal(user).build()?` and pass it to `turn`",
    note = "see: scoped_recall::guide::ch3_turn_scope"
)]
pub trait TakesTypedScope: Version {}

#[diagnostic::do_not_recommend]
impl TakesTypedScope for V1 {}
