//! The values for [`Builder::layer`](crate::typestate::Builder::layer): [`L0`], [`L1`] and [`L2`].
//!
//! `L1` and `L2` have one type, so an `if` can pick between them. For authored text, a
//! [`Layer`](crate::Layer) picks among all three.

#[doc(no_inline)]
pub use Recalled::{L1, L2};

/// The cached prefix that the operator wrote. A recall is never on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "the name is the value")]
pub struct L0;

/// The layers that a recall may be on. Authored text may be on them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a compiler must place every one")]
pub enum Recalled {
    /// Standing context, which holds from turn to turn.
    L1,
    /// Context for this turn alone.
    L2,
}
