//! The two sources that hold their passages ready.

use std::{cmp::Ordering, collections::HashSet, error::Error};

use super::{Blind, ContributionId, Passage, Reading, Source, SourceRequest};
use crate::error::ContractError;
use crate::scope::{CheckedScope, Path, SameVersion, Scope, Version};

/// The result of a recall, bound to the scope that it was made at. It is "hydrated" because its
/// passages have been fetched already, so that reading it waits for nothing.
///
/// It reads at exactly that scope. Any other is an error and never empty text, so a recall that a
/// pool or a cache hands to the wrong request fails loudly.
///
/// ```
/// use scoped_recall::{Budget, Contribution, HydratedSource, Prompt, contribution_id, scope};
///
/// let recall = HydratedSource::new(scope!("acme/alice"), ["Alice is vegetarian"]);
/// let recalled = Contribution::recalled(contribution_id!("recall"), recall).build();
///
/// let compile_at = |scope| Prompt::at(&scope).with(&recalled).compile(Budget::bytes(1_000));
/// assert!(compile_at(scope!("acme/alice")).is_ok());
/// assert!(compile_at(scope!("globex/alice")).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct HydratedSource<V> {
    scope: Scope<V>,
    reading: Reading,
}

impl<V: Version> HydratedSource<V> {
    /// Binds passages, best first, to a scope.
    ///
    /// Text that has an owner keeps it, and a read fails unless that owner covers the reader.
    ///
    /// # Escape hatch
    /// Any other text now belongs to `scope`, on your word that it may be seen there. For the
    /// results of a query, prefer [`fetch`](Self::fetch).
    pub fn new(
        scope: impl CheckedScope<Version = V>,
        passages: impl IntoIterator<Item = impl Into<Passage>>,
    ) -> Self {
        let scope = scope.as_scope().clone();
        let owned = passages.into_iter().map(|passage| passage.into().owned_by(scope.erased()));
        Self { reading: Reading::new(owned).with_digest(), scope }
    }

    /// Runs retrieval of your own for one scope, and binds its result to that same scope.
    ///
    /// With [`new`](Self::new) the scope is named twice, once for the query and once for the
    /// binding, and the two can differ. Here they are one value.
    ///
    /// ```
    /// use scoped_recall::{HydratedSource, Scope, V0, scope};
    ///
    /// async fn open_tickets(scope: Scope<V0>) -> std::io::Result<Vec<String>> {
    ///     Ok(vec![format!("The printer at {} jams", scope.tenant())])
    /// }
    ///
    /// # #[tokio::main] async fn main() -> std::io::Result<()> {
    /// let tickets = HydratedSource::fetch(scope!("acme/alice"), open_tickets).await?;
    /// assert_eq!(tickets.passages()[0].text().expose(), "The printer at acme jams");
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Those of `retrieve`.
    pub async fn fetch<
        P: IntoIterator<Item: Into<Passage>>,
        E,
        F: Future<Output = Result<P, E>>,
    >(
        scope: impl CheckedScope<Version = V>,
        retrieve: impl FnOnce(Scope<V>) -> F,
    ) -> Result<Self, E> {
        let scope = scope.as_scope().clone();
        let passages = retrieve(scope.clone()).await?;
        Ok(Self::new(scope, passages))
    }

    /// The scope that it is bound to.
    #[must_use]
    pub fn scope(&self) -> &Scope<V> {
        &self.scope
    }

    /// The passages, best first.
    #[must_use]
    pub fn passages(&self) -> &[Passage] {
        self.reading.passages()
    }

    /// Keeps only the passages that `keep` accepts.
    ///
    /// ```
    /// use scoped_recall::{HydratedSource, Passage, scope};
    ///
    /// let scored = [("tea", 0.2), ("chess", 0.9), ("Porto", 0.6)];
    /// let passages = scored.map(|(text, score)| Passage::new(text).with_score(score));
    /// let mut recall = HydratedSource::new(scope!("acme/alice"), passages);
    ///
    /// recall.retain(|passage| passage.score() < Some(0.8));
    /// recall.sort_by(|a, b| b.score().partial_cmp(&a.score()).expect("no score is NaN"));
    /// recall.truncate(1);
    /// assert_eq!(recall.passages()[0].text().expose(), "Porto");
    /// ```
    pub fn retain(&mut self, keep: impl FnMut(&Passage) -> bool) {
        self.reading.edit(|passages| passages.retain(keep));
    }

