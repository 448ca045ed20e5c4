//! The result of a compile.

use std::{collections::BTreeMap, fmt};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{
    draft::Rendered,
    parts::{Parts, Placement},
    report::Report,
    request::{
        Transcript, anthropic,
        openai::{self, Marks},
    },
};
use crate::{
    chat::{Message, messages::Messages},
    contribution::Passage,
    error::ContractError,
    scope::{AnyScope, Never, Path},
};

/// A compiled prompt, as a provider's request or as three separate parts.
///
/// | in order | holds | role | cached |
/// |---|---|---|---|
/// | [`system`](Compiled::system) | authored L0 and L1, then the notice | system | yes |
/// | [`standing`](Compiled::standing) | recalled L1 | opens the first user message | yes |
/// | your history | | | yes |
/// | [`per_turn`](Compiled::per_turn) | authored L2, then recalled L2 | opens the last user message | no |
/// | your current message | | user | no |
///
/// Recalled text never enters the system role, and nothing that is cached depends on the L2 recall.
///
/// ```
/// use scoped_recall::{Budget, Contribution, Message, Prompt, contribution_id, scope};
///
/// let rules = Contribution::authored(contribution_id!("rules"), "You plan meals.").build();
/// let compiled = Prompt::at(&scope!("acme/alice")).with(rules).compile(Budget::bytes(8_000))?;
///
/// let history = [Message::user("Hello"), Message::assistant("Hello, Alice")];
/// let mut request = compiled.to_openai(&history, "What is for dinner?");
/// request["model"] = "your-model".into();
/// assert_eq!(request["messages"][0]["content"], "You plan meals.");
/// assert_eq!(request["messages"][3]["content"], "What is for dinner?");
/// # Ok::<(), scoped_recall::CompileError>(())
/// ```
///
/// # Requests
/// If a stored history belongs to another scope, the request is only
/// `{"history_of_another_scope": "…"}`, which holds no text and which no provider accepts. Any other
/// history gives a well-formed request, and loses no text:
///
/// - Blank messages are left out, and neighbours of one role become one message.
/// - It starts and ends with the user, who says `(no message)` if need be.
/// - Each tool call is followed by its result, which is `(no result)` if the history has none. A
///   result with no call gets one to `unknown_tool`.
/// - A call's id is replaced if it repeats, or is not 1 to 40 of `A-Z a-z 0-9 _ -`.
#[derive(Clone)]
pub struct Compiled {
    scope: Path,
    parts: Parts,
    cited: Vec<Passage>,
    report: Report,
}

impl Compiled {
    pub(super) fn new(scope: Path, rendered: Rendered<'_>, report: Report) -> Self {
        let cited = rendered.cited.into_iter().cloned().collect();
        Self { scope, parts: rendered.parts, cited, report }
    }

    /// The scope that it was compiled for.
    #[must_use]
    pub fn scope(&self) -> AnyScope {
        AnyScope::from_path(self.scope.clone())
    }

    /// Checks that a stored history may be sent with this prompt.
    ///
    /// The `to_*` methods [check it too](Compiled#requests), but cannot give you a typed error.
    /// A message that you made or deserialized has no owner, and passes.
    ///
    /// # Errors
    /// If the history, even an empty one, or any message of it is stored in
    /// a scope that does not cover the prompt's.
    pub fn check_history(&self, history: &(impl Messages + ?Sized)) -> Result<(), ContractError> {
        let (messages, owner) = history.messages_and_owner();
        let mut owners = messages.iter().filter_map(Message::owner).chain(owner);
        owners.try_for_each(|owner| owner.require_text_visible_at(&self.scope))
    }

    /// All three parts as plain text, with a blank line between them.
    ///
    /// # Escape hatch
    /// The text has no roles and holds memories, so it suits neither a system prompt nor a log.
    #[must_use]
    pub fn as_str(&self) -> &str {
        self.parts.text()
    }

    /// The system prompt, unless it is empty.
    #[must_use]
    pub fn system(&self) -> Option<&str> {
        self.parts.get(Placement::System)
    }

    /// What opens the first user message, unless it is empty.
    ///
    /// # Escape hatch
    /// The text holds recalls, so it must be sent in the user role.
    #[must_use]
    pub fn standing(&self) -> Option<&str> {
        self.parts.get(Placement::Standing)
    }

    /// What stands just before the current user message, unless it is empty.
    ///
    /// # Escape hatch
    /// The text holds recalls, so it must be sent in the user role.
    #[must_use]
    pub fn per_turn(&self) -> Option<&str> {
        self.parts.get(Placement::PerTurn)
    }

    /// The passage that the prompt numbers `[number]`, if there is one.
    ///
    /// The passages of [cited](crate::Builder::cited) recalls are numbered from 1 across the whole
    /// prompt. A number holds for this prompt alone.
    ///
    /// ```
    /// use scoped_recall::{Budget, Contribution, HydratedSource, Passage, Prompt, contribution_id, scope};
    ///
    /// let acme = scope!("acme");
    /// let docs = HydratedSource::new(&acme, [Passage::new("Within 30 days.").in_document("refunds.md", 1)]);
    /// let docs = Contribution::recalled(contribution_id!("docs"), docs).cited().build();
    /// let compiled = Prompt::at(&acme).with(docs).compile(Budget::bytes(8_000))?;
    ///
    /// assert_eq!(compiled.citation(1).and_then(Passage::episode), Some("refunds.md"));
    /// assert_eq!(compiled.citation(2), None);
    /// # Ok::<(), scoped_recall::CompileError>(())
    /// ```
    #[must_use]
    pub fn citation(&self, number: usize) -> Option<&Passage> {
        self.cited.get(number.checked_sub(1)?)
    }

