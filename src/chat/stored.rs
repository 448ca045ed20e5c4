//! A message as a store keeps it: a role, a text, and opaque JSON for its tools.
//!
//! The JSON is part of the storage format. For the model's message it is the array of its calls, in
//! OpenAI's shape. For a tool's result it is the id of the call, as a string.

use serde::de::Error;
use serde_json::json;

use super::{Message, Role};
use crate::scope::Path;

impl Message {
    /// The role, the text, and the calls that it makes or the call that it answers.
    pub(crate) fn to_stored(&self) -> (Role, &str, Option<String>) {
        let tools = match self.tool_call_id() {
            Some(id) => Some(json!(id)),
            None => (!self.calls.is_empty()).then(|| json!(self.calls)),
        };
        (self.role, self.text(), tools.map(|tools| tools.to_string()))
    }

    /// The reverse of [`to_stored`](Self::to_stored), for a message that is stored in `owner`.
    pub(crate) fn from_stored(
        role: Role,
        text: &str,
        tools: Option<&str>,
        owner: &Path,
    ) -> serde_json::Result<Self> {
        let message = match (role, tools) {
            (Role::User, None) => Self::user(text),
            (Role::Assistant, None) => Self::assistant(text),
            (Role::Assistant, Some(calls)) => {
                Self::assistant_with_calls(text, serde_json::from_str::<Vec<_>>(calls)?)
            }
            (Role::Tool, Some(id)) => Self::tool_result(serde_json::from_str::<String>(id)?, text),
            (Role::User, Some(_)) | (Role::Tool, None) => {
                return Err(Error::custom("a message's tools do not suit its role"));
            }
        };
        Ok(Self { owner: Some(owner.clone()), ..message })
    }
}
