//! The `Contribution` type.

use std::{fmt, marker::PhantomData, sync::Arc};

use super::{
    AuthoredText, Blind, Builder, CacheKey, CheckedId, Content, ContributionId, Declaration,
    FitsIn, FromOperator, FromRecall, Reads, Source, View,
    authored::Instructions,
    seal::{Ours, Sealed},
    source::ErasedSource,
    sources::require_binding,
};
use crate::error::ContractError;
use crate::scope::{Path, SameVersion, Scope};

/// One part of a prompt: text that the operator wrote, or passages that a source recalled.
///
/// Where the content came from decides what may be declared about it. Anything else does not
/// compile.
///
/// | | [`authored`](Contribution::authored) | [`recalled`](Contribution::recalled) |
/// |---|---|---|
/// | [`layer`](crate::layer) | **`L0`**, `L1`, `L2` | `L1`, **`L2`** |
/// | [`tier`](crate::tier) | `Platform`, **`Operating`** | `Profile`, **`Session`** |
/// | [`sharing`](crate::sharing) | **`Deployment`**; others if [scope-aware](crate::Authored::for_scope) | **`Deployment`**; others if [scope-aware](Source::Awareness) |
/// | [`pinned`](Builder::pinned) | may be | never |
/// | [`capability`](Builder::capability) | **`prompt`** | **`memory`** |
///
/// Defaults are in bold.
///
/// ```
/// use scoped_recall::{Contribution, HydratedSource, V0, contribution_id, layer, scope, tier};
///
/// let rules = Contribution::authored(contribution_id!("rules"), "You plan meals.").pinned().build();
///
/// let recall = HydratedSource::new(scope!("acme/alice"), ["Alice is vegetarian"]);
/// let profile = Contribution::recalled(contribution_id!("profile"), recall)
///     .layer(layer::L1)
///     .tier(tier::Profile)
///     .build();
///
/// let both: Vec<Contribution<V0>> = vec![rules.for_version(), profile];
/// # assert_eq!(both.len(), 2);
/// ```
///
/// `A` is [`Blind`] for content that is the same for every tenant, and otherwise the version of
/// the scope that it belongs to. A clone is cheap.
pub struct Contribution<A = Blind> {
    inner: Arc<Inner>,
    awareness: PhantomData<fn() -> A>,
}

#[derive(Clone, Debug)]
struct Inner {
    spec: Declaration,
    view: View,
    body: Body,
    handed_down: Option<HandedDown>,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Authored(Instructions),
    Recalled(Arc<dyn ErasedSource>),
}

/// Records that a parent at `from` gave the contribution to a sub-agent at `to`. The source is still
/// asked about `from`, but the contribution can now be read only at `to`.
#[derive(Clone, Debug)]
struct HandedDown {
    from: Path,
    to: Path,
}

// These take the awareness as a parameter, `A`. With `T::Awareness` in the return type, the compiler
// would report each mistake twice.
impl Contribution {
    /// Declares instructions: a string literal, or an [`Authored`](crate::Authored).
    pub fn authored<A, T: AuthoredText<Awareness = A>>(
        id: impl CheckedId,
        text: T,
    ) -> Builder<FromOperator, A> {
        Builder::authored(id.into_id(), text.into_authored())
    }

    /// Declares data: the result of a recall, or any other [`Source`].
    pub fn recalled<A, S: Source<Awareness = A>>(
        id: impl CheckedId,
        source: S,
    ) -> Builder<FromRecall, A> {
        Builder::recalled(id.into_id(), source)
    }

    /// A recalled contribution whose settings come from outside, such as a configuration file.
    ///
    /// # Errors
    /// For exactly the settings that [`recalled`](Contribution::recalled) would not compile: L0,
    /// an authored tier, a pin, or tenant or profile sharing of a scope-blind source.
    pub fn from_declaration<A, S: Source<Awareness = A>>(
        declaration: Declaration,
        source: S,
    ) -> Result<Contribution<A>, ContractError> {
        Ok(Builder::recalled(declaration.id.clone(), source).declared(declaration)?.build())
    }
}

impl<A> Contribution<A> {
    pub(super) fn new(spec: Declaration, view: View, body: Body) -> Self {
        Self::from_inner(Arc::new(Inner { spec, view, body, handed_down: None }))
    }

    fn from_inner(inner: Arc<Inner>) -> Self {
        Self { inner, awareness: PhantomData }
    }

    /// Its name.
    #[must_use]
    pub fn id(&self) -> &ContributionId {
        &self.inner.spec.id
    }

    /// Every setting, as data that serde can write.
    #[must_use]
    pub fn spec(&self) -> &Declaration {
        &self.inner.spec
    }

    /// Whether it is authored or recalled, with the settings that depend on that.
    #[must_use]
    pub fn view(&self) -> View {
        self.inner.view
    }

    /// The same contribution, typed so that scope-blind and scope-aware ones can share a `Vec`.
    #[must_use]
    pub fn for_version<V>(self) -> Contribution<V>
    where
        A: FitsIn<V>,
    {
        Contribution::from_inner(self.inner)
    }

