//! How large a prompt or a history may be.

use std::fmt;

/// A limit on the size of a prompt or of a history, in bytes or tokens.
///
/// For a prompt it covers all that the compiler writes, wrappers and notice included. The history
/// and the current message are neither counted nor cut there: give the history a budget of its own.
///
/// ```
/// use scoped_recall::{Budget, Contribution, Prompt, contribution_id, scope};
///
/// let rules = Contribution::authored(contribution_id!("rules"), "You plan meals.").pinned();
/// let prompt = Prompt::at(&scope!("acme")).with(rules.build());
///
/// let count_words = |text: &str| text.split_whitespace().count();
/// assert!(prompt.compile(Budget::tokens(3, count_words)).is_ok());
/// assert!(prompt.compile(Budget::bytes(3)).is_err());
/// ```
#[derive(Clone, Copy)]
pub struct Budget<C = fn(&str) -> usize> {
    limit: usize,
    unit: &'static str,
    max_saving_per_join: usize,
    counter: C,
}

impl Budget {
    /// At most `limit` bytes of UTF-8.
    #[must_use]
    pub const fn bytes(limit: usize) -> Self {
        Self { limit, unit: "bytes", max_saving_per_join: 0, counter: str::len }
    }

    /// At most `limit` tokens, as `counter` counts them.
    ///
    /// The counts of parts need not add up to the count of the whole. Both the whole text and
    /// its separate parts will fit. `counter` is called about ten times if everything fits, and about
    /// once more for each passage if not.
    #[must_use]
    pub const fn tokens<C: Fn(&str) -> usize>(limit: usize, counter: C) -> Budget<C> {
        Budget { limit, unit: "tokens", max_saving_per_join: 2, counter }
    }
}

impl<C: Fn(&str) -> usize> Budget<C> {
    pub(crate) fn meter(&self) -> Meter<'_> {
        Meter {
            limit: self.limit,
            unit: self.unit,
            max_saving_per_join: self.max_saving_per_join,
            count: &self.counter,
        }
    }

    /// The limit, in the unit of [`cost`](Self::cost).
    #[cfg(feature = "memory")]
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// The size of a message's text, calls and ids. It is at least 1, so that a budget also bounds
    /// the number of messages.
    #[cfg(feature = "memory")]
    pub(crate) fn cost(&self, message: &super::Message) -> usize {
        let calls = message.tool_calls().iter();
        let calls = calls.flat_map(|call| [call.id(), call.name(), call.arguments()]);
        let texts = calls.chain(message.tool_call_id()).chain([message.text()]);
        texts.map(&self.counter).fold(0, usize::saturating_add).max(1)
    }
}

impl<C> fmt::Debug for Budget<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Budget({} {})", self.limit, self.unit)
    }
}

/// A [`Budget`] without its counter's type, so that the compiler is instantiated once.
pub(crate) struct Meter<'a> {
    pub(crate) limit: usize,
    pub(crate) unit: &'static str,
    /// How much lower the count of two joined texts may be than the sum of their counts. Tokens can
    /// merge across the join, and bytes cannot.
    pub(crate) max_saving_per_join: usize,
    pub(crate) count: &'a dyn Fn(&str) -> usize,
}
