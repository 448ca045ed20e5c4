//! The trait behind every recalled contribution.

use std::{error::Error, sync::Arc};

use super::{Awareness, CheckedId, ContributionId, Reading, Reads, ScopeAware};
use crate::error::ContractError;
use crate::scope::{Path, Scope};

/// Where a recalled contribution gets its passages. Implement it for your own retrieval.
///
/// Reading is synchronous. Retrieval that must wait runs before the compile, in
/// [`HydratedSource::fetch`](crate::HydratedSource::fetch).
///
/// ```
/// use std::{collections::HashMap, error::Error};
/// use scoped_recall::{Contribution, Reading, Scope, Source, SourceRequest, V0, contribution_id};
///
/// struct OpenTickets(HashMap<Scope<V0>, Vec<String>>);
///
/// impl Source for OpenTickets {
///     type Awareness = V0;
///     const OFFLINE_SAFE: bool = true;
///
///     fn read(&self, request: &SourceRequest<V0>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
///         let user = request.scope().up_to_principal()?;
///         Ok(Reading::new(self.0.get(&user).into_iter().flatten()))
///     }
/// }
///
/// let tickets = Contribution::recalled(contribution_id!("tickets"), OpenTickets(HashMap::new())).build();
/// assert_eq!(tickets.id().as_str(), "tickets");
/// ```
#[diagnostic::on_unimplemented(
    message = "a recalled contribution reads from a `Source`, and `{Self}` is not one",
    label = "not a `Source`",
    note = "why: a source says whose text it holds, so that one tenant's cannot reach another's prompt",
    note = "fix: pass what `handle.recall(question).await?` gave, by value; wrap a scope's text in `HydratedSource::new(&scope, [text])`, and text for everyone in `StaticSource::new(text)`",
    note = "or, for an `Option` of a source: map it to an `Option` of a contribution, and add that with `extend`",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait Source: Send + Sync + 'static {
    /// [`Blind`](crate::Blind) if every tenant gets the same answer. Otherwise the version of the
    /// scopes that it is asked about.
    type Awareness: Awareness;

    /// Whether it can be read with no network or database, as in an
    /// [offline](crate::Prompt::offline) compile.
    const OFFLINE_SAFE: bool;

    /// The passages for one contribution, scope and turn.
    ///
    /// # Errors
    /// Any error fails the compile. A [`ContractError`] is passed on as it is, and any other
    /// inside [`ContractError::SourceFailed`].
    fn read(
        &self,
        request: &SourceRequest<Self::Awareness>,
    ) -> Result<Reading, Box<dyn Error + Send + Sync>>;
}

#[diagnostic::do_not_recommend]
impl<S: Source> Source for Arc<S> {
    type Awareness = S::Awareness;
    const OFFLINE_SAFE: bool = S::OFFLINE_SAFE;

    fn read(
        &self,
        request: &SourceRequest<S::Awareness>,
    ) -> Result<Reading, Box<dyn Error + Send + Sync>> {
        S::read(self, request)
    }
}

/// What a [`Source`] is asked for. The request that a scope-blind source gets holds no scope.
// No bound on `A`, or one wrong `type Awareness` would be three errors.
#[derive(Clone, Debug)]
pub struct SourceRequest<A> {
    id: ContributionId,
    scope: Option<Scope<A>>,
    turn: u64,
}

impl<A> SourceRequest<A> {
    /// The request that a source gets when contribution `id` is read at `scope`, for its tests.
    ///
    /// ```
    /// use scoped_recall::{Source, SourceRequest, StaticSource, contribution_id, scope};
    ///
    /// let request = SourceRequest::new(contribution_id!("hours"), &scope!("acme"), 0);
    /// let reading = StaticSource::new("We open at nine.").read(&request)?;
    /// assert_eq!(reading.passages().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
    /// ```
    pub fn new<W: Reads<A>>(id: impl CheckedId, scope: &Scope<W>, turn: u64) -> Self
    where
        A: Awareness,
    {
        Self { id: id.into_id(), scope: A::tell(scope.erased()), turn }
    }

    /// The contribution that is being read.
    #[must_use]
    pub fn contribution_id(&self) -> &ContributionId {
        &self.id
    }

    /// The scope that it is read at.
    #[must_use]
    pub fn scope(&self) -> &Scope<A>
    where
        A: ScopeAware,
    {
        self.scope.as_ref().expect("a scope-aware source is told the scope")
    }

    /// The turn's number, as given to [`Prompt::turn`](crate::Prompt::turn).
    #[must_use]
    pub fn turn(&self) -> u64 {
        self.turn
    }
}

/// A [`Source`] without its type, so that one `Vec` holds contributions of many sources.
pub(super) trait ErasedSource: Send + Sync {
    fn is_scope_aware(&self) -> bool;
    fn is_offline_safe(&self) -> bool;
    fn read_at(
        &self,
        id: &ContributionId,
        scope: &Path,
        turn: u64,
    ) -> Result<Reading, ContractError>;
}

impl<S: Source> ErasedSource for S {
    fn is_scope_aware(&self) -> bool {
        S::Awareness::SCOPE_AWARE
    }

    fn is_offline_safe(&self) -> bool {
        S::OFFLINE_SAFE
    }

    fn read_at(
        &self,
        id: &ContributionId,
        scope: &Path,
        turn: u64,
    ) -> Result<Reading, ContractError> {
        let request = SourceRequest { id: id.clone(), scope: S::Awareness::tell(scope), turn };
        self.read(&request).map_err(|error| match error.downcast::<ContractError>() {
            Ok(refusal) => *refusal,
            Err(other) => ContractError::SourceFailed { id: id.to_string(), source: other.into() },
        })
    }
}

/// A user's source need not be `Debug`, and may hold text that should stay out of logs.
impl std::fmt::Debug for dyn ErasedSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
