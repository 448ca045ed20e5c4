//! The request shapes of model providers.
//!
//! [`Transcript`] puts a turn in an order that every provider accepts. The other modules only spell
//! it in one provider's JSON.

pub(super) mod anthropic;
pub(super) mod openai;
mod transcript;

pub(super) use transcript::Transcript;
