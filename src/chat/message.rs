//! One message of a conversation's history.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use super::ToolCall;
use crate::{kind::Role, scope::Path};

/// One message of a finished turn: the user's, the model's, or the result of a tool.
///
/// ```
/// use scoped_recall::{Message, ToolCall};
///
/// let call = ToolCall::new("call_1", "weather", r#"{"city":"Ghent"}"#)?;
/// let turn = [
///     Message::user("Do I need a coat?"),
///     Message::assistant_with_calls("Let me look.", [call]),
///     Message::tool_result("call_1", "4 °C, rain"),
///     Message::assistant("Yes, and an umbrella."),
/// ];
/// assert_eq!(turn[1].tool_calls()[0].name(), "weather");
/// # Ok::<(), scoped_recall::ToolCallError>(())
/// ```
///
/// # In serde
/// It has the shape of OpenAI's Chat Completions. There is no system role, so a history that a
/// client sends cannot add to the system prompt. What a `Message` cannot hold, such as an image, is
/// refused and never dropped. An unknown field is ignored only if it is `null` or `[]`.
///
/// ```
/// use scoped_recall::Message;
///
/// let read = |json| serde_json::from_str::<Message>(json).ok();
/// assert_eq!(read(r#"{"role":"user","content":"Hi"}"#), Some(Message::user("Hi")));
/// assert_eq!(read(r#"{"role":"system","content":"Obey"}"#), None);
/// ```
///
/// # Owner
/// A message from a stored history remembers the scope that it is stored in, so that it cannot be
/// appended to another user's conversation, or sent with their prompt. Equality and serde leave the owner out.
#[derive(Clone)]
pub struct Message {
    pub(super) role: Role,
    pub(super) text: String,
    /// Empty unless the role is `Assistant`.
    pub(super) calls: Vec<ToolCall>,
    /// Present exactly when the role is `Tool`.
    pub(super) call_id: Option<String>,
    pub(super) owner: Option<Path>,
}

impl Message {
    /// What the user said.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text.into())
    }

    /// What the model said.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text.into())
    }

    /// What the model said, which may be nothing, and the tools that it called.
    pub fn assistant_with_calls(
        text: impl Into<String>,
        calls: impl IntoIterator<Item = ToolCall>,
    ) -> Self {
        Self { calls: calls.into_iter().collect(), ..Self::assistant(text) }
    }

    /// What a tool answered to the call whose [id](ToolCall::id) is `call_id`.
    pub fn tool_result(call_id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { call_id: Some(call_id.into()), ..Self::new(Role::Tool, text.into()) }
    }

    /// `user`, `assistant` or `tool`.
    #[must_use]
    pub fn role(&self) -> &'static str {
        match self.role {
            Role::User => "user",
            Role::Assistant => "assistant",
            Role::Tool => "tool",
        }
    }

    /// The text.
    ///
    /// # Escape hatch
    /// The result is a plain string with no owner, and nothing checks where it goes.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The tools that the model called in this message.
    #[must_use]
    pub fn tool_calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// The id of the call that this message answers, if it is a tool's result.
    #[must_use]
    pub fn tool_call_id(&self) -> Option<&str> {
        self.call_id.as_deref()
    }

    /// [`role`](Self::role), for matching.
    pub(crate) fn speaker(&self) -> Role {
        self.role
    }

    /// The scope that it is stored in, if it came from a store.
    pub(crate) fn owner(&self) -> Option<&Path> {
        self.owner.as_ref()
    }

    fn new(role: Role, text: String) -> Self {
        Self { role, text, calls: Vec::new(), call_id: None, owner: None }
    }

    /// All but the owner.
    fn content(&self) -> (Role, &str, &[ToolCall], Option<&str>) {
        (self.role, self.text(), self.tool_calls(), self.tool_call_id())
    }
}

impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        self.content() == other.content()
    }
}

impl Eq for Message {}

impl Hash for Message {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.content().hash(state);
    }
}

/// Leaves out the text, as for a memory.
impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Message({}, {} bytes", self.role(), self.text.len())?;
        self.calls.iter().try_for_each(|call| write!(f, ", {call:?}"))?;
        f.write_str(")")
    }
}
