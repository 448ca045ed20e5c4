//! The values for [`Builder::tier`](crate::typestate::Builder::tier): [`Platform`] and
//! [`Operating`] for authored text, [`Profile`] and [`Session`] for a recall.

#[doc(no_inline)]
pub use {
    Authored::{Operating, Platform},
    Recalled::{Profile, Session},
};

/// The tiers of text that the operator wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a compiler must place every one")]
pub enum Authored {
    /// The platform's own rules.
    Platform,
    /// The operator's instructions.
    Operating,
}

/// The tiers of text that came from users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a compiler must place every one")]
pub enum Recalled {
    /// What is known about a user.
    Profile,
    /// What came up in conversation.
    Session,
}
