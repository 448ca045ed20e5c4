//! Copying a memory upward, where more scopes see it.

use std::sync::Arc;

use super::batch::hex_id;
use super::merge::replace;
use super::shared::by_ids;
use super::trace::{operation, traced};
use super::{Handle, Pending};
use crate::error::MemoryError;
use crate::scope::Version;
use crate::store::backend::{Detail, Lock, Origin, Row};
use crate::store::{Edit, RecordId, random};

pub(super) fn promote<V: Version>(
    from: Handle<V>,
    id: RecordId,
    to: Handle<V>,
) -> Pending<'static, RecordId> {
    let span = operation!("promote", from = from.scope.depth(), to = to.scope.depth());
    let (Handle { shared, address: from, .. }, to) = (from, to.address);
    traced(span, async move {
        if !to.is_above(&from) {
            let (from, to) = (from.path().to_owned(), to.path().to_owned());
            return Err(MemoryError::NotAnAncestor { from, to });
        }
        // An erase locks the whole root, so it runs before this reads or after this has committed.
        let mut transaction = shared.begin(&to, Lock::Scope).await?;
        let now = shared.now();
        let found = transaction.select(&from, by_ids([id.clone()])).await?;
        let row = found.and_then(|mut found| found.rows.pop());
        // What a recall never shows, such as a tool's result, must not come back as a fact.
        let row = row.filter(|row| row.is_live(now) && row.is_searchable());
        let row = row.ok_or(MemoryError::NothingToPromote)?;
        let origin = row.origin.clone().unwrap_or_else(|| Arc::new(Origin { scope: from, id }));

        let copies = transaction.copies(origin.key()).await?.into_iter();
        let earlier: Vec<_> = copies.filter(|(scope, _)| *scope == to).map(|(_, id)| id).collect();
        let id = match earlier.iter().min() {
            Some(id) => id.clone(),
            None => hex_id(u128::from_be_bytes(random()?)),
        };
        let mut edit = Edit::open(&mut *transaction, &to, earlier.clone()).await?;
        // Only an import or a rename can have left more than one.
        for extra in earlier.iter().filter(|earlier| **earlier != id) {
            edit.remove(extra);
        }
        let copy = Row { id: id.clone(), detail: Detail::FACT, origin: Some(origin), ..row };
        replace(&mut edit, copy, now);
        edit.save().await?;
        transaction.commit().await?;
        Ok(id)
    })
}