    /// Its content, for one scope and turn.
    ///
    /// # Errors
    /// If it or one of its passages belongs to another scope, or its source fails.
    pub fn read<W: Reads<A>>(
        &self,
        scope: &Scope<W>,
        turn: u64,
    ) -> Result<Content<'_>, ContractError> {
        self.inner.read(scope.erased(), turn)
    }

    /// The key under which its content may be cached, or `None` if it must not be.
    ///
    /// This reads the contribution, so a cache hit never skips the check of its binding. For the
    /// key and the content from one read, call [`read`](Contribution::read) and [`CacheKey::of`].
    ///
    /// # Errors
    /// As for [`read`](Contribution::read).
    pub fn cache_key<W: Reads<A>>(
        &self,
        scope: &Scope<W>,
        turn: u64,
    ) -> Result<Option<CacheKey>, ContractError> {
        Ok(CacheKey::of(self, scope, &self.read(scope, turn)?))
    }

    /// The paths that a cache key holds for a read at `scope`. Scope-blind content has none.
    pub(super) fn keyed_scopes<'a>(&'a self, scope: &'a Path) -> Vec<&'a str> {
        let scope_aware = match &self.inner.body {
            Body::Authored(instructions) => instructions.is_scope_aware(),
            Body::Recalled(source) => source.is_scope_aware(),
        };
        match &self.inner.handed_down {
            // The key needs `from` too, since a revision is unique only within the scope that the
            // source was asked about.
            Some(HandedDown { from, to }) => vec![from.as_str(), to.as_str()],
            None if scope_aware => vec![scope.as_str()],
            None => Vec::new(),
        }
    }

    /// This contribution for a sub-agent: at `descendant` it reads as this one reads at `parent`.
    ///
    /// # Errors
    /// If `parent` does not cover `descendant`, or this contribution was already handed down to a
    /// scope other than `parent`.
    pub fn for_descendant<V: Reads<A>, W: SameVersion<V>>(
        &self,
        parent: &Scope<V>,
        descendant: &Scope<W>,
    ) -> Result<Self, ContractError> {
        parent.erased().require_descendant(descendant.erased())?;
        // Everything else reads the same in a scope and below it.
        if !matches!(&self.inner.body, Body::Recalled(source) if source.is_scope_aware()) {
            return Ok(self.clone());
        }
        let from = self.inner.source_scope(parent.erased())?.clone();
        let handed_down = Some(HandedDown { from, to: descendant.erased().clone() });
        Ok(Self::from_inner(Arc::new(Inner { handed_down, ..Inner::clone(&self.inner) })))
    }
}

impl Inner {
    fn read(&self, scope: &Path, turn: u64) -> Result<Content<'_>, ContractError> {
        let id = &self.spec.id;
        match &self.body {
            Body::Authored(instructions) => instructions.read_at(id, scope).map(Content::Authored),
            Body::Recalled(source) => {
                let reading = source.read_at(id, self.source_scope(scope)?, turn)?;
                let mut owners =
                    reading.passages().iter().filter_map(|passage| passage.text().owner());
                match owners.find(|owner| !owner.covers(scope)) {
                    Some(owner) => Err(ContractError::ForeignPassage {
                        id: id.to_string(),
                        owner: owner.to_string(),
                        requested: scope.to_string(),
                    }),
                    None => Ok(Content::Recalled(reading)),
                }
            }
        }
    }

    /// The scope to ask the source at, for a read at `scope`.
    fn source_scope<'a>(&'a self, scope: &'a Path) -> Result<&'a Path, ContractError> {
        match &self.handed_down {
            Some(HandedDown { from, to }) => {
                require_binding(&self.spec.id, to, scope)?;
                Ok(from)
            }
            None => Ok(scope),
        }
    }
}

impl<A> Clone for Contribution<A> {
    fn clone(&self) -> Self {
        Self::from_inner(Arc::clone(&self.inner))
    }
}

impl<A> fmt::Debug for Contribution<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contribution").field("spec", self.spec()).finish_non_exhaustive()
    }
}

/// The rule that a prompt takes only finished contributions, by value or by reference.
#[diagnostic::on_unimplemented(
    message = "a prompt takes only built contributions",
    label = "this is not a `Contribution`",
    note = "why: a contribution says where its text came from, and so whether the model is to obey it",
    note = "fix: end the builder with `.build()`; declare text with `Contribution::authored(id, text)`, and a recall with `Contribution::recalled(id, source)`; unwrap a `Result` with `?`; add an `Option` or a list with `extend`",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait Built<A>: Sealed<A> {
    /// The contribution, cloned if this is a reference to it.
    fn into_contribution(self) -> Contribution<A>;
}

#[diagnostic::do_not_recommend]
impl<A: Ours> Built<A> for Contribution<A> {
    fn into_contribution(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: Ours> Built<A> for &Contribution<A> {
    fn into_contribution(self) -> Contribution<A> {
        self.clone()
    }
}
