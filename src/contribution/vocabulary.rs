//! The words of a declaration, as they go over the wire, and their conversions to and from the
//! constants that a builder takes.

use super::{layer, sharing, tier};
use crate::error::{ContractError, field};

/// Defines an enum together with its wire form, so that each word is spelled once.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $visibility:vis $name:ident as $what:literal {
        $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(clippy::exhaustive_enums, reason = "a compiler must place every one")]
        $visibility enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            /// The word on the wire.
            #[must_use]
            $visibility const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::ContractError;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(super::vocabulary::unknown_word(word, $what, &[$($word),+])),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::scope::deserialize_parsed(from)
            }
        }
    };
}
pub(super) use vocabulary;

pub(super) fn unknown_word(
    word: &str,
    what: &'static str,
    permitted: &'static [&'static str],
) -> ContractError {
    ContractError::UnknownWord { word: field(word), what, permitted }
}

vocabulary! {
    /// Any layer, as data: how long content stays the same, and so how early it stands in a
    /// prompt. To declare one, use the values in [`layer`](crate::layer).
    pub Layer as "layer" {
        /// The cached prefix that the operator wrote.
        L0 = "L0",
        /// Standing context, which holds from turn to turn.
        L1 = "L1",
        /// Context for this turn alone.
        L2 = "L2",
    }
}

impl Layer {
    /// This layer, if a recall may be on it.
    #[must_use]
    pub const fn for_recall(self) -> Option<layer::Recalled> {
        match self {
            Self::L0 => None,
            Self::L1 => Some(layer::L1),
            Self::L2 => Some(layer::L2),
        }
    }
}

impl From<layer::L0> for Layer {
    fn from(_: layer::L0) -> Self {
        Self::L0
    }
}

impl From<layer::Recalled> for Layer {
    fn from(layer: layer::Recalled) -> Self {
        match layer {
            layer::L1 => Self::L1,
            layer::L2 => Self::L2,
        }
    }
}

vocabulary! {
    /// Any tier, as data: whose authority content has, highest first. To declare one, use the
    /// values in [`tier`](crate::tier).
    pub Tier as "tier" {
        /// The platform's own rules.
        Platform = "platform",
        /// The operator's instructions.
        Operating = "operating",
        /// What is known about a user.
        Profile = "profile",
        /// What came up in conversation.
        Session = "session",
    }
}

impl Tier {
    /// This tier, if a recall may be on it.
    #[must_use]
    pub const fn for_recall(self) -> Option<tier::Recalled> {
        match self {
            Self::Platform | Self::Operating => None,
            Self::Profile => Some(tier::Profile),
            Self::Session => Some(tier::Session),
        }
    }
}

impl From<tier::Authored> for Tier {
    fn from(tier: tier::Authored) -> Self {
        match tier {
            tier::Platform => Self::Platform,
            tier::Operating => Self::Operating,
        }
    }
}

impl From<tier::Recalled> for Tier {
    fn from(tier: tier::Recalled) -> Self {
        match tier {
            tier::Profile => Self::Profile,
            tier::Session => Self::Session,
        }
    }
}

vocabulary! {
    /// Any sharing, as data: how widely content is the same. Its key on the wire is `scope`. To
    /// declare one, use the values in [`sharing`](crate::sharing).
    pub Sharing as "contribution scope" {
        /// Across the deployment.
        Deployment = "deployment",
        /// Within one tenant.
        Tenant = "tenant",
        /// For one user.
        Profile = "profile",
    }
}

impl Sharing {
    /// This sharing, if scope-blind content may have it.
    pub(super) const fn for_blind(self) -> Option<sharing::Deployment> {
        match self {
            Self::Deployment => Some(sharing::Deployment),
            Self::Tenant | Self::Profile => None,
        }
    }
}

impl From<sharing::Deployment> for Sharing {
    fn from(_: sharing::Deployment) -> Self {
        Self::Deployment
    }
}

impl From<sharing::Scoped> for Sharing {
    fn from(sharing: sharing::Scoped) -> Self {
        match sharing {
            sharing::Tenant => Self::Tenant,
            sharing::Profile => Self::Profile,
        }
    }
}
