//! What each type must and must not implement. These hold when this file compiles.

use std::{
    borrow::Borrow,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    ops::Deref,
    str::FromStr,
};

use scoped_recall::{
    compiler::{CacheKey, View},
    typestate::{AuthoredText, FromOperator, FromRecall, OperatorText},
    *,
};
use serde::{Serialize, de::DeserializeOwned};
use static_assertions::{assert_eq_size, assert_impl_all, assert_not_impl_any, const_assert};

macro_rules! each_is {
    ($bounds:tt: $($type:ty),+) => { $(each_is!(@one $type, $bounds);)+ };
    (@one $type:ty, [$($bound:path),+]) => { assert_impl_all!($type: $($bound),+); };
}

each_is!([Send, Sync, Unpin, Clone, Debug]:
    Composition<V0>, Composition<V1>, StatedScope, Positional, Authored, Authored<V1>,
    Contribution, Contribution<V0>, Builder<FromOperator, Blind>, Builder<FromRecall, V1>,
    HydratedSource<V0>, HydratedSource<V1>, StaticSource, Reading, Passage, Untrusted,
    SourceRequest<Blind>, SourceRequest<V0>, View, CacheKey, Prompt<V0>, Prompt<V1>, Compiled);
each_is!([Send, Sync, Clone, Debug, Eq, Hash, Display, FromStr, Serialize]:
    Scope<V0>, Scope<V1>, AnyScope, ContributionId, Layer, Tier, Sharing);
each_is!([DeserializeOwned]: ContributionId, Layer, Tier, Sharing);
each_is!([Ord]: Scope<V0>, Scope<V1>, ContributionId, Layer, Tier);
each_is!([Serialize, DeserializeOwned]: StatedScope, Declaration);
each_is!([Error, Send, Sync, Clone]: ContractError, CompileError);

// There is no scope to fall back on, and no way from one version to the other.
assert_not_impl_any!(Scope<V0>: Default, From<String>, From<&'static str>, From<StatedScope>);
assert_not_impl_any!(Scope<V0>: PartialEq<Scope<V1>>, TryFrom<Scope<V1>>, TryFrom<StatedScope>);
assert_not_impl_any!(Scope<V1>: Default, PartialEq<Scope<V0>>, TryFrom<Scope<V0>>);
assert_not_impl_any!(Composition<V0>: Default);
// As a `str`, a scope would invite `starts_with`.
assert_not_impl_any!(Scope<V0>: Deref, AsRef<str>, Borrow<str>);

assert_not_impl_any!(Untrusted: Display, Deref, AsRef<str>, AsRef<[u8]>, Borrow<str>, Into<String>);
assert_not_impl_any!(Untrusted: Serialize, AuthoredText, OperatorText, Into<Authored>);
assert_not_impl_any!(Passage: Display, AsRef<str>, Serialize, OperatorText);
assert_not_impl_any!(String: AuthoredText, Into<Authored>, Into<ContributionId>);

// Data from outside becomes neither instructions, nor a binding, nor an unchecked contribution.
assert_not_impl_any!(Scope<V0>: DeserializeOwned);
assert_not_impl_any!(Scope<V1>: DeserializeOwned);
assert_not_impl_any!(AnyScope: DeserializeOwned);
assert_not_impl_any!(Authored: DeserializeOwned, FromStr);
assert_not_impl_any!(HydratedSource<V0>: DeserializeOwned, Default);
assert_not_impl_any!(Contribution: DeserializeOwned, Default, From<Contribution<V0>>);

// A version and a state cost nothing.
assert_eq_size!(Scope<V0>, Scope<V1>, Option<Scope<V0>>, Composition<V1>);
assert_eq_size!(Contribution, Contribution<V1>, Option<Contribution>, usize);
const_assert!(size_of::<Scope<V0>>() <= 24);
const_assert!(size_of::<ContractError>() <= 80);
