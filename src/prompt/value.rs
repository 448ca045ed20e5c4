//! The `Prompt` type.

use super::{
    compiled::Compiled, draft::Draft, fit::fit, item::Item, report::Report, resolved::Resolved,
};
use crate::{
    chat::Budget,
    contribution::{Built, Contribution, FitsIn},
    error::{CompileError, ContractError},
    scope::{CheckedScope, SameVersion, Scope, Version},
};

/// The contributions of one turn, and the compiler that lays them out.
///
/// ```
/// use scoped_recall::{Budget, Contribution, HydratedSource, Prompt, contribution_id, scope};
///
/// let session = scope!("acme/alice/s1");
/// let recall = HydratedSource::new(&session, ["Alice is vegetarian"]);
///
/// let compiled = Prompt::at(&session)
///     .with(Contribution::authored(contribution_id!("rules"), "You plan meals.").pinned().build())
///     .with(Contribution::recalled(contribution_id!("recall"), recall).build())
///     .compile(Budget::bytes(8_000))?;
///
/// assert!(compiled.system().is_some_and(|text| text.starts_with("You plan meals.")));
/// assert!(compiled.per_turn().is_some_and(|text| text.contains("Alice is vegetarian")));
/// # Ok::<(), scoped_recall::CompileError>(())
/// ```
///
/// # Layout
/// Contributions stand by layer, tier, `order` and id, and never in the order they were added.
/// [`Compiled`] shows which message each goes to. A recall's passages stand oldest first.
///
/// # Budget
/// It goes to pinned text, other authored text, the notice, L1 recalls and L2 recalls, in that
/// order. Authored text is kept or dropped whole. If any is dropped, or the notice is, so is every
/// recall. A recall loses whole passages, lowest rank first, and one that is too large does not
/// block smaller ones. An L2 passage is left out if L1 kept one with the same text and date.
///
/// While an L2 recall is declared, L1 recalls get at most half of the room that the instructions
/// leave. A recall with a [`cap`](crate::Builder::cap) is bound by that instead.
#[derive(Clone, Debug)]
#[must_use = "a prompt does nothing until `.compile(budget)`"]
pub struct Prompt<V> {
    scope: Scope<V>,
    contributions: Vec<Contribution<V>>,
    turn: u64,
    offline: bool,
    utc_offset_seconds: i32,
}

impl<V: Version> Prompt<V> {
    /// An empty prompt for a turn in `scope`.
    pub fn at<S: CheckedScope<Version = V>>(scope: &S) -> Self {
        let scope = scope.as_scope().clone();
        Self { scope, contributions: Vec::new(), turn: 0, offline: false, utc_offset_seconds: 0 }
    }

    /// Adds a contribution, by value or by reference.
    pub fn with<A: FitsIn<V>>(mut self, contribution: impl Built<A>) -> Self {
        self.extend([contribution]);
        self
    }

    /// Adds many contributions. This is [`Extend::extend`], with the errors that `with` gives.
    pub fn extend<A: FitsIn<V>>(&mut self, contributions: impl IntoIterator<Item: Built<A>>) {
        Extend::extend(self, contributions.into_iter().map(Built::into_contribution));
    }

    /// Sets the turn that sources are asked for. The default is 0.
    pub fn turn(self, turn: u64) -> Self {
        Self { turn, ..self }
    }

    /// Shows dates as the user sees them, whose clock is `seconds` ahead of UTC. The default is 0.
    pub fn utc_offset_seconds(self, seconds: i32) -> Self {
        Self { utc_offset_seconds: seconds, ..self }
    }

    /// Makes the compile read only [offline-safe](crate::Source::OFFLINE_SAFE) sources. Any other
    /// is an error if it `requires_hydration`, and is dropped if not.
    pub fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    /// The prompt of a sub-agent that works in this scope or below it.
    ///
    /// It takes the contributions that `inherit`, and they read there as they do here. It has this
    /// prompt's turn and offset, and is offline if this one is.
    ///
    /// # Errors
    /// If this prompt's scope does not cover `scope`.
    pub fn sub_agent<W: SameVersion<V>, S: CheckedScope<Version = W>>(
        &self,
        scope: &S,
    ) -> Result<Self, ContractError> {
        let scope = self.scope.narrow_to(scope.as_scope())?;
        let contributions = (self.contributions.iter())
            .filter(|contribution| contribution.spec().inherit)
            .map(|contribution| contribution.for_descendant(&self.scope, &scope))
            .collect::<Result<_, _>>()?;
        Ok(Self { scope, contributions, ..*self })
    }

    /// Reads every contribution, and lays out what fits.
    ///
    /// # Errors
    /// Those of [`resolve`](Prompt::resolve), whatever the budget, or if pinned text does not fit.
    pub fn compile(
        &self,
        budget: Budget<impl Fn(&str) -> usize>,
    ) -> Result<Compiled, CompileError> {
        let (resolved, meter) = (self.resolve()?, budget.meter());
        let items = resolved.iter().map(Item::new).collect();
        let mut draft = Draft { items, notice: false, utc_offset_seconds: self.utc_offset_seconds };
        let (rendered, size) = fit(&mut draft, &meter)?;

        let entries = draft.items.iter().map(Item::report).collect();
        let report =
            Report { size, budget: meter.limit, unit: meter.unit, notice: draft.notice, entries };
        Ok(Compiled::new(self.scope.erased().clone(), rendered, report))
    }

    /// What [`compile`](Prompt::compile) starts from, for a compiler of your own: every
    /// contribution, checked and read once, and sorted by layer, tier, `order` and id.
    ///
    /// ```
    /// use scoped_recall::{Contribution, HydratedSource, Prompt, compiler::Placement, contribution_id, scope};
    ///
    /// let alice = scope!("acme/alice");
    /// let prompt = Prompt::at(&alice)
    ///     .with(Contribution::recalled(contribution_id!("recall"), HydratedSource::new(&alice, ["tea"])).build())
    ///     .with(Contribution::authored(contribution_id!("rules"), "You plan meals.").build());
    ///
    /// let placements: Vec<_> = prompt.resolve()?.iter().map(|item| item.placement()).collect();
    /// assert_eq!(placements, [Placement::System, Placement::PerTurn]);
    /// # Ok::<(), scoped_recall::CompileError>(())
    /// ```
    ///
    /// # Errors
    /// If two contributions have one id, if one belongs to another scope, or if a source fails or
    /// cannot be read offline.
    pub fn resolve(&self) -> Result<Vec<Resolved<'_, V>>, CompileError> {
        let mut sorted: Vec<_> = self.contributions.iter().collect();
        sorted.sort_unstable_by_key(|contribution| contribution.id());
        if let Some(twins) = sorted.windows(2).find(|pair| pair[0].id() == pair[1].id()) {
            return Err(CompileError::DuplicateId { id: twins[0].id().as_str().to_owned() });
        }
        // Stable, so that ids break ties.
        sorted.sort_by_key(|contribution| {
            let spec = contribution.spec();
            (spec.layer, spec.tier, spec.order)
        });
        let read =
            |contribution| Resolved::read(contribution, &self.scope, self.turn, self.offline);
        sorted.into_iter().map(read).collect()
    }
}

impl<V: Version, A: FitsIn<V>> Extend<Contribution<A>> for Prompt<V> {
    fn extend<I: IntoIterator<Item = Contribution<A>>>(&mut self, contributions: I) {
        self.contributions.extend(contributions.into_iter().map(Contribution::for_version));
    }
}
