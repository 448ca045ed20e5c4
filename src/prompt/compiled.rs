//! The result of a compile.

use std::{fmt, ops::Range};

use serde_json::Value;

use super::{Report, providers};
use crate::chat::{Message, Meter};

/// Stands between any two blocks of a prompt.
pub(super) const SEPARATOR: &str = "\n\n";

/// A compiled prompt: plain text by `Display`, three separate parts, or a provider's request.
///
/// | in order | holds | role | a cache mark follows |
/// |---|---|---|---|
/// | [`system`](Compiled::system) | authored L0 and L1, then the notice | system | yes |
/// | [`standing`](Compiled::standing) | recalled L1 | opens the first user message | yes |
/// | your history | | | yes |
/// | [`per_turn`](Compiled::per_turn) | authored L2, then recalled L2 | opens the last user message | no |
/// | your current message | | user | no |
///
/// Recalled text never enters the system role, and nothing before the last mark depends on the L2
/// recall. Plain text has no roles, so do not send it as a system prompt.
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
#[derive(Clone, PartialEq, Eq)]
pub struct Compiled {
    parts: Parts,
    report: Report,
}

/// The plain text, and where in it each part stands.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Parts {
    pub(super) text: String,
    pub(super) system: Range<usize>,
    pub(super) standing: Range<usize>,
    pub(super) per_turn: Range<usize>,
}

impl Parts {
    pub(super) fn size(&self, meter: &Meter<'_>) -> usize {
        if self.text.is_empty() {
            return 0;
        }
        let whole = (meter.count)(&self.text);
        if meter.seam == 0 {
            return whole;
        }
        let separate = [&self.system, &self.standing, &self.per_turn]
            .into_iter()
            .filter_map(|part| self.get(part))
            .map(meter.count)
            .fold(0, usize::saturating_add);
        separate.max(whole)
    }

    pub(super) fn get(&self, part: &Range<usize>) -> Option<&str> {
        (!part.is_empty()).then(|| &self.text[part.clone()])
    }
}

impl Compiled {
    pub(super) fn new(parts: Parts, report: Report) -> Self {
        Self { parts, report }
    }

    /// All three parts as plain text, with a blank line between them.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.parts.text
    }

    /// The system prompt, unless it is empty.
    #[must_use]
    pub fn system(&self) -> Option<&str> {
        self.parts.get(&self.parts.system)
    }

    /// What opens the first user message, unless it is empty.
    #[must_use]
    pub fn standing(&self) -> Option<&str> {
        self.parts.get(&self.parts.standing)
    }

    /// What stands just before the current user message, unless it is empty.
    #[must_use]
    pub fn per_turn(&self) -> Option<&str> {
        self.parts.get(&self.parts.per_turn)
    }

    /// What was kept and dropped, and why.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A request to Anthropic's Messages API, with `system`, `messages` and at most three
    /// `cache_control` marks of the four that it allows. Add `model` and `max_tokens`.
    ///
    /// Blank messages are left out, and neighbours of one role become one message.
    #[must_use]
    pub fn to_anthropic(&self, history: &[Message], current: &str) -> Value {
        providers::anthropic(self, history, current)
    }

    /// A request to OpenAI's Chat Completions API, or a compatible one, with `messages`. Add
    /// `model`.
    ///
    /// It has no cache marks, so every model takes it. Blank messages are left out, and neighbours
    /// of one role become one message.
    #[must_use]
    pub fn to_openai(&self, history: &[Message], current: &str) -> Value {
        providers::openai(self, history, current)
    }

    /// As [`to_openai`](Compiled::to_openai), with at most three `prompt_cache_breakpoint` marks.
    ///
    /// GPT-5.6 and later reuse a prefix only at a mark, and their own mark would come after the L2
    /// recall. Earlier models need no marks, and refuse them.
    #[must_use]
    pub fn to_openai_with_cache_marks(&self, history: &[Message], current: &str) -> Value {
        providers::openai_with_cache_marks(self, history, current)
    }
}

impl fmt::Display for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Shows the report and not the text, which holds memories.
impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled").field("report", &self.report).finish_non_exhaustive()
    }
}