    /// Ranks the passages anew, best first. The sort is stable.
    pub fn sort_by(&mut self, compare: impl FnMut(&Passage, &Passage) -> Ordering) {
        self.reading.edit(|passages| passages.sort_by(compare));
    }

    /// Keeps only the best `len` passages.
    pub fn truncate(&mut self, len: usize) {
        self.reading.edit(|passages| passages.truncate(len));
    }

    /// Adds the passages of `other` after its own, but for those that it has already.
    ///
    /// # Errors
    /// If `other` was made at a scope that does not cover this source's. Nothing is added then.
    pub fn merge<W: SameVersion<V>>(
        &mut self,
        other: HydratedSource<W>,
    ) -> Result<(), ContractError> {
        other.scope.erased().require_descendant(self.scope.erased())?;
        // Passages are compared by owner, id and text alone, since two recalls give one memory
        // different scores.
        fn memory(passage: &Passage) -> (Option<&str>, Option<&str>, &str) {
            (passage.text().owner().map(Path::as_str), passage.id(), passage.text().expose())
        }
        let mut seen: HashSet<_> = self.passages().iter().map(memory).collect();
        let mut new = Vec::new();
        for passage in other.reading.passages() {
            if seen.insert(memory(passage)) {
                new.push(passage.clone());
            }
        }
        self.reading.edit(|passages| passages.extend(new));
        Ok(())
    }

    /// The same passages, bound to this source's scope or one below it.
    ///
    /// ```
    /// use scoped_recall::{HydratedSource, scope};
    ///
    /// let profile = HydratedSource::new(scope!("acme/alice"), ["Alice is vegetarian"]);
    /// assert!(profile.for_descendant(&scope!("acme/alice/s1")).is_ok());
    /// assert!(profile.for_descendant(&scope!("acme/bob")).is_err());
    /// ```
    ///
    /// # Errors
    /// If this source's scope does not cover `descendant`.
    pub fn for_descendant<W: SameVersion<V>>(
        &self,
        descendant: &Scope<W>,
    ) -> Result<Self, ContractError> {
        Ok(Self { scope: self.scope.narrow_to(descendant)?, reading: self.reading.clone() })
    }
}

#[diagnostic::do_not_recommend]
impl<V: Version> Source for HydratedSource<V> {
    type Awareness = V;
    const OFFLINE_SAFE: bool = true;

    fn read(&self, request: &SourceRequest<V>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
        require_binding(request.contribution_id(), self.scope.erased(), request.scope().erased())?;
        Ok(self.reading.clone())
    }
}

/// The rule that bound content reads at exactly its own scope.
pub(super) fn require_binding(
    id: &ContributionId,
    bound: &Path,
    requested: &Path,
) -> Result<(), ContractError> {
    if bound == requested {
        return Ok(());
    }
    Err(ContractError::WrongScope {
        id: id.to_string(),
        bound: bound.to_string(),
        requested: requested.to_string(),
    })
}

/// One passage that is the same for every tenant, and still not an instruction: a page of a
/// public manual, say.
///
/// ```
/// use scoped_recall::{Budget, Contribution, Prompt, StaticSource, contribution_id, scope};
///
/// let hours = Contribution::recalled(contribution_id!("hours"), StaticSource::new("We open at nine."));
/// let compiled = Prompt::at(&scope!("acme")).with(hours.build()).compile(Budget::bytes(1_000))?;
/// assert!(compiled.as_str().contains("- We open at nine."));
/// # Ok::<(), scoped_recall::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct StaticSource(Reading);

impl StaticSource {
    /// A source of one passage.
    ///
    /// Text that has an owner keeps it, and a read fails unless that owner covers the reader.
    ///
    /// # Escape hatch
    /// Any other text is served to every tenant.
    pub fn new(passage: impl Into<Passage>) -> Self {
        Self(Reading::new([passage]).with_digest())
    }
}

#[diagnostic::do_not_recommend]
impl Source for StaticSource {
    type Awareness = Blind;
    const OFFLINE_SAFE: bool = true;

    fn read(&self, _: &SourceRequest<Blind>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
        Ok(self.0.clone())
    }
}
