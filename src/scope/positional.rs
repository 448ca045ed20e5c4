//! The builder of positional scopes.

use std::marker::PhantomData;

use super::{
    LevelId, Path, Scope, V0,
    grammar::{self, Flaw},
};
use crate::error::ContractError;

/// Builds a [`Scope<V0>`] from ids: a tenant, then perhaps a principal, then perhaps a session.
///
/// Its state is the last level given, so a gap or a level given twice does not compile. The ids
/// are run-time data, and [`build`](Positional::build) checks them.
///
/// ```
/// use scoped_recall::Scope;
///
/// let alice = Scope::positional("acme").principal("alice@acme.example").build()?;
/// assert_eq!(alice.path(), "acme/alice@acme.example");
///
/// // An id can neither forge a level nor leave one out.
/// assert!(Scope::positional("acme").principal("bob/s1").build().is_err());
/// assert!(Scope::positional("acme").principal("").build().is_err());
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a scope is not checked or made until `.build()`"]
pub struct Positional<S = AtTenant> {
    path: Result<String, ContractError>,
    state: PhantomData<fn() -> S>,
}

impl Positional {
    pub(super) fn new(tenant: &str) -> Self {
        Self { path: Ok(String::new()), state: PhantomData }.with_level(tenant)
    }
}

impl<S> Positional<S> {
    /// Adds the principal: the user or service that acts within the tenant.
    pub fn principal(self, id: impl LevelId) -> Positional<AtPrincipal>
    where
        S: Lacks<AtPrincipal>,
    {
        self.with_level(id.as_text())
    }

    /// Adds one of the principal's sessions.
    // When the bound fails, `Next` stays unknown, which keeps later calls from adding errors.
    pub fn session<Next>(self, id: impl LevelId) -> Positional<Next>
    where
        S: TakesSession<Next> + Lacks<AtSession>,
    {
        self.with_level(id.as_text())
    }

    /// Checks the ids and makes the scope.
    ///
    /// # Errors
    /// If an id is empty or has a character outside `A-Z a-z 0-9 _ . : @ -`, or the path is too
    /// long.
    pub fn build(self) -> Result<Scope<V0>, ContractError> {
        Path::parse_positional(&self.path?).map(Scope::from_path)
    }

    fn with_level<Next>(self, id: &str) -> Positional<Next> {
        let path = self.path.and_then(|path| {
            let separator = if path.is_empty() { "" } else { "/" };
            match grammar::segment(id.as_bytes()) {
                Ok(()) => Ok(path + separator + id),
                // An empty id would show nothing, so show where it is missing.
                Err(flaw @ Flaw::EmptySegment) => Err(flaw.in_value(&(path + separator))),
                Err(flaw) => Err(flaw.in_value(id)),
            }
        });
        Positional { path, state: PhantomData }
    }
}

/// The state of a [`Positional`] that has a tenant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AtTenant;

/// The state of a [`Positional`] that has a tenant and a principal.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AtPrincipal;

/// The state of a [`Positional`] that has all three levels.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AtSession;

/// The rule that each level of a positional scope is given once.
#[diagnostic::on_unimplemented(
    message = "each level of a scope is given once",
    label = "this scope already has that level",
    note = "why: a second id would replace the first, and move the memory to another owner",
    note = "fix: keep one call for each level, in the order `.principal(user).session(chat)`",
    note = "see: scoped_recall::guide::ch1_visibility"
)]
pub trait Lacks<Level>: seal::Step<Level> {}

// One blanket impl, or rustc would point out the level that this state does lack.
#[diagnostic::do_not_recommend]
impl<State: seal::Before<Level>, Level> Lacks<Level> for State {}

/// The rule that a session has a principal.
#[diagnostic::on_unimplemented(
    message = "a session needs a principal",
    label = "this scope has no principal yet",
    note = "why: levels are positional, so the session's id would be taken for a user's, and everyone with that session id would share its memories",
    note = "fix: say whose session it is first: `.principal(user).session(chat)`",
    note = "see: scoped_recall::guide::ch1_visibility"
)]
pub trait TakesSession<Next>: seal::Step<Next> {}

#[diagnostic::do_not_recommend]
impl TakesSession<AtSession> for AtPrincipal {}
// `Lacks` refuses a second session, and one mistake should give one error.
#[diagnostic::do_not_recommend]
impl TakesSession<AtSession> for AtSession {}

mod seal {
    use super::{AtPrincipal, AtSession, AtTenant};

    #[diagnostic::on_unimplemented(message = "the rules of positional scopes are sealed")]
    pub trait Step<To> {}
    #[diagnostic::do_not_recommend]
    impl Step<AtPrincipal> for AtTenant {}
    #[diagnostic::do_not_recommend]
    impl Step<AtSession> for AtTenant {}
    #[diagnostic::do_not_recommend]
    impl Step<AtSession> for AtPrincipal {}
    #[diagnostic::do_not_recommend]
    impl Step<AtSession> for AtSession {}

    pub trait Before<Level>: Step<Level> {}
    impl Before<AtPrincipal> for AtTenant {}
    impl Before<AtSession> for AtTenant {}
    impl Before<AtSession> for AtPrincipal {}
}
