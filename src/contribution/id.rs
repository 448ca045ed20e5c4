//! The names of contributions.

use std::{borrow::Cow, fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize};

use super::seal::Sealed;
use crate::error::{ContractError, field};
use crate::scope::deserialize_parsed;

/// A contribution's name: one or more of `A-Z a-z 0-9 _ . -`.
///
/// It stands in cache keys and in the tag around untrusted text, so it can hold nothing that
/// would end either.
///
/// ```
/// use scoped_recall::{ContributionId, contribution_id};
///
/// const RULES: ContributionId = contribution_id!("rules");
/// assert_eq!(ContributionId::parse("rules")?, RULES);
/// assert!(ContributionId::parse("rules\">").is_err());
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct ContributionId(Cow<'static, str>);

impl ContributionId {
    /// Checks an id that is known only at run time.
    ///
    /// # Errors
    /// If it is empty or has any other character.
    pub fn parse(id: &str) -> Result<Self, ContractError> {
        if !is_valid(id) {
            return Err(ContractError::InvalidId { id: field(id) });
        }
        Ok(Self(Cow::Owned(id.to_owned())))
    }

    /// The id as text.
    #[must_use]
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

const fn is_valid(id: &str) -> bool {
    let mut rest = id.as_bytes();
    while let [b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'-', after @ ..] = rest {
        rest = after;
    }
    rest.is_empty() && !id.is_empty()
}

/// A [`ContributionId`] from a string literal. A malformed one does not compile.
///
/// ```
/// let id = scoped_recall::contribution_id!("memory.recall");
/// assert_eq!(id.as_str(), "memory.recall");
/// ```
#[macro_export]
macro_rules! contribution_id {
    ($id:literal $(,)?) => {{
        $crate::__refuse_literal!($crate::__private::id_literal_refusal($id));
        $crate::__private::id_literal($id)
    }};
    ($($other:tt)*) => {
        ::core::compile_error!(
            "`contribution_id!` takes one string literal\n\
             why: it checks its text while you compile, since an id stands in the tag around untrusted text\n\
             fix: for text known at run time, write `ContributionId::parse(text)?`; to name an id once, write `const RULES: ContributionId = contribution_id!(\"rules\");`\n\
             see: scoped_recall::guide::ch7_outside_data"
        )
    };
}

/// What to tell the author of a malformed id literal.
pub const fn id_literal_refusal(id: &str) -> Option<&'static str> {
    if is_valid(id) {
        return None;
    }
    Some(
        "a contribution id is one or more of A-Z a-z 0-9 _ . -\n\
         why: it stands in cache keys and in the tag around untrusted text, where a quote or a bracket forges a boundary\n\
         fix: use only those characters, as in `contribution_id!(\"team-notes\")`\n\
         see: scoped_recall::guide::ch6_untrusted_text",
    )
}

/// Anyone can call this, so it checks the literal again.
pub const fn id_literal(id: &'static str) -> ContributionId {
    assert!(is_valid(id), "use `contribution_id!` or `ContributionId::parse`");
    ContributionId(Cow::Borrowed(id))
}

/// The rule that a contribution is named by a [`ContributionId`], and not by any string.
#[diagnostic::on_unimplemented(
    message = "a contribution is named by a checked id, and `{Self}` is not one",
    label = "this needs a `ContributionId`",
    note = "why: an id stands in cache keys and in the tag around untrusted text, where a quote or a bracket forges a boundary",
    note = "fix: write `contribution_id!(\"name\")`, or `ContributionId::parse(text)?` for text known only at run time",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait CheckedId: Sealed {
    #[doc(hidden)]
    fn into_id(self) -> ContributionId;
}

#[diagnostic::do_not_recommend]
impl CheckedId for ContributionId {
    fn into_id(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl CheckedId for &ContributionId {
    fn into_id(self) -> ContributionId {
        self.clone()
    }
}

impl fmt::Display for ContributionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for ContributionId {
    type Err = ContractError;

    fn from_str(id: &str) -> Result<Self, ContractError> {
        Self::parse(id)
    }
}

impl<'de> Deserialize<'de> for ContributionId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_parsed(deserializer)
    }
}
