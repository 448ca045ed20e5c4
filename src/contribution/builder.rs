//! The builder of contributions.

mod rules;

use std::{marker::PhantomData, sync::Arc};

pub use rules::{
    AuthoredTier, NotYet, Pinnable, RecallLayer, RecallTier, Set, SharingFor, Unset, ValueOf,
};

use super::{
    Authored, Contribution, ContributionId, Declaration, Layer, Sharing, Source, Tier, View,
    authored::Instructions, layer, source::ErasedSource, tier, value::Body,
};
use crate::error::ContractError;

/// Declares a [`Contribution`]. Start with [`Contribution::authored`] or
/// [`Contribution::recalled`].
///
/// The type records three things, and each method is bound by the rule that it could break:
///
/// - `O`: where the content came from, [`FromOperator`] or [`FromRecall`];
/// - `A`: its [`Awareness`](crate::typestate::Awareness) of scopes;
/// - `L`, `T`, `S`: whether its layer, tier and sharing are [`Set`] or [`Unset`].
///
/// So the calls may come in any order, and `build` cannot fail.
///
/// ```
/// use scoped_recall::{Contribution, StaticSource, contribution_id, layer};
///
/// let often_asked = true;
/// let faq = Contribution::recalled(contribution_id!("faq"), StaticSource::new("We open at nine."))
///     .layer(if often_asked { layer::L1 } else { layer::L2 })
///     .inherit(false)
///     .build();
/// assert_eq!(faq.spec().layer.as_str(), "L1");
/// ```
#[derive(Clone, Debug)]
#[must_use = "a contribution is not made until `.build()`"]
pub struct Builder<O, A, L = Unset, T = Unset, S = Unset> {
    /// Its layer, tier and pin are filled in by `build`, from `origin`.
    spec: Declaration,
    origin: O,
    state: PhantomData<fn(A, L, T, S)>,
}

/// The origin of a [`Builder`] whose text the operator wrote.
#[derive(Clone, Debug)]
pub struct FromOperator {
    instructions: Instructions,
    layer: Layer,
    tier: tier::Authored,
    pinned: bool,
}

/// The origin of a [`Builder`] whose text a [`Source`] gives.
#[derive(Clone, Debug)]
pub struct FromRecall {
    source: Arc<dyn ErasedSource>,
    layer: layer::Recalled,
    tier: tier::Recalled,
}

impl<O, A, L, T, S> Builder<O, A, L, T, S> {
    /// Sets the [`sharing`](crate::sharing), once. `Tenant` and `Profile` need scope-aware content.
    pub fn sharing(
        mut self,
        sharing: impl ValueOf<Sharing, Value: SharingFor<A>>,
    ) -> Builder<O, A, L, T, Set>
    where
        S: NotYet<Sharing>,
    {
        self.spec.sharing = sharing.value().into_sharing();
        self.into_state()
    }

    /// Makes a compile fail rather than drop this text. A recall is never pinned.
    pub fn pinned(mut self) -> Self
    where
        O: Pinnable,
    {
        self.origin.pin();
        self
    }

    /// Sets its place within its layer and tier, lowest first. The default is 0.
    pub fn order(mut self, order: i32) -> Self {
        self.spec.order = order;
        self
    }

    /// Sets whether a [sub-agent's prompt](crate::Prompt::sub_agent) takes it. The default is true.
    pub fn inherit(mut self, inherit: bool) -> Self {
        self.spec.inherit = inherit;
        self
    }

    /// Names the part of the application that declares it, for reports.
    pub fn capability(mut self, name: impl Into<String>) -> Self {
        self.spec.capability = name.into().into();
        self
    }

    /// Sets what an [offline](crate::Prompt::offline) compile does if it cannot read the source:
    /// fail (true, the default) or go without it (false).
    pub fn requires_hydration(mut self, required: bool) -> Self {
        self.spec.requires_hydration = required;
        self
    }

    fn into_state<L2, T2, S2>(self) -> Builder<O, A, L2, T2, S2> {
        Builder { spec: self.spec, origin: self.origin, state: PhantomData }
    }
}

// Each origin has its own `layer` and `tier`, so that each mistake gets its own headline.
impl<A, L, T, S> Builder<FromOperator, A, L, T, S> {
    /// Sets the [`layer`] of authored text, once. The default is `L0`.
    pub fn layer(
        mut self,
        layer: impl ValueOf<Layer, FromOperator, Value: Into<Layer>>,
    ) -> Builder<FromOperator, A, Set, T, S>
    where
        L: NotYet<Layer>,
    {
        self.origin.layer = layer.value().into();
        self.into_state()
    }

