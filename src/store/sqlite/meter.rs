//! A limit on the work of a read, so that a small one can run on the caller's own thread.

use std::cell::Cell;

use super::error::Result;
use crate::store::StoreError;
use crate::store::backend::Row;

/// Work is counted in bytes copied. A query takes about as long as copying this many.
const QUERY: u64 = 2 << 10;
/// So does each row that it returns, beside its own bytes.
const ROW: u64 = 512;

/// How much more work a read may do before it gives up as [`StoreError::Busy`].
pub(super) struct Meter(Cell<u64>);

impl Meter {
    /// About a tenth of a millisecond, which an executor can spare.
    pub(super) fn inline() -> Self {
        Self(Cell::new(128 << 10))
    }

    pub(super) fn unlimited() -> Self {
        Self(Cell::new(u64::MAX))
    }

    pub(super) fn charge_queries(&self, queries: u64) -> Result<()> {
        self.charge(queries * QUERY)
    }

    pub(super) fn charge_row(&self, row: &Row) -> Result<()> {
        let vector = row.vector.as_ref().map_or(0, |vector| size_of_val(&*vector.values));
        self.charge(ROW + row.bytes() + vector as u64)
    }

    /// Gives up before the work, if so many rows are sure to be too many.
    pub(super) fn expect_rows(&self, rows: u64) -> Result<()> {
        if rows * ROW > self.0.get() { Err(StoreError::Busy.into()) } else { Ok(()) }
    }

    fn charge(&self, work: u64) -> Result<()> {
        self.0.set(self.0.get().checked_sub(work).ok_or(StoreError::Busy)?);
        Ok(())
    }
}
