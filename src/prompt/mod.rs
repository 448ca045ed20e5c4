//! The reference prompt compiler. It uses only the public API of `contribution` and `scope`.

mod compiled;
mod draft;
mod error;
mod fit;
mod item;
mod providers;
pub mod report;
mod value;

pub use compiled::Compiled;
pub use error::CompileError;
pub use value::Prompt;

/// What the crate exports as `compiler`.
pub(crate) mod for_compilers {}

use report::{DropReason, DroppedPassage, Report, ReportEntry};

#[cfg(doctest)]
#[doc = include_str!("../../docs/prompts.md")]
struct Prompts;

#[cfg(doctest)]
#[doc = include_str!("../../docs/writing-a-compiler.md")]
struct WritingACompiler;
