//! Text analysis, one scope's index, and ranking. Nothing here does I/O.
//!
//! A ranking must depend on the visible memories alone, bit for bit, however their indexes came to
//! be. So an index holds integers only, statistics are pooled when a query arrives, points are summed
//! in an order that those statistics fix, and no slot number or hash ever decides an order.

mod calendar;
mod cpu;
mod index;
mod rank;
mod text;
mod vector;

pub(crate) use calendar::{Clock, names_a_time};
pub(crate) use index::{Changes, Index};
pub(crate) use rank::{Hit, Meaning, Search, newest, newest_between};
pub use text::Language;
pub(crate) use text::is_small_talk;

#[cfg(doctest)]
#[doc = include_str!("../../docs/search.md")]
struct Manual;
