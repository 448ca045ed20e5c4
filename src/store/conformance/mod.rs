//! The checks that every [`Store`] must pass.
//!
//! ```
//! use scoped_recall::{InMemory, conformance};
//!
//! # #[tokio::main] async fn main() -> Result<(), conformance::Failures> {
//! conformance::check(async || InMemory::new()).await?;
//! # Ok(()) }
//! ```
//!
//! The kit runs in one process. It cannot tell whether a commit survives a power cut, or whether a
//! purge reaches the files.

mod episodes;
mod fixtures;
mod revisions;
mod rows;
mod scans;
mod scopes;
mod transactions;

use std::fmt;

use super::Store;

/// Runs every check, each on a new and empty store from `open`.
///
/// It needs no particular executor.
///
/// # Errors
///
/// Every check that failed, and how.
pub async fn check<S: Store>(mut open: impl AsyncFnMut() -> S) -> Result<(), Failures> {
    let mut failures = Vec::new();
    macro_rules! run {
        ($($module:ident::{$($check:ident),+}),+) => {$($(
            if let Err(cause) = $module::$check(&open().await).await {
                failures.push((stringify!($check), cause));
            }
        )+)+};
    }
    run! {
        rows::{
            rows_come_back_exactly,
            ids_match_exactly,
            expiry_is_exact,
            copies_are_found_by_origin
        },
        scans::{
            scans_page_in_order,
            pages_end_by_bytes,
            scans_keep_to_their_range
        },
        episodes::{
            episodes_are_read_from_their_end,
            episodes_are_listed_latest_first,
            selections_find_rows_and_episodes
        },
        scopes::{
            heads_come_back_exactly,
            scopes_match_exactly,
            subtrees_are_whole_levels,
            scopes_page_in_key_order,
            erase_leaves_nothing,
            rename_moves_everything,
            the_deepest_scope_works
        },
        revisions::{
            sync_says_what_changed,
            revisions_never_repeat,
            large_changes_are_read_in_pages,
            the_log_is_trimmed,
            purge_keeps_rows_and_empties_logs
        },
        transactions::{
            transactions_are_atomic,
            transactions_read_their_own_writes,
            locks_exclude_each_other,
            sync_reads_one_snapshot
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Failures(failures)) }
}

/// The checks that a store failed. `Display` and `Debug` both explain each on a line of its own.
#[derive(thiserror::Error)]
pub struct Failures(Vec<(&'static str, fixtures::Problem)>);

impl Failures {
    /// The names of the checks that failed.
    pub fn checks(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(check, _)| *check)
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the store failed these checks:")?;
        self.0.iter().try_for_each(|(check, problem)| write!(f, "\n  {check}: {problem}"))
    }
}

impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
