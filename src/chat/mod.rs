//! Messages and budgets, which both a prompt and a stored conversation need.

mod budget;
mod message;
pub(crate) mod messages;
#[cfg(feature = "memory")]
mod stored;
mod tool_call;
mod wire;

pub use budget::Budget;
pub use message::Message;
pub use tool_call::ToolCall;

pub(crate) use crate::kind::Role;
pub(crate) use budget::Meter;
