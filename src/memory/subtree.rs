//! The `Subtree` type, which request code holds.

use std::io::Read;

use super::erase::Copies;
use super::page::SortKey;
use super::trace::{operation, traced};
use super::walk::{SCOPES_AT_ONCE, Walk};
use super::{Export, Handle, Listing, Page, Pending, Reembedded};
use crate::error::ContractError;
use crate::scope::{Narrows, Never, SameVersion, Scope, Version};
use crate::store::backend::{Address, Head};
use crate::store::{RecordId, StoreError};

/// The authority over one scope and its descendants, from [`Memory::subtree`](super::Memory::subtree).
///
/// Make it from the authenticated scope, and hand it to request code. It can only narrow, so that
/// code cannot reach another user, whatever scope a client states. It is cheap to clone.
///
/// ```
/// use scoped_recall::{ErrorKind, InMemory, Memory, StatedScope, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice"));
///
/// alice.at(&StatedScope::from("acme/alice/s1"))?.remember("Alice is vegetarian").await?;
/// assert_eq!(alice.usage().await?.memories, 1);
///
/// let refusal = alice.at(&StatedScope::from("acme/bob")).unwrap_err();
/// assert_eq!(refusal.kind(), ErrorKind::Forbidden);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Subtree<V> {
    root: Handle<V>,
}

impl<V: Version> Subtree<V> {
    pub(super) fn new(root: Handle<V>) -> Self {
        Self { root }
    }

    /// The scope at its top.
    pub fn scope(&self) -> &Scope<V> {
        self.root.scope()
    }

    /// A handle on the scope at its top.
    pub fn root(&self) -> Handle<V> {
        self.root.clone()
    }

    /// A handle on `scope`, which may be a [`Scope`] or a [`StatedScope`](crate::StatedScope).
    ///
    /// # Errors
    ///
    /// If `scope` is malformed, or lies above or beside this subtree.
    pub fn at<W: SameVersion<V>>(
        &self,
        scope: &impl Narrows<V, Version = W>,
    ) -> Result<Handle<V>, ContractError> {
        Ok(Handle::new(self.root.shared.clone(), scope.within(self.scope())?))
    }

