//! The seal of the rules that nothing satisfies.

/// No other crate can name this trait, and this one never implements it.
///
/// A rule that has it as a supertrait never holds, so a method bound by that rule can never be
/// called. The method exists only to give the rule's error, and its body is a call of `absurd`.
pub trait Never {
    fn absurd(&self) -> !;
}
