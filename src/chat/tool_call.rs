//! A model's request to run a tool.

use std::fmt;

use serde_json::{Map, Value};

use crate::error::ToolCallError;

/// The longest name of a tool that every provider takes.
const MAX_NAME_BYTES: usize = 64;

/// A model's request to run a tool, as a [`Message`](crate::Message) holds it.
///
/// In serde it is one of the `tool_calls` of OpenAI's Chat Completions.
///
/// ```
/// use scoped_recall::ToolCall;
///
/// assert!(ToolCall::new("call_1", "search", r#"{"query":"tea"}"#).is_ok());
/// assert!(ToolCall::new("call_1", "search", r#"{"query":"#).is_err());
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ToolCall {
    id: String,
    name: String,
    arguments: String,
}

impl ToolCall {
    /// A call of the tool `name`, with `arguments` as JSON text.
    ///
    /// Empty arguments become `{}`, since some servers send them for a tool that takes none. Any
    /// `id` will do: a request replaces one that a provider would refuse.
    ///
    /// # Errors
    /// Unless `name` is 1 to 64 of `A-Z a-z 0-9 _ -`, and `arguments` is a JSON object.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Result<Self, ToolCallError> {
        let (id, name, mut arguments) = (id.into(), name.into(), arguments.into());
        if !Self::is_identifier(&name, MAX_NAME_BYTES) {
            return Err(ToolCallError::InvalidName);
        }
        if arguments.is_empty() {
            arguments.push_str("{}");
        }
        match serde_json::from_str::<Map<String, Value>>(&arguments) {
            Ok(_) => Ok(Self { id, name, arguments }),
            Err(_) => Err(ToolCallError::InvalidArguments),
        }
    }

    /// What pairs the call with its result.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of the tool.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments: the text of a JSON object.
    #[must_use]
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// Whether `text` is 1 to `max_bytes` of the characters that providers allow in names and ids.
    pub(crate) fn is_identifier(text: &str, max_bytes: usize) -> bool {
        (1..=max_bytes).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    }
}

/// Leaves out the arguments, which may quote a user.
impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ToolCall({}, {} bytes)", self.name, self.arguments.len())
    }
}
