//! Messages and tool calls in serde, in the shape of OpenAI's Chat Completions.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, IntoDeserializer},
};
use serde_json::Value;

use super::{Message, Role, ToolCall};

#[derive(Serialize, Deserialize)]
struct WireMessage<'a> {
    #[serde(deserialize_with = "role")]
    role: Role,
    content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_calls: Option<Cow<'a, [ToolCall]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<Cow<'a, str>>,
    #[serde(flatten)]
    unknown: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireCall<'a> {
    id: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: CallKind,
    function: Function<'a>,
    /// Some servers number the calls of a message, which says no more than their order does.
    #[serde(rename = "index", skip_serializing)]
    _index: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CallKind {
    Function,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Function<'a> {
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
}

fn role<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
    match String::deserialize(deserializer)?.as_str() {
        "system" | "developer" => Err(D::Error::custom(
            "a history has no `system` or `developer` role, since only the operator writes \
             instructions: leave the message out, or declare it with `Contribution::authored`",
        )),
        other => Role::deserialize(other.into_deserializer()),
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_calls = !self.calls.is_empty();
        let only_calls = has_calls && self.text.is_empty();
        let wire = WireMessage {
            role: self.role,
            content: (!only_calls).then(|| self.text().into()),
            tool_calls: has_calls.then(|| self.tool_calls().into()),
            tool_call_id: self.tool_call_id().map(Cow::from),
            unknown: BTreeMap::new(),
        };
        wire.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wire = WireMessage::deserialize(deserializer)?;
        // A reply of OpenAI's has `"refusal": null` and `"annotations": []`, which hold nothing.
        let is_empty =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        if !wire.unknown.values().all(is_empty) {
            return Err(D::Error::custom(
                "a message holds only `role`, `content`, `tool_calls` and `tool_call_id`",
            ));
        }
        let calls = wire.tool_calls.unwrap_or_default().into_owned();
        if !calls.is_empty() && wire.role != Role::Assistant {
            return Err(D::Error::custom("only the role `assistant` has `tool_calls`"));
        }
        if wire.tool_call_id.is_some() != (wire.role == Role::Tool) {
            return Err(D::Error::custom(
                "the role `tool` has a `tool_call_id`, and no other does",
            ));
        }
        if wire.content.is_none() && calls.is_empty() {
            return Err(D::Error::missing_field("content"));
        }
        let text = wire.content.unwrap_or_default().into_owned();
        let call_id = wire.tool_call_id.map(Cow::into_owned);
        Ok(Self { role: wire.role, text, calls, call_id, owner: None })
    }
}

impl Serialize for ToolCall {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let function = Function { name: self.name().into(), arguments: self.arguments().into() };
        WireCall { id: self.id().into(), kind: CallKind::Function, function, _index: None }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ToolCall {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WireCall { id, function, .. } = WireCall::deserialize(deserializer)?;
        Self::new(id, function.name, function.arguments).map_err(D::Error::custom)
    }
}
