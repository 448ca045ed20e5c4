//! The reference prompt compiler. It starts from [`Prompt::resolve`], as any other compiler can.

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
