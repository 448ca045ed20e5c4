//! Moving a subtree.
//!
//! A promoted copy always has the same root as its origin. An erase relies on that, since it locks
//! one root, and an import checks it. So a move to another root must not separate the two.

use std::sync::Arc;

use super::Shared;
use super::erase::by_scope;
use crate::error::{ContractError, MemoryError, RenameError};
use crate::scope::{AnyScope, Scope, V0, V1};
use crate::store::backend::{Address, Lock, Origin, Transaction};
use crate::store::{Edit, RecordId, StoreError, random};

impl Shared {
    pub(super) async fn rename(&self, from: &Address, to: &Address) -> Result<u64, MemoryError> {
        if from.covers(to) || to.covers(from) {
            return Err(RenameError::Nested.into());
        }
        // In the order of their keys, so that two moves cannot deadlock.
        let mut roots = [from, to];
        roots.sort_by_key(|scope| scope.root());
        let mut transaction = self.begin(roots[0], Lock::Root).await?;
        transaction.lock(roots[1], Lock::Root).await?;

        if !transaction.scopes(to).await?.is_empty() {
            return Err(RenameError::TargetHasMemories.into());
        }
        let scopes = transaction.scopes(from).await?;
        let copies = transaction.copies(from.key()).await?;
        if from.root() != to.root()
            && separates_copy_from_origin(&mut *transaction, from, &copies).await?
        {
            return Err(RenameError::PartsCopyFromOrigin.into());
        }

        let destination = Destination::new(from, to)?;
        for scope in &scopes {
            transaction.rename(scope, &destination.of(scope)?, random()?).await?;
        }
        for (scope, ids) in by_scope(copies) {
            let scope = destination.of(&scope)?;
            let mut edit = Edit::open(&mut *transaction, &scope, ids).await?;
            let mut copies: Vec<_> = edit.rows().cloned().collect();
            copies.sort_unstable_by_key(|row| row.position);
            for mut copy in copies {
                if let Some(origin) = &copy.origin {
                    let scope = destination.of(&origin.scope)?;
                    copy.origin = Some(Arc::new(Origin { scope, id: origin.id.clone() }));
                }
                edit.put(copy);
            }
            edit.save().await?;
        }
        transaction.commit().await?;
        scopes.iter().for_each(|scope| self.recaller.evict(scope));
        Ok(scopes.len() as u64)
    }
}

/// Whether some copy is in the subtree of `from` while its origin is not, or the reverse.
///
/// `copies` are those whose origin is in that subtree.
async fn separates_copy_from_origin(
    transaction: &mut dyn Transaction,
    from: &Address,
    copies: &[(Address, RecordId)],
) -> Result<bool, StoreError> {
    let count_inside =
        |rows: &[(Address, RecordId)]| rows.iter().filter(|(scope, _)| from.covers(scope)).count();
    let under_same_root = transaction.copies(from.root()).await?;
    let a_copy_stays_behind = count_inside(copies) != copies.len();
    // Unless one stays behind, all of `copies` are inside. Any further copy there has its
    // origin outside.
    let an_origin_stays_behind = count_inside(&under_same_root) != copies.len();
    Ok(a_copy_stays_behind || an_origin_stays_behind)
}

/// Where a move takes each scope.
struct Destination<'a> {
    from: &'a Address,
    to: AnyScope,
}

impl<'a> Destination<'a> {
    fn new(from: &'a Address, to: &Address) -> Result<Self, ContractError> {
        Ok(Self { from, to: AnyScope::parse(to.path())? })
    }

    /// A scope outside the subtree that moves stays where it is.
    fn of(&self, scope: &Address) -> Result<Address, ContractError> {
        if !self.from.covers(scope) {
            return Ok(scope.clone());
        }
        let depth = self.from.lineage().len();
        Ok(match &self.to {
            AnyScope::V0(to) => {
                let scope = Scope::<V0>::parse(scope.path())?;
                let ids: Vec<_> = to.segments().chain(scope.segments().skip(depth)).collect();
                Address::of(&Scope::<V0>::parse(&ids.join("/"))?)
            }
            AnyScope::V1(to) => {
                let scope = Scope::<V1>::parse(scope.path())?;
                Address::of(&Scope::from_levels(to.levels().chain(scope.levels().skip(depth)))?)
            }
        })
    }
}
