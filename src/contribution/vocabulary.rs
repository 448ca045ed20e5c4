//! The words of a declaration, as they go over the wire.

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
