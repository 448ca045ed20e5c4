//! From the port's types to arguments.

use crate::store::RecordId;
use crate::store::backend::Key;

/// One column of a list of records, as an array.
pub(super) fn each<'a, R, T>(records: &'a [R], field: impl Fn(&'a R) -> T) -> Vec<T> {
    records.iter().map(field).collect()
}

pub(super) fn keys(keys: &[Key]) -> Vec<&[u8; 32]> {
    each(keys, Key::as_bytes)
}

pub(super) fn ids(ids: &[RecordId]) -> Vec<&[u8]> {
    each(ids, |id| id.as_bytes())
}

/// Stored numbers are below 2⁶³, so a higher bound or limit means the same as the highest.
pub(super) fn bigint(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
