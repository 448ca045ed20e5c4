//! A model's request to run a tool.

use std::fmt;

use serde_json::{Map, Value, json};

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
    /// Stands for a name that is missing, or that no provider would take.
    pub(crate) const UNKNOWN_TOOL: &str = "unknown_tool";

    /// A call of the tool `name`, with `arguments` as JSON text.
    ///
    /// Empty arguments become `{}`, since some servers send them for a tool that takes none. Any
    /// `id` will do: a request replaces one that a provider would refuse.
    ///
    /// # Errors
    /// Unless `name` is 1 to 64 of `A-Z a-z 0-9 _ -`, and `arguments` is a JSON object. For a
    /// model's own output, which may be neither, use [`from_model`](Self::from_model).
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

    /// A call as a model made it, mistakes included. Use it to keep a turn in a history.
    ///
    /// What [`new`](Self::new) would refuse is moved into the arguments, so nothing is lost:
    ///
    /// ```
    /// use scoped_recall::ToolCall;
    ///
    /// let cut = ToolCall::from_model("call_1", "search", "{");
    /// assert_eq!((cut.name(), cut.arguments()), ("search", r#"{"invalid_arguments":"{"}"#));
    ///
    /// let misnamed = ToolCall::from_model("call_2", "functions.search", "{}");
    /// assert_eq!(misnamed.name(), "unknown_tool");
    /// assert_eq!(misnamed.arguments(), r#"{"arguments":"{}","invalid_name":"functions.search"}"#);
    /// ```
    pub fn from_model(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        let (id, name, arguments) = (id.into(), name.into(), arguments.into());
        let (name, wrapped) = match Self::new(&id, &name, &arguments) {
            Ok(call) => return call,
            Err(ToolCallError::InvalidArguments) => {
                (name, json!({ "invalid_arguments": arguments }))
            }
            Err(ToolCallError::InvalidName) => {
                (Self::UNKNOWN_TOOL.into(), json!({ "arguments": arguments, "invalid_name": name }))
            }
        };
        Self { id, name, arguments: wrapped.to_string() }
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
