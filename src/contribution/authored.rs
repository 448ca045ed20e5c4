//! Text that the operator vouches for.

use std::{fmt, marker::PhantomData, sync::Arc};

use super::{Blind, ContributionId, seal::Sealed};
use crate::error::ContractError;
use crate::scope::{Path, Scope, Version};

/// Instructions that are known only at run time, and that you vouch for.
///
/// A string literal is authored as it stands, because only a programmer can write one. Any other
/// text says where it came from, in a call that a reviewer can search for.
///
/// ```
/// use scoped_recall::{Authored, Contribution, contribution_id, scope, sharing};
///
/// let from_config = String::from("You plan meals.");
/// let rules = Contribution::authored(contribution_id!("rules"), Authored::from_operator(from_config));
///
/// let french = Authored::for_scope(&scope!("acme"), "Answer in French.");
/// let tone = Contribution::authored(contribution_id!("tone"), french).sharing(sharing::Tenant);
/// assert!(tone.build().read(&scope!("globex"), 0).is_err());
/// assert!(rules.build().read(&scope!("globex"), 0).is_ok());
/// ```
pub struct Authored<A = Blind> {
    pub(super) instructions: Instructions,
    awareness: PhantomData<fn() -> A>,
}

impl Authored {
    /// Instructions for every tenant, such as those of a configuration file.
    ///
    /// # Escape hatch
    /// The text goes into prompts verbatim, so no user may have written any of it.
    pub fn from_operator(text: impl OperatorText) -> Self {
        Self::new(Text::Shared(text.operator_text().into()), None)
    }

    /// One tenant's instructions. They read in `owner` and below, and are an error elsewhere.
    ///
    /// # Escape hatch
    /// The text goes into those prompts verbatim, so no user may have written any of it.
    pub fn for_scope<V: Version>(owner: &Scope<V>, text: impl OperatorText) -> Authored<V> {
        Authored::new(Text::Shared(text.operator_text().into()), Some(owner.erased().clone()))
    }
}

impl<A> Authored<A> {
    fn new(text: Text, owner: Option<Path>) -> Self {
        Self { instructions: Instructions { text, owner }, awareness: PhantomData }
    }
}

impl<A> Clone for Authored<A> {
    fn clone(&self) -> Self {
        Self { instructions: self.instructions.clone(), awareness: PhantomData }
    }
}

impl<A> fmt::Debug for Authored<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Authored").field(&self.instructions).finish()
    }
}

/// [`Authored`] text without its type.
#[derive(Clone, Debug)]
pub(super) struct Instructions {
    text: Text,
    owner: Option<Path>,
}

#[derive(Clone, Debug)]
enum Text {
    Literal(&'static str),
    Shared(Arc<str>),
}

impl Instructions {
    pub(super) fn is_scope_aware(&self) -> bool {
        self.owner.is_some()
    }

    pub(super) fn read_at(&self, id: &ContributionId, scope: &Path) -> Result<&str, ContractError> {
        match (&self.owner, &self.text) {
            (Some(owner), _) if !owner.covers(scope) => Err(ContractError::ForeignInstructions {
                id: id.to_string(),
                owner: owner.to_string(),
                requested: scope.to_string(),
            }),
            (_, Text::Literal(text)) => Ok(text),
            (_, Text::Shared(text)) => Ok(text),
        }
    }
}

/// The rule that authored text is a `&'static str` or an [`Authored`].
#[diagnostic::on_unimplemented(
    message = "authored text is a literal or an `Authored`, and `{Self}` is neither",
    label = "this could hold a user's words",
    note = "why: authored text reaches the model verbatim, as instructions, so whoever can write it controls the model",
    note = "fix: keep the instructions a literal, and put a user's words in a second contribution: `Contribution::recalled(id, HydratedSource::new(&scope, [text]))`",
    note = "or, if the operator wrote all of it: `Authored::from_operator(text)`",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait AuthoredText: Sealed {
    /// [`Blind`], unless the text is one scope's.
    type Awareness;
    #[doc(hidden)]
    fn into_authored(self) -> Authored<Self::Awareness>;
}

#[diagnostic::do_not_recommend]
impl AuthoredText for &'static str {
    type Awareness = Blind;
    fn into_authored(self) -> Authored {
        Authored::new(Text::Literal(self), None)
    }
}

#[diagnostic::do_not_recommend]
impl<A> AuthoredText for Authored<A> {
    type Awareness = A;
    fn into_authored(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A> AuthoredText for &Authored<A> {
    type Awareness = A;
    fn into_authored(self) -> Authored<A> {
        self.clone()
    }
}

/// The rule that an [`Authored`] is made from plain text, and not from a recall.
#[diagnostic::on_unimplemented(
    message = "only plain text can be vouched for as authored, and `{Self}` is not plain text",
    label = "this needs a `&str` or a `String`",
    note = "why: nothing declares recalled text trusted, since a user may have written it",
    note = "fix: declare recalled text with `Contribution::recalled(id, source)`, which quotes it as data",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait OperatorText: plain::Text {}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str>> OperatorText for T {}

mod plain {
    pub trait Text {
        fn operator_text(&self) -> &str;
    }

    impl<T: AsRef<str>> Text for T {
        fn operator_text(&self) -> &str {
            self.as_ref()
        }
    }
}
