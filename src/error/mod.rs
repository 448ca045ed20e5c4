//! Every run-time error of the crate. All of them keep to one convention.
//!
//! - **The message** is one whole sentence that says what happened. Advice to the programmer comes
//!   last, after `; fix: `, and holds no value from outside. A value from outside is written
//!   through [`Shown`]. No message holds a memory's text, or a scope that the caller cannot see.
//! - **Fields** hold plain values that a caller can compare or parse: a scope's path, an id, a
//!   count or a limit. Quoting and escaping belong to the message alone.
//! - **`#[non_exhaustive]`** is on every enum, and on every variant that has named fields. The
//!   exception is `StoreError`'s variants, which other crates' stores must construct.
//! - **Every error that a public call returns** has `kind()` and `client_message()`. To reach above
//!   or beside one's own scope is always [`ErrorKind::Forbidden`].

mod compile;
mod contract;
mod kind;
#[cfg(feature = "memory")]
mod memory;
#[cfg(feature = "local-embedder")]
mod model;
mod shown;
#[cfg(feature = "memory")]
mod store;

pub use compile::{CompileError, ToolCallError};
pub use contract::ContractError;
pub use kind::ErrorKind;
#[cfg(feature = "local-embedder")]
pub use model::ModelError;
pub(crate) use shown::{Shown, field};
#[cfg(feature = "memory")]
pub use {
    memory::{ImportError, MemoryError, RecordError, RenameError, VectorError},
    store::StoreError,
};
