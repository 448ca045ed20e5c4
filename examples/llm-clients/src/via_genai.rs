//! A turn for Anthropic's Messages. This client has its own message types, so it takes the parts.

use genai::{
    Client, ModelIden, ModelSpec, ServiceTarget,
    adapter::AdapterKind,
    chat::{CacheControl, ChatMessage, ChatRequest, ToolCall, ToolResponse},
    resolver::{AuthData, Endpoint},
};
use scoped_recall::Message;

use crate::{Result, Turn};

pub(crate) async fn send(http: &reqwest::Client, url: &str, turn: &Turn) -> Result<String> {
    let target = ModelSpec::Target(ServiceTarget {
        model: ModelIden::new(AdapterKind::Anthropic, "claude-opus-4-5"),
        endpoint: Endpoint::from_owned(format!("{url}/")),
        auth: AuthData::from_single("mock"),
    });
    let client = Client::builder().with_reqwest(http.clone()).build()?;
    let response = client.exec_chat(target, ChatRequest::new(messages(turn)?), None).await?;
    Ok(response.into_first_text().ok_or("the reply has no text")?)
}

fn messages(Turn { compiled, history, current }: &Turn) -> Result<Vec<ChatMessage>> {
    let marked = |message: ChatMessage| message.with_options(CacheControl::Ephemeral);
    let mut messages = Vec::new();
    messages.extend(compiled.system().map(ChatMessage::system).map(marked));
    messages.extend(compiled.standing().map(ChatMessage::user).map(marked));
    if let Some((last, before)) = history.split_last() {
        for message in before {
            messages.push(earlier(message)?);
        }
        messages.push(marked(earlier(last)?));
    }
    messages.extend(compiled.per_turn().map(ChatMessage::user));
    messages.push(ChatMessage::user(*current));
    Ok(messages)
}

fn earlier(message: &Message) -> Result<ChatMessage> {
    if let Some(call_id) = message.tool_call_id() {
        return Ok(ToolResponse::new(call_id, message.text()).into());
    }
    if message.role() == "user" {
        return Ok(ChatMessage::user(message.text()));
    }
    let mut said = ChatMessage::assistant(message.text());
    for call in message.tool_calls() {
        said.content.push(ToolCall {
            call_id: call.id().into(),
            fn_name: call.name().into(),
            fn_arguments: serde_json::from_str(call.arguments())?,
            thought_signatures: None,
        });
    }
    Ok(said)
}
