//! What the crate exports as `compiler`.

pub mod conformance;

pub use super::{parts::Placement, resolved::Resolved};
