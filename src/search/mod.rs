//! Text analysis, one scope's index, and ranking. Nothing here does I/O.
//!
//! A ranking must depend on the visible memories alone, bit for bit, however their indexes came to
//! be. So an index holds integers only, statistics are pooled when a query arrives, points are summed
//! in an order that those statistics fix, and no slot number or hash ever decides an order.
//!
//! [`text`] turns text into terms, [`index`] holds one scope's memories by those terms, and [`rank`]
//! answers a query from the visible indexes. [`calendar`] reads dates, and [`vector`] compares vectors.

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