    /// Sets the [`tier`] of authored text, once: `Platform`, or the default `Operating`.
    pub fn tier(
        mut self,
        tier: impl ValueOf<Tier, Value: AuthoredTier>,
    ) -> Builder<FromOperator, A, L, Set, S>
    where
        T: NotYet<Tier>,
    {
        self.origin.tier = tier.value().into();
        self.into_state()
    }

    /// Makes the contribution.
    #[must_use]
    pub fn build(self) -> Contribution<A> {
        let FromOperator { instructions, layer, tier, pinned } = self.origin;
        let spec = Declaration { layer, tier: tier.into(), pinned, ..self.spec };
        Contribution::new(
            spec,
            View::Authored { layer, tier, pinned },
            Body::Authored(instructions),
        )
    }
}

impl<A, L, T, S> Builder<FromRecall, A, L, T, S> {
    /// Sets the [`layer`] of a recall, once: `L1`, or the default `L2`.
    pub fn layer(
        mut self,
        layer: impl ValueOf<Layer, Value: RecallLayer>,
    ) -> Builder<FromRecall, A, Set, T, S>
    where
        L: NotYet<Layer>,
    {
        self.origin.layer = layer.value().into();
        self.into_state()
    }

    /// Sets the [`tier`] of a recall, once: `Profile`, or the default `Session`.
    pub fn tier(
        mut self,
        tier: impl ValueOf<Tier, Value: RecallTier>,
    ) -> Builder<FromRecall, A, L, Set, S>
    where
        T: NotYet<Tier>,
    {
        self.origin.tier = tier.value().into();
        self.into_state()
    }

    /// Numbers its passages, so that the model can cite them as `[3]`, and shows the name of each
    /// one's document. [`Compiled::citation`](crate::Compiled::citation) gives a number's passage.
    pub fn cited(mut self) -> Self {
        self.spec.cited = true;
        self
    }

    /// Lets it take at most this much of a prompt's [`Budget`](crate::Budget), in the budget's unit.
    ///
    /// On L1 this replaces the default, which is half of the room for recalls.
    pub fn cap(mut self, size: usize) -> Self {
        self.spec.cap = Some(size);
        self
    }

    /// Makes the contribution.
    #[must_use]
    pub fn build(self) -> Contribution<A> {
        let FromRecall { source, layer, tier } = self.origin;
        let spec = Declaration { layer: layer.into(), tier: tier.into(), ..self.spec };
        let view = View::Recalled { layer, tier, offline_safe: source.is_offline_safe() };
        Contribution::new(spec, view, Body::Recalled(source))
    }
}

impl<A> Builder<FromOperator, A> {
    pub(super) fn authored(id: ContributionId, text: Authored<A>) -> Self {
        let spec = Declaration { capability: "prompt".into(), ..Declaration::new(id) };
        let origin = FromOperator {
            instructions: text.instructions,
            layer: Layer::L0,
            tier: tier::Operating,
            pinned: false,
        };
        Self { spec, origin, state: PhantomData }
    }
}

impl<A> Builder<FromRecall, A> {
    pub(super) fn recalled<S: Source<Awareness = A>>(id: ContributionId, source: S) -> Self {
        let origin = FromRecall { source: Arc::new(source), layer: layer::L2, tier: tier::Session };
        Self { spec: Declaration::new(id), origin, state: PhantomData }
    }

    /// Applies settings that came as data. Each is converted to the type that the builder's method
    /// takes, so this refuses at run time just what those methods refuse at compile time.
    pub(super) fn declared(mut self, spec: Declaration) -> Result<Self, ContractError> {
        let id = || spec.id.to_string();
        self.origin.tier = spec.tier.for_recall().ok_or_else(|| {
            ContractError::RecallOnAuthoredTier { id: id(), tier: spec.tier.as_str() }
        })?;
        self.origin.layer =
            spec.layer.for_recall().ok_or_else(|| ContractError::RecallOnL0 { id: id() })?;
        if spec.pinned {
            return Err(ContractError::RecallPinned { id: id() });
        }
        if !self.origin.source.is_scope_aware() && spec.sharing.for_blind().is_none() {
            return Err(ContractError::SharingNeedsScope {
                id: id(),
                sharing: spec.sharing.as_str(),
            });
        }
        Ok(Self { spec, ..self })
    }
}
