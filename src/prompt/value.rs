//! The `Prompt` type.

use super::{CompileError, Compiled, draft::Draft, item::Item};
use crate::{
    chat::Budget,
    contribution::{Built, Contribution, FitsIn, View},
    scope::{ContractError, SameVersion, Scope, Version},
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
/// [`Compiled`] shows which message each goes to.
///
/// # Budget
/// It goes to pinned text, other authored text, the notice, L1 recalls and L2 recalls, in that
/// order. Authored text is kept or dropped whole. If any is dropped, or the notice is, so is every
/// recall. A recall loses whole passages, lowest rank first, and one that is too large does not
/// block smaller ones. An L2 passage is left out if L1 kept one with the same text and date.
#[derive(Clone, Debug)]
#[must_use = "a prompt does nothing until `.compile(budget)`"]
pub struct Prompt<V> {
    scope: Scope<V>,
    contributions: Vec<Contribution<V>>,
    turn: u64,
    offline: bool,
}

impl<V: Version> Prompt<V> {
    /// An empty prompt for a turn in `scope`.
    pub fn at(scope: &Scope<V>) -> Self {
        Self { scope: scope.clone(), contributions: Vec::new(), turn: 0, offline: false }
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

    /// Makes the compile read only [offline-safe](crate::Source::OFFLINE_SAFE) sources. Any other
    /// is an error if it `requires_hydration`, and is dropped if not.
    pub fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    /// The prompt of a sub-agent that works in this scope or below it.
    ///
    /// It takes the contributions that `inherit`, and they read there as they do here. It has this
    /// prompt's turn, and is offline if this one is.
    ///
    /// # Errors
    /// If this prompt's scope does not cover `scope`.
    pub fn sub_agent<W: SameVersion<V>>(&self, scope: &Scope<W>) -> Result<Self, ContractError> {
        let scope = self.scope.narrow_to(scope)?;
        let contributions = (self.contributions.iter())
            .filter(|contribution| contribution.spec().inherit)
            .map(|contribution| contribution.for_descendant(&self.scope, &scope))
            .collect::<Result<_, _>>()?;
        Ok(Self { scope, contributions, ..*self })
    }

    /// Reads every contribution, and lays out what fits.
    ///
    /// # Errors
    /// If a contribution belongs to another scope, whatever the budget; if two have one id; if
    /// pinned text does not fit; or if a source fails or cannot be read offline.
    pub fn compile(
        &self,
        budget: Budget<impl Fn(&str) -> usize>,
    ) -> Result<Compiled, CompileError> {
        let mut items = Vec::with_capacity(self.contributions.len());
        for contribution in &self.contributions {
            items.push(self.read(contribution)?);
        }
        Draft::new(items)?.finish(&budget.meter())
    }

    fn read<'a>(&self, contribution: &'a Contribution<V>) -> Result<Item<'a>, CompileError> {
        let spec = contribution.spec();
        match contribution.view() {
            View::Recalled { offline_safe: false, .. } if self.offline => {
                // Handing it to its own scope checks its binding, and does not read it.
                contribution.for_descendant(&self.scope, &self.scope)?;
                if spec.requires_hydration {
                    return Err(CompileError::NotOfflineSafe { id: spec.id.clone() });
                }
                Ok(Item::new(spec, None))
            }
            _ => Ok(Item::new(spec, Some(contribution.read(&self.scope, self.turn)?))),
        }
    }
}

impl<V: Version, A: FitsIn<V>> Extend<Contribution<A>> for Prompt<V> {
    fn extend<I: IntoIterator<Item = Contribution<A>>>(&mut self, contributions: I) {
        self.contributions.extend(contributions.into_iter().map(Contribution::for_version));
    }
}
