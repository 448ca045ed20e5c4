//! Where a memory lives, and which scope a turn acts on.

mod any;
mod checked;
mod composition;
mod grammar;
mod level_id;
mod literal;
mod never;
mod path;
mod positional;
mod stated;
pub mod trusted_scope;
mod value;
mod version;

pub use any::AnyScope;
pub use checked::{CheckedScope, FromOutside, Narrows};
pub use composition::{Composition, TakesTypedScope, TypedScope};
pub use level_id::LevelId;
pub use literal::{
    native_literal, native_literal_refusal, positional_literal, positional_literal_refusal,
};
pub use positional::{AtPrincipal, AtSession, AtTenant, Lacks, Positional, TakesSession};
pub use stated::StatedScope;
pub use value::Scope;
pub use version::{SameVersion, V0, V1, Version};

pub(crate) use never::Never;
pub(crate) use path::Path;
pub(crate) use stated::deserialize_parsed;