    /// The narrower authority over `scope` and its descendants.
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at).
    pub fn subtree<W: SameVersion<V>>(
        &self,
        scope: &impl Narrows<V, Version = W>,
    ) -> Result<Self, ContractError> {
        self.at(scope).map(Self::new)
    }

    /// A page of the scopes here that hold memories, in an order that is fixed but has no meaning.
    ///
    /// A scope whose memories have all expired is listed until the next sweep.
    ///
    /// # Errors
    ///
    /// A bad [`Page`], or the failure of the store.
    pub fn scopes(&self, page: Page) -> Pending<'static, Listing<Scope<V>>> {
        let Handle { shared, scope, address } = self.root();
        traced(operation!("scopes", depth = scope.depth()), async move {
            let (limit, after) = page.open(SortKey::scope)?;
            let heads = shared.store.heads(Some(&address), after, limit + 1).await?;
            let scope = |(address, _): (Address, Head)| {
                let scope = Scope::parse(address.path());
                Ok((
                    SortKey::Scope(address.key()),
                    scope.map_err(|e| StoreError::Damaged(e.into()))?,
                ))
            };
            Ok(Listing::first(
                limit,
                heads.into_iter().map(scope).collect::<Result<_, StoreError>>()?,
            ))
        })
    }

    /// How much is stored here, for a quota or a bill. It reads each scope's counts, and no memory.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn usage(&self) -> Pending<'static, Usage> {
        let Handle { shared, scope, address } = self.root();
        traced(operation!("usage", depth = scope.depth()), async move {
            let (mut usage, mut after) = (Usage::default(), None);
            loop {
                let heads = shared.store.heads(Some(&address), after, SCOPES_AT_ONCE).await?;
                for (scope, head) in &heads {
                    usage.memories += head.rows;
                    usage.bytes += head.bytes;
                    usage.unembedded += head.unembedded;
                    after = Some(scope.key());
                }
                if heads.len() < SCOPES_AT_ONCE as usize {
                    return Ok(usage);
                }
            }
        })
    }

    /// Copies the memory `id` of `from` to its ancestor `to` as a fact, and returns the copy's id.
    ///
    /// Every scope below `to` will recall the copy, which is as untrusted as the original. It has a
    /// random id, and keeps the text, times, metadata and vector. Promoting the same memory again
    /// replaces the copy. It remembers where it was first written: only an export shows that, and
    /// [erasing](Self::erase) that scope removes the copy too.
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice"));
    /// let session = scope!("acme/alice/s1");
    ///
    /// let id = alice.at(&session)?.remember("Alice is allergic to nuts").await?;
    /// let copy = alice.promote(&session, &id, alice.scope()).await?;
    /// assert!(alice.root().get(&copy).await?.is_some());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for either scope,
    /// [`NotAnAncestor`](crate::MemoryError::NotAnAncestor),
    /// [`NothingToPromote`](crate::MemoryError::NothingToPromote), or the failure of the store.
    pub fn promote<F: SameVersion<V>, T: SameVersion<V>>(
        &self,
        from: &impl Narrows<V, Version = F>,
        id: &str,
        to: &impl Narrows<V, Version = T>,
    ) -> Pending<'static, RecordId> {
        let (from, id, to) = (self.at(from), id.into(), self.at(to));
        Box::pin(async move { super::promote::promote(from?, id, to?).await })
    }

    /// Embeds every memory here that has no vector of the embedder's model.
    ///
    /// Call it after setting or changing the embedder, and after its outages. A text that the
    /// embedder refuses is skipped, and named in the report. Each batch is saved as it is done, so
    /// after a failure or a crash the next call does only what is left. Recalls and writes go on
    /// meanwhile, and nothing but vectors changes.
    ///
    /// # Errors
    ///
    /// [`NoEmbedder`](crate::MemoryError::NoEmbedder), the embedder's failure if it accepts no text
    /// at all, or the failure of the store.
    pub fn reembed(&self) -> Pending<'static, Reembedded<V>> {
        let Handle { shared, address, .. } = self.root();
        super::recall::reembed(shared, Some(address))
    }

    /// The memories that [`erase`](Self::erase) would remove, but for those that have expired.
    ///
    /// The copies that were promoted out of this subtree come last. Unlike any other read, an
    /// export shows which scope a promoted copy came from.
    pub fn export(&self) -> Export {
        let Handle { shared, address, .. } = self.root();
        Export::new(Walk::new::<V>(shared, Some(address)).with_copies())
    }

    /// Removes every memory here, and the copies that were promoted from any of them.
    ///
    /// It is one transaction. It returns how many memories went, expired ones included. Their bytes
    /// may stay in the database's files until a [`purge`](super::Memory::purge). A recall, history
    /// or compiled prompt that you still hold is a copy, which no erase reaches.
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let memory = Memory::<V0>::new(InMemory::new());
    /// memory.at(&scope!("acme/alice/s1")).remember("Alice is vegetarian").await?;
    /// memory.at(&scope!("acme/bob")).remember("Bob likes steak").await?;
    ///
    /// assert_eq!(memory.subtree(&scope!("acme/alice")).erase().await?, 1);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn erase(&self) -> Pending<'static, u64> {
        super::erase::erase(self.root(), Copies::Erase)
    }

    /// Like [`erase`](Self::erase), but spares the copies that were promoted out of this subtree.
    ///
    /// Use it to end a session and keep what was learnt in it. The copies keep their origin, so
    /// erasing the user later takes them.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn erase_keeping_copies(&self) -> Pending<'static, u64> {
        super::erase::erase(self.root(), Copies::Keep)
    }

    // No one can call the next three. They exist so that the error is that of `ReachesEveryTenant`.

    #[doc(hidden)]
    pub fn purge(&self) -> Pending<'static, ()>
    where
        Self: ReachesEveryTenant,
    {
        Never::absurd(self)
    }

    #[doc(hidden)]
    pub fn import(&self, _reader: impl Read + Send + 'static) -> Pending<'static, u64>
    where
        Self: ReachesEveryTenant,
    {
        Never::absurd(self)
    }

    #[doc(hidden)]
    pub fn export_all(&self) -> Export
    where
        Self: ReachesEveryTenant,
    {
        Never::absurd(self)
    }
}

/// How much a [`Subtree`] stores. Expired memories count until the next sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// How many facts, messages and parts of documents it has.
    pub memories: u64,
    /// The size of their text, metadata and tool calls. Vectors and indexes are not counted.
    pub bytes: u64,
    /// How many of them a recall can find by keywords alone, because they have no vector.
    pub unembedded: u64,
}

/// The rule that only a [`Memory`](super::Memory) acts on the whole store. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "a `Subtree` never acts on the whole store, and this operation reaches every tenant",
    label = "only `Memory` has this authority",
    note = "why: a subtree is what one caller has proved, so it must not read, write or hold up anyone else's memories",
    note = "fix: call it on `Memory`, from start-up code or an operator's job; for this caller's own memories, write `subtree.export()` or `subtree.erase()`",
    note = "see: scoped_recall::guide::ch8_authority"
)]
pub trait ReachesEveryTenant: Never {}
