//! The reference prompt compiler. It starts from [`Prompt::resolve`], as any other compiler can.
//!
//! Each resolved contribution becomes an [`item`] of a [`draft`], with all of its pieces dropped.
//! [`fit`] decides in which order the pieces get room, and [`fill`] keeps those that fit. The draft
//! is then rendered as three [`parts`], which [`request`] combines with a history.

mod compiled;
mod draft;
mod fill;
mod fit;
pub(crate) mod for_compilers;
mod item;
mod parts;
pub mod report;
mod request;
mod resolved;
mod value;

pub use compiled::Compiled;
pub use value::Prompt;

/// What the crate exports as `typestate`.
pub(crate) mod rules {
    pub use super::compiled::NeverOneText;
    pub use crate::chat::messages::Messages;
}
