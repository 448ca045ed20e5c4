//! What each origin may declare, and what the compiler says about the rest.

use super::FromOperator;
use crate::{
    contribution::{
        Layer, Sharing, Tier, layer,
        seal::{Ours, Sealed},
        sharing, tier,
    },
    scope::Version,
};

/// The state of a [`Builder`](super::Builder)'s setting that still has its default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unset;

/// The state of a [`Builder`](super::Builder)'s setting that has been given.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Set;

/// The rule that a layer, tier or sharing is set once.
#[diagnostic::on_unimplemented(
    message = "a contribution's `{Setting}` is set at most once",
    label = "it was already set",
    note = "why: a later call would silently overrule the one that a reviewer read",
    note = "fix: keep one call; to choose at run time, put the `if` inside it, as in `.layer(if standing {{ layer::L1 }} else {{ layer::L2 }})`",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait NotYet<Setting>: Sealed<Setting> {}

#[diagnostic::do_not_recommend]
impl<Setting: Ours> NotYet<Setting> for Unset {}

/// The rule that a setting is given as a constant, which the compiler can check.
///
/// A [`Layer`] or a [`Sharing`] is data, and will do only where all of its values are permitted:
/// as the layer of authored text, and as the sharing of scope-aware content.
#[diagnostic::on_unimplemented(
    message = "a layer, tier or sharing is given as a constant of its own module, and `{Self}` is not one",
    label = "`.layer` takes `layer::…`, `.tier` takes `tier::…` and `.sharing` takes `sharing::…`",
    note = "why: a string, a `Layer` or a `Tier` is data, and could hold a value that this contribution must not have",
    note = "fix: write it in lower case, as in `.layer(layer::L1)` or `.tier(tier::Profile)`; for settings from outside, call `Contribution::from_declaration(declaration, source)?`",
    note = "see: scoped_recall::guide::ch7_outside_data"
)]
pub trait ValueOf<Setting, For = ()>: value::Of<Setting, For> {
    /// `Self`. Further rules bound this type and not `Self`: it is unknown when this rule fails, so
    /// they add no second error.
    type Value;
    #[doc(hidden)]
    fn value(self) -> Self::Value;
}

// One blanket impl, or rustc would point out the setting that the value does belong to.
#[diagnostic::do_not_recommend]
impl<X: value::Of<Setting, For>, Setting, For> ValueOf<Setting, For> for X {
    type Value = X::Itself;
    fn value(self) -> X::Itself {
        self.itself()
    }
}

mod value {
    use super::{FromOperator, Layer, Sharing, Tier, layer, sharing, tier};

    pub trait Of<Setting, For> {
        type Itself;
        fn itself(self) -> Self::Itself;
    }

    macro_rules! values {
        ($($value:ty: Of<$setting:ty, $for:ty>;)+) => {$(
            impl Of<$setting, $for> for $value {
                type Itself = Self;
                fn itself(self) -> Self {
                    self
                }
            }
        )+};
    }
    values! {
        layer::L0: Of<Layer, ()>;
        layer::Recalled: Of<Layer, ()>;
        layer::L0: Of<Layer, FromOperator>;
        layer::Recalled: Of<Layer, FromOperator>;
        Layer: Of<Layer, FromOperator>;
        tier::Authored: Of<Tier, ()>;
        tier::Recalled: Of<Tier, ()>;
        sharing::Deployment: Of<Sharing, ()>;
        sharing::Scoped: Of<Sharing, ()>;
        Sharing: Of<Sharing, ()>;
    }
}

/// The rule that a recall is never on L0.
#[diagnostic::on_unimplemented(
    message = "a recall is never on L0",
    label = "a recall takes `layer::L1` or `layer::L2`",
    note = "why: L0 is the operator's own voice, so one poisoned memory there would be obeyed as a rule on every later turn",
    note = "fix: use `layer::L1` for what holds from turn to turn, or `layer::L2` for this turn alone",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait RecallLayer: Into<layer::Recalled> + Sealed {}

#[diagnostic::do_not_recommend]
impl RecallLayer for layer::Recalled {}

/// The rule that a recall is never on an authored tier.
#[diagnostic::on_unimplemented(
    message = "a recall is never on an authored tier",
    label = "a recall takes `tier::Profile` or `tier::Session`",
    note = "why: `Platform` and `Operating` carry the operator's authority, and a recall holds what users said",
    note = "fix: use `tier::Profile` for what is known about a user, or `tier::Session` for what came up in conversation",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait RecallTier: Into<tier::Recalled> + Sealed {}

#[diagnostic::do_not_recommend]
impl RecallTier for tier::Recalled {}

/// The rule that authored text is never on a recall's tier.
#[diagnostic::on_unimplemented(
    message = "authored text is never on a recall's tier",
    label = "authored text takes `tier::Platform` or `tier::Operating`",
    note = "why: `Profile` and `Session` mark what users said, which is quoted as data, and authored text goes in verbatim",
    note = "fix: use `tier::Operating` for instructions; declare what a user said with `Contribution::recalled(id, source)`",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait AuthoredTier: Into<tier::Authored> + Sealed {}

#[diagnostic::do_not_recommend]
impl AuthoredTier for tier::Authored {}

/// The rule that a recall is never pinned.
#[diagnostic::on_unimplemented(
    message = "a recall is never pinned",
    label = "only authored text can be pinned",
    note = "why: `Prompt::compile` fails if pinned text does not fit, so one long memory would break every turn",
    note = "fix: remove the call; to make a recall outlast the others, put it on `layer::L1` or give it a lower order, as in `.order(-1)`",
    note = "see: scoped_recall::guide::ch4_recalls"
)]
pub trait Pinnable: Sealed {
    #[doc(hidden)]
    fn pin(&mut self);
}

#[diagnostic::do_not_recommend]
impl Pinnable for FromOperator {
    fn pin(&mut self) {
        self.pinned = true;
    }
}

/// The rule that tenant or profile sharing needs scope-aware content.
#[diagnostic::on_unimplemented(
    message = "tenant or profile sharing needs scope-aware content",
    label = "this content is `{A}`: first say whose it is",
    note = "why: content that does not know its scope is served to every tenant, whatever its sharing claims",
    note = "fix: say whose it is, with `HydratedSource::new(&scope, [text])` for a recall or `Authored::for_scope(&scope, text)` for instructions",
    note = "or, only if every tenant may see it: remove the call",
    note = "see: scoped_recall::guide::ch5_sharing"
)]
pub trait SharingFor<A>: Sealed<A> {
    #[doc(hidden)]
    fn into_sharing(self) -> Sharing;
}

#[diagnostic::do_not_recommend]
impl<A: Ours> SharingFor<A> for sharing::Deployment {
    fn into_sharing(self) -> Sharing {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<V: Version> SharingFor<V> for sharing::Scoped {
    fn into_sharing(self) -> Sharing {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<V: Version> SharingFor<V> for Sharing {
    fn into_sharing(self) -> Sharing {
        self
    }
}
