//! Copying a memory upward, where more scopes see it.

use std::slice;
use std::sync::Arc;

use super::batch::{hex_id, replace};
use super::{MemoryError, Shared};
use crate::store::backend::{Address, Detail, Lock, Origin, Row};
use crate::store::{Edit, RecordId, random};

impl Shared {
    pub(super) async fn promote(
        &self,
        source: Origin,
        to: &Address,
    ) -> Result<RecordId, MemoryError> {
        if !to.is_above(&source.scope) {
            let (from, to) = (source.scope.path().to_owned(), to.path().to_owned());
            return Err(MemoryError::NotAnAncestor { from, to });
        }
        // An erase locks the whole root, so it runs before this reads or after this has committed.
        let mut transaction = self.begin(to, Lock::Scope).await?;
        let now = self.now();
        let found = transaction.read(&source.scope, slice::from_ref(&source.id)).await?;
        let Some(row) = found.and_then(|(_, mut rows)| rows.pop()).filter(|row| row.is_live(now))
        else {
            return Err(MemoryError::NothingToPromote { id: source.id.to_string() });
        };
        let origin = row.origin.clone().unwrap_or_else(|| Arc::new(source));

        let copies = transaction.copies(origin.key()).await?.into_iter();
        let earlier: Vec<_> = copies.filter(|(scope, _)| scope == to).map(|(_, id)| id).collect();
        let id = match earlier.iter().min() {
            Some(id) => id.clone(),
            None => hex_id(u128::from_be_bytes(random()?)),
        };
        let mut edit = Edit::open(&mut *transaction, to, earlier.clone()).await?;
        // Only an import can have left more than one.
        for extra in earlier.iter().filter(|earlier| **earlier != id) {
            edit.remove(extra);
        }
        replace(
            &mut edit,
            Row { id: id.clone(), detail: Detail::FACT, origin: Some(origin), ..row },
            now,
        );
        edit.save().await?;
        transaction.commit().await?;
        Ok(id)
    }
}
