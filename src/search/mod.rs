//! Text analysis, one scope's index, and ranking. Nothing here does I/O.
//!
//! [`text`] turns text into terms, [`index`] holds one scope's memories by those terms, and [`rank`]
//! answers a query from the visible indexes, which are those of a scope and its ancestors.
//! [`calendar`] reads dates, and [`vector`] compares vectors.
//!
//! # Invariant
//!
//! A ranking depends on the visible memories alone, bit for bit. An index that was updated a
//! thousand times must give the same scores as one that was just built. Three rules ensure that:
//!
//! - An index holds only integers, which can be added and subtracted without rounding. Weights are
//!   computed from them when a query arrives.
//! - Floating-point addition is not associative, so a memory's points are always summed in the
//!   same order, which the query and the visible memories determine.
//! - No tie is broken by a slot number or a hash, since those differ between processes.

mod calendar;
mod cpu;
mod index;
mod rank;
mod text;
mod vector;

pub(crate) use calendar::Clock;
pub(crate) use index::{Changes, Index};
pub(crate) use rank::{Hit, Meaning, Search, newest, newest_between};
pub use text::Language;
pub(crate) use text::is_small_talk;

/// Whether ranking for `query` may take a pass over every memory or every word of an index.
pub(crate) fn needs_a_full_pass(query: &str) -> bool {
    calendar::names_a_time(query) || text::looks_foreign(query)
}
