//! Removing many memories: by scope, or by expiry.

use foldhash::HashMap;

use super::shared::by_ids;
use super::trace::{operation, traced};
use super::{Handle, Pending, Shared};
use crate::scope::Version;
use crate::store::backend::{Address, Lock};
use crate::store::{Edit, RecordId, StoreError};

/// Few enough that other writers barely notice a sweep.
const SWEPT_AT_ONCE: u32 = 1024;

/// What becomes of the copies that were promoted out of an erased subtree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copies {
    Erase,
    Keep,
}

pub(super) fn erase<V: Version>(top: Handle<V>, copies: Copies) -> Pending<'static, u64> {
    let Handle { shared, scope, address: top } = top;
    traced(operation!("erase", depth = scope.depth()), async move {
        // A copy always has the root of its origin, so this lock covers the copies too.
        let mut transaction = shared.begin(&top, Lock::Root).await?;
        let copies = match copies {
            Copies::Erase => outside(&top, transaction.copies(top.key()).await?),
            Copies::Keep => Vec::new(),
        };
        let mut erased = transaction.erase(&top).await?;
        for (scope, ids) in by_scope(copies) {
            let mut edit = Edit::open(&mut *transaction, &scope, ids.clone()).await?;
            for id in &ids {
                if edit.remove(id).is_some() {
                    erased += 1;
                }
            }
            edit.save().await?;
        }
        transaction.commit().await?;
        shared.recaller.evict(&top);
        Ok(erased)
    })
}

impl Shared {
    pub(super) async fn sweep(&self) -> Result<u64, StoreError> {
        let (now, mut swept) = (self.now(), 0);
        loop {
            let expired = self.store.expired(now, SWEPT_AT_ONCE).await?;
            let last = expired.len() < SWEPT_AT_ONCE as usize;
            for (scope, ids) in by_scope(expired) {
                let remove = |edit: &mut Edit<'_>| {
                    let mut removed = 0;
                    for id in &ids {
                        // Expiry is checked again, since the row may have been rewritten meanwhile.
                        if edit.remove_expired(id, now) {
                            removed += 1;
                        }
                    }
                    removed
                };
                swept += self.edit(&scope, by_ids(ids.clone()), remove).await?;
            }
            if last {
                return Ok(swept);
            }
        }
    }
}

/// Those of `rows` that are not in the subtree of `top`.
pub(super) fn outside(
    top: &Address,
    mut rows: Vec<(Address, RecordId)>,
) -> Vec<(Address, RecordId)> {
    rows.retain(|(scope, _)| !top.covers(scope));
    rows
}

pub(super) fn by_scope(rows: Vec<(Address, RecordId)>) -> HashMap<Address, Vec<RecordId>> {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for (scope, id) in rows {
        groups.entry(scope).or_default().push(id);
    }
    groups
}