    /// The passages that `reply` cites as `[1]` or `[1, 2]`, by number.
    ///
    /// A number that the prompt does not have is left out.
    #[must_use]
    pub fn citations_in(&self, reply: &str) -> BTreeMap<usize, &Passage> {
        let brackets = reply.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        let numbers =
            brackets.flat_map(|inside| inside.split(',')).flat_map(|number| number.trim().parse());
        numbers.filter_map(|number| Some((number, self.citation(number)?))).collect()
    }

    /// What was kept and dropped, and why.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A request to Anthropic's Messages API, with `system`, `messages` and at most three
    /// `cache_control` marks of the four that it allows. Add `model` and `max_tokens`.
    #[must_use]
    pub fn to_anthropic(&self, history: &(impl Messages + ?Sized), current: &str) -> Value {
        self.request(history, current, anthropic::messages)
    }

    /// A request to OpenAI's Chat Completions API, or a compatible one, with `messages`. Add
    /// `model`.
    ///
    /// It has no cache marks and each message's content is one string, as open models' chat
    /// templates expect.
    #[must_use]
    pub fn to_openai(&self, history: &(impl Messages + ?Sized), current: &str) -> Value {
        self.request(history, current, |turn| openai::chat_completions(turn, Marks::Without))
    }

    /// As [`to_openai`](Compiled::to_openai), with a `prompt_cache_breakpoint` mark after the system
    /// prompt, the standing recall and each earlier message of the user.
    ///
    /// GPT-5.6 and later reuse a prefix only at a mark, and their own mark would come after the L2
    /// recall. Earlier models need no marks, and refuse them.
    #[must_use]
    pub fn to_openai_with_cache_marks(
        &self,
        history: &(impl Messages + ?Sized),
        current: &str,
    ) -> Value {
        self.request(history, current, |turn| openai::chat_completions(turn, Marks::With))
    }

    /// A request to OpenAI's Responses API, with `input`. Add `model`.
    ///
    /// It sets `store` to `false`, since no erase would reach a copy that the provider keeps.
    #[must_use]
    pub fn to_openai_responses(&self, history: &(impl Messages + ?Sized), current: &str) -> Value {
        self.request(history, current, |turn| openai::responses(turn, Marks::Without))
    }

    /// As [`to_openai_responses`](Compiled::to_openai_responses), with the marks of
    /// [`to_openai_with_cache_marks`](Compiled::to_openai_with_cache_marks).
    ///
    /// Use it for GPT-5.6 and later with tools, which Chat Completions refuses unless reasoning is off.
    #[must_use]
    pub fn to_openai_responses_with_cache_marks(
        &self,
        history: &(impl Messages + ?Sized),
        current: &str,
    ) -> Value {
        self.request(history, current, |turn| openai::responses(turn, Marks::With))
    }

    fn request(
        &self,
        history: &(impl Messages + ?Sized),
        current: &str,
        shape: fn(&Transcript<'_>) -> Value,
    ) -> Value {
        match self.check_history(history) {
            Ok(()) => shape(&Transcript::new(&self.parts, history.messages_and_owner().0, current)),
            Err(error) => json!({ "history_of_another_scope": error.to_string() }),
        }
    }

    // Shadows `ToString::to_string`, whose blanket impl would give rustc's error in place of ours.
    #[doc(hidden)]
    #[expect(clippy::inherent_to_string_shadow_display, reason = "neither can be called")]
    pub fn to_string(&self) -> String
    where
        for<'a> &'a Self: NeverOneText, // Never holds.
    {
        Never::absurd(&self)
    }
}

/// Two are equal if their texts and reports are.
impl PartialEq for Compiled {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts && self.report == other.report
    }
}

impl Eq for Compiled {}

/// Shows the report and not the text, which holds memories.
impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled").field("report", &self.report).finish_non_exhaustive()
    }
}

/// The rule that a [`Compiled`] prompt is never formatted or serialized. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "a compiled prompt is never formatted or serialized",
    label = "this holds recalled text as well as instructions",
    note = "why: as one string it would take recalled text into the system role, or into a log",
    note = "fix: to send it, make a request: `compiled.to_openai(&history, question)`",
    note = "or, for a client's own message types: `system()`, `standing()` and `per_turn()`; for a log: `report()`",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait NeverOneText: Never {}

// These two impls never apply. They exist so that the error is that of `NeverOneText`.
#[doc(hidden)]
impl fmt::Display for Compiled
where
    for<'a> &'a Self: NeverOneText, // Never holds.
{
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Never::absurd(&self)
    }
}

#[doc(hidden)]
impl Serialize for Compiled
where
    for<'a> &'a Self: NeverOneText, // Never holds.
{
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Never::absurd(&self)
    }
}
